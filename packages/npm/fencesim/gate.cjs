// Runs `simrun gate`, and turns anything but a pass into an error.
"use strict";
const { execFile, execFileSync } = require("node:child_process");
const { existsSync, realpathSync } = require("node:fs");
const { delimiter, dirname, join } = require("node:path");
const { findBinary } = require("./binary.cjs");

const MEANINGS = new Map([
  [1, "the scenario's expectation is not met"],
  [2, "bad input"],
  [3, "cannot tell"],
  [4, "a fault in simrun, or the code under test is not deterministic"],
]);

/**
 * Asks simrun, which alone can tell a scenario from the JSON files that one refers to.
 * @param {string} path
 * @returns {string[]}
 */
exports.listFiles = function listFiles(path) {
  const args = ["gate", "--list-files", "--", path];
  return JSON.parse(execFileSync(findBinary(), args, { encoding: "utf8", maxBuffer: Infinity }));
};

/**
 * @param {string} path
 * @param {string[]} flags
 * @param {AbortSignal | undefined} signal
 * @returns {Promise<void>}
 */
exports.gate = function gate(path, flags, signal) {
  const args = ["gate", "--github=never", "--color=never", ...flags, "--", path];
  const options = { env: environmentWithThisNode(), maxBuffer: Infinity, signal };
  return new Promise((resolve, reject) => {
    execFile(findBinary(), args, options, (error, stdout, stderr) => {
      if (error === null) {
        resolve();
      } else {
        reject(typeof error.code === "number" ? failure(error.code, stdout, stderr) : error);
      }
    });
  });
};

/**
 * @param {number} code
 * @param {string} stdout
 * @param {string} stderr
 */
function failure(code, stdout, stderr) {
  const parts = [`${MEANINGS.get(code) ?? "simrun was stopped"} (exit ${code})`, stdout.trimEnd(), stderr.trimEnd()];
  if (stderr.includes("pass --allow-commands")) {
    parts.push("In a test, give testScenarios the option { allowCommands: true }.");
  }
  const error = new Error(parts.filter(Boolean).join("\n\n"));
  error.stack = `Error: ${error.message}`; // this file's frames would only hide the story
  return error;
}

// A program's `node` is the one that runs the tests. PATH stays as it is where that already holds,
// since Node's folder may have a python3 that would hide the user's.
function environmentWithThisNode() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = folders.map((folder) => join(folder, "node")).find((file) => existsSync(file));
  if (found !== undefined && realpathSync(found) === process.execPath) {
    return process.env;
  }
  return { ...process.env, PATH: [dirname(process.execPath), ...folders].join(delimiter) };
}
