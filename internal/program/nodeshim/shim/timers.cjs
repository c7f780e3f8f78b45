// Node's own timers, on the simulated clock. Everything that waits is built on them: timers/promises,
// AbortSignal.timeout, the timeouts of sockets and of HTTP.
"use strict";

const { loopTime } = require("./clocks.cjs");
const { binding, internal, replace } = require("./internals.cjs");

const { timerListMap, timerListQueue, getTimerCallbacks } = internal("internal/timers");
const { timeoutInfo } = binding("timers");
const { processTimers } = getTimerCallbacks(Reflect.get(process, "_tickCallback"));

function install() {
  replace(binding("timers"), { getLibuvNow: loopTime, scheduleTimer() {} });
}

/** @param {import("./internals.cjs").TimerList} first */
function drop(first) {
  timerListQueue.shift();
  if (timerListMap[first.msecs] === first) delete timerListMap[first.msecs];
}

/** When the earliest timer is due, in milliseconds on the monotonic clock, or Infinity. */
function next() {
  for (let list = timerListQueue.peek(); list; list = timerListQueue.peek()) {
    const isEmpty = list._idleNext === list;
    if (!isEmpty) return list.expiry;
    drop(list);
  }
  return Infinity;
}

function areDue() {
  return next() <= loopTime();
}

function runDue() {
  processTimers(loopTime());
}

function keepProcessAlive() {
  const referenced = timeoutInfo[0];
  return referenced > 0;
}

function reset() {
  for (let list = timerListQueue.peek(); list; list = timerListQueue.peek()) drop(list);
  timeoutInfo[0] = 0;
}

module.exports = { areDue, install, keepProcessAlive, next, reset, runDue };
