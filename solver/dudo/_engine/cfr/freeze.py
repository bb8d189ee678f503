"""Copying one strategy out of a tree, as a `PolicyTree`."""

import numpy as np

from dudo._engine.cfr.regret_matching import normalise, share
from dudo._engine.jit.compiling import as_int, inlined, kernel, routine
from dudo._engine.jit.simd import LANES, load, row_at, spread, store, total, where_above
from dudo._engine.jit.struct import Struct, aligned_empty
from dudo._engine.tables import GameTables
from dudo._engine.tree import ROOT, WEIGHTS, Tree, count_moves, is_complete, slot_row
from dudo._engine.workspace import RESTRICTED, Workspace, every_hand, reach_at_depth, set_reach, start_reach
from dudo._policy.tree import NONE, PolicyTree

_LEAST_CHANCE = 1e-7  # a grown policy leaves out the last traces of abandoned moves
_FILLED = np.dtype([(name, np.int64) for name in ("nodes", "edges", "rows", "seat", "kind", "row")])


class _Draft(Struct):
    pass


def freeze(tables: GameTables, tree: Tree, workspace: Workspace, seat: int, kind: int, row: int) -> PolicyTree:
    """The strategy in `row`: the current one or the average. Hands that it has never brought to a node play the
    current strategy there."""
    nodes = int(tree.nodes["size"][ROOT])
    weights = aligned_empty((int(tree.slots[seat, kind]), int(tables.width[seat])), tree.pool.dtype)
    edges = nodes + 4 * len(tables.quantity)
    while True:
        draft = _Draft(
            filled=np.array((0, 0, 0, seat, kind, row), _FILLED),
            first=np.empty(nodes + 1, np.int32),
            row=np.empty(nodes, np.int32),
            move=np.empty(edges, np.int32),
            child=np.empty(edges, np.int32),
            mass=np.empty(edges, np.float64),
            weights=weights,
        )
        _freeze(tables, tree, workspace, draft)
        used_nodes, used_edges, used_rows = draft.filled.item()[:3]
        if used_edges <= edges:
            break
        edges *= 2  # Shared answers took more edges than the tree has nodes.
    draft.first[used_nodes] = used_edges
    move, child, mass = (array[:used_edges].copy() for array in (draft.move, draft.child, draft.mass))
    return PolicyTree(
        draft.first[: used_nodes + 1].copy(), draft.row[:used_nodes].copy(), move, child, mass, weights[:used_rows]
    )


@kernel
def _freeze(tables: GameTables, tree: Tree, workspace: Workspace, draft: _Draft) -> None:
    seat = draft.filled.seat
    own = start_reach(seat, RESTRICTED)
    set_reach(workspace, own, row_at(tables.prior, seat), tables.width[seat])
    _copy(tables, tree, workspace, draft, as_int(ROOT), own, reach_at_depth(tables, as_int(0), as_int(RESTRICTED)))


@inlined
def _add_edge(draft: _Draft, move: int, mass: float) -> None:
    edge = draft.filled.edges
    draft.move[edge], draft.child[edge], draft.mass[edge] = move, NONE, mass
    draft.filled.edges += 1


@routine
def _copy_weights(tables: GameTables, tree: Tree, workspace: Workspace, draft: _Draft, node: int, own: int) -> None:
    """Add an edge and a row for each move that some hand makes at one of the seat's own nodes."""
    filled = draft.filled
    kind, width, reach = filled.kind, tables.width[filled.seat], row_at(workspace.reach, own)
    scale, idle = row_at(workspace.values, 0), row_at(workspace.values, 1)
    current_scale, current_idle = row_at(workspace.values, 2), row_at(workspace.values, 3)
    normalise(tree, workspace, node, kind, filled.row, every_hand(workspace, width), as_int(0))
    normalise(tree, workspace, node, kind, as_int(WEIGHTS), every_hand(workspace, width), as_int(2))
    least_chance = 0.0 if is_complete(tree) else _LEAST_CHANCE
    takes_idle, child = True, tree.nodes[node].child
    while child != NONE:
        slot = tree.nodes[child].slot[kind]
        if slot != NONE:
            weights, current = slot_row(tree, slot, filled.row), slot_row(tree, slot, WEIGHTS)
            target = row_at(draft.weights, filled.rows)
            mass = played = spread(target, 0)
            for hand in range(0, width, LANES):
                otherwise = share(current, current_scale, current_idle, takes_idle, hand)
                chance = where_above(load(idle, hand), 0, otherwise, share(weights, scale, idle, False, hand))
                chance = where_above(chance, least_chance, chance, 0)
                store(target, hand, chance)
                mass += chance * load(reach, hand)
                played += chance
            if total(played) > 0 or is_complete(tree):
                _add_edge(draft, tree.nodes[child].move, total(mass))
                filled.rows += 1
            takes_idle = is_complete(tree)
        child = tree.nodes[child].sibling


@routine
def _copy(tables: GameTables, tree: Tree, workspace: Workspace, draft: _Draft, node: int, own: int, onward: int) -> int:
    """Copy a subtree, given the seat's reach `own` and the next unused reach. Returns the policy's node, or NONE."""
    filled, here, bids = draft.filled, tree.nodes[node], tables.facts.bids
    mine = here.seat == filled.seat
    if here.child == NONE or (mine and count_moves(tree, node, filled.kind) == 0):
        return NONE
    if filled.edges + bids + 2 > len(draft.move):
        filled.edges = len(draft.move) + 1
        return NONE
    copy, start, first_row = filled.nodes, filled.edges, filled.rows
    filled.nodes += 1
    draft.first[copy], draft.row[copy] = start, first_row if mine else NONE

    if mine:
        _copy_weights(tables, tree, workspace, draft, node, own)
    else:
        child = here.child
        while child != NONE:
            below = tree.nodes[child]
            if below.child != NONE:
                _add_edge(draft, below.move, workspace.mass[own])
                for bid in range(bids if below.shared else 0):
                    state = tables.next_state[here.state, bid]
                    if state != NONE and state != below.state and tree.answered_as[state] == below.state:
                        _add_edge(draft, bid, workspace.mass[own])
            child = below.sibling

    child, width = as_int(here.child), tables.width[filled.seat]
    for edge in range(start, filled.edges):
        match = child
        while match != NONE and tree.nodes[match].move != draft.move[edge]:
            match = as_int(tree.nodes[match].sibling)
        if match == NONE:  # A lower bid that shares the answer to the one before it.
            draft.child[edge] = draft.child[edge - 1]
            continue
        child = match
        if mine and tree.nodes[child].child != NONE:
            source, target = row_at(workspace.reach, own), row_at(workspace.reach, onward)
            chance = row_at(draft.weights, first_row + edge - start)
            for hand in range(0, width, LANES):
                store(target, hand, load(source, hand) * load(chance, hand))
            workspace.mass[onward] = draft.mass[edge]
        draft.child[edge] = _copy(tables, tree, workspace, draft, child, onward if mine else own, onward + 1)
    return copy
