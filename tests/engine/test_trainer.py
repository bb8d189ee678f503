"""A tree's memory and threads."""

import bisect

import numpy as np
import pytest

import dudo
from dudo._engine.cfr.passes import ALONE, run
from dudo._engine.growth.openings import _chances
from dudo._engine.workspace import RESTRICTED
from dudo._solve.driver import Driver
from dudo._solve.restarts import RestartSchedule
from dudo._solve.setup import choose_setup, smallness
from dudo._solve.subgame import Subgame


def driver_of(game, **options):
    return Driver(Subgame(game), choose_setup(game, **options))


def test_a_run_at_its_memory_budget_goes_on_improving_within_it():
    driver = driver_of(dudo.Game((3, 3)), memory="6MB", threads=1)
    driver.step(150)
    assert all(trainer.full for trainer in driver.state.trainers)
    when_full, pools = driver.measure().exploitability, [each.tree.pool.nbytes for each in driver.state.trainers]
    driver.step(600)
    assert driver.measure().exploitability < 0.7 * when_full
    assert [each.tree.pool.nbytes for each in driver.state.trainers] == pools
    assert sum(pools) < 6e6


@pytest.mark.parametrize("dice", [(3, 1), (2, 1, 2)])
def test_repacking_changes_no_result(dice):
    packed, loose = (driver_of(dudo.Game(dice), threads=1) for _ in range(2))
    for driver in (packed, loose):
        driver.step(90)
    for trainer in packed.state.trainers:
        trainer.repack()
    for driver in (packed, loose):
        driver.step(3)
    assert packed.measure().responses == loose.measure().responses


def test_more_than_eight_threads_share_a_walk_and_change_nothing(monkeypatch):
    monkeypatch.setattr("dudo._engine.cfr.trainer._PART_SIZE", 10_000)
    monkeypatch.setattr("dudo._solve.setup._MOST_SWEPT", 0)
    one, many = (driver_of(dudo.Game((1, 1)), algorithm="dcfr", threads=threads) for threads in (1, 12))
    for driver in (one, many):
        driver.step(20)
    assert len(many.state.trainers[0]._workspaces) == 12
    assert np.array_equal(one.state.trainers[0].tree.filled, many.state.trainers[0].tree.filled)


def test_the_constants_follow_the_size_of_the_game():
    games = [dudo.Game((1, 1), faces=faces) for faces in (6, 7, 8, 9)]
    assert [smallness(game) for game in games] == pytest.approx([3, 36 / 14, 2.25, 2])
    alphas = [choose_setup(game).algorithm.alpha for game in games]
    assert alphas == sorted(set(alphas))
    few, middling, many = (RestartSchedule().thresholds(Subgame(dudo.Game((dice, dice)))) for dice in (1, 2, 3))
    assert few.tremble > middling.tremble > many.tremble
    assert few.gain < middling.gain < many.gain


def test_a_duel_learns_a_low_opening_from_its_exploiter_and_a_snapshot_keeps_to_it():
    driver, resumed = (driver_of(dudo.Game((3, 3))) for _ in range(2))
    one_six = 5

    def chance():
        return _chances(driver.state.trainers[0].tables, driver.state.trainers[0].tree, RESTRICTED)[one_six]

    driver.step(401)
    assert chance() < 0.005
    assert np.flatnonzero(driver.state.trainers[0].tree.opening_tremble).tolist() == [one_six]
    resumed.restore(*driver.snapshot())
    for each in (driver, resumed):
        each.step(100)
    assert chance() > 0.01
    assert resumed.measure().responses == driver.measure().responses


def test_expansion_passes_fall_on_the_same_iterations_whatever_the_batches():
    thresholds = RestartSchedule().thresholds(Subgame(dudo.Game((5, 5))))
    passes = [0]
    while passes[-1] < 4000:
        passes.append(passes[-1] + thresholds.until_expansion(passes[-1]))
    gaps = np.diff(passes)
    assert gaps[0] == 5 and gaps[-1] == thresholds.every
    for iteration in range(4000):
        assert iteration + thresholds.until_expansion(iteration) == passes[bisect.bisect(passes, iteration)]


@pytest.mark.parametrize("dice", [(3, 2), (2, 3, 2)])
def test_a_walk_of_the_live_hands_alone_gets_the_exact_best_responses_values(dice):
    # An expansion pass has an exploiter respond within its tree, which soon holds every move that gains anything.
    driver = driver_of(dudo.Game(dice, "pacos"))
    driver.step(200)
    trainer, responses = driver.state.trainers[0], driver.measure().responses
    workspace = trainer._workspaces[0]
    workspace.reach.fill(np.nan)  # Whatever is read must first have been written.
    run(trainer.tables, trainer.tree, workspace, trainer._tasks, ALONE, 1, True, 3, 4)
    assert (workspace.lives[workspace.lives > 0] < trainer.tables.width[0] // 8).any()
    assert not workspace.tallies.any()
    hands = trainer.tables.width[1]
    assert workspace.values[0, :hands] @ trainer.tables.prior[1, :hands] == pytest.approx(responses[1], abs=1e-3)


def test_repacking_forgets_a_dropped_move_once_it_may_be_tried_again():
    driver = driver_of(dudo.Game((3, 2)))
    driver.step(300)
    trainer, before = driver.state.trainers[0], driver.state.measure(0).responses
    trainer.repack()
    nodes = trainer.tree.nodes[: trainer.tree.used["nodes"]]
    unplayed = (nodes["slot"] < 0).all(axis=1) & (nodes["child"][nodes["parent"]] != np.arange(len(nodes)))
    waits = nodes["since"][1:, 0][unplayed[1:]]
    assert len(waits) and (waits > 300).all()
    assert nodes["size"][0] == len(nodes)
    assert driver.state.measure(0).responses == before
