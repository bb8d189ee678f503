"""A solution as the content of an archive."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from dudo._game.game import game_from_dict, game_to_dict
from dudo._policy.action_values import ActionValues
from dudo._policy.curve import Curve
from dudo._policy.exact import ExactPlay
from dudo._policy.solution import Solution, action_values_of, exact_play_of, givens_of, payoffs_of
from dudo._policy.strategy import Strategy, trees_of
from dudo._policy.subgame_strategy import Givens, strategy_of
from dudo._policy.tree import PolicyTree, pack_each, unpack_each
from dudo._storage.archive import write_archive

SOLUTION = "solution"  # the kind of archive
_FIGURES = ("exploitability", "converged", "stopped", "iterations", "seconds", "settings")


def write_solution(solution: Solution, path: str | os.PathLike[str]) -> None:
    write_archive(path, SOLUTION, *solution_content(solution))


def solution_content(solution: Solution) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The description and the arrays of an ordinary solution file."""
    meta, arrays = pack_summary(solution)
    arrays |= pack_each("plan", trees_of(solution.strategy)) | pack_each("notes", action_values_of(solution))
    if (exact := exact_play_of(solution)) is not None:
        meta["exact"] = exact.pack()
    if (givens := givens_of(solution)) is not None:
        meta["givens"], given = givens.pack()
        arrays |= given
    return meta, arrays


def solution_in(meta: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Solution:
    """The reverse of `solution_content`."""
    game = game_from_dict(meta["game"])
    policies = unpack_each("plan", PolicyTree, game.seats, arrays)
    givens = Givens.unpack(game, meta["givens"], arrays) if "givens" in meta else None
    return replace(
        unpack_summary(meta, arrays, strategy_of(game, policies, givens)),
        _action_values=unpack_each("notes", ActionValues, game.seats, arrays),
        _givens=givens,
        _exact=ExactPlay.unpack(meta["exact"], policies) if "exact" in meta else None,
    )


def pack_summary(solution: Solution) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """What ordinary and compact files store alike: the game, the figures and the curves."""
    meta = {name: getattr(solution, name) for name in ("values", "gains", "best_iteration", "version", *_FIGURES)}
    arrays = {f"curve_{name}": array for name, array in vars(solution.curve).items()}
    if solution.last_iterate is not None:
        arrays |= {f"last_{name}": array for name, array in vars(solution.last_iterate).items()}
    if (payoffs := payoffs_of(solution)) is not None:
        arrays["payoffs"] = payoffs
    return {"game": game_to_dict(solution.game), **meta}, arrays


def unpack_summary(meta: Mapping[str, Any], arrays: Mapping[str, np.ndarray], strategy: Strategy) -> Solution:
    """The reverse of `pack_summary`."""
    curve = _unpack_curve("curve", arrays)
    return Solution(
        game=strategy.game,
        strategy=strategy,
        values=tuple(meta["values"]),
        gains=tuple(meta["gains"]),
        curve=curve,
        last_iterate=_unpack_curve("last", arrays) if "last_iterations" in arrays else None,
        # Version 0.1.0 stored neither of these.
        best_iteration=int(
            meta["best_iteration"] if "best_iteration" in meta else curve.iterations[curve.exploitability.argmin()]
        ),
        version=meta.get("version", "0.1.0"),
        _payoffs=arrays.get("payoffs"),
        **{name: meta[name] for name in _FIGURES},
    )


def _unpack_curve(prefix: str, arrays: Mapping[str, np.ndarray]) -> Curve:
    return Curve(*(arrays[f"{prefix}_{name}"] for name in Curve.__dataclass_fields__))
