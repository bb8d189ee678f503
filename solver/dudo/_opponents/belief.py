"""What is known of one player: a normal distribution over the log-odds of their habits, which each move narrows."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from dudo._game.game import Game, bidding_of
from dudo._game.moves import EXACT, Move
from dudo._game.odds import Floats
from dudo._game.situation import Situation
from dudo._opponents.habits import Habits, bid_weights, considered, logistic, play_by_habits, turns_in
from dudo._opponents.style import TYPICAL, Person, Style

# A stranger's habits, and how far people differ in the log-odds of each. More spread learns sooner, and errs more.
_USUAL = np.array(Habits(calls=0.43, believes=0.08, bluffs=0.2, stays=0.2, jumps=0.35, careful=0.58))
_MEAN = np.log(_USUAL / (1 - _USUAL))
_SPREAD = np.array(
    Habits(calls=0.4, believes=1.4, steady=0.5, cornered=0.7, bluffs=1.1, stays=1.4, opens=0.7, jumps=1.2,
           careful=0.6, favours=0.7)
)  # fmt: skip
_FURTHEST = 4.0  # spreads from the stranger's habits, beyond which the formulas would lose their precision
_DRIFT = 0.001  # the share of a belief that is forgotten at each move, so that it follows people who change
_SLIP = 0.01  # added to each move's chance, so that one odd move decides nothing
_NUDGE = 1e-3  # of log-odds, to find how a move's chance depends on a habit
# Advice weighs eight people: one standard deviation up or down in each of the first four habits, evenly.
_CORNERS = np.array([signs for signs in product((-1, 1), repeat=4) if np.prod(signs) > 0])


@dataclass(frozen=True)
class Belief:
    """An estimate of a player's habits, with its doubt. It can stand for them in an `against`.

    Attributes:
        decisions: How many of their moves were seen together with their dice.
    """

    mean: tuple[float, ...] = field(repr=False)
    covariance: tuple[tuple[float, ...], ...] = field(repr=False)
    decisions: int = 0

    def __str__(self) -> str:
        return str(self.style)

    @property
    def style(self) -> Style:
        """The likeliest style, to two decimals. A stranger's is the typical one."""
        habits = Habits(*logistic(np.array(self.mean)).round(2))
        return Style(**{name: getattr(habits, name) for name in vars(TYPICAL)}) if self.decisions else TYPICAL

    def after(self, situation: Situation, hand: int, move: Move, weight: float = 1.0) -> Belief:
        """The belief once the player has made a move with their hand in this row, as if `weight` times.

        This is a step of an extended Kalman filter: the move's score shifts the mean, and its Fisher information
        narrows the doubt. An exact says nothing of the habits.
        """
        if move == EXACT:
            return self
        mean = np.array(self.mean) + _DRIFT * weight * (_MEAN - self.mean)
        covariance = np.array(self.covariance) + _DRIFT * weight * (np.diag(_SPREAD**2) - self.covariance)
        chances, made = _chances(situation, logistic(mean + _NUDGE * np.eye(len(mean) + 1, len(mean), -1)), hand, move)
        scores = (np.log(chances[1:]) - np.log(chances[0])) / _NUDGE  # [habit, move]
        precision = np.linalg.inv(covariance) + weight * (scores * chances[0]) @ scores.T
        covariance = np.linalg.inv(precision)
        step = weight * covariance @ scores[:, made]
        step /= max(1.0, step @ precision @ step) ** 0.5  # at most one standard deviation, as the score is local
        mean = (mean + step).clip(_MEAN - _FURTHEST * _SPREAD, _MEAN + _FURTHEST * _SPREAD)
        return _belief(mean, (covariance + covariance.T) / 2, self.decisions + 1)

    def rounded(self) -> Belief:
        """One of a few beliefs, which stays the same until a habit of the style has clearly changed."""
        steps = np.round((self.mean - _MEAN) / _SPREAD) * np.isin(Habits._fields, list(vars(TYPICAL)))
        return replace(STRANGER, mean=tuple(_MEAN + steps * _SPREAD), decisions=int(steps.any()))

    def to_dict(self) -> dict[str, Any]:
        """As plain values for JSON."""
        return {"decisions": self.decisions, "mean": list(self.mean), "covariance": list(map(list, self.covariance))}

    @classmethod
    def from_dict(cls, stored: Any) -> Belief:
        """The belief that `to_dict` gave. Anything else raises `KeyError`, `TypeError` or `ValueError`."""
        mean = np.array(stored["mean"], np.float64).reshape(len(_MEAN))
        covariance = np.array(stored["covariance"], np.float64).reshape(len(_MEAN), len(_MEAN))
        doubts = np.linalg.eigvalsh(covariance / np.outer(_SPREAD, _SPREAD))  # against those of a stranger
        is_possible = (abs(mean - _MEAN) < 1.001 * _FURTHEST * _SPREAD).all() and 1e-9 < min(doubts) <= max(doubts) < 2
        is_counted = type(stored["decisions"]) is int and stored["decisions"] >= 0
        if not (is_possible and is_counted and np.array_equal(covariance, covariance.T)):
            raise ValueError("no moves lead to this belief")
        return _belief(mean, covariance, stored["decisions"])


def _belief(mean: Floats, covariance: Floats, decisions: int) -> Belief:
    return Belief(tuple(mean.tolist()), tuple(map(tuple, covariance.tolist())), decisions)


STRANGER = _belief(_MEAN, np.diag(_SPREAD**2), 0)


@lru_cache(maxsize=64)
def believed_person(game: Game, belief: Belief) -> Person:
    """How the player is expected to play in a game. The less is known of them, the less sure each call is."""
    doubt = np.linalg.cholesky(belief.covariance)[:, : _CORNERS.shape[1]]
    return Person(game, belief.style, logistic(belief.mean + _CORNERS @ doubt.T))


def _chances(situation: Situation, habits: Floats, hand: int, move: Move) -> tuple[Floats, int]:
    """`[row of habits, move]`: the chances of a hand's moves, and the place of `move` among them."""
    once = turns_in(situation, situation.seat)
    turns = once._replace(states=once.states.repeat(len(habits)), heard=once.heard.repeat(len(habits), axis=0))
    weights, made = bid_weights(turns, habits), bidding_of(situation.game).ids[move]
    (bids,), _ = considered(weights[:1])
    if move.is_bid:
        bids, weights[:, made] = np.append(made, bids[bids != made]), weights[:, made] + 1e-30
    steps = weights[:, bids]
    chances = play_by_habits(turns, habits[None], np.broadcast_to(bids, steps.shape), steps)[..., hand]
    # A slip is a bid that comes to mind too, so that even a very odd quantity shows how high the player bids.
    slips = np.column_stack([steps / steps.sum(axis=1, keepdims=True).clip(1e-30), np.ones(len(steps))])
    return chances + _SLIP * slips + 1e-60, 0 if move.is_bid else -1
