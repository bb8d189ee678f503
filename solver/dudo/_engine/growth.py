"""Changing the tree: every move at once for a complete one, or wish by wish for a grown one."""

from __future__ import annotations

import numpy as np

from dudo._engine.board import Board
from dudo._engine.compiling import kernel, routine
from dudo._engine.desk import REAL, SHADOW, Desk
from dudo._engine.lanes import LANES
from dudo._engine.survey import DROP, may_bid
from dudo._engine.tree import ROOT, Tree, ensure_child, ensure_slot, free_children, free_slot, take_stock
from dudo._strategy.plan import NONE

LOWEST_ON_FACE = -3  # in place of a wish's move; count down from here for the later faces


@routine
def _add_every_move(board: Board, tree: Tree, node: int) -> None:
    state, seat, bids = tree.nodes[node].state, np.int64(tree.nodes[node].seat), board.facts.bids
    for bid in range(bids):
        if board.next_state[state, bid] != NONE:
            child = ensure_child(board, tree, node, bid)
            ensure_slot(board, tree, seat, child, np.int64(REAL))
            _add_every_move(board, tree, child)
    forced = tree.nodes[node].child == NONE and not board.facts.allows_exact
    if board.standing[state] != NONE and not forced:
        for move in range(bids, bids + 1 + board.facts.allows_exact):
            ensure_slot(board, tree, seat, ensure_child(board, tree, node, move), np.int64(REAL))


@routine
def _take_stock(tree: Tree) -> None:
    tree.used.depth = tree.used.value_rows = tree.used.real_nodes = 0
    take_stock(tree, np.int64(ROOT), np.int64(0), np.int64(0))


@kernel
def complete(board: Board, tree: Tree) -> None:
    _add_every_move(board, tree, np.int64(ROOT))
    _take_stock(tree)


def most_added_by_a_wish(board: Board) -> tuple[int, int]:
    """Nodes and vectors. A bid can bring a shared answer on each face, and a reply on each face to those."""
    moves = (int(board.facts["faces"]) + 2) ** 2
    return moves, moves * 6 * int(board.width.max()) // LANES


@routine
def _lowest_bid(board: Board, tree: Tree, node: int, kind: int, face: int) -> int:
    state = np.int64(tree.nodes[node].state)
    must_leave_floor = tree.nodes[node].shared and kind == REAL
    for bid in range(face, board.facts.bids, board.facts.faces):
        if may_bid(board, tree, state, bid, kind) and not (must_leave_floor and tree.low[board.next_state[state, bid]]):
            return bid
    return NONE


@routine
def _add(board: Board, tree: Tree, node: int, kind: int, move: int) -> None:
    here, bids = tree.nodes[node], board.facts.bids
    seat, state = np.int64(here.seat), np.int64(here.state)
    if board.standing[state] != NONE:
        call = ensure_child(board, tree, node, bids)  # first, so that it is the move of hands with no preference
        if not (here.shared and kind == REAL):
            ensure_slot(board, tree, seat, call, kind)
    if move <= LOWEST_ON_FACE:
        move = _lowest_bid(board, tree, node, kind, LOWEST_ON_FACE - move)
        if move == NONE:
            return

    child = ensure_child(board, tree, node, move)
    ensure_slot(board, tree, seat, child, kind)
    below = tree.nodes[child]
    if move < bids and below.child == NONE:
        answers = tree.plays[below.seat, REAL]
        below.shared = answers and tree.low[state] and tree.stands_for_others[below.state]
        # A shared answer never calls. And with no reply, a new bid would look too good until the next survey.
        if below.shared or (kind == REAL and not answers):
            for face in range(board.facts.faces):
                _add(board, tree, child, np.int64(REAL if answers else SHADOW), LOWEST_ON_FACE - face)
    if kind == REAL and tree.plays[seat, SHADOW]:
        # A survey scores a shadow's missing bids as called, which is only true of bids that nobody makes.
        _add(board, tree, node, np.int64(SHADOW), move)


@routine
def _drop(board: Board, tree: Tree, node: int, kind: int) -> None:
    here, now = tree.nodes[node], tree.used.iteration
    seats = board.facts.seats
    mover = (here.seat + seats - 1) % seats if here.move < board.facts.bids else np.int64(here.seat)
    free_slot(tree, mover, node, kind)
    # The node stays, to remember how long to wait: the longer a real move has been useless, the longer.
    wait = now - here.since[kind] + now * tree.settings.retry if kind == REAL else 0.0
    here.since[kind] = min(now + wait, 2e9)


@routine
def _clear_unplayed(tree: Tree, node: int) -> None:
    child = np.int64(tree.nodes[node].child)
    while child != NONE:
        below = tree.nodes[child]
        if below.slot[REAL] == NONE and below.slot[SHADOW] == NONE:
            free_children(tree, child)
        elif below.child != NONE:
            _clear_unplayed(tree, child)
        child = np.int64(below.sibling)


@kernel
def grant(board: Board, tree: Tree, desk: Desk, start: int, most_nodes: int, most_vectors: int) -> int:
    """Grant the desk's wishes for moves from `start` on, while the tree has room. Returns the first one left."""
    for index in range(start, desk.job.wishes):
        wish = desk.wishes[index]
        if wish.move != DROP:
            if tree.used.nodes > most_nodes or tree.used.vectors > most_vectors:
                return index
            _add(board, tree, np.int64(wish.node), np.int64(wish.kind), np.int64(wish.move))
    return desk.job.wishes


@kernel
def prune(board: Board, tree: Tree, desk: Desk) -> None:
    """Grant the wishes to drop moves. This comes last, since other wishes may be about the same subtrees."""
    for index in range(desk.job.wishes):
        if desk.wishes[index].move == DROP:
            _drop(board, tree, np.int64(desk.wishes[index].node), np.int64(desk.wishes[index].kind))
    _clear_unplayed(tree, np.int64(ROOT))
    _take_stock(tree)
