"""Exact solves: the value is a proved fraction, and the strategy's fractions are kept."""

import json
import signal
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dudo
import reference
from benchmarks.exact import KNOWN_VALUES
from dudo._cli.main import main
from dudo._solve.exact import finish, program
from dudo._solve.exact.payoffs import WholePayoffs
from dudo._solve.exact.plans import plan_of, policy_of
from dudo._solve.exact.proof import guarantee
from dudo._storage.archive import read_archive, write_archive
from small_games import DUELS, game_of, house_rounds, rounds, stored_decisions

QUICK = [row for rows in KNOWN_VALUES.values() for row in rows if sum(row[1]) * row[2] <= 10]
ROUND = reference.Round((1, 1), "openspiel", 4)
GAME = game_of(ROUND)
SMALL_DUELS = [size for size in DUELS if size != ((2, 1), 3)]


@cache
def solved():
    return dudo.solve(GAME, exact=True)


@pytest.mark.parametrize(("rules", "dice", "faces", "value"), [*QUICK, ("openspiel", (1, 1), 6, "-7/258")], ids=str)
@pytest.mark.slow
def test_known_values(rules, dice, faces, value):
    solution = dudo.solve(dudo.Game(dice, rules, faces), exact=True, iterations=200)
    assert solution.exact_value == Fraction(value)
    assert (solution.value, solution.exploitability) == (float(Fraction(value)), 0)
    assert (solution.stopped, solution.converged) == ("exact", True)


@settings(max_examples=16)
@given(rounds(SMALL_DUELS) | house_rounds(SMALL_DUELS), st.sampled_from([1, 30]))
@pytest.mark.slow
def test_the_reference_confirms_value_and_strategy_however_rough_the_start(round_, iterations):
    solution = dudo.solve(game_of(round_), exact=True, iterations=iterations)
    assert float(solution.exact_value) == pytest.approx(reference.game_value(round_), abs=1e-9)
    assert reference.judge(round_, solution.strategy).exploitability == pytest.approx(0, abs=1e-12)


@settings(max_examples=8)
@given(house_rounds(SMALL_DUELS))
def test_the_proof_is_a_best_response_to_any_strategy(round_):
    game = game_of(round_)
    rough = dudo.solve(game, iterations=3, tree="complete").strategy
    best = reference.judge(round_, rough).best
    for seat, policy in enumerate(rough._policies):
        found = guarantee(WholePayoffs(game, seat), *policy_of(game, seat, plan_of(game, seat, policy, 0)))
        assert float(found) == pytest.approx(-best[1 - seat], abs=1e-9)


def test_a_fraction_that_only_fits_is_not_reported(monkeypatch):
    exact_plan = program.Program.exact_plan

    def almost(self):
        plan = exact_plan(self)
        return {moves: reach * (1 - Fraction(len(moves) - 1, 10**30)) for moves, reach in plan.items()}

    monkeypatch.setattr(program.Program, "exact_plan", almost)
    solution = dudo.solve(GAME, exact=True, iterations=50)
    assert solution.bounds == pytest.approx((1 / 16, 1 / 16), abs=1e-12)
    assert (solution.exact_value, solution.fractions(), solution.stopped) == (None, None, "rounding")


def test_fractions_are_the_tables_and_survive_saving(tmp_path):
    solved().save(tmp_path / "exact.npz")
    loaded, mixes = dudo.load(tmp_path / "exact.npz"), 0
    assert loaded.exact_value == Fraction(1, 16)
    for bids in ROUND.histories():
        history = [reference.text(bid) for bid in bids]
        fractions = loaded.fractions(history)
        assert all(type(each) is Fraction for each in fractions.flat)
        assert (fractions.sum(axis=1) == 1).all() and (fractions == solved().fractions(history)).all()
        np.testing.assert_allclose(fractions.astype(float), loaded.strategy.table(history).probabilities, atol=1e-15)
        mixes += any(0 < each < 1 for each in fractions.flat)
    assert mixes


def test_fractions_of_another_strategy_are_refused(tmp_path):
    solved().save(tmp_path / "exact.npz")
    kind, meta, arrays = read_archive(tmp_path / "exact.npz")
    meta["exact"]["mixed"][0][0][2] = "1/1001"
    write_archive(tmp_path / "exact.npz", kind, meta, arrays)
    with pytest.raises(dudo.DudoError, match="damaged"):
        dudo.load(tmp_path / "exact.npz")


def test_the_strategy_is_sparse():
    ordinary = dudo.solve(GAME, iterations=200, tree="complete")
    assert ordinary.exact_value is None

    def moves_played(strategy):
        decisions = (decision for seat in range(2) for decision in stored_decisions(strategy, seat))
        return sum(np.count_nonzero(table.probabilities[reach > 0]) for _, table, reach in decisions)

    assert 5 * moves_played(solved().strategy) < moves_played(ordinary.strategy)


def test_out_of_time_gives_bounds_and_no_fraction():
    solution = dudo.solve(GAME, exact=True, seconds=0)
    assert (solution.exact_value, solution.stopped, solution.converged) == (None, "seconds", False)
    assert solution.bounds[0] <= 1 / 16 <= solution.bounds[1]


def test_ctrl_c_keeps_the_best_strategy_so_far(monkeypatch):
    opposing_plan = program.Program.opposing_plan

    def press_once(self):
        monkeypatch.setattr(program.Program, "opposing_plan", opposing_plan)
        signal.raise_signal(signal.SIGINT)
        return opposing_plan(self)

    monkeypatch.setattr(finish, "_LIKELY", 0.1)
    monkeypatch.setattr(program.Program, "opposing_plan", press_once)
    solution = dudo.solve(GAME, exact=True, iterations=10)
    assert (solution.exact_value, solution.stopped) == (None, "interrupted")
    assert solution.exploitability == pytest.approx(reference.judge(ROUND, solution.strategy).exploitability)
    assert solution.exploitability < solution.curve.exploitability.min()


@pytest.mark.parametrize(
    ("game", "arguments", "cause"),
    [
        (dudo.Game((1, 1, 1), faces=2), {}, "two players, not 3"),
        (dudo.Game((5, 5)), {}, "too large"),
        (dudo.Game((1, 1), faces=13), {}, "the limit is 24"),
        (GAME, {"exact": "no"}, "True or False"),
        (GAME, {"seconds": -1}, "seconds must be"),
        ("1v1", {}, "expected a dudo.Game"),
    ],
)
def test_refusals(game, arguments, cause):
    with pytest.raises(dudo.DudoError, match=cause):
        dudo.solve(game, **{"exact": True} | arguments)


@pytest.mark.slow
def test_the_command(tmp_path, capsys):
    command = ["solve", "--dice", "1,1", "--faces", "3", "--rules", "plain", "--exact", "--out", str(tmp_path)]
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["exact_value"] == "-1/9"
    assert dudo.load(tmp_path).exact_value == Fraction(-1, 9)
    assert main([*command, "--resume"]) == 0
    assert "-1/9" in capsys.readouterr().out
