"""A table as a heat map. Long tables run in several panels, like a newspaper's columns."""

import math
import textwrap
from functools import partial
from itertools import groupby

import numpy as np

from dudo._export.figures import literal, new_figure
from dudo._export.move_table_grid import MARK, Grid, Row
from dudo._export.safe_matplotlib import Axes, Figure

_MOST_HANDS, _MOST_COLUMNS = 504, 14  # More would be too small to read.
_ONE_PANEL_ROWS, _PANEL_ROWS = 36, 63  # A longer table gets three panels, or more if they would be too tall.


def draw_heat_map(grid: Grid, title: str) -> Figure:
    grid = _trimmed(grid)
    count = 1 if len(grid.rows) <= _ONE_PANEL_ROWS else max(3, math.ceil(len(grid.rows) / _PANEL_ROWS))
    panels = [_with_headings([grid.rows[n] for n in part]) for part in np.array_split(range(len(grid.rows)), count)]
    lines = max(map(len, panels))
    zoom = 1.0 if lines > 40 else 1.6
    label_width = 0.25 + 0.06 * max(len(row.label) for row in grid.rows)
    cell_width = 0.05 + 0.06 * max(3, *(len(cell) for row in grid.rows for cell in row.cells))
    width = max(6.0, zoom * count * (label_width + cell_width * max(len(grid.columns), 8)))
    caption = textwrap.fill(" ".join([*grid.notes, *grid.legend]), int(13 * width))
    heading = textwrap.fill(title, int(9 * width), max_lines=2) + "\n" + textwrap.fill(grid.heading, int(9 * width))
    figure = new_figure(width, 1.5 + 0.16 * (caption.count("\n") + 1) + 0.15 * zoom * lines)
    figure.suptitle(literal(heading), fontsize=12)
    figure.supxlabel(literal(caption), fontsize=9, color="#444")
    for axes, panel in zip(figure.subplots(1, count, squeeze=False)[0], panels, strict=True):
        _draw_panel(axes, grid.columns, panel, font=6.5 * math.sqrt(zoom))
        axes.set(xlim=(0, len(grid.columns)), ylim=(lines, 0))
    return figure


def _trimmed(grid: Grid) -> Grid:
    """Only the likeliest hands and the most played moves, with the other moves added up in one column."""
    rows, notes = grid.rows, grid.notes
    if grid.total and len(rows) > _MOST_HANDS:
        likeliest = np.argsort([-row.likelihood for row in rows], kind="stable")[:_MOST_HANDS]
        rows = [rows[n] for n in sorted(likeliest)]
        notes = [*notes, f"Only the {_MOST_HANDS} likeliest hands are drawn."]
    kept, left_out = (sorted(each) for each in np.split(grid.ranked_columns(rows), [_MOST_COLUMNS]))
    others = [row.shades[left_out].clip(0).sum() for row in rows]
    columns = [grid.columns[column] for column in kept] + (["other"] if max(others) >= 0.01 else [])

    def trim(row: Row, other: float) -> Row:
        cells = [*(row.cells[column] for column in kept), f"{other:.0%}".removesuffix(grid.unit) * bool(other >= 0.01)]
        return row._replace(cells=cells[: len(columns)], shades=np.append(row.shades[kept], other)[: len(columns)])

    return grid._replace(notes=notes, columns=columns, rows=list(map(trim, rows, others)))


def _with_headings(rows: list[Row]) -> list[Row | str]:
    return [line for name, group in groupby(rows, lambda row: row.group) for line in (name, *group) if line]


def _draw_panel(axes: Axes, columns: list[str], lines: list[Row | str], font: float) -> None:
    from matplotlib import colormaps

    colours, labels = np.ones((len(lines), len(columns), 4)), {}
    write = partial(axes.text, va="center", size=font, in_layout=False)
    for top, line in enumerate(lines):
        if isinstance(line, str):
            axes.axhspan(top, top + 1, color="#3c4650", linewidth=0, zorder=2)
            write(0.1, top + 0.55, line, color="white", weight="bold")
            continue
        labels[top + 0.5], shades = line.label, line.shades
        colours[top] = colormaps["Oranges"](0.8 * shades) if line.label.endswith(MARK) else colormaps["Blues"](shades)
        colours[top, shades < 0] = colormaps["Greys"](0.12 + 0.35 * np.sqrt(-shades[shades < 0]).clip(max=1))
        for column in np.flatnonzero(line.cells):
            ink = "white" if shades[column] > 0.6 else "black"
            write(column + 0.5, top + 0.55, line.cells[column], ha="center", color=ink)
    axes.pcolormesh(colours, edgecolors="#d5dde5", linewidth=0.4)
    axes.set_yticks(list(labels), list(labels.values()), fontsize=font + 0.5)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, fontsize=font + 1, rotation=90 if len(lines) > 40 else 0)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
