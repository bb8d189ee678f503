"""Any `dudo.Game` as an OpenSpiel game. Importing this module registers it.

Chance deals each seat a whole hand in turn, and its actions are rows of `Game.hands`. The players' actions
are move ids.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pyspiel

from dudo._errors import DudoError
from dudo._game.game import MOST_SEATS, Game, bidding_of, deal_of, payoffs_of
from dudo._game.odds import matching_dice
from dudo._game.rules import CHOICES, Rules

NAME = "python_dudo"
_CHANCE = int(pyspiel.PlayerId.CHANCE)
_TERMINAL = int(pyspiel.PlayerId.TERMINAL)


def parameters_of(game: Game) -> dict[str, Any]:
    """The OpenSpiel parameters that name `game`. A game string cannot hold commas, hence ``2v1``."""
    dice = "v".join(map(str, game.dice))
    return {"dice": dice, "faces": game.faces, "palifico_round": game.palifico, **asdict(game.rules)}


def game_of_parameters(parameters: dict[str, Any]) -> Game:
    rules = Rules(**{name: parameters[name] for name in CHOICES})
    return Game(parameters["dice"], rules, parameters["faces"], parameters["palifico_round"])


def showdown_payoffs(game: Game, hands: Sequence[int], moves: Sequence[int]) -> list[float]:
    """Each seat's payoff, given its hand's row and the ids of a finished round's moves."""
    *bids, ending = moves
    bidding, state = bidding_of(game), 0
    for bid in bids:
        state = bidding.next_state.item(state, bid)
    count = sum(matching_dice(game, seat, state).item(hand) for seat, hand in enumerate(hands))
    surplus = count - bidding.moves[bids[-1]].quantity
    outcome = (len(bids) - 1) % game.seats, ending - bidding.bids, surplus + sum(game.dice)
    payoffs: list[float] = payoffs_of(game)[outcome].tolist()
    return payoffs


_DEFAULTS = parameters_of(Game((1, 1)))
_GAME_TYPE = pyspiel.GameType(
    short_name=NAME,
    long_name="Liar's Dice (dudo-solver)",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MOST_SEATS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=False,
    parameter_specification=_DEFAULTS,
)


class DudoGame(pyspiel.Game):
    """One round, at any table and under any rules."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        params = _DEFAULTS | (params or {})
        game = game_of_parameters(params)
        info = pyspiel.GameInfo(
            num_distinct_actions=len(bidding_of(game).moves),
            max_chance_outcomes=max(len(game.hands(seat)) for seat in range(game.seats)),
            num_players=game.seats,
            min_utility=float(payoffs_of(game).min()),
            max_utility=float(payoffs_of(game).max()),
            utility_sum=0.0,
            max_game_length=len(bidding_of(game).standing),  # no bidding state comes twice
        )
        super().__init__(_GAME_TYPE, info, params)
        self._shared = _Shared(game)

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickling restores the C++ half of a game, and leaves out the Python half.
        return DudoGame, (parameters_of(self._shared.game),)

    def new_initial_state(self) -> DudoState:
        return DudoState(self)

    def max_chance_nodes_in_history(self) -> int:
        return self._shared.game.seats

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> _Observer:
        if params:
            raise DudoError(f"{NAME} takes no observation parameters, but got {params}")
        return _Observer(iig_obs_type)


class _Shared:
    """What the states of one game have in common. OpenSpiel clones a state by deep copy, which must skip this."""

    def __init__(self, game: Game) -> None:
        self.game = game

    def __deepcopy__(self, memo: object) -> _Shared:
        return self


class DudoState(pyspiel.State):
    """A round in progress. The hands are in OpenSpiel's own `history()`, which keeps cloning cheap."""

    def __init__(self, spiel_game: DudoGame) -> None:
        super().__init__(spiel_game)
        self._shared = spiel_game._shared
        self._player = _CHANCE
        self._bidding_state = 0
        self._moves = ""

    def current_player(self) -> int:
        return self._player

    def is_terminal(self) -> bool:
        return self._player == _TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(enumerate(deal_of(self._shared.game, self.move_number()).prior.tolist()))

    def _legal_actions(self, player: int) -> list[int]:
        return bidding_of(self._shared.game).legal(self._bidding_state)

    def _apply_action(self, action: int) -> None:
        game = self._shared.game
        if self._player == _CHANCE:
            if self.move_number() == game.seats - 1:
                self._player = 0
            return
        move = bidding_of(game).moves[action]
        self._moves += " " + move
        if move.is_bid:
            self._bidding_state = bidding_of(game).next_state.item(self._bidding_state, action)
            self._player = (self._player + 1) % game.seats
        else:
            self._player = _TERMINAL

    def _action_to_string(self, player: int, action: int) -> str:
        return f"deal hand {action}" if player == _CHANCE else str(bidding_of(self._shared.game).moves[action])

    def returns(self) -> list[float]:
        game = self._shared.game
        if self._player != _TERMINAL:
            return [0.0] * game.seats
        history = self.history()
        return showdown_payoffs(game, history[: game.seats], history[game.seats :])

    def _hand_text(self, seat: int) -> str:
        if seat >= self.move_number():
            return "?"
        return ",".join(map(str, deal_of(self._shared.game, seat).hands[self.history()[seat]]))

    def __str__(self) -> str:
        return " ".join(self._hand_text(seat) for seat in range(self._shared.game.seats)) + self._moves


class _Observer:
    """What one seat knows: its own hand and every move. Text only."""

    def __init__(self, kind: Any) -> None:
        self.tensor = None
        self.dict: dict[str, Any] = {}
        self._private = pyspiel.PrivateInfoType.SINGLE_PLAYER if kind is None else kind.private_info
        self._public = kind is None or kind.public_info

    def set_from(self, state: DudoState, player: int) -> None:
        """There is no tensor to fill."""

    def string_from(self, state: DudoState, player: int) -> str:
        if self._private == pyspiel.PrivateInfoType.SINGLE_PLAYER:
            private = f"seat {player} holds {state._hand_text(player)}:"
        elif self._private == pyspiel.PrivateInfoType.ALL_PLAYERS:
            private = " ".join(state._hand_text(seat) for seat in range(state.num_players())) + ":"
        else:
            private = ""
        return private + state._moves if self._public else private


pyspiel.register_game(_GAME_TYPE, DudoGame)
