"""Asking policies for their tables, within a budget, and asking again to check. One query is one history."""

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
from dudo._opponents.checked import Bids, CheckedPolicy, Play, PolicyError, describe_turn
from dudo._opponents.kinds import by_seat
from dudo._opponents.style import STYLES
from dudo._policy.strategy import Strategy
from dudo._policy.subgame_strategy import Givens, free_hands, with_lock
from dudo._solve.givens import named_locks
from dudo._solve.limits import check_memory
from dudo._storage.loading import load_round
from dudo._storage.solution import LazyStrategy

_NEWS_SECONDS = 0.1  # between reports of progress

# A history that the policies' own play reaches: its chance, the play there, and the mover's reach `[hand]`.
Visit = tuple[Bids, float, Play, np.ndarray]

_MOST_KEPT = 512  # More answers would catch rarer faults, and take longer to ask again.
_EARLY_CHECK = 16  # answers; a bot that is plainly random is refused before the long work
_TRIES = 8  # to tell a random policy from one that is wrongly marked markov
_TOLERANCE = 1e-5  # A network's float32 sums may depend on its threads.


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
        return load_round(policy, game, check_memory(None)) if is_file(policy) else policy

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


class _Answer(NamedTuple):
    policy: CheckedPolicy
    history: Bids
    state: int
    present: np.ndarray  # [hand]: whether the hand can be here
    summary: np.ndarray  # [hand]


class Recheck:
    """Asks users' policies again for an even sample of their answers. A policy that wavers has no exact figures."""

    def __init__(self) -> None:
        self._kept: list[_Answer] = []
        self._noted, self._step = 0, 1

    def note(self, policy: CheckedPolicy, history: Bids, state: int, reach: np.ndarray, play: Play) -> None:
        """Record the play that the figures assume at a history."""
        if policy.is_ours:
            return
        if self._noted % self._step == 0:
            self._kept.append(_Answer(policy, history, state, reach > 0, _summary(play)))
            if len(self._kept) > _MOST_KEPT:
                self._kept, self._step = self._kept[::2], 2 * self._step
        self._noted += 1
        if self._noted == _EARLY_CHECK:
            self.run()

    def run(self) -> None:
        """Raise `PolicyError` if an answer has changed."""
        if not self._kept:
            return
        # One hand alone, and then backwards, so that a bot which counts or remembers its calls is out of step.
        policy, history, state, present, _ = self._kept[0]
        policy.ask_again(history, state, np.arange(len(present)) == present.argmax())
        for answer in reversed(self._kept):
            again = _asked_again(answer)
            if hand := _changed_hand(answer, again):
                raise _refusal(again, hand)


def _summary(play: Play) -> np.ndarray:
    """`[hand]`: one number that changes with the hand's mix. It takes less room than the mix."""
    return np.sin(np.array(play.moves) + 1.0) @ play.shares


def _asked_again(answer: _Answer) -> _Answer:
    return answer._replace(summary=_summary(answer.policy.ask_again(answer.history, answer.state, answer.present)))


def _changed_hand(before: _Answer, after: _Answer) -> tuple[int, ...] | None:
    changed = before.present & (np.abs(before.summary - after.summary) > _TOLERANCE)
    game = before.policy.game
    return game.hands(len(before.history) % game.seats)[changed.argmax()] if changed.any() else None


def _refusal(answer: _Answer, hand: tuple[int, ...]) -> PolicyError:
    name, where = answer.policy.name, describe_turn(answer.history, hand)
    is_steady = not any(_changed_hand(answer, _asked_again(answer)) for _ in range(_TRIES))
    if answer.policy.markov and is_steady and answer.history:
        return PolicyError(
            f"the policy {name} is marked markov, but {where} it does not play as it did after other bids that end "
            "the same way: remove markov = True"
        )
    return PolicyError(
        f"the policy {name} gave two answers {where}, so it has no exact figures. If it draws at random, have it "
        "return {move: probability}; if it keeps state, have it go by the hand and the history alone"
    )
