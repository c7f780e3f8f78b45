// The counter on ioredis, as CommonJS.
"use strict";

const Redis = require("ioredis");
const runTasks = require("./counter.cjs");
const redisStore = require("./redis-store.cjs");

if (require.main === module) {
  const redis = new Redis(process.env.STORE).on("error", error => console.log("redis:", error.message));
  runTasks(redisStore(words => redis.call(...words))).then(() => redis.disconnect());
}
