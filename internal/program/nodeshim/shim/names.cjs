// Host names, which never reach DNS. Each gets an address in 198.18.0.0/15, which stands for it until it is dialed.
"use strict";

const { setImmediate } = require("node:timers");
const { binding, replace } = require("./internals.cjs");
const life = require("./life.cjs");

/** @typedef {import("./internals.cjs").Request} Request */

/** @type {Map<string, string>} */
const addresses = new Map();
/** @type {Map<string, string>} */
const names = new Map();

/** @param {string} spelled */
function addressOf(spelled) {
  const name = spelled.replace(/\.$/, "");
  if (name === "localhost") return "127.0.0.1";
  if (name === life.hostname) return life.address;
  let address = addresses.get(name);
  if (!address) {
    const number = addresses.size + 1;
    address = `198.${18 + (number >> 16)}.${(number >> 8) & 255}.${number & 255}`;
    addresses.set(name, address);
    names.set(address, name);
  }
  return address;
}

/**
 * The host as simrun is to be told it.
 * @param {string} address
 */
function nameOf(address) {
  if (address.startsWith("127.") || ["::1", "::", "0.0.0.0"].includes(address)) return "localhost";
  return names.get(address) ?? (address.includes(":") ? `[${address}]` : address);
}

/**
 * @param {Request} request
 * @param {unknown[]} results
 */
function answer(request, ...results) {
  setImmediate(() => request.oncomplete(...results));
  return 0;
}

function installResolver() {
  const TTL = 30;
  const { prototype } = binding("cares_wrap").ChannelWrap;
  for (const query of Object.getOwnPropertyNames(prototype).filter(name => name.startsWith("query"))) {
    replace(prototype, { [query]: (/** @type {Request} */ request) => answer(request, "ENODATA") });
  }
  replace(prototype, {
    /** @type {(request: Request, name: string) => number} */
    queryA: (request, name) => answer(request, 0, [addressOf(name)], [TTL]),
    /** @type {(request: Request, address: string) => number} */
    getHostByAddr: (request, address) => answer(request, 0, [nameOf(address)]),
  });
}

function install() {
  installResolver();
  replace(binding("cares_wrap"), {
    /** @type {(request: Request, name: string, family: number) => number} */
    getaddrinfo: (request, name, family) =>
      family === 6 ? answer(request, binding("uv").UV_EAI_NONAME) : answer(request, 0, [addressOf(name)]),
    /** @type {(request: Request, address: string, port: number) => number} */
    getnameinfo: (request, address, port) => answer(request, 0, nameOf(address), String(port)),
  });
}

function reset() {
  addresses.clear();
  names.clear();
}

module.exports = { install, nameOf, reset };
