// Saves all the objects that some values lead to, and sets life.isNeeded if one of them cannot be put back.
"use strict";

const { types } = require("node:util");
const builtins = require("./builtins.cjs");
const { binding } = require("./internals.cjs");
const life = require("./life.cjs");
const { Module } = require("./modules.cjs");
const { hidesFields } = require("./scopes.cjs");
const { Properties, describe, saveContents } = require("./snapshot.cjs");

const { getPromiseDetails, getProxyDetails, constants } = binding("util");

/** The classes of V8's and Node's whose objects have no state but what is saved. */
const TRANSPARENT = new RegExp(`^(${[
  "Object|Iterator|(Async)?(Generator)?Function|.*Array|ArrayBuffer|DataView|(Weak)?(Map|Set)|Date|RegExp|.*Error|Promise",
  "String|Number|Boolean|Symbol|BigInt|Collator|.*Format|FinalizationRegistry|TextDecoder",
].join("|")})$`);

/** @type {WeakMap<object, boolean>} */
const opaqueClasses = new WeakMap();

/**
 * @param {object | null} prototype
 * @returns {boolean} whether it is that of a class, or of a subclass of one, whose objects hide their state
 */
function isOpaque(prototype) {
  if (prototype === null || types.isProxy(prototype)) return false;
  let opaque = opaqueClasses.get(prototype);
  if (opaque === undefined) {
    const isIterator = / Iterator|Iterator /.test(String(describe(prototype, Symbol.toStringTag).value));
    opaque = isIterator || isOpaqueClass(describe(prototype, "constructor").value) ||
      isOpaque(Reflect.getPrototypeOf(prototype));
    opaqueClasses.set(prototype, opaque);
  }
  return opaque;
}

/** @param {unknown} constructor */
function isOpaqueClass(constructor) {
  if (typeof constructor !== "function" || TRANSPARENT.test(constructor.name)) return false;
  const source = Function.prototype.toString.call(constructor);
  return source.endsWith("{ [native code] }") || hidesFields(source);
}

/** @param {object} object */
function hidesItsState(object) {
  if (typeof object === "function" || Object.hasOwn(object, "constructor")) return false;
  const [state] = getPromiseDetails(object) ?? [];
  return state === constants.kPending || types.isGeneratorObject(object) || isOpaque(Reflect.getPrototypeOf(object));
}

/** What is Node's is put back by others. @param {object} object */
function isNodes(object) {
  return builtins.has(object) || object === Module._cache || Reflect.getPrototypeOf(object) === Module.prototype;
}

/**
 * @param {unknown[]} values
 * @param {Set<unknown>} seen  the objects that are not to be saved again
 * @returns {import("./snapshot.cjs").Saved[]}
 */
function saveReachable(values, seen) {
  const parts = [];
  while (values.length > 0) {
    const value = values.pop();
    if (Object(value) !== value || seen.has(value)) continue;
    const object = /** @type {object} */ (value);
    seen.add(object);
    if (types.isProxy(object)) {
      values.push(...getProxyDetails(object));
    } else if (!isNodes(object)) {
      life.isNeeded ||= life.objects.has(object) || hidesItsState(object);
      values.push(getPromiseDetails(object)?.[1]);
      for (const part of [saveContents(object), new Properties(object)].filter(part => part !== undefined)) {
        parts.push(part);
        for (const inner of part.values) values.push(inner);
      }
    }
  }
  return parts;
}

module.exports = { saveReachable };
