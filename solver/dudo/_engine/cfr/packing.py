"""Laying a tree out in the order of a walk, and leaving behind what it has dropped.

Growth puts new moves at the end of the pool. Left so, a walk of a large tree spends half its time waiting for memory.
"""

import numpy as np

from dudo._engine.jit.compiling import as_int, kernel, routine
from dudo._engine.jit.simd import LANES
from dudo._engine.jit.struct import Struct
from dudo._engine.tables import GameTables
from dudo._engine.tree import NODE, ROOT, Tree
from dudo._policy.tree import NONE


class _Order(Struct):
    """The new `nodes`, and where each of the new `vectors` comes from.

    `filled` holds the next free vector for each kind, and then the next free node.
    """


def live_vectors(tables: GameTables, tree: Tree) -> np.ndarray:
    """`[kind]`: the vectors in one row of the pool that belong to moves still played."""
    return tables.width @ tree.slots // LANES


def repack(tables: GameTables, tree: Tree) -> None:
    """Put the restricted moves first and then the exploiters'. The pool moves row by row, to spare memory."""
    restricted, exploiters = live_vectors(tables, tree).tolist()
    count = restricted + exploiters
    order = _Order(
        nodes=np.empty(len(tree.nodes), NODE), vectors=np.empty(count, np.int32), filled=np.array([0, restricted, 1])
    )
    order.nodes[ROOT] = tree.nodes[ROOT]
    _reorder(tables, tree, order)
    tree.replace("nodes", order.nodes)
    tree.used["nodes"], tree.used["vectors"], tree.used["packed"] = order.filled[2], count, count
    spare = np.empty((count, LANES), tree.pool.dtype)
    for row in tree.pool.reshape(len(tree.pool), -1, LANES):
        row[:count] = row.take(order.vectors, axis=0, out=spare, mode="clip")


@kernel
def _reorder(tables: GameTables, tree: Tree, order: _Order) -> None:
    _move_children(tables, tree, order, as_int(ROOT))


@routine
def _move_children(tables: GameTables, tree: Tree, order: _Order, node: int) -> None:
    """`order.nodes[node]` has been moved, and still points at its children in the old array."""
    first, old = order.filled[2], as_int(order.nodes[node].child)
    vectors, last = tables.width[order.nodes[node].seat] // LANES, order.filled[2]
    if old != NONE:
        order.nodes[node].child = first
    while old != NONE:
        order.nodes[last] = tree.nodes[old]
        new, old = order.nodes[last], as_int(tree.nodes[old].sibling)
        # A move that nobody plays is kept only while it waits to be tried again. The first is a call, or an opening.
        if last > first and max(new.slot[0], new.slot[1]) == NONE and new.since[0] <= tree.used.iteration:
            continue
        last += 1
        new.parent = node
        for kind in range(2):
            if new.slot[kind] != NONE:
                for vector in range(vectors):
                    order.vectors[order.filled[kind] + vector] = new.slot[kind] + vector
                new.slot[kind] = order.filled[kind]
                order.filled[kind] += vectors
    order.filled[2], order.nodes[node].size = last, 1
    for child in range(first, last):
        order.nodes[child].sibling = child + 1 if child + 1 < last else NONE
        _move_children(tables, tree, order, child)
        order.nodes[node].size += order.nodes[child].size


def split_rows(tables: GameTables, nodes: np.ndarray, pool: np.ndarray, rows: int) -> np.ndarray:
    """`[row, number]`, from a first checkpoint's pool, where a move's rows lay side by side. Changes `nodes`."""
    split, vectors = np.zeros((rows, len(pool) // rows // LANES, LANES), pool.dtype), pool.reshape(-1, LANES)
    for seat, width in enumerate(tables.width // LANES):
        slots = nodes["slot"][1:][nodes["seat"][nodes["parent"][1:]] == seat]
        slots = slots[slots != NONE]
        for row, vector in np.ndindex(rows, width):
            split[row, slots // rows + vector] = vectors[slots + row * width + vector]
    nodes["slot"] //= rows  # NONE stays
    return split.reshape(rows, -1)
