"""The advisor: its guarantee for two, judged by the slow reference, and its good sense at a full table."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dudo
import reference
from dudo._advice import modelled, sources
from dudo._advice.people import people_automaton
from dudo._game.game import bidding_of
from dudo._game.situation import Situation
from dudo._opponents.style import person_at
from small_games import game_of, house_rounds, rounds

DUELS = [((1, 1), 2), ((1, 1), 3), ((2, 1), 2), ((1, 2), 2), ((2, 2), 2)]
SIX = (5,) * 6
BOTH = pytest.mark.parametrize("rules", ["dudo", "pacos"])


def check_guarantee(round_, iterations, against, risk):
    game = game_of(round_)
    stored = dudo.solve(game, iterations=iterations)
    advisor = dudo.Advisor(game, stored, against, risk, seconds=0.005)
    assert reference.judge(round_, advisor).exploitability <= advisor.worst_case <= stored.exploitability + risk + 0.002


OPTIONS = (
    st.sampled_from([10, 300]),
    st.sampled_from(["people", "equilibrium", "wild", "odds"]),
    st.sampled_from([0, 0.002, 0.05]),
)


@pytest.mark.slow
@pytest.mark.parametrize("preset", reference.PRESETS)
@settings(max_examples=4)
@given(data=st.data())
def test_following_the_advice_never_costs_more_than_the_worst_case(preset, data):
    check_guarantee(data.draw(rounds(DUELS, [preset])), *map(data.draw, OPTIONS))


@pytest.mark.slow
@settings(max_examples=8)
@given(house_rounds(DUELS), *OPTIONS)
def test_nor_under_house_rules(round_, iterations, against, risk):
    check_guarantee(round_, iterations, against, risk)


@pytest.mark.slow
@pytest.mark.parametrize("game", [dudo.Game((1, 1)), dudo.Game((1, 1), "pacos", 4)])
def test_playing_the_drawn_move_is_within_the_worst_case_and_playing_the_commonest_is_not(game):
    advisor = dudo.Advisor(game, seconds=0.005)
    ask = cache(advisor.advise)

    def drawn(game, hand, history, rng):
        return {each.move: each.probability for each in ask(tuple(hand), tuple(history)).moves}

    def commonest(game, hand, history, rng):
        return ask(tuple(hand), tuple(history)).moves[0].move

    assert dudo.evaluate(game, drawn).exploitability <= advisor.worst_case < 0.0035
    assert dudo.evaluate(game, commonest).exploitability > 2 * advisor.worst_case

    advice = min((ask(hand, ()) for hand in game.hands(0)), key=lambda each: each.moves[0].probability)
    rng, chances = np.random.default_rng(0), [each.probability for each in advice.moves]
    draws = [advice.draw(rng) for _ in range(2000)]
    assert chances[0] < 0.9
    assert [draws.count(each.move) / 2000 for each in advice.moves] == pytest.approx(chances, abs=0.04)


@pytest.mark.slow
@BOTH
def test_a_counter_strategy_that_costs_more_than_the_risk_is_mixed_with_the_stored_play(rules, monkeypatch):
    monkeypatch.setattr("dudo._exploit.restricted._ODDS_PER_RISK", 1000)
    game = dudo.Game((1, 1), rules, 3)
    advisor = dudo.Advisor(game, dudo.solve(game, target=1e-4), "never-bluffs", risk=0.004, seconds=0.005)
    assert advisor.solution.exploitability > 2 * advisor.worst_case
    assert any(0 < advisor.advise("2", bids).kept < 1 for bids in ("", "1x2", "1x3"))
    assert dudo.evaluate(game, advisor).exploitability <= advisor.worst_case


@pytest.mark.parametrize("rules", ["dudo", "pacos", "perudo"])
def test_a_covered_duel_follows_the_tablebase(rules):
    game = dudo.Game((2, 3), rules)
    advisor, shipped = dudo.Advisor(game, seconds=0.01), dudo.tablebase(game)
    assert advisor.answers_at_once
    assert advisor.solution is shipped
    assert advisor.worst_case == pytest.approx(shipped.exploitability + 0.0019)
    opening, stored = advisor.table(), shipped.strategy.table()
    played = opening.probabilities[:, [opening.moves.index(move) for move in stored.moves]]
    assert game.prior(0) @ np.abs(played - stored.probabilities).sum(axis=1) < 1e-3


def test_rules_with_the_same_round_share_a_solve():
    first, second = (dudo.Advisor(dudo.Game((1, 2), rules, 3), seconds=0.031) for rules in ("dudo", "perudo"))
    assert not second.answers_at_once
    assert first.worst_case
    assert second.answers_at_once
    assert second.solution.game == second.solution.strategy.game == second.game


def test_a_spot_is_solved_once_however_many_ask(monkeypatch):
    solves = []
    monkeypatch.setattr(
        "dudo._advice.advisor.solve_spot", lambda *question: solves.append(1) or modelled.solve_spot(*question)
    )
    sources._MEMORY.clear()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: dudo.Advisor(dudo.Game((2, 2, 2))).table(["2x3"]), range(3)))
    assert len(solves) == 1


@pytest.mark.parametrize("game", [dudo.Game((2, 1, 2), "pacos", 4), dudo.Game((1, 2, 2), "perudo", palifico=True)])
def test_a_table_of_people_plays_as_each_of_them_does(game):
    people = [person_at(game, dudo.Style(bluffs=bluffs, believes=0.5)) for bluffs in (0.2, 0.6, 0.0)]
    bidding, raises = bidding_of(game), [move for move in game.legal_moves("1x2") if move.is_bid]
    automaton = people_automaton(Situation.after(game, "1x2"), people, [bidding.ids[move] for move in raises])
    for history, node in [(["1x2"], 0), *((["1x2", bid], automaton.next[0, bidding.ids[bid]]) for bid in raises)]:
        table = people[len(history)].table(history)
        ids = [bidding.ids[move] for move in table.moves]
        assert np.flatnonzero(automaton.row[node] >= 0).tolist() == ids
        held = automaton.weights[automaton.row[node, ids], : len(table.hands)]
        assert pytest.approx(table.probabilities, abs=1e-5) == held.T


def test_an_advisor_answers_at_once_when_its_counter_strategy_is_kept():
    first, second = (dudo.Advisor(dudo.Game((1, 1)), risk=0.0123, seconds=0.005) for _ in range(2))
    assert not second.answers_at_once
    first.table()
    assert second.answers_at_once


def test_a_solution_with_locks_gives_its_own_tables_and_no_advice():
    game = dudo.Game((1, 1), faces=3)
    advisor = dudo.Advisor(game, dudo.solve(game, iterations=200, locks={(): "1x3"}))
    opening = advisor.table()
    assert opening.probabilities[:, opening.moves.index("1x3")].tolist() == [1, 1, 1]
    assert advisor.worst_case is None
    with pytest.raises(dudo.DudoError, match="whole round"):
        advisor.advise("2")


@pytest.mark.slow
@BOTH
def test_risk_buys_more_from_the_opponent(rules):
    game = dudo.Game((1, 1), rules, 4)
    stored, timid = dudo.solve(game, target=1e-4), dudo.Style(bluffs=0, calls=0.6)

    def winnings(policy):
        return sum(dudo.evaluate(game, [policy, timid][::way]).values[seat] for seat, way in enumerate((1, -1))) / 2

    safe, bold = (winnings(dudo.Advisor(game, stored, timid, risk)) for risk in (0, 0.1))
    assert winnings(stored) - 1e-3 < safe < bold - 0.02


@pytest.mark.slow
@BOTH
def test_a_large_duel_that_the_tablebase_lacks_is_solved_with_some_weight_on_people_and_measured_exactly(rules):
    game, reports = dudo.Game((6, 2), rules), []
    advisor = dudo.Advisor(game, seconds=0.5, progress=reports.append)
    exploitability = dudo.evaluate(game, advisor.solution.strategy).exploitability
    assert advisor.worst_case == pytest.approx(exploitability + 0.0019)
    assert reports[-1].exploitability == pytest.approx(exploitability)
    assert advisor.table().source == "solved"
    low_opening = advisor.table(["1x2"])
    assert low_opening.probabilities[:, low_opening.moves.index("call")].max() == 0


def test_an_advisor_and_advise_agree():
    for game in dudo.Game((2, 1), faces=3), dudo.Game((2, 1, 2), "pacos", 3):
        advisor, history = dudo.Advisor(game), ["1x2", "2x2", "2x3"][: game.seats]
        table = advisor.table(history)
        assert table.values.shape == table.probabilities.shape
        assert [row.sum() for row in table.ranges] == pytest.approx([1] * game.seats)
        assert (advisor.worst_case is None) == (game.seats > 2)
        for hand, probabilities, values in zip(table.hands, table.probabilities, table.values, strict=True):
            advice = dudo.advise(game, hand, history)
            assert advice == advisor.advise(hand, history)
            listed = {each.move: (each.probability, each.value) for each in advice.moves}
            assert listed == dict(zip(table.moves, zip(probabilities, values, strict=True), strict=True))


def test_the_equilibrium_is_stored_play_only_where_that_is_real():
    game = dudo.Game((1, 1, 1), faces=3)
    stored = dudo.solve(game, target=1e-3)
    advisor = dudo.Advisor(game, stored, against="equilibrium")
    opening, solved = advisor.table(), stored.strategy.table()
    played = opening.probabilities[:, [opening.moves.index(move) for move in solved.moves]]
    assert (opening.source, played) == ("solved", pytest.approx(solved.probabilities, abs=5e-3))
    made = {move for move, chance in zip(solved.moves, solved.probabilities.max(axis=0), strict=True) if chance > 1e-4}
    never = next(move for move in game.legal_moves([]) if move not in made)
    assert advisor.table([never]).source == dudo.Advisor(game, stored).table().source == "re-solved"


def run_of(face, first, last):
    return [f"{quantity}x{face}" for quantity in range(first, last + 1)]


@BOTH
@pytest.mark.parametrize(
    ("dice", "hand", "bids"),
    [
        *((SIX, "22456", run_of(3, 8, last)) for last in range(13, 17)),
        ((5,) * 4, "22356", run_of(4, 5, 9)),
        ((5,) * 3, "23344", run_of(6, 3, 8)),
    ],
)
def test_nobody_is_talked_into_a_hopeless_bid_by_routine_raises(dice, hand, bids, rules):
    best = dudo.advise(dudo.Game(dice, rules), hand, bids).moves[0]
    assert (best.move, best.probability) == ("call", 1)


@BOTH
def test_more_matching_dice_never_make_a_bid_less_safe(rules):
    advisor, hands = dudo.Advisor(dudo.Game(SIX, rules)), ["22456", "23456", "13456", "13356", "11336", "11333"]
    answers = (advisor.advise(hand, run_of(3, 8, 10), move="11x3") for hand in hands)
    priced = [next(each for each in advice.moves if each.move == "11x3") for advice in answers]
    assert [each.held for each in priced] == list(range(6))
    assert [each.bluff for each in priced] == [True, True, False, False, False, False]
    for field in ("win", "value", "if_called"):
        assert (np.diff([each[field] for each in priced]) > 0).all()


@BOTH
def test_after_an_ordinary_opening_a_strong_hand_raises(rules):
    advice = dudo.advise(dudo.Game(SIX, rules), "11444", ["9x4"])
    assert next(each for each in advice.moves if each.move == "call").probability == 0
    assert advice.moves[0].win > 0.8


@BOTH
def test_a_jump_that_only_a_strong_hand_would_make_is_solved(rules):
    advice = dudo.advise(dudo.Game((4, 2, 5), rules), "15556", "3x2 4x2")
    assert "5x5" in [each.move for each in advice.moves if not each.estimated]
    assert "five 5s" in str(advice)


def test_a_style_changes_what_a_bid_says():
    game = dudo.Game((5, 5, 5))
    fives = np.isin(game.hands(0), (1, 5)).sum(axis=1)
    styles = "never-bluffs", "people", ["wild", "me", "people"]
    held = [dudo.Advisor(game, against=style).table(["5x5"]).ranges[0] @ fives for style in styles]
    assert held[0] > held[1] > held[2] > 5 / 3


def test_any_policy_can_be_the_opponent():
    def bids_what_it_holds(history):
        moves = game.legal_moves(history)
        chosen = [next((move for move in moves if move.face == max(hand[0], 2)), "call") for hand in game.hands(0)]
        return SimpleNamespace(hands=game.hands(0), moves=moves, probabilities=np.equal.outer(chosen, moves))

    game = dudo.Game((1, 1, 1), faces=4)
    table = dudo.Advisor(game, against=SimpleNamespace(table=bids_what_it_holds)).table(["1x4"])
    assert table.ranges[0] == pytest.approx([0, 0, 0, 1], abs=0.01)


def test_an_answer_lists_the_natural_moves_and_the_named_one_and_says_why():
    game = dudo.Game((5, 5, 5), "perudo")
    advice = dudo.advise(game, "22456", "4x3 5x3", move="twelve 6s")
    listed, text = {each.move: each for each in advice.moves}, str(advice)
    natural = {"3x1", "6x2", "6x3", "5x4", "5x5", "5x6", "call", "exact"}
    assert {move for move, each in listed.items() if each.natural} == natural
    assert all(move in text for move in [*natural, "12x6", "Why: "])
    assert (listed["12x6"].estimated, listed["12x6"].within_noise, listed["12x6"].bluff) == (True, False, True)
    assert listed["12x6"].win < 0.1
    assert advice.moves[0].loss < 0.05
    assert "proof does not cover" in " ".join(text.split())
