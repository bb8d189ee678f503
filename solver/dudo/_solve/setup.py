"""The choice of a method, and the memory that it needs: decided and checked before any is taken or Numba imported."""

import functools
import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from dudo._errors import DudoError
from dudo._game.deal import count_hands
from dudo._game.game import Game, bidding_of, deal_of
from dudo._policy.tree import padded
from dudo._solve.algorithm import (
    USUAL_HORIZON,
    Algorithm,
    Ramp,
    describe_algorithm,
    functions_in,
    is_sampled,
    resolve_algorithm,
)
from dudo._solve.limits import Limits, check_count, check_memory, describe_size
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
_MOST_NODES, _MOST_THREADS = 2**31 - 1, 256
_MOST_SWEPT = 500_000  # numbers in a row of the tree; a sweep's copy of them fits in the uncounted memory
# Below each target, a complete tree of up to so many nodes gets there sooner. The last is past float32's reach.
_COMPLETE_IS_FASTER = ((3e-5, 20_000), (5e-7, 1_000_000))
_BYTES_PER_NODE = 44 + 2 * 24  # in the tree, and in two frozen copies
UNCOUNTED_BYTES = 32_000_000  # A budget does not count working memory up to this, a fraction of what Numba takes.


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

    @property
    def tree(self) -> str:
        return "complete" if self.complete else "grown"

    def __str__(self) -> str:
        """As a checkpoint names it."""
        seed = f" with seed {self.seed}" if is_sampled(self.algorithm) else ""
        return f"{self.algorithm} on a {self.tree} tree{seed}"

    def describe(self) -> dict[str, Any]:
        described = {**describe_algorithm(self.algorithm), "tree": self.tree}
        if any(isinstance(function, Ramp) for function in functions_in(self.algorithm)):
            described["horizon"] = self.horizon
        return described | ({"seed": self.seed} if is_sampled(self.algorithm) else {})


class Method(NamedTuple):
    """How a solve will run, with or without a checkpoint."""

    fresh: Setup
    resumable: list[Setup]  # those whose checkpoints it can continue, the preferred one first

    def resumed(self, name: str, horizon: int | None) -> tuple[Setup, Setup]:
        """The setup that wrote a checkpoint, or else the preferred one; and the setup to go on with.

        They differ if a complete tree is now preferred, since the target may be out of the old trees' reach.
        """
        setups = [replace(each, horizon=int(horizon or each.horizon)) for each in self.resumable]
        writer = next((each for each in setups if str(each) == name), setups[0])
        return writer, setups[0] if setups[0].complete else writer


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


def _default_algorithm(game: Game, complete: bool) -> Algorithm:
    if complete or game.seats > 2:
        return _FOR_COMPLETE if complete else _FOR_MORE
    share = share_of_few_bids(game)
    many, few = np.array([(each.alpha, each.beta) for each in (_FOR_TWO, _FOR_FEW_BIDS)])
    alpha, beta = (round(float(each), 2) for each in many + (few - many) * share)
    return replace(_FOR_TWO, alpha=alpha, beta=beta)


def _swept_if_sooner(subgame: Subgame, chosen: Setup, target: float | None) -> Setup:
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


def choose_method(
    subgame: Subgame, limits: Limits, algorithm: Algorithm | str | None = None, tree: str = "auto", **options: Any
) -> Method:
    """For a solve that stops at `limits`. The `options` are those of `choose_setup`."""
    game, turn, target = subgame.game, (subgame.state, subgame.seat), limits.target
    chosen = choose_setup(game, algorithm, tree, target=target, iterations=limits.iterations, turn=turn, **options)
    if algorithm is not None:
        return Method(chosen, [chosen])
    defaults = [  # Another target or release may have given any of these.
        chosen,
        replace(chosen, complete=not chosen.complete, algorithm=_default_algorithm(game, not chosen.complete)),
        replace(chosen, complete=True, algorithm=_FOR_ROUGH, rough=True),
        *(replace(chosen, complete=False, algorithm=former) for former in _FORMERLY),
    ]
    if tree != "auto":
        return Method(chosen, [each for each in defaults if each.complete == chosen.complete])
    return Method(_swept_if_sooner(subgame, chosen, target) if limits.work is None else chosen, defaults)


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
        None if threads is None else min(check_count("threads", threads), _MOST_THREADS),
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


class CompleteSize(NamedTuple):
    histories: float
    nodes: float
    row_numbers: float  # in one row for every move

    def memory(self, rows: int) -> float:
        """Bytes in float64, with the best strategy so far and the one being measured."""
        return self.nodes * _BYTES_PER_NODE + self.row_numbers * 8 * (rows + 2)


@functools.lru_cache(maxsize=64)
def complete_size(game: Game, start: int = 0, seat: int = 0) -> CompleteSize:
    """Of the tree that starts in this bidding state, with this seat to move."""
    bidding = bidding_of(game)
    histories = np.zeros((len(bidding.standing), game.seats))  # by state and seat to move
    histories[start, seat] = 1
    with np.errstate(over="ignore", invalid="ignore"):
        for state, following in enumerate(bidding.next_state):
            histories[following[following >= 0]] += np.roll(histories[state], 1)
        raises = (bidding.next_state >= 0).sum(axis=1)
        # A call with no alternative needs no node.
        endings = np.where(bidding.standing < 0, 0, np.where(bidding.may_exact, 2, raises > 0))
        moves = np.nan_to_num((raises + endings) @ histories, nan=np.inf, posinf=np.inf)
        widths = [padded(len(deal_of(game, each).hands)) for each in range(game.seats)]
        return CompleteSize(float(histories.sum()), float(1 + moves.sum()), float(moves @ widths))


def overhead(game: Game) -> int:
    """The bytes that a grown solve takes besides its trees' share of the budget, or 0 where those are few."""
    # All in float32 rows over the hands. One candidate action can add this many to a tree that was within its share,
    # and repacking holds two copies. A duel has two trees.
    tree_rows = (4 if game.seats == 2 else 2) * 6 * (game.faces + 2) ** 2
    rows = tree_rows + game.seats * (8 * game.faces + 200)  # the game's tables, and the workspaces
    size = 4 * rows * padded(count_hands(max(game.dice), game.faces))
    return size if size > UNCOUNTED_BYTES else 0
