// A worker on node-redlock's using(), as its README has it. It stops as soon as its signal is aborted.
const { setTimeout: sleep } = require("node:timers/promises");
const Redis = require("ioredis");
const { default: Redlock } = require("redlock");

const report = (error) => console.error(error.message);

async function work(signal) {
  console.log("got orders");
  try {
    await sleep(12_000, undefined, { signal });
    console.log("done with orders");
  } catch {
    console.log("lost orders");
  }
}

async function main() {
  const redis = new Redis(process.env.REDIS_URL).on("error", report);
  const redlock = new Redlock([redis], { retryCount: 30, retryDelay: 1000 });
  await redlock.using(["lock:orders"], 5000, work).catch(report);
  redis.disconnect();
}

main();
