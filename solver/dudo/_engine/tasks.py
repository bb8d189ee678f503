"""Subtrees of one walk, handed out to threads.

A split walk goes down the top of the tree twice: first to note the reach at each task, and then, once the tasks
are done, to add their values in the usual order. So the result does not depend on who did which task.
"""

from __future__ import annotations

import numpy as np

from dudo._engine.board import Board
from dudo._engine.bundle import Bundle, aligned_empty
from dudo._engine.compiling import routine
from dudo._engine.desk import NOWHERE, Desk, set_reach, start_reach
from dudo._engine.lanes import LANES, load, row_at, store

WHOLE, SPLIT, JOIN = 0, 1, 2  # phases of a walk
LARGEST_TASK = 10  # a task is at most this fraction of the tree
SMALLEST_TASK = 64  # and at least this fraction of the largest


class Tasks(Bundle):
    def __init__(self, board: Board, capacity: int) -> None:
        seats, width = board.prior.shape
        super().__init__(
            count=np.zeros(1, np.int64),
            claimed=np.zeros(1, np.int64),
            node=np.empty(capacity, np.int64),
            order=np.empty(capacity, np.int64),
            present=np.empty((capacity, seats, 2), np.bool_),
            reach=aligned_empty((capacity * seats * 2, width), board.prior.dtype),
            value=aligned_empty((capacity, width), board.prior.dtype),
        )


@routine
def post_task(board: Board, desk: Desk, tasks: Tasks, node: int) -> None:
    task, seats = tasks.count[0], board.facts.seats
    tasks.count[0] += 1
    tasks.node[task] = node
    for seat in range(seats):
        for kind in range(2):
            tasks.present[task, seat, kind] = desk.at[seat, kind] != NOWHERE
            if desk.at[seat, kind] != NOWHERE:
                source = row_at(desk.reach, desk.at[seat, kind])
                target = row_at(tasks.reach, (task * seats + seat) * 2 + kind)
                for hand in range(0, board.width[seat], LANES):
                    store(target, hand, load(source, hand))


@routine
def take_task(board: Board, desk: Desk, tasks: Tasks, task: int) -> None:
    seats = board.facts.seats
    for seat in range(seats):
        for kind in range(2):
            desk.at[seat, kind] = NOWHERE
            if tasks.present[task, seat, kind]:
                desk.at[seat, kind] = start_reach(seat, kind)
                source = row_at(tasks.reach, (task * seats + seat) * 2 + kind)
                set_reach(desk, desk.at[seat, kind], source, board.width[seat])
