// Finds the files that a life has left open, which only the end of the OS process can safely close.
"use strict";

const { readdirSync, readlinkSync } = require("node:fs");

const DESCRIPTORS = "/proc/self/fd";

/** @type {Set<string>} */
let nodesOwn = new Set();

/** @param {string} descriptor */
function isFile(descriptor) {
  try {
    return readlinkSync(`${DESCRIPTORS}/${descriptor}`) !== "/dev/urandom"; // which OpenSSL opens when it first needs it
  } catch {
    return false; // it was the listing's own
  }
}

/** Call this once the event loop has turned, and so has opened what it keeps open. */
function noteNodesOwn() {
  nodesOwn = new Set(readdirSync(DESCRIPTORS).filter(isFile));
}

function areOpen() {
  const others = readdirSync(DESCRIPTORS).filter(descriptor => !nodesOwn.has(descriptor));
  return others.length > 1 && others.some(isFile); // one is the listing's own
}

module.exports = { areOpen, noteNodesOwn };
