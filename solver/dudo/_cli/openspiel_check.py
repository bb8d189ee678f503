"""`dudo solve --check-openspiel`: a second opinion on the result, and on the algorithm."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from dudo import Game, Solution

PLOT = "openspiel.png"
_TOLERANCE = 1e-9
_ITERATIONS = 100
_SECONDS = 60  # OpenSpiel's share. Some of its solvers are written in Python, and get through fewer iterations.


class Check(NamedTuple):
    exploitability: float  # of our strategy, by OpenSpiel's best responses
    difference: float
    agrees: bool
    algorithm: str
    iterations: int
    curve_difference: float

    def lines(self) -> list[tuple[str, str]]:
        verdict = "agrees" if self.agrees else "DISAGREES"
        curves = f"differ by at most {self.curve_difference:.1e} over {self.iterations} iterations"
        return [
            ("OpenSpiel", f"{verdict}: its exploitability is {self.exploitability:.7g}, {self.difference:.1e} away"),
            ("", f"its {self.algorithm} curve and ours {curves}"),
        ]


def refuse_if_impossible(game: Game) -> None:
    from dudo.openspiel import to_game

    to_game(game)  # which says so if OpenSpiel is missing
    from dudo.openspiel._compare import check_comparable

    check_comparable(game)


def run(solution: Solution, algorithm: str | None, folder: Path) -> Check:
    """Have OpenSpiel measure the solution. Then run `algorithm` in both programs, or CFR+ if OpenSpiel lacks it."""
    from dudo._export.convergence import convergence_figure
    from dudo._export.figures import save_figure
    from dudo._game.explain import describe_game
    from dudo.openspiel._compare import SHARED_ALGORITHMS, compare_with_openspiel, exploitability_by_openspiel

    if sys.stderr.isatty():
        print("Saved. Waiting for OpenSpiel, which can take a minute or two...", file=sys.stderr)
    figure = exploitability_by_openspiel(solution.strategy)
    name = algorithm.lower() if algorithm and algorithm.lower() in SHARED_ALGORITHMS else "cfr+"
    iterations = min(_ITERATIONS, solution.settings["iterations"] or _ITERATIONS)
    ours, theirs = compare_with_openspiel(solution.game, name, iterations, _SECONDS)
    labels = [f"dudo {name}", f"OpenSpiel {name}"]
    save_figure(convergence_figure([ours, theirs], labels, describe_game(solution.game)), folder / PLOT)
    difference = abs(figure - solution.exploitability)
    curve_difference = float(abs(ours.exploitability - theirs.exploitability).max())
    return Check(figure, difference, difference <= _TOLERANCE, name, int(theirs.iterations[-1]), curve_difference)
