"""CFR on a small complete tree of two seats, with lanes across histories.

A row of six hands is too short to pay for a visit to its node. But histories with the same bidding state and seat to
move have the same moves, so they form a group, whose rows are `[hand, history]`. The groups are the nodes of a second
tree, on which regret matching works as on any other. A sweep goes down them for the reach, and up for the values.
"""

import numpy as np

from dudo._engine.cfr.regret_matching import begin_iteration, expect, normalise, share, update_regrets
from dudo._engine.jit.compiling import as_int, inlined, kernel, routine
from dudo._engine.jit.simd import LANES, load, row_at, shifted, spread, store
from dudo._engine.jit.struct import Struct, aligned_empty
from dudo._engine.tables import GameTables
from dudo._engine.tree import AVERAGE, PENDING, ROOT, WEIGHTS, Tree, slot_row
from dudo._engine.workspace import RESTRICTED, Workspace, add_scaled, every_hand, fill
from dudo._game.deal import count_hands
from dudo._policy.tree import NONE, padded

# Rows of the workspace's values: the first two are `normalise`'s, and the one before the moves' is `expect`'s.
_SCALE, _IDLE, _FIRST_MOVE = 0, 1, 3
# For a group: its histories, the length of one hand's part of a row, and where its reach and its values start.
# For a move: the group that it leads to, or NONE, and how many histories come before its own there.
_PLACE = np.dtype([(name, np.int64) for name in ("histories", "length", "start", "next", "offset")])


class _Groups(Struct):
    pass


