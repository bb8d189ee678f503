"""An OpenSpiel policy as a policy of ours."""

from __future__ import annotations

from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, hand_index
from dudo._game.moves import Move
from dudo._game.notation import Hand, History, parse_history, quote
from dudo._policy.table import Mix, Table


def require_open_spiel(game: Game) -> None:
    """Raise a `DudoError` unless this is a game, and OpenSpiel, which is optional, can be imported."""
    if not isinstance(game, Game):
        raise DudoError(f"expected a dudo.Game, not {quote(game)}")
    try:
        import pyspiel  # noqa: F401
    except ImportError as error:
        raise DudoError(f"this needs OpenSpiel ({error}): in a clone of dudo, pip install '.[openspiel]'") from None


class PolicyStrategy:
    """Plays an OpenSpiel policy here. It asks the policy afresh each time, so it follows one that is still learning."""

    def __init__(self, game: Game, policy: Any) -> None:
        require_open_spiel(game)
        import pyspiel

        from dudo.openspiel._bridge import bridge_for

        if not hasattr(policy, "action_probabilities"):
            raise DudoError(f"from_policy takes an OpenSpiel policy, not {quote(policy)}")
        self.game, self._policy, self._bridge = game, policy, bridge_for(game)
        self._missing_state = LookupError, pyspiel.SpielError
        if isinstance(getattr(policy, "game", None), pyspiel.Game):  # C++ policies do not know their game
            self._bridge.check_same(policy.game, "policy")

    def __repr__(self) -> str:
        return f"<OpenSpiel's {type(self._policy).__name__} in {self.game!r}>"

    def table(self, history: History = ()) -> Table:
        """Hands against every legal move, for the seat to move."""
        bids = parse_history(history)
        hands, moves = self.game.hands(self.game.to_move(bids)), tuple(self.game.legal_moves(bids))
        return Table(hands, moves, np.array([self._ask(hand, bids, moves) for hand in hands]))

    def probabilities(self, hand: Hand, history: History = ()) -> Mix:
        """The chance of each legal move for one hand."""
        bids = parse_history(history)
        seat, moves = self.game.to_move(bids), tuple(self.game.legal_moves(bids))
        held = self.game.hands(seat)[hand_index(self.game, seat, hand)]
        return dict(zip(moves, self._ask(held, bids, moves), strict=True))

    def _ask(self, hand: tuple[int, ...], bids: tuple[Move, ...], moves: tuple[Move, ...]) -> list[float]:
        state = self._bridge.state_for(len(bids) % self.game.seats, hand, bids)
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
