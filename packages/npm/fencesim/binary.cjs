// Finds simrun, which comes in a package of its own for each platform.
"use strict";
const { readFileSync } = require("node:fs");
const { dirname, join } = require("node:path");

/** @param {string} manifest */
function versionOf(manifest) {
  return String(JSON.parse(readFileSync(manifest, "utf8")).version);
}

exports.findBinary = function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `@fencesim/${platform}`;
  const version = versionOf(join(__dirname, "package.json"));
  const wayOut = `install fencesim-${platform}-${version}.tgz too, and do not omit optional dependencies`;
  let manifest;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch (cause) {
    throw new Error(`the package ${name}, which has the binary, is not installed; ${wayOut}`, { cause });
  }
  if (versionOf(manifest) !== version) {
    throw new Error(`fencesim is at ${version}, and ${name} at ${versionOf(manifest)}; ${wayOut}`);
  }
  return join(dirname(manifest), process.platform === "win32" ? "simrun.exe" : "simrun");
};
