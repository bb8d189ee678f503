"""The decisions at which a policy gives away most.

A decision's cost is the chance of coming there, times what its moves lose against the best one, with best play
afterwards. A seat's costs add up to exactly what its best response gains (the performance difference lemma).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from dudo._game.game import Game, bidding_of, payoffs_of
from dudo._game.moves import Move
from dudo._opponents.checked import Bids, Play, describe_turn
from dudo._policy.automaton import Decision
from dudo._policy.subgame_strategy import free_hands

_LISTED = 20
_MOST_HISTORIES = 3000  # Each takes a best response. More would find leaks at rarer decisions.
_LEAST_COST = 1e-12  # Anything less is rounding.

# A history that the policies' own play reaches: its chance, the play there, and the mover's reach `[hand]`.
Visit = tuple[Bids, float, Play, np.ndarray]
# For the seat to move after a history, the counterfactual values `[hand]` of some or all legal moves, by id.
MoveValues = Callable[[Bids], dict[int, np.ndarray]]


@dataclass(frozen=True)
class Leak:
    """One hand's decision after one history, and what playing it that way costs.

    Attributes:
        seat: Whose decision it is.
        history: The bids so far.
        hand: The seat's dice.
        move: Of the moves that the policy makes here, the one that costs most.
        better: The move of a best response.
        loss: The payoff lost each time that the decision comes up.
        cost: The payoff lost in an average round: `loss`, times the chance of the history and the hand.
    """

    seat: int
    history: tuple[Move, ...]
    hand: tuple[int, ...]
    move: Move
    better: Move
    loss: float
    cost: float

    def __str__(self) -> str:
        turn = describe_turn(self.history, self.hand)
        costs = f"loses {self.loss:.2g} each time, {self.cost:.2g} a round"
        return f"seat {self.seat} {turn}: {self.better} is better than {self.move} ({costs})"


def find_leaks(
    game: Game, seats: Sequence[int], visits: Iterable[Visit], move_values: MoveValues, locks: Mapping[Bids, Decision]
) -> tuple[Leak, ...]:
    """The costliest decisions of these seats, at which a locked hand has no choice. `visits` come likeliest first."""
    names, stake = bidding_of(game).moves, float(np.ptp(payoffs_of(game)))
    leaks: list[Leak] = []
    for history, chance, play, reach in islice(visits, _MOST_HISTORIES):
        least = leaks[-1].cost if len(leaks) == _LISTED else _LEAST_COST
        if chance * stake <= least:
            break
        seat = len(history) % game.seats
        if seat not in seats or not (values := move_values(history)):
            continue
        moves = sorted(values, reverse=True)  # so that a tie ends the round sooner
        matrix = np.array([values[move] for move in moves])
        best = matrix.max(axis=0)
        costs = reach * play.shares * [best - values.get(move, best) for move in play.moves]  # [move, hand]
        by_hand = costs.sum(axis=0) * (free_hands(locks[history]) if history in locks else 1)
        for hand in np.argsort(-by_hand, kind="stable")[:_LISTED].tolist():
            if by_hand[hand] > least:
                made, better = names[play.moves[costs[:, hand].argmax()]], names[moves[matrix[:, hand].argmax()]]
                cost, met = float(by_hand[hand]), float(chance * reach[hand] / reach.sum())
                leaks.append(Leak(seat, history, game.hands(seat)[hand], made, better, cost / met, cost))
        leaks = sorted(leaks, key=lambda leak: -leak.cost)[:_LISTED]
    return tuple(leaks)
