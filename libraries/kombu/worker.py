"""A worker that takes kombu's Redis Mutex from time to time, as the transport does to restore unacknowledged tasks."""

import contextlib
import os
import time

from kombu.transport.redis import Mutex, MutexHeld
from redis import Redis, RedisError

TURNS = 2

redis = Redis.from_url(os.environ["REDIS_URL"])
turns = 0
while turns < TURNS:
    with contextlib.suppress(MutexHeld, RedisError), Mutex(redis, "lock:orders", 30):
        print("got orders")
        time.sleep(5)
        print("done with orders")
        turns += 1
    time.sleep(3)
