"""Which bids are legal, who pays, and what a player is told about an illegal move."""

import copy
import itertools
import pickle
import re

import numpy as np
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import reference
from dudo import DudoError, Game, Rules
from dudo._game.game import bidding_of, deal_of, dice_changes_of, hand_index, trace
from dudo._game.odds import chance_true, ending_values
from dudo._game.rules import CHOICES, PRESETS, own_name
from small_games import game_of, rounds

LARGE = [((5, 5), 6), ((5, 5, 5), 6), ((1, 4, 2, 3), 5), ((1, 5, 5, 5, 5, 5), 6), ((3, 2), 20), ((4, 4), 2)]


@st.composite
def house_rules(draw):
    try:
        return Rules(**{name: draw(st.sampled_from(choices[:30])) for name, choices in CHOICES.items()})
    except DudoError:
        reject()


def draw_bids(data, game):
    """A legal history. Small raises come first, so that it tends to be long."""
    history = []
    for pick in data.draw(st.lists(st.integers(0, 8), max_size=14)):
        if bids := [move for move in game.legal_moves(history) if move.is_bid]:
            history.append(bids[pick % len(bids)])
    return history


@pytest.mark.parametrize(
    ("rules", "history", "legal", "illegal"),
    [
        ("pacos", "2x3", "3x3 2x5 4x5 1x1", "3x2 2x3 1x6"),
        ("pacos", "3x5", "2x1", "1x1"),
        ("pacos", "3x5 2x1", "3x1 4x2 4x6", "3x6 2x1"),
        ("pacos", "3x5 2x1 4x2", "3x1", "2x1"),
        ("dudo", "5x4", "5x6 6x2 6x3 7x2 3x1", "5x3 4x6 2x1"),
        ("dudo", "4x3", "2x1", "1x1"),
        ("dudo", "4x3 2x1", "3x1 5x2", "4x6"),
        ("dudo", "", "1x2 15x6", "1x1 16x2 1x7 call"),
        ("bluff", "3x5", "2x6 4x1", "1x6"),
        ("bluff", "4x1", "3x6", "2x6"),
        ("bluff", "2x6", "4x1 3x6", "3x5"),
    ],
)
def test_worked_examples_on_fifteen_dice(rules, history, legal, illegal):
    game = Game((5, 5, 5), rules)
    moves = set(game.legal_moves(history))
    assert moves >= set(legal.split())
    for move in illegal.split():
        assert move not in moves
        with pytest.raises(DudoError, match=f"^{move} is illegal"):
            game.legal_moves(f"{history} {move}")


@pytest.mark.parametrize(
    ("bid", "hands", "payoffs"),
    [("5x4", ["44123", "41566"], [1, -1]), ("4x5", ["55234", "52366"], [-1, 1])],
)
def test_worked_showdowns(bid, hands, payoffs):
    game = Game((5, 5))
    held = [hand_index(game, seat, hand) for seat, hand in enumerate(hands)]
    certain = [np.eye(252)[hand] for hand in held]
    _, state = trace(game, [bid])
    assert [ending_values(game, 0, state, 0, seat, certain)[held[seat]] for seat in (0, 1)] == payoffs


@pytest.mark.parametrize(
    ("rules", "dice", "histories"),
    [("dudo", (1, 1), 4_093), ("dudo", (2, 1), 262_013), ("pacos", (1, 1), 12_607), ("pacos", (2, 1), 150_013)],
)
def test_number_of_histories(rules, dice, histories):
    """The counts come from a separate C++ enumeration."""
    assert bidding_of(Game(dice, rules)).count_histories() == histories


def test_the_reference_knows_every_preset():
    assert tuple(PRESETS) == reference.PRESETS


@pytest.mark.parametrize("preset", PRESETS)
@given(data=st.data())
def test_legal_moves_match_the_reference(preset, data):
    round_ = data.draw(rounds(LARGE, [preset]))
    game = game_of(round_)
    history = draw_bids(data, game)
    expected = round_.moves([reference.untext(bid) for bid in history])
    assert game.legal_moves(history) == [reference.text(move) for move in expected]
    assert game.to_move(history) == len(history) % round_.seats


@given(rounds(), st.data())
def test_showdown_odds_match_the_reference(round_, data):
    game = game_of(round_)
    history = draw_bids(data, game) or game.legal_moves()[:1]
    bids = [reference.untext(bid) for bid in history]
    seat = data.draw(st.integers(0, game.seats - 1))
    for ending, name in enumerate(move for move in round_.moves(bids) if isinstance(move, str)):
        expected = dict.fromkeys(round_.hands(seat), 0.0)
        for deal, chance in round_.deals().items():
            expected[deal[seat]] += chance * round_.payoff(seat, deal, bids, name)
        found = ending_values(game, (len(bids) - 1) % game.seats, trace(game, history)[1], ending, seat)
        assert list(game.hands(seat)) == list(expected)
        assert found * deal_of(game, seat).prior == pytest.approx(list(expected.values()), abs=1e-12)


def test_chance_that_a_bid_holds():
    game = Game((1, 2))
    # Each of the other two dice is a 4 or a wild 1 a third of the time.
    _, state = trace(game, "2x4")
    assert chance_true(game, 0, state) == pytest.approx([5 / 9, 1 / 9, 1 / 9, 5 / 9, 1 / 9, 1 / 9])


