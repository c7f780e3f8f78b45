"""A worker on redis-py's asyncio Lock. It puts a deadline on its write and its release, and retries a release."""

import asyncio
import contextlib
import functools
import os
import uuid
from collections.abc import Awaitable, Callable

from redis import exceptions
from redis.asyncio import Redis
from redis.asyncio.lock import Lock

TURNS = 2
DEADLINE = 2


async def persist(release: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            return await asyncio.wait_for(release(), DEADLINE)
        except exceptions.LockError as refusal:
            return print(refusal)
        except (TimeoutError, exceptions.ConnectionError):
            print("will release again")
            await asyncio.sleep(0.5)


async def acquire(lock: Lock) -> None:
    """A try that ends in an error may have landed, so its token is released. The next try has another."""
    while True:
        token = uuid.uuid4().hex.encode()
        with contextlib.suppress(exceptions.ConnectionError):
            await lock.acquire(token=token)
            return
        await persist(functools.partial(lock.do_release, token))


async def main() -> None:
    redis = Redis.from_url(os.environ["REDIS_URL"])
    for _ in range(TURNS):
        lock = redis.lock("lock:orders", timeout=30, sleep=1)
        await acquire(lock)
        print("got orders")
        await asyncio.sleep(5)
        with contextlib.suppress(TimeoutError, exceptions.ConnectionError):
            await asyncio.wait_for(redis.set("orders", "repriced"), DEADLINE)
        print("done with orders")
        await persist(lock.release)
        await asyncio.sleep(1)
    await redis.connection_pool.disconnect()


asyncio.run(main())
