"""Fill the tables and plots of docs/benchmarks.md and the README from the stored results of the present version.

A page chooses what it shows. `<!-- VIEW: NAME NAME -->` and the next `<!-- end -->` enclose one of `VIEWS`, made
from the cases or groups so named. `/ TEXT` after the names keeps only the rows that contain that text.
A result that no page names, or that an earlier version measured, appears in RESULTS.md alone.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from pathlib import Path

import numpy as np

import dudo
from benchmarks.case import GB, dice_name, duration, scientific
from benchmarks.report import Stored, markdown_table, provenance
from dudo._export.figures import new_figure, save_figure
from dudo._storage.atomic import atomic_write

_REGION = re.compile(r"(<!-- (rows|solves|curves|machine): ([^>/]+?)(?: / ([^>]+))? -->\n).*?(<!-- end -->)", re.DOTALL)


def write_manual(page: Path, measured: Sequence[Stored]) -> Path:
    """Rewrite every marked region of the page, and the images that they show."""
    present = [result for result in measured if result["dudo"] == dudo.__version__]

    def fill(region: re.Match[str]) -> str:
        opening, view, names, wanted, closing = region.groups("")
        chosen = {
            (result["suite"], result["name"]): result | {"rows": [r for r in result["rows"] if wanted in r["what"]]}
            for name in names.split()
            for result in present
            if fnmatch(result["name"], name) or result["group"] == name
        }
        image = page.parent / "images" / f"{view}-{names.split()[0].strip('*-')}.png"
        shown = VIEWS[view](list(chosen.values()), image) if chosen else "Not measured with this version.\n"
        return opening + shown + closing

    text = _REGION.sub(fill, page.read_text(encoding="utf-8"))
    with atomic_write(page) as file:
        file.write(text)
    return page


def _rows(results: Sequence[Stored], image: Path) -> str:
    """What was measured, without the targets."""
    rows = dict.fromkeys((row["what"], row["measured"]) for result in results for row in result["rows"])
    return markdown_table(["what", "measured"], rows)


def _solves(results: Sequence[Stored], image: Path) -> str:
    """A line for each solved round."""
    solves = [result["figures"] for result in results if "dice" in result.get("figures", {})]
    header = ["rules", "dice", "exploitability", "time", "memory", "the opener's value"]
    width = 6 if any(solve["bounds"] for solve in solves) else 5
    rows = [
        [
            f"`{solve['rules']}`",
            dice_name(solve["dice"]),
            scientific(solve["exploitability"]),
            duration(solve["seconds"]),
            f"{solve['memory'] / GB:.1f} GB",
            _interval(*solve["bounds"]) if solve["bounds"] else "",
        ][:width]
        for solve in solves
    ]
    return markdown_table(header[:width], rows)


def _interval(low: float, high: float) -> str:
    """Rounded outwards, so that it still holds."""
    return f"{np.floor(low * 1e5) / 1e5:+.5f} to {np.ceil(high * 1e5) / 1e5:+.5f}"


def _curves(results: Sequence[Stored], image: Path) -> str:
    """Exploitability against time, with the longest run of each game and solver."""
    lines = sorted((line for result in results for line in result["lines"]), key=lambda line: line["points"][-1][1])
    one_game = len({line["panel"] for line in lines}) == 1
    longest = {
        line["label"] if one_game else f"{line['label'].split(',')[0]} {line['panel']}": line["points"]
        for line in lines
    }
    figure = new_figure(7, 4)
    curves = [dudo.Curve(*np.array(points).T) for points in longest.values()]
    dudo.plot_convergence(curves, list(longest), "seconds", figure.add_subplot())
    save_figure(figure, image, dpi=110)
    return f"![Exploitability against seconds](images/{image.name})\n"


VIEWS: dict[str, Callable[[Sequence[Stored], Path], str]] = {
    "rows": _rows,
    "solves": _solves,
    "curves": _curves,
    "machine": lambda results, image: provenance(results) + "\n",
}
