"""The collectors and the test that stand for scenarios in pytest's tree."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from . import _simrun


class ScenarioFile(pytest.File):
    """A scenario or a saved failure, or a file that should be one and does not load."""

    folder: Path
    listed_as: str

    def collect(self) -> Iterator[pytest.Item]:
        yield Gate.of(self, self.folder, [f"--only-file={self.listed_as}"])


class WholeFolder(pytest.Directory):
    """A folder that cannot be split into files, such as an empty one. Its one test lets simrun say what is wrong."""

    def collect(self) -> Iterator[pytest.Item]:
        yield Gate.of(self, self.path, [])


class Gate(pytest.Item):
    """One call of `simrun gate`. Only exit 0 passes."""

    folder: Path
    selection: list[str]

    @classmethod
    def of(cls, parent: pytest.Collector, folder: Path, selection: list[str]) -> "Gate":
        gate = cls.from_parent(parent, name="gate")
        gate.folder = folder
        gate.selection = selection
        gate.add_marker("fencesim")
        return gate

    def runtest(self) -> None:
        flags = [*self.selection, *_search_flags(self.config)]
        result = _simrun.gate(self.folder, flags, self.config.invocation_params.dir)
        if result.returncode != 0:
            pytest.fail(_simrun.explain(result), pytrace=False)
        self.add_report_section("call", "simrun", result.stdout + result.stderr)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.nodeid


def _search_flags(config: pytest.Config) -> list[str]:
    flags = []
    for name in ("seed", "runs"):
        value: str | None = config.getoption(f"fencesim_{name}")
        if value is not None:
            flags.append(f"--{name}={value}")
    if config.getoption("fencesim_allow_commands") or config.getini("fencesim_allow_commands"):
        flags.append("--allow-commands")
    return flags
