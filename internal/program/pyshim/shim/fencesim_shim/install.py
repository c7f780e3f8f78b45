"""Installs each part of the shim. The order matters, since modules keep what they import from one another."""

import sys

from . import (
    chance,
    clocks,
    control,
    dialing,
    identity,
    imports,
    libpq,
    names,
    polling,
    refusals,
    sharing,
    signals,
    sockets,
    threads,
    tls,
)

# Without these, the standard library uses code of its own in Python. In C, a queue waits in real time, tasks hash by
# their addresses, and a UUID has the real time in it.
_ACCELERATORS = ("_queue", "_asyncio", "_uuid")


def everything() -> None:
    if sys.flags.hash_randomization:
        control.refuse(
            "is started with -I, -E or -R, under which the order of a set differs in each run. Remove that flag"
        )
    vars(sys)["modules"].update(dict.fromkeys(_ACCELERATORS))
    for part in (
        identity,
        clocks,
        threads,
        imports,
        chance,
        signals,
        dialing,
        names,
        polling,
        sharing,
        sockets,
        tls,
        libpq,
        refusals,
    ):
        part.install()
