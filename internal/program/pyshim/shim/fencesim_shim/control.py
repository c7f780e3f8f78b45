"""The control socket, and what simrun has said on it."""

import faulthandler
import os
from typing import NoReturn

DESCRIPTOR = 3
DIRECTORY = "/proc/self/fd/4"
NANOSECONDS = 1_000_000_000

# These are what a library sees while the fork server imports it. Each life is then told its own.
seed = 0
pid = 0
address = "0.0.0.0"
hostname = ""
wall = 1_767_225_600 * NANOSECONDS
monotonic = 0

has_started = False
pending_signals: list[int] = []

_unread = b""


def say(message: str) -> None:
    os.write(DESCRIPTOR, message.replace("\n", " ").encode(errors="replace") + b"\n")


def hear() -> str:
    """Returns simrun's next message, or exits if simrun has gone."""
    global _unread
    while b"\n" not in _unread:
        data = os.read(DESCRIPTOR, 65536)
        if not data:
            os._exit(1)
        _unread += data
    line, _, _unread = _unread.partition(b"\n")
    return line.decode()


def await_step() -> None:
    global seed, pid, address, hostname, wall, monotonic, has_started
    while True:
        match hear().split(" ", 4):
            case ["start", seed_text, pid_text, address, hostname]:
                seed = int(seed_text)
                pid = int(pid_text)
                has_started = True
            case ["signal", number]:
                pending_signals.append(int(number))
            case ["step", wall_text, monotonic_text]:
                wall = int(wall_text)
                monotonic = int(monotonic_text)
                return


def refuse(cause: str) -> NoReturn:
    """Ends the run, because the program has done what cannot be simulated."""
    faulthandler.dump_traceback(2, all_threads=False)
    say(f"unsupported {cause}")
    os._exit(1)
