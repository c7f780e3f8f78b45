// The Node worker of ../mixed.yaml. It takes a fence, as the Go worker does.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import Redis from "ioredis";

const READ = `return {redis.call("HINCRBY", KEYS[1], "fence", 1), tonumber(redis.call("HGET", KEYS[1], "price"))}`;
const WRITE = `if redis.call("HGET", KEYS[1], "fence") == ARGV[1] then redis.call("HSET", KEYS[1], "price", ARGV[2]) end`;
const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then redis.call("DEL", KEYS[1]) end`;

const client = new Redis(process.env.REDIS_URL);
const owner = randomUUID();

while (!(await client.set("lock:orders:7", owner, "PX", 30_000, "NX"))) {
  await sleep(1000);
}
const [fence, price] = await client.eval(READ, 1, "orders:7");
await sleep(3000);
await client.eval(WRITE, 1, "orders:7", fence, price + 1);
await client.eval(RELEASE, 1, "lock:orders:7", owner);
await client.quit();
