"""The walk: one seat's counterfactual values, for all its hands at once.

It serves for CFR, against the other seats' current strategies, and for the expansion pass, against their averages.
"""

import numpy as np

from dudo._engine.cfr.regret_matching import expect, narrow_reach, normalise, update_regrets
from dudo._engine.cfr.tasks import JOIN, SMALLEST_TASK, SPLIT, WHOLE, Tasks, post_task
from dudo._engine.growth.candidates import review, review_call, review_model
from dudo._engine.growth.locks import restore_locked_hands
from dudo._engine.jit.compiling import as_bool, as_int, inlined, routine
from dudo._engine.jit.simd import LANES, prefetch, row_at
from dudo._engine.model import follow_model, model_node_after, tally_leaf, tally_raises_off_tree
from dudo._engine.showdown import others_reach, pay_out, tally_ending, weigh_profiles
from dudo._engine.tables import GameTables
from dudo._engine.tree import AVERAGE, LOCKED, PARTLY_LOCKED, ROOT, WEIGHTS, Tree, is_complete, slot_row
from dudo._engine.workspace import (
    EXPLOITER,
    LEARNED,
    MODELLED,
    NOWHERE,
    RESTRICTED,
    Workspace,
    add_reach,
    add_scaled,
    every_hand,
    fill,
    reach_at_depth,
)
from dudo._policy.tree import NONE

_NEGLIGIBLE = 1e-13  # a grown tree skips what the other seats reach less often than this
_EASING_START = 100  # iterations, so that the first moves ease in too
WORK_PER_NODE = 48  # in hands


@routine
def walk(
    tables: GameTables,
    tree: Tree,
    workspace: Workspace,
    tasks: Tasks,
    node: int,
    depth: int,
    free: int,
    out: np.ndarray,
) -> None:
    """Add the values of `node` to `out`, or to the job's tally.

    The rows of `workspace.values` from `free` on are this call's to use.
    """
    job, here = workspace.job, tree.nodes[node]
    me, mover, width = job.seat, as_int(here.seat), tables.width[here.seat]
    if job.phase != WHOLE and here.size <= tree.settings.task_size:
        if here.size * SMALLEST_TASK > tree.settings.task_size:
            _hand_over(tables, workspace, tasks, node, out)
            return
        if job.phase == SPLIT:
            return
    job.work += width + WORK_PER_NODE

    # The two loops call `walk` itself, and so stay here: Numba cannot cache routines that call each other.
    child, model_node = as_int(here.child), job.model_node
    if mover == me:
        kind, own, first, moves, tally = job.kind, workspace.at[me, job.kind], free + 3, as_int(0), job.tally
        if own != NOWHERE:
            normalise(tree, workspace, node, kind, _played_row(tree, workspace), every_hand(workspace, width), free)
        # A complete tree is also walked where the other seats never come, for the average. All values there are zero.
        is_met = not is_complete(tree) or others_reach(tables, workspace, me) > 0
        job.tally += 1
        while child != NONE:
            if tree.nodes[child].slot[kind] != NONE:
                _begin_own_move(tables, tree, workspace, child, own, moves, depth, free)
                value, goes_on = row_at(workspace.values, first + moves), tree.nodes[child].child != NONE
                moves += 1
                job.model_node = model_node_after(tables, model_node, tree.nodes[child].move)
                if goes_on:
                    fill(value, 0, width)
                    if is_met or own == NOWHERE or _least_reach(tree, workspace) < 0:
                        walk(tables, tree, workspace, tasks, child, depth + 1, first + moves, value)
                elif is_met:
                    _end(tables, tree, workspace, child, first + moves, value)
                if workspace.tallied[tally + 1] or not goes_on:
                    pay_out(tables, workspace, tally + 1, value, goes_on)
            child = as_int(tree.nodes[child].sibling)
        workspace.at[me, kind], job.model_node, job.tally = own, model_node, tally
        _decide(tables, tree, workspace, node, free, moves, is_met, out)
        return

    # Another seat moves. Its reach has a part for its restricted strategy, and one for its exploiter, which deviates.
    whole, deviating = workspace.at[mover, RESTRICTED], workspace.at[mover, EXPLOITER]
    learned, modelled, off_tree = whole, as_int(NOWHERE), 0.0
    if tables.facts.modelled:
        learned, modelled = workspace.parts[mover, LEARNED], workspace.parts[mover, MODELLED]
        off_tree += workspace.mass[modelled]
    weight, deviation_weight, moves, deviations = _prepare_turn(tables, tree, workspace, node, learned, free)
    least, seen, tried = _least_reach(tree, workspace), as_int(0), as_int(0)
    restricted, exploiter = as_int(RESTRICTED), as_int(EXPLOITER)
    while child != NONE:
        part = _follow_move(tables, tree, workspace, child, restricted, learned, moves, seen, depth, free)
        deviation = _follow_move(tables, tree, workspace, child, exploiter, deviating, deviations, tried, depth, free)
        seen += tree.nodes[child].slot[RESTRICTED] != NONE
        tried += tree.nodes[child].slot[EXPLOITER] != NONE
        if tables.facts.modelled:
            job.model_node = model_node
            part = follow_model(tables, tree, workspace, child, modelled, part, depth)
            off_tree -= workspace.mass[workspace.parts[mover, MODELLED]]
            job.model_node = model_node_after(tables, model_node, tree.nodes[child].move)
        reach = weight * workspace.mass[part] + deviation_weight * workspace.mass[deviation]
        if reach > least:
            workspace.at[mover, RESTRICTED], workspace.at[mover, EXPLOITER] = part, deviation
            if tree.nodes[child].child != NONE:
                walk(tables, tree, workspace, tasks, child, depth + 1, free + 4, out)
            elif reach > 0:
                _end(tables, tree, workspace, child, free + 4, out)
                if is_complete(tree):  # Textbook runs add their values up in the order of the moves.
                    pay_out(tables, workspace, job.tally, out, as_bool(True))
        child = as_int(tree.nodes[child].sibling)
    workspace.at[mover, RESTRICTED], workspace.at[mover, EXPLOITER] = whole, deviating
    if tables.facts.modelled:
        workspace.parts[mover, LEARNED], workspace.parts[mover, MODELLED] = learned, modelled
        job.model_node = model_node
        tally_raises_off_tree(tables, workspace, as_int(here.state), mover, off_tree, job.tally)
        if _expands(tree, workspace) and modelled != NOWHERE:
            review_model(tables, tree, workspace, node)


