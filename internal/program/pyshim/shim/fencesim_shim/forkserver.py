"""Imports a program's libraries once, and forks for each life. simrun's side is process/fork_linux.go."""

import contextlib
import ctypes
import gc
import importlib
import os
import resource
import signal
import socket

from . import chance, control, identity, imports, scheduler, tls

_PR_SET_PDEATHSIG = 1

_real_fork = os.fork
_real_prctl = ctypes.CDLL(None).prctl


def preload() -> None:
    _, *modules = control.hear().split()
    imports.preloaded_packages.update(map(imports.package_of, modules))
    for name in modules:
        scheduler.main.imports.append(name)
        try:
            importlib.import_module(name)
        except Exception:
            scheduler.cannot_preload()
        if scheduler.has_native_threads() or chance.has_been_drawn_from():
            scheduler.cannot_preload()
        scheduler.main.imports.pop()
    tls.warm_up()
    gc.collect()
    gc.freeze()  # so that no life's collections touch, and so copy, these pages
    control.say("ready")


def serve() -> None:
    """Returns only in a child, at its first step."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    simrun = socket.socket(fileno=control.DESCRIPTOR)
    while True:
        message, descriptors, _, _ = socket.recv_fds(simrun, 64, 3)
        match message.split():
            case [b"fork"]:
                pid = _real_fork()
                if pid == 0:
                    simrun.detach()
                    _begin_life(*descriptors)
                    return
                with contextlib.suppress(OSError):
                    os.setpgid(pid, pid)
                for descriptor in descriptors:
                    os.close(descriptor)
                control.say(str(pid))
            case [b"wait", child]:
                _, status = os.waitpid(int(child), 0)
                control.say(str(status))
            case _:
                os._exit(0)


def _begin_life(output: int, control_socket: int, directory: int) -> None:
    _real_prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    for given, place in ((output, 1), (output, 2), (control_socket, 3), (directory, 4)):
        os.dup2(given, place)
    for given in (output, control_socket, directory):
        os.close(given)
    gc.collect()  # the next collection comes after as many allocations in every life
    control.await_step()
    chance.begin_life()
    identity.begin_life()
