// Loads a program's CommonJS libraries once for all the lives of a process, and after each life puts back whatever
// that has changed in them. A library that needs a life in order to load is turned down, and each life loads it anew.
"use strict";

const { fstatSync } = require("node:fs");
const { types } = require("node:util");
const builtins = require("./builtins.cjs");
const { die, say } = require("./control.cjs");
const fetch = require("./fetch.cjs");
const { binding, replace } = require("./internals.cjs");
const life = require("./life.cjs");
const { Module, transformSources } = require("./modules.cjs");
const scopes = require("./scopes.cjs");
const { Properties, saveContents } = require("./snapshot.cjs");

/**
 * @typedef {import("./modules.cjs").CommonJS} CommonJS
 * @typedef {import("./scopes.cjs").Variable} Variable
 */

const { getPromiseDetails, getProxyDetails, constants } = binding("util");
const PACKAGE = /^.*\/node_modules\/(@[^/]+\/)?[^/]+/;
const STDOUT = 1;

/** The packages that are in the middle of loading, outermost first. @type {string[]} */
const loading = [];
let beforeLoad = report;
/** Whether the outermost library that is loading began with Node's globals and modules unchanged. */
let isAsAtFirst = false;
/** @type {Record<string, CommonJS>} */
let kept = {};
/** @type {{restore: () => void}[]} */
const saved = [];

/** The user's own files are in no package. @param {string} filename */
function packageOf(filename) {
  return PACKAGE.exec(filename)?.[0] ?? "";
}

/** The protocol's name for a file, in which a package ends at the first dot. @param {string} filename */
function nameOf(filename) {
  const folder = packageOf(filename);
  return `${encodeURI(folder).replaceAll(".", "%2E")}.${encodeURI(filename.slice(folder.length))}`;
}

/**
 * Tells simrun of each file by which a package is entered, unless the program has changed what that would find.
 * @param {string} filename
 */
function report(filename) {
  const importer = loading.at(-1);
  if (!life.isFirst || life.isLast || packageOf(filename) === "" || packageOf(filename) === importer) return;
  if (!importer) isAsAtFirst = !builtins.areChanged();
  if (isAsAtFirst) say(`loaded ${nameOf(filename)}`);
}

function install() {
  const { load } = Module.prototype;
  replace(Module.prototype, {
    /** @type {(this: CommonJS, filename: string) => void} */
    load(filename) {
      beforeLoad(filename);
      loading.push(packageOf(filename));
      try {
        load.call(this, filename);
      } finally {
        loading.pop();
      }
    },
  });
}

/**
 * Walks from some values to all that they refer to, but for what is Node's.
 * @param {unknown[]} values
 * @param {Set<unknown>} seen
 * @returns {{restore: () => void}[]} how to put each object back
 */
function save(values, seen) {
  const parts = [];
  while (values.length > 0) {
    const value = values.pop();
    if (Object(value) !== value || seen.has(value)) continue;
    const object = /** @type {object} */ (value);
    seen.add(object);
    const proxied = getProxyDetails(object);
    if (proxied) {
      values.push(...proxied);
    } else if (!builtins.has(object) && object !== Module._cache && !isModule(object)) {
      const [state, result] = getPromiseDetails(object) ?? [];
      life.isNeeded ||= life.objects.has(object) || state === constants.kPending || hidesItsState(object);
      values.push(result);
      for (const part of [saveContents(object), new Properties(object)].filter(part => part !== undefined)) {
        parts.push(part);
        for (const inner of part.values) values.push(inner);
      }
    }
  }
  return parts;
}

/** @param {object} object */
function isModule(object) {
  return Reflect.getPrototypeOf(object) === Module.prototype;
}

/** @param {object} object */
function hidesItsState(object) {
  const isWebAssembly = ["Instance", "Memory"].some(name => object instanceof Reflect.get(globalThis, "WebAssembly")[name]);
  return isWebAssembly || types.isGeneratorObject(object) || types.isMapIterator(object) || types.isSetIterator(object);
}

/**
 * @param {Variable[]} variables
 * @param {CommonJS[]} modules
 * @param {Set<unknown>} seen
 */
function saveLibraries(variables, modules, seen) {
  const all = [...variables, ...modules.map(exportsOf)];
  const values = all.map(([get]) => get());
  function restore() {
    for (let i = 0; i < all.length; i++) {
      if (!Object.is(all[i][0](), values[i])) all[i][1]?.(values[i]);
    }
  }
  return [{ restore }, ...save([...values, ...modules.map(loaded => loaded.children)], seen)];
}

/**
 * @param {CommonJS} loaded
 * @returns {Variable}
 */
function exportsOf(loaded) {
  return [() => loaded.exports, value => (loaded.exports = value)];
}

function loadedModules() {
  return Object.entries(Module._cache).filter(([filename]) => packageOf(filename) !== "");
}

/**
 * Loads a file, and returns its variables. It sets life.isNeeded if what that did is a life's to do.
 * @param {string} filename
 * @param {Set<unknown>} seen
 */
function loadAhead(filename, seen) {
  const printed = fstatSync(STDOUT).size;
  /** @type {Variable[]} */
  let variables = [];
  life.isNeeded = false;
  try {
    variables = scopes.variablesOf(() => require(filename));
  } catch {
    life.isNeeded = true;
  }
  fetch.reset();
  saveLibraries(variables, loadedModules().map(([, loaded]) => loaded), seen);
  life.isNeeded ||= life.isLast || builtins.areChanged() || builtins.haveNewListeners();
  life.isNeeded ||= fstatSync(STDOUT).size > printed;
  return variables;
}

/**
 * Answers simrun's `preload` with `without` and exits, or else returns a function that takes the snapshot.
 * @param {string[]} names
 */
function preload(names) {
  const filenames = names.map(name => decodeURI(name.replace(".", "")));
  const wanted = new Set(filenames.map(packageOf));
  /** @type {Set<string>} */
  const unwanted = new Set();
  /** @param {string[]} packages */
  function turnDown(packages) {
    for (const folder of packages) unwanted.add(folder);
    for (const [filename] of loadedModules().filter(([filename]) => unwanted.has(packageOf(filename)))) {
      delete Module._cache[filename]; // so that any other package that requires it is turned down too
    }
  }
  beforeLoad = filename => {
    if (wanted.has(packageOf(filename)) && !unwanted.has(packageOf(filename))) return;
    turnDown(loading);
    throw new Error("not to be loaded ahead of time");
  };

  const seen = new Set();
  const variables = transformSources(scopes.expose, () => filenames.flatMap(filename => {
    if (filename in Module._cache || unwanted.has(packageOf(filename))) return [];
    const found = loadAhead(filename, seen);
    if (life.isNeeded) turnDown([packageOf(filename)]);
    life.isLast = false;
    builtins.reset();
    return found;
  }));
  if (unwanted.size > 0) {
    say(`without ${[...unwanted].map(nameOf).join(" ")}`);
    die();
  }
  beforeLoad = () => {};
  return () => {
    kept = Object.fromEntries(loadedModules());
    for (const part of saveLibraries(variables, Object.values(kept), new Set())) saved.push(part);
  };
}

function reset() {
  for (const filename of Object.keys(Module._cache)) {
    if (!(filename in kept)) delete Module._cache[filename];
  }
  Object.assign(Module._cache, kept);
  for (const part of saved) part.restore();
}

module.exports = { install, preload, reset };
