"""The hooks: pytest's options, and which files become tests."""

import json
from pathlib import Path

import pytest

from . import _simrun
from ._nodes import ScenarioFile, WholeFolder

FOLDER = "fencesim"

# For each folder, its files, each with the name that simrun knows it by.
_listings = pytest.StashKey[dict[Path, dict[Path, str]]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    allow = "run the programs and commands that scenarios name; only for files that you trust"
    group = parser.getgroup("fencesim", "scenarios in fencesim/")
    group.addoption("--fencesim-seed", metavar="SEED", help="the search's seed: a number, or text such as a commit")
    group.addoption("--fencesim-runs", metavar="N", help="how many runs to make of each scenario")
    group.addoption("--fencesim-allow-commands", action="store_true", help=allow)
    parser.addini("fencesim_allow_commands", allow, type="bool", default=False)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "fencesim: a scenario that simrun checks")
    config.stash[_listings] = {}
    # With `testpaths = tests`, a bare `pytest` would pass without ever meeting the scenarios.
    folder = config.rootpath / FOLDER
    if config.args_source is pytest.Config.ArgsSource.TESTPATHS and folder.is_dir() and _is_ours(folder, config):
        searched = [config.rootpath / path for path in config.args]
        if not any(folder.is_relative_to(path) or path.is_relative_to(folder) for path in searched):
            config.args = [*config.args, FOLDER]


def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not _is_ours(path, parent.config):
        return None
    files = _files_of(path, parent.config)
    if files and all(file.is_file() and file.is_relative_to(path) for file in files):
        return None  # pytest will come to each
    return WholeFolder.from_parent(parent, path=path)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    folder = next((path for path in reversed(file_path.parents) if _is_ours(path, parent.config)), None)
    if folder is None:
        return None
    listed_as = _files_of(folder, parent.config).get(file_path)
    if listed_as is None:
        return None
    file = ScenarioFile.from_parent(parent, path=file_path)
    file.folder = folder
    file.listed_as = listed_as
    return file


def _is_ours(path: Path, config: pytest.Config) -> bool:
    """Tell a folder of scenarios from a project, or a Python package, that happens to have the name."""
    return path.name == FOLDER and not config.rootpath.is_relative_to(path) and not (path / "__init__.py").exists()


def _files_of(folder: Path, config: pytest.Config) -> dict[Path, str]:
    """Ask simrun, which alone can tell a scenario from the JSON files that one refers to."""
    listings = config.stash[_listings]
    if folder not in listings:
        cwd = config.invocation_params.dir
        result = _simrun.gate(folder, ["--list-files"], cwd)
        if result.returncode != 0:
            raise pytest.Collector.CollectError(_simrun.explain(result))
        names: list[str] = json.loads(result.stdout)
        listings[folder] = {cwd / name: name for name in names}
    return listings[folder]
