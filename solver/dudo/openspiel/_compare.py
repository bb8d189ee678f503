"""Let OpenSpiel check us: its figure for our strategy, and its solvers' curves beside ours."""

import math
import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np
import pyspiel

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of
from dudo._policy.strategy import Strategy
from dudo._policy.table import Curve
from dudo._solve.solve import solve
from dudo.openspiel._bridge import Bridge, bridge_for
from dudo.openspiel._our_policy import StrategyPolicy
from dudo.openspiel._python_game import CHANCE, TERMINAL, Node, root

SHARED_ALGORITHMS = ("cfr", "cfr+", "lcfr", "dcfr")
_MOST_STATES = 1_000_000  # More would take OpenSpiel minutes for each measurement.


def check_comparable(game: Game, algorithm: str = "cfr+") -> None:
    """Refuse, at once, a comparison that OpenSpiel could not run."""
    if algorithm not in SHARED_ALGORITHMS:
        raise DudoError(f"OpenSpiel has no {algorithm}: compare one of {', '.join(SHARED_ALGORITHMS)}")
    endings = 1 + bidding_of(game).allows_exact
    states = bridge_for(game).count_deals() * bidding_of(game).count_histories() * (1 + endings)
    if states > _MOST_STATES:
        raise DudoError(
            f"OpenSpiel visits every state, and this game has about 1e{math.log10(states):.0f} where the check "
            f"allows {_MOST_STATES:,}: use fewer dice or faces"
        )


def exploitability_by_openspiel(strategy: Strategy) -> float:
    """The exploitability of `strategy` by OpenSpiel's own best responses."""
    check_comparable(strategy.game)
    bridge = _compiled_bridge(strategy.game)
    return _measure(bridge.spiel_game, _list_policy(bridge, StrategyPolicy(strategy, strategy.game, bridge)))


def compare_with_openspiel(
    game: Game, algorithm: str = "cfr+", iterations: int = 100, seconds: float = math.inf, points: int = 12
) -> tuple[Curve, Curve]:
    """Run one algorithm here and in OpenSpiel, and return our curve and theirs, measured at the same iterations.

    About `points` iterations are measured, evenly on a log scale. Both curves end early, at the iteration that
    OpenSpiel has got to, once it has taken `seconds`.
    """
    check_comparable(game, algorithm)
    if points >= iterations:
        measure_at = set(range(1, iterations + 1))
    else:
        measure_at = set(np.geomspace(1, iterations, points).round().astype(int).tolist()) | {iterations}
    theirs = _their_curve(game, algorithm, measure_at, seconds)
    measured = theirs.iterations.tolist()
    ours = solve(game, algorithm=algorithm, tree="complete", iterations=measured[-1], measure_at=measured)
    return ours.curve, theirs


@lru_cache(maxsize=1)
def _compiled_bridge(game: Game) -> Bridge:
    """A bridge to a C++ game: OpenSpiel's own if it can express `game`.

    Otherwise the whole tree is written out in Gambit's EFG format, which OpenSpiel runs without calling into Python.
    """
    if bridge_for(game).is_native:
        return bridge_for(game)
    moves, numbers = bidding_of(game).moves, count(1)
    information_sets: list[dict[object, int]] = [{} for _ in range(game.seats)]
    # OpenSpiel numbers actions as their names first appear, and takes each node's children to be in that order.
    order: dict[int, int] = {}

    def lines(node: Node) -> Iterator[str]:
        if (seat := node.player) == TERMINAL:
            yield f't "" {next(numbers)} "" {{ {" ".join(map(repr, node.returns))} }}'
            return
        if seat == CHANCE:
            actions = list(range(len(node.chances())))
            names = " ".join(f'"{hand}" {chance!r}' for hand, chance in enumerate(node.chances()))
            yield f'c "" {next(numbers)} "" {{ {names} }} 0'
        else:
            known = information_sets[seat]
            actions = sorted(node.legal_actions(), key=lambda action: order.setdefault(action, len(order)))
            names = " ".join(f'"{moves[action]}"' for action in actions)
            number = known.setdefault((node.hands[seat], node.actions), len(known) + 1)
            yield f'p "" {seat + 1} {number} "" {{ {names} }} 0'
        for action in actions:
            yield from lines(node.after(action))

    players = " ".join(f'"seat {seat}"' for seat in range(game.seats))
    text = "\n".join([f'EFG 2 R "dudo" {{ {players} }} ""', *lines(root(game)), ""])
    return Bridge(game, pyspiel.load_efg_game(text), [moves[action] for action in order])


def _their_curve(game: Game, algorithm: str, measure_at: set[int], seconds: float) -> Curve:
    bridge = _compiled_bridge(game)
    start = time.perf_counter()
    step, average = _their_solver(bridge, algorithm)
    curve = []
    for iteration in range(1, max(measure_at) + 1):
        step()
        out_of_time = time.perf_counter() - start > seconds
        if iteration in measure_at or out_of_time:
            exploitability = _measure(bridge.spiel_game, average())
            curve.append((iteration, time.perf_counter() - start, exploitability))
            if time.perf_counter() - start > seconds:
                break
    return Curve(*(np.array(column) for column in zip(*curve, strict=True)))


def _their_solver(bridge: Bridge, algorithm: str) -> tuple[Callable[[], None], Callable[[], Any]]:
    """A function that runs one iteration, and one that gives the average policy in a form that C++ can read."""
    if algorithm in ("cfr", "cfr+"):
        solver = (pyspiel.CFRSolver if algorithm == "cfr" else pyspiel.CFRPlusSolver)(bridge.spiel_game)
        return solver.evaluate_and_update_policy, solver.tabular_average_policy

    from open_spiel.python.algorithms import discounted_cfr  # these two exist only in Python

    solver = (discounted_cfr.DCFRSolver if algorithm == "dcfr" else discounted_cfr.LCFRSolver)(bridge.spiel_game)
    return solver.evaluate_and_update_policy, lambda: _list_policy(bridge, solver.average_policy())


def _list_policy(bridge: Bridge, policy: Any) -> Any:
    """A Python policy as a C++ table. One state a decision is enough, where OpenSpiel would visit one a deal."""
    game = bridge.game
    listed = {}
    for seat in range(game.seats):
        stack = [bridge.state_for(seat, hand, ()) for hand in game.hands(seat)]
        while stack:
            state = stack.pop()
            if state.current_player() == seat:
                listed[state.information_state_string()] = list(policy.action_probabilities(state).items())
            stack.extend(state.child(action) for action in state.legal_actions() if bridge.moves[action].is_bid)
    return pyspiel.TabularPolicy(listed)


def _measure(spiel_game: Any, policy: Any) -> float:
    return float(pyspiel.nash_conv(spiel_game, policy) / spiel_game.num_players())
