"""Randomness, from the seed.

What a module draws while it is imported comes from a stream of its own. So the program draws the same whether or not
the fork server has imported that module ahead of time.
"""

import os
import random
from types import ModuleType

from . import control, imports, scheduler
from .patch import replace, replace_builtins

_real_seed = random.Random.seed

_streams: dict[str, random.Random] = {}
# The generators that were made in the fork server, each with the module that made it and its first state.
_inherited: list[tuple[random.Random, str, object]] = []


def _importing() -> str:
    importing = scheduler.current.imports
    return importing[-1] if importing else ""


def _stream(module: str) -> random.Random:
    if module not in _streams:
        _streams[module] = random.Random(f"{control.seed} {module}")
    return _streams[module]


def _urandom(size: int, flags: int = 0) -> bytes:
    imports.needs_a_life()
    return _stream(_importing()).randbytes(size)


def _seed(generator: random.Random, a: int | float | str | bytes | None = None, version: int = 2) -> None:
    _real_seed(generator, _stream(_importing()).getrandbits(128) if a is None else a, version)
    if a is None and not control.has_started:
        _inherited.append((generator, _importing(), generator.getstate()))


def _patch_uuid(uuid: ModuleType) -> None:
    replace(uuid, getnode=lambda: int.from_bytes(bytes([2, 0, *map(int, control.address.split("."))])))


def has_been_drawn_from() -> bool:
    """Reports whether a generator that every life is to seed for itself has been used in the fork server."""
    return any(generator.getstate() != seeded for generator, _, seeded in _inherited)


def begin_life() -> None:
    _streams.clear()
    for generator, module, _ in _inherited:
        _real_seed(generator, _stream(module).getrandbits(128))


def install() -> None:
    replace_builtins(os, urandom=_urandom, getrandom=_urandom)
    replace(random.Random, seed=_seed)
    replace(random, _urandom=_urandom, seed=vars(random)["_inst"].seed)
    random.seed()
    imports.after_import("uuid", _patch_uuid)
    imports.after_import("ssl", lambda ssl: replace_builtins(ssl, RAND_bytes=_urandom))
