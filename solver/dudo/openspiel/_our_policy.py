"""A policy of ours as an OpenSpiel policy."""

from functools import lru_cache
from typing import Any

from open_spiel.python.policy import Policy

from dudo._evaluate.queries import read_policies
from dudo._game.game import Game
from dudo._game.moves import Move
from dudo._opponents.checked import CheckedPolicy
from dudo._opponents.kinds import Exported, name_of
from dudo._policy.table import Table
from dudo.openspiel._bridge import Bridge, bridge_for

_REMEMBERED_TABLES = 4096  # OpenSpiel asks about one history once for every deal


class StrategyPolicy(Policy, Exported):
    """Plays a policy of ours in OpenSpiel."""

    def __init__(self, policy: Any, game: Game, bridge: Bridge | None = None) -> None:
        self._given, self._by_seat = policy, read_policies(game, policy)
        self.exported = CheckedPolicy(game, None, name_of(policy), lambda history, _: self._table(history))
        self._bridge = bridge or bridge_for(game)
        self._rows = lru_cache(maxsize=_REMEMBERED_TABLES)(self._rows_at)
        self._checked_game: Any = None
        super().__init__(self._bridge.spiel_game, list(range(game.seats)))

    def __reduce__(self) -> tuple[Any, ...]:
        return StrategyPolicy, (self._given, self._bridge.game)

    def action_probabilities(self, state: Any, player_id: int | None = None) -> dict[int, float]:
        """The chance of every legal action of the seat to move."""
        spiel_game = state.get_game()
        if spiel_game is not self._checked_game:
            self._bridge.check_same(spiel_game, "state")
            self._checked_game = spiel_game
        seat = state.current_player()
        if seat < 0 or player_id not in (None, seat):
            return {}
        hand, history = self._bridge.read(state, seat)
        actions, rows = self._rows(history)
        return dict.fromkeys(state.legal_actions(), 0.0) | dict(zip(actions, rows[hand], strict=True))

    def _table(self, history: tuple[Move, ...]) -> Table:
        return self._by_seat[len(history) % len(self._by_seat)].table(history)

    def _rows_at(self, history: tuple[Move, ...]) -> tuple[list[int], dict[tuple[int, ...], list[float]]]:
        table = self._table(history)
        rows = dict(zip(table.hands, table.probabilities.tolist(), strict=True))
        return [self._bridge.actions[move] for move in table.moves], rows
