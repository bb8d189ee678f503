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
_MUCH_LIKELIER = 10
_MOST_NODES = 4000
_MOST_NUMBERS = 4_000_000  # for each seat


def notebooks_for(
    game: Game, payoffs: np.ndarray | None, plans: Sequence[Plan], sparring: Sequence[Plan]
) -> tuple[Notebook, ...]:
    round_ = Round(game, payoffs)
    return tuple(_notebook(round_, plans, sparring, seat) for seat in range(game.seats))


def _notebook(round_: Round, plans: Sequence[Plan], sparring: Sequence[Plan], seat: int) -> Notebook:
    """Notes at as many of the seat's likeliest nodes as the limits allow."""
    trained = Judge(round_, own_game(plans, sparring, seat))
    judges = [trained, Judge(round_, plans)] if sparring else [trained]
    chances = np.zeros((len(judges), len(plans[seat].row)))
    for judge, row in zip(judges, chances, strict=True):
        judge.hand_values(seat, Notes(row, np.empty(0, np.int64), np.empty((0, judge.width))))
    chance = chances.max(axis=0)
    nodes = np.argsort(-chance, kind="stable")[:_MOST_NODES]
    fits = np.cumsum(_rows(plans, seat)[nodes]) * trained.width <= _MOST_NUMBERS
    fits[0] = True
    nodes = np.sort(nodes[fits & (chance[nodes] >= _LEAST_CHANCE)])
    # Equilibria differ, so the other seat's plan may go where the free opponent does not. There it is the better guide.
    by_plan = chances[-1, nodes] > _MUCH_LIKELIER * chances[0, nodes]
    return take_notes(round_, seat, nodes, [(trained, ~by_plan), (judges[-1], by_plan)])


def _rows(plans: Sequence[Plan], seat: int) -> np.ndarray:
    return np.diff(plans[seat].first).astype(np.int64) + len(plans)


def own_game(plans: Sequence[Plan], sparring: Sequence[Plan] | None, seat: int) -> list[Plan]:
    """A seat's plan with the opponents it was trained against. Two grown plans have never met each other, so
    off their common path they give empty beliefs, and values inflated by stand-in calls."""
    return [sparring[seat] if sparring and each != seat else plan for each, plan in enumerate(plans)]


def take_notes(round_: Round, seat: int, nodes: np.ndarray, sources: Sequence[tuple[Judge, np.ndarray]]) -> Notebook:
    """Notes at these nodes of the seat's plan. Each source is a judge, and a mask of the nodes that it notes."""
    rows = _rows(sources[0][0].plans, seat)
    first = np.cumsum(rows[nodes]) - rows[nodes]
    values, wins = np.zeros((2, rows[nodes].sum(), sources[0][0].width))
    for judge, chosen in sources:
        if chosen.any():
            place = np.full(len(rows), NONE, np.int64)
            place[nodes[chosen]] = first[chosen]
            judge.hand_values(seat, Notes(np.empty(0), place, values))
            judge_of_safety(round_, judge).hand_values(seat, Notes(np.empty(0), place, wins))
    return Notebook(nodes, first, values.astype(np.float32), wins.astype(np.float32))


def judge_of_safety(round_: Round, judge: Judge) -> Judge:
    """A judge of the same plans, whose values are chances of losing no die."""
    return Judge(replace(round_, payoffs=keeps_dice(round_.game)), judge.plans, judge.depth)
