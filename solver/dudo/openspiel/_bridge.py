"""Which OpenSpiel game stands for one of ours, and how hands and moves translate."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pyspiel

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, deal_of
from dudo._game.moves import CALL, Move
from dudo._game.notation import quote
from dudo.openspiel._python_game import NAME, game_of_parameters, parameters_of

_NATIVE_BIDDING = {"openspiel": "reset-face", "openspiel-reset-quantity": "reset-quantity"}

Hand = tuple[int, ...]


class Bridge(ABC):
    """A game of ours beside its OpenSpiel twin. `moves[action]` is the move that an OpenSpiel action makes."""

    def __init__(self, game: Game, spiel_game: Any, moves: Sequence[Move]) -> None:
        self.game = game
        self.spiel_game = spiel_game
        self.moves = moves
        self.actions: dict[str, int] = {move: action for action, move in enumerate(moves)}

    def state_for(self, seat: int, hand: Hand, history: Sequence[Move]) -> Any:
        """An OpenSpiel state in which `seat` holds `hand`. The others' hands, which it cannot see, are arbitrary."""
        state = self.spiel_game.new_initial_state()
        for other in range(self.game.seats):
            for action in self._dealing(other, hand if other == seat else self.game.hands(other)[0]):
                state.apply_action(action)
        for move in history:
            state.apply_action(self.actions[move])
        return state

    def check_same(self, spiel_game: Any, what: str) -> None:
        """Refuse something that was made for another OpenSpiel game."""
        if _identity(spiel_game) != _identity(self.spiel_game):
            raise DudoError(f"the {what} is for {spiel_game}, but {self.game!r} is {self.spiel_game}")

    @abstractmethod
    def count_deals(self) -> int:
        """The number of ways in which OpenSpiel's chance player can deal."""

    @abstractmethod
    def read(self, state: Any, seat: int) -> tuple[Hand, tuple[Move, ...]]:
        """What `seat` knows in an OpenSpiel state: its hand and the moves so far."""

    @abstractmethod
    def _dealing(self, seat: int, hand: Hand) -> list[int]:
        """The chance actions that give `seat` this hand."""


class NativeBridge(Bridge):
    """OpenSpiel's own ``liars_dice``, which rolls one die at a time and numbers bids in their order of rank."""

    def __init__(self, game: Game) -> None:
        bidding_rule = _NATIVE_BIDDING[game.rules.name]
        parameters = {"numdice": game.dice[0], "dice_sides": game.faces, "bidding_rule": bidding_rule}
        bids = [move for move in bidding_of(game).moves if move.is_bid]
        if bidding_rule == "reset-quantity":
            bids.sort(key=lambda bid: (bid.face, bid.quantity))
        super().__init__(game, pyspiel.load_game("liars_dice", parameters), (*bids, CALL))

    def count_deals(self) -> int:
        return int(self.game.faces ** sum(self.game.dice))

    def read(self, state: Any, seat: int) -> tuple[Hand, tuple[Move, ...]]:
        history, each = state.history(), self.game.dice[0]
        hand = tuple(sorted(roll + 1 for roll in history[seat * each : (seat + 1) * each]))
        return hand, tuple(self.moves[action] for action in history[2 * each :])

    def _dealing(self, seat: int, hand: Hand) -> list[int]:
        return [face - 1 for face in hand]


class WholeHandBridge(Bridge):
    """A game of our making, in which one chance action deals a seat its whole hand."""

    def count_deals(self) -> int:
        return math.prod(len(self.game.hands(seat)) for seat in range(self.game.seats))

    def read(self, state: Any, seat: int) -> tuple[Hand, tuple[Move, ...]]:
        history = state.history()
        return self.game.hands(seat)[history[seat]], tuple(self.moves[action] for action in history[self.game.seats :])

    def _dealing(self, seat: int, hand: Hand) -> list[int]:
        return [deal_of(self.game, seat).index[hand]]


def bridge_for(game: Game) -> Bridge:
    """The native game where it can express `game`, and ours otherwise."""
    if not isinstance(game, Game):
        raise DudoError(f"expected a dudo.Game, not {quote(game)}")
    return _cached_bridge(game)


def game_from_spiel(spiel_game: Any) -> Game:
    """The round that OpenSpiel's ``liars_dice``, or a game from `bridge_for`, plays."""
    name, parameters = _identity(spiel_game)
    if name == NAME:
        return game_of_parameters(parameters)
    if name != "liars_dice":
        raise DudoError(f"of OpenSpiel's games only liars_dice can be solved here, not {name}")
    dice = [parameters.get(f"numdice{seat}", parameters["numdice"]) for seat in range(spiel_game.num_players())]
    rules = next(rules for rules, bidding in _NATIVE_BIDDING.items() if bidding == parameters["bidding_rule"])
    return Game(dice, rules, parameters["dice_sides"])


@lru_cache(maxsize=32)
def _cached_bridge(game: Game) -> Bridge:
    if game.rules.name in _NATIVE_BIDDING and game.seats == 2 and game.dice[0] == game.dice[1]:
        return NativeBridge(game)
    spiel_game = pyspiel.load_game(NAME, parameters_of(game))
    return WholeHandBridge(game, spiel_game, bidding_of(game).moves)


def _identity(spiel_game: Any) -> tuple[str, dict[str, Any]]:
    kind = spiel_game.get_type()
    return kind.short_name, kind.parameter_specification | spiel_game.get_parameters()
