// fetch is a library inside Node, undici, with connection pools and a clock of its own. Like any other library, it is
// evaluated anew in each life that uses it.
"use strict";

const { binding, internalBinding, primordials, replace } = require("./internals.cjs");
const life = require("./life.cjs");

const CLASSES = ["CloseEvent", "EventSource", "FormData", "Headers", "MessageEvent", "Request", "Response", "WebSocket"];

/** @typedef {Record<string, unknown> & {fetch: typeof fetch}} Undici */

/** @type {import("./internals.cjs").Wrapper | undefined} */
let wrapper;
/** @type {Undici | undefined} */
let undici;

/** Whichever copy of undici loads first leaves its pool of connections under these globals, for all of them. */
function dispatcherKeys() {
  return Object.getOwnPropertySymbols(globalThis).filter(key => key.description?.startsWith("undici."));
}

function load() {
  if (!undici) {
    wrapper ??= binding("builtins").compileFunction("internal/deps/undici/undici");
    const module = { exports: {} };
    const { isNeeded } = life;
    wrapper(module.exports, require, module, process, internalBinding, primordials);
    life.isNeeded = isNeeded; // a library may look at undici as it loads, as long as it keeps none of it
    undici = /** @type {Undici} */ (module.exports);
    for (const value of [...Object.values(undici), ...dispatcherKeys().map(key => Reflect.get(globalThis, key))]) {
      life.objects.add(Object(value));
    }
  }
  return undici;
}

/** @param {string} name */
function defineLazily(name) {
  Reflect.deleteProperty(globalThis, name); // to redefine it would load Node's own copy of undici
  Object.defineProperty(globalThis, name, {
    configurable: true,
    get: () => load()[name],
    set(value) {
      replace(globalThis, { [name]: value });
    },
  });
}

function install() {
  if (!("fetch" in globalThis)) return;
  replace(globalThis, {
    /** @type {typeof fetch} */
    fetch: (input, options) => load().fetch(input, options),
  });
  // In Node 20, MessageEvent belongs to worker_threads.
  const isUndicis = (/** @type {string} */ name) => name !== "MessageEvent" || !process.version.startsWith("v20.");
  CLASSES.filter(name => name in globalThis && isUndicis(name)).forEach(defineLazily);
}

function reset() {
  undici = undefined;
  for (const key of dispatcherKeys()) Reflect.set(globalThis, key, undefined);
}

module.exports = { install, reset };
