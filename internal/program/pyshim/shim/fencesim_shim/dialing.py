"""Connections that simrun has yet to accept or refuse."""

import _socket
import contextlib
import os
import select

from . import control, scheduler

SOCKET = f"{control.DIRECTORY}/.dial"

_real_poll = select.poll

# The inode of each descriptor that awaits simrun's answer. A descriptor's number is reused, and an inode's is not.
_unanswered: dict[int, int] = {}
_refused_inodes: set[int] = set()


def inode(descriptor: int) -> int | None:
    try:
        return os.fstat(descriptor).st_ino
    except OSError:
        return None


def connect(path: str, descriptor: int) -> None:
    """Puts a connected Unix socket in the place of a descriptor."""
    scheduler.cannot_preload()
    with contextlib.closing(_socket.socket(_socket.AF_UNIX)) as unix:
        unix.connect(path)
        os.set_blocking(unix.fileno(), os.get_blocking(descriptor))
        os.dup2(unix.fileno(), descriptor, inheritable=False)


def announce(descriptor: int, address: str) -> None:
    """Tells simrun where a socket that has just connected to `SOCKET` is meant to lead."""
    control.say(f"dial {address}")
    _unanswered[descriptor] = os.fstat(descriptor).st_ino


def report(address: str) -> None:
    """Tells simrun of something other than TCP, which it refuses."""
    with contextlib.closing(_socket.socket(_socket.AF_UNIX)) as unused:
        connect(SOCKET, unused.fileno())
        announce(unused.fileno(), address)


def is_unanswered(descriptor: int) -> bool:
    return descriptor in _unanswered and _unanswered[descriptor] == inode(descriptor)


def was_refused(descriptor: int) -> bool:
    return inode(descriptor) in _refused_inodes


def _take_answers() -> None:
    for descriptor in list(_unanswered):
        if not is_unanswered(descriptor):
            del _unanswered[descriptor]
            continue
        poll = _real_poll()
        poll.register(descriptor, select.POLLIN)
        if not poll.poll(0):
            continue
        number = _unanswered.pop(descriptor)
        answer = b""
        with contextlib.suppress(ConnectionResetError):
            answer = os.read(descriptor, 1)
        if not answer:
            _refused_inodes.add(number)


def install() -> None:
    scheduler.on_step.append(_take_answers)
