// Tells whether any of the program's code has run in this life. Until some has, nothing can have been changed, and an ES
// module's first imports need no look at Node's objects.
"use strict";

const { internal } = require("./internals.cjs");
const { Module } = require("./modules.cjs");

const HOOK = "fencesimBegins";
/** Where a module's first statement can go, so that no line moves. */
const START = /^(?:#!.*[\r\n]|(?!#!))/;

/** It stays unwatched under a release of Node that compiles ES modules in another way. */
let stage = /** @type {"unwatched" | "importing" | "begun"} */ ("unwatched");

/** Says that some code is about to run. */
function begin() {
  stage = "begun";
}

function isYetToBegin() {
  // Node runs TypeScript's CommonJS past every hook.
  return stage === "importing" && !Object.keys(Module._cache).some(file => file.endsWith("ts"));
}

function install() {
  Object.defineProperty(globalThis, HOOK, { value: begin });
  const modules = internal("internal/modules/esm/utils");
  const compile = modules.compileSourceTextModule;
  modules.compileSourceTextModule = (url, source, ...rest) => {
    if (stage === "unwatched") stage = "importing";
    return compile(url, source.replace(START, `$&${HOOK}();`), ...rest);
  };
}

function reset() {
  stage = "unwatched";
}

module.exports = { begin, install, isYetToBegin, reset };
