// Undoes what a life has done to the objects that all lives share: globals, process, and Node's own modules.
"use strict";

const { EventEmitter } = require("node:events");
const { isBuiltin } = require("node:module");
const { isDeepStrictEqual } = require("node:util");
const { before, binding, internal, replace } = require("./internals.cjs");
const life = require("./life.cjs");
const { Properties, describe, restoreAll, saveElements, saveVariables } = require("./snapshot.cjs");

/** Calls whose effect is kept where nothing can undo it, by module. A life that makes one is its process's last. */
const LASTING_CALLS = new Map(Object.entries({
  console: ["count", "group", "groupCollapsed", "time"],
  crypto: ["setEngine", "setFips"],
  diagnostics_channel: ["subscribe"],
  dns: ["setDefaultResultOrder", "setServers"],
  module: ["registerHooks", "setSourceMapsSupport"],
  net: ["setDefaultAutoSelectFamily", "setDefaultAutoSelectFamilyAttemptTimeout"],
  process: ["chdir", "setSourceMapsEnabled", "setUncaughtExceptionCaptureCallback", "setgid", "setuid"],
  stream: ["setDefaultHighWaterMark"],
  tls: ["setDefaultCACertificates"],
}));
/** Modules that change others as they load. */
const LASTING_MODULES = ["domain", "inspector", "test"];

/** @type {Map<object, InstanceType<typeof Properties>>} */
const originals = new Map();
/** The listeners of process and of its streams. @type {InstanceType<typeof Properties>[]} */
const listeners = [];
/** @type {Map<string, object>} */
const loaded = new Map();
const environment = { ...process.env };
const settings = [
  saveElements(process.argv),
  saveElements(process.execArgv),
  saveVariables([[() => EventEmitter.defaultMaxListeners, value => (EventEmitter.defaultMaxListeners = Number(value))]]),
];
/** The default agent of each of http and https that has been loaded. @type {Map<string, InstanceType<typeof Properties>>} */
const agents = new Map();
/** @type {import("node:stream").Readable | undefined} */
let stdin;

/** @param {unknown} target */
function record(target) {
  if (Object(target) !== target) return;
  const object = /** @type {object} */ (target);
  if (originals.has(object)) return;
  originals.set(object, new Properties(object));
}

/**
 * Records an object and the classes that it holds.
 * @param {object} holder
 */
function recordWithClasses(holder) {
  record(holder);
  record(describe(holder, "prototype").value);
  for (const name of Object.getOwnPropertyNames(holder).filter(name => /^[A-Z]/.test(name))) {
    const { value } = describe(holder, name);
    if (typeof value !== "function" && holder !== globalThis) continue;
    record(value);
    record(value?.prototype);
  }
}

function makeLast() {
  life.isLast = true;
}

/**
 * @param {string} id
 * @param {object} exports
 */
function recordModule(id, exports) {
  if (loaded.has(id) || id.startsWith("internal/")) return;
  loaded.set(id, exports);
  if (LASTING_MODULES.includes(id)) makeLast();
  for (const name of LASTING_CALLS.get(id) ?? []) before(exports, name, makeLast);
  if (id === "diagnostics_channel") before(Reflect.get(exports, "Channel").prototype, "subscribe", makeLast);
  recordWithClasses(exports);
  if (id === "http" || id === "https") recordAgent(id, Reflect.get(exports, "globalAgent"));
}

/**
 * @param {string} id
 * @param {object} agent
 */
function recordAgent(id, agent) {
  life.objects.add(agent);
  agents.set(id, new Properties(agent));
}

/** Records each of Node's modules as the program first asks for it. */
function watchModules() {
  /** @type {import("./internals.cjs").Builtin} */
  const prototype = Object.getPrototypeOf(internal("internal/modules/helpers").loadBuiltinModule("fs", "fs"));
  const load = prototype.compileForPublicLoader;
  prototype.compileForPublicLoader = function () {
    const exports = load.call(this);
    recordModule(this.id, exports);
    return exports;
  };
  before(process, "getBuiltinModule", id => isBuiltin(String(id)) && require(String(id)));
}

/** Call this last, once the shim has made its own changes. */
function install() {
  replace(process, {
    get stdin() {
      life.isNeeded = true;
      return (stdin ??= require("node:stream").Readable.from([]));
    },
  });
  // OpenSSL reads SSL_CERT_FILE only once, and between lives there is none.
  before(binding("crypto").SecureContext.prototype, "addRootCerts", () => life.isRunning || makeLast());
  // A life's listeners do not keep a library from being given to it, so that library must not have looked at them.
  for (const name of ["eventNames", "listenerCount", "listeners", "rawListeners"]) {
    before(process, name, () => (life.isNeeded = true));
  }
  const streams = [process.stdout, process.stderr];
  require("node:worker_threads"); // which changes process as it loads
  watchModules();
  for (const id of ["buffer", "console", "events", "module", "process"]) require(id);
  recordWithClasses(globalThis);
  for (const emitter of [process, ...streams]) {
    record(emitter);
    listeners.push(new Properties(Reflect.get(emitter, "_events")));
  }
  for (const object of [require.extensions, performance]) record(object);
}

function restoreEnvironment() {
  for (const name of Object.keys(process.env)) {
    if (!(name in environment)) delete process.env[name];
  }
  for (const [name, value] of Object.entries(environment)) {
    if (process.env[name] !== value) process.env[name] = value;
  }
}

/** The default agents keep connections and TLS sessions. */
function replaceAgents() {
  for (const id of ["http", "https"]) {
    const client = /** @type {typeof import("node:http") | undefined} */ (loaded.get(id));
    if (!client) continue;
    client.globalAgent = new client.Agent({ keepAlive: true, scheduling: "lifo", timeout: 5000 });
    originals.get(client)?.update("globalAgent");
    recordAgent(id, client.globalAgent);
  }
}

/** Reports whether an object is one of those that all lives share. @param {object} object */
function has(object) {
  return originals.has(object) || object === process.env;
}

/** Listeners do not count. */
function areChanged() {
  if (!isDeepStrictEqual({ ...process.env }, environment) || !settings.every(setting => setting.isIntact())) return true;
  return [...originals.values(), ...agents.values()].some(original => original.isChanged());
}

function haveNewListeners() {
  return listeners.some(original => original.isChanged());
}

function reset() {
  replaceAgents();
  restoreAll([...originals.values(), ...listeners, ...settings]);
  restoreEnvironment();
  stdin = undefined;
}

module.exports = { areChanged, has, haveNewListeners, install, reset };
