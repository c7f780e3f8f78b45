"""What cannot be simulated is named, with the way out."""

import _posixsubprocess
import os
from collections.abc import Callable
from types import ModuleType
from typing import NoReturn

from . import control, imports, scheduler
from .patch import replace, replace_builtins

_STARTS_A_PROCESS = ("fork", "forkpty", "system", "posix_spawn", "posix_spawnp", "execv", "execve")


def _describe(arguments: tuple[object, ...]) -> str:
    first = arguments[0] if arguments else "a fork of itself"
    return str(first[0] if isinstance(first, list) else first)


def _refusing_a_process(start: Callable[..., object]) -> Callable[..., object]:
    def call(*arguments: object, **keywords: object) -> object:
        if scheduler.waits_are_real():
            return start(*arguments, **keywords)
        scheduler.cannot_preload()
        control.refuse(
            f"starts another process ({_describe(arguments)}), which cannot be simulated. "
            "List each process under programs, or have this one use threads"
        )

    return call


def _refusing(cause: str) -> Callable[..., NoReturn]:
    def call(*arguments: object, **keywords: object) -> NoReturn:
        scheduler.cannot_preload()
        control.refuse(cause)

    return call


def _refuse_loop(module: str, loop_class: str, way_out: str) -> None:
    cause = f"uses {imports.package_of(module)}, whose event loop cannot be simulated. {way_out}"
    imports.after_import(module, lambda loaded: replace(getattr(loaded, loop_class), __init__=_refusing(cause)))


def _allow_find_library(util: ModuleType) -> None:
    """It asks ldconfig, whose answer is the same in every run."""
    replace(util, find_library=scheduler.real_waits()(util.find_library))


def install() -> None:
    for name in _STARTS_A_PROCESS:
        replace_builtins(os, **{name: _refusing_a_process(getattr(os, name))})
    replace_builtins(_posixsubprocess, fork_exec=_refusing_a_process(_posixsubprocess.fork_exec))
    imports.after_import("ctypes.util", _allow_find_library)
    # Module platform would ask uname(1).
    imports.after_import("platform", lambda platform: replace(platform._Processor, get=classmethod(lambda _: "")))

    _refuse_loop("uvloop", "Loop", "Let it fall back to asyncio's own loop here")
    _refuse_loop("gevent.hub", "Hub", "Run it with threads or asyncio here")
    _refuse_loop("eventlet.hubs.hub", "BaseHub", "Run it with threads or asyncio here")
    patches = _refusing("uses gevent, whose event loop cannot be simulated. Run it with threads or asyncio here")
    imports.after_import("gevent.monkey", lambda monkey: replace(monkey, patch_all=patches))
