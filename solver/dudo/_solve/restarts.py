"""Choosing a grown tree's constants from the game, and changing them when the exploitability stops falling.

The trees measure themselves each time their iterations double. After a slow doubling they explore more. After two
that gained next to nothing they start again. A duel then goes on from its best strategy, with fewer low bids. With
three or more seats the descent can end in a local minimum, so it starts from nothing, with another balance between
the two things that a seat wants.

`Thresholds` says what each field trades. The values are the fastest that a search found on a range of games.
"""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass, replace

from dudo._engine.growth.thresholds import Thresholds
from dudo._game.game import Game, bidding_of
from dudo._solve.setup import share_of_few_bids, smallness
from dudo._solve.subgame import Subgame

FIRST_CHECK = 200  # iterations; a younger tree's exploitability says little about its progress

# A duel of 36 bids, as with three dice each.
_FOR_TWO = Thresholds(
    every=15,
    gain=2e-5,
    power=1.55,
    exploiter_gain=0.25,
    use=2.0,
    exploiter_use=0.1,
    exploiter_prior=0.4,
    tremble=4e-3,
    grace=70,
    retry=0.15,
    easing_in=0.1,
)
# With more bids, missing moves cost more than missing iterations do, so the tree grows faster.
_FOR_MOST_BIDS, _MORE_BIDS, _MOST_BIDS = replace(_FOR_TWO, every=20, power=2.05), 36, 60
# A small tree can afford to explore more and to drop less.
_FOR_FEW_BIDS = Thresholds(
    every=14,
    gain=3e-6,
    power=1.4,
    exploiter_gain=0.1,
    use=0.03,
    exploiter_use=5e-3,
    exploiter_prior=0.1,
    tremble=0.08,
    grace=40,
    retry=0.2,
    easing_in=0.02,
)
# Three or more seats. Play seldom comes back to a seat, so a shallow tree does.
_FOR_MORE = Thresholds(
    every=10,
    gain=3.5e-4,  # for each other seat
    power=1.05,
    exploiter_gain=0.1,
    use=0.3,
    exploiter_use=0.05,
    exploiter_prior=0.1,
    tremble=3e-4,
    grace=60,
    retry=0.25,
)
# A model's moves stay whether or not a learner plays them, so these trees drop nothing.
_FOR_HERO = Thresholds(
    every=10,
    gain=1e-4,
    power=1.4,
    exploiter_gain=0.1,
    use=0.0,
    exploiter_use=0.0,
    exploiter_prior=0.1,
    tremble=1e-3,
    own_weight=1.0,
    grace=2**31,
    least_chance=1e-3,
    edge=0.15,
    optimism=1.0,
)
# Among models, a tree grows only where the models' play goes.
_AMONG_MODELS = replace(_FOR_HERO, gain=math.inf, tremble=0.05, power=0.0, least_chance=4e-3, edge=0.0)
_LEAST_OPTIMISM = 0.4  # in a coarse hero's tree; less would hide good moves, and more would add poor ones

_OWN_WEIGHTS = (3.0, 0.6, 6.0, 0.2)  # by attempt, over the root of the number of other seats; each finds other minima
_NUDGE, _MOST_TREMBLE = 4.0, 0.3  # A slow doubling multiplies the exploring by this, which finds moves and costs time.
_SLOW, _STALLED = 0.67, 0.8  # shares of the exploitability that are left after a doubling
_SMALL_LAG, _LARGE_LAG = 0.05, 0.25  # for `least_lag`; a smaller one takes up more openings, each with a large subtree
_OPENINGS_MATTER = 4e-3  # a rougher strategy gains more from the openings that it has than from a small lag
_GOOD_ENOUGH = 1e-5  # to keep the trees for good; float32 would stall them soon after anyway
# A grown and a complete tree take about this over the exploitability, in iterations, to come to a strategy. Seeding
# a tree as older keeps it closer to the strategy, and makes it slower to improve.
_AGE_BY_EXPLOITABILITY, _OLDEST_SEED = (1.5, 0.2), 4000


@dataclass
class RestartSchedule:
    attempt: int = 0
    nudges: int = 0
    stalls: int = 0
    next_check: int = FIRST_CHECK  # in iterations of this attempt
    lowest: float | None = None  # exploitability at the checks so far

    @property
    def least_lag(self) -> float:
        """After a check, an opening is explored if the exploiter makes it this much more often."""
        if self.nudges > 0 or (self.lowest or math.inf) < _OPENINGS_MATTER:
            return _SMALL_LAG
        return _LARGE_LAG if self.next_check > 2 * FIRST_CHECK else math.inf

    def thresholds(self, subgame: Subgame, coarseness: float = 1.0) -> Thresholds:
        game = subgame.game
        if not subgame.seeks_equilibrium:
            return _AMONG_MODELS if subgame.hero is None else _for_hero(coarseness)
        small, boost = smallness(game), _NUDGE**self.nudges
        if game.seats == 2:
            usual = _for_duel(game)
            return replace(usual, tremble=min(usual.tremble * boost**0.5, _MOST_TREMBLE))
        others = game.seats - 1
        return replace(
            _FOR_MORE,
            gain=_FOR_MORE.gain * others / small**2,
            use=_FOR_MORE.use / small**2,
            exploiter_use=_FOR_MORE.exploiter_use / small**2,
            tremble=min(_FOR_MORE.tremble * boost * small**4, _MOST_TREMBLE),
            own_weight=_OWN_WEIGHTS[self.attempt % len(_OWN_WEIGHTS)] / others**0.5 / boost,
        )

    def after_check(self, exploitability: float, may_restart: bool) -> RestartSchedule:
        """The schedule from here on. A later `attempt` means new trees."""
        left = exploitability / self.lowest if self.lowest else 0.0
        stalls = self.stalls + 1 if left > _STALLED else 0
        if stalls >= 2 and may_restart and exploitability > _GOOD_ENOUGH:
            return RestartSchedule(attempt=self.attempt + 1)
        lowest = min(exploitability, self.lowest or exploitability)
        return RestartSchedule(self.attempt, self.nudges + (left > _SLOW), stalls, 2 * self.next_check, lowest)


def age_at(exploitability: float, complete: bool) -> int:
    """The iterations that a tree counts as having had, when it is seeded with a strategy this exploitable."""
    return math.ceil(min(_AGE_BY_EXPLOITABILITY[complete] / max(exploitability, _GOOD_ENOUGH), _OLDEST_SEED))


def _for_duel(game: Game) -> Thresholds:
    share = min(max((bidding_of(game).bids - _MORE_BIDS) / (_MOST_BIDS - _MORE_BIDS), 0.0), 1.0)
    if share:
        return _between(_FOR_TWO, _FOR_MOST_BIDS, share)
    return _between(_FOR_TWO, _FOR_FEW_BIDS, share_of_few_bids(game))


def _between(first: Thresholds, second: Thresholds, share: float) -> Thresholds:
    """Each constant, this share of the way from `first` to `second` on a log scale."""
    changes = {}
    for name, value in asdict(first).items():
        if value != getattr(second, name):
            mixed = value ** (1 - share) * getattr(second, name) ** share
            changes[name] = round(mixed) if isinstance(value, int) else mixed
    return replace(first, **changes)


def _for_hero(coarseness: float) -> Thresholds:
    gain, least_chance = _FOR_HERO.gain * coarseness, _FOR_HERO.least_chance * coarseness**0.6
    optimism = min(max(1 / coarseness, _LEAST_OPTIMISM), 1.0)
    return replace(_FOR_HERO, gain=gain, least_chance=least_chance, optimism=optimism)
