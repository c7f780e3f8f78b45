"""These test the installed wheel. scripts/test-packages builds it, installs it and runs them."""

import os
import shutil
from pathlib import Path

import pytest

TESTDATA = Path(os.environ["TESTDATA"])


@pytest.fixture
def add(pytester):
    """Return a function that copies files of packages/testdata into a folder of the project under test."""

    def copy(*names, to="fencesim"):
        folder = pytester.path / to
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            shutil.copy(TESTDATA / name, folder)
        return folder

    return copy
