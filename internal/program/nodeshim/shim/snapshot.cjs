// What some objects held at one moment, and the way back to that.
"use strict";

const { types } = require("node:util");
const { binding } = require("./internals.cjs");
const life = require("./life.cjs");

const { getOwnNonIndexProperties, previewEntries, constants } = binding("util");
/** What every function has. These are slow to look at, and no program relies on changing them. @type {Key[]} */
const FUNCTION_KEYS = ["arguments", "caller", "length", "name"];
/** @type {Key[]} */
const SET_BY_NODE = ["_eventsCount", "mainModule"];

/**
 * @typedef {string | symbol} Key
 * @typedef {object} Saved  A part of an object.
 * @property {unknown[]} values  what it refers to
 * @property {() => boolean} isIntact
 * @property {() => void} restore
 */

/**
 * @param {object} object
 * @param {Key} key
 * @returns {PropertyDescriptor}
 */
function describe(object, key) {
  return Reflect.getOwnPropertyDescriptor(object, key) ?? {};
}

/**
 * @param {PropertyDescriptor} is
 * @param {PropertyDescriptor} was
 */
function isSameProperty(is, was) {
  return Object.is(is.value, was.value) && is.get === was.get && is.set === was.set;
}

/**
 * @param {ArrayLike<unknown>} one
 * @param {ArrayLike<unknown>} other
 */
function isSameList(one, other) {
  if (one.length !== other.length) return false;
  for (let i = 0; i < one.length; i++) {
    if (!Object.is(one[i], other[i])) return false;
  }
  return true;
}

/** The own properties of an object, but for the elements of an array. */
class Properties {
  /** @param {object} object */
  constructor(object) {
    this.object = object;
    this.hasElements = Array.isArray(object) || ArrayBuffer.isView(object);
    this.keys = this.presentKeys();
    const isLink = (/** @type {Key} */ key) => key === "prototype" || key === "constructor";
    // Most objects are functions, and prototypes that nothing uses. To be quick, only Object.keys is asked about those.
    this.isBare = (this.keys.length > 0 || typeof object === "function") && this.keys.every(isLink) &&
      Object.keys(object).length === 0;
    this.descriptors = this.keys.map(key => describe(object, key));
    this.prototype = Reflect.getPrototypeOf(object);
    this.isExtensible = Reflect.isExtensible(object);
  }

  /** @returns {Key[]} */
  presentKeys() {
    const { object } = this;
    if (this.hasElements) return getOwnNonIndexProperties(object, constants.ALL_PROPERTIES);
    const keys = Reflect.ownKeys(object);
    return typeof object === "function" ? keys.filter(key => !FUNCTION_KEYS.includes(key)) : keys;
  }

  /** @returns {unknown[]} */
  get values() {
    return [this.prototype, ...this.descriptors.flatMap(({ value, get, set }) => [value, get, set])];
  }

  /**
   * Takes an object's present value for a key as the one to go back to.
   * @param {Key} key
   */
  update(key) {
    this.descriptors[this.keys.indexOf(key)] = describe(this.object, key);
  }

  /** A getter that has given way to its value does not count, nor does a new key with no value, nor what Node sets. */
  isChanged() {
    if (this.isIntact()) return false;
    const { object, keys, descriptors } = this;
    const differs = (/** @type {Key} */ key) => {
      const is = describe(object, key);
      const was = descriptors[keys.indexOf(key)] ?? {};
      return !was.get && !isSameProperty(is, was) && !life.objects.has(is.value);
    };
    return [...new Set([...keys, ...this.presentKeys()])].some(key => !SET_BY_NODE.includes(key) && differs(key));
  }

  isIntact() {
    const { object, keys, descriptors } = this;
    if (this.isBare ? Object.keys(object).length > 0 : !isSameList(this.presentKeys(), keys)) return false;
    for (let i = 0; i < keys.length; i++) {
      if (!isSameProperty(describe(object, keys[i]), descriptors[i])) return false;
    }
    return Reflect.getPrototypeOf(object) === this.prototype && Reflect.isExtensible(object) === this.isExtensible;
  }

