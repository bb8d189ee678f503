"""An evening's waits: reviewing ten rounds of notes, an arena, and advice at the largest tables."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from unittest import mock

import numpy as np

import dudo
from benchmarks.case import Result, compile_kernels, time_row, timed
from benchmarks.waits import fresh_shell
from dudo._play.notes import Notes, write_notes
from dudo._play.players import as_player
from dudo._play.referee import Referee, Round

_ROUNDS = 10
_REVIEW_SECONDS = {2: 30, 3: 3, 6: 30}  # by the number of players
_ARENA_SECONDS = {3: 60, 6: 300}


def _rounds(players: int, count: int) -> list[Round]:
    """The first rounds of matches among typical people, who start with five dice each."""
    game, people = dudo.Game((5,) * players), [as_player("people")] * players
    matches = (Referee(game, people, np.random.SeedSequence(seed)).rounds() for seed in range(count))
    return list(islice((played for match in matches for played in match), count))


@contextmanager
def _empty_cache() -> Iterator[None]:
    compile_kernels()
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, DUDO_CACHE_DIR=folder):
        dudo.advise(dudo.Game((1, 1, 1), faces=2), "1")
        yield


def review(players: int) -> Result:
    """Every player's dice are in the notes, so every move is priced."""
    names = tuple("ABCDEFGH"[:players])
    notes = Notes(names, tuple(played.noted(names) for played in _rounds(players, _ROUNDS)))
    with fresh_shell() as shell:
        (shell.folder / "notes.txt").write_text(write_notes(notes))
        seconds = timed(lambda: shell.run("review", "notes.txt"))
    what = f"`dudo review`, ten rounds: {players} players, {notes.moves} moves"
    return Result([time_row(what, seconds, _REVIEW_SECONDS[players])])


def arena(players: int) -> Result:
    """The command's defaults: the solver among odds players."""
    with fresh_shell() as shell:
        seconds = timed(lambda: shell.run("arena", "--dice", ",".join("5" * players)))
    return Result(
        [time_row(f"`dudo arena`, 120 matches of {players} with five dice", seconds, _ARENA_SECONDS[players])]
    )


def advice(players: int) -> Result:
    """Every spot of three rounds at a full table, each asked once."""
    waits = []
    game, people = dudo.Game((5,) * players), [as_player("people")] * players
    with _empty_cache():
        for seed in range(3):
            played = next(Referee(game, people, np.random.SeedSequence(seed)).rounds())
            for turn in range(len(played.bids) + 1):
                start = time.perf_counter()
                dudo.advise(game, played.hands[turn % players], played.bids[:turn])
                waits.append(time.perf_counter() - start)
    return Result([time_row(f"the longest of {len(waits)} spots of advice, {players} players", max(waits), 0.5)])
