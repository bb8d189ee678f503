"""An OpenSpiel policy as a policy of ours."""

from __future__ import annotations

from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, hand_index, trace
from dudo._game.moves import Move
from dudo._game.notation import Hand, History, quote
from dudo._policy.table import Mix, Table


def require_open_spiel() -> None:
    """Raise a `DudoError` unless OpenSpiel, which is optional, can be imported."""
    try:
        import pyspiel  # noqa: F401
    except ImportError as error:
        raise DudoError(f"this needs OpenSpiel ({error}): in a clone of dudo, pip install '.[openspiel]'") from None


class PolicyStrategy:
    """Plays an OpenSpiel policy here. It asks the policy afresh each time, so it follows one that is still learning."""

    def __init__(self, game: Game, policy: Any) -> None:
        require_open_spiel()
        import pyspiel

        from dudo.openspiel._bridge import bridge_for

        if not hasattr(policy, "action_probabilities"):
            raise DudoError(f"from_policy takes an OpenSpiel policy, not {quote(policy)}")
        self.game = game
        self._policy = policy
        self._bridge = bridge_for(game)
        self._missing_state = LookupError, pyspiel.SpielError
        if isinstance(getattr(policy, "game", None), pyspiel.Game):  # C++ policies do not know their game
            self._bridge.check_same(policy.game, "policy")

    def __repr__(self) -> str:
        return f"<OpenSpiel's {type(self._policy).__name__} in {self.game!r}>"

    def table(self, history: History = ()) -> Table:
        """Hands against every legal move, for the seat to move."""
        seat, bids, moves = self._decision(history)
        hands = self.game.hands(seat)
        return Table(hands, moves, np.array([self._ask(seat, hand, bids, moves) for hand in hands]))

    def probabilities(self, hand: Hand, history: History = ()) -> Mix:
        """The chance of each legal move for one hand."""
        seat, bids, moves = self._decision(history)
        held = self.game.hands(seat)[hand_index(self.game, seat, hand)]
        return dict(zip(moves, self._ask(seat, held, bids, moves), strict=True))

    def _decision(self, history: History) -> tuple[int, list[Move], tuple[Move, ...]]:
        ids, state = trace(self.game, history)
        names = bidding_of(self.game).moves
        legal = tuple(names[move] for move in bidding_of(self.game).legal(state))
        return len(ids) % self.game.seats, [names[bid] for bid in ids], legal

    def _ask(self, seat: int, hand: tuple[int, ...], bids: list[Move], moves: tuple[Move, ...]) -> list[float]:
        state = self._bridge.state_for(seat, hand, bids)
        try:
            answer = self._policy.action_probabilities(state)
        except self._missing_state:
            answer = {}
        row = [float(answer.get(self._bridge.actions[move], 0.0)) for move in moves]
        if not abs(sum(row) - 1) <= 1e-5:
            raise DudoError(
                f"at '{state.information_state_string()}' the policy gives the legal moves a chance of {sum(row):.6g} "
                f"in all, not 1: was it made for {self._bridge.spiel_game}?"
            )
        return row
