"""An arena's result: each player's share of wins, with its confidence interval."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist

from tabulate import tabulate


@dataclass(frozen=True)
class Standing:
    """One player's result.

    Attributes:
        name: The player's name, or that of its function, class or file.
        wins: The matches won.
        win: The share of its matches that it won.
        interval: The confidence interval around `win`.
        substituted: The share of its moves that the solver made, in rounds that its strategy was not made for.
        matches: The matches that it played: all of them, except in a league.
        rank: 1 for the highest `win`. Equal shares have the same rank.
    """

    name: str
    wins: int
    win: float
    interval: tuple[float, float]
    substituted: float = 0.0
    matches: int = 0
    rank: int = 0


@dataclass(frozen=True)
class Standings:
    """An arena's result. Print it for a table.

    Attributes:
        players: Each player's result, in the order given.
        matches: How many were played.
        confidence: The level of the intervals.
        seed: The seed, which repeats the result.
    """

    players: tuple[Standing, ...]
    matches: int
    confidence: float
    seed: int

    def __str__(self) -> str:
        seats = sum(player.matches for player in self.players) // self.matches or len(self.players)
        fair, is_league = 1 / seats, seats < len(self.players)
        rows = []
        for player in sorted(self.players, key=lambda player: player.rank) if is_league else self.players:
            low, high = player.interval
            row = {"rank": player.rank, "player": player.name, "matches": player.matches} if is_league else {}
            row |= {"player": player.name, "wins": player.wins, "share": f"{player.win:6.1%}"}
            row[f"{100 * self.confidence:g}% interval"] = f"{low:.1%} to {high:.1%}"
            rows.append(row | {"": "above a fair share" if low > fair else "below a fair share" if high < fair else ""})
        lines = [tabulate(rows, "keys", "plain", disable_numparse=True)]
        for each in (player for player in self.players if player.substituted):
            lines.append(f"The solver made {each.substituted:.0%} of {each.name}'s moves, in rounds with other dice.")
        return "\n".join([*lines, f"Matches: {self.matches}. Seed: {self.seed}. A fair share is {fair:.1%}."])


def wilson_interval(wins: int, matches: int, confidence: float) -> tuple[float, float]:
    """A two-sided interval for a chance of winning, which stays sensible near 0 and 1."""
    z = -NormalDist().inv_cdf((1 - confidence) / 2)
    centre = (wins + z * z / 2) / (matches + z * z)
    radius = z * math.sqrt(wins * (matches - wins) / matches + z * z / 4) / (matches + z * z)
    return centre - radius if wins else 0.0, centre + radius if wins < matches else 1.0
