"""Modules `time` and `datetime`, on virtual time."""

import datetime
import os
import time
from collections.abc import Callable

from . import control, scheduler
from .control import NANOSECONDS
from .patch import replace_builtins, replace_in_c_type

# Libraries take a monotonic time of zero for "not yet".
_UPTIME = 1000 * NANOSECONDS

_real_strftime = time.strftime
_real_asctime = time.asctime


def _time_ns() -> int:
    return control.wall


def _time() -> float:
    return control.wall / NANOSECONDS


def _monotonic_ns() -> int:
    return _UPTIME + control.monotonic


def _monotonic() -> float:
    return _monotonic_ns() / NANOSECONDS


def _clock_gettime_ns(clock: int) -> int:
    return _time_ns() if clock in (time.CLOCK_REALTIME, time.CLOCK_TAI) else _monotonic_ns()


def _sleep(seconds: float) -> None:
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    if seconds == 0:
        scheduler.give_way()
    scheduler.wait(scheduler.never, seconds)


def _of_now_by_default(convert: Callable[[float], object]) -> Callable[[float | None], object]:
    def call(seconds: float | None = None) -> object:
        return convert(_time() if seconds is None else seconds)

    return call


def _now(cls: type[datetime.datetime], tz: datetime.tzinfo | None = None) -> datetime.datetime:
    seconds, nanoseconds = divmod(control.wall, NANOSECONDS)
    return cls.fromtimestamp(seconds, tz).replace(microsecond=nanoseconds // 1000)


def _utcnow(cls: type[datetime.datetime]) -> datetime.datetime:
    return _now(cls, datetime.UTC).replace(tzinfo=None)


def install() -> None:
    replace_builtins(
        time,
        time=_time,
        time_ns=_time_ns,
        monotonic=_monotonic,
        monotonic_ns=_monotonic_ns,
        perf_counter=_monotonic,
        perf_counter_ns=_monotonic_ns,
        clock_gettime=lambda clock: _clock_gettime_ns(clock) / NANOSECONDS,
        clock_gettime_ns=_clock_gettime_ns,
        sleep=_sleep,
        gmtime=_of_now_by_default(time.gmtime),
        localtime=_of_now_by_default(time.localtime),
        ctime=_of_now_by_default(time.ctime),
        asctime=lambda when=None: _real_asctime(when or time.localtime()),
        strftime=lambda layout, when=None: _real_strftime(layout, when or time.localtime()),
        # Computing takes no virtual time.
        process_time=lambda: 0.0,
        process_time_ns=lambda: 0,
        thread_time=lambda: 0.0,
        thread_time_ns=lambda: 0,
    )
    replace_builtins(os, times=lambda: os.times_result((0.0, 0.0, 0.0, 0.0, _monotonic())))
    replace_in_c_type(datetime.datetime, now=classmethod(_now), utcnow=classmethod(_utcnow))
