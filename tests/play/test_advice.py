"""Advice: stored, re-solved and by the odds."""

import json
import math
import pickle
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dudo
from dudo._advice import sources
from dudo._advice.choices import cleaned, natural_moves, with_moves
from dudo._game.game import deal_of, hand_index
from dudo._game.moves import CALL, Move
from dudo._game.notation import describe_move
from dudo._game.rules import PRESETS
from dudo._game.situation import Situation
from dudo._policy.spot import Spot

BRIEFLY = 0.01
SMALL = dudo.Game((2, 1), faces=4)


@pytest.fixture(scope="module")
def solution():
    return dudo.solve(SMALL, target=1e-4)


def mix(advice):
    return {choice.move: choice.probability for choice in advice.moves if choice.probability > 0}


def assert_well_formed(advice, legal):
    assert {choice.move for choice in advice.moves} <= set(legal)
    assert sum(mix(advice).values()) == pytest.approx(1)
    assert all(0 <= choice.win <= 1 and math.isfinite(choice.value) for choice in advice.moves)
    assert min(choice.loss for choice in advice.moves) == 0
    assert json.loads(json.dumps(advice, allow_nan=False)) == advice
    assert advice.source in str(advice)
    for choice in advice.moves:
        assert advice.cost(choice.move) in ((0,) if choice.probability else (0, choice.loss))
        assert ("expected to call" in advice.why_play(choice.move)) == choice.move.is_bid
        assert not choice.move.is_bid or 0 <= advice.call_chance(choice.move) <= 1 + 1e-9


def test_on_the_path_advice_is_the_measured_strategy(solution):
    for history, table, chance in list(solution.decisions(1e-4))[:4]:
        seat = SMALL.to_move(history)
        hand = table.hands[solution.strategy._reach(history)[seat].argmax()]
        advice = dudo.advise(SMALL, hand, history, solution=solution)
        assert (advice.source, advice.exploitability) == ("solved", solution.exploitability), (history, chance)
        for move, probability in solution.strategy.probabilities(hand, history).items():
            assert mix(advice).get(move, 0) == pytest.approx(probability, abs=1e-3)


def test_opening_values_average_to_the_value_of_the_game(solution):
    openings = [dudo.advise(SMALL, hand, solution=solution) for hand in SMALL.hands(0)]
    values = [sum(choice.probability * choice.value for choice in advice.moves) for advice in openings]
    assert deal_of(SMALL, 0).prior @ values == pytest.approx(solution.value, abs=5e-3)
    assert openings[0].bid_true is None
    assert all(choice.win == pytest.approx((1 + choice.value) / 2, abs=1e-3) for choice in openings[0].moves)


def test_fields_are_keys_and_attributes(solution):
    advice = dudo.advise(SMALL, "3", "one 4", solution=solution)
    assert advice["moves"][0]["move"] == advice.moves[0].move
    assert advice["bid_true"]["own_dice"] == advice.bid_true.own_dice == pytest.approx(3 / 4)
    assert advice.bids == [{"seat": 0, "move": "1x4"}]
    assert not hasattr(advice, "nothing")


def test_a_call_is_worth_what_the_bid_and_the_beliefs_say(solution):
    for bids in (["1x4"], ["1x3", "1x4", "2x2"], ["3x2"]):
        advice = dudo.advise(SMALL, "3", bids, solution=solution, seconds=BRIEFLY)
        call = next(choice for choice in advice.moves if choice.move == "call")
        assert call.win == pytest.approx(1 - advice.bid_true.given_bids, abs=1e-3)
        needed = int(bids[-1][0])
        assert sum(advice.bidder_holds.matching[needed:]) == pytest.approx(advice.bid_true.given_bids, abs=1e-6)


def test_a_bid_that_solved_play_never_makes_is_re_solved():
    game = dudo.Game((2, 2), faces=4)
    advice = dudo.advise(game, "23", "4x4", seconds=0.2)
    assert (advice.source, advice.exploitability) == ("re-solved", None)
    assert mix(advice) == {"call": 1}  # two of the four dice are known not to count
    assert f"at most {advice.worst_case:.3g}" in " ".join(str(advice).split())
    assert "bluff" in advice.assumed


