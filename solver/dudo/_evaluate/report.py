"""What `evaluate` returns: a report, its best responses and its leaks."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._evaluate.bounds import BoundedEvaluation, payoff_range
from dudo._evaluate.exact import ExactEvaluation
from dudo._game.game import bidding_of, payoffs_of, trace
from dudo._game.moves import Move
from dudo._game.notation import History
from dudo._opponents.checked import Bids, describe_turn
from dudo._policy.solution import two_player_bounds
from dudo._policy.subgame_strategy import free_hands, table_with_lock
from dudo._policy.table import Table
from dudo._solve.givens import check_givens

Evaluation = ExactEvaluation | BoundedEvaluation
_NEEDS_MORE = "was not found exactly within {queries:,} queries: read {instead}, or raise the budget"

_MOST_LEAKS = 20
_MOST_HISTORIES = 3000  # searched for leaks. Each takes a best response. More would find leaks at rarer decisions.
_LEAST_COST = 1e-12  # Anything less is rounding.


class Report:
    """What `evaluate` found. The bounds are always there, and proved. A figure that is not known exactly raises.

    Attributes:
        game: The game that was evaluated.
        exact: Whether the policy was asked at every history that matters, so that the bounds meet.
        queries: At how many histories it was asked. A `Strategy` is read directly.
        seats: The seats whose best responses were worked out.
    """

    def __init__(
        self, figures: Evaluation, seats: Sequence[int], queries: int, with_locks: Evaluation | None = None
    ) -> None:
        self.game, self.exact, self.queries, self.seats = figures.game, figures.exact, queries, tuple(seats)
        self._evaluation, self._everyone = figures, range(self.game.seats)
        self._with_locks = with_locks or figures  # for the move values of a locked solution

    def __repr__(self) -> str:
        if len(self.seats) == self.game.seats and self.exact:
            return f"<Report: value {self.value:.6g}, exploitability {self.exploitability:.3g}>"
        parts = [f"value {describe_bounds(self.value_bounds[0])}"]
        if len(self.seats) == self.game.seats:
            parts.append(f"exploitability {describe_bounds(self.exploitability_bounds)}")
        elif self.seats:
            parts.append(f"gain of seat {self.seats[0]} {describe_bounds(self.gain_bounds[self.seats[0]])}")
        return f"<Report: {', '.join(parts)}>"

    @cached_property
    def value_bounds(self) -> tuple[tuple[float, float], ...]:
        """For each seat, (low, high) around its expected payoff when everyone follows the policy."""
        return tuple(self._evaluation.value(seat) for seat in self._everyone)

    @property
    def gain_bounds(self) -> tuple[tuple[float, float], ...]:
        """For each seat, (low, high) around what it would gain by a best response."""
        return tuple(
            (max(low - most, 0.0), max(high - least, 0.0))
            for (low, high), (least, most) in zip(self._responses(), self.value_bounds, strict=True)
        )

    @property
    def exploitability_bounds(self) -> tuple[float, float]:
        """(low, high) around the exploitability."""
        low, high = (sum(ends) for ends in zip(*self.gain_bounds, strict=True))
        if not self.exact:  # The values sum to zero, so how little is known of each need not widen these bounds.
            least, most = (sum(ends) for ends in zip(*self._responses(), strict=True))
            low, high = max(low, least), min(high, most)
        return low / self.game.seats, high / self.game.seats

    @property
    def values(self) -> tuple[float, ...]:
        """Each seat's expected payoff when everyone follows the policy."""
        if any(low != high for low, high in self.value_bounds):
            raise DudoError("the value " + _NEEDS_MORE.format(queries=self.queries, instead="value_bounds"))
        return tuple(low for low, _ in self.value_bounds)

    @property
    def value(self) -> float:
        """Seat 0's expected payoff when everyone follows the policy."""
        return self.values[0]

    @property
    def gains(self) -> tuple[float, ...]:
        """What each seat would gain by a best response. NaN for a seat that is not among `seats`."""
        self._require_exact("a best response", "exploitability_bounds or gain_bounds")
        return tuple(low if seat in self.seats else math.nan for seat, (low, _) in enumerate(self.gain_bounds))

    @property
    def nash_conv(self) -> float:
        """The sum of `gains`."""
        for seat in self._everyone:
            self._require_seat(seat)
        return sum(self.gains)

    @property
    def exploitability(self) -> float:
        """The mean of `gains`."""
        return self.nash_conv / self.game.seats

    @property
    def bounds(self) -> tuple[float, float]:
        """Proved to contain the true value of a two-player game, for seat 0."""
        if self.exact:
            return two_player_bounds(self.values, [high for _, high in self.gain_bounds])
        return two_player_bounds([0.0] * self.game.seats, [high for _, high in self._responses()])

    @cached_property
    def best_responses(self) -> tuple[BestResponse, ...]:
        """For each of `seats`, a policy that earns its gain. Under a budget, it earns at least the low bound."""
        return tuple(BestResponse(self._evaluation, seat) for seat in self.seats)

    @cached_property
    def leaks(self) -> tuple[Leak, ...]:
        """Up to 20 decisions of `seats`, costliest first, from the 3,000 histories that play reaches most often.

        Unless the report is `exact`, costs and better moves are estimates from the lines that were searched.
        """
        return _find_leaks(self._evaluation, self.seats) if self.seats else ()

    def action_values(self, history: History = (), ranges: Sequence[Any] | None = None) -> Table:
        """The policy's table with a column for every legal move, and with `values` and `ranges`.

        `values[hand, move]` is the mover's expected payoff from that move and a best response after it, which keeps
        the locks of a locked solution. `ranges` replaces what the bids say of each seat's hand with weights of your
        own, as for `solve`.
        """
        game, evaluation, names = self.game, self._with_locks, bidding_of(self.game).moves
        bids = _bids(evaluation, history)
        seat = len(bids) % game.seats
        self._require_exact("a move's value", "leaks")
        self._require_seat(seat)
        assert isinstance(evaluation, ExactEvaluation)
        reach = evaluation.reach(bids)
        if not (chance := math.prod(row.sum() for other, row in enumerate(reach) if other != seat)):
            raise DudoError(f"there are no values {describe_turn(bids)}: the other seats never make those bids")
        if (givens := check_givens(game, (), ranges, None)) and givens.ranges:
            reach, chance, possible = list(givens.ranges), 1.0, reach
            for other in self._everyone:
                if other != seat and reach[other][possible[other] == 0].any():
                    raise DudoError(f"the range of seat {other} has hands with which it never makes those bids")
        values, table = evaluation.move_values(bids, reach), evaluation.table(bids)
        moves = tuple(names[move] for move in values)
        probabilities = np.zeros((len(table.hands), len(moves)))
        probabilities[:, [moves.index(move) for move in table.moves]] = table.probabilities
        matrix = np.column_stack(list(values.values())) / chance
        shares = tuple(row / (row.sum() or 1.0) for row in reach)
        return Table(table.hands, moves, probabilities, table.reached, matrix, shares)

    def _responses(self) -> list[tuple[float, float]]:
        """Bounds on what each seat's best response gets."""
        return [
            self._evaluation.response(seat) if seat in self.seats else (low, payoff_range(self.game, seat)[1])
            for seat, (low, _) in enumerate(self.value_bounds)
        ]

    def _require_exact(self, what: str, instead: str) -> None:
        if not self.exact:
            raise DudoError(f"{what} " + _NEEDS_MORE.format(queries=self.queries, instead=instead))

    def _require_seat(self, seat: int) -> None:
        if seat not in self.seats:
            raise DudoError(f"this needs the best response of seat {seat}: evaluate without seat= or head_to_head=")


