// Loads a program's CommonJS libraries once for all the lives of a process, and after each life puts back whatever
// that has changed in them. A library that needs a life in order to load is turned down, and each life loads it anew.
"use strict";

const { fstatSync } = require("node:fs");
const { promiseHooks } = require("node:v8");
const builtins = require("./builtins.cjs");
const { die, say } = require("./control.cjs");
const fetch = require("./fetch.cjs");
const { before, binding, replace } = require("./internals.cjs");
const life = require("./life.cjs");
const { Module, transformSources } = require("./modules.cjs");
const { saveReachable } = require("./reach.cjs");
const scopes = require("./scopes.cjs");

/**
 * @typedef {import("./modules.cjs").CommonJS} CommonJS
 * @typedef {import("./scopes.cjs").Variable} Variable
 */

const PACKAGE = /^.*\/node_modules\/(@[^/]+\/)?[^/]+/;
const STDOUT = 1;
/** Who has loaded a module, and which script was started, are a life's to say. And vm makes code that is not seen. */
const NOT_TO_BE_KEPT = /\brequire\.main\b|\bmainModule\b|\bmodule\.parent\b|\(["'](node:)?vm["']\)/;
/** The calls with which Node finds a module's file. */
const RESOLVING = /^(internalModule|legacyMain|getFormat|lstat|readlink|realpath)/;

/** The packages that are in the middle of loading, outermost first. @type {string[]} */
const loading = [];
let beforeLoad = report;
/** Whether the outermost library that is loading began with Node's globals and modules unchanged. */
let isAsAtFirst = false;
/** @type {Record<string, CommonJS>} */
let kept = {};
/** @type {{restore: () => void}[]} */
let saved = [];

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
  return [{ restore }, ...saveReachable([...values, ...modules.map(loaded => loaded.children)], seen)];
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

/** @param {string} source */
function expose(source) {
  life.isNeeded ||= NOT_TO_BE_KEPT.test(source);
  return scopes.expose(source);
}

/** Sets life.isNeeded if a library goes on later, or uses a file that a life could change. Returns a way to stop. */
function watchEffects() {
  const files = binding("fs");
  const unwatched = { ...files };
  for (const name of Object.keys(files).filter(name => /^[a-z]/.test(name) && !RESOLVING.test(name))) {
    before(files, name, path => (life.isNeeded ||= typeof path !== "number" && !String(path).includes("node_modules")));
  }
  const stopWatchingPromises = promiseHooks.onInit((_promise, awaited) => (life.isNeeded ||= awaited !== undefined));
  return () => {
    stopWatchingPromises();
    Object.assign(files, unwatched);
  };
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
 * Loads what simrun's `preload` names, or else answers `without` and exits.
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
  const stopWatching = watchEffects();
  const variables = transformSources(expose, () => filenames.flatMap(filename => {
    if (filename in Module._cache || unwanted.has(packageOf(filename))) return [];
    const found = loadAhead(filename, seen);
    if (life.isNeeded) turnDown([packageOf(filename)]);
    life.isLast = false;
    builtins.reset();
    return found;
  }));
  stopWatching();
  if (unwanted.size > 0) {
    say(`without ${[...unwanted].map(nameOf).join(" ")}`);
    die();
  }
  beforeLoad = () => {};
  kept = Object.fromEntries(loadedModules());
  saved = saveLibraries(variables, Object.values(kept), new Set());
}

function reset() {
  for (const filename of Object.keys(Module._cache)) {
    if (!(filename in kept)) delete Module._cache[filename];
  }
  Object.assign(Module._cache, kept);
  for (const part of saved) part.restore();
}

module.exports = { install, preload, reset };
