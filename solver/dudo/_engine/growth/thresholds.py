"""When a move is worth its memory in a grown tree."""

from dataclasses import dataclass

import numpy as np

_AT_ITERATION = 100
_MOST_USE = 4.0  # times `use`, under pressure
_YOUNG, _EVERY_WHILE_YOUNG = 30, 5  # a very short solve must get some depth too


@dataclass(frozen=True)
class Thresholds:
    """Gains and uses are weighted by the chance of the history, and fall as the iterations go on.

    A lower threshold, or more trembling, makes a larger tree: it can come closer to an equilibrium, and each iteration
    takes longer. Longer waits waste less on moves that come and go, and find good ones later.
    """

    every: int  # iterations between expansion passes
    gain: float  # the least that a new restricted move must gain, at iteration 100
    power: float  # of the iteration, by which that falls
    exploiter_gain: float  # the same for an exploiter, as a share of `gain`
    use: float  # a restricted move played less than this share of `gain` is dropped
    exploiter_use: float
    exploiter_prior: float  # an expansion pass credits an exploiter with this share of every hand, wherever it is
    tremble: float  # and a restricted strategy with this chance of each of its moves, beyond their own
    own_weight: float = 0.0  # the weight of a seat's own payoff beside what deviators gain
    grace: int = 40  # iterations before a new move may be dropped
    retry: float = 0.1  # a dropped restricted move waits as long as it lived, plus this share of the iterations so far
    most_share: float = 0.02  # a move is kept if it has this share of its node, however rare the node
    next_gain: float = 0.25  # further moves for the same node need only this share of the gain
    quota: float = 1.0  # new restricted moves in one expansion pass, for each restricted node
    least_chance: float = 3e-3  # at iteration 100, that play comes to a model's move, for it to get a node
    edge: float = 0.0  # what a hero is taken to win from a model that raises out of the tree
    optimism: float = 0.0  # the same, in scoring a move that the tree lacks
    easing_in: float = 0.0  # a new restricted move learns slowly for this share of the iterations so far

    def until_expansion(self, iteration: int) -> int:
        every = _EVERY_WHILE_YOUNG if iteration < _YOUNG else self.every
        return every - iteration % every

    def apply(self, settings: np.ndarray) -> None:
        for name in ("own_weight", "grace", "retry", "most_share", "next_gain", "edge", "optimism"):
            settings[name] = getattr(self, name)
        settings["tremble"], settings["easing_in"] = self.tremble, self.easing_in
        settings["deterrent"] = not settings["self_play"]
        settings["prior_share"] = 0.0, self.exploiter_prior

    def apply_at(self, settings: np.ndarray, iteration: int, pressure: float) -> None:
        """A `pressure` above one, at the memory budget, asks more of new moves, and more still of old ones."""
        least = self.gain * (_AT_ITERATION / iteration) ** self.power * pressure
        settings["least_gain"] = least, least * self.exploiter_gain
        settings["least_chance"] = self.least_chance * min(1.0, _AT_ITERATION / iteration) ** self.power
        # A move that is dropped and then wanted again costs more, the closer the strategy is.
        seldom = least * min(_MOST_USE if pressure > 1 else 1.0, pressure**2 * _AT_ITERATION / iteration)
        settings["least_use"] = seldom * self.use, seldom * self.exploiter_use
