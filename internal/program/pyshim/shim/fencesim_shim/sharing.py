"""The locks, events, queues and pipes of `multiprocessing`, which threads use too."""

import select
from collections.abc import Iterable
from types import ModuleType
from typing import Protocol

from . import imports, polling, scheduler
from .patch import replace_builtins, replace_in_c_type


class Semaphore(Protocol):
    def _is_zero(self) -> bool: ...


def _patch_semaphores(module: ModuleType) -> None:
    real_acquire = module.SemLock.acquire

    def acquire(semaphore: Semaphore, block: bool = True, timeout: float | None = None) -> bool:
        if real_acquire(semaphore, False):
            return True
        is_free = block and scheduler.wait(lambda: not semaphore._is_zero(), timeout)
        return bool(is_free and real_acquire(semaphore, False))

    replace_in_c_type(module.SemLock, acquire=acquire, __enter__=acquire)


def _wait(files: Iterable[polling.File], timeout: float | None = None) -> list[polling.File]:
    """The standard one polls until its deadline is in the past, which never comes while the clock stands still."""
    readable, _, _ = select.select(files, [], [], None if timeout is None else max(timeout, 0))
    return readable


def install() -> None:
    imports.after_import("_multiprocessing", _patch_semaphores)
    imports.after_import("multiprocessing.connection", lambda connection: replace_builtins(connection, wait=_wait))
