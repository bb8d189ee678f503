"""How long the sheet and a duel's table take, and what the sheet wins from opponents whom it was not fitted to."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from itertools import islice

import dudo
from benchmarks.case import Case, Result, Row, dice_name, duration, time_row, timed
from benchmarks.people import HABITS, Opponent, round_payoff
from benchmarks.release import beside_release
from dudo._sheet.fit import fit_sheet

_ROUNDS = 600


def _payoffs(game: dudo.Game) -> dict[str, tuple[float, float]]:
    """Against each opponent: the mean of a round, and its standard error."""
    sheet = fit_sheet(game)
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


def _command_time(*arguments: str) -> float:
    """In a fresh process, with an empty cache of solutions and no compiled kernels."""
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"DUDO_CACHE_DIR": folder, "NUMBA_CACHE_DIR": folder}
        command = [sys.executable, "-m", "dudo", *arguments]
        return timed(lambda: subprocess.run(command, env=env, check=True, capture_output=True))


def sheet_wait() -> Result:
    times = beside_release(partial(_command_time, "sheet", "--dice", "5,5,5"), repeats=3)
    present, released = map(statistics.median, times)
    measured = f"{duration(present)}; the release takes {duration(released)}"
    return Result([Row("`dudo sheet --dice 5,5,5`", duration(4), measured, present <= 4, present)])


def table_waits() -> Result:
    """The opening, and the four likeliest decisions after it."""
    rows = []
    for history, _, _ in islice(dudo.tablebase(dudo.Game((5, 5))).decisions(), 5):
        bids = " ".join(history)
        seconds = statistics.median(_command_time("table", "--dice", "5,5", "--bids", bids) for _ in range(3))
        rows.append(time_row(f'the first `dudo table --dice 5,5 --bids "{bids}"`', seconds, 1))
    return Result(rows)


CASES = [
    Case("sheet-wait", "sheet", sheet_wait),
    Case("table-waits", "sheet", table_waits),
    *(
        Case(f"sheet-{rules}-{dice_name(dice)}", "sheet", partial(among_people, dudo.Game(dice, rules)))
        for rules in ("dudo", "pacos")
        for dice in ((5, 5), (5, 5, 5), (5,) * 6)
    ),
]
