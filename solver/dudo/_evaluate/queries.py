"""Asking policies for their tables, within a budget. One query is one history."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of
from dudo._opponents.baselines import BASELINES
from dudo._opponents.checked import Bids, CheckedPolicy, Play
from dudo._opponents.kinds import by_seat
from dudo._opponents.recheck import Recheck
from dudo._opponents.style import STYLES
from dudo._policy.strategy import Strategy
from dudo._policy.subgame_strategy import Givens, free_hands, with_lock
from dudo._solve.givens import named_locks
from dudo._solve.limits import check_memory
from dudo._storage.finding import is_archive, saved_file
from dudo._storage.lazy import LazyStrategy
from dudo._storage.loading import load_solution, load_strategy

_NEWS_SECONDS = 0.1  # between reports of progress


def is_file(policy: object) -> bool:
    """Whether a policy is given as a path. A style's name is not one, even if a folder has that name."""
    if not isinstance(policy, str):
        return isinstance(policy, os.PathLike)
    if os.path.isdir(policy) and policy not in (*STYLES, *BASELINES, "solver"):
        return True
    # A style's numbers hold a dot too, but also an "=".
    return os.path.isfile(policy) or "/" in policy or bool(Path(policy).suffix and "=" not in policy)


def read_policies(game: Game, policies: object) -> list[CheckedPolicy]:
    """`by_seat`, which here also takes the path of a solution or a strategy."""

    def read(policy: Any) -> object:
        if not is_file(policy):
            return policy
        path = saved_file(policy)
        return load_solution(path, check_memory(None)) if is_archive(path) else load_strategy(path, game)

    return by_seat(game, [read(each) for each in policies] if isinstance(policies, list | tuple) else read(policies))


class TooLargeError(DudoError):
    """A policy has more decisions than may be asked for."""

    def __init__(self, size: str) -> None:
        super().__init__(
            f"the strategy is too large to evaluate exactly or to list ({size}): give evaluate a budget for proved "
            "bounds, as in queries=20_000 (--queries 20000)"
        )


class Asked(NamedTuple):
    """How far an evaluation has come."""

    queries: int
    exploitability_bounds: tuple[float, float] | None

    def __str__(self) -> str:
        bounds = self.exploitability_bounds
        return f"{self.queries:,} queries" + (", exploitability {:.4f} to {:.4f}".format(*bounds) if bounds else "")


class Queries:
    """Counts the histories at which the policies are asked, and reports progress.

    The start and the locks of `givens` take the place of what the policies would do there.
    """

    def __init__(
        self,
        policies: Sequence[CheckedPolicy],
        givens: Givens | None = None,
        progress: Callable[[Asked], object] | None = None,
    ) -> None:
        self.game, self.policies, self.givens = policies[0].game, policies, givens
        self.ranges = (givens and givens.ranges) or tuple(map(self.game.prior, range(self.game.seats)))
        self.locks = named_locks(self.game, givens)
        self.count, self.budget = 0, math.inf
        self.numbers_kept = 0
        self.bounds: tuple[float, float] | None = None  # for the progress report
        self.recheck = Recheck()  # Run it before giving any figure.
        self._kept: dict[Bids, Play] = {}
        self._distinct: dict[bytes, np.ndarray] = {}
        self._progress, self._next_news = progress, 0.0

    @property
    def needs_none(self) -> bool:
        """Whether the policies are policy trees already, which the engine can measure as they are."""
        # By their very type: any other subclass may play what its trees do not hold.
        return self.givens is None and all(type(each.source) in (Strategy, LazyStrategy) for each in self.policies)

    def open_bids(self, history: Bids, state: int) -> list[int]:
        """The bids that a best response may make: all the legal ones, unless every hand is locked."""
        bidding, lock = bidding_of(self.game), self.locks.get(history)
        if lock is None or free_hands(lock).any():
            return np.flatnonzero(bidding.next_state[state] >= 0).tolist()
        return [move for move in lock[0] if move < bidding.bids]

    def ask(self, history: Bids, state: int, reach: np.ndarray) -> Play:
        """The play of the seat to move, whose own play brings its hands here with `reach` `[hand]`."""
        if (play := self._kept.get(history)) is not None:
            return play
        if (lock := self.locks.get(history)) is None:
            return self._ask_policy(history, state, reach)
        reach, unused = reach * free_hands(lock), Play((lock[0][0],), np.ones((1, len(reach))))
        return Play(*with_lock(lock, *(self._ask_policy(history, state, reach) if reach.any() else unused)))

    def _ask_policy(self, history: Bids, state: int, reach: np.ndarray) -> Play:
        if self.count >= self.budget:
            raise TooLargeError(f"over {self.count:,} queries")
        self.count += 1
        if self._progress and time.monotonic() >= self._next_news:
            self.report()
        policy = self.policies[len(history) % len(self.policies)]
        play = policy.play(history, state, reach)
        self.recheck.note(policy, history, state, reach, play)
        return play

    def ask_and_keep(self, history: Bids, state: int, reach: np.ndarray) -> Play:
        """`ask`, so that asking again is free. Many bots give one answer at many histories, which is kept once."""
        if history not in self._kept:
            moves, shares = self.ask(history, state, reach)
            if (content := shares.tobytes()) not in self._distinct:
                self._distinct[content] = np.frombuffer(content)
                self.numbers_kept += shares.size
            self._kept[history] = Play(moves, self._distinct[content].reshape(shares.shape))
        return self._kept[history]

    def report(self) -> None:
        if self._progress:
            self._progress(Asked(self.count, self.bounds))
            self._next_news = time.monotonic() + _NEWS_SECONDS