@inlined
def _decide(
    tables: GameTables,
    tree: Tree,
    workspace: Workspace,
    node: int,
    free: int,
    moves: int,
    is_met: bool,
    out: np.ndarray,
) -> None:
    """Given the values of the walker's moves, add the node's value to `out`, and learn from them."""
    locked, first, width = tree.nodes[node].locked, free + 3, tables.width[workspace.job.seat]
    if moves == 0:
        _end(tables, tree, workspace, node, free, out)
    elif workspace.job.phase == SPLIT:
        pass
    elif _expands(tree, workspace) and locked < LOCKED:
        review(tables, tree, workspace, node, free, moves)
        add_scaled(out, row_at(workspace.values, first - 1), 1.0, width)
    else:
        expect(tree, workspace, _played_row(tree, workspace), first, moves, width, out)
        if locked != LOCKED and not _expands(tree, workspace) and (is_met or tree.settings.changes_unreached):
            update_regrets(tree, workspace, first, moves, width)
            if locked == PARTLY_LOCKED:
                restore_locked_hands(tables, tree, node, workspace.job.kind)


@inlined
def _prepare_turn(
    tables: GameTables, tree: Tree, workspace: Workspace, node: int, learned: int, free: int
) -> tuple[float, float, int, int]:
    """The weights of the mover's restricted strategy and exploiter, then their numbers of moves, or NONE if absent."""
    mover, row = as_int(tree.nodes[node].seat), _played_row(tree, workspace)
    if is_complete(tree):
        weight, deviation_weight = others_reach(tables, workspace, mover), 0.0
    else:
        weight, deviation_weight = weigh_profiles(tables, workspace, mover)
    moves, deviations, deviating = as_int(NONE), as_int(NONE), workspace.at[mover, EXPLOITER]
    if learned != NOWHERE:
        moves = normalise(tree, workspace, node, as_int(RESTRICTED), row, learned, free)
    if not is_complete(tree) and deviating != NOWHERE and deviation_weight > 0:
        deviations = normalise(tree, workspace, node, as_int(EXPLOITER), row, deviating, free + 2)
    return weight, deviation_weight, moves, deviations


@inlined
def _played_row(tree: Tree, workspace: Workspace) -> int:
    return AVERAGE if _expands(tree, workspace) else WEIGHTS


@inlined
def _expands(tree: Tree, workspace: Workspace) -> bool:
    return not is_complete(tree) and workspace.job.expanding != 0


@inlined
def _pace(tree: Tree, node: int) -> float:
    """How much of its regret a restricted move takes in.

    A new one looks better than it is until the replies to it are trained, and a rush into it would spoil the average.
    """
    if is_complete(tree) or not tree.settings.easing_in:
        return 1.0
    since = tree.nodes[node].since[RESTRICTED]
    part = min((tree.used.iteration - since) / (tree.settings.easing_in * (since + _EASING_START)), 1.0)
    return part * part


