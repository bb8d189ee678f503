"""Locked decisions: giving them to a new tree, and holding the locked hands where other hands are free."""

from dudo._engine.growth.expand import add_move, take_stock_of_all
from dudo._engine.jit.compiling import as_int, kernel, routine
from dudo._engine.jit.simd import LANES, load, row_at, store, where_above
from dudo._engine.tables import GameTables
from dudo._engine.tree import (
    AVERAGE,
    LEADS_TO_LOCK,
    LOCKED,
    PARTLY_LOCKED,
    PENDING,
    ROOT,
    WEIGHTS,
    Tree,
    find_child,
    slot_row,
)
from dudo._engine.workspace import add_scaled, fill
from dudo._policy.tree import NONE

_TRACE = 1e-25  # in the average, so that hands which never come to a lock keep it too


@kernel
def plant_locks(tables: GameTables, tree: Tree) -> None:
    _plant(tables, tree, as_int(ROOT), as_int(0))
    take_stock_of_all(tree)


@routine
def _plant(tables: GameTables, tree: Tree, node: int, lock: int) -> None:
    here, bids, held = tree.nodes[node], tables.facts.bids, tables.lock_hands[lock]
    here.locked = LEADS_TO_LOCK if held == 0 else LOCKED if held == tables.hands[here.seat] else PARTLY_LOCKED
    for move in range(bids + 2):
        is_legal = (
            tables.next_state[here.state, move] != NONE if move < bids else move < bids + tables.endings[here.state]
        )
        is_named = tables.lock_row[lock, move] != NONE or (move < bids and tables.lock_next[lock, move] != NONE)
        # A locked decision never grows, so its free hands get every move now.
        if is_named or (is_legal and here.locked == PARTLY_LOCKED):
            for kind in range(2):
                if tree.plays[here.seat, kind]:
                    add_move(tables, tree, node, kind, move)
    child, width = as_int(here.child), tables.width[here.seat]
    while child != NONE:
        row = tables.lock_row[lock, tree.nodes[child].move]
        for kind in range(2):
            slot = tree.nodes[child].slot[kind]
            if slot != NONE:
                fill(slot_row(tree, slot, AVERAGE), 0, width)
                if row != NONE:
                    add_scaled(slot_row(tree, slot, WEIGHTS), row_at(tables.lock_weights, row), 1.0, width)
                    add_scaled(slot_row(tree, slot, AVERAGE), row_at(tables.lock_weights, row), _TRACE, width)
        child = as_int(tree.nodes[child].sibling)
    for bid in range(bids):
        if tables.lock_next[lock, bid] != NONE:
            _plant(tables, tree, as_int(find_child(tree, node, bid)), as_int(tables.lock_next[lock, bid]))


@routine
def _lock_at(tables: GameTables, tree: Tree, node: int) -> int:
    if node == ROOT:
        return as_int(0)
    before = _lock_at(tables, tree, as_int(tree.nodes[node].parent))
    return as_int(tables.lock_next[before, tree.nodes[node].move])


@routine
def restore_locked_hands(tables: GameTables, tree: Tree, node: int, kind: int) -> None:
    """At a partly locked node, undo for the locked hands what an update has done to the weights."""
    lock, child = _lock_at(tables, tree, node), as_int(tree.nodes[node].child)
    is_held, updated = row_at(tables.lock_holds, lock), PENDING if tree.settings.rows > PENDING else WEIGHTS
    while child != NONE:
        row = tables.lock_row[lock, tree.nodes[child].move]
        weights, locked = (
            slot_row(tree, tree.nodes[child].slot[kind], updated),
            row_at(tables.lock_weights, max(row, 0)),
        )
        for hand in range(0, tables.width[tree.nodes[node].seat], LANES):
            share = load(locked, hand) * (0.0 if row == NONE else 1.0)
            store(weights, hand, where_above(load(is_held, hand), 0, share, load(weights, hand)))
        child = as_int(tree.nodes[child].sibling)
