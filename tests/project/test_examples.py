"""The examples run as written, and print what they promise."""

import re
import runpy
from pathlib import Path

import pytest

import dudo

EXAMPLES = Path(__file__).parents[2] / "examples"
pytestmark = pytest.mark.slow


@pytest.fixture
def run_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(name):
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_equilibrium(run_example):
    printed = run_example("equilibrium.py")
    for rules in ("dudo", "pacos"):
        saved = dudo.load(f"2v1-{rules}.npz")
        assert saved.exploitability <= 1e-3
        assert f"{rules}: the opener's value is between {saved.bounds[0]:+.4f}" in printed


def test_look_up_moves(run_example):
    printed = run_example("look_up_moves.py")
    assert sum(map(int, re.findall(r"(\d+)%", printed))) == pytest.approx(100, abs=3)
    assert len(re.findall(r"holding \d: (\dx\d|call)", printed)) == 6


def test_against_openspiel(run_example):
    gap, ours, theirs = map(float, re.findall(r": +(\S+)", run_example("against_openspiel.py")))
    assert gap < 1e-9
    assert 0 < ours == pytest.approx(theirs, abs=1e-9)
    assert Path("against_openspiel.png").read_bytes().startswith(b"\x89PNG")


def test_new_regret_rule(run_example):
    plain, forgiving = map(float, re.findall(r"exploitability (\S+)", run_example("new_regret_rule.py")))
    assert 0 < forgiving < plain
    assert Path("new_regret_rule.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_train_an_agent(run_example):
    learned, cfr = map(float, re.findall(r"exploitability (\S+)", run_example("train_an_agent.py")))
    assert 0 < cfr < 0.01 < learned < 1
    assert Path("train_an_agent.png").read_bytes().startswith(b"\x89PNG")
