"""The whole match: every table's round, and the chances of winning from there."""

from dudo._match.match import Match
from dudo._match.solve import solve_match

__all__ = ["Match", "solve_match"]
