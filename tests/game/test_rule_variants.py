"""The optional fields of `Rules`: worked examples, and random combinations against the slow reference."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reference
from dudo import DudoError, Game, Rules
from dudo._game.game import bidding_of, dice_changes_of, game_from_dict, trace
from dudo._game.odds import count_dice
from dudo._game.situation import Situation
from small_games import game_of, house_rounds

SIZES = [((5, 5), 6), ((1, 3), 4), ((1, 4, 1, 2), 5), ((2, 1, 2), 3), ((1, 1, 1), 6), ((1, 2, 5, 1, 3, 3, 1, 2), 6)]


def perudo(**changes):
    return Rules.preset("perudo", **changes)


@settings(max_examples=150)
@given(house_rounds(SIZES), st.randoms(use_true_random=True))
@pytest.mark.slow
def test_moves_counts_and_settlements_match_the_reference(round_, rng):
    game, bids = game_of(round_), []
    deal = [[rng.randint(1, game.faces) for _ in range(held)] for held in game.dice]
    while True:
        history, moves = [reference.text(bid) for bid in bids], round_.moves(bids)
        assert game.legal_moves(history) == [reference.text(move) for move in moves]
        for ending, name in enumerate(move for move in moves if isinstance(move, str)):
            surplus = count_dice(game, trace(game, history)[1], deal) - bids[-1][0]
            changes = dice_changes_of(game)[(len(bids) - 1) % game.seats, ending, surplus + sum(game.dice)]
            assert changes.tolist() == round_.dice_changes(deal, bids, name)
        if not (raises := [move for move in moves if not isinstance(move, str)]):
            break
        bids.append(rng.choice(raises[:8]))


@pytest.mark.parametrize(("history", "count"), [("1x2 1x1 3x4", 2), ("1x2 3x4", 3), ("1x2 1x1", 1)])
def test_ones_stop_being_wild_once_bid(history, count):
    game = Game((1, 1, 1), Rules(wild_until_bid=True))
    assert count_dice(game, trace(game, history)[1], [[1], [4], [4]]) == count


@pytest.mark.parametrize(
    ("game", "history", "message"),
    [
        (Game("5v5", Rules(least_opening=3)), "2x6", "at least 3 dice.*field least_opening.*bids are 3x2"),
        (Game("1v1", Rules(least_opening=3)), "1x6", "at least 2 dice"),
        (Game("2v2", perudo(least_opening=2)), "2x4 exact", "field calza_with_two"),
        (Game("1v3v3", perudo(calza_needs_half=True)), "1x4 exact", "half of the 15.*field calza_needs_half"),
        (Game("1v2v1", perudo(palifico_change_face="one-die"), palifico=True), "1x4 2x5", "field palifico_change_face"),
        (Game("1v2v2", perudo(palifico_wild=True), palifico=True), "1x1", "field open_on_wild"),
    ],
)
def test_a_refusal_names_the_field(game, history, message):
    with pytest.raises(DudoError, match=message):
        game.to_move(history)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"least_opening": 0}, "least_opening cannot be 0: choose a whole number from 1 up"),
        ({"calza_reward": "win"}, 'calza_reward cannot be .win.: choose "gain-die" or "others-lose"'),
        ({"palifico_change_face": True}, "palifico_change_face cannot be True"),
        ({"raises": "face-then-quantity", "wild_until_bid": True}, "for ever.*wild_bids_must_rise"),
    ],
)
def test_a_bad_value_names_the_field(fields, message):
    with pytest.raises(DudoError, match=message):
        Rules(**fields)


@pytest.mark.parametrize(("dice", "allowed"), [((1, 3, 3), True), ((3, 1, 3), False), ((3, 2, 3), True)])
@pytest.mark.parametrize("last_bids", ["1x2", "1x2 1x3", "2x1 3x1 7x2"])
def test_the_last_bids_alone_leave_each_seat_its_own_rights(dice, allowed, last_bids):
    game = Game(dice, perudo(calza_needs_half=True))
    situation = Situation.after_last(game, last_bids)
    assert situation.bids == tuple(last_bids.split())
    assert bidding_of(game).may_exact[situation.state] == allowed


def test_a_stored_game_holds_only_the_optional_fields_that_it_sets():
    assert len(Game("2v2").to_dict()["rules"]) == 13
    game = Game("2v2", Rules(least_opening=2))
    assert game.to_dict()["rules"] == Game("2v2").to_dict()["rules"] | {"least_opening": 2}
    assert game_from_dict(game.to_dict()) == game
