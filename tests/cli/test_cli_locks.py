"""`--lock FILE`, in each form that a user may write."""

import json
import os
from pathlib import Path

import pytest

import dudo
from dudo._cli.main import main
from dudo._storage.strategy_files import read_locks

GAME = dudo.Game((1, 1), "openspiel", faces=4)
OPTIONS = "--dice 1,1 --faces 4 --rules openspiel"
HEADER = "history,hand,move,probability\n"


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        got, printed = main(line.split()), capsys.readouterr()
        assert got == status, printed.err
        return printed

    return run


@pytest.mark.slow
def test_a_solve_keeps_the_lock_and_is_measured_and_shown_in_its_own_game(cli):
    Path("lock.csv").write_text(HEADER + ",1,1x1,1\n")
    solved = json.loads(cli(f"solve {OPTIONS} --lock lock.csv --target 1e-5 --iterations 50000 --out out --json").out)
    assert solved["value"] == pytest.approx(-1 / 16, abs=1e-4) and solved["settings"]["locked"]
    for name in ("out", "out/strategy.csv"):
        measured = json.loads(cli(f"evaluate {name} --lock lock.csv --json").out)
        assert measured["gains"] == pytest.approx(solved["gains"], abs=1e-6)
    assert "real game" in cli("evaluate out").err
    assert "1x1" in cli("table --from out --values").out


DECISIONS = [
    {"seat": 0, "history": "", "hands": {"1": {"1x1": 0.5, "1x2": 0.5}}},
    {"seat": 1, "history": "1x4", "hands": {str(face): {"call": 1} for face in range(1, 5)}},
]
FORMS = {
    "rows.csv": "seat," + HEADER + "0,,1,1x1,0.5\n0,,1,1x2,0.5\n" + "".join(f"1,1x4,{n},call,1\n" for n in "1234"),
    "typed.csv": "My locks\nHistory;Hand;Move;Probability\n;1;one 1;50%\n;1;one 2;0,5\none 4;*;dudo;\n",
    "python.json": json.dumps({"": {"1": {"1x1": 0.5, "1x2": 0.5}}, "1x4": "call"}),
    "rows.json": json.dumps({"format": "dudo-strategy", "version": 1, "calling_elsewhere": [], "decisions": DECISIONS}),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_locks(name, tmp_path):
    (tmp_path / name).write_text(FORMS[name], encoding="utf-8-sig")
    locks = dudo.solve(GAME, iterations=1, locks=read_locks(tmp_path / name, GAME)).locks
    assert {history: (table.hands, table.moves, table.probabilities.tolist()) for history, table in locks.items()} == {
        (): (((1,),), ("1x1", "1x2"), [[0.5, 0.5]]),
        ("1x4",): (GAME.hands(1), ("call",), [[1]] * 4),
    }


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("l.csv", HEADER + "1x2,7,call,1", "", "l.csv, line 2: the lock after '1x2' for the hand '7'"),
        ("l.csv", HEADER + "1x2,3,1x1,1", "", "l.csv, line 2: the lock after '1x2' for the hand '3'"),
        ("l.csv", HEADER + "1x2,3,call,0.5", "", "holding 3 after 1x2 sum to 0.5"),
        ("l.csv", "seat," + HEADER + "0,1x2,3,call,1", "", "the turn of seat 1"),
        ("l.csv", HEADER + "*,*,call,1", "", "must name its history"),
        ("l.csv", HEADER, "", "lists no decisions"),
        ("l.json", '{"1x2": {"7": "call"}}', "", "l.json: the lock after 1x2 cannot be used: the hand 7"),
        ("l.json", "{}", "", "l.json: it holds no lock"),
        ("l.json", "[1]", "", "l.json: locks must map"),
        ("l.json", "[" * 100_000, "", "nested too deeply"),
        ("l.json", '{"": "1x2"}', "--compact", "--compact is for a round with nothing locked"),
        ("l.json", '{"": "1x2"}', "--check-openspiel", "--check-openspiel is for"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_bad_lock_gets_one_line_and_leaves_nothing_behind(cli, name, text, options, cause):
    Path(name).write_text(text)
    printed = cli(f"solve {OPTIONS} --lock {name} {options} --out out", status=2)
    assert cause in printed.err and printed.err.count("\n") == 1
    assert os.listdir() == [name]
