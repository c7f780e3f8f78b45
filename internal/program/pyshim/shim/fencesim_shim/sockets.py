"""Class `socket.socket`. A TCP socket becomes a Unix one when it connects or listens, and reports made-up addresses."""

import _socket
import contextlib
import errno
import itertools
import os
import select
import socket
import struct
from collections.abc import Callable
from typing import NoReturn

from . import control, dialing, names, polling, scheduler
from .patch import replace

Address = tuple[str, int]
Bytes = bytes | bytearray | memoryview

_Real = _socket.socket

# These go by a socket's inode, which its copies and its TLS wrapper share.
_own_addresses: dict[int | None, Address] = {}
_peer_addresses: dict[int | None, Address] = {}
_kernel_timeouts: dict[tuple[int | None, int], float | None] = {}

_TIMEOUT_OPTIONS = {socket.SO_RCVTIMEO: select.POLLIN, socket.SO_SNDTIMEO: select.POLLOUT}

_free_ports = itertools.count(40001)
_listening_ports: set[int] = set()
_reported: set[str] = set()


def _error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def _is_ip(s: socket.socket) -> bool:
    return s.family in (socket.AF_INET, socket.AF_INET6)


def _inode(s: socket.socket) -> int | None:
    return dialing.inode(s.fileno())


def _port_path(port: int) -> str:
    return f"{control.DIRECTORY}/.port-{port}"


def _report_once(address: str) -> None:
    if address not in _reported:
        _reported.add(address)
        dialing.report(address)


def _connect(s: socket.socket, address: Address | str) -> None:
    if not isinstance(address, tuple):
        _report_once(f"unix://{address!s}")
        raise _error(errno.ECONNREFUSED)
    host, port = address[:2]
    timeouts = {event: _kernel_timeouts.pop((_inode(s), event), None) for event in _TIMEOUT_OPTIONS.values()}
    is_own = names.name_of(host) in ("localhost", control.hostname) and port in _listening_ports
    if s.type != socket.SOCK_STREAM:
        _report_once(f"udp://{names.spell(host, port)}")
    elif is_own:
        dialing.connect(_port_path(port), s.fileno())
        os.write(s.fileno(), socket.inet_aton(control.address))
    else:
        dialing.connect(dialing.SOCKET, s.fileno())
        dialing.announce(s.fileno(), names.spell(host, port))
    _own_addresses[_inode(s)] = (control.address, next(_free_ports))
    _peer_addresses[_inode(s)] = (names.resolve(host), port)
    _kernel_timeouts.update({(_inode(s), event): timeout for event, timeout in timeouts.items()})
    _await_answer(s)


def _await_answer(s: socket.socket) -> None:
    descriptor = s.fileno()
    if s.gettimeout() == 0 and dialing.is_unanswered(descriptor):
        raise _error(errno.EINPROGRESS)
    if not scheduler.wait(lambda: not dialing.is_unanswered(descriptor), s.gettimeout()):
        raise TimeoutError("timed out")
    if dialing.was_refused(descriptor):
        raise _error(errno.ECONNREFUSED)


def _connect_ex(s: socket.socket, address: Address | str) -> int:
    try:
        _connect(s, address)
    except OSError as error:
        return error.errno or errno.EAGAIN
    return 0


def _sendto(s: socket.socket, *arguments: Bytes | int | Address | str) -> NoReturn:
    address = arguments[-1]
    _report_once(f"udp://{names.spell(*address[:2])}" if isinstance(address, tuple) else f"unix://{address!s}")
    raise _error(errno.ECONNREFUSED)


def _bind(s: socket.socket, address: Address | str) -> None:
    if not isinstance(address, tuple):
        _Real.bind(s, address)
        return
    port = address[1]
    if port == 0 and not scheduler.current.imports:  # urllib3 binds a socket to see whether there is IPv6
        port = next(_free_ports)
    _own_addresses[_inode(s)] = (address[0] or "0.0.0.0", port)


