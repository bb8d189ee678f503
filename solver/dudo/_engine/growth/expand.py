"""Changing the tree: every move at once for a complete one, or candidate by candidate for a grown one."""

from dudo._engine.growth.candidates import DROP, LOWEST_ON_FACE, may_bid
from dudo._engine.jit.compiling import as_int, kernel, routine
from dudo._engine.jit.simd import LANES, row_at
from dudo._engine.tables import GameTables
from dudo._engine.tree import AVERAGE, ROOT, Tree, ensure_child, ensure_slot, slot_row, take_stock
from dudo._engine.workspace import EXPLOITER, RESTRICTED, Workspace, add_scaled
from dudo._policy.tree import NONE


@routine
def _add_every_move(tables: GameTables, tree: Tree, node: int) -> None:
    state, seat, bids = tree.nodes[node].state, as_int(tree.nodes[node].seat), tables.facts.bids
    for bid in range(bids):
        if tables.next_state[state, bid] != NONE:
            child = ensure_child(tables, tree, node, bid)
            ensure_slot(tables, tree, seat, child, as_int(RESTRICTED))
            _add_every_move(tables, tree, child)
    if tree.nodes[node].child != NONE or tables.endings[state] > 1:  # A call with no alternative needs no node.
        for move in range(bids, bids + tables.endings[state]):
            ensure_slot(tables, tree, seat, ensure_child(tables, tree, node, move), as_int(RESTRICTED))


@routine
def take_stock_of_all(tree: Tree) -> None:
    tree.used.depth = tree.used.value_rows = tree.used.restricted_nodes = 0
    for seat in range(len(tree.slots)):
        tree.slots[seat, RESTRICTED] = tree.slots[seat, EXPLOITER] = 0
    take_stock(tree, as_int(ROOT), as_int(0), as_int(0))


@kernel
def complete(tables: GameTables, tree: Tree) -> None:
    _add_every_move(tables, tree, as_int(ROOT))
    take_stock_of_all(tree)


def most_added_by_a_candidate(tables: GameTables) -> tuple[int, int]:
    """Nodes and vectors. A bid can bring a shared answer on each face, and a reply on each face to those."""
    moves = (int(tables.facts["faces"]) + 2) ** 2
    return moves, moves * 2 * int(tables.width.max()) // LANES


@routine
def _lowest_bid(tables: GameTables, tree: Tree, node: int, kind: int, face: int) -> int:
    state = as_int(tree.nodes[node].state)
    must_leave_low_bids = tree.nodes[node].shared and kind == RESTRICTED
    for bid in range(face, tables.facts.bids, tables.facts.faces):
        if may_bid(tables, tree, state, bid) and not (must_leave_low_bids and tree.low[tables.next_state[state, bid]]):
            return bid
    return NONE


@routine
def _credit_past_calls(tables: GameTables, tree: Tree, call: int, kind: int) -> None:
    """Start a new node's average with the calls that stood in for it, lest its first iterations be all of it."""
    settings, seat = tree.settings, tree.nodes[call].seat
    width, own_move = tables.width[seat], as_int(call)
    for _ in range(tables.facts.seats):
        own_move = as_int(tree.nodes[own_move].parent) if own_move > ROOT else own_move
    average = slot_row(tree, tree.nodes[call].slot[kind], AVERAGE)
    if own_move == ROOT:
        weight_so_far = settings.average_weight * tree.used.iteration / (settings.gamma + 1)
        add_scaled(average, row_at(tables.prior, seat), weight_so_far, width)
    elif tree.nodes[own_move].slot[kind] != NONE:
        add_scaled(average, slot_row(tree, tree.nodes[own_move].slot[kind], AVERAGE), 1.0, width)


@routine
def add_move(tables: GameTables, tree: Tree, node: int, kind: int, move: int) -> None:
    """Let one strategy play `move` at `node`, and add the moves that it cannot do without."""
    here, bids = tree.nodes[node], tables.facts.bids
    seat, state = as_int(here.seat), as_int(here.state)
    if tables.standing[state] != NONE:
        call = ensure_child(tables, tree, node, bids)  # first, so that it is the move of hands with no preference
        if tree.nodes[call].slot[kind] == NONE and not (here.shared and kind == RESTRICTED):
            ensure_slot(tables, tree, seat, call, kind)
            if not tree.settings.self_play:
                _credit_past_calls(tables, tree, call, kind)
    if move <= LOWEST_ON_FACE:
        move = _lowest_bid(tables, tree, node, kind, LOWEST_ON_FACE - move)
        if move == NONE:
            return

    child = ensure_child(tables, tree, node, move)
    ensure_slot(tables, tree, seat, child, kind)
    below = tree.nodes[child]
    if move < bids and below.child == NONE:
        answers = tree.plays[below.seat, RESTRICTED]
        below.shared = answers and tree.low[state] and tree.stands_for_others[below.state]
        # A shared answer never calls. And with no reply, a new bid would look too good until the next expansion pass.
        if below.shared or (kind == RESTRICTED and not answers):
            for face in range(tables.facts.faces):
                add_move(tables, tree, child, as_int(RESTRICTED if answers else EXPLOITER), LOWEST_ON_FACE - face)
    if kind == RESTRICTED and tree.plays[seat, EXPLOITER]:
        # An exploiter's missing bids are scored as called, which is only true of bids that nobody makes.
        add_move(tables, tree, node, as_int(EXPLOITER), move)


@routine
def _drop(tree: Tree, node: int, kind: int) -> None:
    here, now = tree.nodes[node], tree.used.iteration
    here.slot[kind] = NONE
    # The node stays, to remember how long to wait: the longer a restricted move has been useless, the longer.
    wait = now - here.since[kind] + now * tree.settings.retry if kind == RESTRICTED else 0.0
    here.since[kind] = min(now + wait, 2e9)


@kernel
def expand(tables: GameTables, tree: Tree, workspace: Workspace, start: int, most_nodes: int, most_vectors: int) -> int:
    """Add the workspace's candidates from `start` on, while the tree has room. Returns the first one left."""
    for index in range(start, workspace.job.candidates):
        candidate = workspace.candidates[index]
        if candidate.move != DROP:
            if tree.used.nodes > most_nodes or tree.used.vectors > most_vectors:
                return index
            add_move(tables, tree, as_int(candidate.node), as_int(candidate.kind), as_int(candidate.move))
    return workspace.job.candidates


@kernel
def prune(tree: Tree, workspace: Workspace) -> None:
    """Drop the moves that are candidates for it: last, since other candidates may lie in their subtrees."""
    for index in range(workspace.job.candidates):
        if workspace.candidates[index].move == DROP:
            _drop(tree, as_int(workspace.candidates[index].node), as_int(workspace.candidates[index].kind))
    take_stock_of_all(tree)
