"""A match's winning chances as CSV."""

from __future__ import annotations

import csv
from pathlib import Path

from dudo._game.position import has_palifico
from dudo._match import Match
from dudo._match.match import entries_of
from dudo._match.seating import fewest_dice_first
from dudo._storage.atomic import atomic_write


def write_chances(match: Match, path: str | Path) -> None:
    """One row a table, most dice first. Numbers are written in full, since a rounded bound would not be one."""
    seats = match.game.seats
    palifico_columns = ["palifico", "had_palifico"] if has_palifico(match.game.rules, seats) else []
    columns = ["dice", *palifico_columns, *(f"win_{seat}" for seat in range(seats)), "win_low", "win_high", "gain"]
    with atomic_write(path) as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        for seating in reversed(fewest_dice_first(entries_of(match))):
            entry = entries_of(match)[seating]
            row: dict[str, object] = {
                "dice": "v".join(map(str, seating.dice)),  # A spreadsheet would read 5,4 as a number.
                "palifico": int(seating.palifico),
                "had_palifico": " ".join(map(str, seating.recovered)),
                "gain": entry.gain,
            }
            row |= {f"win_{seat}": chance for seat, chance in enumerate(entry.win)}
            writer.writerow(row | dict(zip(["win_low", "win_high"], entry.bounds or (), strict=False)))
