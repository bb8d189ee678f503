"""What a grown tree should gain and lose. A survey only notes wishes; `growth.py` grants them."""

from __future__ import annotations

import numpy as np

from dudo._engine.board import Board
from dudo._engine.compiling import as_int, inlined, routine
from dudo._engine.desk import NOWHERE, REAL, SHADOW, Desk, add_scaled, fill, raise_to
from dudo._engine.lanes import LANES, larger, load, row_at, spread, total
from dudo._engine.showdown import CALL, EXACT, add_ending, weigh_worlds
from dudo._engine.tree import AVERAGE, Tree, find_child, slot_row
from dudo._strategy.plan import NONE

DROP = -2  # in place of a wish's move
SPARE_ROWS = 8  # of a desk's values, beyond one for each face


@inlined
def tremble(tree: Tree, desk: Desk, before: int, after: int, width: int) -> None:
    """Pretend that a move is played a little: it cannot catch on until the play after it is good."""
    slip = tree.settings.tremble[desk.job.kind]
    add_scaled(row_at(desk.reach, after), row_at(desk.reach, before), slip, width)
    desk.mass[after] += slip * desk.mass[before]


@inlined
def may_bid(board: Board, tree: Tree, state: int, bid: int) -> bool:
    """Whether a bid is legal, and no higher one stands for it."""
    following = board.next_state[state, bid]
    if following == NONE or not tree.low[state]:
        return following != NONE
    higher = tree.stand_in[following]
    return higher == following or board.next_state[state, board.standing[higher]] != higher


@inlined
def _wish(desk: Desk, gain: float, node: int, move: int) -> None:
    if desk.job.wishes < len(desk.wishes):
        wish = desk.wishes[desk.job.wishes]
        wish.gain, wish.node, wish.kind, wish.move = gain, node, desk.job.kind, move
    desk.job.wishes += 1


@routine
def _gain(weight: np.ndarray, value: np.ndarray, best: np.ndarray, width: int) -> float:
    gain = spread(weight, 0)
    for hand in range(0, width, LANES):
        gain += load(weight, hand) * larger(load(value, hand) - load(best, hand), 0)
    return total(gain)


@routine
def _weigh_hands(board: Board, tree: Tree, desk: Desk, weight: np.ndarray) -> tuple[float, float]:
    """Fill in how much each of the walker's hands counts here. Returns their sum, and the other seats' weight."""
    me, kind = desk.job.seat, desk.job.kind
    own, extra = desk.at[me, kind], tree.settings.prior_share[kind]
    fill(weight, 0, board.width[me])
    add_scaled(weight, row_at(board.prior, me), extra, board.width[me])
    if own != NOWHERE:
        add_scaled(weight, row_at(desk.reach, own), 1.0, board.width[me])
    return desk.mass[own] + extra, weigh_worlds(board, desk, me)[0]


@routine
def _score_if_called(board: Board, desk: Desk, state: int, move: int, out: np.ndarray) -> None:
    me = desk.job.seat
    fill(out, 0, board.width[me])
    if move < board.facts.bids:
        add_ending(board, desk, move, (me + 1) % board.facts.seats, as_int(CALL), out)
    else:
        add_ending(board, desk, as_int(board.standing[state]), me, move - board.facts.bids, out)


@inlined
def _is_new(tree: Tree, node: int, move: int, kind: int) -> bool:
    child = find_child(tree, node, move)
    return child == NONE or (
        tree.nodes[child].slot[kind] == NONE and tree.nodes[child].since[kind] <= tree.used.iteration
    )


