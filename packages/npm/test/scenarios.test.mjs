import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { testScenarios } from "fencesim";
import { Project } from "./project.mjs";

// Runs the tests that testScenarios makes, and returns the message of each one's failure, which is "" for a pass.
async function run(project, options) {
  process.chdir(project.path);
  const bodies = new Map();
  testScenarios((name, _, body) => bodies.set(name, body), { runs: 200, ...options });
  const results = {};
  for (const [name, body] of bodies) {
    results[name] = await body({}).then(() => "", (error) => error.message);
  }
  return results;
}

test("each file has its own verdict", async () => {
  const names = ["racy", "known", "hopeful", "untested", "misspelt"];
  const results = await run(new Project().add(...names.map((name) => `designs/${name}.yaml`)), { seed: 77 });
  assert.equal(Object.keys(results).length, 5);
  assert.equal(results["fencesim/known.yaml"], "");
  assert.match(results["fencesim/racy.yaml"], /A's lease lapses.*200 runs.*from seed 77/s);
  assert.match(results["fencesim/hopeful.yaml"], /was expected to break, and did not/);
  assert.match(results["fencesim/untested.yaml"], /^cannot tell \(exit 3\)/);
  assert.match(results["fencesim/misspelt.yaml"], /fencesim\/misspelt.yaml:3:3: unknown key "tll"/);
});

test("a saved failure is played against the design beside it", async () => {
  const project = new Project().add("designs/racy.yaml");
  await run(project);
  renameSync("fencesim-failures/orders-no-stale-apply.yaml", "fencesim/zombie.yaml");
  assert.match((await run(project))["fencesim/zombie.yaml"], /no-stale-apply/);
  rmSync("fencesim/racy.yaml");
  project.add("designs/safe.yaml");
  assert.deepEqual(await run(project), { "fencesim/safe.yaml": "", "fencesim/zombie.yaml": "" });
});

test("a folder that is empty or missing fails", async () => {
  assert.match((await run(new Project().add())).fencesim, /found no scenario in fencesim/);
  assert.match((await run(new Project(), { path: "-a b" }))["-a b"], /-a b: no such file/);
});

test("commands need an opt-in, and get this Node", async (t) => {
  const project = new Project()
    .write("fencesim/command.yaml", "version: 1\nworker:\n  command: [node, where.cjs]\n")
    .write("fencesim/where.cjs", "console.error('started by', process.execPath);");
  const refusal = (await run(project))["fencesim/command.yaml"];
  assert.match(refusal, /allowCommands: true/);
  assert.doesNotMatch(refusal, /started by/);

  const { PATH } = process.env;
  t.after(() => Object.assign(process.env, { PATH }));
  process.env.PATH = project.path;
  const started = (await run(project, { allowCommands: true }))["fencesim/command.yaml"];
  assert.ok(started.includes(`started by ${process.execPath}`), started);
});

test("bad arguments are refused", () => {
  assert.throws(() => testScenarios({ runs: 1 }), /the first argument is the function "test"/);
  assert.throws(() => testScenarios(test, "fencesim"), /the options are an object/);
  assert.throws(() => testScenarios(test, { sead: 1 }), /unknown option 'sead'/);
  assert.throws(() => testScenarios(test, { allowCommands: "false" }), /allowCommands is a boolean, not 'false'/);
});

const vitest = [join(import.meta.dirname, "../node_modules/vitest/vitest.mjs"), "run"];
const imports = 'import { testScenarios } from "fencesim"; import { test } from';
const requires = 'const { testScenarios } = require("fencesim"); const { test } = require';
for (const [file, header, args, counts] of [
  ["node.test.mjs", `${imports} "node:test";`, ["--test"], /pass 1\n. fail 1\n/],
  ["node.test.cjs", `${requires}("node:test");`, ["--test"], /pass 1\n. fail 1\n/],
  ["vitest.test.ts", `${imports} "vitest";`, vitest, /1 failed \| 1 passed/],
]) {
  test(`the runner of ${file} tells the story`, () => {
    const project = new Project().add("designs/racy.yaml", "designs/known.yaml");
    project.write(file, `${header}\ntestScenarios(test, { runs: 200 });\n`);
    const { status, output } = project.run("node", ...args, file);
    assert.match(output, /A's lease lapses/);
    assert.match(output, counts);
    assert.equal(status, 1);
  });
}
