import importlib.metadata
import importlib.util
import shutil
import sys
from pathlib import Path

SIMRUN = Path(sys.executable).with_name("simrun")


def test_there_is_no_compiler_here():
    assert [name for name in ("go", "cc", "gcc") if shutil.which(name)] == []


def test_versions(pytester):
    assert pytester.run(SIMRUN, "--version").outlines == ["simrun v1.2.3-rc.4"]
    assert importlib.metadata.version("fencesim") == "1.2.3rc4"
    assert importlib.metadata.requires("fencesim") is None


def test_a_built_in_scenario(pytester):
    result = pytester.run(SIMRUN, "run", "thursday-version-only")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*no-stale-apply is broken*"])


def test_the_name_of_the_command_client_stays_free():
    assert importlib.util.find_spec("fencesim") is None
