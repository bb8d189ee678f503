"""One thread's working memory during a walk."""

import numpy as np

from dudo._engine.jit.compiling import as_int, inlined, routine
from dudo._engine.jit.simd import LANES, any_above, is_double, larger, load, prefetch, row_at, spread, store, total
from dudo._engine.jit.struct import Struct, aligned_empty
from dudo._engine.tables import GameTables
from dudo._policy.tree import padded

# Each seat has up to two strategies. The restricted one is the answer; the exploiter probes the other seats'.
RESTRICTED, EXPLOITER = 0, 1
LEARNED, MODELLED = 0, 1  # the parts of a restricted reach, where there is a model
NOWHERE = 0  # the reach of a strategy that does not come here
_EVERY_HAND = 1
SPARE_TALLY = 0  # for an ending that is paid out at once
AHEAD = 1024  # numbers. Rows lie in the order of the walk, which asks for those this far on before it needs them.
COUNTS_AT_ONCE = 6  # a histogram of up to five dice takes one sweep

_JOB = np.dtype(
    [
        *((name, np.int64) for name in ("seat", "kind", "expanding", "phase", "task", "candidates", "work")),
        ("model_node", np.int64),
        ("tally", np.int64),  # the one that collects the endings below the walker's last move
        ("edge", np.float64),  # added to the walker's payoff where a model raises out of the tree
        # Weights of the seat's own payoff when nobody deviates, and of a deviator's loss when one seat does.
        ("own_weight", np.float64),
        ("deterrent", np.float64),
    ]
)
CANDIDATE = np.dtype([("gain", np.float32), ("node", np.int32), ("kind", np.int32), ("move", np.int32)])


class Workspace(Struct):
    """A reach is a row over one seat's hands; `at[seat, kind]` says which rows apply at the current history.

    Most hands never come to a deep node. `live[reach]` lists where the `lives[reach]` vectors start that hold any
    which do. The rest of the row counts as zero, whatever it holds.

    A tally is a sum of endings' values `[count row, matching dice]`, which has yet to be spread over the hands.
    """

    def __init__(self, tables: GameTables, depth: int, value_rows: int, candidates: int = 0) -> None:
        seats, width = tables.prior.shape
        dtype, rows, most_dice = tables.prior.dtype, len(tables.matches) // seats, int(tables.dice.max())
        reaches = count_reaches(tables, depth)
        super().__init__(
            job=np.zeros((), _JOB),
            at=np.zeros((seats, 2), np.int64),
            parts=np.zeros((seats, 2), np.int64),
            reach=aligned_empty((reaches, width), dtype),
            live=np.tile(np.arange(0, width, LANES, dtype=np.int32), (reaches, 1)),
            lives=np.zeros(reaches, np.int64),
            mass=np.zeros(reaches, dtype),
            counted=np.zeros(reaches, np.int64),  # a bit for each count row whose histogram is in `histograms`
            histograms=np.empty((reaches * rows, (most_dice // COUNTS_AT_ONCE + 1) * COUNTS_AT_ONCE), dtype),
            sums=np.zeros(2 * (padded(most_dice) + padded(int(tables.dice.sum()) + 1)), dtype),
            tallies=np.zeros(((depth + 3) * rows, padded(most_dice + 1)), dtype),
            tallied=np.zeros(depth + 3, np.int64),  # a bit for each count row of a tally that is not zero
            values=aligned_empty((value_rows, width), dtype),
            places=np.empty(value_rows + len(tables.quantity) + 2, np.int64),  # in the pool, of those rows' moves
            paces=np.empty(value_rows),  # the share of its regret that each takes in
            offers=np.empty(rows, np.int64),
            gains=np.empty(rows),  # of the offers
            candidates=np.empty(candidates, CANDIDATE),
        )


def count_reaches(tables: GameTables, depth: int) -> int:
    """How many rows of reach a walk this deep needs."""
    levels = len(tables.width) + depth + 1
    return 3 + 4 * levels if len(tables.model_next) else 2 + 2 * levels


@inlined
def start_reach(seat: int, kind: int) -> int:
    return 2 + 2 * seat + kind


@inlined
def reach_at_depth(tables: GameTables, depth: int, kind: int) -> int:
    return 2 + 2 * (tables.facts.seats + depth) + kind


@inlined
def live_at(live: np.ndarray, vector: int, row: np.ndarray) -> int:
    """Where a reach's live vector starts. Rows in float64 are short or seldom walked, so all their vectors are live."""
    return vector * LANES if is_double(row) else as_int(live[vector])


@inlined
def every_hand(workspace: Workspace, width: int) -> int:
    """A reach that is never written, and that lists every vector of a row as live."""
    workspace.lives[_EVERY_HAND] = width // LANES
    return as_int(_EVERY_HAND)


@inlined
def note_reach(workspace: Workspace, reach: int, mass: float, lives: int) -> None:
    """Call this after writing a row of reach. A row that is always written whole keeps its first list of vectors."""
    workspace.mass[reach], workspace.lives[reach], workspace.counted[reach] = mass, lives, 0


@routine
def set_reach(workspace: Workspace, reach: int, source: np.ndarray, width: int) -> None:
    row, live, lives = row_at(workspace.reach, reach), row_at(workspace.live, reach), 0
    mass = load(source, 0) * 0
    for hand in range(0, width, LANES):
        part = load(source, hand)
        store(row, hand, part)
        mass += part
        live[lives] = hand
        lives += 1 if is_double(row) else any_above(part, 0)
    note_reach(workspace, reach, total(mass), lives)


@inlined
def add_reach(target: np.ndarray, workspace: Workspace, reach: int, weight: float) -> None:
    row, live, factor = row_at(workspace.reach, reach), row_at(workspace.live, reach), spread(target, weight)
    for vector in range(workspace.lives[reach]):
        hand = live_at(live, vector, row)
        store(target, hand, load(target, hand) + load(row, hand) * factor)
        prefetch(target, hand + AHEAD)


@inlined
def add_scaled(target: np.ndarray, source: np.ndarray, factor: float, width: int) -> None:
    for hand in range(0, width, LANES):
        store(target, hand, load(target, hand) + load(source, hand) * factor)


@inlined
def raise_to(best: np.ndarray, value: np.ndarray, width: int) -> None:
    for hand in range(0, width, LANES):
        store(best, hand, larger(load(best, hand), load(value, hand)))


@inlined
def fill(row: np.ndarray, value: float, width: int) -> None:
    for hand in range(0, width, LANES):
        store(row, hand, value)