@given(house_rules(), st.sampled_from([((1, 1), 2), ((2, 1), 3), ((5, 4), 6), ((5, 5, 4), 4), ((2, 2), 9)]))
def test_every_round_opens_and_ends(rules, size):
    bidding = bidding_of(Game(size[0], rules, size[1]))
    states, bids = np.nonzero(bidding.next_state >= 0)
    following = bidding.next_state[states, bids]
    assert (bidding.next_state[0] >= 0).any()
    assert (following > states).all()
    assert (bidding.standing[following] == bids).all()
    assert set(following) == set(range(1, len(bidding.standing))) or len(bidding.raising.rights) > 1


@given(house_rules(), st.data())
@pytest.mark.slow
def test_an_illegal_bid_names_its_rule_and_the_lowest_legal_bids(rules, data):
    game = Game((3, 3), rules, faces=4)
    history = draw_bids(data, game)
    legal = [move for move in game.legal_moves(history) if move.is_bid]
    lowest = {min((bid for bid in legal if bid.face == other.face), key=lambda bid: bid.quantity) for other in legal}
    for quantity, face in itertools.product(range(1, 7), range(1, 5)):
        if f"{quantity}x{face}" not in legal:
            with pytest.raises(DudoError) as refusal:
                game.to_move([*history, f"{quantity}x{face}"])
            why, instead = str(refusal.value).split(";")
            cited = re.search(r"\((?:house rules, field (\w+)|([\w-]+) rules)\)", why)
            assert cited[1] in CHOICES if own_name(rules) == "house" else cited[2] == own_name(rules)
            assert set(re.findall(r"\d+x\d+", instead)) == lowest


@pytest.mark.parametrize(
    ("game", "history", "message"),
    [
        (Game("5v5"), "1x1", "may not open on the wild face"),
        (Game("5v5"), "3x4 3x3", "a lower face needs a higher quantity"),
        (Game("5v5"), "3x4 2x1 4x6", "twice the quantity plus one"),
        (Game("5v5", "pacos"), "3x4 4x3", "the face may not go down"),
        (Game("5v5", "pacos"), "3x5 2x1 4x2 2x1", "must exceed the earlier 2x1"),
        (Game("1v1"), "3x4", "only 2 dice on the table"),
        (Game("1v1"), "1x7", "faces 1 to 6"),
        (Game("1v1"), "call", "the opener must bid"),
        (Game("1v1"), "1x4 call", "already ended"),
        (Game("1v1"), "1x4 call 2x4", "already ended"),
        (Game("1v1v1"), "1x4 exact", "dudo rules have no calza"),
        (Game("2v2", "perudo"), "1x4 exact", "calza is not allowed with two players"),
        (Game("1v2v2", "perudo", palifico=True), "1x4 exact", "calza is not allowed in a palifico round"),
        (Game("1v2v2", "perudo", palifico=True), "1x1 2x4", "face cannot change in a palifico round.*bid is 2x1"),
    ],
)
def test_refusals_say_why(game, history, message):
    with pytest.raises(DudoError, match=message):
        game.to_move(history)


def test_an_ended_round_has_no_moves():
    assert Game("2v2v2", "perudo").legal_moves("1x4 exact") == []


@pytest.mark.parametrize(
    ("rules", "dice", "ending", "surplus", "changes"),
    [
        ("bluff", (2, 4), 0, -3, [-2, 0]),
        ("bluff", (2, 4), 0, 3, [0, -3]),
        ("bluff", (2, 4, 1), 0, 0, [0, -1, -1]),
        ("perudo", (3, 4, 3), 1, 0, [0, 1, 0]),
        ("perudo", (3, 5, 3), 1, 0, [0, 0, 0]),
        ("perudo", (3, 5, 3), 1, 1, [0, -1, 0]),
    ],
)
def test_dice_change_only_within_what_a_seat_can_hold(rules, dice, ending, surplus, changes):
    assert dice_changes_of(Game(dice, rules))[0, ending, surplus + sum(dice)].tolist() == changes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"dice": ()}, "no dice"),
        ({"dice": (5,)}, "at least two players"),
        ({"dice": 5}, "for each seat"),
        ({"dice": (1.5, 1)}, "whole number"),
        ({"dice": (2, 0, 1)}, "seat 1 has 0 dice"),
        ({"dice": (1,) * 9}, "at most 8 players, not 9: the dice"),
        ({"dice": (10**9, 1)}, "at most 60 dice"),
        ({"dice": (6, 1), "faces": 20}, "limit is 50,000"),
        ({"faces": 1}, "from 2 to 20"),
        ({"faces": 21}, "from 2 to 20"),
        ({"faces": 6.5}, "from 2 to 20"),
        ({"rules": "poker"}, "unknown preset 'poker': choose from dudo, pacos"),
        ({"rules": None}, "unknown preset"),
        ({"palifico": True}, "dudo rules have no palifico"),
        ({"palifico": True, "rules": "perudo"}, "three or more players"),
        ({"palifico": True, "rules": "perudo", "dice": (2, 2, 2)}, "no seat has one die"),
    ],
)
def test_impossible_games_are_refused(arguments, message):
    with pytest.raises(DudoError, match=message):
        Game(**({"dice": (1, 1)} | arguments))


def test_a_game_is_a_value():
    game = Game("1v2v2", "Perudo", 4, palifico=True)
    game.legal_moves()
    assert len({game, pickle.loads(pickle.dumps(game)), copy.deepcopy(game), eval(repr(game))}) == 1
    assert game == Game(np.array([1, 2, 2]), Rules(palifico=True, calza=True), 4, True)
    with pytest.raises(AttributeError):
        game.faces = 6
