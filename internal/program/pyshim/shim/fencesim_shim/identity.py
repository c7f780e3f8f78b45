"""What a process knows of itself: its ID, its host's name, and the hashes of its objects."""

import itertools
import os
import socket
import weakref

from . import control, imports, scheduler
from .patch import replace, replace_builtins, replace_in_c_type

_address_hash = object.__hash__
_real_uname = os.uname

# By an object's address: its hash, and the reference whose callback removes the entry.
_hashes: dict[int, tuple[int, object]] = {}
_serials = itertools.count(1)
# Imports count apart, since the fork server may or may not have made them.
_serials_of_imports = itertools.count(1 << 32)


def _hash(value: object) -> int:
    """Numbers objects as they are first hashed. By default a set of them is ordered by address, which is chance."""
    address = id(value)
    known = _hashes.get(address)
    if known is not None:
        return known[0]
    try:
        reference = weakref.ref(value, lambda _: _hashes.pop(address))
    except TypeError:
        return _address_hash(value)
    serial = next(_serials_of_imports if scheduler.current.imports else _serials)
    _hashes[address] = (serial, reference)
    return serial


def _getpid() -> int:
    imports.needs_a_life()
    return control.pid


def _gethostname() -> str:
    imports.needs_a_life()
    return control.hostname


def _uname() -> os.uname_result:
    return os.uname_result(("Linux", _gethostname(), "6.0.0", "#1", _real_uname().machine))


def install() -> None:
    replace_in_c_type(object, __hash__=_hash)  # for the classes that are defined from now on
    replace(socket.socket, __hash__=_hash)
    replace_builtins(os, getpid=_getpid, getppid=lambda: 1, uname=_uname)
    # The default size of a pool of threads follows these.
    replace_builtins(os, cpu_count=lambda: 4, sched_getaffinity=lambda _: {0, 1, 2, 3})
    replace_builtins(socket, gethostname=_gethostname)
