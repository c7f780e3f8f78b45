// A worker on advisory-lock's withLock(), as its README has it.
const { setTimeout: sleep } = require("node:timers/promises");
const { default: advisoryLock } = require("advisory-lock");

const mutex = advisoryLock(process.env.DATABASE_URL)("orders");

mutex.withLock(async () => {
  console.log("working on orders");
  await sleep(20_000);
  console.log("done with orders");
});
