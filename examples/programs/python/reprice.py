"""The Python worker of ../mixed.yaml. It trusts its lock."""

import os
import time

import redis

client = redis.Redis.from_url(os.environ["REDIS_URL"])

with client.lock("lock:orders:7", timeout=30, sleep=1):
    price = int(client.hget("orders:7", "price"))
    time.sleep(3)
    client.hset("orders:7", "price", price + 1)
