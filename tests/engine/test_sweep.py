"""Sweeping a small complete tree by groups gives what walking it does."""

import numpy as np
import pytest

import dudo
from dudo._solve.driver import Driver
from dudo._solve.setup import choose_setup
from dudo._solve.subgame import Subgame


def halving(regret, instant_regret, t):
    return 0.5 * regret + instant_regret


def uneven_ranges(game):
    ranges = [np.random.default_rng(seat).random(len(Subgame(game).range_of(seat))) for seat in range(2)]
    ranges[0][-1] = 0
    return [weights / weights.sum() for weights in ranges]


_PACOS, _EXACT = dudo.Game((2, 1), "pacos", 3), dudo.Game((1, 2), "perudo", 3)
_CASES = [
    (Subgame(dudo.Game((1, 1))), "cfr+"),
    (Subgame(dudo.Game((2, 2), "openspiel", 2)), "cfr"),
    (Subgame(_PACOS), "pcfr+"),
    (Subgame(_PACOS), dudo.Algorithm("dcfr", simultaneous=True)),
    (Subgame(_EXACT), "hs-dcfr"),
    (Subgame(_EXACT), dudo.Algorithm(update=halving)),
    (Subgame(_PACOS, ranges=uneven_ranges(_PACOS), history=("1-2",)), "dcfr"),
    (Subgame(dudo.Game((5, 4)), history=("9-2",)), "dcfr"),
]


@pytest.mark.parametrize(("subgame", "algorithm"), _CASES)
def test_a_sweep_gives_the_strategies_of_a_walk(subgame, algorithm, monkeypatch):
    setup = choose_setup(subgame.game, algorithm, turn=(subgame.state, subgame.seat))
    swept = Driver(subgame, setup)
    monkeypatch.setattr("dudo._solve.setup._MOST_SWEPT", 0)
    walked = Driver(subgame, setup)
    for iterations in (1, 7):
        swept.step(iterations)
        walked.step(iterations)
    assert swept.state._sweep and not walked.state._sweep
    for current in (False, True):
        pairs = zip(swept.state.policies(current), walked.state.policies(current), strict=True)
        for seat, (ours, theirs) in enumerate(pairs):
            hands = len(subgame.range_of(seat))
            np.testing.assert_allclose(ours.weights[:, :hands], theirs.weights[:, :hands], atol=1e-7)


def test_a_sweep_goes_on_from_a_snapshot_to_the_last_bit():
    subgame, setup = Subgame(_PACOS), choose_setup(_PACOS, tree="complete")
    unbroken, resumed = Driver(subgame, setup), Driver(subgame, setup)
    unbroken.step(9)
    resumed.restore(*unbroken.snapshot())
    unbroken.step(20)
    for _ in range(4):
        resumed.step(5)
    assert np.array_equal(unbroken.state.trainers[0].tree.filled, resumed.state.trainers[0].tree.filled)


def test_the_smallest_duels_are_swept_to_any_target():
    game = dudo.Game((1, 1), faces=5)
    assert dudo.solve(game, target=1e-2).settings["tree"] == "complete"
    assert dudo.solve(game, target=1e-2, tree="grown").settings["tree"] == "grown"
    assert dudo.solve(dudo.Game((1, 1)), target=1e-2, memory="1MB").settings["tree"] == "grown"
    assert dudo.solve(dudo.Game((2, 1)), target=1e-2).settings["tree"] == "grown"


@pytest.mark.parametrize("first", ["auto", "grown"])
def test_a_small_duels_checkpoint_goes_on_with_its_own_tree(first, tmp_path):
    game, path = dudo.Game((1, 1), "openspiel", 5), tmp_path / "checkpoint.npz"
    began = dudo.solve(game, target=1e-3, iterations=20, tree=first, resume=path)
    resumed = dudo.solve(game, target=1e-3, iterations=40, resume=path)
    assert resumed.settings["tree"] == began.settings["tree"]
    assert resumed.exploitability == dudo.solve(game, target=1e-3, iterations=40, tree=first).exploitability
