"""Signals that a program sends to itself, and alarms. The scheduler delivers them, on the main thread."""

import _thread
import errno
import faulthandler
import os
import signal
from collections.abc import Iterable

from . import control, scheduler
from .patch import replace_builtins

_real_sigtimedwait = signal.sigtimedwait


def _kill(pid: int, number: int) -> None:
    if pid not in (0, control.pid):
        raise ProcessLookupError(errno.ESRCH, os.strerror(errno.ESRCH))
    if number != 0:
        control.pending_signals.append(number)
        scheduler.deliver_signals()


def _interrupt_main(number: int = signal.SIGINT) -> None:
    scheduler.interrupts.append(number)
    scheduler.deliver_interrupts()


def _getitimer(which: int) -> tuple[float, float]:
    if which != signal.ITIMER_REAL or scheduler.alarm_due is None:
        return 0, 0
    left = scheduler.alarm_due - control.monotonic
    return left / control.NANOSECONDS, scheduler.alarm_period / control.NANOSECONDS


def _setitimer(which: int, seconds: float, interval: float = 0) -> tuple[float, float]:
    before = _getitimer(which)
    if which == signal.ITIMER_REAL:  # the others count processor time, of which none passes
        scheduler.alarm_due = scheduler.after(seconds) if seconds else None
        scheduler.alarm_period = scheduler.after(interval) - control.monotonic
    return before


def _alarm(seconds: int) -> int:
    left, _ = _setitimer(signal.ITIMER_REAL, seconds)
    return max(1, round(left)) if left else 0


def _pause() -> None:
    delivered = scheduler.signals_delivered
    scheduler.wait(lambda: scheduler.signals_delivered > delivered)


def _sigtimedwait(numbers: Iterable[int], timeout: float | None = None) -> signal.struct_siginfo | None:
    if scheduler.current is not scheduler.main:
        control.refuse("waits for a signal outside its main thread, which cannot be simulated. Give it a handler")
    awaited = set(numbers)
    scheduler.wait(lambda: awaited & signal.sigpending(), timeout)
    return _real_sigtimedwait(awaited, 0)


def _sigwait(numbers: Iterable[int]) -> signal.Signals:
    received = _sigtimedwait(numbers)
    assert received is not None
    return signal.Signals(received.si_signo)


def install() -> None:
    replace_builtins(os, kill=_kill, killpg=_kill)
    replace_builtins(signal, alarm=_alarm, setitimer=_setitimer, getitimer=_getitimer, pause=_pause)
    replace_builtins(signal, sigwait=_sigwait, sigwaitinfo=_sigtimedwait, sigtimedwait=_sigtimedwait)
    # A real signal would wake the main thread out of its turn.
    replace_builtins(signal, raise_signal=lambda number: _kill(0, number))
    replace_builtins(signal, pthread_kill=lambda _, number: _kill(0, number))
    replace_builtins(_thread, interrupt_main=_interrupt_main)
    faulthandler.register(signal.SIGQUIT, 2, all_threads=True, chain=True)
