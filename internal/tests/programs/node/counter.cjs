// A worker that reads a counter, works, and sometimes writes. LOCK and CHECK say how it guards its write.
"use strict";

const { setTimeout: sleep } = require("node:timers/promises");

const check = process.env.CHECK;

async function task(store) {
  const lock = process.env.LOCK === "true" ? await store.lock() : undefined;
  try {
    const seen = await store.read(check, lock?.token);
    await sleep(Math.random() * 4000);
    if (Math.random() >= 0.3) await store.write(check, seen);
  } finally {
    await lock?.release();
  }
}

module.exports = async function runTasks(store) {
  for (let i = 0; i < 3; i++) {
    await task(store).catch(error => console.log("failed:", error.message));
    await sleep(Math.random() * 3000);
  }
};
