"""How `solve` and `evaluate` report a strategy's values and exploitability."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dudo._evaluate.evaluate import Report
    from dudo._game.game import Game
    from dudo._policy.solution import Solution


def proof_fields(game: Game, result: Solution | Report) -> dict[str, object]:

    fields = {"game": game.to_dict(), "value": result.value, "values": result.values}
    if game.seats == 2:
        fields["bounds"] = result.bounds
    return fields | {"gains": result.gains, "nash_conv": sum(result.gains), "exploitability": result.exploitability}


def proof_lines(game: Game, result: Solution | Report) -> list[tuple[str, str]]:
    from dudo._game.explain import describe_game

    lines = [("Game", describe_game(game))]
    lines.append(("Exploitability", f"{result.exploitability:.7g} (by exact best responses)"))
    if game.seats == 2:
        lines.append(("Opener's value", f"{result.value:+.7f}"))
        lines.append(("Proved bounds", "{:+.7f} to {:+.7f}".format(*result.bounds)))
    else:
        lines.append(("Value by seat", "  ".join(f"{value:+.7f}" for value in result.values)))
        lines.append(("Gain by deviating", "  ".join(f"{gain:+.7f}" for gain in result.gains)))
    return lines


def print_lines(lines: Sequence[Sequence[str]]) -> None:
    """Print rows of text in aligned columns."""
    from tabulate import tabulate  # slow to import

    print(tabulate(lines, tablefmt="plain", disable_numparse=True, preserve_whitespace=True))
