"""Subtrees of one walk, handed out to threads.

A split walk goes down the top of the tree twice: first to note the reach at each task, and then, once the tasks
are done, to add their values in the usual order. So the result does not depend on who did which task.
"""

import numpy as np

from dudo._engine.jit.compiling import routine
from dudo._engine.jit.simd import row_at
from dudo._engine.jit.struct import Struct, aligned_empty
from dudo._engine.tables import GameTables
from dudo._engine.workspace import NOWHERE, Workspace, add_reach, fill, set_reach, start_reach

WHOLE, SPLIT, JOIN = 0, 1, 2  # phases of a walk
SMALLEST_TASK = 64  # as a fraction of the largest; smaller subtrees are left to the join
POSTED, CLAIMED, DONE, CLOSED = 0, 8, 16, 24  # counters, a cache line apart

_WALK = np.dtype([(name, np.int64) for name in ("tasks", "first_ticket", "seat", "kind", "expanding")])


class Tasks(Struct):
    """The tasks of the present walk. The counters run on from walk to walk: each task ever posted has one ticket."""

    def __init__(self, tables: GameTables, capacity: int) -> None:
        seats, width = tables.prior.shape
        super().__init__(
            walk=np.zeros((), _WALK),
            counters=np.zeros(CLOSED + 1, np.int64),
            node=np.empty(capacity, np.int64),
            order=np.empty(capacity, np.int64),
            present=np.empty((capacity, seats, 2), np.bool_),
            reach=aligned_empty((capacity * seats * 2, width), tables.prior.dtype),
            value=aligned_empty((capacity, width), tables.prior.dtype),
        )


@routine
def post_task(tables: GameTables, workspace: Workspace, tasks: Tasks, node: int) -> None:
    task, seats = tasks.walk.tasks, tables.facts.seats
    tasks.walk.tasks += 1
    tasks.node[task] = node
    for seat in range(seats):
        for kind in range(2):
            tasks.present[task, seat, kind] = workspace.at[seat, kind] != NOWHERE
            if workspace.at[seat, kind] != NOWHERE:
                target = row_at(tasks.reach, (task * seats + seat) * 2 + kind)
                fill(target, 0, tables.width[seat])
                add_reach(target, workspace, workspace.at[seat, kind], 1.0)


@routine
def take_task(tables: GameTables, workspace: Workspace, tasks: Tasks, task: int) -> None:
    seats = tables.facts.seats
    for seat in range(seats):
        for kind in range(2):
            workspace.at[seat, kind] = NOWHERE
            if tasks.present[task, seat, kind]:
                workspace.at[seat, kind] = start_reach(seat, kind)
                source = row_at(tasks.reach, (task * seats + seat) * 2 + kind)
                set_reach(workspace, workspace.at[seat, kind], source, tables.width[seat])
