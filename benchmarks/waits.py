"""How long a user waits: for the command line, a look-up, and the solver's turn in a match."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

import dudo
from benchmarks.case import Result, Row, compile_kernels, duration, time_row, timed
from benchmarks.release import beside_release

_HAND = "1,3,3,5,6"
_LOOK_UPS = 2000
_PROMPT = b"Your move> "


class Shell:
    """Runs `dudo` as a user would, in a folder of its own with an empty cache of solutions."""

    def __init__(self, folder: Path, cold: bool) -> None:
        self.folder = folder
        self._env = os.environ | {"DUDO_CACHE_DIR": str(folder / "solutions")}
        if cold:
            self._env["NUMBA_CACHE_DIR"] = str(folder / "kernels")

    def start(self, *arguments: str, python: tuple[str, ...] = ()) -> subprocess.Popen[bytes]:
        command, pipe = [sys.executable, *python, "-m", "dudo", *arguments], subprocess.PIPE
        return subprocess.Popen(command, cwd=self.folder, env=self._env, stdin=pipe, stdout=pipe, stderr=pipe)

    def run(self, *arguments: str, python: tuple[str, ...] = ()) -> tuple[str, str]:
        with self.start(*arguments, python=python) as process:
            out, err = (stream.decode() for stream in process.communicate())
        if process.returncode:
            raise RuntimeError(f"dudo {' '.join(arguments)} failed: {err}")
        return out, err

    def advice_row(self, what: str, arguments: list[str], limit: float, source: str | None = None) -> Row:
        """Time one question, and make sure that the answer is of the kind that is meant to be timed."""
        start = time.perf_counter()
        got = json.loads(self.run("advise", *arguments, "--json")[0])["source"]
        seconds = time.perf_counter() - start
        right_kind = got == source if source else got != "odds"
        return Row(what, duration(limit), f"{duration(seconds)} (`{got}`)", seconds <= limit and right_kind, seconds)


@contextmanager
def fresh_shell(cold: bool = False) -> Iterator[Shell]:
    """With `cold`, commands find no compiled kernels. Otherwise they find them all."""
    if not cold:
        compile_kernels()
    with tempfile.TemporaryDirectory() as folder:
        yield Shell(Path(folder), cold)


def commands() -> Result:
    first, later = _solve_times()
    with fresh_shell(cold=True) as shell:
        asking = timed(lambda: shell.run("--help"), repeats=9)
    return Result(
        [
            time_row("the first `dudo solve --dice 1,1`, compiling included", first, 15),
            time_row("a later one, plot included", later, 3),
            time_row("`dudo --help`", asking, 0.3),
        ]
    )


def solve_beside_release() -> Result:
    present, released = np.min(beside_release(_solve_times, repeats=2), axis=1).tolist()
    rows = []
    for kernels, target, now, then in zip(("nothing", "kernels"), (1.3, 2), present, released, strict=True):
        what, measured = (
            f"`dudo solve --dice 1,1`, {kernels} compiled",
            f"{duration(now)}: {then / now:.2f} times sooner",
        )
        rows.append(Row(what, f"{target} times sooner than the release", measured, then / now >= target))
    return Result(rows)


def _solve_times() -> tuple[float, float]:
    """Of the first `dudo solve --dice 1,1` after installing, and of a later one."""
    with fresh_shell(cold=True) as shell:
        solve = partial(shell.run, "solve", "--dice", "1,1", "--out", "1v1")
        return timed(solve), timed(solve, repeats=5)


def arena(players: int, limit: float) -> Result:
    with fresh_shell() as shell:
        seconds = timed(lambda: shell.run("arena", "--dice", ",".join("5" * players), "--matches", "120"))
    return Result([time_row(f"`dudo arena`, 120 matches of {players} players with five dice", seconds, limit)])


def first_answer() -> Result:
    """Look-ups in the tablebase, each with no compiled kernels and an empty cache."""
    rows = []
    for rules in ("dudo", "pacos"):
        line = max(islice(dudo.tablebase(dudo.Game((5, 5), rules)).decisions(), 20), key=lambda each: len(each[0]))[0]
        for where, bids in (("the opening", ""), ("a main line", " ".join(line))):
            question, spot = ["--dice", "5,5", "--rules", rules, "--bids", bids], f"`{rules}` 5v5, {where}"
            with fresh_shell(cold=True) as shell:
                rows.append(shell.advice_row(f"the first `advise`, {spot}", [*question, "--hand", _HAND], 1, "solved"))
            with fresh_shell(cold=True) as shell:
                rows.append(time_row(f"the first `table`, {spot}", timed(partial(shell.run, "table", *question)), 1))
    return Result(rows)


def stored_answers(dice: str = "5,5", hand: str = _HAND, seconds: float = 60) -> Result:
    """Everything that starts from a saved solution of the real game."""
    with fresh_shell() as shell:
        shell.run("solve", "--dice", dice, "--seconds", str(seconds), "--out", "saved")
        question = ["--from", "saved", "--dice", dice, "--hand", hand]
        imports = shell.run("advise", *question, python=("-X", "importtime"))[1]
        numba = re.search(r"\| +numba$", imports, re.MULTILINE) is not None
        unreached = [*question, "--bids", "1x2 1x3 1x4 1x5 1x6 2x2 2x3 2x4"]
        rows = [
            shell.advice_row("a stored 5v5 answer from the command line", question, 0.5, "solved"),
            Row("that answer imports Numba", "no", "yes" if numba else "no", not numba),
            *_look_ups(dudo.load(shell.folder / "saved").strategy),
            shell.advice_row("a re-solved 5v5 spot from the command line", unreached, 3, "re-solved"),
        ]
        return Result(rows)


def _look_ups(strategy: dudo.Strategy) -> list[Row]:
    """Mean times over the decisions of rounds that the strategy plays against itself."""
    game, rng = strategy.game, np.random.default_rng(0)
    spots: list[tuple[tuple[int, ...], list[str]]] = []
    while len(spots) < _LOOK_UPS:
        hands = [tuple(sorted(rng.integers(1, game.faces + 1, count).tolist())) for count in game.dice]
        history: list[str] = []
        while game.legal_moves(history):
            spots.append((hands[game.to_move(history)], history))
            history = [*history, str(strategy.sample(*spots[-1], rng))]
    table = timed(lambda: [strategy.table(history) for _, history in spots], repeats=3) / len(spots)
    sample = timed(lambda: [strategy.sample(*spot, rng) for spot in spots], repeats=3) / len(spots)
    return [time_row("`strategy.table`, 5v5", table, 100e-6), time_row("`strategy.sample`, 5v5", sample, 100e-6)]


def full_table_answers() -> Result:
    questions = {
        "`pacos` 5,5,5": ["--dice=5,5,5", "--rules=pacos", "--hand=1,2,5,5,6", "--bids=two 3's, four 5's"],
        "5,4,5,3,5,5, last bid only": ["--dice=5,4,5,3,5,5", "--hand=13356", "--last-bids=nine 4s"],
    }
    with fresh_shell() as shell:
        return Result([shell.advice_row(f"advice from an empty cache, {at}", q, 2) for at, q in questions.items()])


def play(dice: str = "5,5,5,5,5,5") -> Result:
    """Play a whole match by the solver's hints. A wait runs from typing a line to the next prompt."""
    waits = []
    with fresh_shell() as shell, shell.start("play", "--dice", dice, "--seed", "1") as process:
        assert process.stdin and process.stdout
        shown, since, watching = b"", time.perf_counter(), False
        while chunk := os.read(process.stdout.fileno(), 65536):
            shown += chunk
            # Once the player is out there are no more prompts, and each line that arrives ends a wait.
            watching = watching or b"You are out" in shown or b"the match." in shown
            if watching or shown.endswith(_PROMPT):
                waits.append(time.perf_counter() - since)
                since = time.perf_counter()
            if shown.endswith(_PROMPT):
                hint = re.search(rb"would play ([^,.]+)", shown)
                os.write(process.stdin.fileno(), (hint[1] if hint else b"hint") + b"\n")
                shown = b""
    if process.returncode:
        raise RuntimeError(f"dudo play ended with status {process.returncode}")
    return Result([time_row(f"the longest of {len(waits)} waits in a six-player `dudo play`", max(waits), 5)])
