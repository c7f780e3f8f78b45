// A worker on redlock-universal's using(), as its README has it. It stops as soon as its signal is aborted.
const { setTimeout: sleep } = require("node:timers/promises");
const Redis = require("ioredis");
const { createLock, IoredisAdapter } = require("redlock-universal");

const report = (error) => console.error(error.message);

async function work(signal) {
  console.log("got orders");
  try {
    await sleep(25_000, undefined, { signal });
    console.log("done with orders");
  } catch {
    console.log("lost orders");
  }
}

async function main() {
  const redis = new Redis(process.env.REDIS_URL).on("error", report);
  const adapter = new IoredisAdapter(redis);
  const lock = createLock({ adapter, key: "lock:orders", ttl: 10_000, retryAttempts: 60, retryDelay: 1000 });
  await lock.using(work).catch(report);
  redis.disconnect();
}

main();
