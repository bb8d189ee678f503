"""An evening's waits: reviewing ten rounds of notes, an arena, and advice at the largest tables."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from unittest import mock

import numpy as np

import dudo
from benchmarks.case import Result, compile_kernels, time_row, timed
from benchmarks.waits import fresh_shell
from dudo._game.round import write_notes
from dudo._play.players import Player

_ROUNDS = 10
_REVIEW_SECONDS = {2: 30, 3: 3, 6: 30}  # by the number of players
_ARENA_SECONDS = {3: 60, 6: 300}


def _rounds(players: int, count: int, seed: int = 0) -> list[dudo.Round]:
    """The first rounds of matches among typical people, who start with five dice each."""
    game, rng, rounds = dudo.Game((5,) * players), np.random.default_rng(seed), []
    person, referee = Player(game, "people"), dudo.Referee(game, seed=rng)
    while len(rounds) < count:
        if played := referee.move(person.move(referee, rng)):
            rounds.append(played)
        if referee.winner:
            referee = dudo.Referee(game, seed=rng)
    return rounds


@contextmanager
def _empty_cache() -> Iterator[None]:
    compile_kernels()
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, DUDO_CACHE_DIR=folder):
        dudo.advise(dudo.Game((1, 1, 1), faces=2), "1")
        yield


def review(players: int) -> Result:
    """Every player's dice are in the notes, so every move is priced."""
    rounds = _rounds(players, _ROUNDS)
    with fresh_shell() as shell:
        (shell.folder / "notes.txt").write_text(write_notes(rounds))
        seconds = timed(lambda: shell.run("review", "notes.txt"))
    what = f"`dudo review`, ten rounds: {players} players, {sum(len(played.history) for played in rounds)} moves"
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
    with _empty_cache():
        for seed in range(3):
            (played,) = _rounds(players, 1, seed)
            for turn in range(len(played.history)):
                start = time.perf_counter()
                dudo.advise(played.game, played.hands[turn % players], played.history[:turn])
                waits.append(time.perf_counter() - start)
    return Result([time_row(f"the longest of {len(waits)} spots of advice, {players} players", max(waits), 0.5)])
