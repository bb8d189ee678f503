"""Write the offline explorer: one file with the advisor's answers at the likeliest spots."""

import base64
import math
import time
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from dudo._advice.advisor import Advisor
from dudo._errors import DudoError
from dudo._game.explain import describe_game
from dudo._game.moves import Move
from dudo._play.parallel import count_workers, share_out
from dudo._solve.progress import Interrupt
from dudo._storage.atomic import atomic_write
from dudo._web.page import build_page, to_json
from dudo._web.people import LEAST_CHANCE, likeliest_histories, sample_round
from dudo._web.tables import round_tables, spot_fields

MOST_BYTES = 20_000_000  # Mail takes little more.
_PAGE_BYTES = 200_000  # kept for the page's own code and text
_BIDS_ALIKE = 2  # the last bids that a stored line must share with another to answer for it: fewer reach more lines
_SCALE = 1000  # of the stored figures: finer ones make a larger file
_COMPRESSION = 4  # zlib's level. Its default makes the file a twentieth smaller, and takes three times as long
_SAMPLED_ROUNDS = 500  # for the share of turns that the page holds, which is then right to about 2%

Progress = Callable[[str], object] | None


def write_explorer(
    advisor: Advisor,
    path: Path,
    title: str | None,
    most_spots: int,
    seconds: float | None,
    effort: float | None,
    progress: Progress,
) -> str:
    """Write the page, and return what it says of its own contents. `effort` is the advisor's `seconds`, if any."""
    game, solution, rng = advisor.game, advisor.solution, np.random.default_rng(0)
    tables = _pack(round_tables(game))
    spots, why_no_more = _solve_spots(advisor, MOST_BYTES - _PAGE_BYTES - len(tables), most_spots, seconds, progress)
    held = np.mean(
        [" ".join(turn.bids) in spots for _ in range(_SAMPLED_ROUNDS) for turn, _ in sample_round(game, rng)]
    )
    holds = (
        f"The page holds the advisor's answers at {len(spots):,} spot{'s' * (len(spots) != 1)}, the likeliest first. "
        f"{why_no_more} In {_SAMPLED_ROUNDS} rounds among modelled people, {held:.0%} of turns "
        f"were at one of them. Elsewhere it borrows the answer of a spot with the same last {_BIDS_ALIKE} bids, or "
        f"goes by the odds, and says which. Chances and values are rounded to {1 / _SCALE}."
    )
    if effort is not None:
        holds += f" Spots off the stored play were solved as by dudo advise --seconds {effort:.2g}."
    values = " ".join(f"{value:+z.4f}" for value in solution.values)
    summary = f"Exploitability {solution.exploitability:.2g} · Seat 0 opens · Value by seat: {values}"
    data, name = {"tables": tables, "spots": spots, "bids_alike": _BIDS_ALIKE, "holds": holds}, describe_game(game)
    content = build_page(data, False, title or f"Liar's Dice, {name}", f"{name} · {summary}" if title else summary)
    if len(content) >= MOST_BYTES:
        raise DudoError(f"this game has too many hands for a page of {MOST_BYTES // 10**6} MB: use `dudo table --csv`")
    with atomic_write(path, "wb") as file:
        file.write(content)
    return holds


def _solve_spots(
    advisor: Advisor, room: int, most_spots: int, seconds: float | None, progress: Progress
) -> tuple[dict[str, str], str]:
    """Packed spots by history, and what ended them. The opening is always there."""
    spots: dict[str, str] = {}
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)
    histories = list(islice(likeliest_histories(advisor.solution.strategy), most_spots + 1))
    wanted = histories[:most_spots]
    with Interrupt() as interrupt:
        for key, packed in _packed_spots(advisor, wanted):
            if (room := room - len(key) - len(packed) - len('"":"",')) < 0 and spots:
                return spots, f"No more fit in {MOST_BYTES // 10**6} MB."
            spots[key] = packed
            if progress:
                progress(f"{len(spots):,} of {len(wanted):,} spots; Ctrl-C writes the page with those")
            if len(spots) < len(wanted) and interrupt.pressed:
                return spots, "Ctrl-C stopped the solving there."
            if len(spots) < len(wanted) and time.monotonic() >= deadline:
                return spots, f"That is as many as could be solved in {seconds:g} s."
    if len(histories) > most_spots:
        return spots, "That is as many as --spots allowed."
    return spots, f"Any other comes up less than once in {1 / LEAST_CHANCE:,.0f} rounds."


def _packed_spots(advisor: Advisor, histories: list[tuple[Move, ...]]) -> Iterator[tuple[str, str]]:
    """Each history as text with its packed spot, solved on every core."""
    # In a duel a spot builds on the mover's earlier turns, so the lines that share a turn go to one worker.
    by_line: dict[tuple[Move, ...], list[tuple[Move, ...]]] = {}
    for history in histories:
        by_line.setdefault(history[: 2 + len(history) % 2] if advisor.game.seats == 2 else history, []).append(history)
    jobs = list(by_line.values())

    def solve(job: int) -> list[tuple[str, str]]:
        return [(" ".join(history), _pack(spot_fields(advisor, history, _SCALE))) for history in jobs[job]]

    for _, spots in share_out(solve, len(jobs), count_workers(None, ()), in_processes=True):
        yield from spots


def _pack(fields: dict[str, Any]) -> str:
    return base64.b64encode(zlib.compress(to_json(fields).encode(), _COMPRESSION)).decode()
