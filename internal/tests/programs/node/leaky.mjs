// Leaves state wherever it can, and says so if it finds any from an earlier life.
import { EventEmitter } from "node:events";
import fs from "node:fs";
import { pid } from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const places = { globalThis, process, env: process.env, fs, array: Array.prototype, library: pg.defaults };
// Nothing puts this one back.
if (process.argv[2] === "hidden") places.hidden = fs.readFile;
if (process.argv[2] === "hiding" && !fs.readFile.isUsed) console.log("leaked, as only a fresh process says");
fs.readFile.isUsed = true;

for (const [name, place] of Object.entries(places)) {
  if (place.mark) console.log("leaked through", name);
  Object.defineProperty(place, "mark", { value: "here", configurable: true, enumerable: name === "env", writable: true });
}
if (pid !== process.pid) console.log("leaked through a named import");
if (process.listenerCount("SIGHUP") > 0 || EventEmitter.prototype.emit.isPatched) console.log("leaked through events");
process.on("SIGHUP", () => {});
const { emit } = EventEmitter.prototype;
EventEmitter.prototype.emit = function (...args) {
  return emit.apply(this, args);
};
EventEmitter.prototype.emit.isPatched = true;

await sleep(1000);
await fetch("http://api/work", { method: "POST", body: "{}", signal: AbortSignal.timeout(5000) }).catch(() => {});
const connections = globalThis[Symbol.for("undici.globalDispatcher.1")];
if (connections.mark) console.log("leaked through fetch");
connections.mark = "here";
process.exit();
