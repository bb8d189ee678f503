"""What a round's strategy is worth in the match, given what each of its outcomes is worth."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dudo._evaluate.evaluate import evaluate_with
from dudo._policy.strategy import Strategy, trees_of
from dudo._solve.subgame import Subgame

Bounds = tuple[float, float]


class Continuation(NamedTuple):
    """Continuation values: the chances of winning the match after each outcome of a round."""

    win: np.ndarray  # [outcome, seat], when everyone follows the strategies
    low: np.ndarray  # [outcome]: what seat 0 is proved to get at least. Empty with more than two seats.
    high: np.ndarray  # [outcome]: and at most


class Proof(NamedTuple):
    continuation: Continuation  # What the proof assumed.
    gains: np.ndarray  # [seat]: the winning chance that a best response in this one round adds
    bounds: Bounds | None  # On seat 0's chance of winning the match, with two seats.


class BinaryBounds(NamedTuple):
    """Bounds on the chance of an outcome, in a binary round: one with two seats and two outcomes."""

    favoured: int  # The outcome that seat 0 plays for, and seat 1 against.
    low: float  # Seat 0's strategy gets it at least this often,
    high: float  # and seat 1's allows it at most this often.


def drift(before: np.ndarray, after: np.ndarray) -> float:
    """The most that a change of payoffs `[outcome, seat]` can add to the gain from any deviation."""
    return float(np.ptp(after - before, axis=0).max())


def outcome_chances(strategy: Strategy, outcome_at: np.ndarray) -> np.ndarray:
    """The exact chance of each outcome, `[outcome]`, when everyone follows the strategy.

    A seat that is paid 1 for one outcome and 0 for the rest has that outcome's chance as its value. The last seat
    pays the others, and the last outcome has the chance that is left.
    """
    seats, count = strategy.game.seats, int(outcome_at.max()) + 1
    chances = np.zeros(count)
    for first in range(0, count - 1, seats - 1):
        asked = np.arange(first, min(first + seats - 1, count - 1))
        payoffs = np.zeros((count, seats))
        payoffs[asked, asked - first] = 1
        payoffs[asked, -1] = -1
        chances[asked] = evaluate_with(strategy.game, strategy, payoffs[outcome_at]).values[: len(asked)]
    chances[-1] = 1 - chances.sum()
    return chances.clip(0, 1)


def prove(strategy: Strategy, outcome_at: np.ndarray, continuation: Continuation) -> Proof:
    """Exact best responses to any round's strategy. Each seat's bound uses the values that are worst for it."""
    game = strategy.game
    gains = np.maximum(evaluate_with(game, strategy, continuation.win[outcome_at]).gains, 0.0)
    return Proof(continuation, gains, prove_bounds(strategy, outcome_at, continuation) if game.seats == 2 else None)


def prove_bounds(strategy: Strategy, outcome_at: np.ndarray, continuation: Continuation) -> Bounds:
    """The bounds of a two-seat round alone, which take one best response each."""
    from dudo._engine.best_response import BestResponder  # Not at the top: the tablebase's match needs no Numba.

    def best_response(seat: int, opener_wins: np.ndarray) -> float:
        subgame = Subgame(strategy.game, np.stack([opener_wins, 1 - opener_wins], axis=1)[outcome_at])
        return float(BestResponder(subgame, trees_of(strategy)).value(seat, responds=True))

    return 1 - best_response(1, continuation.low), best_response(0, continuation.high)


def prove_binary(binary: BinaryBounds, chances: np.ndarray, continuation: Continuation) -> Proof | None:
    """`prove` for a binary round, by arithmetic. None if seat 0 played for the outcome that is worse for it."""
    won, lost = binary.favoured, 1 - binary.favoured
    stake = continuation.win[won, 0] - continuation.win[lost, 0]
    if stake < 0:
        return None
    gains = np.maximum([binary.high - chances[won], chances[won] - binary.low], 0.0) * stake
    # While the later intervals overlap, a seat may do best by throwing the round: hence the chances 1 and 0.
    low = min(chance * continuation.low[won] + (1 - chance) * continuation.low[lost] for chance in (binary.low, 1.0))
    high = max(
        chance * continuation.high[won] + (1 - chance) * continuation.high[lost] for chance in (binary.high, 0.0)
    )
    return Proof(continuation, gains, (float(low), float(high)))
