// Starts the program. Each life evaluates its modules anew, but for those that libraries.cjs gives it.
// What carries over is what the files alone decide: where a name leads, a file's format, and scanned and
// compiled CommonJS.
"use strict";

const { readFileSync } = require("node:fs");
const { dirname, resolve: resolvePath } = require("node:path");
const { setImmediate } = require("node:timers/promises");
const { isAsyncFunction } = require("node:util").types;
const { binding, internal, replace } = require("./internals.cjs");
const life = require("./life.cjs");
const { LOADER_THREAD, refuse } = require("./refusals.cjs");

/**
 * @typedef {import("./internals.cjs").Wrapper} Wrapper
 * @typedef {(this: CommonJS, content: string, filename: string, format?: string) => unknown} Compile
 * @typedef {object} CommonJS
 * @property {unknown} exports
 * @property {boolean} loaded
 * @property {string} [path]
 * @property {CommonJS[]} children
 * @property {(filename: string) => void} load
 * @property {Compile} _compile
 * @typedef {object} Loader
 * @property {CommonJS} prototype
 * @property {Record<string, CommonJS>} _cache
 * @property {(request: string, parent?: CommonJS, ...rest: unknown[]) => unknown} _load
 * @property {Record<string, (module: CommonJS, filename: string) => void>} _extensions
 * @property {(request: string, parent?: CommonJS, isMain?: boolean, options?: object) => string} _resolveFilename
 * @property {(folder: string) => string[]} _nodeModulePaths
 * @property {(requests: string[]) => void} _preloadModules
 * @property {(path: string) => void} runMain
 * @property {() => void} syncBuiltinESMExports
 */

const Module = /** @type {Loader} */ (/** @type {unknown} */ (require("node:module")));
const { wrapSafe } = internal("internal/modules/cjs/loader");
const { makeRequireFunction } = internal("internal/modules/helpers");
const { getOptionValue } = internal("internal/options");
const { runMain } = Module;

const MAIN_OF_ANY_LIFE = {
  get main() {
    life.isNeeded = true;
    return Reflect.get(process, "mainModule");
  },
};

/** The modules of the user's own --require flags, which Node would load only once. @type {string[]} */
let preloads = [];
let isShimFirst = true;
/** @type {string | undefined} */
let script;
/** What is done to the source of each module before it is compiled. @type {((source: string) => string) | undefined} */
let transform;

/**
 * @template Value
 * @param {Map<string, Value>} cache
 * @param {string} key
 * @param {() => Value} compute
 */
function remember(cache, key, compute) {
  let value = cache.get(key);
  if (value === undefined) {
    value = compute();
    cache.set(key, value);
  }
  return value;
}

function cacheResolution() {
  const { _load: load, _resolveFilename: resolve, _nodeModulePaths: listFolders } = Module;
  /** @type {Map<string, Map<string, string>>} */
  const filenames = new Map();
  /** @type {Map<string, string[]>} */
  const folders = new Map();
  Module._resolveFilename = (request, parent, isMain, options) => {
    function compute() {
      // A life could make or remove a file outside the packages, but it does not matter where Node looks for a package.
      const isOutside = /^[./]/.test(request) && !resolvePath(parent?.path ?? "/", request).includes("node_modules");
      const isNeeded = life.isNeeded || isOutside;
      try {
        return resolve.call(Module, request, parent, isMain, options);
      } finally {
        life.isNeeded = isNeeded;
      }
    }
    if (options || !parent?.path) return compute();
    return remember(remember(filenames, parent.path, () => new Map()), request, compute);
  };
  // Node has a cache of its own for a parent's requests, which outlives a life. It would take a module that import
  // has only scanned for one that is part-way through loading, so such a module is asked for with no parent.
  Module._load = (request, parent, ...rest) => {
    const filename = filenames.get(parent?.path ?? "")?.get(request) ?? "";
    const isUnfinished = Module._cache[filename]?.loaded === false;
    return load.call(Module, isUnfinished ? filename : request, isUnfinished ? undefined : parent, ...rest);
  };
  Module._nodeModulePaths = folder => [...remember(folders, folder, () => listFolders.call(Module, folder))];
}

function cacheSources() {
  const load = Module._extensions[".js"];
  /** @type {Map<string, Parameters<Compile>>} */
  const sources = new Map();

  /**
   * Has Node read a file and decide its format, and stops it short of running it.
   * @param {CommonJS} module
   * @param {string} filename
   */
  function read(module, filename) {
    const hook = Object.getOwnPropertyDescriptor(module, "_compile");
    module._compile = (...source) => sources.set(filename, source);
    try {
      load(module, filename);
    } finally {
      if (hook) Object.defineProperty(module, "_compile", hook);
      else Reflect.deleteProperty(module, "_compile");
    }
    return sources.get(filename);
  }

  Module._extensions[".js"] = (module, filename) => {
    const source = sources.get(filename) ?? read(module, filename);
    if (source) module._compile(...source);
  };
}

