"""Regret matching: from a node's rows to its strategy, and the update of those rows."""

import numpy as np

from dudo._engine.jit.compiling import as_int, inlined, kernel, routine
from dudo._engine.jit.simd import (
    LANES,
    any_above,
    call_row_function,
    is_double,
    larger,
    load,
    prefetch,
    row_at,
    shifted,
    spread,
    store,
    total,
    where_above,
)
from dudo._engine.tables import GameTables
from dudo._engine.tree import LOCKED, PENDING, REGRETS, WEIGHTS, Tree, is_complete, slot_row
from dudo._engine.workspace import AHEAD, RESTRICTED, Workspace, live_at, note_reach
from dudo._policy.tree import NONE

_EMPTY = 1e-30  # a hand whose weights add up to less has no preference
_NODES_AHEAD = 48
# For a grown tree and a complete one. Only ratios matter, and these keep an average clear of both ends of its range.
AVERAGE_UNIT, MOST_AVERAGE_WEIGHT = (1e-3, 1.0), (1e25, 1e280)


@routine
def normalise(tree: Tree, workspace: Workspace, node: int, kind: int, row: int, reach: int, free: int) -> int:
    """Prepare `share` for one strategy at `node`, for the live hands of a reach. Returns the number of moves.

    Row `free` of the values becomes one over each hand's weights. The next marks the hands that have none: in a
    complete tree they play uniformly, and in a grown one they make the first move.
    """
    places, count, child = row_at(workspace.places, free), 0, tree.nodes[node].child
    while child != NONE:
        places[count] = as_int(tree.nodes[child].slot[kind]) * LANES
        count += tree.nodes[child].slot[kind] != NONE
        child = tree.nodes[child].sibling
    scale, idle = row_at(workspace.values, free), row_at(workspace.values, free + 1)
    weights, live = row_at(tree.pool, row), row_at(workspace.live, reach)
    if not is_complete(tree):
        for ahead in (_NODES_AHEAD, _NODES_AHEAD + 2):
            prefetch(row_at(tree.nodes, tree.nodes[node].child), ahead)
    each = 1 / count if is_complete(tree) else 1.0
    for vector in range(workspace.lives[reach]):
        hand, weight = live_at(live, vector, scale), spread(scale, 0)
        for move in range(count):
            weight += larger(load(weights, places[move] + hand), 0)
            prefetch(weights, places[move] + hand + AHEAD)
        store(scale, hand, where_above(weight, _EMPTY, 1 / weight, 0))
        store(idle, hand, where_above(weight, _EMPTY, 0, each))
    return count


@inlined
def share(weights: np.ndarray, scale: np.ndarray, idle: np.ndarray, takes_idle: bool, hand: int) -> np.ndarray:
    chance = larger(load(weights, hand), 0) * load(scale, hand)
    return chance + load(idle, hand) if takes_idle else chance


@inlined
def narrow_reach(
    workspace: Workspace, before: int, after: int, weights: np.ndarray, free: int, takes_idle: bool, slip: float
) -> None:
    """Make reach `after` the part of reach `before` that plays one move, whose chance is raised by `slip`."""
    source, target = row_at(workspace.reach, before), row_at(workspace.reach, after)
    scale, idle = row_at(workspace.values, free), row_at(workspace.values, free + 1)
    was_live, live, lives = row_at(workspace.live, before), row_at(workspace.live, after), 0
    mass, lifted = spread(target, 0), spread(target, slip)
    for vector in range(workspace.lives[before]):
        hand = live_at(was_live, vector, source)
        chance = share(weights, scale, idle, takes_idle, hand)
        part = load(source, hand) * (chance + lifted if slip else chance)
        store(target, hand, part)
        mass += part
        if is_double(source):
            lives += 1
        else:
            live[lives] = hand
            lives += any_above(part, 0)
    note_reach(workspace, after, total(mass), lives)


