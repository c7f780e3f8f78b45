import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Project } from "./project.mjs";

const modules = join(import.meta.dirname, "node_modules");
const simrun = join(modules, ".bin/simrun");

test("simrun runs a built-in scenario, and keeps its exit code", () => {
  const project = new Project();
  assert.deepEqual(project.run(simrun, "--version"), { status: 0, output: "simrun v1.2.3-rc.4\n" });
  const { status, output } = project.run(simrun, "run", "thursday-version-only");
  assert.equal(status, 1);
  assert.match(output, /no-stale-apply is broken/);
});

test("simrun runs a Node program against PostgreSQL", () => {
  const project = new Project().add("postgres/node.yaml", "postgres/worker.cjs", "postgres/schema.sql");
  const { status, output } = project.run(simrun, "run", "--allow-commands", "--runs", "3", "--no-remedies");
  assert.match(output, /no-lost-update is broken/);
  assert.equal(status, 1);
});

test("a search that is stopped still reports", { timeout: 60_000 }, async () => {
  const project = new Project();
  const args = ["run", "thursday-version-only", "fenced", "--time", "50s"];
  const child = spawn(simrun, args, { cwd: project.path, stdio: ["ignore", "pipe", "ignore"] });
  while (!existsSync(join(project.path, "fencesim-failures"))) {
    await setTimeout(20);
  }
  child.kill("SIGTERM");
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  assert.match(output, /CANNOT TELL +fenced/);
  assert.equal(code, 1);
});

test("a platform's package that is missing, or of another version, is named", () => {
  const project = new Project();
  const copy = join(project.path, "node_modules/fencesim");
  cpSync(join(modules, "fencesim"), copy, { recursive: true });
  const elsewhere = 'data:text/javascript,Object.defineProperty(process, "arch", { value: "arm64" })';
  const missing = project.run("node", "--import", elsewhere, join(copy, "simrun.cjs"));
  assert.match(missing.output, /^simrun: .* is not installed; install fencesim-linux-arm64-1.2.3-rc.4.tgz/);
  assert.equal(missing.status, 2);

  project.write("node_modules/@fencesim/linux-x64/package.json", '{"version": "1.0.0"}');
  const stale = project.run("node", join(copy, "simrun.cjs"));
  assert.match(stale.output, /fencesim is at 1.2.3-rc.4, and @fencesim\/linux-x64 at 1.0.0/);
  assert.equal(stale.status, 2);
});