/**
 * Returns null for what only Node's own _compile can handle: an ES module, TypeScript or a syntax error.
 * @param {CommonJS} module
 * @param {Parameters<Compile>} source
 * @returns {Wrapper | null}
 */
function compileCommonJS(module, ...[content, filename, format]) {
  if (format && format !== "commonjs") return null;
  try {
    const result = wrapSafe(filename, content, module, format);
    if (typeof result === "function") return result;
    return result.canParseAsESM ? null : result.function;
  } catch {
    return null;
  }
}

function cacheCompilation() {
  const { _compile: compileAndRun } = Module.prototype;
  /** @type {Map<string, {content: string, wrapper: Wrapper | null}>} */
  const compiled = new Map();
  Module.prototype._compile = function (content, filename, format) {
    if (transform) return runTransformed(this, transform(content), filename, format);
    let entry = compiled.get(filename);
    if (entry?.content !== content) {
      entry = { content, wrapper: compileCommonJS(this, content, filename, format) };
      compiled.set(filename, entry);
    }
    if (!entry.wrapper) return compileAndRun.call(this, content, filename, format);
    return evaluate(this, entry.wrapper, filename);
  };
}

/**
 * @param {CommonJS} module
 * @param {Wrapper} wrapper
 * @param {string} filename
 */
function evaluate(module, wrapper, filename) {
  const require = makeRequireFunction(module);
  if (transform) replace(require, MAIN_OF_ANY_LIFE);
  return wrapper.call(module.exports, module.exports, require, module, filename, dirname(filename));
}

/**
 * @param {CommonJS} module
 * @param {Parameters<Compile>} source
 */
function runTransformed(module, ...source) {
  const wrapper = compileCommonJS(module, ...source);
  if (!wrapper) throw new Error("it is not CommonJS");
  return evaluate(module, wrapper, source[1]);
}

/**
 * Has the modules that an action loads changed before they are compiled.
 * @template Result
 * @param {(source: string) => string} change
 * @param {() => Result} action
 */
function transformSources(change, action) {
  transform = change;
  try {
    return action();
  } finally {
    transform = undefined;
  }
}

/** Up to Node 22, an import reads its file on the thread pool, and compiles it once more to learn its format. */
function cacheFormats() {
  internal("internal/modules/esm/resolve"); // which is in a cycle of imports with the next, and must come first
  const loading = internal("internal/modules/esm/load");
  const { defaultLoad } = loading;
  if (!isAsyncFunction(defaultLoad)) return;
  /** @type {Map<string, string | undefined>} */
  const formats = new Map();
  loading.defaultLoad = async (url, context) => {
    if (!url.startsWith("file:") || context.format === "commonjs") return defaultLoad(url, context);
    const nextTurn = setImmediate(); // so that it takes as long whether or not the format is known
    const format = context.format ?? formats.get(url);
    const source = format === "commonjs" ? undefined : readFileSync(new URL(url));
    const loaded = await defaultLoad(url, { ...context, format, source });
    formats.set(url, loaded.format);
    await nextTurn;
    return loaded;
  };
}

/** An import scans CommonJS for the names that it exports. Later releases of Node do that quickly, in native code. */
function cacheExportedNames() {
  const LEXER = "internal/deps/cjs-module-lexer/lexer";
  if (!binding("builtins").builtinIds.includes(LEXER)) return;
  const lexer = internal(LEXER);
  const { parse } = lexer;
  /** @type {Map<string, object>} */
  const scanned = new Map();
  lexer.parse = source => remember(scanned, source, () => parse(source));
}

function install() {
  const required = getOptionValue("--require");
  isShimFirst = dirname(required[0]) === __dirname;
  preloads = required.splice(1);
  replace(Module, {
    runMain(/** @type {string} */ path) {
      script = path;
    },
  });
  cacheResolution();
  cacheSources();
  cacheCompilation();
  cacheFormats();
  cacheExportedNames();
}

function startProgram() {
  if (!isShimFirst) refuse("has --require in NODE_OPTIONS, which would run before simrun's own. Put it in command");
  if (getOptionValue("--experimental-loader").length > 0) refuse(LOADER_THREAD);
  if (script === undefined) return refuse("gives Node no script to run. Name one, as in [node, worker.mjs]");
  Module.syncBuiltinESMExports(); // or a name such as pid, from node:process, would have the last life's value
  if (preloads.length > 0) Module._preloadModules(preloads);
  runMain(script);
}

function reset() {
  const loader = internal("internal/modules/esm/loader").getOrInitializeCascadedLoader?.() ??
    internal("internal/process/esm_loader").esmLoader;
  const imported = loader.loadCache ?? loader.moduleMap ?? new Map();
  // Node remembers where a name has led, and the next life has another TMPDIR behind the same name.
  life.isLast ||= [...imported.keys(), ...Object.keys(Module._cache)].some(name => name.includes("/fencesim-machine-"));
  for (const url of [...imported.keys()]) {
    if (!url.startsWith("node:")) Map.prototype.delete.call(imported, url);
  }
}

module.exports = { Module, install, reset, startProgram, transformSources };
