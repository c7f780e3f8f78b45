// Uses the libraries that its arguments name, and says so if it finds anything from an earlier life.
import { existsSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import stateful from "stateful";

if (stateful.isPatched) console.log("leaked through a plugin that is yet to be loaded");
// A life that follows a crash has other settings than any life in a run with no fault.
const setting = existsSync(`${process.env.TMPDIR}/started`) ? "restarted" : undefined;
writeFileSync(`${process.env.TMPDIR}/started`, "");
if (setting) stateful.setting = setting;
if ((await import("reader")).default.value !== `${setting} undefined`) console.log("leaked through a library's setting");
delete stateful.setting;
if (setting) process.env.SETTING = setting;
if ((await import("envreader")).default.value !== `undefined ${setting}`) console.log("leaked through the environment");
await import("plugin");

for (const name of process.argv.slice(2)) {
  const { value } = (await import(name)).default;
  console.log(name, value?.next?.().value ?? (value === Response ? "its own Response" : String(value)));
}
for (const [name, next] of Object.entries(stateful.counters)) {
  if (await next() !== 1) console.log("leaked through", name);
}
await sleep(1000);
await fetch("http://api/work", { method: "POST", body: "{}", signal: AbortSignal.timeout(5000) }).catch(() => {});
