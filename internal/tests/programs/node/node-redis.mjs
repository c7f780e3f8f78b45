// The counter on node-redis.
import { createClient } from "redis";
import runTasks from "./counter.cjs";
import redisStore from "./redis-store.cjs";

const redis = createClient({ url: process.env.STORE }).on("error", error => console.log("redis:", error.message));
await redis.connect();
await runTasks(redisStore(words => redis.sendCommand(words)));
redis.destroy();
