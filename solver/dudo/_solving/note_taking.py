"""Working out beliefs and move values for a strategy's likeliest decisions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dudo._engine.board import Round
from dudo._engine.respond import Judge, Notes
from dudo._game.game import Game
from dudo._strategy.notebook import Notebook, keeps_dice
from dudo._strategy.plan import NONE, Plan

_LEAST_CHANCE = 1e-6
_MOST_NODES = 4000
_MOST_NUMBERS = 4_000_000  # for each seat


def notebooks_for(
    game: Game, payoffs: np.ndarray | None, plans: Sequence[Plan], sparring: Sequence[Plan]
) -> tuple[Notebook, ...]:
    round_ = Round(game, payoffs)
    return tuple(take_notes(round_, own_game(plans, sparring, seat), seat) for seat in range(game.seats))


def own_game(plans: Sequence[Plan], sparring: Sequence[Plan] | None, seat: int) -> list[Plan]:
    """A seat's plan with the opponents it was trained against. Two grown plans have never met each other, so
    pairing them would give empty beliefs, and values inflated by stand-in calls."""
    return [sparring[seat] if sparring and each != seat else plan for each, plan in enumerate(plans)]


def take_notes(round_: Round, plans: Sequence[Plan], seat: int, nodes: np.ndarray | None = None) -> Notebook:
    """At the given nodes of the seat's plan, or else at as many of the likeliest as the limits allow."""
    plan, judge = plans[seat], Judge(round_, plans)
    width = int(round_.board(np.float64).width.max())
    rows = np.diff(plan.first).astype(np.int64) + len(plans)
    if nodes is None:
        chance = np.zeros(len(plan.row))
        judge.hand_values(seat, Notes(chance, np.empty(0, np.int64), np.empty((0, width))))
        nodes = np.argsort(-chance, kind="stable")[:_MOST_NODES]
        fits = np.cumsum(rows[nodes]) * width <= _MOST_NUMBERS
        fits[0] = True
        nodes = np.sort(nodes[fits & (chance[nodes] >= _LEAST_CHANCE)])
    place = np.full(len(plan.row), NONE, np.int64)
    place[nodes] = np.cumsum(rows[nodes]) - rows[nodes]

    def record(by: Judge) -> np.ndarray:
        values = np.zeros((rows[nodes].sum(), width))
        by.hand_values(seat, Notes(np.empty(0), place, values))
        return values.astype(np.float32)

    safety = Judge(replace(round_, payoffs=keeps_dice(round_.game)), plans, judge.depth)
    return Notebook(nodes, place[nodes], record(judge), record(safety))
