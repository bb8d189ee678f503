"""The benchmarks' bookkeeping. The speeds themselves are for `make bench` to judge."""

import shutil
from functools import partial

import pytest

import dudo
from benchmarks import release
from benchmarks.__main__ import SUITES
from benchmarks.case import Case, Line, Result, Row, solve_case
from benchmarks.manual import write_manual
from benchmarks.report import Results


@pytest.mark.parametrize("suite", SUITES)
def test_case_names_are_distinct(suite):
    names = [case.name for case in SUITES[suite]]
    assert len(set(names)) == len(names)


@pytest.mark.slow
def test_a_missed_target_is_reported_as_missed():
    assert solve_case(dudo.Game((2, 2)), 1e-12, 0.01).rows[0].met is False


@pytest.mark.slow
def test_a_rerun_replaces_its_own_result_and_only_the_results_page_has_targets(tmp_path):
    first, second, unrun = cases = [Case(name, "duels", print) for name in ("first", "second", "unrun")]
    results = Results(tmp_path, {"scale": cases})
    line = Line("2v1", "dudo", [(1, 0.1, 0.5), (9, 1.0, 0.01)], (10, 1e-5))
    for case, seconds in [(second, 7), (first, 99), (first, 12)]:
        result = Result([Row(case.name, "10 s", f"{seconds} s", seconds < 10, seconds)], [line])
        results.record("scale", case, result, Result([Row(case.name, "10 s", "21 s", False, 21)]))
    listed = results.write_page().read_text()
    assert (
        "| first | 10 s | 12 s | **no** | 21 s (1.75 times as long) |\n| second | 10 s | 7 s | yes | 21 s (3.00"
        in listed
    )
    assert f"Not measured: {unrun.name}." in listed

    page = tmp_path / "benchmarks.md"
    page.write_text("before\n<!-- rows: duels -->\nstale\n<!-- end -->\n<!-- curves: first -->\n<!-- end -->\nafter\n")
    text = write_manual(page, results.measured()).read_text()
    assert "|---|---|\n| first | 12 s |\n| second | 7 s |\n<!-- end -->" in text
    assert "stale" not in text
    assert (tmp_path / "images" / "curves-first.png").read_bytes().startswith(b"\x89PNG")

    earlier = [result | {"dudo": "0.1.0"} if result["name"] == "second" else result for result in results.measured()]
    assert "| second |" not in write_manual(page, earlier).read_text()
    page.write_text("<!-- rows: duels / sec -->\n<!-- end -->\n")
    assert "|---|---|\n| second | 7 s |\n<!-- end -->" in write_manual(page, results.measured()).read_text()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["docs/benchmarks.md", "README.md"])
def test_the_manual_shows_the_stored_results(tmp_path, name):
    page = release.ROOT / name
    shutil.copy(page, tmp_path)
    redrawn = write_manual(tmp_path / page.name, Results(release.ROOT / "benchmarks", SUITES).measured())
    assert redrawn.read_text(encoding="utf-8") == page.read_text(encoding="utf-8"), "run make figures"


@pytest.mark.slow
def test_a_function_runs_on_the_release_and_on_the_present_code():
    try:
        release.release_source()
    except SystemExit as missing:
        pytest.skip(str(missing))
    asking = partial(eval, "__import__('dudo').__version__, game.rules.name", {"game": dudo.Game((2, 1), "pacos")})
    assert release.beside_release(asking) == ([(dudo.__version__, "pacos")], [("0.2.0", "pacos")])


def test_a_missing_release_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(release, "ROOT", tmp_path)
    with pytest.raises(SystemExit, match=r"history holds commit 38e4f0d .*git fetch --unshallow"):
        release.release_source()