@routine
def expect(tree: Tree, workspace: Workspace, row: int, first: int, moves: int, width: int, out: np.ndarray) -> None:
    """Average the values of the walker's moves, in the rows from `first` on, by its strategy.

    The result goes in the row before `first`, and is added to `out`.
    """
    weights, places = row_at(tree.pool, row), row_at(workspace.places, first)
    mean = row_at(workspace.values, first - 1)
    if is_complete(tree):  # The walk has its probabilities at hand, and textbook runs round as they always have.
        scale, idle = row_at(workspace.values, first - 3), row_at(workspace.values, first - 2)
        for hand in range(0, width, LANES):
            expected = spread(mean, 0)
            for move in range(moves):
                chance = share(shifted(weights, places[move]), scale, idle, True, hand)
                expected += chance * load(row_at(workspace.values, first + move), hand)
            store(mean, hand, expected)
            store(out, hand, load(out, hand) + expected)
        return
    for hand in range(0, width, LANES):
        weight = expected = spread(mean, 0)
        for move in range(moves):
            part = larger(load(weights, places[move] + hand), 0)
            weight += part
            expected += part * load(row_at(workspace.values, first + move), hand)
        expected = where_above(weight, _EMPTY, expected / weight, load(row_at(workspace.values, first), hand))
        store(mean, hand, expected)
        store(out, hand, load(out, hand) + expected)


@routine
def update_regrets(tree: Tree, workspace: Workspace, first: int, moves: int, width: int) -> None:
    """Every algorithm's update: add this iteration's regret, discount by sign, and perhaps predict the next."""
    settings, predicts, mean = tree.settings, tree.settings.rows > REGRETS, row_at(workspace.values, first - 1)
    positive, negative = spread(mean, settings.keep_positive), spread(mean, settings.keep_negative)
    noise, prediction = spread(mean, settings.flush_below), spread(mean, settings.prediction)
    for move in range(first, first + moves):
        value, pace = row_at(workspace.values, move), spread(mean, workspace.paces[move])
        regrets = shifted(row_at(tree.pool, REGRETS if predicts else WEIGHTS), workspace.places[move])
        if settings.user_update:
            for hand in range(0, width, LANES):
                store(value, hand, (load(value, hand) - load(mean, hand)) * pace)
            call_row_function(settings.user_update, regrets, value, width, tree.used.iteration)
        else:
            for hand in range(0, width, LANES):
                instant = (load(value, hand) - load(mean, hand)) * pace
                regret = load(regrets, hand) + instant
                store(value, hand, instant)
                kept = where_above(regret, noise, positive, where_above(regret, 0 - noise, 0, negative))
                store(regrets, hand, regret * kept)
                prefetch(regrets, hand + AHEAD)
        if predicts:
            weights = shifted(
                row_at(tree.pool, PENDING if settings.rows > PENDING else WEIGHTS), workspace.places[move]
            )
            for hand in range(0, width, LANES):
                predicted = load(regrets, hand) + load(value, hand) * prediction
                store(weights, hand, where_above(predicted, noise, predicted, 0))
                prefetch(weights, hand + AHEAD)


@kernel
def adopt_pending(tables: GameTables, tree: Tree) -> None:
    """End an iteration of simultaneous updates on a complete tree: every seat now plays its new weights."""
    for node in range(1, tree.used.nodes):
        parent, slot = tree.nodes[tree.nodes[node].parent], tree.nodes[node].slot[RESTRICTED]
        if parent.locked != LOCKED:
            width = tables.width[parent.seat]
            weights, pending = slot_row(tree, slot, WEIGHTS), slot_row(tree, slot, PENDING)
            for hand in range(0, width, LANES):
                store(weights, hand, load(pending, hand))


@inlined
def _discount(iteration: int, exponent: float) -> float:
    if abs(exponent) == np.inf:
        return 1.0 if exponent > 0 else 0.0
    return 1 / (1 + float(iteration) ** -exponent)


@inlined
def begin_iteration(tree: Tree) -> None:
    tree.used.iteration += 1
    settings, iteration = tree.settings, tree.used.iteration
    settings.keep_positive = _discount(iteration, settings.alpha)
    settings.keep_negative = _discount(iteration, settings.beta)
    discounts = settings.keep_positive != 1 or 0 < settings.keep_negative < 1
    settings.changes_unreached = discounts or settings.user_update != 0 or settings.prediction != 0
    if not settings.weight_is_given:
        complete = as_int(is_complete(tree))
        unit, most = AVERAGE_UNIT[complete], MOST_AVERAGE_WEIGHT[complete]
        settings.average_weight = min((iteration * unit) ** settings.gamma, most)
