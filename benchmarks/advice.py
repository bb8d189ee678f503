"""The advice that a user gets: how exploitable it is, what it wins from people, and how long it takes."""

from __future__ import annotations

import statistics
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import dudo
from benchmarks import waits
from benchmarks.case import Case, Result, Row, compile_kernels, dice_name, scientific, time_row, timed
from benchmarks.people import HABITS, Opponent, round_payoff

_ROUNDS = 240  # against each opponent
_SMALL_DUELS = [((1, 1), 3), ((1, 1), 6), ((2, 1), 3), ((1, 2), 3), ((2, 2), 3)]
_STORED = {"tight": {"target": 1e-4}, "rough": {"iterations": 40}}


def guarantee(rules: str) -> Result:
    """The `solver` player draws from these same tables."""
    rows = []
    for (dice, faces), (kind, limits), risk in product(_SMALL_DUELS, _STORED.items(), (0, 0.05)):
        game = dudo.Game(dice, rules, faces)
        stored = dudo.solve(game, **limits)
        advisor = dudo.Advisor(game, stored, risk=risk)
        exploitability, ceiling = dudo.evaluate(game, advisor).exploitability, advisor.worst_case
        what = f"`{rules}` {dice_name(dice)}, {faces} faces, {kind} ({scientific(stored.exploitability)}), risk {risk}"
        met = exploitability <= ceiling <= stored.exploitability + risk + 0.002
        rows.append(Row(what, f"at most {scientific(ceiling)}", scientific(exploitability), met))
    return Result(rows)


def worst_cases(rules: str) -> Result:
    """The proved ceiling of the default advice, at the duel where it is highest."""
    ceilings = {dice: dudo.Advisor(dudo.Game(dice, rules)).worst_case for dice in product(range(1, 6), repeat=2)}
    dice = max(ceilings, key=ceilings.get)
    what = f"`{rules}`: the highest `worst_case` of the 25 tables ({dice_name(dice)})"
    return Result([Row(what, "at most 3.5e-3", scientific(ceilings[dice]), ceilings[dice] <= 3.5e-3)])


def strength(seats: int, risk: float, mean: float, worst: float | None) -> Result:
    game = dudo.Game((5,) * seats)
    advisor = dudo.Advisor(game, risk=risk)
    payoffs, errors = np.array([round_payoff(game, advisor, Opponent(game, name), _ROUNDS) for name in HABITS]).T
    each = ", ".join(f"{name} {payoff:.3f}" for name, payoff in zip(HABITS, payoffs, strict=True))
    what, error = f"{dice_name(game.dice)}{f', risk {risk}' * bool(risk)}", np.linalg.norm(errors) / len(errors)
    rows = [
        Row(
            f"{what}: mean payoff",
            f"{mean}",
            f"{payoffs.mean():.3f} ± {error:.3f} ({each})",
            bool(payoffs.mean() >= mean),
        )
    ]
    if worst is not None:
        rows.append(Row(f"{what}: worst style", f"{worst}", f"{payoffs.min():.3f}", bool(payoffs.min() >= worst)))
    return Result(rows)


def among_others() -> Result:
    game = dudo.Game((5, 5, 5))
    others = {"stored equilibrium strategies": dudo.solve(game, target=2e-3, seconds=30).strategy}
    others["`odds` players"] = dudo.baseline(game, "odds")
    payoffs = {name: round_payoff(game, dudo.Advisor(game), policy, _ROUNDS) for name, policy in others.items()}
    return Result(
        [Row(f"5v5v5 among {name}", "", "{:.3f} ± {:.3f}".format(*each), None) for name, each in payoffs.items()]
    )


def new_spots(rules: str) -> Result:
    """The slowest new spot, and the median one, along rounds that a person bids. The first wait is left out."""
    from dudo._advice.advisor import prepare  # A release, which may import this module, lacks it.

    compile_kernels()
    rows = []
    for seats, limit in ((2, 0.5), (3, 0.3), (6, 0.3)):
        game = dudo.Game((5,) * seats, rules)
        advisor, times = dudo.Advisor(game), []
        prepare(advisor)
        for history in _histories(game):
            seconds = timed(partial(advisor.table, history))
            times += [seconds] * (advisor.table(history).source == "re-solved")
        what = f"the slowest of {len(times)} new spots, `{rules}` {dice_name(game.dice)}"
        rows.append(time_row(f"{what} (median {statistics.median(times):.2f} s)", max(times), limit))
    return Result(rows)


def _histories(game: dudo.Game, rounds: int = 12) -> list[tuple[Any, ...]]:
    rng, found = np.random.default_rng(0), {}
    for number in range(rounds):
        opponent, history = Opponent(game, list(HABITS)[number % len(HABITS)]), ()
        while "call" not in history:
            found[history] = None
            table = opponent.table(history)
            history += (table.moves[rng.choice(len(table.moves), p=rng.choice(table.probabilities))],)
    return list(found)[1:]


SPEED_CASES = [
    Case("first-solve", "waits", waits.solve_beside_release),
    Case("full-table-answers", "waits", waits.full_table_answers),
    *(Case(f"new-spots-{rules}", "waits", partial(new_spots, rules)) for rules in ("dudo", "pacos")),
]
SCALE_CASES = [
    *(Case(f"guarantee-{rules}", "guarantee", partial(guarantee, rules)) for rules in ("dudo", "pacos")),
    *(Case(f"worst-cases-{rules}", "guarantee", partial(worst_cases, rules)) for rules in ("dudo", "pacos")),
    Case("people-2", "people", partial(strength, 2, 0.0, 0.12, None)),
    Case("people-2-small-risk", "people", partial(strength, 2, 0.01, 0.14, None)),
    Case("people-2-risk", "people", partial(strength, 2, 0.1, 0.26, None)),
    Case("people-3", "people", partial(strength, 3, 0.0, 0.16, 0.10)),
    Case("people-6", "people", partial(strength, 6, 0.0, 0.07, 0.0)),
    Case("among-others", "people", among_others),
]
