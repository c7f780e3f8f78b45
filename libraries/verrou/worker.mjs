// A worker on Verrou's Redis driver. It works in steps, and takes one only if getRemainingTime() leaves room for it.
import { setTimeout as sleep } from "node:timers/promises";
import { LockFactory } from "@verrou/core";
import { RedisStore } from "@verrou/core/drivers/redis";
import Redis from "ioredis";

const STEPS = 8;
const STEP = 1000;

const report = (error) => console.error(error.message);
const connection = new Redis(process.env.REDIS_URL).on("error", report);
const lock = new LockFactory(new RedisStore({ connection })).createLock("lock:orders", "10s");
const tryOnce = () => process.env.IMMEDIATELY ? lock.acquireImmediately() : lock.acquire({ retry: { attempts: 1 } });

while (!await tryOnce()) await sleep(1000);
for (let step = 0; step < STEPS && lock.getRemainingTime() > STEP; step++) {
  console.log("working on orders");
  await sleep(STEP);
  console.log("done with orders");
}
console.log("finished");
await lock.release().catch(report);
connection.disconnect();
