"""Low bids: those so likely to be true that making one says little and risks little.

Every low bid has all the higher bids beneath it, so low bids are most of the tree and the least of the game.
While the standing bid is low, the low bids that leave the same raises open share one answer, which is never a call,
and only the highest of them is made. The best response knows nothing of this, so whatever it costs shows in the
exploitability. When that stops falling, the solver counts fewer bids as low, and in the end none.
"""

from functools import lru_cache

import numpy as np

from dudo._game.game import Game, bidding_of
from dudo._game.odds import count_distribution

_FEW_BIDS = 24  # a game this small needs no abstraction
_SAFE = 0.77  # bids more likely than this start out low
# A duel also begins with the lowest third of the next quantity as low, if those bids are more likely than this. Each
# one halves the tree, and raises the exploitability at which it stalls.
_LIKELY = 0.68
_MANY_BIDS = 60  # A smaller game comes to that stall within minutes, and is then slower than it would be without.


@lru_cache(maxsize=64)
def low_bid_levels(game: Game) -> list[np.ndarray]:
    """`[bid]` for each level of the abstraction, from the coarsest to none at all: which bids are low."""
    bidding = bidding_of(game)
    nothing = np.zeros(bidding.bids, np.bool_)
    if bidding.bids <= _FEW_BIDS:
        return [nothing]
    chance = _chances(game)
    # Each step frees about one quantity, so take the steps from the face that has the most low bids.
    columns = chance.reshape(-1, game.faces)
    steps = np.unique(columns[:, (columns > _SAFE).sum(axis=0).argmax()])
    return [chance > level for level in (_SAFE, *steps[steps > _SAFE][:-1]) if (chance > level).any()] + [nothing]


def coarser_low_bids(game: Game) -> list[np.ndarray]:
    """The level that a duel begins with, before those of `low_bid_levels`, in a list of one or none."""
    bidding, low, chance = bidding_of(game), low_bid_levels(game)[0].copy(), _chances(game)
    likely = np.flatnonzero(~low & (chance > _LIKELY) & (bidding.next_state[0] >= 0))[: game.faces // 3]
    if bidding.bids < _MANY_BIDS or not len(likely):
        return []
    low[likely] = True
    return [low]


def _chances(game: Game) -> np.ndarray:
    """`[bid]`: the chance that it is true, from the dice alone."""
    by_face = [count_distribution(game, row=row) for row in range(game.faces)]
    chance = np.cumsum(np.array(by_face)[:, ::-1], axis=1)[:, -2::-1].T.ravel().round(9)
    chance[-game.faces :] = 0  # Every face keeps a bid that is not low, even where all dice are sure to count.
    return chance


def low_bid_tables(game: Game, low_bids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By bidding state: whether it is low, whose answer it gets, and whether others get its answer."""
    next_state, standing = bidding_of(game).next_state, bidding_of(game).standing
    answered_as = np.arange(len(standing), dtype=np.int32)
    stands_for_others = np.zeros(len(standing), np.bool_)
    if not low_bids.any():
        return stands_for_others, answered_as, stands_for_others
    low = (low_bids[standing] | (standing < 0)) & (next_state[:, ~low_bids] >= 0).any(axis=1)

    highest: dict[tuple[bool, bytes], int] = {}
    openings = set(next_state[0].tolist())  # only an opening can stand for one
    for state in np.flatnonzero(low & (standing >= 0))[::-1].tolist():
        higher = highest.setdefault((state in openings, next_state[state, ~low_bids].tobytes()), state)
        raises = next_state[higher] >= 0
        if higher != state and (next_state[state, raises] == next_state[higher, raises]).all():
            answered_as[state] = higher
            stands_for_others[higher] = True
    return low, answered_as, stands_for_others