def _listen(s: socket.socket, backlog: int = 128) -> None:
    scheduler.cannot_preload()
    if not _is_ip(s):
        control.refuse("listens on a Unix socket, and only TCP is simulated")
    host, port = _getsockname(s)[:2]
    port = int(port) or next(_free_ports)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(_port_path(port))
    with contextlib.closing(_Real(socket.AF_UNIX)) as unix:
        unix.bind(_port_path(port))
        unix.listen(backlog)
        os.set_blocking(unix.fileno(), os.get_blocking(s.fileno()))
        os.dup2(unix.fileno(), s.fileno(), inheritable=False)
    _own_addresses[_inode(s)] = (host, port)
    _listening_ports.add(port)
    control.say(f"listen {port}")


def _accept(s: socket.socket) -> tuple[int, Address]:
    _wait(s, select.POLLIN)
    descriptor, _ = vars(_Real)["_accept"](s)
    peer = (socket.inet_ntoa(os.read(descriptor, 4)), next(_free_ports))
    _own_addresses[dialing.inode(descriptor)] = (control.address, _own_addresses[_inode(s)][1])
    _peer_addresses[dialing.inode(descriptor)] = peer
    return descriptor, peer


def _getsockname(s: socket.socket) -> Address:
    return _own_addresses.get(_inode(s)) or _Real.getsockname(s)


def _getpeername(s: socket.socket) -> Address:
    return _peer_addresses.get(_inode(s)) or _Real.getpeername(s)


def _getsockopt(s: socket.socket, level: int, option: int, *size: int) -> int | bytes:
    if (level, option) == (socket.SOL_SOCKET, socket.SO_ERROR) and dialing.was_refused(s.fileno()):
        return errno.ECONNREFUSED
    if level != socket.SOL_SOCKET:
        return bytes(size[0]) if size else 0
    return _Real.getsockopt(s, level, option, *size)


def _setsockopt(s: socket.socket, level: int, option: int, value: int | Bytes | None, size: int = 0) -> None:
    """Only the timeouts have any effect."""
    if level == socket.SOL_SOCKET and option in _TIMEOUT_OPTIONS and isinstance(value, Bytes):
        seconds, microseconds = struct.unpack("ll", value)
        _kernel_timeouts[_inode(s), _TIMEOUT_OPTIONS[option]] = seconds + microseconds / 1e6 or None


def _wait(s: socket.socket, event: int) -> None:
    timeout = s.gettimeout()
    if timeout == 0 or s.fileno() < 0:
        return
    if timeout is None:
        if not polling.wait_for(s, event, _kernel_timeouts.get((_inode(s), event))):
            raise _error(errno.EAGAIN)
    elif not polling.wait_for(s, event, timeout):
        raise TimeoutError("timed out")


def _send(s: socket.socket, data: Bytes, flags: int = 0) -> int:
    _wait(s, select.POLLOUT)
    return _Real.send(s, data, flags | socket.MSG_DONTWAIT)


def _sendall(s: socket.socket, data: Bytes, flags: int = 0) -> None:
    unsent = memoryview(data).cast("B")
    while unsent:
        unsent = unsent[_send(s, unsent, flags) :]


def _recv(s: socket.socket, size: int, flags: int = 0) -> bytes:
    if not flags & socket.MSG_DONTWAIT:
        _wait(s, select.POLLIN)
    return _Real.recv(s, size, flags)


def _after_waiting(method: Callable[..., object], event: int) -> Callable[..., object]:
    def call(s: socket.socket, *arguments: object, **keywords: object) -> object:
        _wait(s, event)
        return method(s, *arguments, **keywords)

    return call


def install() -> None:
    replace(
        socket.socket,
        connect=_connect,
        connect_ex=_connect_ex,
        bind=_bind,
        listen=_listen,
        _accept=_accept,
        getsockname=_getsockname,
        getpeername=_getpeername,
        getsockopt=_getsockopt,
        setsockopt=_setsockopt,
        send=_send,
        sendall=_sendall,
        sendto=_sendto,
        sendmsg=_after_waiting(_Real.sendmsg, select.POLLOUT),
        sendfile=vars(socket.socket)["_sendfile_use_send"],
        recv=_recv,
        recv_into=_after_waiting(_Real.recv_into, select.POLLIN),
        recvfrom=_after_waiting(_Real.recvfrom, select.POLLIN),
    )
