"""The shipped tables: how tight and how large they are, and how long they take to use."""

from __future__ import annotations

import time

import dudo
from benchmarks.case import GB, Case, Result, Row, duration, peak_memory, scientific, time_row, timed
from benchmarks.waits import fresh_shell
from dudo._match.shipped import list_tables
from dudo._storage.tablebase import FOLDER, RULES, read_table

_FULL = ["--dice", "5,5"]


def figures() -> Result:
    """From the figures that the tables state, which `dudo tablebase --verify` checks."""
    tables = [table for rules in RULES for table in list_tables(dudo.Rules.preset(rules))]
    groups = [
        ("`dudo` 5v5", 1e-3, [table for table in tables if table[:2] == ("dudo", (5, 5))]),
        ("any `dudo` table", 1.5e-3, [table for table in tables if table.rules == "dudo"]),
        ("any `pacos` table", 1e-3, [table for table in tables if table.rules == "pacos"]),
        ("any table of four dice or fewer", 5e-5, [table for table in tables if sum(table.dice) <= 4]),
    ]
    rows = []
    for name, target, group in groups:
        worst = max(table.exploitability for table in group)
        rows.append(Row(f"exploitability of {name}", scientific(target), scientific(worst), worst <= target))
    widest = max(high - low for low, high in (table.match_bounds for table in tables))
    size = sum(path.stat().st_size for path in FOLDER.iterdir()) / 1e6
    rows.append(Row("the match's widest interval", "0.003", f"{widest:.4f}", widest <= 0.003))
    rows.append(Row("all 50 tables on disk", "25 MB", f"{size:.1f} MB", size <= 25))
    return Result(rows)


def waits() -> Result:
    rows = []
    for rules in RULES:
        start = time.perf_counter()
        solution = read_table(dudo.Game((5, 5), rules))
        solution.strategy.table()
        measured = f"{duration(time.perf_counter() - start)}, {peak_memory() / GB:.2f} GB"
        rows.append(Row(f"unpacking all of `{rules}` 5v5", "", measured, None))
        opening = next(history for history, _, _ in solution.decisions() if history)[0]
        with fresh_shell(cold=True) as shell:
            for where, bids in ("the opening", []), (f"after {opening}", ["--bids", opening]):
                game, what = [*_FULL, "--rules", rules, *bids], f"`{rules}` 5v5, {where}, just after installing"
                rows.append(shell.advice_row(f"`dudo advise`, {what}", [*game, "--hand", "1,3,3,5,6"], 1, "solved"))
                rows.append(time_row(f"`dudo table`, {what}", timed(lambda game=game: shell.run("table", *game)), 1))
    with fresh_shell() as shell:
        for options in [], ["--verify"]:
            seconds = timed(lambda options=options: shell.run("tablebase", *options))
            rows.append(Row(f"`{' '.join(['dudo tablebase', *options])}`", "", duration(seconds), None))
    return Result(rows)


CASES = [Case("tablebase", "tablebase", figures), Case("tablebase-waits", "tablebase", waits)]
