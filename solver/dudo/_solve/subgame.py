"""What is solved, as one value. Making one needs no Numba."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from dudo._game.game import Game, deal_of, payoffs_of, trace
from dudo._game.moves import Move
from dudo._policy.automaton import Bids, Decision, Model, lock_automaton

if TYPE_CHECKING:
    from dudo._engine.tables import GameTables


@dataclass(frozen=True, eq=False)
class Subgame:
    """A round, or its rest after some bids.

    Attributes:
        payoffs: Shaped like `payoffs_of(game)`, and constant-sum. None for those of a lone round.
        ranges: For each seat `[hand]`: the weight of each hand at the start. None for a fair roll. Exploitability
            means what it says only if each sums to 1.
        history: The bids so far. Policy trees of the subgame start after them.
        turn: In place of a `history`, where that is not known: the bidding state and the seat to move.
        locks: Decisions that are fixed, by the ids of the bids since `history`. Best responses keep them too.
        model: Opponents who do not learn, beside those who do. With no `hero`, every seat plays for itself
            against the sum of both.
        hero: Of two seats, the only one whose strategy is wanted. The other is free, and plays to beat it.
        value_bounds: With a `hero`, `[hand]`: the counterfactual value that each opposing hand should not exceed.
    """

    game: Game
    payoffs: np.ndarray | None = None
    ranges: Sequence[np.ndarray] | None = None
    history: tuple[Move, ...] = ()
    turn: tuple[int, int] | None = None
    locks: Mapping[Bids, Decision] = field(default_factory=dict)
    model: Model | None = None
    hero: int | None = None
    value_bounds: np.ndarray | None = None
    _tables: dict[Any, GameTables] = field(default_factory=dict, init=False, repr=False)

    @property
    def state(self) -> int:
        """The bidding state at the start."""
        return self.turn[0] if self.turn else trace(self.game, self.history)[1]

    @property
    def seat(self) -> int:
        """The seat to move at the start."""
        return self.turn[1] if self.turn else len(self.history) % self.game.seats

    @property
    def seeks_equilibrium(self) -> bool:
        """Whether the aim is a low exploitability, so that measuring it can guide the solve."""
        return self.model is None and self.hero is None

    @property
    def payoff_table(self) -> np.ndarray:
        return payoffs_of(self.game) if self.payoffs is None else self.payoffs

    @property
    def payoff_sum(self) -> float:
        return float(self.payoff_table[0, 0, 0].sum())

    @property
    def payoff_scale(self) -> float:
        """What a call puts at stake, as a multiple of what it does in a lone round."""
        if self.payoffs is None:
            return 1.0
        return float(np.ptp(self._centred()[:, 0]) / np.ptp(payoffs_of(self.game)[:, 0])) or 1.0

    def standardised(self) -> Subgame:
        """With payoffs shifted and scaled to be like a lone round's, so that one set of thresholds fits them all."""
        if self.payoffs is None:
            return self
        value_bounds = self.value_bounds
        if value_bounds is not None and self.hero is not None:
            shift = self.payoff_table[:, 0, :, 1 - self.hero].mean() * self.range_of(self.hero).sum()
            value_bounds = (value_bounds - shift) / self.payoff_scale
        return replace(self, payoffs=self._centred() / self.payoff_scale, value_bounds=value_bounds)

    def range_of(self, seat: int) -> np.ndarray:
        return deal_of(self.game, seat).prior if self.ranges is None else self.ranges[seat]

    def tables(self, dtype: Any) -> GameTables:
        """The subgame as the kernels see it."""
        changes = self.history or self.turn or self.locks or self.model
        if not changes and self.payoffs is None and self.ranges is None and self.value_bounds is None:
            return _whole_round(self.game, dtype)
        if dtype not in self._tables:
            self._tables[dtype] = _build_tables(self, dtype)
        return self._tables[dtype]

    def _centred(self) -> np.ndarray:
        return self.payoff_table - self.payoff_table[:, 0].mean(axis=(0, 1))


def _build_tables(subgame: Subgame, dtype: Any) -> GameTables:
    from dudo._engine.tables import GameTables

    game, start = subgame.game, (subgame.state, subgame.seat)
    ranges, locks = [subgame.range_of(seat) for seat in range(game.seats)], lock_automaton(game, subgame.locks)
    return GameTables(game, dtype, subgame.payoff_table, ranges, start, locks, subgame.model)


@functools.lru_cache(maxsize=16)
def _whole_round(game: Game, dtype: Any) -> GameTables:
    return _build_tables(Subgame(game), dtype)
