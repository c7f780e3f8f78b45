"""A program that does the one thing that its argument names."""

import _thread
import asyncio
import concurrent.futures
import contextlib
import datetime
import http.server
import logging
import multiprocessing.pool
import os
import queue
import random
import secrets
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
import urllib.request
import uuid


def spin():
    while True:  # spins
        pass  # spins


def spin_in_a_thread():
    threading.Thread(target=spin).start()


def run_git():
    subprocess.run(["git", "status"], check=True)  # starts another process


def pool_of_processes():
    concurrent.futures.ProcessPoolExecutor(1).submit(print).result()  # starts another process


def use_uvloop():
    import uvloop

    uvloop.run(asyncio.sleep(1))  # uses uvloop


def use_gevent():
    from gevent import monkey

    monkey.patch_all()  # uses gevent


def native_thread():
    import ctypes

    libc = ctypes.CDLL(None)
    libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.pause, None)
    time.sleep(1)  # has a native thread


def fail():
    import no_such_library

    print(no_such_library)


def clocks():
    wall, monotonic = datetime.datetime.now(datetime.UTC), time.monotonic()
    for _ in range(3):
        time.sleep(10)
        passed = datetime.datetime.now(datetime.UTC) - wall
        print("wall", round(passed.total_seconds()), "monotonic", round(time.monotonic() - monotonic))


def dates():
    logging.basicConfig(format="%(asctime)s %(process)d %(message)s")
    time.sleep(61.5)
    logging.warning("%s %s %s", datetime.date.today(), time.strftime("%H:%M:%S"), socket.gethostname())


class Thing:
    def __init__(self, name):
        self.name = name


def chance():
    things = {Thing(name) for name in "abcdefghijklmnop"}
    print(uuid.uuid4(), uuid.uuid1(), secrets.token_hex(4), random.Random().random(), random.random())
    print("".join(thing.name for thing in things), "".join(set("abcdefgh")), things.pop())


def threads():
    began = time.monotonic()
    results = queue.SimpleQueue()
    condition = threading.Condition()
    threading.Timer(5, results.put, ["timer"]).start()
    threading.Thread(target=time.sleep, args=[1000], daemon=True).start()
    threading.Thread(target=lambda: (time.sleep(60), print("last", round(time.monotonic() - began)))).start()
    print(results.get(), round(time.monotonic() - began))
    with condition:
        print(condition.wait(2), round(time.monotonic() - began))
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        slow = pool.submit(time.sleep, 10)
        print(len(concurrent.futures.wait([slow], timeout=3).done), round(time.monotonic() - began))


def deadline():
    try:
        next(concurrent.futures.as_completed([concurrent.futures.Future()], timeout=3))
    except TimeoutError:
        print("timed out", time.strftime("%M:%S"))


async def tasks():
    began = time.monotonic()
    try:
        await asyncio.wait_for(asyncio.to_thread(time.sleep, 8), 3)
    except TimeoutError:
        print("timed out", round(time.monotonic() - began))
    sleeper = asyncio.create_task(asyncio.sleep(100))
    asyncio.get_running_loop().call_later(2, sleeper.cancel)
    await asyncio.wait([sleeper])
    print("cancelled", sleeper.cancelled(), round(time.monotonic() - began))


def alarm():
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(print("alarm", time.strftime("%M:%S"))))
    signal.alarm(7)
    signal.pause()


def shared():
    began = os.times().elapsed
    event = multiprocessing.Event()
    threading.Timer(5, event.set).start()
    print(event.wait(2), event.wait(), round(os.times().elapsed - began))
    with contextlib.suppress(queue.Empty):
        multiprocessing.Queue().get(timeout=3)
    with multiprocessing.pool.ThreadPool(2) as pool:
        pool.map(time.sleep, [4, 4])
    print(time.strftime("%M:%S"))


def await_signals():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    print(signal.sigtimedwait([signal.SIGTERM], 2), time.strftime("%M:%S"))
    print(signal.sigwait([signal.SIGTERM]).name, time.strftime("%M:%S"))


def await_signals_in_a_thread():
    threading.Thread(target=lambda: signal.sigwait([signal.SIGTERM])).start()  # waits for a signal


def interrupt():
    threading.Timer(2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    threading.Timer(5, signal.raise_signal, [signal.SIGINT]).start()
    for _ in range(2):
        try:
            time.sleep(60)
        except KeyboardInterrupt:
            print("interrupted", time.strftime("%M:%S"))


def interrupt_main():
    threading.Timer(2, _thread.interrupt_main).start()
    try:
        time.sleep(9)
    except KeyboardInterrupt:
        print("interrupted", time.strftime("%M:%S"))


def kernel_timeout():
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, struct.pack("ll", 3, 0))
        connection.connect(("redis", 6379))
        try:
            connection.recv(1)
        except BlockingIOError:
            print("gave up", time.strftime("%M:%S"))


def epoll():
    reader, writer = socket.socketpair()
    threading.Timer(5, writer.send, [b"x"]).start()
    poller = select.epoll()
    poller.register(reader, select.EPOLLIN | select.EPOLLONESHOT)
    print([len(poller.poll(3)) for _ in range(3)], time.strftime("%M:%S"))


def on_sigterm():
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    while not stop.wait(7):
        pass
    print("stopping")


async def on_sigterm_async():
    stop = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    await stop.wait()
    print("stopping")


def dial():
    try:
        socket.create_connection(("127.0.0.1", int(sys.argv[2])))
    except OSError as error:
        print(error.strerror)


def health():
    server = http.server.ThreadingHTTPServer(("", 8000), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(urllib.request.urlopen("http://localhost:8000/plain.py").status)


def cancel_query():
    import psycopg2

    connection = psycopg2.connect(os.environ["DATABASE"])
    threading.Timer(3, connection.cancel).start()
    try:
        connection.cursor().execute("SELECT pg_sleep(100)")
    except psycopg2.errors.QueryCanceled:
        print("cancelled", time.strftime("%M:%S"))


async def cancel_query_async():
    import psycopg

    connection = await psycopg.AsyncConnection.connect(os.environ["DATABASE"], autocommit=True)
    try:
        await asyncio.wait_for(connection.execute("SELECT pg_sleep(100)"), 3)
    except TimeoutError:
        await connection.execute("SELECT 1")
        print("cancelled", time.strftime("%M:%S"))


async def close_connection():
    import asyncpg

    await (await asyncpg.connect(os.environ["DATABASE"])).close()
    print("closed", time.strftime("%M:%S"))


def read_to_the_end():
    requests = {
        ("embedded", 6379): b"*1\r\n$4\r\nQUIT\r\n",
        ("real", 6379): b"*1\r\n$4\r\nQUIT\r\n",
        ("api", 80): b"GET /whole HTTP/1.1\r\nHost: api\r\nConnection: close\r\n\r\n",
        ("API", 80): b"GET /streamed HTTP/1.1\r\nHost: api\r\nConnection: close\r\n\r\n",
    }
    for address, request in requests.items():
        with socket.create_connection(address) as connection:
            connection.sendall(request)
            print(connection.makefile().read().split()[-1])


def use_library():
    import stamped

    print(stamped.OWNER)
    urllib.request.urlopen(f"http://api/work?{stamped.OWNER}", b"")


pending = globals()[sys.argv[1]]()
if pending:
    asyncio.run(pending)
