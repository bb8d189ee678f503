"""Log-log plots of exploitability as a solve goes on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from dudo._errors import DudoError
from dudo._export.figures import literal
from dudo._export.safe_matplotlib import Axes, Figure
from dudo._policy.solution import Solution
from dudo._policy.table import Curve

if TYPE_CHECKING:
    from matplotlib.axis import Axis

Measure = Literal["iterations", "seconds"]
MEASURES: tuple[Measure, ...] = ("iterations", "seconds")

# Okabe and Ito's colours, which stay apart for colour-blind readers. Dashes let a line show through its twin.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_FEW_POINTS = 12  # A curve with no more gets a marker at each.


def plot_convergence(
    results: Solution | Curve | Iterable[Solution | Curve],
    labels: Sequence[str] | None = None,
    x: Measure = "iterations",
    ax: Axes | None = None,
) -> Axes:
    """Draw exploitability against `x`, "iterations" or "seconds", with a line for each solution or curve.

    Without `labels`, a solution is labelled with its algorithm. Without `ax`, a new pyplot figure is made.
    A log scale has no place for zero, so such points are left out.
    """
    items = list(results) if isinstance(results, Iterable) and not isinstance(results, Curve) else [results]
    if x not in MEASURES:
        raise DudoError(f"x must be 'iterations' or 'seconds', not {x!r}")
    if not items:
        raise DudoError("there is nothing to plot: give at least one solution or curve")
    curves = [curve_of(item) for item in items]
    if labels is None:
        labels = [
            str(item.settings["algorithm"]) if isinstance(item, Solution) else f"curve {number}"
            for number, item in enumerate(items, 1)
        ]
    elif isinstance(labels, str):
        labels = [labels]
    if len(labels) != len(curves):
        raise DudoError(f"give one label for each curve: got {len(labels)} for {len(curves)}")
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(7, 4.5), layout="constrained").add_subplot()

    for curve, label in zip(curves, labels, strict=True):
        _draw(ax, np.asarray(getattr(curve, x), float), np.asarray(curve.exploitability, float), str(label))
    if not any(np.size(line.get_xdata()) for line in ax.lines):
        ax.set(xlim=(1, 10), ylim=(1e-3, 1))
        ax.text(0.5, 0.5, "exploitability 0 at every measurement", ha="center", transform=ax.transAxes)
    ax.set(xscale="log", yscale="log", xlabel=x, ylabel="exploitability")
    _plain_ticks(ax.xaxis)
    _plain_ticks(ax.yaxis)
    ax.grid(True, color="0.9")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(ax.lines, [str(line.get_label()) for line in ax.lines], frameon=False)
    return ax


def convergence_figure(
    results: Sequence[Solution | Curve],
    labels: Sequence[str] | None = None,
    title: str = "",
    panels: Sequence[Measure] = MEASURES,
) -> Figure:
    """A figure with a panel for each measure of effort, side by side."""
    width = 2.0 + 4.5 * len(panels)
    # Fixed margins, since working them out would draw the figure twice, and `dudo solve` waits for it.
    figure = Figure(figsize=(width, 4.5))
    figure.subplots_adjust(0.85 / width, 0.12, 1 - 0.3 / width, 0.9 if title else 0.96, wspace=0.08)
    for ax, measure in zip(figure.subplots(1, len(panels), sharey=True, squeeze=False)[0], panels, strict=True):
        plot_convergence(results, labels, measure, ax)
        ax.label_outer()
        if ax is not figure.axes[0] and (legend := ax.get_legend()):
            legend.remove()
    if title:
        figure.suptitle(literal(title))
    return figure


def curve_of(result: object) -> Curve:
    if isinstance(result, Solution):
        return result.curve
    if isinstance(result, Curve):
        return result
    raise DudoError(f"only a Solution or a Curve has a convergence to plot, not a {type(result).__name__}")


def _draw(ax: Axes, effort: np.ndarray, exploitability: np.ndarray, label: str) -> None:
    shown = (effort > 0) & (exploitability > 0)
    number = len(ax.lines)
    ax.plot(
        effort[shown],
        exploitability[shown],
        label=literal(label),
        color=_COLOURS[number % len(_COLOURS)],
        linestyle=_DASHES[number % len(_DASHES)],
        marker="o" if shown.sum() <= _FEW_POINTS else "",
        markersize=4,
    )


def _plain_ticks(axis: Axis) -> None:
    """Label ticks as 0.01 or 1e-6. Typeset powers of ten would take longer than solving a small game."""
    from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1,) if high > 100 * low else (1, 2, 5)))
    axis.set_major_formatter(FuncFormatter(_tick_label))
    axis.set_minor_locator(NullLocator())


def _tick_label(value: float, _: object) -> str:
    return f"{value:,g}" if 0.005 < value < 1e6 else f"{value:.0e}".replace("e-0", "e-").replace("e+0", "e")
