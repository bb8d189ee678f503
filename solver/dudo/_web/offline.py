"""Write the offline explorer: one file with the advisor's answers at the likeliest spots."""

from __future__ import annotations

import base64
import time
import zlib
from collections.abc import Callable, Collection, Generator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from dudo._advice.advisor import Advisor
from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._game.moves import Move
from dudo._play.labels import describe_game, describe_payoffs
from dudo._play.parallel import count_workers, share_out
from dudo._policy.solution import Solution
from dudo._solve.interrupts import Interrupt
from dudo._storage.atomic import atomic_write
from dudo._web.choosing import LEAST_CHANCE, likeliest_histories
from dudo._web.page import offline_page, to_json
from dudo._web.people import sample_round
from dudo._web.spots import spot_fields
from dudo._web.tables import round_tables

MOST_BYTES = 20_000_000
BIDS_ALIKE = 2  # the last bids that a stored line must share with another, to answer for it
_PAGE_BYTES = 200_000  # kept for the page's own code and text
_SCALE = 1000
_SAMPLED_ROUNDS = 500


def write_explorer(
    solution: Solution,
    advisor: Advisor,
    path: str | Path,
    title: str | None,
    most_spots: int,
    seconds: float | None = None,
    progress: Callable[[str], object] | None = None,
    effort: float | None = None,
) -> str:
    """Write the page, within its budget of spots and seconds. Returns what it says of its own contents.

    `effort` is the advisor's `seconds`, if it was given any.
    """
    game = solution.game
    tables = _pack(round_tables(game))
    room = MOST_BYTES - _PAGE_BYTES - len(tables)
    spots, why_no_more = _solve_spots(solution, advisor, room, most_spots, seconds, progress)
    holds = (
        f"The page holds the advisor's answers at {len(spots):,} spot{'s' * (len(spots) != 1)}, the likeliest first. "
        f"{why_no_more} In {_SAMPLED_ROUNDS} rounds among modelled people, {_share_held(game, spots):.0%} of turns "
        f"were at one of them. Elsewhere it borrows the answer of a spot with the same last {BIDS_ALIKE} bids, or "
        f"goes by the odds, and says which. Chances and values are rounded to {1 / _SCALE}."
    )
    if effort is not None:
        holds += f" Spots off the stored play were solved as by dudo advise --seconds {effort:g}."
    values = " ".join(f"{value:+z.4f}" for value in solution.values)
    summary = f"Exploitability {solution.exploitability:.2g} · Seat 0 opens · Value by seat: {values}"
    units = None if advisor.payoffs is None else describe_payoffs(solution)
    content = offline_page(
        title or f"Liar's Dice, {describe_game(game)}",
        f"{describe_game(game)} · {summary}" if title else summary,
        {"tables": tables, "spots": spots, "bids_alike": BIDS_ALIKE, "holds": holds, "units": units},
    )
    if len(content) >= MOST_BYTES:
        raise DudoError(f"this game has too many hands for a page of {MOST_BYTES // 10**6} MB: use `dudo table --csv`")
    with atomic_write(path, "wb") as file:
        file.write(content)
    return holds


def _solve_spots(
    solution: Solution,
    advisor: Advisor,
    room: int,
    most_spots: int,
    seconds: float | None,
    progress: Callable[[str], object] | None,
) -> tuple[dict[str, str], str]:
    """Packed spots by history, and what ended them. The opening is always there."""
    spots: dict[str, str] = {}
    start = time.monotonic()
    histories = list(islice(likeliest_histories(solution.strategy), most_spots + 1))
    wanted = histories[:most_spots]
    with Interrupt() as interrupt, closing(_packed_spots(advisor, wanted)) as solved:
        for key, packed in solved:
            room -= len(to_json({key: packed}))
            if spots and room < 0:
                return spots, f"No more fit in {MOST_BYTES // 10**6} MB."
            spots[key] = packed
            if progress:
                progress(f"{len(spots):,} of {len(wanted):,} spots; Ctrl-C writes the page with those")
            if len(spots) < len(wanted) and interrupt.pressed:
                return spots, "Ctrl-C stopped the solving there."
            if len(spots) < len(wanted) and seconds is not None and time.monotonic() - start >= seconds:
                return spots, f"That is as many as could be solved in {seconds:g} s."
    if len(histories) > most_spots:
        return spots, "That is as many as --spots allowed."
    return spots, f"Any other comes up less than once in {1 / LEAST_CHANCE:,.0f} rounds."


def _packed_spots(advisor: Advisor, histories: list[tuple[Move, ...]]) -> Generator[tuple[str, str], None, None]:
    """Each history as text with its packed spot, solved on every core, in an order that does not depend on them."""
    # In a duel a spot builds on the mover's earlier turns, so the lines that share a turn go to one worker.
    by_line: dict[tuple[Move, ...], list[tuple[Move, ...]]] = {}
    for history in histories:
        line = history[: 2 + len(history) % 2] if advisor.game.seats == 2 else history
        by_line.setdefault(line, []).append(history)
    jobs = list(by_line.values())

    def solve(job: int) -> list[tuple[str, str]]:
        return [(" ".join(history), _pack(spot_fields(advisor, history, _SCALE))) for history in jobs[job]]

    early, due = {}, 0
    for job, spots in share_out(solve, len(jobs), count_workers(None, ()), in_processes=True):
        early[job] = spots
        while due in early:
            yield from early.pop(due)
            due += 1


def _pack(fields: dict[str, Any]) -> str:
    return base64.b64encode(zlib.compress(to_json(fields).encode())).decode()


def _share_held(game: Game, keys: Collection[str]) -> float:
    rng = np.random.default_rng(0)
    return float(
        np.mean([" ".join(turn.bids) in keys for _ in range(_SAMPLED_ROUNDS) for turn in sample_round(game, rng)])
    )