  restore() {
    const { object, keys, descriptors } = this;
    this.restoreKeys();
    for (let i = 0; i < keys.length; i++) {
      if (!isSameProperty(describe(object, keys[i]), descriptors[i])) {
        life.isLast ||= !Reflect.defineProperty(object, keys[i], descriptors[i]);
      }
    }
    life.isLast ||= !Reflect.setPrototypeOf(object, this.prototype) || Reflect.isExtensible(object) !== this.isExtensible;
  }

  /** Deletes the keys that are new, and brings back the others in their order. */
  restoreKeys() {
    const { object, keys, descriptors } = this;
    const known = new Set(keys);
    for (const key of this.presentKeys().filter(key => !known.has(key))) {
      // undici's global dispatcher cannot be deleted.
      life.isLast ||= !Reflect.deleteProperty(object, key) && !Reflect.set(object, key, undefined);
    }
    const left = this.presentKeys().filter(key => known.has(key));
    const firstOutOfPlace = keys.findIndex((key, i) => key !== left[i]);
    for (let i = firstOutOfPlace; i >= 0 && i < keys.length; i++) {
      Reflect.deleteProperty(object, keys[i]);
      life.isLast ||= !Reflect.defineProperty(object, keys[i], descriptors[i]);
    }
  }
}

/**
 * @param {unknown[]} array
 * @returns {Saved}
 */
function saveElements(array) {
  /** @type {unknown[]} */
  const values = Array.prototype.slice.call(array);
  function restore() {
    array.length = 0;
    Object.assign(array, values);
  }
  return { values, isIntact: () => isSameList(array, values), restore };
}

/**
 * @param {Uint8Array} bytes
 * @returns {Saved}
 */
function saveBytes(bytes) {
  const copy = bytes.slice();
  return { values: [], isIntact: () => Buffer.compare(bytes, copy) === 0, restore: () => bytes.set(copy) };
}

/**
 * @param {object} collection  a Map, a Set, or the weak kind of either
 * @param {{delete(key: never): boolean}} kind  its prototype, which a subclass cannot have changed
 * @returns {Saved}
 */
function saveEntries(collection, kind) {
  const add = Reflect.get(kind, "set") ?? Reflect.get(kind, "add");
  const width = "set" in kind ? 2 : 1;
  const values = previewEntries(collection);
  function restore() {
    const present = previewEntries(collection);
    for (let i = 0; i < present.length; i += width) Reflect.apply(kind.delete, collection, [present[i]]);
    for (let i = 0; i < values.length; i += width) Reflect.apply(add, collection, values.slice(i, i + width));
  }
  return { values, isIntact: () => isSameList(previewEntries(collection), values), restore };
}

/**
 * @param {Date} date
 * @returns {Saved}
 */
function saveTime(date) {
  const time = date.getTime();
  return { values: [], isIntact: () => Object.is(date.getTime(), time), restore: () => date.setTime(time) };
}

/**
 * Saves what an object holds other than in its properties.
 * @param {object} object
 * @returns {Saved | undefined}
 */
function saveContents(object) {
  if (Array.isArray(object)) return saveElements(object);
  if (ArrayBuffer.isView(object)) return saveBytes(new Uint8Array(object.buffer, object.byteOffset, object.byteLength));
  if (types.isArrayBuffer(object)) return saveBytes(new Uint8Array(object));
  if (types.isMap(object)) return saveEntries(object, Map.prototype);
  if (types.isSet(object)) return saveEntries(object, Set.prototype);
  if (types.isWeakMap(object)) return saveEntries(object, WeakMap.prototype);
  if (types.isWeakSet(object)) return saveEntries(object, WeakSet.prototype);
  if (types.isDate(object)) return saveTime(object);
  return undefined;
}

/**
 * @param {import("./scopes.cjs").Variable[]} variables
 * @returns {Saved}
 */
function saveVariables(variables) {
  const values = variables.map(([get]) => get());
  const isIntact = (/** @type {number} */ i) => Object.is(variables[i][0](), values[i]);
  return {
    values,
    isIntact: () => variables.every((_, i) => isIntact(i)),
    restore: () => variables.forEach(([, set], i) => isIntact(i) || set?.(values[i])),
  };
}

/** @param {Iterable<Saved>} parts */
function restoreAll(parts) {
  for (const part of parts) {
    if (!part.isIntact()) part.restore();
  }
}

module.exports = { Properties, describe, restoreAll, saveContents, saveElements, saveVariables };
