"""Locks, models and bounds in the engine, judged by the slow reference."""

import numpy as np
import pytest

import dudo
import reference
from dudo._engine.best_response import BestResponder
from dudo._game.game import bidding_of, deal_of
from dudo._opponents.style import TYPICAL, person_at
from dudo._policy.automaton import Model, model_automaton
from dudo._solve.driver import Driver
from dudo._solve.setup import choose_setup
from dudo._solve.subgame import Subgame
from small_games import game_of


def solved(subgame, tree, iterations):
    driver = Driver(subgame, choose_setup(subgame.game, tree=tree))
    driver.step(iterations)
    return driver


class Seated:
    """One policy for each seat."""

    def __init__(self, *policies):
        self.policies = policies

    def table(self, history):
        return self.policies[len(history) % len(self.policies)].table(history)


@pytest.mark.parametrize("tree", ["complete", "grown"])
@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_with_every_decision_of_one_seat_locked_the_other_finds_the_best_response(tree, rules):
    round_ = reference.Round((1, 1), rules, 3)
    game, ids = game_of(round_), bidding_of(game_of(round_)).ids
    locked, locks = reference.random_strategy(round_, 1), {}
    for bids in round_.histories():
        if len(bids) % 2:
            table = locked.table([reference.text(bid) for bid in bids])
            key = tuple(ids[reference.text(bid)] for bid in bids)
            locks[key] = [ids[move] for move in table.moves], np.array(table.probabilities).T
    measured = solved(Subgame(game, locks=locks), tree, 150).measure()
    best = reference.judge(round_, locked).best[0]
    assert measured.responses[0] == pytest.approx(best, abs=1e-6)
    assert measured.exploitability < 1e-4
    assert reference.judge(round_, dudo.Strategy(game, measured.policies)).values[0] == pytest.approx(best, abs=1e-3)


def against_a_person(game, hero, weight, **more):
    person, prior = person_at(game, TYPICAL), [deal_of(game, seat).prior for seat in range(2)]
    automaton = model_automaton(game, 0, 0, lambda s, state, _: None if s == hero else person.rows(s, state), True, 999)
    model = Model(automaton, [prior[seat] * weight * (seat != hero) for seat in range(2)])
    ranges = [prior[seat] * (1 if seat == hero else 1 - weight) for seat in range(2)]
    return Subgame(game, ranges=ranges, model=model, hero=hero, **more)


@pytest.mark.parametrize("tree", ["complete", "grown"])
@pytest.mark.parametrize("hero", [0, 1])
def test_against_a_model_alone_the_hero_finds_the_best_response(tree, hero):
    round_ = reference.Round((2, 1), "dudo", 3)
    game = game_of(round_)
    person = person_at(game, TYPICAL)
    ours = dudo.Strategy(game, solved(against_a_person(game, hero, 1.0), tree, 600).state.policies())
    value = reference.judge(round_, Seated(*((ours, person) if hero == 0 else (person, ours)))).values[hero]
    assert value == pytest.approx(reference.judge(round_, person).best[hero], abs=3e-3)


def test_caps_hold_each_opposing_hand_down():
    game = dudo.Game((2, 2), faces=3)
    whole, reach = Subgame(game), np.zeros((2, 8))
    reach[:, :6] = deal_of(game, 0).prior

    def best_values(policies):
        return BestResponder(whole, policies).best_values(1, [0, -1], reach, 0, 0)[:6]

    value_bounds = best_values(solved(whole, "grown", 500).state.policies()) + 0.05
    free, capped = (
        solved(against_a_person(game, 0, 0.99, value_bounds=each), "grown", 600) for each in (None, value_bounds)
    )
    assert (best_values(free.state.policies()) - value_bounds).max() > 0.1
    assert (best_values(capped.state.policies()) - value_bounds).max() < 0.01
