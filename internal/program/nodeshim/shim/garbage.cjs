// Hides garbage collection, whose moments no seed decides. The language lets an engine never collect.
"use strict";

const { replace } = require("./internals.cjs");

/** @type {unknown[]} */
let kept = [];

/**
 * @template T
 * @param {T} value
 */
function keep(value) {
  kept.push(value);
  return value;
}

/** @extends {WeakRef<WeakKey>} */
class StrongRef extends WeakRef {
  #target;

  /** @param {WeakKey} target */
  constructor(target) {
    super(target);
    this.#target = target;
  }

  deref() {
    return this.#target;
  }
}

function install() {
  replace(globalThis, { WeakRef: StrongRef });
  replace(FinalizationRegistry.prototype, { register() {} });
  // Node cancels the timer of a signal that has been collected.
  const { any, timeout } = AbortSignal;
  replace(AbortSignal, { timeout: (/** @type {number} */ delay) => keep(timeout(delay)) });
  if (any) replace(AbortSignal, { any: (/** @type {AbortSignal[]} */ signals) => keep(any(signals)) });
}

function reset() {
  kept = [];
}

module.exports = { install, reset };
