// libuv's thread pool, which reads files, hashes and compresses. Its jobs would finish at moments that no seed decides.
//
// So the pool has one thread, which is held in a read of a socket while JavaScript runs. Jobs queue up behind that
// read. drain() lets them all run while JavaScript waits, and the event loop then calls back in the order of the queue.
"use strict";

const { read, readSync, write, writeSync } = require("node:fs");
const { before, binding } = require("./internals.cjs");

// The two ends of a socket pair.
const POOL_END = 6;
const MAIN_END = 7;

const byte = Buffer.alloc(1);
let mayHaveJobs = false;

function expectJob() {
  mayHaveJobs = true;
}

function hold() {
  read(POOL_END, byte, 0, 1, null, () => {});
  mayHaveJobs = false;
}

/** Runs the queued jobs, and reports whether there may have been any. */
function drain() {
  if (!mayHaveJobs) return false;
  write(POOL_END, byte, 0, 1, null, () => {}); // which the pool reaches after the last job
  hold();
  writeSync(MAIN_END, byte);
  readSync(MAIN_END, byte);
  return true;
}

function install() {
  // Any other job has a resource of its own, which activity.cjs sees.
  for (const { prototype } of Object.values(binding("zlib"))) {
    if (prototype) before(prototype, "write", expectJob);
  }
  hold();
}

module.exports = { drain, expectJob, install };
