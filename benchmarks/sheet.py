"""How long the sheet takes to make, and what it wins from opponents whom it was not fitted to."""

from __future__ import annotations

import statistics
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import dudo
from benchmarks.case import Case, Result, Row, dice_name, time_row, timed
from benchmarks.people import HABITS, Opponent, round_payoff
from benchmarks.release import beside_release
from benchmarks.waits import fresh_shell

_ROUNDS = 600


def _payoffs(game: dudo.Game) -> dict[str, tuple[float, float]]:
    """Against each opponent: the mean of a round, and its standard error."""
    is_present = find_spec("dudo._sheet") is not None  # This also runs on the release, which keeps the sheet elsewhere.
    sheet = import_module("dudo._sheet.fit" if is_present else "dudo._play.sheet.fit").fit_sheet(game)
    return {name: round_payoff(game, sheet, Opponent(game, name), _ROUNDS) for name in HABITS}


def among_people(game: dudo.Game) -> Result:
    (present,), (released,) = beside_release(partial(_payoffs, game))
    mean, before = (statistics.mean(payoff for payoff, _ in each.values()) for each in (present, released))
    error = sum(error**2 for each in (present, released) for _, error in each.values()) ** 0.5 / len(HABITS)
    each = ", ".join(f"{name} {payoff:+.2f}" for name, (payoff, _) in present.items())
    measured = f"{mean:+.3f} a round ({each}); the release's {before:+.3f}, standard error of the gap {error:.3f}"
    what = f"the sheet for `{game.rules.name}` {dice_name(game.dice)}"
    if game.seats == 2:  # It keeps to the tablebase's moves, whatever that costs against people.
        return Result([Row(what, "above 0", measured, mean > 0)])
    return Result([Row(what, "no weaker, within two standard errors", measured, mean > max(0, before - 2 * error))])


def sheet_wait() -> Result:
    with fresh_shell(cold=True) as shell:
        seconds = timed(partial(shell.run, "sheet", "--dice", "5,5,5"), repeats=3)
    return Result([time_row("`dudo sheet --dice 5,5,5`", seconds, 4)])


CASES = [
    Case("sheet-wait", "sheet", sheet_wait),
    *(
        Case(f"sheet-{rules}-{dice_name(dice)}", "sheet", partial(among_people, dudo.Game(dice, rules)))
        for rules in ("dudo", "pacos")
        for dice in ((5, 5), (5, 5, 5), (5,) * 6)
    ),
]
