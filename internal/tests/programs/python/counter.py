"""A worker that reads a counter, works, and sometimes writes. Its arguments name its client and how it runs."""

import asyncio
import importlib
import os
import random
import sys
import time

LOCK = os.environ.get("LOCK") == "true"
CHECK = os.environ.get("CHECK", "")


async def task(store, sleep):
    token = 0
    while LOCK and not (token := await store.try_lock()):
        await sleep(1 + random.random() / 4)
    try:
        value, version, fence = await store.read(CHECK, token)
        await sleep(random.uniform(0, 4))
        if random.random() >= 0.3:
            await store.write(CHECK, value, version, fence)
    finally:
        if LOCK:
            await store.unlock(token)


async def work(store, sleep):
    for _ in range(3):
        try:
            await task(store, sleep)
        except Exception as error:
            print("failed:", type(error).__name__)
        await sleep(random.uniform(0, 3))


async def sleep_blocking(seconds):
    time.sleep(seconds)


def main(module, name):
    store = getattr(importlib.import_module(module), name)(os.environ["STORE"])
    if store.is_asynchronous:
        asyncio.run(work(store, asyncio.sleep))
    else:
        next(work(store, sleep_blocking).__await__(), None)  # it never suspends, so this runs it to its end


main(*sys.argv[1:])
