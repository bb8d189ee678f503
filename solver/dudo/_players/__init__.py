"""Players, and matches among them."""

from dudo._players.contest import arena
from dudo._players.simple import baseline

__all__ = ["arena", "baseline"]
