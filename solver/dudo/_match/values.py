"""Each table's winning chances and bounds: what a round's strategy is worth, and backward induction over the rounds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dudo._evaluate.evaluate import evaluate_with
from dudo._match.seating import FINISHED, Outcome, Seating, fewest_dice_first, is_binary, outcome_payoffs
from dudo._policy.solution import Solution
from dudo._policy.strategy import Strategy, trees_of
from dudo._solve.subgame import Subgame

Bounds = tuple[float, float]
_MOST_SWEEPS, _SETTLED = 500, 1e-13  # Value iteration ends after so many passes, or at so small a change.
_SAME_PAYOFFS = 1e-11  # A smaller change is rounding, and not worth a new proof.
_WORTH_NARROWING = 0.03  # Of the widest interval. A pass that gains less is the last.
_DETOUR = 0.1  # A best response may steer to outcomes that the strategies avoid, so each has some influence.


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


@dataclass
class RoundResult:
    """What the match's values need to know of one table's strategy."""

    chances: np.ndarray  # [outcome], when everyone follows it
    seconds: float  # Spent on solving it.
    iterations: int
    binary: BinaryBounds | None = None
    proof: Proof | None = None

    @classmethod
    def of_binary(cls, solution: Solution, favoured: int) -> RoundResult:
        """From a round that was solved for +1 at the outcome `favoured`, and -1 at the other."""
        chance, low, high = ((1 + value) / 2 for value in (solution.value, *solution.bounds))
        chances = np.roll([chance, 1 - chance], favoured)
        return cls(chances, solution.seconds, solution.iterations, BinaryBounds(favoured, low, high))


class MatchValues:
    """A table that is not among `outcomes` is valued by each player's share of the dice."""

    def __init__(self, outcomes: Mapping[Seating, tuple[Outcome, ...]]) -> None:
        self.outcomes = outcomes
        self.seatings = fewest_dice_first(outcomes)
        self.rounds: dict[Seating, RoundResult] = {}
        self.win: dict[Seating, np.ndarray] = {}  # [seat]
        self.bounds: dict[Seating, Bounds] = {FINISHED: (1.0, 1.0)}
        self.two_players = all(len(seating.dice) == 2 for seating in outcomes)
        self.loops = any(sum(way.seating.dice) >= sum(start.dice) for start in outcomes for way in outcomes[start])
        self.residual = 0.0
        self._snapshot: dict[Seating, np.ndarray] = {}
        self._snapshot_bounds = dict(self.bounds)

    def is_binary(self, seating: Seating) -> bool:
        return is_binary(seating, self.outcomes[seating])

    def smaller_tables(self, seating: Seating) -> set[Seating]:
        """The tables to back up before this one. Calza also leads to tables that are no smaller."""
        later = {outcome.seating for outcome in self.outcomes[seating]}
        return {table for table in later if table in self.outcomes and sum(table.dice) < sum(seating.dice)}

    def take_snapshot(self) -> None:
        """Copy the chances, for rounds that do not wait for new ones. Results then ignore which worker ends first."""
        self._snapshot, self._snapshot_bounds = dict(self.win), dict(self.bounds)

    def continuation(self, seating: Seating, from_snapshot: bool = False) -> Continuation:
        """What a table's outcomes are worth: by the latest chances of smaller tables, unless `from_snapshot`."""
        fresh = set() if from_snapshot else self.smaller_tables(seating)
        win = outcome_payoffs(
            seating, self.outcomes[seating], lambda later: (self.win if later in fresh else self._snapshot).get(later)
        )
        ends = []
        for outcome in self.outcomes[seating] if len(seating.dice) == 2 else ():
            known = self.bounds if outcome.seating in fresh else self._snapshot_bounds
            low, high = known.get(outcome.seating, (0.0, 1.0))
            ends.append((low, high) if outcome.seats[0] == 0 else (1 - high, 1 - low))
        return Continuation(win, *np.reshape(ends, (-1, 2)).T)

    def back_up(self, seating: Seating, measure: Callable[[Seating, Continuation], Proof]) -> None:
        """Update a table's chances and bounds from its smaller tables'. `measure` runs best responses, if need be."""
        solved, continuation = self.rounds[seating], self.continuation(seating)
        proof = (solved.binary and prove_binary(solved.binary, solved.chances, continuation)) or solved.proof
        if proof is None or not _same(proof.continuation, continuation):
            proof = measure(seating, continuation)
        solved.proof = proof
        self.win[seating] = solved.chances @ continuation.win
        if proof.bounds is not None:
            self._set_bounds(seating, *proof.bounds)

    def _set_bounds(self, seating: Seating, low: float, high: float) -> None:
        win = float(self.win[seating][0])  # Taking in the chance itself guards against nothing but rounding.
        self.bounds[seating] = max(min(low, win), 0.0), min(max(high, win), 1.0)

    def iterate(self) -> None:
        """Value iteration, for tables that lead to each other by calza. The last change is kept as `residual`."""
        for _ in range(_MOST_SWEEPS):
            self.residual = 0.0
            for seating in filter(self.rounds.__contains__, self.seatings):
                win = self.rounds[seating].chances @ outcome_payoffs(seating, self.outcomes[seating], self.win.get)
                self.residual = max(self.residual, float(np.abs(win - self.win.get(seating, 0.0)).max()))
                self.win[seating] = win
            if self.residual < _SETTLED:
                return

    def narrow(self, measure: Callable[[Seating, Continuation], Bounds]) -> bool:
        """Prove the two-player intervals once more. Returns whether that narrowed an interval enough to go on.

        Where exact leads back to an earlier table, the intervals rest on each other. They start as [0, 1], and
        backing up true intervals gives true ones, so they are proved after any number of passes.
        """
        duels = [seating for seating in self.seatings if len(seating.dice) == 2]
        if all(sum(way.seating.dice) < sum(duel.dice) for duel in duels for way in self.outcomes[duel]):
            return False
        before = np.ptp([self.bounds[duel] for duel in duels], axis=1)
        for duel in duels:
            self.take_snapshot()
            self._set_bounds(duel, *measure(duel, self.continuation(duel)))
        after = np.ptp([self.bounds[duel] for duel in duels], axis=1)
        return bool((before - after).max() > _WORTH_NARROWING * after.max() + _SETTLED)

    def gains(self, seating: Seating) -> np.ndarray:
        proof = self.rounds[seating].proof
        assert proof is not None, "back a table up first"
        return proof.gains

    def gap(self, gains: np.ndarray) -> float:
        """A round's own gap: what it adds to the half-width of its table's interval, or its largest gain."""
        return float(gains.mean() if self.two_players else gains.max())

    def table_gaps(self) -> np.ndarray:
        """What the target applies to at each table: half its interval's width, or else its largest gain."""
        if self.two_players:
            return np.array([(self.bounds[seating][1] - self.bounds[seating][0]) / 2 for seating in self.seatings])
        return np.array([self.gap(self.gains(seating)) for seating in self.seatings])

    def influence(self) -> np.ndarray | None:
        """`[table, round]`: how a table's gap grows with a round's, which is about the chance of playing that round."""
        if not self.two_players:
            return None
        number = {seating: index for index, seating in enumerate(self.seatings)}
        visits = np.eye(len(number))
        for seating, index in number.items():
            chances = self.rounds[seating].chances
            for outcome, chance in zip(self.outcomes[seating], chances, strict=True):
                if outcome.seating in number:
                    visits[index] += (chance + _DETOUR * (1 / len(chances) - chance)) * visits[number[outcome.seating]]
        predicted = visits @ [self.gap(self.gains(seating)) for seating in self.seatings]
        return visits * (self.table_gaps() / np.maximum(predicted, np.finfo(float).eps))[:, None]


def _same(old: Continuation, new: Continuation) -> bool:
    same_ends = np.array_equal(old.low, new.low) and np.array_equal(old.high, new.high)
    return same_ends and drift(old.win, new.win) < _SAME_PAYOFFS
