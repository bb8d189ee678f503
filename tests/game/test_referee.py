"""The public referee."""

from collections import Counter

import numpy as np
import pytest

from dudo import DudoError, Game, Referee
from dudo._game.rules import PRESETS
from dudo._play.notes import parse_notes


def played_at_random(game, seed):
    referee, rng = Referee(game, seed=seed), np.random.default_rng(seed)
    while referee.winner is None:
        legal = referee.game.legal_moves(referee.history)
        referee.move(str(rng.choice(legal[:3] + [move for move in legal[3:] if not move.is_bid])))
    return referee


@pytest.mark.parametrize("rules", PRESETS)
def test_matches_are_settled_by_the_dice(rules):
    for seats in range(2, 6):
        referee = played_at_random(Game((3,) * seats, rules), seed=seats)
        held = dict.fromkeys(referee.dice, 3)
        for played in referee.rounds:
            assert [len(hand) for hand in played.hands] == [held[name] for name in played.names]
            wild = None if played.game.palifico else {"ones": 1, "highest": 6, "none": None}[played.game.rules.wild]
            bid, shown = played.history[-2], Counter(face for hand in played.hands for face in hand)
            assert played.count == sum(shown[face] for face in {bid.face, wild})
            if played.history[-1] == "call":
                assert played.changes[played.caller - (played.count < bid.quantity)] < 0
            held |= {name: held[name] + change for name, change in zip(played.names, played.changes, strict=True)}
            assert max(held.values()) <= 3
        assert held == referee.dice
        assert [name for name, dice in held.items() if dice] == [referee.winner]


def test_the_roll_off_is_fair_and_a_seed_repeats_the_dice():
    game = Game((1, 1, 1))
    openers = Counter(Referee(game, seed=seed).turn for seed in range(900))
    assert all(abs(openers[name] - 300) < 50 for name in "ABC")  # 3.5 standard deviations
    assert played_at_random(game, 1).rounds == played_at_random(game, 1).rounds != played_at_random(game, 2).rounds


def test_an_untidy_evening_with_real_dice():
    referee = Referee(Game((2, 2, 2, 2), "perudo"), ["Ana", "Ben", "Cy", "Di"], opener="Ben")
    referee.deal({"Ana": "13", "Ben": (2, 4), "Cy": "two 3s", "Di": "56"})
    assert referee.move("two 3s") is None
    first = referee.move("dudo", "Ana")
    assert (first.count, first.changes, first.out_of_turn) == (4, (0, 0, 0, -1), True)
    assert (referee.game.palifico, referee.names) == (True, ("Ana", "Ben", "Cy", "Di"))

    referee.move("one 1")
    referee.leave("Cy")
    assert (referee.game.palifico, referee.turn, referee.history) == (True, "Ana", ())
    referee.deal({"Ana": "1", "Ben": "22", "Di": "33"})
    referee.move("one 4")
    referee.move("call")
    assert (referee.dice, referee.turn) == ({"Ana": 0, "Ben": 2, "Cy": 0, "Di": 2}, "Ben")
    assert list(parse_notes(referee.notes()).rounds) == referee.rounds

    referee.leave("Ben")
    assert referee.winner == "Di"
    with pytest.raises(DudoError, match="the match is over: Di has won"):
        referee.move("one 2")


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda referee: referee.move("1x2"), "1x2 is illegal after 1x3"),
        (lambda referee: referee.move("2x3", "C"), "C bids out of turn: it is the turn of B"),
        (lambda referee: referee.move("call", "A"), "their own bid"),
        (lambda referee: referee.move("calza"), "no calza"),
        (lambda referee: referee.move("call", "Zed"), "'Zed' is not in this round"),
        (lambda referee: referee.move("banana"), "cannot read"),
        (lambda referee: referee.deal({"A": "66", "B": "666"}), "B shows 3 dice, but holds 2"),
        (lambda referee: referee.deal(["66"]), "by name"),
        (lambda referee: referee.leave(0), "0 is not in this round"),
    ],
)
def test_a_refusal_changes_nothing(act, message):
    referee = Referee(Game((2, 2, 2)), seed=0, opener="A")
    referee.move("1x3")
    before = dict(referee.hands), referee.history, referee.turn, referee.dice
    with pytest.raises(DudoError, match=message):
        act(referee)
    assert (referee.hands, referee.history, referee.turn, referee.dice) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": "AB"}, "as a list"),
        ({"names": ["A"]}, "for 2 players"),
        ({"names": ["A", "A"]}, "two players are called 'A'"),
        ({"names": ["A", "B\nC"]}, "on one line"),
        ({"names": ["A", 7]}, "not 7"),
        ({"seed": -1}, "seed"),
        ({"opener": "Z"}, "'Z' is not in"),
        ({"game": (5, 5)}, "dudo.Game"),
    ],
)
def test_bad_referees(options, message):
    with pytest.raises(DudoError, match=message):
        Referee(**{"game": Game((1, 1))} | options)
