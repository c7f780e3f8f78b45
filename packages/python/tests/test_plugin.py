import shutil
import sys

import pytest


def run(pytester, *args):
    """Run pytest on the project, and return the text of each test's failure, which is "" for a pass."""
    recorder = pytester.inline_run("--fencesim-runs=200", *args)
    assert not recorder.getfailedcollections()
    reports = [report for report in recorder.getreports("pytest_runtest_logreport") if report.when == "call"]
    assert not any(report.skipped for report in reports)
    return {report.nodeid.removesuffix("::gate"): report.longreprtext for report in reports}


def test_each_file_has_its_own_verdict(pytester, add):
    add("designs/racy.yaml", "designs/known.yaml", "designs/hopeful.yaml", "designs/untested.yaml")
    add("designs/misspelt.yaml", to="fencesim/more")
    results = run(pytester)
    assert len(results) == 5
    assert results["fencesim/known.yaml"] == ""
    assert "A's lease lapses, and the coordinator reclaims" in results["fencesim/racy.yaml"]
    assert "simrun replay fencesim-failures/orders-no-stale-apply.yaml" in results["fencesim/racy.yaml"]
    assert "was expected to break, and did not" in results["fencesim/hopeful.yaml"]
    assert results["fencesim/untested.yaml"].startswith("cannot tell (exit 3)")
    assert 'fencesim/more/misspelt.yaml:3:3: unknown key "tll"' in results["fencesim/more/misspelt.yaml"]


def test_a_saved_failure_is_played_against_the_design_beside_it(pytester, add):
    folder = add("designs/racy.yaml")
    run(pytester)
    shutil.move(pytester.path / "fencesim-failures/orders-no-stale-apply.yaml", folder / "zombie.yaml")
    assert "no-stale-apply" in run(pytester, "fencesim/zombie.yaml")["fencesim/zombie.yaml"]
    (folder / "racy.yaml").unlink()
    add("designs/safe.yaml")
    assert run(pytester, "fencesim/zombie.yaml") == {"fencesim/zombie.yaml": ""}


def test_the_seed_and_the_runs_reach_the_search(pytester, add):
    add("designs/hopeful.yaml", "designs/racy.yaml")
    failure = run(pytester, "--fencesim-seed=77", "-k", "racy")["fencesim/racy.yaml"]
    assert "200 runs" in failure
    assert "from seed 77" in failure
    assert "bad input" in run(pytester, "--fencesim-runs=many")["fencesim/racy.yaml"]


def test_an_empty_folder_fails(pytester, add):
    add()
    assert "found no scenario in fencesim" in run(pytester)["fencesim"]


def test_a_broken_link_fails(pytester, add):
    (add("designs/safe.yaml") / "gone.yaml").symlink_to("nowhere")
    assert "gone.yaml" in run(pytester)["fencesim"]


def test_only_scenarios_are_collected(pytester, add):
    folder = add()
    (folder / "times.json").write_text("[1, 2, 3, 4]")
    (folder / "measured.yaml").write_text("version: 1\nwork:\n  duration: file(times.json, unit=s)\n")
    (folder / "test_mine.py").write_text("def test_it(): pass")
    add("designs/racy.yaml", to="config")
    (add("designs/racy.yaml", to="src/fencesim") / "__init__.py").touch()
    assert run(pytester) == {"fencesim/measured.yaml": "", "fencesim/test_mine.py::test_it": ""}
    assert list(run(pytester, "-m", "not fencesim")) == ["fencesim/test_mine.py::test_it"]


@pytest.mark.parametrize("testpaths", ["tests", "tests fencesim", "."])
def test_testpaths_do_not_hide_the_scenarios(pytester, add, testpaths):
    add("designs/safe.yaml")
    pytester.makeini(f"[pytest]\ntestpaths = {testpaths}")
    pytester.makepyfile(**{"tests/test_other": "def test_it(): pass"})
    assert run(pytester) == {"fencesim/safe.yaml": "", "tests/test_other.py::test_it": ""}
    assert list(run(pytester, "tests")) == ["tests/test_other.py::test_it"]


def test_a_name_stays_text(pytester, add):
    folder = add("designs/safe.yaml", to="-a b/fencesim")
    (folder / "safe.yaml").rename(folder / "$(x) 'y'.yaml")
    assert run(pytester) == {"-a b/fencesim/$(x) 'y'.yaml": ""}


def test_commands_need_an_opt_in_and_get_this_python(pytester, add):
    folder = add()
    (folder / "command.yaml").write_text("version: 1\nworker:\n  command: [python3, where.py]\n")
    (folder / "where.py").write_text("import sys\nsys.exit('started in ' + sys.prefix)")
    refusal = run(pytester)["fencesim/command.yaml"]
    assert "fencesim_allow_commands = true" in refusal
    assert "started in" not in refusal
    assert f"started in {sys.prefix}" in run(pytester, "--fencesim-allow-commands")["fencesim/command.yaml"]
    pytester.makepyprojecttoml("[tool.pytest.ini_options]\nfencesim_allow_commands = true")
    assert f"started in {sys.prefix}" in run(pytester)["fencesim/command.yaml"]


def test_a_python_with_another_python3_beside_it(pytester, add, monkeypatch, tmp_path):
    folder = add()
    (folder / "command.yaml").write_text("version: 1\nworker:\n  command: [python3, where.py]\n")
    (folder / "where.py").write_text("import sys\nsys.exit('started by Python')")
    (tmp_path / "python3.99").symlink_to(sys.executable)
    (tmp_path / "python3").symlink_to(shutil.which("sh"))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python3.99"))
    failure = run(pytester, "--fencesim-allow-commands")["fencesim/command.yaml"]
    assert failure.endswith("  started by Python")


def test_a_python_program_against_postgresql(pytester, add):
    add("postgres/python.yaml", "postgres/worker.py", "postgres/schema.sql")
    failure = run(pytester, "--fencesim-allow-commands", "--fencesim-runs=3")["fencesim/python.yaml"]
    assert "no-lost-update is broken" in failure