@st.composite
def questions(draw):
    dice = draw(st.lists(st.integers(1, 2), min_size=2, max_size=4))
    game = dudo.Game(dice, draw(st.sampled_from(sorted(PRESETS))), draw(st.integers(2, 4)))
    history = []
    for _ in range(draw(st.integers(0, 5))):
        if bids := [move for move in game.legal_moves(history) if move.is_bid]:
            history.append(draw(st.sampled_from(bids[:5])))
    return game, draw(st.sampled_from(game.hands(game.to_move(history)))), history


@pytest.mark.slow
@settings(max_examples=60)
@given(questions(), st.sampled_from([0, BRIEFLY]), st.booleans())
def test_any_legal_history_gets_sound_advice(question, seconds, forgetful):
    game, hand, history = question
    legal = game.legal_moves(history)
    if forgetful and history and not game.rules.wild_bids_must_rise:
        seat = game.to_move(history)
        mine = dudo.Game(game.dice[seat:] + game.dice[:seat], game.rules, game.faces)
        advice = dudo.advise(mine, hand, last_bids=history[-2:], seconds=seconds)
    else:
        advice = dudo.advise(game, hand, history, seconds=seconds)
    assert_well_formed(advice, legal)
    if history and sum(face in (history[-1].face, advice.wild) for face in hand) >= history[-1].quantity:
        assert advice.bid_true == {"own_dice": 1, "given_bids": 1}
        assert ("call" in mix(advice)) == (not any(move.is_bid for move in legal))


@pytest.mark.parametrize("moves", [(CALL,), (Move(2, 3), CALL)])
def test_a_proven_bid_is_not_called_even_if_the_spot_says_so(moves):
    situation = Situation.after(SMALL, ["1x3"])
    calls = np.tile(np.eye(len(moves))[-1], (4, 1))
    fair = tuple(deal_of(SMALL, seat).prior for seat in range(2))
    spot = Spot(1, moves, calls, -np.ones_like(calls), 0 * calls, fair, 1.0, np.ones(4))
    spot = cleaned(situation, with_moves(situation, spot, natural_moves(situation), None), None, share=0.0)
    holding_a_3, holding_a_2 = (spot.probabilities[hand_index(SMALL, 1, hand)] for hand in "32")
    assert holding_a_3[spot.moves.index(CALL)] == 0
    assert holding_a_3.max() == holding_a_2[spot.moves.index(CALL)] == 1


def test_the_same_question_gets_the_same_answer_from_any_cache(tmp_path, monkeypatch):
    answers = []
    for folder in ("first", "first", "second"):
        monkeypatch.setenv("DUDO_CACHE_DIR", str(tmp_path / folder))
        sources._MEMORY.clear()
        games = dudo.Game((3, 2, 2), "pacos"), dudo.Game((3, 1), "pacos")
        questions = [(games[0], ""), (games[0], "1x2 1x3 3x3"), (games[1], "1x2 1x3 2x3 2x4")]
        answers.append([dudo.advise(game, "255", bids, seconds=0.05) for game, bids in questions])
    assert answers[0] == answers[1] == answers[2]


def test_the_reason_is_for_the_move_that_was_drawn(solution):
    openings = (dudo.advise(SMALL, hand, solution=solution) for hand in SMALL.hands(0))
    advice = min(openings, key=lambda each: each.moves[0].probability)
    second = advice.moves[1].move
    assert advice.draw(5) == advice.draw(np.random.default_rng(5))
    assert {advice.draw(seed) for seed in range(60)} <= set(mix(advice))
    assert advice.why == advice.why_play(advice.moves[0].move) != advice.why_play(second)
    text = " ".join(advice.describe(second).split())
    assert re.search(rf"Advice: bid {describe_move(second)}.* drawn at random", text)
    assert advice.why_play(second) in text
    assert "draw a move at random" in str(advice)
    assert pickle.loads(pickle.dumps(advice)).describe(second) == advice.describe(second)
    for bad in (-1, "seven", 0.5):
        with pytest.raises(dudo.DudoError, match="seed"):
            advice.draw(bad)
    with pytest.raises(dudo.DudoError, match="does not list exact"):
        advice.cost("exact")


