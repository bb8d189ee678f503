"""The walk: one seat's counterfactual values, for all its hands at once.

It serves to learn, against the other seats' current strategies, and to survey, against their averages.
"""

from __future__ import annotations

import numpy as np

from dudo._engine.board import Board
from dudo._engine.compiling import inlined, routine
from dudo._engine.desk import NOWHERE, REAL, SHADOW, Desk, fill, reach_at_depth
from dudo._engine.lanes import LANES, load, row_at, store
from dudo._engine.matching import add_scaled, narrow_reach, normalise, share, update_regrets
from dudo._engine.showdown import CALL, add_ending, world_weight
from dudo._engine.survey import review, review_call, tremble
from dudo._engine.tasks import JOIN, SMALLEST_TASK, SPLIT, WHOLE, Tasks, post_task
from dudo._engine.tree import AVERAGE, WEIGHTS, Tree, count_moves, slot_row
from dudo._strategy.plan import NONE

_NEGLIGIBLE = 1e-13  # a grown tree skips what the other seats reach less often than this
WORK_PER_NODE = 48  # in hands


@routine
def walk(board: Board, tree: Tree, desk: Desk, tasks: Tasks, node: int, depth: int, free: int, out: np.ndarray) -> None:
    """Add the values of `node` to `out`. The rows of `desk.values` from `free` on are this call's to use."""
    job, here = desk.job, tree.nodes[node]
    me, mover, width = job.seat, np.int64(here.seat), board.width[here.seat]
    if job.phase != WHOLE and here.size <= tree.settings.task_size:
        if here.size * SMALLEST_TASK > tree.settings.task_size:
            _hand_over(board, desk, tasks, node, out)
            return
        if job.phase == SPLIT:
            return
    job.work += width + WORK_PER_NODE
    if here.child == NONE or (mover == me and count_moves(tree, node, job.kind) == 0):
        _end(board, tree, desk, node, free, out)
        return

    row = AVERAGE if job.surveying else WEIGHTS
    child = np.int64(here.child)
    if mover == me:
        kind, own = job.kind, desk.at[me, job.kind]
        scale, idle, mean = row_at(desk.values, free), row_at(desk.values, free + 1), row_at(desk.values, free + 2)
        first = free + 3
        moves, done = normalise(tree, node, kind, row, width, scale, idle), 0
        fill(mean, 0, width)
        while child != NONE:
            slot = tree.nodes[child].slot[kind]
            if slot != NONE:
                weights, value = slot_row(tree, slot, row, width), row_at(desk.values, first + done)
                takes_idle = done == 0 or tree.settings.complete != 0
                if own != NOWHERE:
                    _follow_own_move(board, tree, desk, slot, own, depth, weights, scale, idle, takes_idle)
                fill(value, 0, width)
                walk(board, tree, desk, tasks, child, depth + 1, first + moves, value)
                for hand in range(0, width, LANES):
                    expected = share(weights, scale, idle, takes_idle, hand) * load(value, hand)
                    store(mean, hand, load(mean, hand) + expected)
                done += 1
            child = np.int64(tree.nodes[child].sibling)
        desk.at[me, kind] = own
        if job.phase != SPLIT:
            if job.surveying:
                review(board, tree, desk, node, free, moves)
            else:
                _learn(tree, desk, node, first, mean, width)
            add_scaled(out, mean, 1.0, width)
        return

    real, shadow = desk.at[mover, REAL], desk.at[mover, SHADOW]
    real_moves = _prepare(board, tree, desk, node, REAL, row, free)
    shadow_moves = _prepare(board, tree, desk, node, SHADOW, row, free + 2)
    real_seen = shadow_seen = 0
    while child != NONE:
        _follow_move(board, tree, desk, node, child, REAL, real, real_moves, real_seen, depth, free)
        _follow_move(board, tree, desk, node, child, SHADOW, shadow, shadow_moves, shadow_seen, depth, free + 2)
        real_seen += tree.nodes[child].slot[REAL] != NONE
        shadow_seen += tree.nodes[child].slot[SHADOW] != NONE
        if _matters(board, tree, desk):
            walk(board, tree, desk, tasks, child, depth + 1, free + 4, out)
        child = np.int64(tree.nodes[child].sibling)
    desk.at[mover, REAL], desk.at[mover, SHADOW] = real, shadow


@inlined
def _hand_over(board: Board, desk: Desk, tasks: Tasks, node: int, out: np.ndarray) -> None:
    if desk.job.phase == JOIN:
        add_scaled(out, row_at(tasks.value, desk.job.task), 1.0, board.width[desk.job.seat])
        desk.job.task += 1
    else:
        post_task(board, desk, tasks, node)


