// Tells when the event loop has nothing left to do.
"use strict";

const { AsyncResource, createHook } = require("node:async_hooks");
const { setImmediate } = require("node:timers");
const { internal, replace } = require("./internals.cjs");
const life = require("./life.cjs");
const threadpool = require("./threadpool.cjs");

/** Native code can leave work for the next turn of the loop without calling back, so one quiet turn is not enough. */
const QUIET_TURNS = 2;
/** The common kinds of resource that are no job for the thread pool. Any other may be one. */
const NO_JOBS = new Set([
  "HTTP2PING", "HTTP2SESSION", "HTTP2SETTINGS", "HTTP2STREAM", "HTTPCLIENTREQUEST", "HTTPINCOMINGMESSAGE", "Immediate",
  "Microtask", "PIPECONNECTWRAP", "PIPEWRAP", "PROMISE", "SHUTDOWNWRAP", "TLSWRAP", "TickObject", "Timeout", "WRITEWRAP",
]);

let callbacks = 0;

const hook = createHook({
  init(_id, type, _trigger, resource) {
    if (resource instanceof AsyncResource && type !== "Microtask") return;
    life.isNeeded ||= type !== "DNSCHANNEL"; // node:dns makes one as it loads
    if (!NO_JOBS.has(type)) threadpool.expectJob();
  },
  before() {
    callbacks++;
  },
});

/** V8 compiles WebAssembly, such as the parser of fetch, on threads that no hook sees. */
function compileWebAssemblyAtOnce() {
  /** @type {{Module: new (bytes: unknown) => object, Instance: new (module: object, imports: unknown) => object}} */
  const wasm = Reflect.get(globalThis, "WebAssembly");
  replace(wasm, {
    compile: async (/** @type {unknown} */ bytes) => new wasm.Module(bytes),
    /** @type {(source: object, imports: unknown) => Promise<object>} */
    async instantiate(source, imports) {
      if (source instanceof wasm.Module) return new wasm.Instance(source, imports);
      const module = new wasm.Module(source);
      return { module, instance: new wasm.Instance(module, imports) };
    },
  });
}

function install() {
  compileWebAssemblyAtOnce();
  // A promise settles only within some other callback, so the hook is kept from watching promises, which is slow.
  const promiseHooks = internal("internal/promise_hooks");
  const { createHook: watchPromises } = promiseHooks;
  replace(promiseHooks, { createHook: () => () => {} });
  hook.enable();
  replace(promiseHooks, { createHook: watchPromises });
}

/**
 * Turns the event loop until it is idle.
 * @param {() => void} idle  is called then
 * @param {(turns: number) => boolean} goOn  is asked before each turn, and returns false to give up
 */
function settle(idle, goOn) {
  let turns = 0;
  let quietTurns = 0;
  function turn() {
    if (!goOn(++turns)) return;
    const ranJobs = threadpool.drain();
    const isQuiet = !ranJobs && callbacks === 1; // that one is this turn's own
    quietTurns = isQuiet ? quietTurns + 1 : 0;
    callbacks = 0;
    if (quietTurns === QUIET_TURNS) idle();
    else setImmediate(turn);
  }
  callbacks = 0;
  setImmediate(turn);
}

/** Disables the program's own hooks, such as the one behind AsyncLocalStorage. */
function reset() {
  const [enabled] = internal("internal/async_hooks").getHookArrays();
  for (const other of enabled.filter(other => other !== hook)) other.disable();
}

module.exports = { install, reset, settle };
