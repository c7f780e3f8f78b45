"""Module `select`. With no epoll, `selectors` and so asyncio use `poll`."""

import importlib
import select
from collections.abc import Iterable
from typing import Protocol

from . import dialing, scheduler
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
    importlib.reload(importlib.import_module("selectors"))
