"""A table as a heat map. Long tables run in several panels, like a newspaper's columns."""

from __future__ import annotations

import math
import textwrap
from dataclasses import replace

import numpy as np

from dudo._export.figures import literal, new_figure
from dudo._export.move_table import Groups
from dudo._export.move_table_grid import MARK, Grid
from dudo._export.safe_matplotlib import Axes, Figure

_MOST_HANDS = 504
_MOST_MOVES = 14
_PANEL_LINES = 76  # rows and group labels
_SHORT_PANEL_LINES = 24  # for a table that then takes no more than three panels


def draw_heat_map(grid: Grid, title: str) -> Figure:
    grid = _trimmed(grid)
    panels = _panels(grid.groups, _SHORT_PANEL_LINES)
    if len(grid.groups) == 1 or len(panels) > 3:
        panels = _panels(grid.groups, _PANEL_LINES)
    lines = max(map(_line_count, panels))
    zoom = 1.0 if lines > 40 else 1.6
    label_width = 0.25 + 0.06 * max(len(_label(grid, row)) for row in range(len(grid.labels)))
    cell_width = 0.05 + 0.06 * max(3, *(len(str(cell)) for row in grid.cells for cell in row))
    width = max(6.0, zoom * len(panels) * (label_width + cell_width * max(len(grid.columns), 8)))
    caption = textwrap.fill(" ".join([*grid.notes, *grid.legend]), int(13 * width))
    heading = textwrap.fill(title, int(9 * width), max_lines=2) + "\n" + textwrap.fill(grid.heading, int(9 * width))
    figure = new_figure(width, 1.5 + 0.16 * (caption.count("\n") + 1) + 0.15 * zoom * lines)
    figure.suptitle(literal(heading), fontsize=12)
    figure.supxlabel(literal(caption), fontsize=9, color="#444")
    for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        _draw_panel(axes, grid, panel, font=6.5 * math.sqrt(zoom))
        axes.set(xlim=(0, len(grid.columns)), ylim=(lines, 0))
    return figure


def _trimmed(grid: Grid) -> Grid:
    """Only the likeliest hands and the most played moves, with the other moves added up in one column."""
    if grid.likelihood is None:
        return grid
    groups, notes = grid.groups, list(grid.notes)
    if len(hands := grid.likelihood[:-1]) > _MOST_HANDS:
        likeliest = np.argsort(-hands, kind="stable")[:_MOST_HANDS]
        groups = [(name, rows[np.isin(rows, likeliest)]) for name, rows in groups]
        notes.append(f"Only the {_MOST_HANDS} likeliest hands are drawn.")
    kept = np.sort(grid.ranked_columns(np.arange(len(hands)))[:_MOST_MOVES])
    rest = 1 - grid.shades[:, kept].clip(0).sum(axis=1)
    columns = [grid.columns[column] for column in kept] + ["other"] * bool(rest.max() >= 0.01)
    others = [f"{share:.0%}".removesuffix(grid.unit) * bool(share >= 0.01) for share in rest]
    cells = [[*(row[column] for column in kept), other] for row, other in zip(grid.cells, others, strict=True)]
    shades = np.column_stack([grid.shades[:, kept], rest])[:, : len(columns)]
    return replace(grid, notes=notes, groups=groups, columns=columns, cells=cells, shades=shades)


def _label(grid: Grid, row: int) -> str:
    return grid.labels[row] + ("" if grid.worth is None else f", worth {grid.worth[row]}")


def _line_count(panel: Groups) -> int:
    return sum(len(rows) + bool(name) for name, rows in panel)


def _panels(groups: Groups, lines: int) -> list[Groups]:
    """Groups in order, each whole in one panel unless it is too long for any."""
    panels: list[Groups] = [[]]
    for name, rows in groups:
        parts = np.array_split(rows, math.ceil(len(rows) / (lines - 1))) if len(rows) else []
        for number, part in enumerate(parts):
            group = f"{name}, continued" if name and number else name, part
            if _line_count([*panels[-1], group]) > lines:
                panels.append([])
            panels[-1].append(group)
    return panels


def _draw_panel(axes: Axes, grid: Grid, panel: Groups, font: float) -> None:
    from matplotlib import colormaps

    top, columns = 0, grid.columns
    ticks: dict[float, str] = {}
    for name, rows in panel:
        if name:
            axes.axhspan(top, top + 1, color="#3c4650", linewidth=0)
            axes.annotate(
                name, (0, top + 0.55), (3, 0), textcoords="offset points", va="center", size=font + 0.5,
                color="white", weight="bold", in_layout=False,
            )  # fmt: skip
            top += 1
        part, bottom = grid.shades[rows], top + len(rows)
        marked = np.array([grid.labels[row].endswith(MARK) for row in rows])
        colours = np.where(marked[:, None, None], colormaps["Oranges"](0.8 * part), colormaps["Blues"](part))
        colours[part < 0] = colormaps["Greys"](0.12 + 0.35 * np.sqrt(-part[part < 0]).clip(max=1))
        axes.imshow(colours, aspect="auto", interpolation="nearest", extent=(0, len(columns), bottom, top))
        for (line, column), shade in np.ndenumerate(part):
            if cell := grid.cells[rows[line]][column]:
                place, ink = (column + 0.5, top + line + 0.55), "white" if shade > 0.6 else "black"
                axes.text(*place, str(cell), ha="center", va="center", size=font, color=ink, in_layout=False)
        axes.hlines(np.arange(top, bottom + 1), 0, len(columns), color="#d5dde5", linewidth=0.4)
        axes.vlines(np.arange(len(columns) + 1), top, bottom, color="#d5dde5", linewidth=0.4)
        ticks |= {top + line + 0.5: _label(grid, row) for line, row in enumerate(rows)}
        top = bottom
    axes.set_yticks(list(ticks), list(ticks.values()), fontsize=font + 0.5)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, fontsize=font + 1, rotation=90 if len(columns) > 7 else 0)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)
