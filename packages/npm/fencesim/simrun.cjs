#!/usr/bin/env node
// The simrun command: runs the binary, and ends as it did.
"use strict";
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { findBinary } = require("./binary.cjs");

/** @param {unknown} error */
function refuse(error) {
  console.error(`simrun: ${error instanceof Error ? error.message : error}`);
  process.exit(2); // 1 would say that an invariant broke
}

try {
  const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
  child.on("error", refuse);
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
  // simrun reports what it has found when it is interrupted, so wait for it. On Windows it gets Ctrl-C
  // from the console, and passing that on would kill it.
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => process.platform === "win32" || child.kill(signal));
  }
} catch (error) {
  refuse(error);
}
