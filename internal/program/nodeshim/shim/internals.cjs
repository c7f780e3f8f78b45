// The parts of Node that the shim reaches through --expose-internals, with their types. Replacing what lies beneath
// the public modules leaves their behaviour Node's own.
"use strict";

/**
 * @typedef {{oncomplete: (...results: unknown[]) => void}} Request
 *
 * @typedef {object} Pipe  A Unix socket.
 * @property {number} fd
 * @property {(request: Request, path: string) => number} connect
 * @property {(path: string) => number} bind
 * @property {(backlog: number) => number} listen
 * @property {(closed?: () => void) => void} close
 * @property {() => boolean} hasRef
 * @property {(status: number, client?: Pipe) => void} onconnection
 *
 * @typedef {{prototype: Record<string, (...args: unknown[]) => unknown>}} NativeClass
 * @typedef {{expiry: number, msecs: number, _idleNext: object}} TimerList  The timers of one length.
 * @typedef {Map<string, unknown>} ModuleCache
 * @typedef {{loadCache?: ModuleCache, moduleMap?: ModuleCache}} ESMLoader
 * @typedef {{id: string, exports: object, compileForPublicLoader: () => object}} Builtin
 * @typedef {(...args: unknown[]) => unknown} Wrapper  A module's code, as a function.
 * @typedef {{format?: string, source?: Buffer}} Import
 */

/**
 * @typedef {object} Syntax  A node of a syntax tree, in ESTree's form.
 * @property {string} type
 * @property {number} start
 * @property {number} end
 * @property {string} [name]
 * @property {string} [directive]
 * @property {Syntax | Syntax[]} [body]
 * @property {unknown} [value]
 * @property {Syntax | Syntax[]} [consequent]
 * @property {Syntax[]} [arguments]
 * @property {Syntax} [callee]
 * @property {Syntax[]} [params]
 * @property {Syntax} [param]
 * @property {Syntax} [id]
 * @property {Syntax} [key]
 * @property {Syntax} [left]
 * @property {Syntax} [property]
 * @property {boolean} [computed]
 * @property {boolean} [shorthand]
 * @property {boolean} [static]
 */

/**
 * @typedef {object} Bindings
 * @property {{builtinIds: string[], compileFunction: (id: string) => Wrapper}} builtins
 * @property {{ChannelWrap: NativeClass}} cares_wrap
 * @property {{kCryptoJobAsync: number, SecureContext: NativeClass}} crypto
 * @property {{StatWatcher: NativeClass} & Record<string, unknown>} fs
 * @property {{FSEvent: NativeClass}} fs_event_wrap
 * @property {object} os
 * @property {{Pipe: {new (type: number): Pipe, prototype: Pipe}, PipeConnectWrap: new () => Request,
 *   constants: {SOCKET: number, SERVER: number}}} pipe_wrap
 * @property {{Process: NativeClass}} process_wrap
 * @property {object} spawn_sync
 * @property {{constants: {SERVER: number}}} tcp_wrap
 * @property {{timeoutInfo: Int32Array}} timers
 * @property {{privateSymbols: {entry_point_promise_private_symbol?: symbol},
 *   getPromiseDetails: (promise: unknown) => [state: number, result?: unknown] | undefined,
 *   getProxyDetails: (proxy: unknown) => [target: unknown, handler: unknown],
 *   getOwnNonIndexProperties: (object: object, filter: number) => (string | symbol)[],
 *   previewEntries: (collection: object) => unknown[], constants: {kPending: number, ALL_PROPERTIES: number}}} util
 * @property {Record<"UV_ECONNREFUSED" | "UV_EADDRINUSE" | "UV_EAI_NONAME" | "UV_ESRCH", number>} uv
 * @property {{Worker: NativeClass}} worker
 * @property {Record<string, Partial<NativeClass>>} zlib
 */

/**
 * @typedef {{
 *   "internal/async_hooks": {clearAsyncIdStack: () => void, getHookArrays: () => [{disable: () => void}[]],
 *     symbols: {owner_symbol: symbol}},
 *   "internal/crypto/random": {randomUUID: (options: object) => string, randomUUIDv7?: () => string},
 *   "internal/deps/acorn/acorn/dist/acorn": {parse: (source: string, options: object) => Syntax},
 *   "internal/deps/cjs-module-lexer/lexer": {parse: (source: string) => object},
 *   "internal/http": object,
 *   "internal/modules/cjs/loader": {wrapSafe: (filename: string, content: string, module: object, format?: string) =>
 *     Wrapper | {function: Wrapper, canParseAsESM?: boolean}},
 *   "internal/modules/esm/load": {defaultLoad: (url: string, context: Import) => Promise<Import>},
 *   "internal/modules/esm/loader": {getOrInitializeCascadedLoader?: () => ESMLoader},
 *   "internal/modules/esm/resolve": object,
 *   "internal/modules/esm/utils": {compileSourceTextModule: (url: string, source: string, ...rest: unknown[]) => object},
 *   "internal/modules/helpers": {makeRequireFunction: (module: object) => object,
 *     loadBuiltinModule: (id: string, request: string) => Builtin},
 *   "internal/options": {getOptionValue: (name: "--require" | "--experimental-loader") => string[]},
 *   "internal/process/esm_loader": {esmLoader: ESMLoader},
 *   "internal/promise_hooks": {createHook: unknown},
 *   "internal/test/binding": {internalBinding: (name: string) => unknown, primordials: object},
 *   "internal/timers": {timerListMap: Record<string, TimerList>,
 *     timerListQueue: {peek: () => TimerList | undefined, shift: () => void},
 *     getTimerCallbacks: (runNextTicks: unknown) => {processTimers: (now: number) => void}},
 * }} Modules
 */

/**
 * @template {keyof Modules} Id
 * @param {Id} id
 * @returns {Modules[Id]}
 */
function internal(id) {
  return require(id);
}

const { internalBinding, primordials } = internal("internal/test/binding");

/**
 * @template {keyof Bindings} Name
 * @param {Name} name
 */
function binding(name) {
  return /** @type {Bindings[Name]} */ (internalBinding(name));
}

/**
 * Gives an object the properties of another, getters too, even where its own are read-only.
 * @param {object} target
 * @param {object} replacements
 */
function replace(target, replacements) {
  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(replacements))) {
    const { enumerable = false, configurable = true } = Object.getOwnPropertyDescriptor(target, name) ?? {};
    Object.defineProperty(target, name, { ...descriptor, enumerable, configurable });
  }
}

/**
 * Has a listener called before each call of a method, if the target has that method.
 * @param {object} target
 * @param {string} name
 * @param {(...args: unknown[]) => void} listener
 */
function before(target, name, listener) {
  /** @type {unknown} */
  const method = Reflect.get(target, name);
  if (typeof method !== "function") return;
  replace(target, {
    /** @param {unknown[]} args */
    [name](...args) {
      listener(...args);
      return Reflect.apply(method, this, args);
    },
  });
}

module.exports = { before, binding, internal, internalBinding, primordials, replace };
