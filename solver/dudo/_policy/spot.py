"""A decision together with the reasons for it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from dudo._game.moves import Move


@dataclass(frozen=True, eq=False)
class Spot:
    """Play, beliefs and move values at one history. Two-dimensional arrays are `[hand, move]`."""

    seat: int
    moves: tuple[Move, ...]
    probabilities: np.ndarray
    values: np.ndarray  # expected payoff
    wins: np.ndarray  # chance of losing no die
    beliefs: tuple[np.ndarray, ...]  # for each seat, a distribution over its hands
    chance: float  # that the other seats' play comes here
    own_reach: np.ndarray  # for each hand, the chance that its own play comes here
    source: str = "solved"  # or "re-solved", or "odds"
    reason: str | None = None  # why it was re-solved
    # A re-solve that would break the proved worst case is mixed with the play that it replaces. This is that part.
    kept: float = 0.0
    noise: float = 0.0  # gaps between values up to this size may be errors of the solve
    exploitability: float | None = None  # of a re-solve's strategies, if the hands are as `beliefs` say
    estimated: tuple[Move, ...] = ()  # moves whose values come from looking one turn ahead, and not from a solve
    called: Mapping[Move, float] = field(default_factory=dict)  # for some bids, the chance that they are called at once
