"""Module `_thread`, on which `threading` is built, with waits that the scheduler knows of."""

import _thread
import functools
import importlib
import sys
from collections.abc import Callable, Mapping

from . import control, scheduler
from .patch import replace, replace_builtins


class Lock:
    def __init__(self) -> None:
        self._is_held = False

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if self._is_held:
            longest = None if timeout < 0 else timeout
            if not blocking or not scheduler.wait(lambda: not self._is_held, longest):
                return False
        self._is_held = True
        return True

    def release(self) -> None:
        if not self._is_held:
            raise RuntimeError("release unlocked lock")
        self._is_held = False

    def locked(self) -> bool:
        return self._is_held

    def _at_fork_reinit(self) -> None:
        self._is_held = False

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *exception: object) -> None:
        self.release()


class RLock:
    """The methods with a leading underscore are those that `threading.Condition` calls."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._owner = 0
        self._count = 0

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if not self._is_owned() and not self._lock.acquire(blocking, timeout):
            return False
        self._owner = _thread.get_ident()
        self._count += 1
        return True

    def release(self) -> None:
        if not self._is_owned():
            raise RuntimeError("cannot release un-acquired lock")
        self._count -= 1
        if self._count == 0:
            self._lock.release()

    def _is_owned(self) -> bool:
        return self._count > 0 and self._owner == _thread.get_ident()

    def _recursion_count(self) -> int:
        return self._count if self._is_owned() else 0

    def _release_save(self) -> int:
        count = self._count
        self._count = 1
        self.release()
        return count

    def _acquire_restore(self, count: int) -> None:
        self.acquire()
        self._count = count

    def _at_fork_reinit(self) -> None:
        self._lock = Lock()
        self._count = 0

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *exception: object) -> None:
        self.release()


def _start_new_thread(
    function: Callable[..., object], args: tuple[object, ...], kwargs: Mapping[str, object] | None = None
) -> int:
    return scheduler.start_thread(lambda: function(*args, **(kwargs or {}))).ident


def _set_sentinel() -> Lock:
    """Up to Python 3.12, a thread is joined through a lock that its end releases."""
    sentinel = Lock()
    scheduler.current.on_exit.append(sentinel.release)
    return sentinel


class ThreadHandle:
    """From Python 3.13, a thread is joined through its handle."""

    def __init__(self, ident: int = 0) -> None:
        self.ident = ident
        self._is_done = False

    def is_done(self) -> bool:
        return self._is_done

    def _set_done(self) -> None:
        self._is_done = True

    def join(self, timeout: float | None = None) -> None:
        scheduler.wait(self.is_done, timeout)


_awaited_at_exit: list[ThreadHandle] = []


def _start_joinable_thread(
    function: Callable[[], object], handle: ThreadHandle | None = None, daemon: bool = True
) -> ThreadHandle:
    handle = handle or ThreadHandle()
    thread = scheduler.start_thread(function)
    handle.ident = thread.ident
    thread.on_exit.append(handle._set_done)
    if not daemon:
        _awaited_at_exit.append(handle)
    return handle


def _shutdown() -> None:
    while _awaited_at_exit:
        _awaited_at_exit.pop().join()


def install() -> None:
    replace(_thread, LockType=Lock, RLock=RLock)
    replace(functools, RLock=RLock)
    replace_builtins(
        _thread,
        allocate_lock=Lock,
        start_new_thread=_start_new_thread,
        get_native_id=lambda: control.pid + scheduler.current.number,
    )
    if sys.version_info >= (3, 13):
        replace(
            _thread,
            _ThreadHandle=ThreadHandle,
            _make_thread_handle=ThreadHandle,
            start_joinable_thread=_start_joinable_thread,
            _shutdown=_shutdown,
        )
    else:
        replace(_thread, _set_sentinel=_set_sentinel)
    # A .pth file may have imported it already.
    importlib.reload(importlib.import_module("threading"))