@inlined
def _hand_over(tables: GameTables, workspace: Workspace, tasks: Tasks, node: int, out: np.ndarray) -> None:
    if workspace.job.phase == JOIN:
        add_scaled(out, row_at(tasks.value, workspace.job.task), 1.0, tables.width[workspace.job.seat])
        workspace.job.task += 1
    else:
        post_task(tables, workspace, tasks, node)


@inlined
def _end(tables: GameTables, tree: Tree, workspace: Workspace, node: int, free: int, out: np.ndarray) -> None:
    """Score a call, an exact, or a bid after which the next seat has no moves in the tree."""
    here, job = tree.nodes[node], workspace.job
    if job.phase == SPLIT:
        return
    job.work += tables.width[job.seat] + WORK_PER_NODE
    state, mover, is_bid = as_int(here.state), as_int(here.seat), here.move < tables.facts.bids
    if _expands(tree, workspace) and mover == job.seat and is_bid and not tree.settings.self_play:
        review_call(tables, tree, workspace, node, free, out)
    elif is_bid and tables.facts.modelled:
        tally_leaf(tables, tree, workspace, state, mover, job.tally)
        if _expands(tree, workspace) and mover != job.seat and workspace.parts[mover, MODELLED] != NOWHERE:
            review_model(tables, tree, workspace, node)
    else:
        tally_ending(tables, workspace, state, mover, max(as_int(0), here.move - tables.facts.bids), job.tally)


@inlined
def _begin_own_move(
    tables: GameTables, tree: Tree, workspace: Workspace, child: int, own: int, seen: int, depth: int, free: int
) -> None:
    """Note where the move's rows are and, if the walker's own reach is kept, narrow it."""
    job, below, place = workspace.job, tree.nodes[child], free + 3 + seen
    slot = as_int(below.slot[job.kind])
    if own != NOWHERE:
        onward, slip = reach_at_depth(tables, depth, job.kind), 0.0
        workspace.at[job.seat, job.kind] = onward
        # An expansion pass pretends that a move is played a little: it catches on only once the play after it is good.
        if _expands(tree, workspace) and job.kind == RESTRICTED:
            slip = tree.settings.tremble + (tree.opening_tremble[below.move] if below.parent == ROOT else 0.0)
        _narrow(tree, workspace, slot, own, onward, seen, free, slip)
        if not _expands(tree, workspace) and job.phase != SPLIT:
            add_reach(slot_row(tree, slot, as_int(AVERAGE)), workspace, onward, tree.settings.average_weight)
    workspace.places[place] = slot * LANES
    workspace.paces[place] = _pace(tree, child) if seen and job.kind == RESTRICTED else 1.0
    for line in range(0, 0 if is_complete(tree) else tables.width[job.seat], 2 * LANES):  # for `expect`
        prefetch(slot_row(tree, slot, _played_row(tree, workspace)), line)


@inlined
def _narrow(
    tree: Tree, workspace: Workspace, slot: int, before: int, after: int, seen: int, free: int, slip: float
) -> None:
    """Follow a move of a node that `normalise` has seen to, with `seen` of its moves before this one."""
    weights = slot_row(tree, slot, _played_row(tree, workspace))
    narrow_reach(workspace, before, after, weights, free, seen == 0 or is_complete(tree), slip)


@inlined
def _follow_move(
    tables: GameTables,
    tree: Tree,
    workspace: Workspace,
    child: int,
    kind: int,
    before: int,
    moves: int,
    seen: int,
    depth: int,
    free: int,
) -> int:
    """The part of another seat's reach that goes on to `child`."""
    job, slot = workspace.job, as_int(tree.nodes[child].slot[kind])
    if slot == NONE or moves == NONE:
        return before if moves == 0 and tree.nodes[child].move == tables.facts.bids else NOWHERE
    after = reach_at_depth(tables, depth, kind)
    _narrow(tree, workspace, slot, before, after, seen, free + 2 * kind, 0.0)
    if workspace.mass[after] == 0:
        return NOWHERE
    # In a grown tree, a strategy is averaged by the walks of those who play against it, which follow it everywhere
    # it goes. Its own walk would miss the parts that they are avoiding just now.
    averages = not is_complete(tree) and (kind != job.kind or tree.settings.self_play != 0)
    if averages and not job.expanding and job.phase != SPLIT:
        add_reach(slot_row(tree, slot, as_int(AVERAGE)), workspace, after, tree.settings.average_weight)
    return after


@inlined
def _least_reach(tree: Tree, workspace: Workspace) -> float:
    """The walk skips what the other seats reach no more than this. A textbook method may have to go on at zero."""
    settings = tree.settings
    if not is_complete(tree):
        return _NEGLIGIBLE
    return (
        -1.0 if settings.changes_unreached or workspace.mass[workspace.at[workspace.job.seat, RESTRICTED]] > 0 else 0.0
    )
