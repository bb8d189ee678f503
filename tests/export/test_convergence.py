"""Convergence plots, and curves as CSV."""

import numpy as np
import pytest

import dudo
from dudo._export.convergence import convergence_figure
from dudo._export.curve_files import read_curve, write_curve
from dudo._export.figures import new_figure, save_figure

CURVE = dudo.Curve(np.array([1, 10, 100]), np.array([0.001, 0.02, 0.3]), np.array([0.5, 1 / 30, 1e-3]))


@pytest.mark.parametrize("x", ["iterations", "seconds"])
def test_each_result_is_one_labelled_line_on_log_axes(x):
    solution = dudo.solve(dudo.Game((1, 1), faces=4), algorithm="cfr", iterations=20)
    ax = dudo.plot_convergence([solution, CURVE], x=x)
    assert (ax.get_xscale(), ax.get_yscale(), ax.get_xlabel()) == ("log", "log", x)
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["cfr", "curve 2"]
    for line, curve in zip(ax.lines, [solution.curve, CURVE], strict=True):
        assert np.array_equal(line.get_xydata().T, [getattr(curve, x), curve.exploitability])


def test_lines_can_be_added_to_given_axes():
    ax = new_figure().add_subplot()
    for label in ("first", "_second"):
        assert dudo.plot_convergence(CURVE, labels=[label], ax=ax) is ax
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["first", "_second"]
    assert ax.lines[0].get_color() != ax.lines[1].get_color()


@pytest.mark.filterwarnings("error")
def test_an_exact_solution_and_an_odd_label_still_draw(tmp_path):
    exact = dudo.Curve(np.array([1]), np.array([0.1]), np.array([0.0]))
    save_figure(convergence_figure([exact], [r"$\oops$"], title="$^$"), tmp_path / "plot.svg")
    assert "exploitability 0 at every measurement" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    ("results", "options", "message"),
    [
        ([], {}, "nothing to plot"),
        ([CURVE], {"x": "time"}, "'iterations' or 'seconds'"),
        ([CURVE], {"labels": ["a", "b"]}, "one label for each"),
        ([3], {}, "only a Solution or a Curve"),
    ],
)
def test_bad_arguments_are_refused(results, options, message):
    with pytest.raises(dudo.DudoError, match=message):
        dudo.plot_convergence(results, **options)


def test_a_curve_survives_csv(tmp_path):
    write_curve(CURVE, tmp_path / "curve.csv")
    again = read_curve(tmp_path / "curve.csv")
    for name in ("iterations", "seconds", "exploitability"):
        assert np.array_equal(getattr(again, name), getattr(CURVE, name))
