// Math.random and the random bytes of node:crypto and Web Crypto, all from the life's seed.
"use strict";

const { setImmediate } = require("node:timers");
const { binding, internal, replace } = require("./internals.cjs");
const life = require("./life.cjs");

/** The state of Chris Doty-Humphrey's generator sfc32. */
const state = new Uint32Array(4);

function next32() {
  life.isNeeded = true;
  const result = (state[0] + state[1] + state[3]++) >>> 0;
  state[0] = state[1] ^ (state[1] >>> 9);
  state[1] = state[2] + (state[2] << 3);
  state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
  return result;
}

/** @param {bigint} number */
function seed(number) {
  const MIXING_ROUNDS = 12;
  state.set([0, Number(BigInt.asUintN(32, number)), Number(number >> 32n), 1]);
  for (let round = 0; round < MIXING_ROUNDS; round++) next32();
}

function next53() {
  return (next32() >>> 11) * 2 ** 32 + next32();
}

/** Takes the place of the native job behind randomBytes, randomFill, randomUUID and getRandomValues. */
class RandomBytesJob {
  /**
   * @param {number} mode
   * @param {ArrayBuffer | ArrayBufferView} target
   * @param {number} offset
   * @param {number} size
   */
  constructor(mode, target, offset, size) {
    this.isAsync = mode === binding("crypto").kCryptoJobAsync;
    this.bytes = ArrayBuffer.isView(target)
      ? new Uint8Array(target.buffer, target.byteOffset + offset, size)
      : new Uint8Array(target, offset, size);
    this.ondone = () => {};
  }

  run() {
    for (let i = 0; i < this.bytes.length; i++) this.bytes[i] = next32();
    if (this.isAsync) setImmediate(() => this.ondone());
    return [];
  }
}

/**
 * Node's own draws from a cache, which would outlive the life.
 * @param {unknown[]} args  [min, ]max[, callback]
 */
function randomInt(...args) {
  const hasMin = args[1] !== undefined && typeof args[1] !== "function";
  const [min, max, callback] = hasMin ? args : [0, ...args];
  if (!Number.isSafeInteger(min) || !Number.isSafeInteger(max)) {
    throw Object.assign(new TypeError("min and max must be safe integers"), { code: "ERR_INVALID_ARG_TYPE" });
  }
  const range = Number(max) - Number(min);
  if (range <= 0 || range >= 2 ** 48) {
    throw Object.assign(new RangeError("max - min must be above 0 and below 2 ** 48"), { code: "ERR_OUT_OF_RANGE" });
  }
  let drawn = next53();
  while (drawn >= 2 ** 53 - (2 ** 53 % range)) drawn = next53();
  const result = Number(min) + (drawn % range);
  return typeof callback === "function" ? process.nextTick(callback, undefined, result) : result;
}

function install() {
  replace(Math, { random: () => next53() / 2 ** 53 });
  replace(binding("crypto"), { RandomBytesJob });

  const random = internal("internal/crypto/random");
  const cachedUUID = random.randomUUID;
  const randomUUID = () => cachedUUID({ disableEntropyCache: true });
  replace(random, { randomInt, randomUUID });
  if (random.randomUUIDv7) {
    replace(random, {
      randomUUIDv7() {
        const time = Date.now().toString(16).padStart(12, "0");
        return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
      },
    });
  }
}

module.exports = { install, seed };
