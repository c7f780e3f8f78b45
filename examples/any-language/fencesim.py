"""Run a Python worker or target under fencesim's simulator.

Copy this file beside your code. It needs Python 3.8 or later and nothing else.
docs/any-language.md is the guide, and defines the protocol that it speaks.

    import fencesim

    def run_task(task):
        task.claim()
        record = task.read()
        ...
        return "committed"

    fencesim.serve_worker(run_task)

Importing it takes over standard output, which carries the protocol. Whatever
else is printed goes to standard error.

A task is a plain function, and only its calls on `task` take virtual time. One
that sets a real timer or starts a thread ends the search with an error. Run such
code as a program (docs/programs.md), where asyncio and threads are simulated.
"""

from __future__ import annotations

import asyncio
import inspect
import json
import os
import queue
import sys
import threading
import time
import traceback
from types import SimpleNamespace
from typing import Callable, Iterator, NoReturn, Protocol, TypeVar

__all__ = ["PROTOCOL", "Crashed", "Refused", "Task", "serve_target", "serve_worker"]

PROTOCOL = 1

_Option = TypeVar("_Option")

# At the level of file descriptors, so that C code and subprocesses are covered too.
_answers = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)
sys.stdout = sys.stderr

# Its attribute "task" is set in a task's own thread.
_current = threading.local()
_real_sleep = time.sleep
# The class and the method through which each of these modules sets a real timer.
_other_timers = {"uvloop": ("Loop", "call_later"), "gevent": ("Timeout", "start"), "eventlet": ("Timeout", "start")}


class Crashed(BaseException):
    """Unwinds a task whose worker the simulator has crashed. Do not catch it."""


class Refused(Exception):
    """Raised by a target to refuse a request: Refused("version_conflict", "stale_token")."""


class Grant(SimpleNamespace):
    """The result of a claim. A lock has no ttl."""

    token: int
    ttl: float | None


class Reply(SimpleNamespace):
    """The result of a read or a commit."""

    ok: bool
    value: int
    version: int
    refusal: list[str]
    stale: bool
    timed_out: bool
    applied: bool


class Target(Protocol):
    """A store under test. serve_target says what its methods are given."""

    def create(self, record: SimpleNamespace) -> object: ...
    def read(self, request: SimpleNamespace) -> tuple[int, int, int]: ...
    def commit(self, request: SimpleNamespace) -> tuple[int, int, int]: ...


class Task:
    """One task's handle on the simulated world. Its methods take virtual time.

    Attributes:
        worker, resource, intent: who runs it, on what, and its id across retries and crashes.
        now: the worker's own clock, in seconds.
        lost: whether the worker has been told that its grant has ended.
        contract, targets, attempts, backoff: the scenario's settings.
    """

    def __init__(self, run: SimpleNamespace, start: SimpleNamespace, said: queue.SimpleQueue[bytes]) -> None:
        self.contract: str = run.contract
        self.targets: list[str] = run.targets
        self.attempts: int = run.attempts
        self.backoff: float = run.backoff
        self.worker: str = start.worker
        self.resource: str = start.resource
        self.intent: int = start.intent
        self.now: float = start.now
        self.lost: bool = start.lost
        self._heard: queue.SimpleQueue[SimpleNamespace] = queue.SimpleQueue()
        self._said = said
        self._crashed = False

    def claim(self) -> Grant:
        """Wait for a grant, and return its token and ttl. Each further claim is a new attempt."""
        return Grant(**vars(self._call("claim")))

    def read(self, target: str | None = None) -> Reply:
        """Read the resource under the latest grant."""
        return Reply(**vars(self._call("read", target=target)))

    def work(self) -> bool:
        """Make the scenario's slow call, and return whether there is something to write."""
        return bool(self._call("work").write)

    def commit(self, value: int, target: str | None = None) -> Reply:
        """Write an integer, with the latest grant's token and the latest read's version."""
        return Reply(**vars(self._call("commit", value=value, target=target)))

    def reread(self, target: str | None = None) -> Reply:
        """Read under no grant, to learn whether an earlier commit was applied."""
        return Reply(**vars(self._call("reread", target=target)))

    def release(self) -> None:
        """Give up the grant."""
        self._call("release")

    def sleep(self, seconds: float) -> None:
        """Wait until the worker's own clock has advanced that far."""
        self._call("sleep", seconds=max(seconds, 0))

    def choose(self, *options: _Option) -> _Option:
        """Let the search pick one of some words. Unless a story says otherwise, it is the first."""
        names = [str(option) for option in options]
        return options[names.index(self._call("choose", options=names).choice)]

    def random(self) -> float:
        """Let the search pick a number from 0 to just under 1, in place of random.random()."""
        return self.choose(0.5, 0.0, 0.125, 0.25, 0.375, 0.625, 0.75, 0.875, 0.999)

    def _call(self, name: str, **arguments: object) -> SimpleNamespace:
        if not hasattr(_current, "task"):
            _refuse(f"task.{name}() from another thread")
        # A dead process does nothing, so neither does a "finally" in a crashed task.
        if not self._crashed:
            self._said.put(_encode({"call": name, **arguments}))
            result = self._heard.get()
            self._crashed = result.type == "abort"
        if self._crashed:
            raise Crashed
        self.now, self.lost = result.now, result.lost
        return result

    def _run(self, run_task: Callable[[Task], str]) -> None:
        _current.task = self
        _forbid_other_loops()
        try:
            outcome = run_task(self)
            if inspect.isawaitable(outcome):
                _refuse("a task that is an async def")
            if not isinstance(outcome, str):
                raise TypeError(f"a task returns its outcome, such as 'committed', not {type(outcome).__name__}")
            last = {"call": "finish", "outcome": outcome}
        except Crashed:
            last = None
        except BaseException as error:
            last = _report(error)
        self._said.put(_encode({"ok": True} if self._crashed else last))


