// Reaches the state that JavaScript hides: a module's variables, those that closures keep, and private fields.
//
// A call is added at the start of each scope that has such state. While a library loads, the call hands over a getter
// and a setter for each variable. At any other time it does nothing. No line of the source moves.
"use strict";

const { before, internal, replace } = require("./internals.cjs");

/**
 * @typedef {import("./internals.cjs").Syntax} Syntax
 * @typedef {[get: () => unknown, set?: (value: unknown) => void]} Variable
 * @typedef {{declared: Set<string>, blocks: Block[]}} Scope  A function, or the module.
 * @typedef {{node: Syntax, captured: Set<string>}} Block  With the names that the closures made in it use.
 * @typedef {{at: number, text: string}} Insertion
 */

const HOOK = "fencesimScope";
const FUNCTIONS = new Set(["ArrowFunctionExpression", "FunctionDeclaration", "FunctionExpression"]);
const BLOCKS = new Set(["BlockStatement", "Program", "StaticBlock"]);

/** @param {Iterable<string>} names */
function handOver(names) {
  const variables = [...names].map(name => (name === "this" ? "[()=>this]" : `[()=>${name},${HOOK}=>${name}=${HOOK}]`));
  return `globalThis.${HOOK}?.(${variables.join()})`;
}

/**
 * Leaves out the names of properties, which are not variables.
 * @param {Syntax} node
 * @returns {Syntax[]}
 */
function childrenOf(node) {
  const children = Object.values(node).flat().filter(child => typeof Object(child).type === "string");
  const name = node.computed || node.shorthand ? undefined : node.property ?? node.key;
  return /** @type {Syntax[]} */ (children).filter(child => child !== name);
}

/**
 * @param {Syntax} pattern
 * @returns {string[]}
 */
function namesIn(pattern) {
  if (pattern.type === "Identifier") return [String(pattern.name)];
  return (pattern.left ? [pattern.left] : childrenOf(pattern)).flatMap(namesIn);
}

/** Finds where the calls go in one module. */
class Planner {
  /** @type {Insertion[]} */
  insertions = [];

  /**
   * Plans a function or the module, and returns the names that it uses.
   * @param {Syntax} node
   */
  planScope(node) {
    const isModule = node.type === "Program";
    const body = isModule ? node : /** @type {Syntax} */ (node.body);
    const parameters = node.params ?? [];
    /** @type {Block} */
    const outermost = { node: body, captured: new Set() };
    const declared = new Set(parameters.flatMap(namesIn));
    if (node.type !== "ArrowFunctionExpression") declared.add("this");
    const scope = { declared, blocks: [outermost] };
    /** @type {Set<string>} */
    const used = new Set();
    for (const child of [...parameters, body]) this.visit(child, scope, outermost, used);
    if (isModule) outermost.captured = declared; // the module's eval can reach any of them
    for (const { node: block, captured } of scope.blocks) {
      this.insertInto(block, [...captured].filter(name => declared.has(name)));
    }
    if (declared.has("this")) used.delete("this");
    return used;
  }

  /**
   * @param {Syntax} node
   * @param {Scope} scope
   * @param {Block} block
   * @param {Set<string>} used
   */
  visit(node, scope, block, used) {
    const declares = node.type.endsWith("Expression") ? undefined : node.id ?? node.param;
    for (const name of declares ? namesIn(declares) : []) scope.declared.add(name);
    if (node.type === "Identifier") used.add(String(node.name));
    if (node.type === "ThisExpression") used.add("this");
    if (node.type === "ClassBody") this.planFields(node);
    if (FUNCTIONS.has(node.type) || node.type === "PropertyDefinition") {
      const closure = FUNCTIONS.has(node.type) ? this.planScope(node) : this.namesUsedBy(node, scope, block);
      for (const name of closure) {
        block.captured.add(name);
        used.add(name);
      }
      return;
    }
    if (BLOCKS.has(node.type) && node !== block.node) {
      block = { node, captured: new Set() };
      scope.blocks.push(block);
    }
    for (const child of childrenOf(node)) this.visit(child, scope, block, used);
  }

  /**
   * A field's initializer runs for each new object, and so keeps what it uses as a closure does.
   * @param {Syntax} field
   * @param {Scope} scope
   * @param {Block} block
   */
  namesUsedBy(field, scope, block) {
    /** @type {Set<string>} */
    const used = new Set();
    for (const child of childrenOf(field)) this.visit(child, scope, block, used);
    return used;
  }

  /**
   * @param {Syntax} block  or the expression that is the body of an arrow function
   * @param {string[]} names
   */
  insertInto(block, names) {
    if (names.length === 0) return;
    if (!BLOCKS.has(block.type)) {
      this.insertions.push({ at: block.start, text: `(${handOver(names)},` }, { at: block.end, text: ")" });
      return;
    }
    const statements = /** @type {Syntax[]} */ (block.body);
    const lastDirective = statements.findLast(statement => statement.directive !== undefined);
    const start = block.type === "BlockStatement" ? block.start + 1 : statements[0]?.start;
    if (start !== undefined) this.insertions.push({ at: lastDirective?.end ?? start, text: `;${handOver(names)};` });
  }

  /** @param {Syntax} classBody */
  planFields(classBody) {
    for (const isStatic of [false, true]) {
      const members = /** @type {Syntax[]} */ (classBody.body);
      const fields = members.filter(member => member.type === "PropertyDefinition" && member.static === isStatic);
      const hidden = fields.filter(field => field.key?.type === "PrivateIdentifier");
      const names = ["this", ...hidden.map(field => `this.#${field.key?.name}`)]; // a field's closure keeps "this"
      const text = isStatic ? `static{${handOver(names)}}` : `#${HOOK}=${handOver(names)};`;
      if (fields.length > 0) this.insertions.push({ at: classBody.start + 1, text });
    }
  }
}

/**
 * Adds the calls to the source of a CommonJS module. It throws if that cannot be parsed.
 * @param {string} source
 */
function expose(source) {
  const { parse } = internal("internal/deps/acorn/acorn/dist/acorn");
  const planner = new Planner();
  planner.planScope(parse(source, { ecmaVersion: "latest", allowReturnOutsideFunction: true, preserveParens: true }));
  let result = "";
  let copied = 0;
  for (const { at, text } of planner.insertions.sort((one, other) => one.at - other.at)) {
    result += source.slice(copied, at) + text;
    copied = at;
  }
  return result + source.slice(copied);
}

/**
 * Returns the variables of the scopes that are entered while some exposed code runs, and what it binds to functions.
 * @param {() => void} run
 */
function variablesOf(run) {
  /** @type {Variable[]} */
  const variables = [];
  Reflect.set(globalThis, HOOK, (/** @type {Variable[]} */ ...some) => void variables.push(...some));
  const { bind } = Function.prototype;
  before(Function.prototype, "bind", (...bound) => Reflect.get(globalThis, HOOK)?.([() => bound]));
  try {
    run();
  } finally {
    replace(Function.prototype, { bind });
    Reflect.deleteProperty(globalThis, HOOK);
  }
  return variables.filter(isInScope);
}

/**
 * A name may have been taken from another block of its function, or not have been given its value.
 * @param {Variable} variable
 */
function isInScope([get]) {
  try {
    get();
    return true;
  } catch {
    return false;
  }
}

module.exports = { expose, variablesOf };
