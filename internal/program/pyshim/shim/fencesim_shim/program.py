"""Runs the user's program as the interpreter would, and exits."""

import atexit
import builtins
import functools
import gc
import importlib
import os
import runpy
import sys
import threading
from collections.abc import Callable
from types import ModuleType
from typing import NoReturn

from . import imports, scheduler

Entry = Callable[[], object]

_main = ModuleType("__main__")
_own_main = sys.modules["__main__"]


def prepare(arguments: list[str]) -> Entry:
    """Takes what follows the interpreter's flags: a script, `-m MODULE` or `-c CODE`, and then their arguments."""
    own_folder = sys.path[0]
    sys.path[:] = [place for place in sys.path if place != own_folder]
    vars(_main)["__builtins__"] = builtins
    sys.modules["__main__"] = _main
    entry: Entry
    match arguments:
        case ["-m", module, *rest]:
            sys.argv[:] = ["-m", *rest]
            folder = os.getcwd()
            entry = functools.partial(vars(runpy)["_run_module_as_main"], module)
        case ["-c", source, *rest]:
            sys.argv[:] = ["-c", *rest]
            folder = ""
            entry = functools.partial(exec, compile(source, "<string>", "exec"), vars(_main))
        case _:
            sys.argv[:] = arguments
            _main.__file__ = os.path.abspath(arguments[0])
            folder = os.path.dirname(os.path.realpath(_main.__file__))
            with open(_main.__file__, "rb") as script:
                entry = functools.partial(exec, compile(script.read(), _main.__file__, "exec"), vars(_main))
    if not sys.flags.safe_path:
        sys.path.insert(0, folder)
    imports.remember_surroundings()
    return entry


def run(entry: Entry) -> NoReturn:
    status = _status_of(entry)
    # This is the part of the interpreter's own exit that a program can notice. The rest is slow.
    _status_of(vars(importlib.import_module("threading"))["_shutdown"])
    atexit._run_exitfuncs()
    scheduler.refuse_native_threads()
    if threading.active_count() == 1:
        vars(_main).clear()
        gc.collect()
    _status_of(sys.stdout.flush)
    os._exit(status)


def _status_of(entry: Entry) -> int:
    try:
        scheduler.deliver_signals()
        entry()
    except SystemExit as exit:
        if exit.code is None or isinstance(exit.code, int):
            return (exit.code or 0) & 0xFF
        print(exit.code, file=sys.stderr)
        return 1
    except BaseException as error:
        assert error.__traceback__ is not None
        error.__traceback__ = error.__traceback__.tb_next
        sys.excepthook(type(error), error, error.__traceback__)
        return 1
    return 0