def serve_worker(run_task: Callable[[Task], str]) -> None:
    """Call run_task(task) for each task, until the simulator is done. It returns the task's outcome.

    Each task has a thread, but only one ever runs at a time.
    """
    _replace_imported_sleep()
    run = SimpleNamespace()
    tasks: dict[int, Task] = {}
    said: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    for message in _messages("worker"):
        if message.type == "begin":
            run, tasks = message, {}
            _send(_encode({"ok": True}))
            continue
        if message.type == "start":
            task = tasks[message.task] = Task(run, message, said)
            threading.Thread(target=task._run, args=(run_task,), daemon=True).start()
        else:
            tasks[message.task]._heard.put(message)
        _send(said.get())


def serve_target(new_target: Callable[[SimpleNamespace], Target]) -> None:
    """Call new_target(run) at the start of each run, and pass requests to what it returns.

    run has the attributes contract, target, placement and checks. The target has three methods:

        create(record)   record.resource, .value, .version, .highest_token; its stamp is 0
        read(request)    request.resource, .token, .generation, .intent, .now
        commit(request)  the same, and .expected, .value, .stamp

    read and commit return the record's (value, version, stamp), or raise Refused.
    What a request does not carry is None. A close() method, if any, is called after each run.
    """
    target = None
    for request in _messages("target"):
        try:
            if request.type == "begin":
                old, target = target, None
                _close(old)
                target = new_target(request)
                line = _encode({"ok": True})
            else:
                line = _encode(_serve(target, request))
        except Refused as refusal:
            line = _encode({"refusal": refusal.args})
        except Exception as error:
            line = _encode(_report(error))
        _send(line)
    _close(target)


def _serve(target: Target | None, request: SimpleNamespace) -> object:
    record = getattr(target, request.type)(request)
    if request.type == "create":
        return {"ok": True}
    value, version, stamp = record
    return {"value": value, "version": version, "stamp": stamp}


def _close(target: object) -> None:
    if hasattr(target, "close"):
        target.close()


def _messages(role: str) -> Iterator[SimpleNamespace]:
    for line in sys.stdin.buffer:
        message = SimpleNamespace(**json.loads(line))
        if message.type != "hello":
            yield message
        elif message.role == role:
            _send(_encode({"protocol": PROTOCOL}))
        else:
            _send(_encode({"error": f"this program is a {role}, not a {message.role}"}))


def _encode(answer: object) -> bytes:
    return json.dumps(answer, allow_nan=False).encode() + b"\n"


def _send(line: bytes) -> None:
    _answers.write(line)
    _answers.flush()


def _forbid_in_tasks(owner: object, name: str, what: str, when: Callable[..., bool] | None = None) -> None:
    """Make a function end the search if a task calls it. Other threads, such as a logger's, still can."""
    real = getattr(owner, name)

    def guarded(*args: object, **keywords: object) -> object:
        if hasattr(_current, "task") and (when is None or when(*args, **keywords)):
            _refuse(what)
        return real(*args, **keywords)

    setattr(owner, name, guarded)


def _replace_imported_sleep() -> None:
    """Reach the modules that took sleep from time before this one was imported."""
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        for name in [name for name, value in names.items() if value is _real_sleep and name != "_real_sleep"]:
            names[name] = time.sleep


def _forbid_other_loops() -> None:
    """Guard the timers of the event loops that have been imported since the last call."""
    for name in [name for name in _other_timers if name in sys.modules]:
        owner, function = _other_timers.pop(name)
        _forbid_in_tasks(getattr(sys.modules[name], owner), function, f"a timer of {name}")


def _waits(_waited_on: object, timeout: object = None) -> bool:
    return bool(timeout)


def _refuse(what: str) -> NoReturn:
    """End the search with no verdict. An exception could be caught, or be reported as a bug in the task."""
    place = _place(traceback.extract_stack())
    print(f"fencesim: {what}{place} is outside virtual time, so the verdict would not be about your code.")
    print("Use task.sleep and task.now, or run the code as a program: see docs/programs.md.", flush=True)
    os._exit(2)


def _report(error: BaseException) -> dict[str, str]:
    place = _place(traceback.extract_tb(error.__traceback__))
    return {"error": f"{type(error).__name__}{place}: {error}"}


def _place(stack: traceback.StackSummary) -> str:
    """Name the last place in the user's code, alike on any machine."""
    libraries = (__file__, os.path.dirname(os.__file__))
    frames = [frame for frame in stack if not frame.filename.startswith(libraries)]
    return f" at {os.path.basename(frames[-1].filename)}:{frames[-1].lineno}" if frames else ""


_forbid_in_tasks(asyncio.BaseEventLoop, "call_at", "the timer of asyncio's wait_for, timeout or sleep")
_forbid_in_tasks(threading.Thread, "start", "a thread")
_forbid_in_tasks(threading.Condition, "wait", "a wait with a timeout", when=_waits)
_forbid_in_tasks(time, "sleep", "time.sleep", when=bool)