def test_a_stored_bid_is_called_as_often_as_the_other_seat_calls_it(solution):
    checked = 0
    for history, table, _ in solution.decisions(0.01):
        if history and "call" in table.moves:
            calls = solution.strategy.ranges(history)[len(history) % 2] @ table.probabilities[:, -1]
            advice = dudo.advise(SMALL, SMALL.hands(1 - len(history) % 2)[0], history[:-1], solution=solution)
            assert advice.call_chance(history[-1]) == pytest.approx(calls, abs=0.05)
            checked += 0.05 < calls < 0.95
    assert checked


def test_an_opponent_who_calls_a_lot_is_expected_to():
    game = dudo.Game((3, 3, 3))
    often, seldom = (dudo.advise(game, "235", "3x4", against=style, move="4x5") for style in ("calls-a-lot", "wild"))
    assert often.call_chance("4x5") > seldom.call_chance("4x5") + 0.1
    assert often.call_chance("call") is None


@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_a_played_move_is_no_mistake_and_a_blunder_is(rules):
    advisor = dudo.Advisor(dudo.Game((2, 2), rules))
    for hand in advisor.game.hands(1):
        advice = advisor.advise(hand, "1x2", move="4x3")
        assert {advice.cost(move) for move in mix(advice)} == {0}
        if any(each.probability >= 0.005 and each.loss > advice.noise for each in advice.moves):
            assert "a played move shows a loss because" in str(advice)
    assert advisor.advise("16", "1x2").cost("call") > 0.5


def test_what_is_certain_is_said_to_be_and_a_safe_bid_is_no_bluff():
    advice = dudo.advise(dudo.Game((5, 1, 1)), "12345", "1x2 1x6 2x6")
    assert next(each for each in advice.moves if each.move == "1x1").if_called == 1
    assert "certainly true" in advice.why_play("1x1")
    assert "over 99%" not in advice.why_play("1x1").partition(".")[0]
    opening = dudo.advise(dudo.Game((5, 5)), "22334", seconds=0, move="3x5")
    assert [each.move for each in opening.moves if each.bluff] == ["3x5"]


@pytest.mark.parametrize(
    ("game", "hinted"),
    [
        (dudo.Game((1, 2, 2), "perudo"), True),
        (dudo.Game((1, 2, 2), "perudo", palifico=True), False),
        (dudo.Game((1, 2), "perudo"), False),
        (dudo.Game((2, 1, 2), "perudo"), False),
        (dudo.Game((1, 2, 2)), False),
    ],
)
def test_palifico_is_suggested_where_it_could_be(game, hinted):
    assert ("--palifico" in str(dudo.advise(game, game.hands(0)[0], seconds=0))) == hinted


def test_odds_alone():
    advice = dudo.advise(dudo.Game((5, 5)), "13356", "four 5s", seconds=0)
    at_least_two_of_five = 1 - (2 / 3) ** 5 - 5 * (1 / 3) * (2 / 3) ** 4
    assert (advice.source, advice.exploitability) == ("odds", None)
    assert advice.bid_true.own_dice == pytest.approx(at_least_two_of_five)
    assert mix(advice) == {"2x1": 1}  # one more ace among five dice
    assert advice.moves[0].win == advice.moves[0].if_called == pytest.approx(1 - (5 / 6) ** 5)


