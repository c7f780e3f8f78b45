// Loads a program's CommonJS libraries before any life, and saves their state. A package that needs a life in order to
// load, or that changes another, is turned down, and each life loads it anew.
"use strict";

const { fstatSync, ftruncateSync } = require("node:fs");
const { promiseHooks } = require("node:v8");
const builtins = require("./builtins.cjs");
const { die, say } = require("./control.cjs");
const exposed = require("./exposed.cjs");
const fetch = require("./fetch.cjs");
const { before, binding } = require("./internals.cjs");
const { isEntry, isIntact, kept, loader, nameOf, packageOf } = require("./libraries.cjs");
const life = require("./life.cjs");
const { Module, transformSources } = require("./modules.cjs");
const { saveReachable } = require("./reach.cjs");
const scopes = require("./scopes.cjs");
const { saveVariables } = require("./snapshot.cjs");

/**
 * @typedef {import("./libraries.cjs").Library} Library
 * @typedef {import("./modules.cjs").CommonJS} CommonJS
 * @typedef {import("./scopes.cjs").Variable} Variable
 */

const STDOUT = 1;
/** Who has loaded a module, and which script was started, are a life's to say. And vm makes code that is not seen. */
const NOT_TO_BE_KEPT = /\brequire\.(main|cache)\b|\bmainModule\b|\bmodule\.parent\b|\(["'](node:)?vm["']\)/;
/** The calls with which only Node itself finds a module's file. */
const RESOLVING = /^(internalModule|legacyMain|getFormat)/;

/** @type {Set<string>} */
const turnedDown = new Set();
/** The libraries that are in the middle of loading, outermost first. @type {Library[]} */
const unfinished = [];
/** @type {Map<CommonJS, Library>} */
const owners = new Map();
/** The objects whose state some library has saved. @type {Set<unknown>} */
const seen = new Set();

/** @param {string} source */
function expose(source) {
  life.isNeeded ||= NOT_TO_BE_KEPT.test(source);
  return exposed.expose(source);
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
 * @param {CommonJS} loaded
 * @returns {Variable}
 */
function exportsOf(loaded) {
  return [() => loaded.exports, value => (loaded.exports = value)];
}

/**
 * Notes what a library has required and saves its state. It sets life.isNeeded if the library cannot be kept.
 * @param {Library} library
 * @param {Variable[]} variables
 */
function finish(library, variables) {
  const modules = [...library.modules.values()];
  for (const other of new Set(modules.flatMap(loaded => loaded.children).map(child => owners.get(child)))) {
    if (other && other !== library) for (const needed of [...other.needs, other]) library.needs.add(needed);
  }
  const isKept = new Set(kept.values());
  life.isNeeded ||= ![...library.needs].every(needed => isKept.has(needed) && isIntact(needed));

  const own = saveVariables([...variables, ...modules.map(exportsOf)]);
  library.state = [own, ...saveReachable([...own.values, ...modules.map(loaded => loaded.children)], seen)];
  life.isNeeded ||= life.isLast || builtins.areChanged() || builtins.haveNewListeners() || fstatSync(STDOUT).size > 0;
}

/**
 * @param {string} entry
 * @param {() => void} load
 */
function loadLibrary(entry, load) {
  /** @type {Library} */
  const library = { modules: new Map(), needs: new Set(), state: [] };
  const importerNeedsLife = life.isNeeded;
  life.isNeeded = false;
  unfinished.push(library);
  let canBeKept = false;
  try {
    finish(library, scopes.variablesOf(() => loadModule(entry, load)));
    canBeKept = !life.isNeeded;
  } finally {
    unfinished.pop();
    if (canBeKept) kept.set(entry, library);
    else turnedDown.add(packageOf(entry));
    life.isNeeded = importerNeedsLife || !canBeKept;
  }
}

/**
 * @param {string} filename
 * @param {() => void} load
 */
function loadModule(filename, load) {
  const library = unfinished[unfinished.length - 1];
  library.modules.set(filename, Module._cache[filename]);
  owners.set(Module._cache[filename], library);
  load();
}

/**
 * Loads what simrun's `preload` names, or else answers `without` and exits.
 * @param {string[]} names
 */
function preload(names) {
  const entries = names.map(name => decodeURI(name.replace(".", "")));
  const wanted = new Set(entries.map(packageOf));
  const { around } = loader;
  loader.around = (filename, load) => {
    if (!wanted.has(packageOf(filename))) {
      life.isNeeded = true;
      throw new Error("not to be loaded ahead of time");
    }
    (isEntry(filename) ? loadLibrary : loadModule)(filename, load);
  };
  const stopWatching = watchEffects();
  for (const entry of entries) {
    try {
      transformSources(expose, () => require(entry));
    } catch {
      turnedDown.add(packageOf(entry));
    }
    life.isLast = false;
    ftruncateSync(STDOUT);
    fetch.reset();
    builtins.reset();
  }
  stopWatching();
  loader.around = around;
  if (turnedDown.size > 0) {
    say(`without ${[...turnedDown].map(nameOf).join(" ")}`);
    die();
  }
}

module.exports = { preload };
