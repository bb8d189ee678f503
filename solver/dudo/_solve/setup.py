"""What a solve will run, decided and checked before Numba is imported."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of
from dudo._solve.algorithm import (
    USUAL_HORIZON,
    Algorithm,
    Ramp,
    describe_algorithm,
    functions_in,
    is_sampled,
    resolve_algorithm,
)
from dudo._solve.limits import check_count, check_memory, check_threads, describe_size
from dudo._solve.sizing import UNCOUNTED_BYTES, complete_size, overhead
from dudo._solve.subgame import Subgame

TREES = ("auto", "complete", "grown")
_FOR_TWO = Algorithm("dcfr", alpha=1.4, beta=0.3, gamma=7)
# Earlier defaults for grown trees, whose checkpoints go on as they began.
_FORMERLY = (Algorithm("dcfr", gamma=5), Algorithm("dcfr", alpha=1.2, gamma=6), Algorithm("pcfr+", gamma=5))
_FOR_FEW_BIDS = Algorithm("dcfr", alpha=1.25, beta=-0.1, gamma=7)  # a short solve must forget sooner
_FOR_MORE = Algorithm("pcfr+", gamma=8)
_FOR_COMPLETE = Algorithm("dcfr", gamma=5, prediction=0.15)
_FOR_ROUGH = Algorithm("dcfr", gamma=4)  # A prediction pays for its row only on the way to a tighter target.
_ROUGH_FROM, _MOST_SWEPT_AT_ANY_TARGET = 3e-4, 80_000  # a target, and numbers in a row of the tree
_MANY_BIDS, _FEW_BIDS = 36, 12
_MOST_NODES = 2**31 - 1
_MOST_SWEPT = 500_000  # numbers in a row of the tree; a sweep's copy of them fits in the uncounted memory
# Below each target, a complete tree of up to so many nodes gets there sooner. The last is past float32's reach.
_COMPLETE_IS_FASTER = ((3e-5, 20_000), (5e-7, 1_000_000))


@dataclass(frozen=True)
class Setup:
    algorithm: Algorithm
    complete: bool
    memory: int
    threads: int | None  # None for the default
    horizon: int = USUAL_HORIZON  # the iterations over which a named algorithm's constants change
    seed: int = 0
    rough: bool = False  # whether the tree is complete only because that is the quickest way to a loose target
    first_moves: tuple[int, ...] = ()  # ids that a grown tree holds from the start, besides each face's lowest bid
    coarseness: float = 1.0  # with a hero, how many times the usual gain a move must promise to join the tree

    @property
    def rows(self) -> int:
        return _rows(self.algorithm)

    def describe(self) -> dict[str, Any]:
        described = {**describe_algorithm(self.algorithm), "tree": "complete" if self.complete else "grown"}
        if any(isinstance(function, Ramp) for function in functions_in(self.algorithm)):
            described["horizon"] = self.horizon
        return described | ({"seed": self.seed} if is_sampled(self.algorithm) else {})


def _rows(algorithm: Algorithm) -> int:
    """For each move: weights and the average, then regrets if they are not the weights, then pending weights."""
    return 4 if algorithm.simultaneous else 3 if algorithm.prediction else 2


def smallness(game: Game) -> float:
    """How many times fewer bids the game has than one whose tree can grow without end. It sets the constants."""
    return max(1.0, _MANY_BIDS / bidding_of(game).bids)


def share_of_few_bids(game: Game) -> float:
    """0 for a game of many bids and 1 for one of few. A duel's constants lie this far from the one's to the other's."""
    return min(math.log(smallness(game), _MANY_BIDS / _FEW_BIDS), 1.0)


def is_swept(subgame: Subgame, setup: Setup) -> bool:
    """Whether the iterations go by groups of histories, not by a walk."""
    is_plain = subgame.game.seats == 2 and subgame.seeks_equilibrium and not subgame.locks
    if not (is_plain and setup.complete) or is_sampled(setup.algorithm):
        return False
    return complete_size(subgame.game, subgame.state, subgame.seat).row_numbers <= _MOST_SWEPT


def check_game(game: Any) -> None:
    if not isinstance(game, Game):
        raise DudoError(f"expected a dudo.Game, such as Game(dice=(2, 1)), not a {type(game).__name__}")


