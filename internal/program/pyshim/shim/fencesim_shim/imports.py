"""Follows imports: to patch a module once it is loaded, and to learn which libraries a fork server can import ahead."""

import importlib
import os
import sys
from collections.abc import Callable
from types import ModuleType

from . import control, scheduler
from .patch import replace

_bootstrap = importlib.import_module("importlib._bootstrap")
_real_find_and_load: Callable[[str, object], ModuleType] = _bootstrap._find_and_load

_patches: dict[str, Callable[[ModuleType], None]] = {}
_first_environment: dict[str, str] = {}
_first_path: list[str] = []

# The packages that the fork server has been asked to import.
preloaded_packages: set[str] = set()


def after_import(name: str, patch: Callable[[ModuleType], None]) -> None:
    if name in sys.modules:
        patch(sys.modules[name])
    else:
        _patches[name] = patch


def package_of(name: str) -> str:
    return name.partition(".")[0]


def is_standard(name: str) -> bool:
    return package_of(name) in sys.stdlib_module_names or name.startswith("_sysconfigdata")


def needs_a_life() -> None:
    """Is called where a module learns which process it is in. The standard library allows for a later fork."""
    importing = scheduler.current.imports
    if not control.has_started and importing and not is_standard(importing[-1]):
        scheduler.cannot_preload()


def remember_surroundings() -> None:
    _first_environment.update(os.environ)
    _first_path.extend(sys.path)


def _is_installed(module: ModuleType) -> bool:
    places = [getattr(module, "__file__", None) or "", *vars(module).get("__path__", [])]
    return any("/site-packages/" in place or "/dist-packages/" in place for place in places)


def _find_and_load(name: str, import_: object) -> ModuleType:
    if name in sys.modules:
        return _real_find_and_load(name, import_)
    # What a library does when it is imported may depend on what the program has changed by then.
    is_as_at_first = control.has_started and sys.path == _first_path and os.environ == _first_environment
    importing = scheduler.current.imports
    importing.append(name)
    try:
        module = _real_find_and_load(name, import_)
        if not is_standard(name) and package_of(name) not in preloaded_packages:
            scheduler.cannot_preload()
        if name in _patches:
            _patches.pop(name)(module)
    finally:
        importing.pop()
    if is_as_at_first and (is_standard(name) or _is_installed(module)):
        control.say(f"loaded {name}")
    return module


def install() -> None:
    replace(_bootstrap, _find_and_load=_find_and_load)
