"""Starting a new tree from a strategy, as if earlier iterations had led to it.

The tree gets the strategy's moves, and the strategy is its average so far. A strategy has no regrets to go on from,
so each move gets some in proportion to its probability: the first iterations then play the strategy too.
"""

from collections.abc import Sequence

import numpy as np

from dudo._engine.best_response import PolicyArrays, child_after, scale_weights
from dudo._engine.cfr.regret_matching import begin_iteration
from dudo._engine.growth.candidates import may_bid
from dudo._engine.growth.expand import add_move, take_stock_of_all
from dudo._engine.jit.compiling import as_int, kernel, routine
from dudo._engine.jit.simd import LANES, load, row_at, store
from dudo._engine.jit.struct import Struct, aligned_empty, struct_at
from dudo._engine.tables import GameTables
from dudo._engine.tree import AVERAGE, REGRETS, ROOT, WEIGHTS, Tree, is_complete, slot_row
from dudo._engine.workspace import EXPLOITER, RESTRICTED, add_scaled, fill
from dudo._policy.tree import NONE, PolicyTree

# A hand's regrets add up to this, times the chance that the other seats come to the node. Less lets the first
# iterations stray from the strategy, and more makes it slow to improve.
_REGRET = 0.2
_LEAST_CHANCE = 0.1  # what that chance counts as, at least: a deviator may come where no strategy does
_FACTS = np.dtype([(name, np.float64) for name in ("regret", "least_chance", "most_nodes", "most_vectors")])


class _Seed(Struct):
    """By depth and seat: the policy's node, the chance that its own play comes there, and that chance by hand."""


def seed_tree(tables: GameTables, tree: Tree, policies: Sequence[PolicyTree], room: tuple[int, int]) -> None:
    """Moves are added while the tree has fewer nodes and vectors than `room`."""
    arrays, (seats, width) = [PolicyArrays(**policy._asdict()) for policy in policies], tables.prior.shape
    depths = len(tables.standing) + 2  # Each bid leads to a later state.
    seed = _Seed(
        facts=np.array((_REGRET, _LEAST_CHANCE, *room), _FACTS),
        policies=np.array([each.address for each in arrays], np.int64),
        nodes=np.zeros((depths, seats), np.int64),
        chances=np.ones((depths, seats)),
        reach=aligned_empty((depths * seats, width), tree.pool.dtype),
        scale=aligned_empty((depths, width), tree.pool.dtype),
    )
    _seed_from_root(tables, tree, seed, arrays[0])


@kernel
def _seed_from_root(tables: GameTables, tree: Tree, seed: _Seed, like: PolicyArrays) -> None:
    begin_iteration(tree)
    so_far = tree.settings.average_weight * tree.used.iteration / (tree.settings.gamma + 1)
    for seat in range(tables.facts.seats):
        fill(row_at(seed.reach, seat), 0, tables.width[seat])
        add_scaled(row_at(seed.reach, seat), row_at(tables.prior, seat), so_far, tables.width[seat])
    _seed(tables, tree, seed, like, as_int(ROOT), as_int(0))
    take_stock_of_all(tree)


@routine
def _seed(tables: GameTables, tree: Tree, seed: _Seed, like: PolicyArrays, node: int, depth: int) -> None:
    seats, mover = tables.facts.seats, as_int(tree.nodes[node].seat)
    if not is_complete(tree):
        _add_moves(tables, tree, seed, like, node, depth)
    policy, at = struct_at(like, seed.policies[mover]), seed.nodes[depth, mover]
    if at != NONE:
        scale_weights(policy, at, tables.width[mover], row_at(seed.scale, depth))
    child = as_int(tree.nodes[node].child)
    while child != NONE:
        goes_on = False
        for seat in range(seats):
            below = child_after(struct_at(like, seed.policies[seat]), seed.nodes[depth, seat], tree.nodes[child].move)
            seed.nodes[depth + 1, seat], seed.chances[depth + 1, seat] = below, seed.chances[depth, seat]
            goes_on |= below != NONE
            before, after = row_at(seed.reach, depth * seats + seat), row_at(seed.reach, (depth + 1) * seats + seat)
            for hand in range(0, tables.width[seat], LANES):
                store(after, hand, load(before, hand))
        _fill_move(tables, tree, seed, policy, child, mover, depth)
        if goes_on:
            _seed(tables, tree, seed, like, child, depth + 1)
        child = as_int(tree.nodes[child].sibling)


@routine
def _add_moves(tables: GameTables, tree: Tree, seed: _Seed, like: PolicyArrays, node: int, depth: int) -> None:
    """The mover's own moves, and for its exploiter the bids that another seat has an answer to."""
    here, bids = tree.nodes[node], tables.facts.bids
    for seat in range(tables.facts.seats):
        policy, at = struct_at(like, seed.policies[seat]), seed.nodes[depth, seat]
        kind = as_int(RESTRICTED if seat == here.seat else EXPLOITER)
        if at != NONE and tree.plays[seat, RESTRICTED]:
            for edge in range(policy.first[at], policy.first[at + 1]):
                move = as_int(policy.move[edge])
                is_allowed = may_bid(tables, tree, as_int(here.state), move) if move < bids else not here.shared
                if (
                    is_allowed
                    and tree.used.nodes < seed.facts.most_nodes
                    and tree.used.vectors < seed.facts.most_vectors
                ):
                    add_move(tables, tree, node, kind, move)


@routine
def _fill_move(
    tables: GameTables, tree: Tree, seed: _Seed, policy: PolicyArrays, child: int, mover: int, depth: int
) -> None:
    """Give the move to `child` its regrets and its average, and narrow the mover's reach to the hands that make it."""
    at, width, edge = seed.nodes[depth, mover], tables.width[mover], as_int(NONE)
    for each in range(policy.first[at], policy.first[at + 1]) if at != NONE else range(0):
        edge = as_int(each) if policy.move[each] == tree.nodes[child].move else edge
    reach, scale = row_at(seed.reach, (depth + 1) * tables.facts.seats + mover), row_at(seed.scale, depth)
    if edge == NONE:
        seed.chances[depth + 1, mover] = 0.0
        fill(reach, 0, width)
        for kind in range(2):
            if tree.nodes[child].slot[kind] != NONE:  # A new call comes with an average, which the strategy replaces.
                fill(slot_row(tree, tree.nodes[child].slot[kind], AVERAGE), 0, width)
        return
    seed.chances[depth + 1, mover], others = policy.mass[edge], 1.0
    for seat in range(tables.facts.seats):
        others *= 1.0 if seat == mover else seed.chances[depth, seat]
    regret = seed.facts.regret * max(others, seed.facts.least_chance)
    weights = row_at(policy.weights, policy.row[at] + edge - policy.first[at])
    for hand in range(0, width, LANES):
        share = load(weights, hand) * load(scale, hand)
        store(reach, hand, load(reach, hand) * share)
        for kind in range(2):
            slot = tree.nodes[child].slot[kind]
            if slot != NONE:
                store(slot_row(tree, slot, AVERAGE), hand, load(reach, hand))
                store(slot_row(tree, slot, WEIGHTS), hand, share * regret)
                if tree.settings.rows > REGRETS:
                    store(slot_row(tree, slot, REGRETS), hand, share * regret)
