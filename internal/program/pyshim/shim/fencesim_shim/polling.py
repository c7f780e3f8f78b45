"""Module `select`, and so `selectors` and asyncio."""

import importlib
import select
from collections.abc import Iterable
from typing import Protocol

from . import control, dialing, scheduler
from .patch import replace, replace_builtins

_real_poll = select.poll


class HasDescriptor(Protocol):
    def fileno(self) -> int: ...


File = int | HasDescriptor


class Poll:
    def __init__(self) -> None:
        self._poll = _real_poll()
        self.register = self._poll.register
        self.modify = self._poll.modify
        self.unregister = self._poll.unregister

    def poll(self, timeout: float | None = None) -> list[tuple[int, int]]:
        seconds = None if timeout is None or timeout < 0 else timeout / 1000
        return self._ready() if scheduler.wait(self._ready, seconds) else []

    def _ready(self) -> list[tuple[int, int]]:
        return [event for event in self._poll.poll(0) if not dialing.is_unanswered(event[0])]


class Epoll:
    """Has what libraries use of `select.epoll`, which is level-triggered unless they ask for one event only."""

    def __init__(self, sizehint: int = -1) -> None:
        self._poll = Poll()
        self._one_shots: set[int] = set()
        self.unregister = self._poll.unregister

    def register(self, file: File, events: int = select.POLLIN | select.POLLOUT) -> None:
        if events & select.EPOLLET:
            control.refuse("uses edge-triggered epoll, which cannot be simulated. Have it use poll here")
        if events & select.EPOLLONESHOT:
            self._one_shots.add(_descriptor(file))
        else:
            self._one_shots.discard(_descriptor(file))
        self._poll.register(file, events & ~select.EPOLLONESHOT)

    modify = register

    def poll(self, timeout: float | None = None, maxevents: int = -1) -> list[tuple[int, int]]:
        ready = self._poll.poll(None if timeout is None else timeout * 1000)
        for descriptor, events in ready:
            if descriptor in self._one_shots or events & select.POLLNVAL:
                self.unregister(descriptor)
        return [(descriptor, events) for descriptor, events in ready if not events & select.POLLNVAL]

    def close(self) -> None:
        self._poll = Poll()


def wait_for(file: File, events: int, timeout: float | None) -> bool:
    poll = Poll()
    poll.register(file, events)
    return scheduler.wait(poll._ready, timeout)


def _descriptor(file: File) -> int:
    return file if isinstance(file, int) else file.fileno()


def _select(
    readers: Iterable[File], writers: Iterable[File], others: Iterable[File], timeout: float | None = None
) -> tuple[list[File], ...]:
    wanted = {
        select.POLLIN | select.POLLHUP | select.POLLERR: list(readers),
        select.POLLOUT | select.POLLERR: list(writers),
        select.POLLPRI: list(others),
    }
    masks: dict[int, int] = {}
    for events, files in wanted.items():
        for descriptor in map(_descriptor, files):
            masks[descriptor] = masks.get(descriptor, 0) | events
    poll = Poll()
    for descriptor, events in masks.items():
        poll.register(descriptor, events)
    ready = dict(poll.poll(None if timeout is None else timeout * 1000))
    return tuple(
        [file for file in files if ready.get(_descriptor(file), 0) & (events | select.POLLNVAL)]
        for events, files in wanted.items()
    )


def install() -> None:
    delattr(select, "epoll")
    replace(select, poll=Poll)
    replace_builtins(select, select=_select)
    importlib.reload(importlib.import_module("selectors"))  # with no epoll, it chooses poll
    replace(select, epoll=Epoll)
