"""Finds the simrun that came with this package, and runs its gate."""

import functools
import importlib.metadata
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

MEANINGS = {
    1: "the scenario's expectation is not met",
    2: "bad input",
    3: "cannot tell",
    4: "a fault in simrun, or the code under test is not deterministic",
}


def gate(folder: Path, flags: list[str], cwd: Path) -> subprocess.CompletedProcess[str]:
    """Run `simrun gate` on a folder. Paths count from cwd, so that the commands it prints can be pasted there."""
    if folder.is_relative_to(cwd):
        folder = folder.relative_to(cwd)
    with tempfile.TemporaryDirectory(prefix="pytest-fencesim-") as scratch:
        return subprocess.run(
            [_binary(), "gate", "--github=never", "--color=never", *flags, "--", folder],
            cwd=cwd,
            env={**os.environ, "PATH": _path_with_this_python(Path(scratch))},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )


def explain(result: subprocess.CompletedProcess[str]) -> str:
    """Say why a gate did not pass, and then all that it printed."""
    meaning = MEANINGS.get(result.returncode, "simrun was stopped")
    parts = [f"{meaning} (exit {result.returncode})", result.stdout, result.stderr]
    if "pass --allow-commands" in result.stderr:
        parts.append("Under pytest, pass --fencesim-allow-commands, or set fencesim_allow_commands = true.")
    return "\n\n".join(part.rstrip() for part in parts if part)


@functools.cache
def _binary() -> Path:
    name = "simrun.exe" if os.name == "nt" else "simrun"
    installed = [Path(file.locate()) for file in importlib.metadata.files("fencesim") or [] if file.name == name]
    with_pip_target = Path(__file__).parent.parent / "bin" / name  # which the record of files has wrong
    for path in [*installed, with_pip_target]:
        if path.is_file():
            return path
    raise pytest.UsageError(f"the fencesim package has lost its {name}; install its wheel again")


def _path_with_this_python(scratch: Path) -> str:
    """Return a PATH on which python3 is the Python that runs pytest, whether or not its environment is activated."""
    path = os.environ.get("PATH", os.defpath)
    python = Path(sys.executable)
    python3 = python.with_name("python3")
    if shutil.which("python3") == str(python3) and python3.samefile(python):
        return path
    if os.name == "nt" or (python3.exists() and python3.samefile(python)):
        return os.pathsep.join([str(python.parent), path])
    # As with /usr/bin/python3.13 beside an older python3. That is no virtual environment, which a link would leave.
    for name in ("python", "python3"):
        (scratch / name).symlink_to(python)
    return os.pathsep.join([str(scratch), path])
