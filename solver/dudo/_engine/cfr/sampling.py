"""External-sampling Monte Carlo CFR on a complete tree (Lanctot, Waugh, Zinkevich and Bowling, 2009).

In each iteration every seat makes one traversal. It deals one hand to each seat, tries all of that seat's moves, and
draws one move at the other seats' turns. The next seat's strategy joins the average wherever it is drawn from.
"""

import numpy as np

from dudo._engine.growth.locks import restore_locked_hands
from dudo._engine.jit.compiling import as_int, inlined, kernel, routine
from dudo._engine.jit.simd import LANES
from dudo._engine.jit.struct import Struct
from dudo._engine.tables import GameTables
from dudo._engine.tree import AVERAGE, LOCKED, PARTLY_LOCKED, ROOT, WEIGHTS, Tree
from dudo._engine.workspace import RESTRICTED
from dudo._policy.tree import NONE

_TRACE = 1e-12  # in the average, so that a decision that was never drawn from is uniform
_STEP, _FIRST, _SECOND = (np.uint64(n) for n in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))


class Sample(Struct):
    """One traversal's working memory. Its draws depend only on the seed and the iteration, so none are stored."""

    def __init__(self, tables: GameTables, tree: Tree, seed: int) -> None:
        super().__init__(
            seed=np.random.SeedSequence(seed).generate_state(1, np.uint64),
            counter=np.zeros(1, np.uint64),
            hands=np.zeros(len(tables.dice), np.int64),  # [seat]
            values=np.zeros(int(tree.used["value_rows"])),  # a stack, with one number for each move
        )


@kernel
def run_sampled(tables: GameTables, tree: Tree, sample: Sample, iterations: int) -> None:
    for _ in range(iterations):
        tree.used.iteration += 1
        sample.counter[0] = _mix(sample.seed[0] + np.uint64(tree.used.iteration) * _STEP)
        for me in range(tables.facts.seats):
            for seat in range(tables.facts.seats):
                left = _uniform(sample)
                for hand in range(tables.width[seat]):
                    if left >= 0 and tables.prior[seat, hand] > 0:
                        sample.hands[seat] = hand
                        left -= tables.prior[seat, hand]
            _traverse(tables, tree, sample, me, as_int(ROOT), as_int(0))


@inlined
def _mix(bits: np.uint64) -> np.uint64:
    """SplitMix64's output function. Numba's own generator is shared by a thread, and its state cannot be saved."""
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return bits ^ (bits >> np.uint64(31))


@inlined
def _uniform(sample: Sample) -> float:
    sample.counter[0] += _STEP
    return float(_mix(sample.counter[0]) >> np.uint64(11)) / 2.0**53


@inlined
def _place(tree: Tree, sample: Sample, seat: int, child: int) -> int:
    """Where in a row of the pool the dealt hand's number for the move to `child` is."""
    return as_int(tree.nodes[child].slot[RESTRICTED]) * LANES + sample.hands[seat]


@routine
def _payoff(tables: GameTables, tree: Tree, sample: Sample, me: int, node: int) -> float:
    here, seats = tree.nodes[node], tables.facts.seats
    surplus = tables.facts.dice - tables.quantity[tables.standing[here.state]]
    for seat in range(seats):
        surplus += tables.matches[seat * tables.facts.count_rows + tables.count_row[here.state], sample.hands[seat]]
    bidder, ending = (here.seat + seats - 1) % seats, max(0, here.move - tables.facts.bids)
    return tables.payoffs[(me * seats + bidder) * 2 + ending, surplus]


@routine
def _traverse(tables: GameTables, tree: Tree, sample: Sample, me: int, node: int, free: int) -> float:
    """A sampled value of `node` for seat `me`. The numbers of `sample.values` from `free` on are this call's."""
    first, seat = as_int(tree.nodes[node].child), as_int(tree.nodes[node].seat)
    if first == NONE:
        return _payoff(tables, tree, sample, me, node)
    moves, positive, child = 0, 0.0, first
    while child != NONE:
        positive += max(tree.pool[WEIGHTS, _place(tree, sample, seat, child)], 0.0)
        moves, child = moves + 1, as_int(tree.nodes[child].sibling)

    mean, left, drawn, child = 0.0, _uniform(sample), first, first
    for move in range(moves):
        regret = tree.pool[WEIGHTS, _place(tree, sample, seat, child)]
        chance = max(regret, 0.0) / positive if positive > 0 else 1 / moves
        if seat == me:
            sample.values[free + move] = _traverse(tables, tree, sample, me, child, free + moves)
            mean += chance * sample.values[free + move]
        elif chance > 0:
            if seat == (me + 1) % tables.facts.seats:
                tree.pool[AVERAGE, _place(tree, sample, seat, child)] += chance
            if left >= 0:
                drawn, left = child, left - chance
        child = as_int(tree.nodes[child].sibling)
    if seat != me:
        return _traverse(tables, tree, sample, me, drawn, free)

    child = first
    for move in range(0 if tree.nodes[node].locked == LOCKED else moves):
        tree.pool[WEIGHTS, _place(tree, sample, seat, child)] += sample.values[free + move] - mean
        tree.pool[AVERAGE, _place(tree, sample, seat, child)] += _TRACE
        child = as_int(tree.nodes[child].sibling)
    if tree.nodes[node].locked == PARTLY_LOCKED:
        restore_locked_hands(tables, tree, node, as_int(RESTRICTED))
    return mean
