"""Modelled opponents in a walk: a fixed policy whose reach is added to that of a seat's restricted strategy.

With a model, `workspace.at[seat, RESTRICTED]` is the sum of two reaches, and `workspace.parts[seat]` names them.
So showdowns need not know of models. `job.model_node` is the automaton's node at the current history.
"""

from dudo._engine.jit.compiling import as_int, inlined, routine
from dudo._engine.jit.simd import LANES, larger, load, row_at, spread, store, total
from dudo._engine.showdown import CALL, tally_ending, tally_row, weigh_profiles
from dudo._engine.tables import GameTables
from dudo._engine.tree import Tree
from dudo._engine.workspace import (
    LEARNED,
    MODELLED,
    NOWHERE,
    RESTRICTED,
    SPARE_TALLY,
    Workspace,
    add_reach,
    fill,
    live_at,
    note_reach,
    set_reach,
)
from dudo._policy.tree import NONE


@inlined
def _model_reach(workspace: Workspace, level: int) -> int:
    """A model's reach, with the sum just before it. They count back from the end, whose last row is spare."""
    return len(workspace.reach) - 2 - 2 * level


@inlined
def model_node_after(tables: GameTables, node: int, move: int) -> int:
    return as_int(NONE if node == NONE or move >= tables.facts.bids else tables.model_next[node, move])


@routine
def model_share(tables: GameTables, workspace: Workspace, reach: int, move: int, into: int) -> float:
    """Add to the reach `into` the part of `reach` with which the model plays `move`. Returns the mass of `into`."""
    node, target = workspace.job.model_node, row_at(workspace.reach, into)
    source, mass = row_at(workspace.reach, reach), spread(target, 0)
    if node == NONE:
        if move == tables.facts.bids:
            add_reach(target, workspace, reach, 1.0)
            workspace.mass[into] += workspace.mass[reach]
    elif tables.model_row[node, move] != NONE:
        chances, live = row_at(tables.model_weights, tables.model_row[node, move]), row_at(workspace.live, reach)
        for vector in range(workspace.lives[reach]):
            hand = live_at(live, vector, source)
            part = load(source, hand) * load(chances, hand)
            store(target, hand, load(target, hand) + part)
            mass += part
        workspace.mass[into] += total(mass)
    return workspace.mass[into]


@inlined
def clear_reach(workspace: Workspace, reach: int, width: int) -> None:
    fill(row_at(workspace.reach, reach), 0, width)
    note_reach(workspace, reach, 0.0, width // LANES)


@routine
def _pool(workspace: Workspace, seat: int, learned: int, modelled: int, width: int) -> int:
    """Note a seat's two reaches. Returns their sum."""
    modelled = modelled if workspace.mass[modelled] > 0 else as_int(NOWHERE)
    workspace.parts[seat, LEARNED], workspace.parts[seat, MODELLED] = learned, modelled
    if learned == NOWHERE or modelled == NOWHERE:
        return max(learned, modelled)
    target = row_at(workspace.reach, modelled - 1)
    for hand in range(0, width, LANES):
        store(target, hand, load(row_at(workspace.reach, modelled), hand))
    add_reach(target, workspace, learned, 1.0)
    note_reach(workspace, modelled - 1, workspace.mass[learned] + workspace.mass[modelled], width // LANES)
    return modelled - 1


@inlined
def deal_model(tables: GameTables, workspace: Workspace, seat: int) -> None:
    modelled, width = _model_reach(workspace, seat), tables.width[seat]
    set_reach(workspace, modelled, row_at(tables.model_range, seat), width)
    workspace.at[seat, RESTRICTED] = _pool(workspace, seat, workspace.at[seat, RESTRICTED], modelled, width)


@routine
def follow_model(
    tables: GameTables, tree: Tree, workspace: Workspace, child: int, before: int, learned: int, depth: int
) -> int:
    """The mover's whole reach at `child`, given its model's reach `before` and its learned reach at the child."""
    below, here = tree.nodes[child], tree.nodes[tree.nodes[child].parent]
    seat, width = as_int(here.seat), tables.width[here.seat]
    after = _model_reach(workspace, tables.facts.seats + depth)
    clear_reach(workspace, after, width)
    if before != NOWHERE:
        first, last = (0, tables.facts.bids) if below.shared else (as_int(below.move), below.move + 1)
        for move in range(first, last):
            state = tables.next_state[here.state, move] if move != below.move else NONE
            if move == below.move or (state != NONE and tree.answered_as[state] == below.state):
                model_share(tables, workspace, before, as_int(move), after)
    return _pool(workspace, seat, learned, after, width)


@routine
def tally_raises_off_tree(
    tables: GameTables, workspace: Workspace, state: int, mover: int, mass: float, tally: int
) -> None:
    """Tally a fixed value for this much of the mover's reach, with which its model raises out of the tree."""
    me, node = workspace.job.seat, workspace.job.model_node
    if node == NONE:
        return
    value = (
        mass * weigh_profiles(tables, workspace, mover)[0] * (tables.after_raise[node, mover, me] + workspace.job.edge)
    )
    by_count = tally_row(tables, workspace, tally, max(tables.count_row[state], 0))
    for own in range(0, tables.dice[me] + 1, LANES):
        store(by_count, own, load(by_count, own) + value)


@routine
def tally_leaf(tables: GameTables, tree: Tree, workspace: Workspace, state: int, mover: int, tally: int) -> None:
    """Tally the walker's values at a turn that has no node. The mover calls there, but for a model's raises.

    Where all seats play for themselves no proof rests on that call, so the whole seat moves as its model does.
    """
    before, me, spare = workspace.at[mover, RESTRICTED], workspace.job.seat, len(workspace.reach) - 1
    follows_model = tables.facts.modelled and workspace.job.model_node != NONE
    if not follows_model or not (
        tree.settings.self_play or (mover != me and workspace.parts[mover, MODELLED] != NOWHERE)
    ):
        tally_ending(tables, workspace, state, mover, as_int(CALL), tally)
    elif mover == me:
        raising = weigh_profiles(tables, workspace, me)[0] * tables.after_raise[workspace.job.model_node, me, me]
        tally_ending(tables, workspace, state, me, as_int(CALL), as_int(SPARE_TALLY))
        calling = tally_row(tables, workspace, as_int(SPARE_TALLY), tables.count_row[state])
        by_count, workspace.tallied[SPARE_TALLY] = tally_row(tables, workspace, tally, tables.count_row[state]), 0
        for own in range(0, tables.dice[me] + 1, LANES):
            store(by_count, own, load(by_count, own) + larger(load(calling, own), raising))
            store(calling, own, 0)
    else:
        clear_reach(workspace, spare, tables.width[mover])
        calls = model_share(tables, workspace, before, tables.facts.bids, spare)
        tally_raises_off_tree(tables, workspace, state, mover, workspace.mass[before] - calls, tally)
        workspace.at[mover, RESTRICTED] = spare
        tally_ending(tables, workspace, state, mover, as_int(CALL), tally)
        workspace.at[mover, RESTRICTED] = before
