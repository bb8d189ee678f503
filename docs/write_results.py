"""Write results.md, its pictures and the README's headline from the tablebase: `make results`.

Who is ahead is said only where the proved intervals settle it, and intervals are rounded outwards.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tabulate import tabulate
from tqdm import tqdm

import dudo
from dudo._export.figures import new_figure, save_figure
from dudo._export.match_chances import describe_bounds
from dudo._export.move_table import move_table, summarise
from dudo._export.move_table_grid import move_grid
from dudo._export.move_table_plot import draw_heat_map
from dudo._game.game import bidding_of, deal_of
from dudo._match.shipped import TableFigures, list_tables
from dudo._policy.average_play import average_play
from dudo._storage.tablebase import MOST_DICE, RULES, read_table

PAGE = Path(__file__).with_name("results.md")
README = PAGE.parents[1] / "README.md"
DICE = range(1, MOST_DICE + 1)
FULL = (MOST_DICE, MOST_DICE)
_WORTH_NAMING = 0.1  # An opening that is rarer than this is left out.
_COLOURS = {"dudo": "#1f5fa8", "pacos": "#d9730d"}

Dice = tuple[int, ...]
Bounds = tuple[float, float]
Figures = dict[str, dict[Dice, TableFigures]]  # by rules


class Habits(NamedTuple):
    """How one table's strategy plays against itself."""

    openings: dict[int, Counter[int]]  # by the most dice held for a face: the chance of that and of each quantity
    on_best_face: float  # the share of openings on a face for which the hand holds the most
    opening_bluffs: float  # the share of openings for which the hand holds nothing
    raise_bluffs: float  # the same for raises
    counted: float  # the share of rounds whose bidding is common enough to be counted to its end


def read_figures() -> Figures:
    return {rules: {table.dice: table for table in list_tables(dudo.Rules.preset(rules))} for rules in RULES}


def round_bounds(table: TableFigures) -> Bounds:
    """On the opener's chance of winning the round."""
    return (1 + table.bounds[0]) / 2, (1 + table.bounds[1]) / 2


def match_bounds(table: TableFigures) -> Bounds:
    assert table.match_bounds is not None
    return table.match_bounds


def habits_of(game: dudo.Game) -> Habits:
    bidding, play = bidding_of(game), average_play(read_table(game).strategy)
    made, bluffed = np.zeros(2), np.zeros(2)  # openings, raises
    counted = sum(moves[bidding.bids].sum() for moves in play.values() if bidding.bids in moves)
    for (seat, state), moves in play.items():
        for move, chances in moves.items():
            if move < bidding.bids:
                made[min(state, 1)] += chances.sum()
                bluffed[min(state, 1)] += chances[deal_of(game, seat).matches[bidding.face[move] - 1] == 0].sum()

    held = deal_of(game, 0).matches
    most, openings, on_best_face = held[1:].max(axis=0), defaultdict(Counter), 0.0
    for move, chances in play[0, 0].items():
        on_best_face += chances[held[bidding.face[move] - 1] == most].sum()
        for count in np.unique(most).tolist():
            openings[count][int(bidding.quantity[move])] += chances[most == count].sum()
    return Habits(dict(openings), on_best_face, *(bluffed / made), counted)


def _percent(bounds: Bounds) -> str:
    return f"{describe_bounds(bounds, 2)}%"


def _name(dice: Dice) -> str:
    return "v".join(map(str, dice))


def _listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _markdown(rows: Iterable[Iterable[object]], headers: Iterable[str]) -> str:
    return tabulate(rows, list(headers), "github", disable_numparse=True)


def _equal_tables(tables: dict[Dice, TableFigures], bounds_of: Callable[[TableFigures], Bounds]) -> str:
    """Who is ahead with equal dice, as far as the bounds say."""
    found = defaultdict(list)
    for count in DICE:
        low, high = bounds_of(tables[count, count])
        verdict = (
            "the opener is ahead" if low > 0.5 else "the opener is behind" if high < 0.5 else "it is too close to call"
        )
        found[verdict].append(_name((count, count)))
    return "; ".join(f"{verdict} at {_listed(names)}" for verdict, names in found.items())


def _unequal_tables(tables: dict[Dice, TableFigures]) -> str:
    unproved = [
        _name(dice)
        for dice, table in tables.items()
        if (dice[0] > dice[1] and table.bounds[0] <= 0) or (dice[0] < dice[1] and table.bounds[1] >= 0)
    ]
    but = f", at every table but {_listed(unproved)}" if unproved else ""
    return f"whoever has more dice is proved the likelier to win the round{but}"


