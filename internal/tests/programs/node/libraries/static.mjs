// Imports a library after a module that changes its settings, or else a file that only this run has written.
import "stateful";
import { setting } from "./early.mjs";
import envreader from "envreader";
import { getDefaultResultOrder } from "node:dns";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";

if (envreader.value !== `undefined ${process.env.SETTING}`) console.log("leaked past the environment");
if (envreader.order !== getDefaultResultOrder()) console.log("leaked past a setting of Node's");
writeFileSync(`${process.env.TMPDIR}/started`, "");
if (setting === "file") {
  try {
    writeFileSync(`${process.env.TMPDIR}/made.json`, "1");
    createRequire(import.meta.url)(`${process.env.TMPDIR}/made.json`);
  } catch {
    console.log("leaked through the path of another run's TMPDIR");
  }
}
await sleep(1000);
