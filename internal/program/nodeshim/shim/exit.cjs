// The ways in which a life ends by itself: process.exit, an uncaught error, a signal, or nothing left to wait for.
// None of them ends the OS process.
"use strict";

const { writeSync } = require("node:fs");
const { signals } = require("node:os").constants;
const { setImmediate } = require("node:timers");
const { inspect } = require("node:util");
const { binding, internal, replace } = require("./internals.cjs");
const life = require("./life.cjs");

const UNCAUGHT_ERROR = 1;
const HANDLER_FAILED = 7;
const UNSETTLED_AWAIT = 13;
const KILLED = 128;
const HARMLESS_SIGNALS = ["SIGCHLD", "SIGCONT", "SIGPIPE", "SIGURG", "SIGUSR1", "SIGWINCH"];

/** @type {(name: string, ...args: unknown[]) => boolean} */
const emit = (name, ...args) => Reflect.apply(process.emit, process, [name, ...args]);
/** @type {(code: number) => void} */
let endLife;

/**
 * Ends the life, and unwinds the program's stack. Whatever catches this runs between lives, to no effect.
 * @param {number} code
 * @returns {never}
 */
function exitNow(code) {
  endLife(code & 255);
  throw new Error("the process has exited");
}

/** @param {number} number */
function deliverSignal(number) {
  const [name = ""] = Object.entries(signals).find(([, known]) => known === number) ?? [];
  const isHandled = name !== "SIGKILL" && emit(name, name, number);
  if (!isHandled && !HARMLESS_SIGNALS.includes(name)) exitNow(KILLED + number);
}

/**
 * @param {number} pid
 * @param {number} signal
 */
function kill(pid, signal) {
  if (pid !== life.pid && pid !== 0) return binding("uv").UV_ESRCH;
  const isHandled = Object.entries(signals).some(([name, number]) => number === signal && process.listenerCount(name));
  if (isHandled) setImmediate(deliverSignal, signal);
  else if (signal !== 0) deliverSignal(signal);
  return 0;
}

/** Node 20 sets the exit code for this by itself. */
function isMainModulePending() {
  const { privateSymbols, getPromiseDetails, constants } = binding("util");
  const key = privateSymbols.entry_point_promise_private_symbol;
  const promise = key && Reflect.get(globalThis, key);
  return promise !== undefined && getPromiseDetails(promise)?.[0] === constants.kPending;
}

function announceIdle() {
  emit("beforeExit", process.exitCode ?? 0);
}

function exitIdle() {
  if (isMainModulePending()) process.exitCode ??= UNSETTLED_AWAIT;
  Reflect.set(process, "_exiting", true);
  emit("exit", process.exitCode ?? 0);
  endLife(Number(process.exitCode ?? 0) & 255);
}

/**
 * @param {unknown} error
 * @param {number} code
 */
function exitWithError(error, code) {
  if (!life.isRunning) return;
  writeSync(2, `${inspect(error)}\n`);
  endLife(code);
}

/** @param {(code: number) => void} onExit  must do nothing between lives */
function install(onExit) {
  endLife = onExit;
  // With these gone, a listener for a signal installs no real handler.
  process.removeAllListeners("newListener");
  process.removeAllListeners("removeListener");

  /** @type {(error: unknown, fromPromise: boolean) => boolean} */
  const tellListeners = Reflect.get(process, "_fatalException");
  replace(process, {
    reallyExit: exitNow,
    abort: () => exitNow(KILLED + signals.SIGABRT),
    _kill: kill,
    /** @type {typeof tellListeners} */
    _fatalException(error, fromPromise) {
      try {
        if (life.isRunning && tellListeners(error, fromPromise)) return true;
        exitWithError(error, Number(process.exitCode ?? UNCAUGHT_ERROR));
      } catch (second) {
        exitWithError(second, HANDLER_FAILED);
      }
      internal("internal/async_hooks").clearAsyncIdStack();
      return true;
    },
  });
}

function reset() {
  const key = binding("util").privateSymbols.entry_point_promise_private_symbol;
  if (key) Reflect.set(globalThis, key, undefined);
  Reflect.set(process, "_exiting", false);
  process.exitCode = undefined;
}

module.exports = { announceIdle, deliverSignal, exitIdle, install, reset };
