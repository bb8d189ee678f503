"""Rounds among modelled people: the spots that Practise deals, and those that the offline page should hold."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from dudo._game.game import Game, bidding_of, deal_of, wild_of
from dudo._game.moves import Move
from dudo._game.odds import chance_true
from dudo._opponents.style import STYLES, person_at

KINDS = {
    "opening": "Opening",
    "raise": "Raising a safe bid",
    "close": "Call or raise",
    "high": "Facing a high bid",
    "wild": "After a bid on the wild face",
}
_SAFE, _HIGH = 0.7, 0.3  # the standing bid's chance, from the mover's own dice
_ROUNDS_SEARCHED = 40


class Turn(NamedTuple):
    bids: tuple[Move, ...]
    state: int
    hand: int  # a row of the mover's hands


def sample_round(game: Game, rng: np.random.Generator) -> Iterator[Turn]:
    """Each turn of one round, with a named style drawn for every seat."""
    bidding, styles = bidding_of(game), list(STYLES.values())
    people = [person_at(game, styles[style]) for style in rng.integers(len(styles), size=game.seats)]
    priors = [deal_of(game, seat).prior for seat in range(game.seats)]
    hands = [rng.choice(len(prior), p=prior) for prior in priors]
    bids: tuple[Move, ...] = ()
    state = 0
    while True:
        seat = len(bids) % game.seats
        yield Turn(bids, state, hands[seat])
        moves, rows = people[seat].rows(seat, state)
        move = rng.choice(moves, p=rows[:, hands[seat]])
        if move >= bidding.bids:
            return
        bids, state = (*bids, bidding.moves[move]), bidding.next_state.item(state, move)


def deal_spot(game: Game, kind: str, seed: int) -> dict[str, Any]:
    """A turn of one of `KINDS`, or of another if people hardly meet that kind at this table."""
    rng = np.random.default_rng(seed)
    for _ in range(_ROUNDS_SEARCHED):
        turns = [turn for turn in sample_round(game, rng) if not turn.bids or _has_choice(game, turn)]
        if wanted := [turn for turn in turns if _kind_of(game, turn) == kind]:
            turns = wanted
            break
    turn = turns[rng.integers(len(turns))]
    hand = game.hands(len(turn.bids) % game.seats)[turn.hand]
    return {"bids": turn.bids, "hand": hand, "kind": _kind_of(game, turn)}


def _has_choice(game: Game, turn: Turn) -> bool:
    return len(bidding_of(game).legal(turn.state)) > 1


def _kind_of(game: Game, turn: Turn) -> str:
    if not turn.bids:
        return "opening"
    if turn.bids[-1].face == wild_of(game):
        return "wild"
    chance = chance_true(game, len(turn.bids) % game.seats, turn.state)[turn.hand]
    return "raise" if chance >= _SAFE else "close" if chance > _HIGH else "high"
