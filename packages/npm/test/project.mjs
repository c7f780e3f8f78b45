// These tests are of the installed packages. scripts/test-packages builds them, installs them and runs the tests.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";

// A user's project, in a new folder from which the installed packages can be imported.
export class Project {
  path = mkdtempSync(join(import.meta.dirname, "project-"));

  // Copies files of packages/testdata into fencesim/.
  add(...names) {
    mkdirSync(join(this.path, "fencesim"), { recursive: true });
    for (const name of names) {
      copyFileSync(join(process.env.TESTDATA, name), join(this.path, "fencesim", basename(name)));
    }
    return this;
  }

  write(name, text) {
    mkdirSync(dirname(join(this.path, name)), { recursive: true });
    writeFileSync(join(this.path, name), text);
    return this;
  }

  run(command, ...args) {
    const env = { PATH: process.env.PATH, HOME: process.env.HOME, NO_COLOR: "1" };
    const { status, stdout, stderr } = spawnSync(command, args, { cwd: this.path, env, encoding: "utf8" });
    return { status, output: stdout + stderr };
  }
}