def who_is_ahead(figures: Figures) -> str:
    rows = [
        [_name(dice), *(_percent(of(figures[rules][dice])) for of in (round_bounds, match_bounds) for rules in RULES)]
        for dice in [FULL, (5, 4), (4, 5), *((count, count) for count in reversed(DICE[:-1]))]
    ]
    headers = ["table", *(f"the {what}, `{rules}`" for what in ("round", "match") for rules in RULES)]
    verdicts = [
        f"- **`{rules}`.** With unequal dice, {_unequal_tables(tables)}. With equal dice, in the round "
        f"{_equal_tables(tables, round_bounds)}. In the match {_equal_tables(tables, match_bounds)}."
        for rules, tables in figures.items()
    ]
    return f"""## Who is ahead

![The opener's chance of winning the round and the match, at each table](images/results-chances.png)

The opener's chance of winning, under perfect play:

{_markdown(rows, headers)}

{chr(10).join(verdicts)}

`dudo tablebase` gives the intervals for every table."""


def differences(figures: Figures) -> str:
    def compare(what: str, bounds_of: Callable[[TableFigures], Bounds]) -> str:
        ours, theirs = ({dice: bounds_of(table) for dice, table in figures[rules].items()} for rules in RULES)
        # How much more the opener is proved to get under the rules that suit them, and at most.
        gaps = {
            rules: {dice: (more[dice][0] - less[dice][1], more[dice][1] - less[dice][0]) for dice in more}
            for rules, more, less in ((RULES[0], ours, theirs), (RULES[1], theirs, ours))
        }
        proved = {rules: {dice: gap for dice, gap in each.items() if gap[0] > 0} for rules, each in gaps.items()}
        said = [
            f"The opener does better under `{rules}` at {_listed(map(_name, each))}. The widest proved gap "
            f"is at {_name(widest := max(each, key=each.__getitem__))}, by {describe_bounds(each[widest], 2)} points."
            for rules, each in proved.items()
            if each
        ]
        if rest := [dice for dice in ours if not any(dice in each for each in proved.values())]:
            most = max(each[dice][1] for each in gaps.values() for dice in rest)
            said.append(
                f"At {len(rest)} of the {len(ours)} tables no difference is proved, and any there is at most "
                f"{np.ceil(most * 1e4) / 100:.2f} points."
            )
        return f"- **The {what}.** {' '.join(said)}"

    return f"""## Where `dudo` and `pacos` differ

Under `pacos` a raise may not go to a lower face, and bids on ones follow other [rules](rules.md). A point is one in a
hundred of the opener's chance.

{compare("round", round_bounds)}
{compare("match", match_bounds)}"""


def _quantities(chances: Counter[int]) -> str:
    total = chances.total()
    common = [(quantity, chance / total) for quantity, chance in chances.most_common()]
    return ", ".join(f"{quantity} ({share:.0%})" for quantity, share in common if share >= _WORTH_NAMING)


def openings(habits: dict[str, dict[Dice, Habits]]) -> str:
    full = {rules: habits[rules][FULL] for rules in RULES}
    by_hand = [
        [count, f"{chances.total():.1%}", *(_quantities(full[rules].openings[count]) for rules in RULES)]
        for count, chances in sorted(full[RULES[0]].openings.items())
    ]
    headers = [f"quantity, `{rules}`" for rules in RULES]
    best_face = _listed(f"{full[rules].on_best_face:.0%} of the time under `{rules}`" for rules in RULES)
    return f"""## What to open with

Count your dice for each face from 2 to 6, with the ones, and take the highest count. At 5v5 these are the quantities
that the tablebase opens with, leaving out those under {_WORTH_NAMING:.0%}:

{_markdown(by_hand, ["your highest count", "share of hands", *headers])}

It names a face that has the highest count {best_face}. `dudo table --dice 5,5` shows the opening of every hand.

![The commonest opening quantity at each table](images/results-openings.png)"""


def bluffs(habits: dict[str, dict[Dice, Habits]]) -> str:
    sentences = [
        f"Under `{rules}` at 5v5, {full.opening_bluffs:.0%} of openings and {full.raise_bluffs:.0%} of raises are "
        f"bluffs, in the commonest lines of bidding, which make up {full.counted:.0%} of rounds."
        for rules in RULES
        for full in [habits[rules][FULL]]
    ]
    return f"""## How often it bluffs

Here a bluff is a bid for which the bidder holds nothing: no die of that face, and no wild one.
{" ".join(sentences)}

![The share of openings and of raises that are bluffs, with equal dice](images/results-bluffs.png)"""


def page(figures: Figures, habits: dict[str, dict[Dice, Habits]]) -> str:
    worst = max(table.exploitability for tables in figures.values() for table in tables.values())
    return f"""<!-- Written by `make results` from the tablebase. Edit write_results.py, not this page. -->
# What perfect play looks like

These are the results for two players, from the [tablebase](solving.md#the-tablebase).
A table such as 5v4 means that the opener has five dice and the other player four.
The loser of a round loses a die and opens the next.

Every interval is proved to contain the figure for perfect play. The openings and bluffs are those of the shipped
strategies, whose [exploitability](tutorial.md#words) is at most {np.ceil(worst * 1e4) / 1e4:g}.
Other strategies may be as good and mix differently.

{who_is_ahead(figures)}

{openings(habits)}

{bluffs(habits)}

{differences(figures)}
"""


