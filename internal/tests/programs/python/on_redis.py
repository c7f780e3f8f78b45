"""The counter on redis-py."""

import uuid

import redis
import redis.asyncio

ACQUIRE = """
    if not redis.call("SET", KEYS[1], ARGV[1], "NX", "PX", 10000) then return 0 end
    return redis.call("INCR", KEYS[2])"""
RELEASE = """if redis.call("GET", KEYS[1]) == ARGV[1] then redis.call("DEL", KEYS[1]) end return 1"""
READ_TOKEN = """
    if tonumber(redis.call("HGET", KEYS[1], "fence")) > tonumber(ARGV[1]) then return redis.error_reply("stale") end
    redis.call("HSET", KEYS[1], "fence", ARGV[1])
    return redis.call("HMGET", KEYS[1], "value", "version", "fence")"""
READ_FENCE = """
    redis.call("HINCRBY", KEYS[1], "fence", 1)
    return redis.call("HMGET", KEYS[1], "value", "version", "fence")"""
WRITE_IF = """
    if redis.call("HGET", KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
    redis.call("HSET", KEYS[1], "value", ARGV[3], "version", ARGV[4])
    return 1"""


class Sync:
    is_asynchronous = False

    def __init__(self, address):
        self.client = redis.Redis.from_url(f"redis://{address}", socket_timeout=5)

    async def do(self, *command):
        return self.client.execute_command(*command)

    async def try_lock(self):
        self.owner = uuid.uuid4().hex
        return await self.do("EVAL", ACQUIRE, 2, "lock:7", "tokens", self.owner)

    async def unlock(self, token):
        await self.do("EVAL", RELEASE, 1, "lock:7", self.owner)

    async def read(self, check, token):
        if check == "token":
            return map(int, await self.do("EVAL", READ_TOKEN, 1, "counter:7", token))
        if check == "fence":
            return map(int, await self.do("EVAL", READ_FENCE, 1, "counter:7"))
        return map(int, await self.do("HMGET", "counter:7", "value", "version", "fence"))

    async def write(self, check, value, version, fence):
        if check == "version":
            await self.do("EVAL", WRITE_IF, 1, "counter:7", "version", version, value + 1, version + 1)
        elif check in ("token", "fence"):
            await self.do("EVAL", WRITE_IF, 1, "counter:7", "fence", fence, value + 1, version + 1)
        elif check == "increment":
            await self.do("HINCRBY", "counter:7", "value", 1)
        else:
            await self.do("HSET", "counter:7", "value", value + 1)


class Async(Sync):
    is_asynchronous = True

    def __init__(self, address):
        self.client = redis.asyncio.Redis.from_url(f"redis://{address}", socket_timeout=5)

    async def do(self, *command):
        return await self.client.execute_command(*command)
