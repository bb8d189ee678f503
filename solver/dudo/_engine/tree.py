"""The store of nodes. A node is a history; it holds the regrets and the average for the move that leads to it.

A node has only some of its legal moves as children. Where a strategy has no move at a node, it calls.
"""

import numpy as np

from dudo._engine.jit.compiling import as_int, inlined, routine
from dudo._engine.jit.simd import LANES, is_double, row_at, shifted
from dudo._engine.jit.struct import Struct, aligned_empty
from dudo._engine.tables import GameTables
from dudo._engine.workspace import fill
from dudo._policy.tree import NONE

ROOT = 0
LEADS_TO_LOCK, LOCKED, PARTLY_LOCKED = 1, 2, 3  # the last leaves some hands free
# The rows of a slot. With two rows the weights are the regrets. Simultaneous updates leave new weights pending.
WEIGHTS, AVERAGE, REGRETS, PENDING = 0, 1, 2, 3

NODE = np.dtype(
    [
        ("move", np.int32),
        ("state", np.int32),  # of the bidding; a call or an exact keeps its parent's state and seat
        ("seat", np.int16),  # to move
        ("shared", np.int8),  # whether lower bids get this node's answer too, in which case it is never a call
        ("locked", np.int8),  # 0, LEADS_TO_LOCK, LOCKED or PARTLY_LOCKED
        ("parent", np.int32),
        ("child", np.int32),
        ("sibling", np.int32),
        ("size", np.int32),  # nodes in the subtree
        ("slot", np.int32, 2),  # by kind: where the move's rows are, in vectors, or NONE if it is not played
        ("since", np.int32, 2),  # by kind: when the slot was made or, with no slot, when it may be made again
    ]
)
# `packed` is how many of the vectors were in use after the last `repack`.
_USED = np.dtype(
    [
        (name, np.int64)
        for name in ("iteration", "nodes", "vectors", "packed", "depth", "value_rows", "restricted_nodes")
    ]
)
SETTINGS = np.dtype(
    [
        *((name, np.int64) for name in ("rows", "user_update", "grace", "task_size")),
        ("weight_is_given", np.int64),  # whether `average_weight` is set from outside, before each iteration
        ("self_play", np.int64),  # whether a grown tree has no exploiters, and each seat plays for its own payoff
        ("changes_unreached", np.int64),  # whether a walk changes regrets even where the other seats never come
        *((name, np.float64) for name in ("alpha", "beta", "gamma", "prediction", "own_weight", "deterrent")),
        # What this iteration multiplies positive regrets, negative regrets and its share of the average by.
        *((name, np.float64) for name in ("keep_positive", "keep_negative", "average_weight", "flush_below")),
        *((name, np.float64) for name in ("tremble", "easing_in")),  # as in `Thresholds`
        *((name, np.float64, 2) for name in ("least_gain", "least_use", "prior_share")),  # by kind
        *((name, np.float64) for name in ("most_share", "retry", "next_gain", "least_chance", "edge", "optimism")),
    ]
)


class Tree(Struct):
    """`plays[seat, kind]` says which strategies the tree holds. `low` and `answered_as` come from `low_bids.py`.

    A move has the same slot in each row of `pool[row, number]`, so a walk streams through only the rows that it needs.
    """

    def __init__(
        self,
        tables: GameTables,
        settings: np.ndarray,
        plays: np.ndarray,
        low_bids: tuple[np.ndarray, ...],
        room: tuple[int, int],
    ) -> None:
        nodes, vectors = room
        super().__init__(
            used=np.array((0, 1, 0, 0, 0, 0, 0), _USED),
            settings=settings,
            plays=plays,
            nodes=np.empty(nodes, NODE),
            pool=aligned_empty((int(settings["rows"]), vectors * LANES), tables.prior.dtype),
            slots=np.zeros(plays.shape, np.int64),  # in use, by seat and kind
            opening_tremble=np.zeros(len(tables.quantity) + 2),  # by move: for the restricted strategy, at the root
            low=low_bids[0],
            answered_as=low_bids[1],
            stands_for_others=low_bids[2],
        )
        self.nodes[ROOT] = (NONE, tables.facts["state"], tables.facts["seat"], 0, 0, NONE, NONE, NONE, 1, NONE, 0)

    @property
    def room(self) -> tuple[int, int]:
        """How many nodes and vectors the arrays can hold."""
        return len(self.nodes), self.pool.shape[1] // LANES

    @property
    def filled(self) -> np.ndarray:
        """The part of the pool that is in use."""
        return self.pool[:, : self.used["vectors"] * LANES]

    def resize(self, nodes: int, vectors: int) -> None:
        if nodes != len(self.nodes):
            kept = self.nodes[: self.used["nodes"]]
            self.replace("nodes", np.empty(nodes, NODE))
            self.nodes[: len(kept)] = kept
        if vectors != self.room[1]:
            kept = self.filled
            self.replace("pool", aligned_empty((len(kept), vectors * LANES), kept.dtype))
            self.filled[...] = kept


