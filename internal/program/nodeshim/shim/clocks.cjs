// Every way to read the time. Both clocks stand still during a step.
"use strict";

const { internal, replace } = require("./internals.cjs");
const life = require("./life.cjs");

const RealDate = Date;
const NANOSECONDS_IN_MILLISECOND = 1_000_000n;
const NANOSECONDS_IN_SECOND = 1_000_000_000n;

let wallMilliseconds = 0;
let monotonic = 0n;
let origin = { wallMilliseconds, monotonic };

/**
 * @param {bigint} wallNanoseconds
 * @param {bigint} monotonicNanoseconds
 */
function set(wallNanoseconds, monotonicNanoseconds) {
  wallMilliseconds = Number(wallNanoseconds / NANOSECONDS_IN_MILLISECOND);
  monotonic = monotonicNanoseconds;
}

/** Takes the present for the moment at which the process started. */
function markOrigin() {
  origin = { wallMilliseconds, monotonic };
}

function readWall() {
  life.isNeeded = true;
  return wallMilliseconds;
}

function readMonotonic() {
  life.isNeeded = true;
  return monotonic;
}

/** The monotonic clock in whole milliseconds, as timers read it. */
function loopTime() {
  return Number(readMonotonic() / NANOSECONDS_IN_MILLISECOND);
}

function millisecondsSinceOrigin() {
  return Number(readMonotonic() - origin.monotonic) / 1e6;
}

function installDate() {
  const SimulatedDate = new Proxy(RealDate, {
    apply: () => new RealDate(readWall()).toString(),
    construct(target, args, subclass) {
      return Reflect.construct(target, args.length > 0 ? args : [readWall()], subclass);
    },
  });
  replace(RealDate, { now: () => readWall() });
  replace(RealDate.prototype, { constructor: SimulatedDate });
  replace(globalThis, { Date: SimulatedDate });
  // The Date header of a server's replies.
  replace(internal("internal/http"), { utcDate: () => new RealDate(readWall()).toUTCString() });
}

function installIntl() {
  const { prototype } = Intl.DateTimeFormat;
  const { formatToParts } = prototype;
  const getFormat = Object.getOwnPropertyDescriptor(prototype, "format")?.get;
  replace(prototype, {
    get format() {
      /** @type {(date: Date | number) => string} */
      const format = getFormat?.call(this);
      return (date = readWall()) => format(date);
    },
    formatToParts(date = readWall()) {
      return formatToParts.call(this, date);
    },
  });
}

function installPerformance() {
  const { mark, measure } = performance;
  replace(Object.getPrototypeOf(performance), {
    now: millisecondsSinceOrigin,
    get timeOrigin() {
      life.isNeeded = true;
      return origin.wallMilliseconds;
    },
    /** @type {typeof mark} */
    mark: (name, options) => mark.call(performance, name, { startTime: millisecondsSinceOrigin(), ...options }),
    /**
     * @param {string} name
     * @param {string | import("node:perf_hooks").MeasureOptions} [start]
     * @param {string} [end]
     */
    measure(name, start, end) {
      const options = typeof start === "object" ? { ...start } : { start, end };
      if (options.start === undefined || options.duration === undefined) options.end ??= millisecondsSinceOrigin();
      return Reflect.apply(measure, performance, [name, options]);
    },
  });
}

function hrtime([seconds, nanoseconds] = [0, 0]) {
  const elapsed = readMonotonic() - BigInt(seconds) * NANOSECONDS_IN_SECOND - BigInt(nanoseconds);
  return [Number(elapsed / NANOSECONDS_IN_SECOND), Number(elapsed % NANOSECONDS_IN_SECOND)];
}
hrtime.bigint = readMonotonic;

function install() {
  installDate();
  installIntl();
  installPerformance();
  replace(process, { hrtime, uptime: () => millisecondsSinceOrigin() / 1000 });
  replace(require("node:os"), { uptime: () => loopTime() / 1000 });
}

function reset() {
  performance.clearMarks();
  performance.clearMeasures();
}

module.exports = { install, loopTime, markOrigin, reset, set };
