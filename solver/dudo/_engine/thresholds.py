"""When a move is worth its memory in a grown tree."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

_AT_ITERATION = 100
_YOUNG, _EVERY_WHILE_YOUNG = 30, 5  # a very short solve must get some depth too


@dataclass(frozen=True)
class Thresholds:
    """Gains and uses are weighted by the chance of the history, and fall as the iterations go on."""

    every: int  # iterations between surveys
    gain: float  # the least that a new real move must gain, at iteration 100
    power: float  # of the iteration, by which that falls
    shadow_gain: float  # the same for a shadow, as a share of `gain`
    use: float  # a real move played less than this share of `gain` is dropped
    shadow_use: float
    shadow_prior: float  # a survey credits a shadow with this share of every hand, wherever it is
    tremble: float  # and a real strategy with this chance of each of its moves, beyond their own
    honest: float = 0.0  # the weight of a seat's own payoff beside what deviators gain
    grace: int = 40  # iterations before a new move may be dropped
    retry: float = 0.1  # a dropped real move waits as long as it lived, plus this share of the iterations so far
    most_share: float = 0.02  # a move is kept if it has this share of its node, however rare the node
    next_gain: float = 0.25  # further moves for the same node need only this share of the gain
    quota: float = 1.0  # new real moves in one survey, for each real node

    def until_survey(self, iteration: int) -> int:
        every = _EVERY_WHILE_YOUNG if iteration < _YOUNG else self.every
        return every - iteration % every

    def apply(self, settings: np.ndarray) -> None:
        for name in ("honest", "grace", "retry", "most_share", "next_gain"):
            settings[name] = getattr(self, name)
        settings["deterrent"] = 1.0
        settings["tremble"] = self.tremble, 0.0
        settings["prior_share"] = 0.0, self.shadow_prior

    def apply_at(self, settings: np.ndarray, iteration: int) -> None:
        least = self.gain * (_AT_ITERATION / iteration) ** self.power
        settings["least_gain"] = least, least * self.shadow_gain
        # A move that is dropped and then wanted again costs more, the closer the strategy is.
        seldom = least * min(1.0, _AT_ITERATION / iteration)
        settings["least_use"] = seldom * self.use, seldom * self.shadow_use
