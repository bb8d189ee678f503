"""Asking a user's policy again. Figures are exact only for a policy that gives one answer to one question."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dudo._opponents.checked import Bids, CheckedPolicy, Play, PolicyError, describe_turn

_MOST_KEPT = 512  # More answers would catch rarer faults, and take longer to ask again.
_EARLY_CHECK = 16  # answers; a bot that is plainly random is refused before the long work
_TRIES = 8  # to tell a random policy from one that is wrongly marked markov
_TOLERANCE = 1e-5  # A network's float32 sums may depend on its threads.


class _Answer(NamedTuple):
    policy: CheckedPolicy
    history: Bids
    state: int
    present: np.ndarray  # [hand]: whether the hand can be here
    summary: np.ndarray  # [hand]


class Recheck:
    """Keeps an even sample of the answers that users' policies gave, and asks for them again."""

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
