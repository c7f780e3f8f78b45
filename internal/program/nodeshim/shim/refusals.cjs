// What cannot be simulated. Each ends the search with the stack, the cause and the way out.
"use strict";

const { readdirSync, writeSync } = require("node:fs");
const Module = require("node:module");
const { basename } = require("node:path");
const { die, hear, say } = require("./control.cjs");
const { before, binding } = require("./internals.cjs");
const life = require("./life.cjs");

const COMPILE_FIRST = "If that is to load TypeScript, compile it first, or let Node 22.18 or later strip its types";
const LOADER_THREAD = `registers module hooks, which run on a thread that cannot be simulated. ${COMPILE_FIRST}`;

/** The latest native addon to be loaded, and the threads that there were before the first.
 * @type {{file: string, stack: string, threads: number} | undefined} */
let addon;

/** Package nodeshim looks for the first line of this. */
function captureStack() {
  const { stackTraceLimit, prepareStackTrace } = Error;
  Object.assign(Error, { stackTraceLimit: 100, prepareStackTrace: undefined });
  const { stack } = new Error("cannot be simulated");
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  return String(stack);
}

/**
 * @param {string} cause
 * @returns {never}
 */
function refuse(cause, stack = captureStack()) {
  if (life.isRunning) {
    writeSync(2, `${stack}\n`);
    say(`unsupported ${cause}`);
    hear(); // simrun kills the process
  }
  return die();
}

/** @param {unknown} options */
function refuseProcess(options) {
  const { file } = /** @type {{file: string}} */ (options);
  refuse(`starts another process (${basename(file)}), which cannot be simulated. Do that work in this process; ` +
    "in place of cluster or fork, name the worker's own script and give it a count");
}

function refuseThread() {
  refuse("starts a worker thread, which cannot be simulated. Do that work on the main thread, where it takes no " +
    `simulated time. ${COMPILE_FIRST}`);
}

function countThreads() {
  return readdirSync("/proc/self/task").length;
}

/** @param {unknown} file */
function noteAddon(file) {
  life.isLast = true; // its state is out of reach
  addon = { file: basename(String(file)), stack: captureStack(), threads: addon?.threads ?? countThreads() };
}

/** Called at the end of each step. */
function checkThreads() {
  if (addon && countThreads() > addon.threads) {
    refuse(`has a native thread since it loaded ${addon.file}, and that cannot be simulated. ` +
      "Use a library that is written in JavaScript", addon.stack);
  }
}

function install() {
  before(binding("process_wrap").Process.prototype, "spawn", refuseProcess);
  before(binding("spawn_sync"), "spawn", refuseProcess);
  before(process, "execve", file => refuseProcess({ file }));
  before(binding("worker").Worker.prototype, "startThread", refuseThread);
  before(Module, "register", () => refuse(LOADER_THREAD));
  before(process, "dlopen", (_module, file) => noteAddon(file));
  for (const method of ["wait", "waitAsync"]) {
    before(Atomics, method, () => refuse(`calls Atomics.${method}, which waits in real time. Await a timer instead`));
  }
  before(require("node:dgram").Socket.prototype, "bind", () => // which the first send calls
    refuse("uses UDP, which cannot be simulated. Turn off what sends it, such as a StatsD client"));
  for (const watcher of [binding("fs_event_wrap").FSEvent, binding("fs").StatWatcher]) {
    before(watcher.prototype, "start", () =>
      refuse("watches files, which change in real time. Read them on a timer instead"));
  }
}

module.exports = { LOADER_THREAD, checkThreads, install, refuse };
