// The control socket and the private directory. See docs/process-protocol.md.
"use strict";

const { closeSync, openSync, readSync, writeSync } = require("node:fs");

const CONTROL = 3;
const DIRECTORY = 4;

const realPID = process.pid;
/** @type {(pid: number, signal: number) => void} */
const realKill = Reflect.get(process, "_kill");
const buffer = Buffer.alloc(4096);
/** @type {string[]} */
let unread = [];
let partial = "";

/** Ends the OS process. An orderly exit would wait for the thread pool, which is held. @returns {never} */
function die() {
  const SIGKILL = 9;
  for (;;) realKill(realPID, SIGKILL);
}

/** Blocks until simrun's next message, and returns its words. */
function hear() {
  while (unread.length === 0) {
    const length = readSome();
    if (length === 0) die();
    unread = (partial + buffer.toString("latin1", 0, length)).split("\n");
    partial = unread.pop() ?? "";
  }
  return String(unread.shift()).split(" ");
}

function readSome() {
  for (;;) {
    try {
      return readSync(CONTROL, buffer, 0, buffer.length, null);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EINTR") return 0;
    }
  }
}

/** @param {string} message */
function say(message) {
  writeSync(CONTROL, `${message.replaceAll("\n", " ")}\n`);
}

/**
 * Joins words that hear() has returned into the text that they spell.
 * @param {string[]} words
 */
function textOf(words) {
  return Buffer.from(words.join(" "), "latin1").toString();
}

/**
 * Makes /proc/self/fd/4 lead to a path. Node has no dup2, but a new descriptor gets the lowest free number.
 * @param {string} path
 */
function setDirectory(path) {
  closeSync(DIRECTORY);
  if (openSync(path, "r") !== DIRECTORY) die();
}

module.exports = { die, hear, say, setDirectory, textOf };
