// A library with state in every kind of place. Each counter gives 1 the first time that a life calls it.
"use strict";

require("node:fs").appendFileSync(process.env.LOADS, "stateful\n");

let variable = 0;
const array = [];
const map = new Map();
const set = new Set();
const weakMap = new WeakMap([[array, 0]]);
const bytes = Buffer.alloc(1);
const date = new Date(0);
const pattern = /a/g;
const ordered = { first: 1, second: 2 };
const symbol = Symbol("count");
const proxy = new Proxy({ count: 0 }, {});
const settled = Promise.resolve({ count: 0 });
let lazy;

class Counter {
  static #made = 0;
  #count = 0;
  field = () => ++this.inField;
  inField = 0;

  static next() {
    return ++Counter.#made;
  }

  next() {
    return ++this.#count;
  }
}

function makeCounter({ start = 0 } = {}) {
  return () => ++start;
}

function memo() {
  memo.count = (memo.count ?? 0) + 1;
  return memo.count;
}

const bound = new Counter();
const counters = {
  variable: () => ++variable,
  array: () => array.push(0),
  map: () => map.set({}, 0).size,
  set: () => set.add({}).size,
  weakMap: () => weakMap.set(array, weakMap.get(array) + 1).get(array),
  bytes: () => ++bytes[0],
  date: () => date.setTime(date.getTime() + 1),
  pattern: () => pattern.test("aaaaaaaaaaaaaaaa") && pattern.lastIndex,
  order() {
    const [key] = Object.keys(ordered);
    const value = ordered[key];
    delete ordered[key];
    ordered[key] = value;
    return value;
  },
  symbol: () => (ordered[symbol] = (ordered[symbol] ?? 0) + 1),
  proxy: () => ++proxy.count,
  promise: async () => ++(await settled).count,
  lazy: () => (lazy ??= makeCounter())(),
  closure: makeCounter(),
  arrow: (count => () => ++count)(0),
  privateField: bound.next.bind(bound),
  boundArgument: Counter.prototype.next.bind(new Counter()),
  arguments: (function () { return () => ++arguments[0].count; })({ count: 0 }),
  staticField: Counter.next,
  thisInArrow: new Counter().field,
  prototype: () => (Counter.prototype.count = (bound.count ?? 0) + 1),
  memo,
  firstExports: () => (exports.count = (exports.count ?? 0) + 1),
  exports: () => (module.exports.count = (module.exports.count ?? 0) + 1),
};
for (let count = 0; !counters.loop;) {
  counters.loop = () => ++count;
}

for (const item of [{ count: 0 }]) counters.bareLoop = () => ++item.count;
switch (counters.switch) {
  case undefined:
    // eslint-disable-next-line no-case-declarations
    let count = 0;
    counters.switch = () => ++count;
}

module.exports = { counters };