@inlined
def _end(board: Board, tree: Tree, desk: Desk, node: int, free: int, out: np.ndarray) -> None:
    """Score a call, an exact, or a bid that the next seat has no answer to but a call."""
    here = tree.nodes[node]
    if desk.job.phase == SPLIT:
        return
    if desk.job.surveying and here.seat == desk.job.seat and here.move < board.facts.bids:
        review_call(board, tree, desk, node, free, out)
    else:
        ending = max(np.int64(CALL), here.move - board.facts.bids)
        add_ending(board, desk, np.int64(board.standing[here.state]), np.int64(here.seat), ending, out)


@inlined
def _follow_own_move(
    board: Board, tree: Tree, desk: Desk, slot: int, own: int, depth: int, weights: np.ndarray, scale: np.ndarray,
    idle: np.ndarray, takes_idle: bool,
) -> None:  # fmt: skip
    job, width = desk.job, board.width[desk.job.seat]
    onward = reach_at_depth(board, depth, job.kind)
    narrow_reach(desk, own, onward, weights, scale, idle, takes_idle, width)
    desk.at[job.seat, job.kind] = onward
    if job.surveying:
        tremble(tree, desk, own, onward, width)
    elif job.phase != SPLIT:
        average = slot_row(tree, slot, AVERAGE, width)
        add_scaled(average, row_at(desk.reach, onward), tree.settings.average_weight, width)


@inlined
def _learn(tree: Tree, desk: Desk, node: int, first: int, mean: np.ndarray, width: int) -> None:
    child = tree.nodes[node].child
    while child != NONE:
        slot = tree.nodes[child].slot[desk.job.kind]
        if slot != NONE:
            update_regrets(tree, slot, row_at(desk.values, first), mean, width)
            first += 1
        child = tree.nodes[child].sibling


@inlined
def _prepare(board: Board, tree: Tree, desk: Desk, node: int, kind: int, row: int, free: int) -> int:
    """Normalise one of another seat's strategies, and count its moves: NONE if that strategy plays no part here."""
    mover = np.int64(tree.nodes[node].seat)
    if desk.at[mover, kind] == NOWHERE or (kind == SHADOW and world_weight(board, desk, mover) == 0):
        return NONE
    scale, idle = row_at(desk.values, free), row_at(desk.values, free + 1)
    return normalise(tree, node, np.int64(kind), row, board.width[mover], scale, idle)


@inlined
def _follow_move(
    board: Board, tree: Tree, desk: Desk, node: int, child: int, kind: int, before: int, moves: int, seen: int,
    depth: int, free: int,
) -> None:  # fmt: skip
    """Point the desk at the part of another seat's reach that goes from `node` to `child`."""
    job, mover, slot = desk.job, tree.nodes[node].seat, tree.nodes[child].slot[kind]
    desk.at[mover, kind] = NOWHERE
    if moves == 0 and tree.nodes[child].move == board.facts.bids:
        desk.at[mover, kind] = before
    elif moves > 0 and slot != NONE:
        width, after = board.width[mover], reach_at_depth(board, depth, kind)
        weights = slot_row(tree, slot, AVERAGE if job.surveying else WEIGHTS, width)
        scale, idle = row_at(desk.values, free), row_at(desk.values, free + 1)
        narrow_reach(desk, before, after, weights, scale, idle, seen == 0 or tree.settings.complete != 0, width)
        if desk.mass[after] > 0:
            desk.at[mover, kind] = after
            # In a grown tree, a strategy is averaged by the walks of those who play against it, which follow it
            # everywhere it goes. Its own walk would miss the parts that they are avoiding just now.
            if kind != job.kind and not job.surveying and job.phase != SPLIT:
                average = slot_row(tree, slot, AVERAGE, width)
                add_scaled(average, row_at(desk.reach, after), tree.settings.average_weight, width)


@inlined
def _matters(board: Board, tree: Tree, desk: Desk) -> bool:
    me, settings = desk.job.seat, tree.settings
    if settings.complete:
        discounts = settings.keep_positive != 1 or 0 < settings.keep_negative < 1
        changes_anyway = discounts or settings.user_update != 0 or settings.prediction != 0
        return changes_anyway or desk.mass[desk.at[me, REAL]] > 0 or world_weight(board, desk, me) > 0
    for deviator in range(board.facts.seats):  # noqa: SIM110 (Numba has no generators)
        if world_weight(board, desk, deviator) > _NEGLIGIBLE:
            return True
    return False
