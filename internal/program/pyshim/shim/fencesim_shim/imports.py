"""Follows imports: to patch a module once it is loaded, and to learn which libraries a fork server can import ahead."""

import importlib
import os
import sys
from collections.abc import Callable
from types import ModuleType

from . import control, scheduler, settings
from .patch import replace

_bootstrap = importlib.import_module("importlib._bootstrap")
_real_find_and_load: Callable[[str, object], ModuleType] = _bootstrap._find_and_load

_patches: dict[str, Callable[[ModuleType], None]] = {}
_first_environment: dict[str, str] = {}
_first_path: list[str] = []
# The installed modules that the program's present import has loaded so far.
_unreported: list[str] = []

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


def _is_in_a_library() -> bool:
    """Reports whether an installed module is in the middle of being imported."""
    return any(name in sys.modules and _is_installed(sys.modules[name]) for name in scheduler.current.imports)


def _find_and_load(name: str, import_: object) -> ModuleType:
    if name in sys.modules:
        return _real_find_and_load(name, import_)
    # What a library does when it is imported may depend on what the program has changed by then.
    is_as_at_first = control.has_started and sys.path == _first_path and os.environ == _first_environment
    importing = scheduler.current.imports
    is_learning = control.has_started and not preloaded_packages and "FENCESIM_FRESH" not in os.environ
    if is_learning and not is_standard(name) and not _is_in_a_library():
        settings.note_changes()
    importing.append(name)
    try:
        module = _real_find_and_load(name, import_)
        if not is_standard(name) and package_of(name) not in preloaded_packages:
            scheduler.cannot_preload()
        if name in _patches:
            _patches.pop(name)(module)
    finally:
        importing.pop()
    if is_learning and is_as_at_first:
        _report(name, module)
    return module


def _report(name: str, module: ModuleType) -> None:
    if is_standard(name):
        control.say(f"loaded {name}")
        return
    if _is_installed(module):
        _unreported.append(name)
    if _is_in_a_library():
        return
    settings.remember(_unreported)
    if not any(map(settings.may_have_been_read_by, _unreported)):
        for loaded in _unreported:
            control.say(f"loaded {loaded}")
    _unreported.clear()


def install() -> None:
    replace(_bootstrap, _find_and_load=_find_and_load)
