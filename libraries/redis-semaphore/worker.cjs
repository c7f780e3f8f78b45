// A worker on redis-semaphore's Mutex, as its README's example with lost lock handling has it.
const { setTimeout: sleep } = require("node:timers/promises");
const Redis = require("ioredis");
const { Mutex } = require("redis-semaphore");

const STEPS = 20;

async function takeTurn(redis) {
  const mutex = new Mutex(redis, "orders", { retryInterval: 1000, onLockLost: () => console.log("lost orders") });
  if (!await mutex.tryAcquire()) return false;
  console.log("got orders");
  try {
    for (let step = 0; step < STEPS && mutex.isAcquired; step++) await sleep(1000);
    if (mutex.isAcquired) console.log("done with orders");
  } finally {
    await mutex.release();
  }
  return true;
}

async function main() {
  const redis = new Redis(process.env.REDIS_URL);
  redis.on("error", (error) => console.error(error.message));
  while (!await takeTurn(redis)) console.log("still waiting");
  redis.disconnect();
}

main();
