"""Any round or match as the OpenSpiel game ``python_dudo``. Importing this module registers it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pyspiel

from dudo._errors import DudoError
from dudo._game.game import MOST_SEATS, Game, bidding_of, payoffs_of
from dudo._game.rules import CHOICES, Rules
from dudo.openspiel._node import TERMINAL, Node, root
from dudo.openspiel._observer import Observer

NAME = "python_dudo"


def parameters_of(game: Game, match: bool = False) -> dict[str, Any]:
    """The OpenSpiel parameters that name `game`. A game string cannot hold commas, hence ``2v1``."""
    dice = "v".join(map(str, game.dice))
    return {"dice": dice, "faces": game.faces, "palifico_round": game.palifico, "match": match, **asdict(game.rules)}


def game_of_parameters(parameters: dict[str, Any]) -> Game:
    rules = Rules(**{name: parameters[name] for name in CHOICES})
    return Game(parameters["dice"], rules, parameters["faces"], parameters["palifico_round"])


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
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


class DudoGame(pyspiel.Game):
    """One round or a whole match, at any table and under any rules."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        params = _DEFAULTS | (params or {})
        game, match = game_of_parameters(params), params["match"]
        first = root(game, match)
        longest_round = len(bidding_of(replace(game, palifico=False) if match else game).standing)  # no state recurs
        info = pyspiel.GameInfo(
            num_distinct_actions=len(bidding_of(game).moves),
            max_chance_outcomes=max(len(game.hands(seat)) for seat in range(game.seats)),
            num_players=game.seats,
            min_utility=-1 / (game.seats - 1) if match else float(payoffs_of(game).min()),
            max_utility=1.0 if match else float(payoffs_of(game).max()),
            utility_sum=0.0,
            max_game_length=longest_round * max(first.most_rounds, 1),
        )
        super().__init__(_GAME_TYPE, info, params)
        self.root = first

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickling restores the C++ half of a game, and leaves out the Python half.
        return DudoGame, (self.get_parameters(),)

    def new_initial_state(self) -> DudoState:
        return DudoState(self)

    def max_chance_nodes_in_history(self) -> int:
        return self.root.start.seats * max(self.root.most_rounds, 1)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer:
        if params:
            raise DudoError(f"{NAME} takes no observation parameters, but got {params}")
        return Observer(self.root, iig_obs_type)


class DudoState(pyspiel.State):
    """OpenSpiel's view of a `Node`."""

    def __init__(self, spiel_game: DudoGame) -> None:
        super().__init__(spiel_game)
        self.node = spiel_game.root

    def current_player(self) -> int:
        return self.node.player

    def is_terminal(self) -> bool:
        return self.node.player == TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(enumerate(self.node.chances()))

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.legal_actions()

    def _apply_action(self, action: int) -> None:
        self.node = self.node.after(int(action))

    def _action_to_string(self, player: int, action: int) -> str:
        return f"deal hand {action}" if player < 0 else str(bidding_of(self.node.start).moves[action])

    def returns(self) -> list[float]:
        return list(self.node.returns) or [0.0] * self.node.start.seats

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> DudoState:
        """A state that `player` cannot tell from this one: the others' present hands are dealt again."""
        node, history = self.node, self.history()
        first_hand = len(history) - len(node.actions) - len(node.hands)
        for seat in range(len(node.hands)):
            if node.position.chairs[seat] != player:
                below = np.cumsum(node.game.prior(seat))[:-1]
                history[first_hand + seat] = int(np.searchsorted(below, sampler(), side="right"))
        state: DudoState = self.get_game().new_initial_state()
        for action in history:
            state.apply_action(action)
        return state

    def __str__(self) -> str:
        def describe(node: Node) -> str:
            hands = [",".join(map(str, node.game.hands(seat)[row])) for seat, row in enumerate(node.hands)]
            moves = (bidding_of(node.start).moves[action] for action in node.actions)
            return " ".join([*hands, *"?" * (node.game.seats - len(hands)), *moves])

        return " | ".join(map(describe, (*self.node.earlier, self.node)))


pyspiel.register_game(_GAME_TYPE, DudoGame)