class BestResponse:
    """One seat's pure best response, worked out as it is asked for. The other seats play as before.

    Attributes:
        game: The game that was evaluated.
        seat: The seat that responds.
    """

    def __init__(self, figures: Evaluation, seat: int) -> None:
        self.game, self.seat, self._evaluation = figures.game, seat, figures

    def __repr__(self) -> str:
        return f"<BestResponse of seat {self.seat} in {self.game!r}>"

    def table(self, history: History = ()) -> Table:
        """Hands against moves for the seat to move after `history`."""
        bids = _bids(self._evaluation, history)
        is_own = len(bids) % self.game.seats == self.seat
        table = self._best_moves(bids) if is_own else self._evaluation.table(bids)
        return table_with_lock(self.game, table, self._evaluation.locks.get(bids))

    def _best_moves(self, bids: Bids) -> Table:
        hands, bidding = self.game.hands(self.seat), bidding_of(self.game)
        values = self._evaluation.move_values(bids)
        reached = any(row.any() for row in values.values())
        values = values or {bidding.bids if bids else bidding.legal(0)[0]: np.zeros(len(hands))}
        moves = sorted(values, reverse=True)  # so that a tie ends the round sooner
        best = np.array(moves)[np.argmax([values[move] for move in moves], axis=0)]
        chosen = np.unique(best)
        return Table(hands, tuple(bidding.moves[move] for move in chosen), 1.0 * (best[:, None] == chosen), reached)


def describe_bounds(bounds: tuple[float, float], form: str = ".6g") -> str:
    """One figure if the bounds meet, or else both."""
    low, high = bounds
    return f"{low:{form}}" if low == high else f"{low:{form}} to {high:{form}}"


def _bids(evaluation: Evaluation, history: History) -> Bids:
    return tuple(bidding_of(evaluation.game).moves[bid] for bid in trace(evaluation.game, history)[0])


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


def _find_leaks(evaluation: Evaluation, seats: Sequence[int]) -> tuple[Leak, ...]:
    """The costliest decisions of these seats. A locked hand makes no decision.

    A decision's cost is the chance of coming there, times what its moves lose against the best one, with best play
    afterwards. A seat's costs add up to exactly what its best response gains (the performance difference lemma).
    """
    game, locks = evaluation.game, evaluation.locks
    names, stake = bidding_of(game).moves, float(np.ptp(payoffs_of(game)))
    leaks: list[Leak] = []
    for history, chance, play, reach in islice(evaluation.visits(), _MOST_HISTORIES):  # likeliest first
        least = leaks[-1].cost if len(leaks) == _MOST_LEAKS else _LEAST_COST
        if chance * stake <= least:
            break
        seat = len(history) % game.seats
        if seat not in seats or not (values := evaluation.move_values(history)):
            continue
        moves = sorted(values, reverse=True)  # so that a tie ends the round sooner
        matrix = np.array([values[move] for move in moves])
        best = matrix.max(axis=0)
        costs = reach * play.shares * [best - values.get(move, best) for move in play.moves]  # [move, hand]
        by_hand = costs.sum(axis=0) * (free_hands(locks[history]) if history in locks else 1)
        for hand in np.argsort(-by_hand, kind="stable")[:_MOST_LEAKS].tolist():
            if by_hand[hand] > least:
                made, better = names[play.moves[costs[:, hand].argmax()]], names[moves[matrix[:, hand].argmax()]]
                cost, met = float(by_hand[hand]), float(chance * reach[hand] / reach.sum())
                leaks.append(Leak(seat, history, game.hands(seat)[hand], made, better, cost / met, cost))
        leaks = sorted(leaks, key=lambda leak: -leak.cost)[:_MOST_LEAKS]
    return tuple(leaks)
