// Makes a test of each scenario. It is CommonJS, so that both require and import can load it.
"use strict";
const { inspect } = require("node:util");
const { gate, listFiles } = require("./gate.cjs");

/** @type {Record<string, string[]>} */
const OPTION_TYPES = { path: ["string"], seed: ["string", "number"], runs: ["number"], allowCommands: ["boolean"] };

// A search is bounded by its runs, and can take longer than the 5 seconds that vitest allows a test.
const LONGEST_TIMEOUT = 2 ** 31 - 1;

/** @type {typeof import("./types.cjs").testScenarios} */
exports.testScenarios = function testScenarios(test, options = {}) {
  if (typeof test !== "function") {
    throw new TypeError('testScenarios: the first argument is the function "test", of node:test or vitest');
  }
  checkOptions(options);
  const path = options.path ?? "fencesim";
  const flags = searchFlags(options);
  const files = listFiles(path);
  for (const file of files) {
    test(file, { timeout: LONGEST_TIMEOUT }, ({ signal }) => gate(path, [`--only-file=${file}`, ...flags], signal));
  }
  if (files.length === 0) {
    // No tests at all would pass. This one fails, in simrun's own words.
    test(path, { timeout: LONGEST_TIMEOUT }, ({ signal }) => gate(path, flags, signal));
  }
};

/** @param {unknown} options */
function checkOptions(options) {
  if (typeof options !== "object" || options === null) {
    throw new TypeError(`testScenarios: the options are an object, as in { path: "fencesim" }, not ${inspect(options)}`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(OPTION_TYPES, name)) {
      const known = Object.keys(OPTION_TYPES).join(", ");
      throw new TypeError(`testScenarios: unknown option ${inspect(name)}; the options are ${known}`);
    }
    if (value !== undefined && !OPTION_TYPES[name].includes(typeof value)) {
      throw new TypeError(`testScenarios: ${name} is a ${OPTION_TYPES[name].join(" or a ")}, not ${inspect(value)}`);
    }
  }
}

/** @param {import("./types.cjs").Options} options */
function searchFlags({ seed, runs, allowCommands }) {
  const flags = [];
  if (seed !== undefined) flags.push(`--seed=${seed}`);
  if (runs !== undefined) flags.push(`--runs=${runs}`);
  if (allowCommands) flags.push("--allow-commands");
  return flags;
}
