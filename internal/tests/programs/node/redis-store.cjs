// The counter in Redis, through any client's function that sends a command.
"use strict";

const { randomInt, randomUUID } = require("node:crypto");
const { setTimeout: sleep } = require("node:timers/promises");

const LOCK = "lock:7";
const RECORD = "counter:7";
const ACQUIRE = `
  if not redis.call("SET", KEYS[1], ARGV[1], "NX", "PX", 10000) then return 0 end
  return redis.call("INCR", KEYS[2])`;
const RELEASE = `if redis.call("GET", KEYS[1]) == ARGV[1] then redis.call("DEL", KEYS[1]) end return 1`;
const READ_WITH_TOKEN = `
  if tonumber(redis.call("HGET", KEYS[1], "fence")) > tonumber(ARGV[1]) then return redis.error_reply("stale") end
  redis.call("HSET", KEYS[1], "fence", ARGV[1])
  return redis.call("HMGET", KEYS[1], "value", "version", "fence")`;
const READ_WITH_FENCE = `
  redis.call("HINCRBY", KEYS[1], "fence", 1)
  return redis.call("HMGET", KEYS[1], "value", "version", "fence")`;
const WRITE_IF = `
  if redis.call("HGET", KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
  redis.call("HSET", KEYS[1], "value", ARGV[3], "version", ARGV[4])
  return 1`;

module.exports = function redisStore(sendCommand) {
  const send = (...words) => sendCommand(words.map(String));

  function readFields(check, token) {
    if (check === "token") return send("EVAL", READ_WITH_TOKEN, 1, RECORD, token);
    if (check === "fence") return send("EVAL", READ_WITH_FENCE, 1, RECORD);
    return send("HMGET", RECORD, "value", "version", "fence");
  }

  return {
    async lock() {
      const owner = randomUUID();
      for (;;) {
        const token = await send("EVAL", ACQUIRE, 2, LOCK, "tokens", owner);
        if (token > 0) return { token, release: () => send("EVAL", RELEASE, 1, LOCK, owner) };
        await sleep(randomInt(1000, 1100));
      }
    },

    async read(check, token) {
      const [value, version, fence] = (await readFields(check, token)).map(Number);
      return { value, version, fence };
    },

    write(check, seen) {
      if (check === "increment") return send("HINCRBY", RECORD, "value", 1);
      if (!check) return send("HSET", RECORD, "value", seen.value + 1);
      const field = check === "version" ? "version" : "fence";
      return send("EVAL", WRITE_IF, 1, RECORD, field, seen[field], seen.value + 1, seen.version + 1);
    },
  };
};
