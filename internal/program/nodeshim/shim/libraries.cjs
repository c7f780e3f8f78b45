// Gives a life the libraries that preload.cjs has loaded ahead, in place of loading them, and undoes what it does to them.
//
// A life gets one only when it requires it, and only if loading it then would have come to the same: nothing of Node's has
// been changed, and nor has any library that it requires. Otherwise the life loads it anew.
"use strict";

const beginning = require("./beginning.cjs");
const builtins = require("./builtins.cjs");
const { say } = require("./control.cjs");
const { replace } = require("./internals.cjs");
const life = require("./life.cjs");
const { Module } = require("./modules.cjs");
const { restoreAll } = require("./snapshot.cjs");

/**
 * @typedef {import("./modules.cjs").CommonJS} CommonJS
 *
 * @typedef {object} Library  The modules of one package that were loaded with one of them, its entry.
 * @property {Map<string, CommonJS>} modules  by file
 * @property {Set<Library>} needs  those that it required as it loaded, and that those did
 * @property {import("./snapshot.cjs").Saved[]} state
 */

const PACKAGE = /^.*\/node_modules\/(@[^/]+\/)?[^/]+/;

/** By the file of its entry. @type {Map<string, Library>} */
const kept = new Map();
/** Those that the present life has been given. @type {Set<Library>} */
const given = new Set();
let hasChangedNode = false;
/** The files that are in the middle of loading, outermost first. @type {string[]} */
const loading = [];

/** The user's own files are in no package. @param {string} filename */
function packageOf(filename) {
  return PACKAGE.exec(filename)?.[0] ?? "";
}

/** The protocol's name for a file, in which a package ends at the first dot. @param {string} filename */
function nameOf(filename) {
  const folder = packageOf(filename);
  return `${encodeURI(folder).replaceAll(".", "%2E")}.${encodeURI(filename.slice(folder.length))}`;
}

/** Reports whether a file that is about to load leads into a package from outside it. @param {string} filename */
function isEntry(filename) {
  return packageOf(filename) !== "" && packageOf(filename) !== packageOf(loading.at(-1) ?? "");
}

/** @param {Library} library */
function isIntact(library) {
  return library.state.every(part => part.isIntact());
}

/**
 * Reports whether a life would find a library as it was when it had been loaded ahead.
 * @param {Library} library
 */
function isAsLoaded(library) {
  // An import leaves a module in the cache as soon as it has scanned it.
  const isUnloaded = (/** @type {string} */ file) =>
    !loading.includes(file) && (!(file in Module._cache) || Module._cache[file].loaded === false);
  const isCached = (/** @type {[string, CommonJS]} */ [file, module]) => Module._cache[file]?.exports === module.exports;
  return given.has(library)
    ? [...library.modules].every(isCached) && (beginning.isYetToBegin() || isIntact(library))
    : [...library.modules.keys()].every(isUnloaded);
}

/** @param {Library} library */
function give(library) {
  if (given.has(library)) return;
  given.add(library);
  for (const [filename, module] of library.modules) {
    Module._cache[filename] ??= module;
    if (Module._cache[filename] !== module) {
      Object.assign(Module._cache[filename], { filename, exports: module.exports, loaded: true });
    }
  }
}

/**
 * Stands in for the loading of a file, if it can.
 * @param {string} filename
 */
function giveIfUnchanged(filename) {
  const library = kept.get(filename);
  if (!library || given.has(library)) return false;
  hasChangedNode ||= life.isLast || !beginning.isYetToBegin() && builtins.areChanged();
  const all = [...library.needs, library];
  if (hasChangedNode || !all.every(isAsLoaded)) return false;
  all.forEach(give);
  return true;
}

/** @type {(filename: string, load: () => void) => void} */
function loadInLife(filename, load) {
  if (life.isFirst && !life.isLast && isEntry(filename)) say(`loaded ${nameOf(filename)}`);
  if (giveIfUnchanged(filename)) return;
  beginning.begin();
  load();
}

/** What happens when a file is to be loaded. */
const loader = { around: loadInLife };

function install() {
  const { load } = Module.prototype;
  replace(Module.prototype, {
    /** @type {(this: CommonJS, filename: string) => void} */
    load(filename) {
      loader.around(filename, () => {
        loading.push(filename);
        try {
          load.call(this, filename);
        } finally {
          loading.pop();
        }
      });
    },
  });
}

function reset() {
  for (const filename of Object.keys(Module._cache)) delete Module._cache[filename];
  // One library's state may include a function of Node's that another has too.
  if (given.size > 0) for (const library of kept.values()) restoreAll(library.state);
  given.clear();
  hasChangedNode = false;
}

module.exports = { install, isEntry, isIntact, kept, loader, nameOf, packageOf, reset };
