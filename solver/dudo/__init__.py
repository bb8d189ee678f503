"""Solve Liar's Dice, and prove how close to an equilibrium the answer is.

    import dudo

    solution = dudo.solve(dudo.Game(dice=(2, 1)), target=1e-3)
    solution.strategy.probabilities((2, 5), ["1x4", "2x4"])

Each name is imported when first used, so that `import dudo` and `dudo --help` are instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

__all__ = [
    "Algorithm",
    "Curve",
    "DudoError",
    "Game",
    "Match",
    "Move",
    "Rules",
    "Solution",
    "Solver",
    "Strategy",
    "Table",
    "advise",
    "arena",
    "baseline",
    "evaluate",
    "load",
    "openspiel",
    "plot_convergence",
    "solve",
    "solve_match",
    "write_strategy",
]

_HOMES = {
    "Algorithm": "_solving.algorithm",
    "Curve": "_solving.solution",
    "DudoError": "_errors",
    "Game": "_game.game",
    "Match": "_match",
    "Move": "_game.moves",
    "Rules": "_game.rules",
    "Solution": "_solving.solution",
    "Solver": "_solving.solver",
    "Strategy": "_strategy.strategy",
    "Table": "_strategy.table",
    "advise": "_advice",
    "arena": "_players",
    "baseline": "_players",
    "evaluate": "_solving.evaluate",
    "load": "_solving.saving",
    "plot_convergence": "_outputs.convergence",
    "solve": "_solving.solve",
    "solve_match": "_match",
    "write_strategy": "_outputs.strategy_export",
}

if TYPE_CHECKING:
    from dudo import openspiel
    from dudo._advice.advise import advise
    from dudo._errors import DudoError
    from dudo._game.game import Game
    from dudo._game.moves import Move
    from dudo._game.rules import Rules
    from dudo._match import Match, solve_match
    from dudo._outputs.convergence import plot_convergence
    from dudo._outputs.strategy_export import write_strategy
    from dudo._players import arena, baseline
    from dudo._solving.algorithm import Algorithm
    from dudo._solving.evaluate import evaluate
    from dudo._solving.saving import load
    from dudo._solving.solution import Curve, Solution
    from dudo._solving.solve import solve
    from dudo._solving.solver import Solver
    from dudo._strategy.strategy import Strategy
    from dudo._strategy.table import Table
else:
    # Hidden from type checkers, which would otherwise accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name == "openspiel":
            return import_module("dudo.openspiel")
        if name not in _HOMES:
            raise AttributeError(f"module 'dudo' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"dudo.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