def headline(figures: Figures) -> str:
    """For the README."""
    chances = [f"{_percent(match_bounds(figures[rules][FULL]))} under `{rules}`" for rules in RULES]
    return f"With five dice each and perfect play, the opener's chance of winning the match is\n{_listed(chances)}."


def draw_move_table(path: Path) -> None:
    """For the README: the answers to the commonest opening."""
    advisor = dudo.Advisor(dudo.Game(FULL))
    opening = advisor.table()
    bid = opening.moves[(advisor.game.prior(0) @ opening.probabilities).argmax()]
    grid = move_grid(summarise(move_table(advisor, [bid])))
    save_figure(draw_heat_map(grid._replace(notes=[]), "Five dice each, dudo rules"), path, dpi=100)


def _draw_grid(axes, title: str, cells: dict[Dice, tuple[float, str, str]], **colours) -> None:
    """Each cell has a shade, a label and a smaller label."""
    image = axes.imshow([[cells[row, column][0] for column in DICE] for row in DICE], origin="lower", **colours)
    for (row, column), (shade, label, small) in cells.items():
        ink = "black" if sum(image.to_rgba(shade)[:3]) > 1.5 else "white"
        axes.text(column - 1, row - 0.9, label, ha="center", va="center", color=ink, fontsize=12)
        axes.text(column - 1, row - 1.23, small, ha="center", va="center", color=ink, fontsize=8)
    axes.set_xticks(range(MOST_DICE), DICE)
    axes.set_yticks(range(MOST_DICE), DICE)
    axes.set(title=title, xlabel="the other player's dice", ylabel="the opener's dice", aspect=0.8)


def _chance_cell(bounds: Bounds) -> tuple[float, str, str]:
    middle = round(50 * sum(bounds), 2)
    margin = np.ceil(100 * max(100 * bounds[1] - middle, middle - 100 * bounds[0])) / 100
    return middle, f"{middle:.2f}", f"±{margin:.2f}"


def _opening_cell(habits: Habits) -> tuple[float, str, str]:
    quantity, share = sum(habits.openings.values(), Counter()).most_common(1)[0]
    return quantity, str(quantity), f"{share:.0%}"


def draw(figures: Figures, habits: dict[str, dict[Dice, Habits]], folder: Path) -> None:
    figure = new_figure(10, 8.6)
    for row, (what, bounds_of) in zip(
        figure.subplots(2, 2), [("round", round_bounds), ("match", match_bounds)], strict=True
    ):
        for axes, rules in zip(row, RULES, strict=True):
            cells = {dice: _chance_cell(bounds_of(table)) for dice, table in figures[rules].items()}
            _draw_grid(axes, f"The {what}, {rules}", cells, cmap="RdBu", vmin=0, vmax=100)
    figure.suptitle("The opener's chance of winning under perfect play, in per cent, with proved margins")
    save_figure(figure, folder / "results-chances.png", dpi=100)

    figure = new_figure(11, 5.3)
    for axes, rules in zip(figure.subplots(1, 2), RULES, strict=True):
        cells = {dice: _opening_cell(each) for dice, each in habits[rules].items()}
        _draw_grid(axes, rules, cells, cmap="Greens", vmin=0, vmax=7)
    figure.suptitle("The commonest opening quantity, and its share of the openings")
    save_figure(figure, folder / "results-openings.png", dpi=100)

    figure = new_figure(10, 3.6)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (title, field) in zip(panels, [("Openings", "opening_bluffs"), ("Raises", "raise_bluffs")], strict=True):
        for shift, rules in zip((-0.2, 0.2), RULES, strict=True):
            shares = [100 * getattr(habits[rules][count, count], field) for count in DICE]
            axes.bar_label(axes.bar(np.add(DICE, shift), shares, 0.4, color=_COLOURS[rules], label=rules), fmt="%.0f")
        axes.set_xticks(DICE, [_name((count, count)) for count in DICE])
        axes.set(title=title)
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set(ylabel="bluffs, in per cent")
    panels[1].legend(frameon=False)
    figure.suptitle("How often the bidder holds nothing for the bid")
    save_figure(figure, folder / "results-bluffs.png", dpi=100)


def main() -> None:
    figures = read_figures()
    habits = {
        rules: {dice: habits_of(dudo.Game(dice, rules)) for dice in tqdm(tables, rules, disable=None)}
        for rules, tables in figures.items()
    }
    PAGE.write_text(page(figures, habits), encoding="utf-8")
    draw(figures, habits, PAGE.with_name("images"))
    draw_move_table(PAGE.with_name("images") / "move-table.png")
    region = re.compile(r"(?<=<!-- make results -->\n).*?(?=\n<!-- end -->)", re.DOTALL)
    README.write_text(region.sub(headline(figures), README.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
