"""Grown trees now grow a little differently, but those that a release stored must come back as they were."""

from pathlib import Path

import observe
import pytest

import dudo
from dudo._solve.checkpoint import load_checkpoint
from dudo._solve.limits import Limits
from dudo._solve.setup import choose_method
from dudo._solve.subgame import Subgame


@pytest.mark.parametrize("name", observe.GROWN_SOLVES)
def test_a_solve_comes_about_as_close_as_the_first_release_did(name):
    assert observe.solve(observe.GROWN_SOLVES[name]).exploitability < 2 * observe.recorded("0.1.0")["grown"][name][-1]


@pytest.mark.usefixtures("in_release_files")
@pytest.mark.parametrize("name", ["dudo", "pacos", "perudo"])
def test_a_released_checkpoints_trees_hold_the_strategy_that_it_measured(name, seen):
    subgame = Subgame(dudo.Game(**observe.SAVED_ROUNDS[name][0]))
    driver = load_checkpoint(Path(f"{name}-checkpoint.npz"), subgame, choose_method(subgame, Limits()))
    assert driver.measure().exploitability == pytest.approx(seen["rounds"][name]["curve"][-1], abs=1e-6)
