"""The walk: one seat's counterfactual values, for all its hands at once.

It serves to learn, against the other seats' current strategies, and to survey, against their averages.
"""

from __future__ import annotations

import numpy as np

from dudo._engine.board import Board
from dudo._engine.compiling import as_int, inlined, routine
from dudo._engine.desk import NOWHERE, REAL, SHADOW, Desk, add_scaled, fill, reach_at_depth
from dudo._engine.lanes import LANES, load, row_at, store
from dudo._engine.matching import narrow_reach, normalise, share, update_regrets
from dudo._engine.packing import arrive, fetch_ahead, fetch_row
from dudo._engine.showdown import CALL, add_ending, weigh_worlds
from dudo._engine.survey import review, review_call, tremble
from dudo._engine.tasks import JOIN, SMALLEST_TASK, SPLIT, WHOLE, Tasks, post_task
from dudo._engine.tree import AVERAGE, WEIGHTS, Tree, slot_row
from dudo._strategy.plan import NONE

_NEGLIGIBLE = 1e-13  # a grown tree skips what the other seats reach less often than this
WORK_PER_NODE = 48  # in hands


@routine
def walk(board: Board, tree: Tree, desk: Desk, tasks: Tasks, node: int, depth: int, free: int, out: np.ndarray) -> None:
    """Add the values of `node` to `out`. The rows of `desk.values` from `free` on are this call's to use."""
    job, here = desk.job, tree.nodes[node]
    me, mover, width = job.seat, as_int(here.seat), board.width[here.seat]
    if job.phase != WHOLE and here.size <= tree.settings.task_size:
        if here.size * SMALLEST_TASK > tree.settings.task_size:
            _hand_over(board, desk, tasks, node, out)
            return
        if job.phase == SPLIT:
            return
    job.work += width + WORK_PER_NODE

    arrive(tree, desk, node)
    row = AVERAGE if job.surveying else WEIGHTS
    child = as_int(here.child)
    if mover == me:
        kind, own = job.kind, desk.at[me, job.kind]
        scale, idle, mean = row_at(desk.values, free), row_at(desk.values, free + 1), row_at(desk.values, free + 2)
        first = free + 3
        moves, done = normalise(tree, node, kind, row, width, scale, idle), 0
        if moves == 0:
            _end(board, tree, desk, node, free, out)
            return
        fill(mean, 0, width)
        # A complete tree is also walked where the other seats never come, for the average. All values there are zero.
        is_met = tree.settings.complete == 0 or weigh_worlds(board, desk, me)[0] > 0
        while child != NONE:
            slot = tree.nodes[child].slot[kind]
            if slot != NONE:
                weights, value = slot_row(tree, slot, row, width), row_at(desk.values, first + done)
                takes_idle = done == 0 or tree.settings.complete != 0
                if own != NOWHERE:
                    _follow_own_move(board, tree, desk, slot, own, depth, weights, scale, idle, takes_idle)
                fetch_ahead(tree, desk, width)
                fill(value, 0, width)
                if tree.nodes[child].child == NONE:
                    if is_met:
                        _end(board, tree, desk, child, first + moves, value)
                elif is_met or own == NOWHERE or _least_reach(tree, desk) < 0:
                    walk(board, tree, desk, tasks, child, depth + 1, first + moves, value)
                fetch_ahead(tree, desk, width)
                for hand in range(0, width, LANES):
                    expected = share(weights, scale, idle, takes_idle, hand) * load(value, hand)
                    store(mean, hand, load(mean, hand) + expected)
                done += 1
            child = as_int(tree.nodes[child].sibling)
        desk.at[me, kind] = own
        if job.phase != SPLIT:
            if job.surveying:
                review(board, tree, desk, node, free, moves)
            elif is_met or tree.settings.changes_unreached:
                _learn(tree, desk, node, first, mean, width)
            add_scaled(out, mean, 1.0, width)
        return

    real, shadow = desk.at[mover, REAL], desk.at[mover, SHADOW]
    real_weight, shadow_weight = weigh_worlds(board, desk, mover)
    real_moves = shadow_moves = NONE
    if real != NOWHERE:
        real_moves = _prepare(tree, desk, node, as_int(REAL), row, width, free)
    if shadow != NOWHERE and shadow_weight > 0:
        shadow_moves = _prepare(tree, desk, node, as_int(SHADOW), row, width, free + 2)
    least = _least_reach(tree, desk)
    real_seen = shadow_seen = 0
    while child != NONE:
        real_part = shadow_part = as_int(NOWHERE)
        if real_moves != NONE:
            real_part = _follow_move(board, tree, desk, node, child, REAL, real, real_moves, real_seen, depth, free)
            real_seen += tree.nodes[child].slot[REAL] != NONE
        if shadow_moves != NONE:
            shadow_part = _follow_move(
                board, tree, desk, node, child, SHADOW, shadow, shadow_moves, shadow_seen, depth, free + 2
            )
            shadow_seen += tree.nodes[child].slot[SHADOW] != NONE
        reach = real_weight * desk.mass[real_part] + shadow_weight * desk.mass[shadow_part]
        if reach > least:
            desk.at[mover, REAL], desk.at[mover, SHADOW] = real_part, shadow_part
            if tree.nodes[child].child != NONE:
                walk(board, tree, desk, tasks, child, depth + 1, free + 4, out)
            elif reach > 0:
                _end(board, tree, desk, child, free + 4, out)
        child = as_int(tree.nodes[child].sibling)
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
    desk.job.work += board.width[desk.job.seat] + WORK_PER_NODE
    if desk.job.surveying and here.seat == desk.job.seat and here.move < board.facts.bids:
        review_call(board, tree, desk, node, free, out)
    else:
        ending = max(as_int(CALL), here.move - board.facts.bids)
        add_ending(board, desk, as_int(board.standing[here.state]), as_int(here.seat), ending, out)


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
def _prepare(tree: Tree, desk: Desk, node: int, kind: int, row: int, width: int, free: int) -> int:
    return normalise(tree, node, kind, row, width, row_at(desk.values, free), row_at(desk.values, free + 1))


