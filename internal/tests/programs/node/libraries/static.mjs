import "stateful";
import "./early.mjs";
import envreader from "envreader";
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

if (envreader.value !== `undefined ${process.env.SETTING}`) console.log("leaked past a module's setting");
writeFileSync(`${process.env.TMPDIR}/started`, "");
await sleep(1000);
