"""Games and policies to and from OpenSpiel. Needs the ``openspiel`` extra. Importing this registers ``python_dudo``."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from dudo._game.game import Game
from dudo._opponents.kinds import Policy, game_for
from dudo.openspiel._their_policy import PolicyStrategy, require_open_spiel

with suppress(ImportError):  # Each function says what is missing.
    import dudo.openspiel._python_game  # noqa: F401

__all__ = ["PolicyStrategy", "from_policy", "to_game", "to_policy"]


def to_game(game: Game, *, match: bool = False) -> Any:
    """The same round as a ``pyspiel.Game``, or with `match` the whole match that begins with it.

    This is OpenSpiel's own ``liars_dice`` for a round of two seats with equal dice under the ``openspiel`` presets,
    and ``python_dudo`` for everything else. In a match, player 0 opens; the winner gets 1, and the others share -1.
    """
    require_open_spiel(game)
    from dudo.openspiel._bridge import bridge_for
    from dudo.openspiel._python_game import DudoGame, parameters_of

    return DudoGame(parameters_of(game, match=True)) if match else bridge_for(game).spiel_game


def to_policy(strategy: Policy, *, game: Game | None = None) -> Any:
    """An ``open_spiel.python.policy.Policy`` that plays a policy of any kind in ``to_game(game)``.

    It looks each state up when asked, so it suits games of any size. Its ``to_tabular()`` lists every state.

    Args:
        game: Needed only for a policy that does not say which game it is for, such as a function or a style.
    """
    require_open_spiel(game := game_for(strategy, game))
    from dudo.openspiel._our_policy import StrategyPolicy

    return StrategyPolicy(strategy, game)


def from_policy(game: Game, policy: Any) -> PolicyStrategy:
    """An object with ``table(history)`` and ``probabilities(hand, history)`` that plays an OpenSpiel policy.

    `policy` is a Python or C++ policy for ``to_game(game)``.
    """
    return PolicyStrategy(game, policy)