@pytest.mark.parametrize("rules", ["dudo", "pacos", "perudo"])
def test_last_bids_may_start_on_ones(rules):
    advice = dudo.advise(dudo.Game((2, 1, 2), rules), "15", last_bids="two aces, 3 aces", seconds=BRIEFLY)
    assert advice.bids == [{"seat": 1, "move": "2x1"}, {"seat": 2, "move": "3x1"}]
    assert (advice.source, advice.seat, advice.bidder_holds.seat) == ("re-solved", 0, 2)
    assert advice.bid_true.own_dice == pytest.approx(3 * (1 / 6) ** 2 * (5 / 6) + (1 / 6) ** 3)


def test_a_plausible_bid_is_partly_believed_and_an_absurd_one_is_not():
    game = dudo.Game((5, 5, 5))
    deal = deal_of(game, 0)

    def fives_held(bid):
        beliefs = dudo.Advisor(game, seconds=0).table([bid]).ranges
        assert beliefs[0].min() > 0
        assert np.array_equal(beliefs[1], deal.prior)
        return beliefs[0] @ deal.matches[4]

    assert 5 / 3 + 0.2 < fives_held("4x5") < 3.5
    assert fives_held("14x5") == pytest.approx(5 / 3, abs=0.01)


@pytest.mark.parametrize(("dice", "payoff"), [((1, 2), "round"), ((1, 1, 1), "match")])
def test_advice_from_a_match(dice, payoff, tmp_path):
    game = dudo.Game(dice, faces=3)
    match = dudo.solve_match(game, iterations=200)
    match.save(tmp_path / "match.npz")
    openings = [dudo.advise(game, hand, solution=tmp_path, against="equilibrium") for hand in game.hands(0)]
    assert {(advice.source, advice.payoff) for advice in openings} == {("solved", payoff)}

    last = dudo.advise(game, "2", last_bids="3x3", solution=match, seconds=BRIEFLY)
    assert (last.source, last.payoff, mix(last)) == ("re-solved", payoff, {"call": 1})
    if payoff == "match":  # The bidder is out, and the caller opens.
        assert last.moves[0].value == pytest.approx(match.win((1, 1))[0], abs=1e-5)
    with pytest.raises(dudo.DudoError, match="never has dice 4,4"):
        dudo.advise(dudo.Game((4, 4), faces=3), "1122", solution=match)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"hand": "123"}, "has 3 dice"),
        ({"hand": "15"}, "faces 1 to 4"),
        ({"history": "2x3 1x4"}, "1x4"),
        ({"history": "1x3 call"}, "already ended"),
        ({"last_bids": "2x3 1x4"}, "1x4"),
        ({"last_bids": "1x1 dudo"}, "already ended"),
        ({"history": "1x2", "last_bids": "1x3"}, "not both"),
        ({"seconds": -1}, "seconds"),
        ({"seconds": math.nan}, "seconds"),
        ({"game": "2v1"}, "dudo.Game"),
        ({"game": dudo.Game((2, 2), faces=4)}, "made for dice 2,1, not 2,2"),
        ({"game": dudo.Game((2, 1), "pacos", 4)}, "made for the dudo rules, not the pacos"),
        ({"game": dudo.Game((2, 1))}, "4 faces, not 6"),
        ({"solution": 7}, "not 7"),
        ({"against": "wyld"}, "did you mean wild.*never-bluffs.*equilibrium"),
        ({"against": "bluffs=2"}, "bluffs must be a number from 0 to 1"),
        ({"against": "lies=0.2"}, "cannot read the style"),
        ({"against": ["wild"] * 3}, "lists 3 for 2 seats"),
        ({"against": 7}, "not a int"),
        ({"risk": -0.1}, "risk must be"),
        ({"risk": 0.1, "game": dudo.Game((2, 1, 1)), "solution": None}, "risk is for two players"),
        ({"risk": 0.1, "last_bids": "1x3"}, "risk needs the whole round"),
        ({"against": "odds", "last_bids": "1x3"}, "takes styles"),
        ({"move": "call"}, "the opener must bid"),
    ],
)
def test_bad_questions(question, cause, solution):
    with pytest.raises(dudo.DudoError, match=cause):
        dudo.advise(**({"game": SMALL, "hand": "12", "solution": solution} | question))
