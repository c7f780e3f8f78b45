// A library that does, as it loads, what only a life can do. The test installs it under the name of each need.
"use strict";

const fs = require("node:fs");
const { basename } = require("node:path");

const need = basename(__dirname);
const needs = {
  random: () => Math.random(),
  bytes: () => require("node:crypto").randomUUID(),
  clock: () => Date.now(),
  pid: () => process.pid,
  host: () => require("node:os").hostname(),
  timer: () => setTimeout(() => console.log("timer"), 500) && "",
  print: () => console.log("loading"),
  global: () => (globalThis.patched = true),
  listener: () => process.on("exit", () => console.log("exit")) && "",
  scratch: () => fs.writeFileSync(`${process.env.TMPDIR}/made`, ""),
  journal: () => fs.existsSync("journal.json"),
  optional() {
    try {
      return require(`${process.env.TMPDIR}/optional.json`);
    } catch {
      return "none";
    }
  },
  linked: () => fs.lstatSync("journal.json", { throwIfNoEntry: false }),
  listening: () => process.listenerCount("SIGTERM"),
  promise: () => void Promise.resolve().then(() => {}),
  iterator: () => [1, 2].values(),
  signal: () => new AbortController(),
  address: () => new URL("http://api/"),
  hash: () => require("node:crypto").createHash("md5"),
  evaluated: () => eval("let count = 0; () => ++count"),
  constructed: () => new Function("let count = 0; return () => ++count")(),
  fetch: () => Response,
  generator: () => (function* () { yield* [1, 2]; })(),
  dependent: () => require("random").value,
};

fs.appendFileSync(process.env.LOADS, `${need}\n`);
exports.value = needs[need]();
