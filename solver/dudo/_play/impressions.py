"""Work out each player's style from the moves that they made with dice that were later shown."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import astuple, replace

import numpy as np

from dudo._game.game import Game, bidding_of, hand_index
from dudo._game.moves import EXACT, Move
from dudo._game.situation import Situation
from dudo._opponents.habits import chances_of_move
from dudo._opponents.style import TYPICAL, Style

# Each habit is weighed on its own, with the others typical. The first value of each is the typical one.
_VALUES = {
    "bluffs": (TYPICAL.bluffs, 0.0, 0.45, 0.8),
    "calls": (TYPICAL.calls, 0.28, 0.52, 0.62),
    "stays": (TYPICAL.stays, 0.0, 0.55, 0.85),
}
_HABITS = np.array([astuple(replace(TYPICAL, **{name: value})) for name in _VALUES for value in _VALUES[name]])
_LOG_PRIOR = np.array([0.0, -1.2, -1.2, -1.8])
_SLIP = 0.01  # added to each move's chance, so that one odd move decides nothing


class Impressions:
    """Evidence on each player's habits. `memory` is the share of it that is kept at each later round of theirs."""

    def __init__(self, memory: float = 0.95) -> None:
        self._memory = memory
        self._evidence: dict[Hashable, np.ndarray] = defaultdict(lambda: np.zeros((len(_VALUES), len(_LOG_PRIOR))))
        self.decisions: Counter[Hashable] = Counter()  # for each player, those seen with their dice

    def note(
        self, game: Game, moves: Sequence[Move], hands: Sequence[Sequence[int] | None], players: Sequence[Hashable]
    ) -> None:
        """Learn from a round's legal moves. `hands` and `players` go by seat, and a hand is None if unknown."""
        for player in players:
            self._evidence[player] *= self._memory
        states = Situation.after(game, [move for move in moves if move.is_bid]).states
        for turn, move in enumerate(moves):
            seat = turn % game.seats
            if (hand := hands[seat]) is not None:
                self.note_move(game, seat, states[turn], hand, move, players[seat])

    def note_move(
        self, game: Game, seat: int, state: int, hand: Sequence[int], move: Move, player: Hashable, weight: float = 1.0
    ) -> None:
        """Add one move to the evidence, as if it had been made `weight` times. An exact says nothing of the habits."""
        if move != EXACT:
            chances = chances_of_move(game, seat, _HABITS, state, bidding_of(game).ids[move])
            logs = np.log(chances[:, hand_index(game, seat, hand)] + _SLIP)
            self._evidence[player] += weight * logs.reshape(len(_VALUES), -1)
            self.decisions[player] += 1

    def likeliest(self, player: Hashable) -> Style:
        """The likeliest of a few values for each habit: the typical ones, until there is evidence against them."""
        best = (self._evidence[player] + _LOG_PRIOR).argmax(axis=1)
        return Style(**{name: values[index] for (name, values), index in zip(_VALUES.items(), best, strict=True)})

    def expected(self, player: Hashable) -> Style:
        """Each habit's mean given the evidence, to two decimals."""
        if not self.decisions[player]:
            return TYPICAL
        logs = self._evidence[player] + _LOG_PRIOR
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        means = (weights * list(_VALUES.values())).sum(axis=1) / weights.sum(axis=1)
        return Style(**dict(zip(_VALUES, means.round(2).tolist(), strict=True)))
