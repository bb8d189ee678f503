"""Which OpenSpiel game stands for one of ours, and how hands and moves translate."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pyspiel

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, deal_of
from dudo._game.moves import CALL, Move
from dudo.openspiel._python_game import NAME, game_of_parameters, parameters_of

_NATIVE_BIDDING = {"openspiel": "reset-face", "openspiel-reset-quantity": "reset-quantity"}


class Bridge:
    """A round of ours beside its OpenSpiel twin.

    Attributes:
        moves: The move that each OpenSpiel action makes. `actions` is the way back.
        is_native: Whether the twin is OpenSpiel's own ``liars_dice``, which rolls one die at a time. In the others, one
            chance action deals a seat its whole hand.
    """

    def __init__(self, game: Game, spiel_game: Any, moves: Sequence[Move]) -> None:
        self.game, self.spiel_game, self.moves = game, spiel_game, moves
        self.actions: dict[str, int] = {move: action for action, move in enumerate(moves)}
        self.is_native = spiel_game.get_type().short_name == "liars_dice"

    def state_for(self, seat: int, hand: tuple[int, ...], history: Sequence[Move]) -> Any:
        """An OpenSpiel state in which `seat` holds `hand`. The others' hands, which it cannot see, are arbitrary."""
        state = self.spiel_game.new_initial_state()
        for each in range(self.game.seats):
            held = hand if each == seat else self.game.hands(each)[0]
            for action in [face - 1 for face in held] if self.is_native else [deal_of(self.game, each).index[held]]:
                state.apply_action(action)
        for move in history:
            state.apply_action(self.actions[move])
        return state

    def read(self, state: Any, seat: int) -> tuple[tuple[int, ...], tuple[Move, ...]]:
        """What `seat` knows in an OpenSpiel state: its hand and the moves so far."""
        history, each = state.history(), self.game.dice[0] if self.is_native else 1
        dealt, actions = history[seat * each : (seat + 1) * each], history[self.game.seats * each :]
        hand = tuple(sorted(roll + 1 for roll in dealt)) if self.is_native else self.game.hands(seat)[dealt[0]]
        return hand, tuple(self.moves[action] for action in actions)

    def count_deals(self) -> int:
        """The number of ways in which OpenSpiel's chance player can deal."""
        if self.is_native:
            return int(self.game.faces ** sum(self.game.dice))
        return math.prod(len(self.game.hands(seat)) for seat in range(self.game.seats))

    def check_same(self, spiel_game: Any, what: str) -> None:
        """Refuse something that was made for another OpenSpiel game."""
        if _identity(spiel_game) != _identity(self.spiel_game):
            raise DudoError(f"the {what} is for {spiel_game}, but {self.game!r} is {self.spiel_game}")


@lru_cache(maxsize=32)
def bridge_for(game: Game) -> Bridge:
    """To OpenSpiel's own game where that can express `game`, and to ours otherwise."""
    bidding_rule = _NATIVE_BIDDING.get(game.rules.name)
    if bidding_rule is None or game.dice != (game.dice[0],) * 2:
        return Bridge(game, pyspiel.load_game(NAME, parameters_of(game)), bidding_of(game).moves)
    bids = [move for move in bidding_of(game).moves if move.is_bid]
    if bidding_rule == "reset-quantity":  # OpenSpiel numbers bids in their order of rank.
        bids.sort(key=lambda bid: (bid.face, bid.quantity))
    parameters = {"numdice": game.dice[0], "dice_sides": game.faces, "bidding_rule": bidding_rule}
    return Bridge(game, pyspiel.load_game("liars_dice", parameters), (*bids, CALL))


def game_from_spiel(spiel_game: Any) -> Game:
    """The round that OpenSpiel's ``liars_dice``, or a game from `bridge_for`, plays."""
    name, parameters = _identity(spiel_game)
    if name == NAME and parameters["match"]:
        raise DudoError("this OpenSpiel game is a whole match, not a round: for matches, use solve_match or arena")
    if name == NAME:
        return game_of_parameters(parameters)
    if name != "liars_dice":
        raise DudoError(f"of OpenSpiel's games only liars_dice can be solved here, not {name}")
    dice = [parameters["numdice"]] * spiel_game.num_players()
    rules = next(rules for rules, bidding in _NATIVE_BIDDING.items() if bidding == parameters["bidding_rule"])
    return Game(dice, rules, parameters["dice_sides"])


def _identity(spiel_game: Any) -> tuple[str, dict[str, Any]]:
    kind = spiel_game.get_type()
    return kind.short_name, kind.parameter_specification | spiel_game.get_parameters()
