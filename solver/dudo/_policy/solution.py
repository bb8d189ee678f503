"""The result of a solve, as plain data. Reading one needs no Numba."""

# The functions at the end are how the rest of the package reads a solution's private fields.
# ruff: noqa: SLF001

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, trace
from dudo._game.moves import Move
from dudo._policy.spot import ActionValues, Spot
from dudo._policy.strategy import Strategy, main_lines_of, trees_of
from dudo._policy.subgame_strategy import Givens
from dudo._policy.table import Curve, Table
from dudo._policy.tree import NONE, PolicyTree
from dudo._version import __version__

# By (row of `PolicyTree.weights`, hand): every probability other than 0 and 1.
Mixed = dict[tuple[int, int], Fraction]
_LOCK_ROUNDING = 1e-6  # a grown tree holds locked probabilities in float32
_ROUNDING = 1e-13  # added to each bound, for the rounding of float64 sums


def fractions_at(policy: PolicyTree, mixed: Mixed, node: int, hands: int) -> np.ndarray:
    """`[edge, hand]`: `policy.shares` as objects of type `Fraction`. Off the tree there is one edge, the call."""
    if node == NONE:
        return np.full((1, hands), Fraction(1))
    first = int(policy.row[node])
    weights = policy.weights[first : first + len(policy.moves_at(node)), :hands]
    fractions = np.full(weights.shape, Fraction(0))
    for edge, hand in np.argwhere(weights).tolist():
        fractions[edge, hand] = mixed.get((first + edge, hand), Fraction(1))
    return fractions


class ExactPlay(NamedTuple):
    """An exact equilibrium: seat 0's proved value, and the fractions whose nearest floats the policy trees hold."""

    value: Fraction
    mixed: tuple[Mixed, ...]

    def pack(self) -> dict[str, Any]:
        """Plain values that JSON can hold."""
        mixed = [[[row, hand, str(share)] for (row, hand), share in each.items()] for each in self.mixed]
        return {"value": str(self.value), "mixed": mixed}

    @classmethod
    def unpack(cls, stored: Mapping[str, Any], policies: Sequence[PolicyTree]) -> ExactPlay:
        """The reverse of `pack`. Raises `ValueError` unless the fractions round to the policies' weights."""
        mixed = tuple({(row, hand): Fraction(share) for row, hand, share in each} for each in stored["mixed"])
        for policy, shares in zip(policies, mixed, strict=True):
            if any(policy.weights[place] != float(share) for place, share in shares.items()):
                raise ValueError("the stored fractions are not those of the strategy")
        return cls(Fraction(stored["value"]), mixed)


def bounds_from(responses: Sequence[float], payoff_sum: float) -> tuple[float, float] | None:
    """Bounds on seat 0's value, from what each seat gets by a best response. None with more than two seats.

    Seat 0 can hold seat 1 to that much, and can itself get no more than its own.
    """
    if len(responses) != 2:
        return None
    return payoff_sum - responses[1] - _ROUNDING, responses[0] + _ROUNDING