class Sweep:
    """The first nodes of the grouped tree are the groups, each before those that it leads to. The rest are moves."""

    def __init__(self, tables: GameTables, tree: Tree) -> None:
        self._tables, self._tree = tables, tree
        hands = np.array([count_hands(dice, int(tables.facts["faces"])) for dice in tables.dice.tolist()])
        nodes, places, count = _group(tree)
        lengths, moves = places["length"][:count], np.bincount(nodes["parent"][count:])
        places["start"][:count] = (np.cumsum(lengths) - lengths) * hands.max()
        vectors = np.repeat(lengths * hands[nodes["seat"][:count]] // LANES, moves)
        nodes["slot"][count:, RESTRICTED] = np.cumsum(vectors) - vectors

        low_bids = tree.low, tree.answered_as, tree.stands_for_others
        self._grouped = Tree(tables, tree.settings, tree.plays, low_bids, (1, int(vectors.sum())))
        self._grouped.replace("nodes", nodes)
        self._grouped.replace("used", tree.used)
        self._grouped.pool.fill(0)

        longest, rows = int(lengths.max()), _FIRST_MOVE + int(moves.max())
        self._workspace = Workspace(tables, 0, rows)
        self._workspace.replace("values", aligned_empty((rows, (longest + LANES) * hands.max()), np.float64))
        self._workspace.values.fill(0)
        self._workspace.paces.fill(1)
        by_group = aligned_empty((4, int(lengths.sum() * hands.max()) + longest), np.float64)
        by_group.fill(0)
        self._groups = _Groups(
            places=places,
            hands=hands,
            reach=by_group[:2],  # by seat
            value=by_group[2],
            by_count=by_group[3],  # an ending's values, by the seat's own matching dice
            payoffs=np.empty(hands.max()),  # for one such count, by the other seat's hand
        )
        _copy_all(tree, self._grouped, self._groups, False)

    def run(self, iterations: int) -> int:
        """Returns the work done. The tree's own rows stay as they were, until `store`."""
        _iterate(self._tables, self._grouped, self._workspace, self._groups, iterations)
        return 2 * iterations * self._grouped.pool.shape[1]

    def adopt_pending(self) -> None:
        self._grouped.pool[WEIGHTS] = self._grouped.pool[PENDING]

    def store(self) -> None:
        _copy_all(self._tree, self._grouped, self._groups, True)


def _group(tree: Tree) -> tuple[np.ndarray, np.ndarray, int]:
    """The grouped tree's nodes, without their slots; the places of those, without starts; and the number of groups."""
    state, seat, child, sibling = (tree.nodes[name].item for name in ("state", "seat", "child", "sibling"))
    waiting = {(state(ROOT), seat(ROOT)): (ROOT, 1, LANES)}  # by state and seat: a member, the histories, the length
    groups: list[tuple[int, int, int, int]] = []
    moves: list[tuple[int, int, tuple[int, int] | None, int]] = []
    numbers = {}
    while waiting:
        key = min(waiting)  # Bids lead only to later states.
        member, histories, length = waiting.pop(key)
        numbers[key] = len(groups)
        groups.append((member, len(moves), histories, length))
        move = child(member)
        while move != NONE:
            after, offset = (state(move), seat(move)) if child(move) != NONE else None, 0
            if after:
                # A move's padding runs into the histories of the next, which are written later.
                _, offset, so_far = waiting.get(after, (move, 0, 0))
                waiting[after] = move, offset + histories, max(so_far, padded(offset + padded(histories)))
            moves.append((move, numbers[key], after, offset))
            move = sibling(move)

    count, (members, firsts, sizes, lengths) = len(groups), zip(*groups, strict=True)
    taken, parents, afters, offsets = zip(*moves, strict=True)
    nodes, places = tree.nodes.take(members + taken), np.zeros(count + len(moves), _PLACE)
    nodes["child"][:count], nodes["parent"][count:] = np.add(firsts, count), parents
    nodes["sibling"] = np.where(nodes["sibling"] == NONE, NONE, np.arange(len(nodes)) + 1)
    places["histories"][:count], places["length"][:count], places["offset"][count:] = sizes, lengths, offsets
    places["next"][count:] = [numbers[after] if after else NONE for after in afters]
    return nodes, places, count


@kernel
def _copy_all(tree: Tree, grouped: Tree, groups: _Groups, back: bool) -> None:
    _copy(tree, grouped, groups, as_int(ROOT), as_int(0), as_int(0), back)


@routine
def _copy(tree: Tree, grouped: Tree, groups: _Groups, node: int, group: int, history: int, back: bool) -> None:
    """Copy the rows of a subtree into the groups, or `back`."""
    child, move = as_int(tree.nodes[node].child), as_int(grouped.nodes[group].child)
    hands, length = groups.hands[tree.nodes[node].seat], groups.places[group].length
    while child != NONE:
        for row in range(len(tree.pool)):
            single = slot_row(tree, tree.nodes[child].slot[RESTRICTED], row)
            together = shifted(slot_row(grouped, grouped.nodes[move].slot[RESTRICTED], row), history)
            source, target = (together, single) if back else (single, together)
            read, write = (length, 1) if back else (1, length)
            for hand in range(hands):
                target[hand * write] = source[hand * read]
        place = groups.places[move]
        if place.next != NONE:
            _copy(tree, grouped, groups, child, place.next, place.offset + history, back)
        child, move = as_int(tree.nodes[child].sibling), move + 1


@kernel
def _iterate(tables: GameTables, grouped: Tree, workspace: Workspace, groups: _Groups, iterations: int) -> None:
    for seat in range(2):
        for hand in range(groups.hands[seat]):
            groups.reach[seat, hand * groups.places[0].length] = tables.prior[seat, hand]
    _down(tables, grouped, workspace, groups, as_int(0))
    for _ in range(iterations):
        begin_iteration(grouped)
        for me in range(2):  # The seat's own reach is left from the other's turn.
            _down(tables, grouped, workspace, groups, 1 - me)
            for group in range(grouped.nodes[0].child - 1, -1, -1):
                if grouped.nodes[group].seat == me:
                    _update(tables, grouped, workspace, groups, group)
                else:
                    _add_bids(grouped, groups, group, me)


@inlined
def _after(groups: _Groups, rows: np.ndarray, move: int) -> tuple[np.ndarray, int]:
    """Where the histories that end with a bid start in the next group's rows, and how far apart the hands are."""
    following = groups.places[groups.places[move].next]
    return shifted(rows, following.start + groups.places[move].offset), following.length


@inlined
def _copy_block(target: np.ndarray, write: int, source: np.ndarray, read: int, hands: int, histories: int) -> None:
    for hand in range(hands):
        for at in range(0, histories, LANES):
            store(target, hand * write + at, load(source, hand * read + at))


@inlined
def _normalise(grouped: Tree, workspace: Workspace, group: int, width: int) -> None:
    whole = every_hand(workspace, width)
    normalise(grouped, workspace, group, as_int(RESTRICTED), as_int(WEIGHTS), whole, as_int(_SCALE))


@routine
def _down(tables: GameTables, grouped: Tree, workspace: Workspace, groups: _Groups, seat: int) -> None:
    """Work out a seat's reach. Start the other seat's values with the moves by which this one ends the round."""
    reaches, hands = row_at(groups.reach, seat), groups.hands[seat]
    scale, idle = row_at(workspace.values, _SCALE), row_at(workspace.values, _IDLE)
    for group in range(grouped.nodes[0].child):
        place, moves_here = groups.places[group], grouped.nodes[group].seat == seat
        length, histories = place.length, place.histories
        reach, value = shifted(reaches, place.start), row_at(groups.value, place.start)
        fill(value, 0, groups.hands[1 - seat] * length)
        if moves_here:
            _normalise(grouped, workspace, group, hands * length)
        move = as_int(grouped.nodes[group].child)
        while move != NONE:
            ends = groups.places[move].next == NONE
            onward, apart = (row_at(workspace.values, _FIRST_MOVE), length) if ends else _after(groups, reaches, move)
            if moves_here:
                weights = slot_row(grouped, grouped.nodes[move].slot[RESTRICTED], WEIGHTS)
                for hand in range(hands):
                    for at in range(0, histories, LANES):
                        chance = share(weights, scale, idle, True, hand * length + at)
                        store(onward, hand * apart + at, load(reach, hand * length + at) * chance)
                if ends:
                    _add_ending(tables, grouped, groups, move, 1 - seat, onward, value)
            elif not ends:
                _copy_block(onward, apart, reach, length, hands, histories)
            move = as_int(grouped.nodes[move].sibling)


@inlined
def _add_bids(grouped: Tree, groups: _Groups, group: int, me: int) -> None:
    """Finish a seat's values in a group of the other seat's."""
    place, move = groups.places[group], as_int(grouped.nodes[group].child)
    value, length, histories = row_at(groups.value, place.start), place.length, place.histories
    while move != NONE:
        if groups.places[move].next != NONE:
            later, apart = _after(groups, row_at(groups.value, 0), move)
            for hand in range(groups.hands[me]):
                add_scaled(shifted(value, hand * length), shifted(later, hand * apart), 1.0, histories)
        move = as_int(grouped.nodes[move].sibling)


@routine
def _update(tables: GameTables, grouped: Tree, workspace: Workspace, groups: _Groups, group: int) -> None:
    """The values, the regrets and the average of the seat that moves in a group."""
    place, me, move = groups.places[group], as_int(grouped.nodes[group].seat), as_int(grouped.nodes[group].child)
    width, row = groups.hands[me] * place.length, _FIRST_MOVE
    own, theirs = shifted(row_at(groups.reach, me), place.start), shifted(row_at(groups.reach, 1 - me), place.start)
    scale, idle = row_at(workspace.values, _SCALE), row_at(workspace.values, _IDLE)
    weight = spread(own, grouped.settings.average_weight)
    _normalise(grouped, workspace, group, width)
    while move != NONE:
        slot, value = grouped.nodes[move].slot[RESTRICTED], row_at(workspace.values, row)
        weights, average = slot_row(grouped, slot, WEIGHTS), slot_row(grouped, slot, AVERAGE)
        for at in range(0, width, LANES):
            store(average, at, load(average, at) + load(own, at) * share(weights, scale, idle, True, at) * weight)
        if groups.places[move].next == NONE:
            fill(value, 0, width)
            _add_ending(tables, grouped, groups, move, me, theirs, value)
        else:
            later, apart = _after(groups, row_at(groups.value, 0), move)
            _copy_block(value, place.length, later, apart, groups.hands[me], place.length)
        workspace.places[row] = slot * LANES
        row, move = row + 1, as_int(grouped.nodes[move].sibling)
    first = as_int(_FIRST_MOVE)
    expect(grouped, workspace, as_int(WEIGHTS), first, row - first, width, row_at(groups.value, place.start))
    update_regrets(grouped, workspace, first, row - first, width)


@routine
def _add_ending(
    tables: GameTables, grouped: Tree, groups: _Groups, move: int, me: int, reach: np.ndarray, out: np.ndarray
) -> None:
    """The showdown of `showdown.py` in each history of a group, given the other seat's reach."""
    here, other, rows = grouped.nodes[move], 1 - me, tables.facts.count_rows
    length, histories = groups.places[here.parent].length, groups.places[here.parent].histories
    outcome = (me * 2 + 1 - here.seat) * 2 + max(as_int(0), here.move - tables.facts.bids)
    payoffs = shifted(row_at(tables.payoffs, outcome), tables.surplus[here.state])
    mine = row_at(tables.matches, me * rows + tables.count_row[here.state])
    theirs = row_at(tables.matches, other * rows + tables.count_row[here.state])
    by_count, their_hands, my_hands = row_at(groups.by_count, 0), groups.hands[other], groups.hands[me]
    for own in range(tables.dice[me] + 1):
        for hand in range(their_hands):
            groups.payoffs[hand] = payoffs[own + theirs[hand]]
        for at in range(0, histories, LANES):
            value = spread(out, 0)
            for hand in range(their_hands):
                value += load(reach, hand * length + at) * groups.payoffs[hand]
            store(by_count, own * length + at, value)
    for hand in range(my_hands):
        add_scaled(shifted(out, hand * length), shifted(by_count, mine[hand] * length), 1.0, histories)
