"""What is known of one player's habits: a normal distribution over their log-odds, which each move seen narrows."""

from __future__ import annotations

from dataclasses import astuple, dataclass, field
from functools import cache
from typing import Any

import numpy as np

from dudo._game.game import bidding_of
from dudo._game.moves import EXACT, Move
from dudo._game.odds import Floats
from dudo._game.situation import Situation
from dudo._opponents.habits import chances_of_move
from dudo._opponents.style import TYPICAL, Style

_MEAN = np.log(np.array(astuple(TYPICAL)) / (1 - np.array(astuple(TYPICAL))))
_SPREAD = np.array([1.2, 0.45, 1.3])


@dataclass(frozen=True, eq=False)
class Belief:
    mean: Floats = field(repr=False)
    covariance: Floats = field(repr=False)
    decisions: float = 0

    @property
    def style(self) -> Style:
        if not self.decisions:
            return TYPICAL
        bluffs, calls, stays = (1 / (1 + np.exp(-self.mean))).round(2)
        return Style(bluffs=bluffs, calls=calls, stays=stays)

    def after(self, situation: Situation, hand: int, move: Move, weight: float = 1.0) -> Belief:
        if move == EXACT:
            return self
        game, points = situation.game, self.mean + _points() @ np.linalg.cholesky(self.covariance).T
        habits = 1 / (1 + np.exp(-points))
        chances = chances_of_move(game, situation.seat, habits, situation.state, bidding_of(game).ids[move])[:, hand]
        weights = (chances + 0.01) ** weight
        mean, covariance = np.average(points, 0, weights), np.cov(points.T, aweights=weights, ddof=0)
        return Belief(mean, covariance, self.decisions + 1)

    def rounded(self) -> Belief:
        steps = np.round((self.mean - _MEAN) / _SPREAD)
        return Belief(_MEAN + steps * _SPREAD, self.covariance, self.decisions) if steps.any() else STRANGER

    def to_dict(self) -> dict[str, Any]:
        return {"decisions": self.decisions, "mean": self.mean.tolist(), "covariance": self.covariance.tolist()}

    @classmethod
    def from_dict(cls, stored: Any) -> Belief:
        return cls(np.array(stored["mean"]), np.array(stored["covariance"]), stored["decisions"])


STRANGER = Belief(_MEAN, np.diag(_SPREAD**2))


@cache
def _points() -> Floats:
    half = np.linalg.qr(np.random.default_rng(0).normal(size=(16, len(_MEAN))))[0] * 4
    return np.vstack([half, -half])
