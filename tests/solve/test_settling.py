"""A grown duel stops taking new moves when the end of its solve is near."""

import pytest

import dudo
from dudo._solve import settling
from dudo._solve.driver import Driver
from dudo._solve.limits import Limits
from dudo._solve.settling import Settling
from dudo._solve.setup import choose_setup
from dudo._solve.subgame import Subgame

GAME = dudo.Game((2, 2), "pacos")


def falling(until):
    return [(iterations, 0.0, 1 / iterations) for iterations in range(10, until + 1, 10)]


def test_it_begins_when_the_target_is_in_sight_and_gives_up_if_that_was_wrong():
    rule = Settling(target=1 / 1000)
    due = [age for age in range(10, 1600, 10) if rule.is_due(age, falling(age), share_left=1.0)]
    assert due == [*range(590, 1010, 10), *range(1180, 1600, 10)]
    assert not rule.is_due(300, falling(300), share_left=1.0)  # The trees have restarted.


def test_it_takes_the_end_of_the_time_unless_the_trees_are_young():
    rule = Settling(target=None)
    assert [rule.is_due(500, falling(500), left) for left in (1.0, 0.5, 0.2)] == [False, False, True]
    assert not rule.is_due(50, falling(50), share_left=0.2)


@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_settled_strategies_get_no_new_moves_and_still_improve(rules):
    game = dudo.Game((2, 2), rules)
    driver = Driver(Subgame(game), choose_setup(game, tree="grown"))
    driver.step(210)
    before = driver.measure()
    driver.state.settle(True)
    driver.step(150)
    after = driver.measure()
    assert after.exploitability < 0.8 * before.exploitability
    for early, late in zip(before.policies, after.policies, strict=True):
        assert len(late.weights) <= len(early.weights)


def test_only_a_run_that_need_not_repeat_settles(monkeypatch):
    monkeypatch.setattr(settling, "_forecast", lambda curve, age: 0.0)

    def has_settled(driver, limits):
        seen = []

        def note(progress):
            seen.append(driver.state.trainers[0].settling)
            if progress.iterations >= until:
                raise KeyboardInterrupt

        until = driver.iterations + 120
        driver.run(limits, note)
        return any(seen)

    driver = Driver(Subgame(GAME), choose_setup(GAME, tree="grown"))
    assert has_settled(driver, Limits(target=1e-9))
    assert not has_settled(driver, Limits(target=1e-9, iterations=1000))
    assert not has_settled(driver, Limits(target=1e-9, work=1e3))
