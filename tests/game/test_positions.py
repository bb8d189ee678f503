"""From one round of a match to the next: dice, openers, eliminations and palifico."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reference
from dudo import Game, Rules
from dudo._game.game import trace
from dudo._game.moves import ENDINGS
from dudo._game.odds import count_dice
from dudo._game.position import Position, match_rules
from small_games import houses

CALL, EXACT = 0, 1
FACES = 3


def play_round(game, round_, rng):
    """Random legal moves. Returns the bids and the ending."""
    history = []
    while not history or history[-1].is_bid:
        assert game.to_move(history) == len(history) % game.seats
        moves = game.legal_moves(history)
        assert moves == [reference.text(move) for move in round_.moves([reference.untext(bid) for bid in history])]
        history.append(rng.choice(moves[:4] + [move for move in moves if not move.is_bid]))
    return [reference.untext(bid) for bid in history[:-1]], history[-1]


@pytest.mark.parametrize("preset", ["dudo", "pacos", "perudo", "bluff"])
@settings(max_examples=40)
@given(dice=st.lists(st.integers(1, 3), min_size=2, max_size=8), house=st.just(()) | houses(), seed=st.integers(0, 999))
@pytest.mark.slow
def test_random_matches_follow_the_rules(preset, dice, house, seed):
    rng, start = random.Random(seed), max(dice)
    rules = match_rules(Game(dice, Rules.preset(preset, **dict(house))))
    house += (("starting_total", sum(dice)),)
    position = Position(tuple(dice), opener=rng.randrange(len(dice)))
    opener, palifico = position.opener, False
    been_on_one = {chair for chair, held in enumerate(dice) if held == 1}

    while sum(held > 0 for held in dice) > 1:
        clockwise = [*range(opener, len(dice)), *range(opener)]
        chairs = [chair for chair in clockwise if dice[chair]]
        game = position.game(rules, FACES)
        assert position.winner is None
        assert list(position.chairs) == chairs
        assert (game.dice, game.palifico) == (tuple(dice[chair] for chair in chairs), palifico)

        round_ = reference.Round(game.dice, preset, FACES, palifico, house)
        deal = [[rng.randint(1, FACES) for _ in range(held)] for held in game.dice]
        bids, ending = play_round(game, round_, rng)
        surplus = count_dice(game, trace(game, map(reference.text, bids))[1], deal) - bids[-1][0]
        bidder, speaker = (len(bids) - 1) % game.seats, len(bids) % game.seats
        position = position.after(rules, bidder, ENDINGS.index(ending), surplus)

        for chair, change in zip(chairs, round_.dice_changes(deal, bids, ending, start), strict=True):
            dice[chair] += change
        assert list(position.dice) == dice
        winner, loser = (bidder, speaker) if surplus >= 0 else (speaker, bidder)
        opener = chairs[speaker if ending == "exact" else winner if preset == "bluff" else loser]
        on_one = {chair for chair, held in enumerate(dice) if held == 1}
        enough_players = sum(held > 0 for held in dice) > 2 or round_.rule("palifico_with_two")
        palifico = round_.rule("palifico") and bool(on_one - been_on_one) and enough_players
        if palifico:
            opener = min(on_one - been_on_one, key=lambda chair: (chair - opener) % len(dice))
        been_on_one |= on_one

    assert [chair for chair, held in enumerate(dice) if held] == [position.winner]


def test_a_player_has_one_palifico_round_in_a_match():
    perudo = Rules.preset("perudo")
    first = Position((2, 2, 2)).after(perudo, 0, CALL, 0)
    assert (first.dice, first.opener, first.palifico) == ((2, 1, 2), 1, True)

    second = first.after(perudo, 0, CALL, 0)
    assert (second.dice, second.opener, second.palifico) == ((2, 1, 1), 2, True)

    regained = Position((2, 1, 2), had_palifico=first.had_palifico).after(perudo, 0, EXACT, 0)
    dropped_again = regained.after(perudo, 0, CALL, -1)
    assert regained.dice == (2, 2, 2)
    assert (dropped_again.dice, dropped_again.palifico) == ((2, 1, 2), False)


def test_the_next_live_player_opens_for_a_loser_who_is_out():
    position = Position((2, 3, 1, 0), opener=1).after(Rules(), 0, CALL, 2)
    assert (position.dice, position.chairs) == ((2, 3, 0, 0), (0, 1))
