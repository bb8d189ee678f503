"""Games and policies to and from OpenSpiel. Needs the ``openspiel`` extra. Importing this registers ``python_dudo``."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, hand_index
from dudo._game.moves import Move
from dudo._game.notation import Hand, History, parse_history, quote
from dudo._opponents.kinds import Policy, game_for
from dudo._policy.table import Mix, Table

with suppress(ImportError):  # Each function says what is missing.
    import pyspiel

    from dudo.openspiel._bridge import bridge_for
    from dudo.openspiel._python_game import DudoGame, parameters_of

__all__ = ["PolicyStrategy", "from_policy", "to_game", "to_policy"]


def to_game(game: Game, *, match: bool = False) -> Any:
    """The same round as a ``pyspiel.Game``, or with `match` the whole match that begins with it.

    This is OpenSpiel's own ``liars_dice`` for a round of two seats with equal dice under the ``openspiel`` presets,
    and ``python_dudo`` for everything else. In a match, player 0 opens; the winner gets 1, and the others share -1.
    """
    _require_open_spiel(game)
    return DudoGame(parameters_of(game, match=True)) if match else bridge_for(game).spiel_game


def to_policy(strategy: Policy, *, game: Game | None = None) -> Any:
    """An ``open_spiel.python.policy.Policy`` that plays a policy of any kind in ``to_game(game)``.

    It looks each state up when asked, so it suits games of any size. Its ``to_tabular()`` lists every state.

    Args:
        game: Needed only for a policy that does not say which game it is for, such as a function or a style.
    """
    _require_open_spiel(game := game_for(strategy, game))
    from dudo.openspiel._our_policy import StrategyPolicy

    return StrategyPolicy(strategy, game)


def from_policy(game: Game, policy: Any) -> PolicyStrategy:
    """An object with ``table(history)`` and ``probabilities(hand, history)`` that plays an OpenSpiel policy.

    `policy` is a Python or C++ policy for ``to_game(game)``.
    """
    return PolicyStrategy(game, policy)


class PolicyStrategy:
    """Plays an OpenSpiel policy here. It asks the policy afresh each time, so it follows one that is still learning."""

    def __init__(self, game: Game, policy: Any) -> None:
        _require_open_spiel(game)
        if not hasattr(policy, "action_probabilities"):
            raise DudoError(f"from_policy takes an OpenSpiel policy, not {quote(policy)}")
        self.game, self._policy, self._bridge = game, policy, bridge_for(game)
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
        except (LookupError, pyspiel.SpielError):
            answer = {}
        row = [float(answer.get(self._bridge.actions[move], 0.0)) for move in moves]
        if not abs(sum(row) - 1) <= 1e-5:
            raise DudoError(
                f"at '{state.information_state_string()}' the policy gives the legal moves a chance of {sum(row):.6g} "
                f"in all, not 1: was it made for {self._bridge.spiel_game}?"
            )
        return row


def _require_open_spiel(game: Game) -> None:
    """Raise a `DudoError` unless this is a game, and OpenSpiel, which is optional, can be imported."""
    if not isinstance(game, Game):
        raise DudoError(f"expected a dudo.Game, not {quote(game)}")
    try:
        import pyspiel  # noqa: F401
    except ImportError as error:
        raise DudoError(f"this needs OpenSpiel ({error}): in a clone of dudo, pip install '.[openspiel]'") from None