@inlined
def is_complete(tree: Tree) -> bool:
    """Complete trees are float64 and grown ones float32, so the compiler knows, and leaves out the other's code."""
    return is_double(row_at(tree.pool, 0))


@inlined
def slot_row(tree: Tree, slot: int, row: int) -> np.ndarray:
    return shifted(row_at(tree.pool, row), slot * LANES)


@inlined
def find_child(tree: Tree, node: int, move: int) -> int:
    child = tree.nodes[node].child
    while child != NONE and tree.nodes[child].move != move:
        child = tree.nodes[child].sibling
    return child


@inlined
def count_moves(tree: Tree, node: int, kind: int) -> int:
    count, child = 0, tree.nodes[node].child
    while child != NONE:
        count += tree.nodes[child].slot[kind] != NONE
        child = tree.nodes[child].sibling
    return count


@routine
def ensure_child(tables: GameTables, tree: Tree, node: int, move: int) -> int:
    """The child for `move`, which goes last if it is new."""
    last, child = NONE, as_int(tree.nodes[node].child)
    while child != NONE:
        if tree.nodes[child].move == move:
            return child
        last, child = child, as_int(tree.nodes[child].sibling)

    child = tree.used.nodes
    tree.used.nodes += 1
    parent, new = tree.nodes[node], tree.nodes[child]
    new.move, new.state, new.seat = move, parent.state, parent.seat
    new.shared, new.locked, new.parent, new.child, new.sibling, new.size = 0, 0, node, NONE, NONE, 1
    for kind in range(2):
        new.slot[kind], new.since[kind] = NONE, 0
    if move < tables.facts.bids:
        new.state = tables.next_state[parent.state, move]
        new.seat = (parent.seat + 1) % tables.facts.seats
    if last == NONE:
        parent.child = child
    else:
        tree.nodes[last].sibling = child
    return child


@routine
def ensure_slot(tables: GameTables, tree: Tree, seat: int, node: int, kind: int) -> None:
    """Let `seat`'s strategy of this kind play the move that leads to `node`."""
    if tree.nodes[node].slot[kind] != NONE:
        return
    slot, width = tree.used.vectors, tables.width[seat]
    tree.used.vectors += width // LANES
    for row in range(len(tree.pool)):
        fill(slot_row(tree, slot, row), 0, width)
    tree.nodes[node].slot[kind] = slot
    tree.nodes[node].since[kind] = tree.used.iteration


@routine
def take_stock(tree: Tree, node: int, depth: int, value_rows: int) -> None:
    """Cut off subtrees that nobody plays. Record the size of the rest, and how much of a workspace it can need."""
    seat, most_moves = tree.nodes[node].seat, 0
    for kind in range(2):
        moves = count_moves(tree, node, kind)
        tree.slots[seat, kind] += moves
        most_moves = max(most_moves, moves)
    value_rows += 5 + most_moves
    tree.used.depth = max(tree.used.depth, depth + 1)
    tree.used.value_rows = max(tree.used.value_rows, value_rows)
    tree.used.restricted_nodes += tree.plays[seat, 0]
    size, child = 1, as_int(tree.nodes[node].child)
    while child != NONE:
        below = tree.nodes[child]
        if below.slot[0] == NONE and below.slot[1] == NONE:
            below.child = NONE
        if below.child == NONE:
            below.size = 1
        else:
            take_stock(tree, child, depth + 1, value_rows)
        size += below.size
        child = as_int(below.sibling)
    tree.nodes[node].size = size