def two_player_bounds(values: Sequence[float], gains: Sequence[float]) -> tuple[float, float]:
    bounds = bounds_from([value + gain for value, gain in zip(values, gains, strict=True)], sum(values))
    if bounds is None:
        raise DudoError(
            f"there are no bounds for {len(values)} players: with more than two, equilibria differ in what each seat "
            "gets, so the game has no single value; see values and exploitability"
        )
    return bounds


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """The best strategy that a solve measured, with its proof.

    If the solve had a `start`, `ranges` or `locks`, every figure is that of the game with those given.

    Attributes:
        game: What was solved.
        strategy: What every seat does with every hand.
        values: Each seat's expected payoff when everyone follows `strategy`.
        gains: What each seat would gain by a best response.
        exploitability: The mean of `gains`.
        converged: Whether a target was given and met.
        stopped: "target", "seconds", "iterations" or "interrupted". An exact solve ends with "exact" once its value
            is proved, or with "rounding" if floating point could not take it that far.
        iterations: How many were run, those before a checkpoint included.
        seconds: The time that they took, with measuring and without compiling.
        settings: The algorithm, tree and limits that were used.
        best_iteration: The iteration that `strategy` comes from. It may be earlier than the last, `iterations`.
        version: The version of this package that solved it.
        curve: The average strategy's exploitability at each measurement.
        last_iterate: The same for the current strategy, if `solve` was asked for it.
    """

    game: Game
    strategy: Strategy
    values: tuple[float, ...]
    gains: tuple[float, ...]
    exploitability: float
    converged: bool
    stopped: str
    iterations: int
    seconds: float
    settings: dict[str, Any]
    curve: Curve
    best_iteration: int = 0
    version: str = __version__
    last_iterate: Curve | Any = None  # Any for None, so that a caller who asked for it need not check
    _payoffs: np.ndarray | None = None  # those of a match; None for a round on its own
    _action_values: Sequence[ActionValues] = ()  # by seat
    _exact: ExactPlay | None = None
    _givens: Givens | None = None

    @property
    def value(self) -> float:
        """Seat 0's expected payoff when everyone follows the strategy."""
        return self.values[0]

    @property
    def bounds(self) -> tuple[float, float]:
        """Proved to contain the true value of a two-player game, for seat 0."""
        low, high = two_player_bounds(self.values, self.gains)
        return (low - _LOCK_ROUNDING, high + _LOCK_ROUNDING) if self.locks else (low, high)

    @property
    def exact_value(self) -> Fraction | None:
        """The game's value for seat 0, if `solve(exact=True)` proved it in rational arithmetic."""
        return None if self._exact is None else self._exact.value

    def fractions(self, history: Iterable[Move | str] | str = ()) -> np.ndarray | None:
        """`strategy.table(history).probabilities` as objects of type `Fraction`, or None without an `exact_value`."""
        bids, _ = trace(self.game, history)
        if self._exact is None:
            return None
        seat = len(bids) % self.game.seats
        policy = trees_of(self.strategy)[seat]
        return fractions_at(policy, self._exact.mixed[seat], policy.locate(bids), len(self.game.hands(seat))).T

    def __repr__(self) -> str:
        if self._exact is not None:
            return f"<Solution of {self.game!r}: value {self._exact.value}, exact>"
        figures = f"value {self.value:.6g}, exploitability {self.exploitability:.3g}"
        return f"<Solution of {self.game!r}{describe_givens(self)}: {figures}>"

    @property
    def start(self) -> tuple[Move, ...]:
        """The bids that were given. Only what follows them was solved."""
        return tuple(bidding_of(self.game).moves[bid] for bid in (self._givens.start if self._givens else ()))

    @property
    def ranges(self) -> tuple[np.ndarray, ...]:
        """For each seat `[hand]`: the chance of each hand at the start."""
        return self.strategy.ranges(self.start)

    @property
    def locks(self) -> dict[tuple[Move, ...], Table]:
        """The decisions that were fixed, by history, with a row for each locked hand. Best responses kept them too."""
        names, givens = bidding_of(self.game).moves, self._givens
        if givens is None:
            return {}
        return {tuple(names[bid] for bid in bids): givens.lock_table(self.game, bids) for bids in givens.locks}

    def decisions(self, least: float = 1e-12) -> Iterator[tuple[tuple[Move, ...], Table, float]]:
        """Each history that play reaches with a chance over `least`, its table, and that chance. Likeliest first."""
        return self.strategy.decisions(least)

    def rows(self, least: float = 1e-6) -> list[dict[str, Any]]:
        """Records for `pandas.DataFrame`, as `Strategy.rows` gives them."""
        return self.strategy.rows(least)

    def save(self, path: str | os.PathLike[str], compact: bool = False) -> None:
        """Write the solution atomically. `dudo.load` reads it back.

        Args:
            compact: Round the strategy, for a file that is small enough to share. The figures in it are those of the
                rounded strategy, by exact best responses, and its exploitability is at most 3% higher. The solution
                must be of a whole round.
        """
        if not isinstance(compact, bool | np.bool_):
            raise DudoError(f"compact must be True or False, not {compact!r}")
        if compact:
            require_whole_round(self, "a compact file")
            from dudo._solve.compact import save_compact  # Rounding needs the engine, which reading does not.

            save_compact(self, path)
        else:
            from dudo._storage.solution import write_solution

            write_solution(self, path)


def payoffs_of(solution: Solution) -> np.ndarray | None:
    """The payoffs that the round was solved for within a match, or None for a round on its own."""
    return solution._payoffs


def action_values_of(solution: Solution) -> Sequence[ActionValues]:
    return solution._action_values


def exact_play_of(solution: Solution) -> ExactPlay | None:
    return solution._exact


def givens_of(solution: Solution) -> Givens | None:
    return solution._givens


def solution_spot(solution: Solution, history: Iterable[Move | str] | str) -> Spot | None:
    """Play, beliefs and move values after `history`. None if the solve stored no values there: play is too rare."""
    game = solution.game
    bids, state = trace(game, history)
    seat = len(bids) % game.seats
    policy = main_lines_of(solution.strategy)[seat]
    return solution._action_values[seat].spot(game, solution._payoffs, seat, state, policy, policy.locate(bids))


def describe_givens(solution: Solution) -> str:
    """What the solve assumed, to follow the name of its game: ", after 1x4, with 2 locked decisions"."""
    start, ranges, locks = solution._givens or ((), None, {})
    said = [f", after {' '.join(solution.start)}"] * bool(start) + [", with given ranges"] * bool(ranges)
    return "".join(said + [f", with {len(locks)} locked decision{'s' * (len(locks) > 1)}"] * bool(locks))


def require_whole_round(solution: Solution, use: str) -> None:
    """Refuse a solution that had a start, ranges or locks. `use` names what cannot take one, such as "advice"."""
    if assumed := describe_givens(solution):
        raise DudoError(f"{use} needs a solution of the whole round, but this is of the round{assumed[1:]}")