@routine
def _propose(board: Board, tree: Tree, desk: Desk, node: int, weight: np.ndarray, best: np.ndarray, free: int) -> None:
    """Wish for the missing moves that would gain most over `best` if they ended the round."""
    kind, width, faces = desk.job.kind, board.width[desk.job.seat], board.facts.faces
    here, least = tree.nodes[node], tree.settings.least_gain[kind]
    state, bar = as_int(here.state), row_at(desk.values, free)
    fill(bar, 0, width)
    add_scaled(bar, best, 1.0, width)
    for face in range(faces):
        desk.offers[face] = NONE
        value, top = row_at(desk.values, free + 1 + face), 0.0
        for bid in range(face, board.facts.bids, faces):
            if may_bid(board, tree, state, bid) and _is_new(tree, node, bid, kind):
                _score_if_called(board, desk, state, bid, value)
                gain = _gain(weight, value, bar, width)
                if gain > top:
                    desk.offers[face], top = bid, gain
                if board.facts.lowest_is_best:
                    break
        if desk.offers[face] != NONE and not board.facts.lowest_is_best:
            _score_if_called(board, desk, state, desk.offers[face], value)

    exact, may_end = board.facts.bids + EXACT, board.standing[state] != NONE and not (here.shared and kind == REAL)
    if board.facts.allows_exact and may_end and _is_new(tree, node, exact, kind):
        value = row_at(desk.values, free + 1 + faces)
        _score_if_called(board, desk, state, exact, value)
        gain = _gain(weight, value, bar, width)
        if gain > least:
            _wish(desk, gain, node, exact)

    first_gain = 0.0
    while True:
        pick, top = NONE, least if first_gain == 0 else least * tree.settings.next_gain
        for face in range(faces):
            if desk.offers[face] != NONE:
                gain = _gain(weight, row_at(desk.values, free + 1 + face), bar, width)
                if gain > top:
                    pick, top = face, gain
        if pick == NONE:
            return
        first_gain = max(first_gain, top)
        _wish(desk, top, node, desk.offers[pick])
        raise_to(bar, row_at(desk.values, free + 1 + pick), width)
        desk.offers[pick] = NONE


@routine
def review_call(board: Board, tree: Tree, desk: Desk, node: int, free: int, out: np.ndarray) -> None:
    """Survey a turn at which the walker has no move but the call."""
    width = board.width[desk.job.seat]
    weight, call = row_at(desk.values, free), row_at(desk.values, free + 1)
    _score_if_called(board, desk, as_int(tree.nodes[node].state), board.facts.bids, call)
    add_scaled(out, call, 1.0, width)
    own, others = _weigh_hands(board, tree, desk, weight)
    if own * others > tree.settings.least_gain[desk.job.kind]:
        _propose(board, tree, desk, node, weight, call, free + 2)


@routine
def review(board: Board, tree: Tree, desk: Desk, node: int, free: int, moves: int) -> None:
    """Survey one of the walker's nodes, given the rows that `walk` has filled. Its mean becomes the best value."""
    settings, kind, width = tree.settings, desk.job.kind, board.width[desk.job.seat]
    scale, best, spare = row_at(desk.values, free), row_at(desk.values, free + 2), free + 3 + moves
    for move in range(moves):
        raise_to(best, row_at(desk.values, free + 3 + move), width)
    weight = row_at(desk.values, spare)
    own, others = _weigh_hands(board, tree, desk, weight)

    seen, child = 0, as_int(tree.nodes[node].child)
    while child != NONE:
        below = tree.nodes[child]
        if below.slot[kind] != NONE:
            needed = seen == 0 or (kind == SHADOW and below.slot[REAL] != NONE)
            if not needed and tree.used.iteration - below.since[kind] >= settings.grace:
                average, use = slot_row(tree, below.slot[kind], AVERAGE, width), spread(weight, 0)
                for hand in range(0, width, LANES):
                    use += load(weight, hand) * (load(average, hand) * load(scale, hand))
                unused = total(use) * others < settings.least_use[kind] and total(use) < settings.most_share * own
                if unused and kind == SHADOW and below.child != NONE:
                    # The answer to this bid may be the very reason that it goes unused.
                    called = row_at(desk.values, spare + 1)
                    _score_if_called(board, desk, as_int(below.state), as_int(below.move), called)
                    unused = _gain(weight, called, best, width) < settings.least_gain[kind]
                if unused:
                    _wish(desk, np.inf, child, DROP)
            seen += 1
        child = as_int(below.sibling)
    if own * others > settings.least_gain[kind]:
        _propose(board, tree, desk, node, weight, best, spare + 1)