def _default_algorithm(game: Game, complete: bool) -> Algorithm:
    if complete or game.seats > 2:
        return _FOR_COMPLETE if complete else _FOR_MORE
    share = share_of_few_bids(game)
    many, few = np.array([(each.alpha, each.beta) for each in (_FOR_TWO, _FOR_FEW_BIDS)])
    alpha, beta = (round(float(each), 2) for each in many + (few - many) * share)
    return replace(_FOR_TWO, alpha=alpha, beta=beta)


def default_setups(game: Game, chosen: Setup) -> list[Setup]:
    """A setup that `choose_setup` picked by itself, and those that another target or release might have given."""
    other = not chosen.complete
    return [
        chosen,
        replace(chosen, complete=other, algorithm=_default_algorithm(game, other)),
        replace(chosen, complete=True, algorithm=_FOR_ROUGH, rough=True),
        *(replace(chosen, complete=False, algorithm=algorithm) for algorithm in _FORMERLY),
    ]


def swept_if_sooner(subgame: Subgame, chosen: Setup, target: float | None) -> Setup:
    """In place of a default setup: a complete tree so small that sweeping it meets any target sooner than growing one.

    Matches and advice do without, since they grow trees anyway and would have to compile for both kinds.
    """
    rough = target is not None and target >= _ROUGH_FROM
    swept = replace(chosen, complete=True, algorithm=_FOR_ROUGH if rough else _FOR_COMPLETE, rough=rough)
    if not target or chosen.complete or not is_swept(subgame, swept):
        return chosen
    size = complete_size(subgame.game, subgame.state, subgame.seat)
    fits = size.row_numbers <= _MOST_SWEPT_AT_ANY_TARGET and size.memory(swept.rows) <= chosen.memory
    return swept if fits and not _has_one_move(subgame.game, subgame.state) else chosen


def _has_one_move(game: Game, state: int) -> bool:
    """A complete tree has no node for a forced call."""
    return state != 0 and len(bidding_of(game).legal(state)) == 1


def choose_setup(
    game: Game,
    algorithm: Algorithm | str | None = None,
    tree: str = "auto",
    memory: int | str | None = None,
    threads: int | None = None,
    target: float | None = None,
    iterations: int | None = None,
    seed: int = 0,
    turn: tuple[int, int] = (0, 0),
) -> Setup:
    """`target` and `iterations` are the solve's limits. `turn` is the bidding state and the seat that it starts at."""
    check_game(game)
    if tree not in TREES:
        raise DudoError(f"unknown tree {tree!r}: choose from {', '.join(TREES)}")
    complete = tree == "complete" or (tree == "auto" and algorithm is not None)
    if tree == "auto" and not complete and target and game.seats == 2:
        complete = any(
            target < below
            and complete_size(game, *turn).nodes <= nodes
            and complete_size(game, *turn).memory(_rows(_FOR_COMPLETE)) <= check_memory(memory)
            for below, nodes in _COMPLETE_IS_FASTER
        )
    if algorithm is None:
        algorithm = _default_algorithm(game, complete)
    setup = Setup(
        resolve_algorithm(algorithm),
        complete,
        check_memory(memory),
        check_threads(threads),
        iterations or USUAL_HORIZON,
        check_count("seed", seed, least=0),
    )
    if _has_one_move(game, turn[0]):
        return replace(setup, algorithm=_default_algorithm(game, False), complete=False)
    only_complete = is_sampled(setup.algorithm) or setup.algorithm.simultaneous
    if only_complete and not complete:
        raise DudoError(f"{setup.algorithm} runs only on the complete tree")
    if complete:
        size = complete_size(game, *turn)
        needed = size.memory(setup.rows)
        if needed > setup.memory or max(size.nodes, size.row_numbers * setup.rows / 8) > _MOST_NODES:
            raise DudoError(
                f"the complete tree has {size.histories:.3g} histories and would need {describe_size(needed)} of "
                f"memory, but the budget is {describe_size(setup.memory)}: "
                + ("use a smaller game" if only_complete else "use the grown tree (--tree grown)")
            )
    elif (needed := overhead(game) + UNCOUNTED_BYTES) > max(setup.memory, UNCOUNTED_BYTES):
        raise DudoError(
            f"with so many hands a solve needs at least {describe_size(1.01 * needed)} of memory, but the budget is "
            f"{describe_size(setup.memory)}: raise it (--memory), or use fewer dice or faces"
        )
    return setup
