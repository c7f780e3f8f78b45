// Does the thing that its argument names, which cannot be simulated. The tests find each by its line.
import { execFileSync, spawn } from "node:child_process";
import cluster from "node:cluster";
import { createSocket } from "node:dgram";
import { watch } from "node:fs";
import Module from "node:module";
import { Worker } from "node:worker_threads";

const behaviours = {
  spawn: () => spawn("/bin/true"),
  spawnSync: () => execFileSync("/bin/true"),
  cluster: () => cluster.fork(),
  thread: () => new Worker("", { eval: true }),
  hooks: () => Module.register("data:text/javascript,"),
  atomics: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1),
  udp: () => createSocket("udp4").send("count:1|c", 8125, "metrics"),
  watch: () => watch(process.env.TMPDIR),
  addon: () => process.dlopen({ exports: {} }, process.argv[3]),
  spin: () => { for (const end = Date.now() + 1; Date.now() < end;); },
};

behaviours[process.argv[2]]();
