// What is known of the present life: one simulated process, from its start to its exit or its crash.
"use strict";

module.exports = {
  /** False between lives, when what is left of the last one may still run, and must have no effect. */
  isRunning: false,
  /** Set once the program has done something that cannot be undone, so that no other life may follow. */
  isLast: Boolean(process.env.FENCESIM_FRESH),
  /** True until the process's first life has ended. */
  isFirst: true,
  /** Set by whatever only a life can answer or do, such as reading a clock. preload.cjs clears and reads it. */
  isNeeded: false,
  /** The objects that the shim makes anew for each life. @type {WeakSet<object>} */
  objects: new WeakSet(),
  pid: 0,
  address: "",
  hostname: "",
};
