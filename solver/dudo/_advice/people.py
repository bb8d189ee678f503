"""A table of people as one automaton. It holds every seat in every bidding state, so no search is needed."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
from cachetools import LRUCache, cached

from dudo._game.game import Game, bidding_of
from dudo._opponents.habits import considered_bids, play_by_habits
from dudo._opponents.style import Style
from dudo._policy.automaton import Automaton
from dudo._policy.tree import NONE, padded

_MOST_NUMBERS = 2_000_000  # for one seat
_KEPT_BYTES = 100_000_000


def fits_one_automaton(game: Game) -> bool:
    """False where there are so many hands or states that only the likeliest decisions can be held."""
    return len(bidding_of(game).standing) * 2 * game.faces * _width(game) <= _MOST_NUMBERS


def people_automaton(game: Game, styles: Sequence[Style | None], state: int, mover: int) -> Automaton:
    """Each seat's style, or None for no model, from the turn of `mover` in a bidding state."""
    bidding = bidding_of(game)
    states, following, rows = len(bidding.standing), [], []
    weights = [np.zeros((0, _width(game)), np.float32)]
    firsts: dict[tuple[int, Style], int] = {}  # Seats with the same dice and style share their weights.
    for seat, style in enumerate(styles):
        onward = 1 + (seat + 1) % game.seats * states + bidding.next_state
        following.append(np.where(bidding.next_state == NONE, NONE, onward))
        row = np.full((states, bidding.bids + 2), NONE, np.int32)
        if style is not None:
            row, played = _whole_play(game, seat, style)
            if (key := (game.dice[seat], style)) not in firsts:
                firsts[key] = sum(map(len, weights))
                weights.append(played)
            row = np.where(row == NONE, NONE, row + firsts[key])
        rows.append(row)
    return Automaton(
        np.vstack([following[mover][state], *following]), np.vstack([rows[mover][state], *rows]), np.vstack(weights)
    )


@cached(
    LRUCache(_KEPT_BYTES, lambda play: play[1].nbytes),
    key=lambda game, seat, style: (bidding_of(game), game.dice[seat], style, _width(game)),  # Many tables share one.
    lock=threading.Lock(),
)
def _whole_play(game: Game, seat: int, style: Style) -> tuple[np.ndarray, np.ndarray]:
    """`Automaton.row` and `Automaton.weights` for one seat, with a node for each bidding state."""
    bidding, habits = bidding_of(game), np.array([astuple(style)])
    row, weights = np.full((len(bidding.standing), bidding.bids + 2), NONE, np.int32), []
    for states in np.split(np.arange(len(row)), [1]):  # The opening has many more choices than the rest.
        bids, steps = considered_bids(game, states)
        is_played = np.column_stack([steps > 0, states > 0])
        moves = np.column_stack([bids, np.full(len(states), bidding.bids)])[is_played]
        row[states[np.nonzero(is_played)[0]], moves] = sum(map(len, weights)) + np.arange(len(moves))
        weights.append(play_by_habits(game, seat, habits, states, bids, steps, np.float32)[is_played])
    return row, np.pad(np.vstack(weights), ((0, 0), (0, _width(game) - len(game.hands(seat)))))


def _width(game: Game) -> int:
    return padded(len(game.hands(game.dice.index(max(game.dice)))))
