"""Module `ssl`: its blocking calls wait in virtual time, and it trusts simrun's servers."""

import os
import select
import socket
import sys
from collections.abc import Callable
from types import ModuleType

from . import control, imports, polling
from .patch import replace

_AUTHORITY = f"{control.DIRECTORY}/authority.pem"


def _patch(ssl: ModuleType) -> None:
    def until_done(method: Callable[..., object]) -> Callable[..., object]:
        def call(s: socket.socket, *arguments: object, **keywords: object) -> object:
            timeout = s.gettimeout()
            if timeout == 0:
                return method(s, *arguments, **keywords)
            while True:
                s.settimeout(0)
                try:
                    return method(s, *arguments, **keywords)
                except ssl.SSLWantReadError:
                    event = select.POLLIN
                except ssl.SSLWantWriteError:
                    event = select.POLLOUT
                finally:
                    s.settimeout(timeout)
                if not polling.wait_for(s, event, timeout):
                    raise TimeoutError("The read operation timed out")

        return call

    for name in ("do_handshake", "read", "write", "send", "unwrap"):
        setattr(ssl.SSLSocket, name, until_done(getattr(ssl.SSLSocket, name)))

    # Libraries bring bundles of their own, and no server here has a certificate from one of those.
    load = ssl.SSLContext.load_verify_locations
    if os.path.exists(_AUTHORITY):
        replace(ssl.SSLContext, load_verify_locations=lambda context, *_, **__: load(context, _AUTHORITY))


def warm_up() -> None:
    """OpenSSL builds its tables for its first context, and a fork server can do that for every life."""
    if ssl := sys.modules.get("ssl"):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def install() -> None:
    imports.after_import("ssl", _patch)
