"""A decision with the reasons for it, and the stored beliefs and move values that give one without Numba."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dudo._game.game import Game, bidding_of, deal_of, dice_changes_of
from dudo._game.moves import Move
from dudo._game.odds import ending_values
from dudo._policy.tree import PolicyTree


@dataclass(frozen=True, eq=False)
class Spot:
    """Play, beliefs and move values at one history. Two-dimensional arrays are `[hand, move]`."""

    seat: int
    moves: tuple[Move, ...]
    probabilities: np.ndarray
    values: np.ndarray  # expected payoff
    wins: np.ndarray  # chance of losing no die
    beliefs: tuple[np.ndarray, ...]  # for each seat, a distribution over its hands
    chance: float  # that the other seats' play comes here
    own_reach: np.ndarray  # for each hand, the chance that its own play comes here
    source: str = "solved"  # or "re-solved", or "odds"
    reason: str | None = None  # why it was re-solved
    # A re-solve that would break the proved worst case is mixed with the play that it replaces. This is that part.
    kept: float = 0.0
    noise: float = 0.0  # gaps between values up to this size may be errors of the solve
    exploitability: float | None = None  # of a re-solve's strategies, if the hands are as `beliefs` say
    estimated: tuple[Move, ...] = ()  # moves whose values come from looking one turn ahead, and not from a solve
    called: Mapping[Move, float] = field(default_factory=dict)  # for some bids, the chance that they are called at once


def keeps_dice(game: Game) -> np.ndarray:
    """Payoffs of 1 for losing no die, and 0 otherwise."""
    return (dice_changes_of(game) >= 0).astype(np.float64)


class ActionValues(NamedTuple):
    """At one seat's likeliest nodes. Each has a row of `values` for each edge, and then one with each seat's reach."""

    nodes: np.ndarray  # [listed], nodes of the policy tree, in order
    place: np.ndarray  # [listed], the first row of each
    values: np.ndarray  # float32 [rows, padded hands], counterfactual
    wins: np.ndarray  # the same, with the payoffs of `keeps_dice`

    def spot(
        self, game: Game, payoffs: np.ndarray | None, seat: int, state: int, policy: PolicyTree, node: int
    ) -> Spot | None:
        """The decision at a node of `policy`, with the call and exact added. None if the node is not listed."""
        index = int(np.searchsorted(self.nodes, node))
        if index == len(self.nodes) or self.nodes[index] != node:
            return None
        bidding, moves, first = bidding_of(game), policy.moves_at(node), int(self.place[index])
        priors = [deal_of(game, each).prior for each in range(game.seats)]
        hands, last = len(priors[seat]), first + len(moves)
        reach = [self.values[last + each, : len(prior)].astype(np.float64) for each, prior in enumerate(priors)]
        chance = float(np.prod([row.sum() for each, row in enumerate(reach) if each != seat]))

        probabilities = dict(zip(moves, policy.shares(node, hands), strict=True))
        values = dict(zip(moves, self.values[first:last, :hands].astype(np.float64) / chance, strict=True))
        wins = dict(zip(moves, self.wins[first:last, :hands].astype(np.float64) / chance, strict=True))
        for move in bidding.legal(state):
            if move >= bidding.bids:  # An ending's value follows from the beliefs, so compact files leave it out.
                ending = (seat - 1) % game.seats, state, move - bidding.bids, seat, reach
                probabilities.setdefault(move, np.zeros(hands))
                values[move] = ending_values(game, *ending, payoffs)
                wins[move] = ending_values(game, *ending, keeps_dice(game))
        moves = sorted(probabilities)
        return Spot(
            seat=seat,
            moves=tuple(bidding.moves[move] for move in moves),
            probabilities=np.array([probabilities[move] for move in moves]).T,
            values=np.array([values[move] for move in moves]).T,
            wins=np.array([wins[move] for move in moves]).T.clip(0, 1),
            beliefs=tuple(row / row.sum() for row in reach),
            chance=chance,
            own_reach=(reach[seat] / priors[seat]).clip(0, 1),
        )
