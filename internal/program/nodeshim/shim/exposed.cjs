// Keeps what scopes.cjs makes of each source in simrun's cache. Parsing is most of the time that loading ahead takes.
"use strict";

const { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const life = require("./life.cjs");
const scopes = require("./scopes.cjs");

/** The folder above is named for the shim's own source, and so is new whenever that is. */
const FOLDER = join(__dirname, "..", "exposed");
const realPID = process.pid;

/** @param {string} source */
function expose(source) {
  const { isNeeded } = life; // these files are not the library's
  const path = join(FOLDER, require("node:crypto").createHash("sha256").update(source).digest("hex"));
  if (!existsSync(path)) {
    mkdirSync(FOLDER, { recursive: true });
    writeFileSync(`${path}.${realPID}`, scopes.expose(source));
    renameSync(`${path}.${realPID}`, path);
  }
  const exposed = readFileSync(path, "utf8");
  life.isNeeded = isNeeded;
  return exposed;
}

module.exports = { expose };
