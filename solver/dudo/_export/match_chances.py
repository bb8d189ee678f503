"""A match's winning chances, as a heat map and as CSV."""

from __future__ import annotations

import csv
import math
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dudo._export.figures import literal, new_figure, save_figure
from dudo._game.explain import describe_game
from dudo._game.position import has_palifico
from dudo._match.match import Match, entries_of
from dudo._match.results import Entry
from dudo._match.seating import fewest_dice_first
from dudo._storage.atomic import atomic_write

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage

_PANELS_ACROSS = 3
_MOST_LABELLED = 900


class _Panel(NamedTuple):
    title: str
    across: str
    cells: dict[tuple[int, int], list[Entry]]  # By the opener's dice, and the dice named by `across`.


def save_heat_map(match: Match, path: str | Path) -> None:
    panels = _panels(match)
    rows = sorted({row for panel in panels for row, _ in panel.cells})
    columns = sorted({column for panel in panels for _, column in panel.cells})
    across = min(len(panels), _PANELS_ACROSS if len(panels) != 4 else 2)
    down = math.ceil(len(panels) / across)
    cell_width, cell_height = (1.15, 0.8) if match.game.seats == 2 else (0.65, 0.5)
    figure = new_figure(
        min(max(across * (len(columns) * cell_width + 0.6) + 1.2, 6.4), 30),
        min(max(down * (len(rows) * cell_height + 0.9) + 0.8, 3.6), 24),
    )
    for number, panel in enumerate(panels):
        image = _draw(figure.add_subplot(down, across, number + 1), panel, rows, columns, match.game.seats == 2)
    figure.colorbar(image, ax=figure.axes, format="%d%%", shrink=0.8, aspect=30)
    figure.suptitle(literal(f"The opener's chance of winning the match\n{describe_game(match.game)}"))
    figure.supxlabel(_footnote(match), fontsize="small")
    save_figure(figure, path)


def _panels(match: Match) -> list[_Panel]:
    """Two players need one panel, and three need one for each count of the last seat. More are pooled."""
    first = (match.game.dice, match.game.palifico)
    panels: dict[int, dict[tuple[int, int], list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for seating, entry in entries_of(match).items():
        if seating.recovered or (seating.palifico and not (match.stand_in and seating[:2] == first)):
            continue
        opener, *others = seating.dice
        if match.game.seats == 3:
            panels[sum(others[1:])][opener, others[0]].append(entry)
        else:
            panels[len(seating.dice)][opener, sum(others)].append(entry)
    if match.game.seats == 2:
        return [_Panel("", "the other player's dice", panels[2])]
    if match.game.seats == 3:
        titles = {count: f"third player has {count}" if count else "two players left" for count in panels}
        return [_Panel(titles[count], "the next player's dice", panels[count]) for count in sorted(panels)[::-1]]
    return [_Panel(f"{count} players", "the others' dice in all", panels[count]) for count in sorted(panels)[::-1]]


def _draw(axes: Axes, panel: _Panel, rows: list[int], columns: list[int], with_bounds: bool) -> AxesImage:
    percents = np.full((len(rows), len(columns)), np.nan)
    for (row, column), entries in panel.cells.items():
        y, x = rows.index(row), columns.index(column)
        percents[y, x] = percent = 100 * fmean(entry.win[0] for entry in entries)
        if percents.size > _MOST_LABELLED:
            continue
        colour = "white" if percent < 50 else "black"
        bounds = entries[0].bounds if with_bounds else None
        axes.text(x, y + (0.1 if bounds else 0), f"{percent:.1f}", ha="center", va="center", color=colour)
        if bounds:
            axes.text(x, y - 0.2, describe_bounds(bounds, 2), ha="center", va="center", color=colour, fontsize=7.5)
    image = axes.imshow(percents, cmap="viridis", vmin=0, vmax=100, origin="lower", aspect="auto")
    axes.set_xticks(range(len(columns)), map(str, columns))
    axes.set_yticks(range(len(rows)), map(str, rows))
    axes.set(title=panel.title, xlabel=panel.across, ylabel="the opener's dice")
    return image


def describe_bounds(bounds: tuple[float, float], digits: int) -> str:
    """An interval of chances in per cent, rounded outwards so that it stays true."""
    unit = 10**digits
    low, high = math.floor(bounds[0] * 100 * unit) / unit, math.ceil(bounds[1] * 100 * unit) / unit
    return f"{low:.{digits}f} to {high:.{digits}f}"


def _footnote(match: Match) -> str:
    if match.game.seats == 2:
        return "Per cent, when both follow the strategies. Below it: proved bounds under perfect play."
    notes = [f"Per cent, when all follow the strategies. Largest gain left in a round: {match.largest_gain:.2g}."]
    if match.game.seats > 3 and match.stand_in is None:
        notes.append("Each cell is the mean of its tables.")
    if match.stand_in is not None:
        notes.append(f"Standing in for later tables: {match.stand_in}.")
    return "\n".join(notes)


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
