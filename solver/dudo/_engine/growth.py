"""Changing the tree: every move at once for a complete one, or wish by wish for a grown one."""

from __future__ import annotations

from dudo._engine.board import Board
from dudo._engine.compiling import as_int, kernel, routine
from dudo._engine.desk import REAL, SHADOW, Desk, add_scaled
from dudo._engine.lanes import LANES, row_at
from dudo._engine.survey import DROP, may_bid
from dudo._engine.tree import AVERAGE, ROOT, Tree, ensure_child, ensure_slot, slot_row, take_stock
from dudo._strategy.plan import NONE

LOWEST_ON_FACE = -3  # in place of a wish's move; count down from here for the later faces


@routine
def _add_every_move(board: Board, tree: Tree, node: int) -> None:
    state, seat, bids = tree.nodes[node].state, as_int(tree.nodes[node].seat), board.facts.bids
    for bid in range(bids):
        if board.next_state[state, bid] != NONE:
            child = ensure_child(board, tree, node, bid)
            ensure_slot(board, tree, seat, child, as_int(REAL))
            _add_every_move(board, tree, child)
    forced = tree.nodes[node].child == NONE and not board.facts.allows_exact
    if board.standing[state] != NONE and not forced:
        for move in range(bids, bids + 1 + board.facts.allows_exact):
            ensure_slot(board, tree, seat, ensure_child(board, tree, node, move), as_int(REAL))


@routine
def _take_stock(tree: Tree) -> None:
    tree.used.depth = tree.used.value_rows = tree.used.real_nodes = 0
    for seat in range(len(tree.slots)):
        tree.slots[seat, REAL] = tree.slots[seat, SHADOW] = 0
    take_stock(tree, as_int(ROOT), as_int(0), as_int(0))


@kernel
def complete(board: Board, tree: Tree) -> None:
    _add_every_move(board, tree, as_int(ROOT))
    _take_stock(tree)


def most_added_by_a_wish(board: Board) -> tuple[int, int]:
    """Nodes and vectors. A bid can bring a shared answer on each face, and a reply on each face to those."""
    moves = (int(board.facts["faces"]) + 2) ** 2
    return moves, moves * 6 * int(board.width.max()) // LANES


@routine
def _lowest_bid(board: Board, tree: Tree, node: int, kind: int, face: int) -> int:
    state = as_int(tree.nodes[node].state)
    must_leave_floor = tree.nodes[node].shared and kind == REAL
    for bid in range(face, board.facts.bids, board.facts.faces):
        if may_bid(board, tree, state, bid) and not (must_leave_floor and tree.low[board.next_state[state, bid]]):
            return bid
    return NONE


@routine
def _credit_past_calls(board: Board, tree: Tree, call: int, kind: int) -> None:
    """Start a new node's average with the calls that stood in for it, lest its first iterations be all of it."""
    settings, seat = tree.settings, tree.nodes[call].seat
    width, own_move = board.width[seat], as_int(call)
    for _ in range(board.facts.seats):
        own_move = as_int(tree.nodes[own_move].parent) if own_move > ROOT else own_move
    average = slot_row(tree, tree.nodes[call].slot[kind], AVERAGE, width)
    if own_move == ROOT:
        weight_so_far = settings.average_weight * tree.used.iteration / (settings.gamma + 1)
        add_scaled(average, row_at(board.prior, seat), weight_so_far, width)
    elif tree.nodes[own_move].slot[kind] != NONE:
        add_scaled(average, slot_row(tree, tree.nodes[own_move].slot[kind], AVERAGE, width), 1.0, width)


@routine
def _add(board: Board, tree: Tree, node: int, kind: int, move: int) -> None:
    here, bids = tree.nodes[node], board.facts.bids
    seat, state = as_int(here.seat), as_int(here.state)
    if board.standing[state] != NONE:
        call = ensure_child(board, tree, node, bids)  # first, so that it is the move of hands with no preference
        if tree.nodes[call].slot[kind] == NONE and not (here.shared and kind == REAL):
            ensure_slot(board, tree, seat, call, kind)
            _credit_past_calls(board, tree, call, kind)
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
                _add(board, tree, child, as_int(REAL if answers else SHADOW), LOWEST_ON_FACE - face)
    if kind == REAL and tree.plays[seat, SHADOW]:
        # A survey scores a shadow's missing bids as called, which is only true of bids that nobody makes.
        _add(board, tree, node, as_int(SHADOW), move)


@routine
def _drop(tree: Tree, node: int, kind: int) -> None:
    here, now = tree.nodes[node], tree.used.iteration
    here.slot[kind] = NONE
    # The node stays, to remember how long to wait: the longer a real move has been useless, the longer.
    wait = now - here.since[kind] + now * tree.settings.retry if kind == REAL else 0.0
    here.since[kind] = min(now + wait, 2e9)


@kernel
def grant(board: Board, tree: Tree, desk: Desk, start: int, most_nodes: int, most_vectors: int) -> int:
    """Grant the desk's wishes for moves from `start` on, while the tree has room. Returns the first one left."""
    for index in range(start, desk.job.wishes):
        wish = desk.wishes[index]
        if wish.move != DROP:
            if tree.used.nodes > most_nodes or tree.used.vectors > most_vectors:
                return index
            _add(board, tree, as_int(wish.node), as_int(wish.kind), as_int(wish.move))
    return desk.job.wishes


@kernel
def prune(tree: Tree, desk: Desk) -> None:
    """Grant the wishes to drop moves. This comes last, since other wishes may be about the same subtrees."""
    for index in range(desk.job.wishes):
        if desk.wishes[index].move == DROP:
            _drop(tree, as_int(desk.wishes[index].node), as_int(desk.wishes[index].kind))
    _take_stock(tree)
