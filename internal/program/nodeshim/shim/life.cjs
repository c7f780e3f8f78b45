// What is known of the present life: one simulated process, from its start to its exit or its crash.
"use strict";

module.exports = {
  /** False between lives, when what is left of the last one may still run, and must have no effect. */
  isRunning: false,
  /** Set once the program has done something that cannot be undone, so that no other life may follow. */
  isLast: false,
  pid: 0,
  address: "",
  hostname: "",
};
