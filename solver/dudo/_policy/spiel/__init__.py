"""Reading OpenSpiel's policies, with the games that they play in."""

import sys
from typing import Any

from dudo._errors import DudoError


def require_open_spiel() -> None:
    """Raise a `DudoError` unless OpenSpiel, which is optional, can be imported."""
    try:
        import pyspiel  # noqa: F401
    except ImportError as error:
        raise DudoError(f"this needs OpenSpiel ({error}): in a clone of dudo, pip install '.[openspiel]'") from None


def as_game(game: Any) -> Any:
    """Our own `Game` for an OpenSpiel game. Anything else is returned as it is."""
    if "pyspiel" in sys.modules and isinstance(game, getattr(sys.modules["pyspiel"], "Game", ())):
        from dudo._policy.spiel.bridge import game_from_spiel

        return game_from_spiel(game)
    return game
