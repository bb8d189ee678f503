"""`dudo match`, as a user runs it."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import dudo
from dudo._cli.main import main
from dudo._export import match_chances
from dudo._export.match_chances import describe_bounds
from dudo._match.match import round_solution

SMALL = "match --dice 2,1 --faces 3 --out out"


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        got = main(line.split())
        printed = capsys.readouterr()
        assert got == status, printed.err
        return printed

    return run


def chances():
    with open("out/win-chances.csv", newline="") as file:
        return list(csv.DictReader(file))


def test_the_json_the_csv_and_the_saved_match_agree(cli):
    printed = cli(f"{SMALL} --target 1e-3 --seconds 60 --csv --json")
    report, match = json.loads(printed.out), dudo.load("out")
    assert printed.err == "" and report["converged"] and all(Path(file).exists() for file in report["files"])
    assert [state["dice"] for state in report["states"]] == [[2, 1], [1, 2], [1, 1]]
    for state, row in zip(report["states"], chances(), strict=True):
        assert state["win"] == list(match.win(row["dice"])) == [float(row["win_0"]), float(row["win_1"])]
        assert (
            state["win_bounds"]
            == list(match.win_bounds(row["dice"]))
            == [float(row["win_low"]), float(row["win_high"])]
        )
    assert Path("out/win-chances.png").read_bytes().startswith(b"\x89PNG")

    measured = json.loads(cli("evaluate out/round-strategies/1v2/strategy.csv --dice 1,2 --faces 3 --json").out)
    assert measured["exploitability"] == pytest.approx(round_solution(match, (1, 2)).exploitability, abs=1e-8)
    assert "1v2" in cli("table --from out --dice 1,2").out


@pytest.mark.slow
def test_a_missed_target_is_said_and_a_later_run_leaves_nothing_stale(cli):
    cli(f"{SMALL} --iterations 1 --csv")
    printed = cli(f"{SMALL} --target 1e-5 --seconds 0 --workers 2")
    assert "time ran out before the target of 1e-05 was met" in printed.err
    assert describe_bounds(dudo.load("out").win_bounds((2, 1)), 3) in printed.out
    assert "win-chances.png" in printed.out and not Path("out/round-strategies").exists()


def test_a_failed_plot_keeps_the_results(cli, monkeypatch):
    cli(f"{SMALL} --iterations 1")
    monkeypatch.setattr(match_chances, "new_figure", lambda *_: 1 / 0)
    printed = cli(f"{SMALL} --iterations 2")
    assert "could not be drawn: division by zero" in printed.err and "win-chances.csv" in printed.out
    assert round_solution(dudo.load("out"), (2, 1)).iterations == 2 and not Path("out/win-chances.png").exists()


@pytest.mark.slow
def test_a_command_draws_with_a_notebooks_backend_and_no_standard_output(cli):
    cli(f"{SMALL} --iterations 1")
    done = subprocess.run(
        [sys.executable, "-m", "dudo", "table", "--from", "out", "--heatmap", "map.png"],
        env=os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"},
        preexec_fn=lambda: os.close(1),
        stderr=subprocess.PIPE,
    )
    assert (done.returncode, done.stderr) == (0, b"") and Path("map.png").read_bytes().startswith(b"\x89PNG")


def test_printed_bounds_are_rounded_outwards():
    assert describe_bounds((0.123459, 0.123461), 2) == "12.34 to 12.35"


@pytest.mark.slow
def test_three_players_list_each_set_of_dice_once(cli):
    report = json.loads(cli("match --dice 2,2,2 --rules perudo --faces 2 --iterations 1 --out out --json").out)
    states, others = report["states"], report["palifico_states"]
    assert len({tuple(state["dice"]) for state in states}) == len(states) == 2**3 + 2**2
    assert all((state["win_bounds"] is None) == (len(state["dice"]) == 3) for state in states)
    assert any(state["palifico"] for state in others) and any(state["had_palifico"] for state in others)
    assert report["largest_gain"] == max(state["gain"] for state in states + others)
    assert len(chances()) == len(states + others)


def test_a_large_match_says_what_stands_in_for_later_tables(cli):
    assert "share of the dice" in cli("match --dice 3,3,3,3 --faces 2 --iterations 1 --out out").out
    assert [row["dice"] for row in chances()] == ["3v3v3v3"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--target nan", "target must be"),
        ("--memory 3", "memory must be"),
        ("--workers 0", "at least 1"),
        ("--workers 2 --scheduler x", "not allowed with"),
        ("--dice 1,1,1,1,1,1,1,1,1", "at most 8"),
        ("--dice 2,1,1 --rules perudo --palifico", "list that player first"),
        ("--out out/match.npz", "it is a file"),
    ],
)
def test_bad_input_gets_one_line_and_keeps_the_checkpoint(cli, options, message):
    Path("out/match-checkpoint/rounds").mkdir(parents=True)
    earlier = [Path("out/match.npz"), Path("out/match-checkpoint/rounds/1v1.npz")]
    for path in earlier:
        path.write_text("earlier")
    (line,) = cli(f"{SMALL} {options}", status=2).err.splitlines()
    assert message in line and all(path.read_text() == "earlier" for path in earlier)
