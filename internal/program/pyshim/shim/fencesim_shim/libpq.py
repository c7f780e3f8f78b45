"""psycopg 2 and 3. Their libpq dials in C, so it is given a Unix socket that leads to simrun in the place of a host."""

import contextlib
import os
import select
import socket
import struct
import weakref
from collections.abc import Callable, Generator, Iterator, Mapping
from types import ModuleType
from typing import Protocol

from . import control, dialing, imports, names, polling, scheduler
from .patch import replace, replace_in_c_type

_CANCEL_REQUEST = 80877102
_WAIT_TO_READ = 1
_WAIT_TO_WRITE = 2

Server = tuple[str, int]
# psycopg 3 yields a descriptor and what it awaits of it, and is told what has happened.
Waits = Generator[tuple[int, int], int, object]

_servers: weakref.WeakKeyDictionary[object, Server] = weakref.WeakKeyDictionary()


def _server(options: Mapping[str, object]) -> Server:
    """Of several hosts, only the first is dialed."""
    host = options.get("host") or options.get("hostaddr") or os.environ.get("PGHOST") or "localhost"
    port = options.get("port") or os.environ.get("PGPORT") or 5432
    return str(host).split(",")[0], int(str(port).split(",")[0])


@contextlib.contextmanager
def _redirection(server: Server) -> Iterator[dict[str, str]]:
    """Gives the options that lead libpq to simrun. They stop working afterwards, so that no dial goes unannounced."""
    scheduler.cannot_preload()
    link = f"{control.DIRECTORY}/.s.PGSQL.{server[1]}"
    os.symlink(dialing.SOCKET, link)
    try:
        yield {"host": control.DIRECTORY, "hostaddr": "", "port": str(server[1])}
    finally:
        os.unlink(link)


def _cancel_request(backend: int) -> bytes:
    return struct.pack("!IIII", 16, _CANCEL_REQUEST, backend, 0)  # simrun's PostgreSQL checks no secret


def _cancel(connection: object, backend: int) -> None:
    with socket.create_connection(_servers[connection]) as s:
        s.sendall(_cancel_request(backend))
        s.recv(1)


class Connection2(Protocol):
    def poll(self) -> int: ...
    def fileno(self) -> int: ...


def _patch_psycopg2(psycopg2: ModuleType) -> None:
    extensions = psycopg2.extensions
    real_connect = psycopg2._connect
    # The callback's first call is the first moment at which libpq has dialed.
    on_dialed: list[Callable[[Connection2], float | None]] = []

    def wait(connection: Connection2) -> None:
        timeout = on_dialed.pop()(connection) if on_dialed else None
        state = connection.poll()
        while state != extensions.POLL_OK:
            event = select.POLLIN if state == extensions.POLL_READ else select.POLLOUT
            if not polling.wait_for(connection, event, timeout):
                raise psycopg2.OperationalError("connection to server failed: timeout expired")
            state = connection.poll()

    def connect(dsn: str, **keywords: object) -> Connection2:
        options = extensions.parse_dsn(dsn)
        server = _server(options)
        with contextlib.ExitStack() as redirected:

            def announce(connection: Connection2) -> float | None:
                redirected.close()
                dialing.announce(connection.fileno(), names.spell(*server))
                _servers[connection] = server
                return float(options.get("connect_timeout", 0)) or None

            dsn = extensions.make_dsn(dsn, **redirected.enter_context(_redirection(server)))
            redirected.callback(on_dialed.clear)
            on_dialed.append(announce)
            connection: Connection2 = real_connect(dsn, **keywords)
            if on_dialed:  # an asynchronous connection does not use the callback
                announce(connection)
            return connection

    extensions.set_wait_callback(wait)
    replace(extensions, set_wait_callback=lambda _: None)
    replace(psycopg2, _connect=connect)
    replace_in_c_type(extensions.connection, cancel=lambda self: _cancel(self, self.get_backend_pid()))


def _patch_psycopg(psycopg: ModuleType) -> None:
    base = psycopg.BaseConnection
    real_connect = base._connect_gen.__func__

    def connect(cls: type[object], /, conninfo: str = "", **keywords: object) -> Waits:
        server = _server(psycopg.conninfo.conninfo_to_dict(conninfo))
        with _redirection(server) as options:
            waits: Waits = real_connect(cls, psycopg.conninfo.make_conninfo(conninfo, **options), **keywords)
            awaited = next(waits)
        dialing.announce(awaited[0], names.spell(*server))
        try:
            while True:
                awaited = waits.send((yield awaited))
        except StopIteration as done:
            _servers[done.value] = server
            return done.value

    def cancel_without_blocking(connection: object, backend: int) -> Waits:
        with socket.socket() as s:
            s.setblocking(False)
            s.connect_ex(_servers[connection])
            while not (yield s.fileno(), _WAIT_TO_WRITE):
                pass
            with contextlib.suppress(OSError):
                s.send(_cancel_request(backend))
            while not (yield s.fileno(), _WAIT_TO_READ):
                pass
        return None

    replace(
        base,
        _connect_gen=classmethod(connect),
        cancel=lambda self: None if self.closed else _cancel(self, self.pgconn.backend_pid),
        _cancel_gen=lambda self, **_: cancel_without_blocking(self, self.pgconn.backend_pid),
    )


def install() -> None:
    imports.after_import("psycopg2", _patch_psycopg2)
    imports.after_import("psycopg", _patch_psycopg)
