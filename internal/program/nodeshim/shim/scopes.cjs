// Reaches the state that JavaScript hides: a module's variables, those that closures keep, and private fields.
//
// A call is added at the start of each scope that has such state. While a library loads, the call hands over a getter
// and a setter for each variable. At any other time it does nothing. No line of the source moves.
// A scope whose state cannot be handed over, as with eval, says so in the same call.
"use strict";

const { internal } = require("./internals.cjs");
const life = require("./life.cjs");

/**
 * @typedef {import("./internals.cjs").Syntax} Syntax
 * @typedef {[get: () => unknown, set?: (value: unknown) => void]} Variable
 * @typedef {{declared: Set<string>, blocks: Block[]}} Scope  A function, or the module.
 * @typedef {{node: Syntax, captured: Set<string>, isOpaque?: boolean}} Block
 *   With the names that the closures made in it use.
 * @typedef {{at: number, text: string}} Insertion
 */

const HOOK = "fencesimScope";
const FUNCTIONS = new Set(["ArrowFunctionExpression", "FunctionDeclaration", "FunctionExpression"]);
const BLOCKS = new Set(["BlockStatement", "Program", "StaticBlock", "SwitchCase"]);
const LOOPS = new Set(["ForInStatement", "ForOfStatement", "ForStatement"]);
/** Every function but an arrow has these, which cannot be assigned to. */
const IMPLICIT = ["this", "arguments"];

/** What the added calls reach, while a library loads. @type {((...some: (Variable | null)[]) => void) | undefined} */
let collector;

/** @param {string[]} names */
function handOver(names) {
  const setter = (/** @type {string} */ name) => (IMPLICIT.includes(name) ? "" : `${HOOK}=>${name}=${HOOK}`);
  return `globalThis.${HOOK}?.(${names.map(name => `[()=>${name},${setter(name)}]`).join()})`;
}

/**
 * Reports whether a node makes code, or variables, that no call was added for.
 * @param {Syntax} node
 */
function isOpaque(node) {
  const makesFunction = node.callee?.name === "Function" && node.arguments?.[0]?.value !== "return this";
  return makesFunction || node.name === "eval" || node.type === "WithStatement";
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
    const declared = new Set(isModule ? ["exports"] : parameters.flatMap(namesIn));
    const implicit = node.type === "ArrowFunctionExpression" ? [] : IMPLICIT;
    /** @type {Set<string>} */
    const used = new Set();
    /** @type {Scope} */
    const ofParameters = { declared, blocks: [] };
    for (const parameter of parameters) this.visit(parameter, ofParameters, outermost, used);
    const ofBody = { declared: new Set(), blocks: [outermost] };
    const keptByDefaults = [...outermost.captured];
    this.visit(body, ofBody, outermost, used);
    outermost.isOpaque ||= keptByDefaults.some(name => ofBody.declared.has(name)); // the body's hides the parameter
    const own = new Set([...declared, ...ofBody.declared, ...implicit]);
    for (const block of ofBody.blocks) {
      const names = [...block.captured].filter(name => own.has(name));
      if (block.isOpaque) this.insertInto(block.node, `globalThis.${HOOK}?.(null)`);
      else if (names.length > 0) this.insertInto(block.node, handOver(names));
    }
    for (const name of implicit) used.delete(name);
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
    block.isOpaque ||= isOpaque(node);
    if (node.callee?.property?.name === "bind") this.planBind(node.arguments ?? []);
    if (node.type === "ClassBody") this.planFields(node);
    if (FUNCTIONS.has(node.type) || node.type === "PropertyDefinition") {
      const closure = FUNCTIONS.has(node.type) ? this.planScope(node) : this.namesUsedBy(node, scope, block);
      for (const name of closure) {
        block.captured.add(name);
        used.add(name);
      }
      return;
    }
    for (const child of childrenOf(node)) {
      const isBlock = BLOCKS.has(child.type) || (LOOPS.has(node.type) && child === node.body);
      const inner = isBlock ? { node: child, captured: new Set() } : block;
      if (isBlock) scope.blocks.push(inner);
      this.visit(child, scope, inner, used);
    }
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
   * @param {Syntax} node  a block, the one statement of a loop, or the expression that an arrow function returns
   * @param {string} call
   */
  insertInto(node, call) {
    if (!BLOCKS.has(node.type)) {
      const [opening, closing] = node.type.endsWith("Statement") ? [`{${call};`, "}"] : [`(${call},`, ")"];
      this.insertions.push({ at: node.start, text: opening }, { at: node.end, text: closing });
      return;
    }
    const statements = /** @type {Syntax[]} */ (node.body ?? node.consequent);
    const lastDirective = statements.findLast(statement => statement.directive !== undefined);
    const start = node.type === "BlockStatement" ? node.start + 1 : statements[0]?.start;
    if (start !== undefined) this.insertions.push({ at: lastDirective?.end ?? start, text: `;${call};` });
  }

  /** A bound function keeps what it was bound to. @param {Syntax[]} bound */
  planBind(bound) {
    for (const { start, end } of bound.filter(value => value.type !== "SpreadElement")) {
      this.insertions.push({ at: start, text: `(v=>(globalThis.${HOOK}?.([()=>v]),v))(` });
      this.insertions.push({ at: end, text: ")" });
    }
  }

  /** @param {Syntax} classBody */
  planFields(classBody) {
    for (const isStatic of [false, true]) {
      const members = /** @type {Syntax[]} */ (classBody.body);
      const fields = members.filter(member => member.type === "PropertyDefinition" && member.static === isStatic);
      const hidden = fields.filter(field => field.key?.type === "PrivateIdentifier");
      const names = ["this", ...hidden.map(field => `this.#${field.key?.name}`)]; // a field's closure keeps "this"
      const text = isStatic ? `static{${handOver(names)}}` : `#${HOOK}=${handOver(names)};`;
      const hasPrivate = members.some(member => member.key?.type === "PrivateIdentifier" && member.static === isStatic);
      if (fields.length > 0 || hasPrivate) this.insertions.push({ at: classBody.start + 1, text });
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

/** Readies this process for exposed code. */
function install() {
  Object.defineProperty(globalThis, HOOK, { get: () => collector });
}

/**
 * Returns the variables of the scopes that are entered while some exposed code runs.
 * @param {() => void} run
 */
function variablesOf(run) {
  /** @type {Variable[]} */
  const variables = [];
  const outer = collector;
  collector = (...some) => {
    for (const variable of some) {
      if (variable) variables.push(variable);
      else life.isNeeded = true;
    }
  };
  try {
    run();
  } finally {
    collector = outer;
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

/**
 * Reports whether a class has private fields that are not handed over, as some of Node's own have.
 * @param {string} source
 */
function hidesFields(source) {
  return source.includes("this.#") && !source.includes(HOOK);
}

module.exports = { expose, hidesFields, install, variablesOf };
