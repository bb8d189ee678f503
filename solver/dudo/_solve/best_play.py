"""Move values in a duel with best play afterwards, against the other seat's policy.

A solve's own values assume that a hand goes on by its stored play, which is untrained after a move that the hand never
makes. These do not, so they never price a harmless move as a blunder. They take a best response for each move.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dudo._engine.best_response import BestResponder
from dudo._game.game import bidding_of
from dudo._policy.action_values import ActionValues, keeps_dice
from dudo._policy.tree import NONE, PolicyTree
from dudo._solve.subgame import Subgame

# Equilibria differ, so the opponent of the solve may come where the other policy hardly does. Its values stay there.
_LEAST_SHARE = 0.1


def with_best_play(
    subgame: Subgame, policies: Sequence[PolicyTree], seat: int, stored: ActionValues, leads_there: np.ndarray
) -> ActionValues:
    """`stored`, priced afresh where the other policy comes. `leads_there[node]` marks the lines to its nodes."""
    game, bidding, other = subgame.game, bidding_of(subgame.game), 1 - seat
    own, theirs = policies[seat], policies[other]
    own_hands, hands = len(game.hands(seat)), len(game.hands(other))
    responder = BestResponder(subgame, policies)
    responders = responder, responder.with_payoffs_of(replace(subgame, payoffs=keeps_dice(game)))
    priced = stored._replace(values=stored.values.copy(), wins=stored.wins.copy())
    place_of = dict(zip(stored.nodes.tolist(), stored.place.tolist(), strict=True))

    def price(node: int, their_node: int, state: int, reach: np.ndarray) -> None:
        moves = own.moves_at(node)
        beliefs = priced.values[place_of[node] + len(moves) + other]
        chance = beliefs.sum()
        if reach.sum() < _LEAST_SHARE * chance:
            return
        ranges = np.zeros((2, responder.width))
        ranges[other, :hands] = reach * max(chance / reach.sum(), 1)  # The node stays as likely as it was.
        beliefs[:] = ranges[other]
        for row, move in enumerate(moves, place_of[node]):
            if move < bidding.bids:
                nodes = [_child(theirs, their_node, move) if each == other else NONE for each in range(2)]
                for table, each in zip((priced.values, priced.wins), responders, strict=True):
                    values = each.best_values(seat, nodes, ranges, bidding.next_state.item(state, move), other)
                    table[row, :own_hands] = values[:own_hands]  # The rest is padding, which nothing has set.

    def walk(node: int, their_node: int, state: int, mover: int, reach: np.ndarray) -> None:
        if node == NONE or not leads_there[node] or not reach.any():
            return
        if node in place_of:
            price(node, their_node, state, reach)
        onward = [(move, reach) for move in own.moves_at(node)] if mover == seat else []
        if mover == other and their_node != NONE:
            onward = list(zip(theirs.moves_at(their_node), reach * theirs.shares(their_node, hands), strict=True))
        for move, part in onward:
            if move < bidding.bids:
                after = _child(own, node, move), _child(theirs, their_node, move), bidding.next_state.item(state, move)
                walk(*after, 1 - mover, part)

    walk(0, 0, 0, 0, game.prior(other))
    return priced


def _child(policy: PolicyTree, node: int, move: int) -> int:
    edge = policy.edge(node, move)
    return NONE if edge == NONE else policy.child.item(edge)
