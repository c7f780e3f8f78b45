"""Notices what a program has set in one library before it imports another, which may read that as it loads."""

import re
import sys
from collections.abc import Iterable
from types import ModuleType

Fingerprint = dict[str, int]

# For each installed module, what its names stood for when the program's last import ended.
_fingerprints: dict[str, Fingerprint] = {}
_changed_packages: set[str] = set()


def _identity(value: object) -> int:
    """Changes if a name is given another value, or its value another item or attribute."""
    parts: Iterable[object] = ()
    if type(value) is dict:
        parts = value.values()
    elif type(value) is list or type(value) is set:
        parts = value
    elif not issubclass(type(value), ModuleType):  # isinstance would wake a lazy object
        try:
            parts = object.__getattribute__(value, "__dict__").values()
        except Exception:  # it has none, or is a proxy for something that is not there yet
            parts = ()
    return hash((id(value), *map(id, parts)))


def _fingerprint(module: str) -> Fingerprint:
    names: dict[str, object] = getattr(sys.modules.get(module), "__dict__", {})
    return {name: _identity(value) for name, value in list(names.items()) if not name.startswith("__")}


def remember(modules: Iterable[str]) -> None:
    _fingerprints.update({module: _fingerprint(module) for module in [*_fingerprints, *modules]})


def note_changes() -> None:
    changed = [module for module, was in _fingerprints.items() if _fingerprint(module) != was]
    _changed_packages.update(module.partition(".")[0] for module in changed)


def may_have_been_read_by(module: str) -> bool:
    """Reports whether a module imports another package that has been changed."""
    others = _changed_packages - {module.partition(".")[0]}
    path = getattr(sys.modules.get(module), "__file__", None) or ""
    if not others or not path.endswith(".py"):
        return False
    with open(path, errors="replace") as source:
        return re.search(rf"\b(import|from) +({'|'.join(others)})\b", source.read()) is not None