@inlined
def _follow_move(
    board: Board, tree: Tree, desk: Desk, node: int, child: int, kind: int, before: int, moves: int, seen: int,
    depth: int, free: int,
) -> int:  # fmt: skip
    """The part of another seat's reach that goes from `node` to `child`."""
    job, slot = desk.job, tree.nodes[child].slot[kind]
    if slot == NONE:
        return before if moves == 0 and tree.nodes[child].move == board.facts.bids else NOWHERE
    width, after = board.width[tree.nodes[node].seat], reach_at_depth(board, depth, kind)
    weights = slot_row(tree, slot, AVERAGE if job.surveying else WEIGHTS, width)
    scale, idle = row_at(desk.values, free), row_at(desk.values, free + 1)
    averages = kind != job.kind and not job.surveying and job.phase != SPLIT
    if averages:
        fetch_row(slot_row(tree, slot, AVERAGE, width), width)
    narrow_reach(desk, before, after, weights, scale, idle, seen == 0 or tree.settings.complete != 0, width)
    fetch_ahead(tree, desk, width)
    if desk.mass[after] == 0:
        return NOWHERE
    # In a grown tree, a strategy is averaged by the walks of those who play against it, which follow it everywhere
    # it goes. Its own walk would miss the parts that they are avoiding just now.
    if averages:
        average = slot_row(tree, slot, AVERAGE, width)
        add_scaled(average, row_at(desk.reach, after), tree.settings.average_weight, width)
    fetch_ahead(tree, desk, width)
    return after


@inlined
def _least_reach(tree: Tree, desk: Desk) -> float:
    """The walk skips what the other seats reach no more than this. A textbook method may have to go on at zero."""
    settings = tree.settings
    if not settings.complete:
        return _NEGLIGIBLE
    return -1.0 if settings.changes_unreached or desk.mass[desk.at[desk.job.seat, REAL]] > 0 else 0.0
