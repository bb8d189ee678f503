"""Solving a spot against modelled opponents, on the hands that their bids suggest."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from dudo._advice.choices import natural_moves
from dudo._advice.opponents import Opponents
from dudo._game.game import bidding_of, deal_of
from dudo._game.odds import Floats
from dudo._game.situation import Situation
from dudo._opponents.habits import own_chances
from dudo._policy.automaton import Model
from dudo._solve.subgame import Subgame

if TYPE_CHECKING:
    from dudo._exploit.resolve import Resolved

_DUEL_ITERATIONS, _TABLE_ITERATIONS = 200, 25  # at most. Among fixed models the best moves soon show.
_COARSENESS = 10.0  # of a duel's tree. Lower considers more moves, and trains each of them less.
_WORTH_A_JUMP = 0.3, 0.95  # A bid above the lowest is considered if a fair roll gives it such a chance.
_MOST_JUMPS = 3  # on one face
_SAFE, _STRONG_HANDS = 0.85, 0.02  # a higher bid is considered too, if this share of the hands find it so safe


def solve_spot(
    situation: Situation,
    opponents: Opponents,
    payoffs: Floats | None,
    work: float,
    own_range: Floats | None = None,
    value_bounds: Floats | None = None,
    moves: Iterable[int] = (),
) -> Resolved:
    """Each seat is its model with some chance, for the rest of the round, and otherwise a solver.

    In a duel the mover is all solver, with the hands `own_range` if they are known, and holds the opponent to
    `value_bounds`. `moves` are ids to consider besides the natural ones.
    """
    from dudo._exploit.resolve import resolve

    game, mover, ranges = situation.game, situation.seat, list(opponents.ranges(situation))
    duel = game.seats == 2
    shares = [opponents.share(seat, mover) for seat in range(game.seats)]
    if duel:
        shares[mover] = 0.0
        ranges[mover] = ranges[mover] if own_range is None else own_range
    natural = [bidding_of(game).ids[move] for move in natural_moves(situation)]
    first = tuple(dict.fromkeys([*natural, *_jumps(situation), *moves]))
    automaton = opponents.of_spot(situation, first)
    subgame = Subgame(
        game,
        payoffs,
        ranges=[row * (1 - share) for row, share in zip(ranges, shares, strict=True)],
        turn=(situation.state, mover),
        model=Model(automaton, [row * share for row, share in zip(ranges, shares, strict=True)]),
        hero=mover if duel else None,
        value_bounds=value_bounds,
    )
    return resolve(subgame, work, _DUEL_ITERATIONS if duel else _TABLE_ITERATIONS, first, _COARSENESS)


def _jumps(situation: Situation) -> list[int]:
    """On each face, the highest bids that are believable, and any that a strong hand finds safe.

    A duel's tree finds its own.
    """
    game, bidding = situation.game, bidding_of(situation.game)
    bids = np.flatnonzero(bidding.next_state[situation.state] >= 0)
    if game.seats == 2 or not len(bids):
        return []
    chances = own_chances(game, situation.seat, bidding.next_state[situation.state, bids])
    prior = deal_of(game, situation.seat).prior
    fair = chances @ prior
    believable = bids[(fair >= _WORTH_A_JUMP[0]) & (fair <= _WORTH_A_JUMP[1])]
    by_face = (believable[bidding.face[believable] == face + 1] for face in range(game.faces))
    for_strong_hands = bids[(fair < _WORTH_A_JUMP[0]) & ((chances >= _SAFE) @ prior >= _STRONG_HANDS)]
    return [*(bid for on_face in by_face for bid in on_face[-_MOST_JUMPS:].tolist()), *for_strong_hands.tolist()]
