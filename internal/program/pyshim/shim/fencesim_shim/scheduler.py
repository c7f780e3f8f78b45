"""Runs one thread at a time. A thread runs until it waits, and when none can run, the step is over."""

import _thread
import contextlib
import gc
import math
import os
import signal
import time
from collections.abc import Callable, Iterator

from . import control

_real_lock = _thread.allocate_lock
_real_start = _thread.start_new_thread
_real_native_id = _thread.get_native_id
_real_interrupt_main = _thread.interrupt_main
_real_sleep = time.sleep
_real_raise_signal = signal.raise_signal

_LONGEST_WAIT = 100 * 365 * 24 * 3600


def never() -> bool:
    return False


def always() -> bool:
    return True


class Thread:
    """A real thread, which is blocked on its `turn` unless it is the current one."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.ident = _thread.get_ident()
        self.turn = _real_lock()
        self.turn.acquire()
        # It can run once `ready` is true, or at the time `due` on the monotonic clock.
        self.ready: Callable[[], object] = always
        self.due: int | None = None
        self.on_exit: list[Callable[[], object]] = []
        # The modules that it is in the middle of importing, outermost first.
        self.imports: list[str] = []


main = Thread(0)
current = main
# Called at the beginning of each step.
on_step: list[Callable[[], None]] = []
# When SIGALRM is next due, and the period with which it repeats.
alarm_due: int | None = None
alarm_period = 0
signals_delivered = 0
# The signals that the main thread is to handle when its wait ends, and that do not end it.
interrupts: list[int] = []

_waiting: list[Thread] = []
_started = 0
_exiting_native_id: int | None = None
_waits_are_real = False


def cannot_preload() -> None:
    """Says that the modules that are being imported do something that each life must do for itself.

    In the fork server this ends the process, and simrun starts another without them.
    """
    if not control.has_started:
        control.say(" ".join(["without", *current.imports]))
        os._exit(0)


def after(seconds: float) -> int:
    """Returns the time at which a wait ends. As a real one does, it ends just after its deadline.

    Loops such as that of `as_completed` go on until the time left is below zero.
    """
    microseconds = math.ceil(min(seconds, _LONGEST_WAIT) * 1e6) + 1 if seconds > 0 else 0
    return control.monotonic + microseconds * 1000


def wait(ready: Callable[[], object], timeout: float | None = None) -> bool:
    """Lets other threads and virtual time go on until `ready` is true. Returns False if the timeout comes first."""
    due = None if timeout is None else after(timeout)
    while not (is_ready := bool(ready())) and (due is None or control.monotonic < due):
        give_way(ready, due)
    deliver_interrupts()
    return is_ready


def give_way(ready: Callable[[], object] = always, due: int | None = None) -> None:
    """Puts the current thread at the back of the queue. It may be resumed before it is ready."""
    if _waits_are_real:
        _real_sleep(0.001)
        return
    thread = current
    if thread.ident != _thread.get_ident():
        control.refuse("waits on a thread that was started by C code, which cannot be simulated")
    cannot_preload()
    thread.ready = ready
    thread.due = due
    _waiting.append(thread)
    _resume(_next_thread())
    _await_turn(thread)
    deliver_signals()


def deliver_signals() -> None:
    global signals_delivered
    while current is main and control.pending_signals:
        signals_delivered += 1
        _real_raise_signal(control.pending_signals.pop(0))


def deliver_interrupts() -> None:
    while current is main and interrupts:
        _real_interrupt_main(signal.Signals(interrupts.pop(0)))


def start_thread(function: Callable[[], object]) -> Thread:
    global _started
    cannot_preload()
    _started += 1
    thread = Thread(_started)

    def body() -> None:
        _await_turn(thread)
        try:
            function()
        finally:
            _exit(thread)

    thread.ident = _real_start(body, ())
    _waiting.append(thread)
    return thread


@contextlib.contextmanager
def real_waits() -> Iterator[None]:
    """Lets the current thread wait for something outside the simulation, while virtual time stands still."""
    global _waits_are_real
    before = _waits_are_real
    _waits_are_real = True
    try:
        yield
    finally:
        _waits_are_real = before


def waits_are_real() -> bool:
    return _waits_are_real


def has_native_threads() -> bool:
    """Reports whether C code has started a thread."""
    return os.stat("/proc/self/task").st_nlink - 2 > 1 + sum(thread is not current for thread in _waiting)


def _exit(thread: Thread) -> None:
    global _exiting_native_id
    for action in thread.on_exit:
        action()
    _exiting_native_id = _real_native_id()
    _resume(main)


def _resume(thread: Thread) -> None:
    _waiting.remove(thread)
    thread.turn.release()


def _await_turn(thread: Thread) -> None:
    global current, _exiting_native_id
    thread.turn.acquire()
    # A thread that has ended still destroys its thread-local values, and that must not race with this one.
    while _exiting_native_id is not None and os.path.exists(f"/proc/self/task/{_exiting_native_id}"):
        _real_sleep(0)
    _exiting_native_id = None
    current = thread


def _next_thread() -> Thread:
    collects = gc.isenabled()
    gc.disable()  # a finalizer that waited would enter this again
    try:
        while True:
            thread = _first_runnable()
            if thread is not None:
                return thread
            _end_step()
    finally:
        if collects:
            gc.enable()


def _first_runnable() -> Thread | None:
    global alarm_due
    if alarm_due is not None and alarm_due <= control.monotonic:
        alarm_due = control.monotonic + alarm_period if alarm_period else None
        control.pending_signals.append(signal.SIGALRM)
    if control.pending_signals:
        return main
    for thread in _waiting:
        is_due = thread.due is not None and thread.due <= control.monotonic
        if is_due or thread.ready():
            return thread
    return None


def _end_step() -> None:
    refuse_native_threads()
    timers = [thread.due for thread in _waiting] + [alarm_due]
    earliest = min((due for due in timers if due is not None), default="never")
    control.say(f"idle {earliest}")
    control.await_step()
    for action in on_step:
        action()


def refuse_native_threads() -> None:
    if has_native_threads():
        control.refuse(
            "has a native thread, as grpcio and librdkafka start, which cannot be simulated. "
            "Use a client that is written in Python, or turn that library's threads off"
        )
