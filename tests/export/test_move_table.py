"""`dudo table`: the stored strategy's numbers where they are advice, and the advisor's elsewhere, in every format."""

import csv
import io
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import dudo
from dudo._cli.main import main
from dudo._export.move_table import move_table, summarise
from dudo._export.move_table_grid import move_grid
from dudo._export.move_table_plot import draw_heat_map
from dudo._export.move_table_text import table_latex, table_markdown, table_text


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "solution.npz"
    solution = dudo.solve(dudo.Game((2, 1), faces=3), iterations=400)
    solution.save(path)
    return solution, str(path.parent)


@pytest.fixture(scope="module")
def solved_files(tmp_path_factory):
    """The folder that `dudo solve` writes, and a copy of each of its files with nothing beside it."""
    folder = tmp_path_factory.mktemp("forms")
    game = ["--dice", "2,1", "--faces", "4", "--rules", "pacos"]
    assert main(["solve", *game, "--iterations", "300", "--out", str(folder / "out")]) == 0
    (folder / "alone").mkdir()
    for name in ("solution.npz", "strategy.json", "alone/strategy.csv"):
        shutil.copy(folder / "out" / name.removeprefix("alone/"), folder / name)
    return folder


@pytest.fixture
def show(capsys):
    def run(*options):
        assert main(["table", *options]) == 0
        return capsys.readouterr().out

    return run


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def assert_rows_are(rows, table):
    for row in rows:
        expected = table.probabilities[table.hands.index(tuple(map(int, row["hand"].split())))]
        assert [float(row.get(move, 0)) for move in table.moves] == pytest.approx(expected, abs=1e-9)


def spot_that_some_hand_avoids(solution):
    """A common history, whose opening bid one of the opener's hands never makes."""
    strategy = solution.strategy
    opening = strategy.table()
    for first, shares in zip(opening.moves, opening.probabilities.T, strict=True):
        if shares.max() > 0.5 and shares.min() < 1e-6:
            answer = strategy.table([first])
            for second, mix in zip(answer.moves, answer.probabilities.T, strict=True):
                if second.is_bid and mix.max() > 0.3 and len(solution.game.legal_moves([first, second])) > 1:
                    return f"{first} {second}"
    raise AssertionError("every hand makes every bid")


def test_solved_rows_are_the_strategy_and_hands_that_never_come_are_the_advisors(show, tmp_path):
    solution, folder = dudo.solve(dudo.Game((1, 1), "openspiel"), iterations=300), str(tmp_path)
    solution.save(tmp_path / "solution.npz")
    bids = spot_that_some_hand_avoids(solution)
    rows = rows_of(show("--from", folder, "--bids", bids, "--csv"))
    solved, others = ([row for row in rows if row["status"] == status] for status in ("solved", "re-solved"))
    assert solved and others and sum(float(row["likelihood"]) for row in others) < 1e-3
    assert_rows_are(solved, solution.strategy.table(bids))
    assert_rows_are(others, dudo.Advisor(solution.game, solution).table(bids))

    text = show("--from", folder, "--bids", bids)
    assert "Source: solved" in text and "* The advisor's row" in text
    assert [line[0] for line in text.splitlines() if line[1:3] == " *"] == [row["hand"] for row in others]


@pytest.mark.parametrize(
    ("bids", "options"), [("3x2 3x3", {}), ("3x2 3x3", {"risk": 0.1}), ("1x2", {"against": "wild"})], ids=str
)
def test_the_advisor_answers_off_the_solved_path_or_when_asked_to(saved, show, bids, options):
    solution, folder = saved
    line = ["--from", folder, "--bids", bids, *(f"--{name}={value}" for name, value in options.items())]
    rows = rows_of(show(*line, "--csv"))
    assert {row["status"] for row in rows} == {"re-solved"}
    advisor = dudo.Advisor(solution.game, solution, **options)
    assert_rows_are(rows, advisor.table(bids))
    text = " ".join(show(*line).split())
    assert "Source: re-solved" in text and f"at most {advisor.worst_case:.3g}" in text


def test_with_a_risk_the_stored_rows_are_those_of_the_leant_strategy(saved, show):
    solution, folder = saved
    advisor = dudo.Advisor(solution.game, solution, risk=0.1)
    assert_rows_are(rows_of(show("--from", folder, "--risk=0.1", "--csv")), advisor.solution.strategy.table())
    assert f"at most {advisor.worst_case:.3g}" in " ".join(show("--from", folder, "--risk=0.1").split())


def test_a_full_table_needs_no_saved_solution_and_a_strong_hand_does_not_call(show):
    rows = {row["hand"]: row for row in rows_of(show("--dice", "5,5,5,5,5,5", "--bids", "9x4", "--csv"))}
    assert len(rows) == 252 and float(rows["1 1 4 4 4"].get("call", 0)) < 0.01
    assert_rows_are(rows.values(), dudo.Advisor(dudo.Game((5,) * 6)).table("9x4"))


def test_three_players_get_stored_play_only_against_the_equilibrium(show, tmp_path):
    solution = dudo.solve(dudo.Game((1, 1, 1), faces=3), iterations=100)
    solution.save(tmp_path / "solution.npz")
    assert "Source: re-solved, because people" in show("--from", str(tmp_path))
    rows = rows_of(show("--from", str(tmp_path), "--against", "equilibrium", "--csv"))
    assert {row["status"] for row in rows} == {"solved"}
    assert_rows_are(rows, solution.strategy.table())


@pytest.fixture(scope="module")
def by_odds():
    return dudo.Advisor(dudo.Game((5, 5)), seconds=0)


@pytest.mark.slow
def test_252_hands_are_in_labelled_groups_and_fit_a_terminal(by_odds):
    opening, answer = move_table(by_odds), move_table(by_odds, "3x4")
    wide = opening._replace(moves=[f"{n}x2" for n in range(1, 26)], probabilities=np.full((252, 25), 0.04))
    for table in opening, answer, wide:
        lines = table_text(move_grid(table), "title").splitlines()
        assert max(map(len, lines)) <= 100
        assert sorted(line[:9] for line in lines if line[:9] in table.names) == table.names
    assert "1x2 4%, 2x2 4%" in table_text(move_grid(wide), "title")
    assert "5 dice towards three 4s\nhand" in table_text(move_grid(answer), "title")

    panels = draw_heat_map(move_grid(answer), "title").axes
    drawn = [label.get_text() for axes in panels for label in axes.get_yticklabels()]
    assert sorted(drawn) == answer.names and drawn[5] == "4 4 4 4 4"
    labels = [text.get_text() for axes in panels for text in axes.texts if "towards" in text.get_text()]
    assert list(dict.fromkeys(labels)) == [
        f"{n} {'die' if n == 1 else 'dice'} towards three 4s" for n in range(5, -1, -1)
    ]
    assert "\\begin{longtable}" in table_latex(move_grid(answer), "title")


def test_a_summary_averages_hands_by_matching_dice_and_keeps_many_ones_apart(by_odds, show):
    rows, table = (
        rows_of(show("--dice", "5,5", "--bids", "4x4", "--seconds", "0", "--summary", "--csv")),
        by_odds.table("4x4"),
    )
    matching = np.array([sum(face in (1, 4) for face in hand) for hand in table.hands])
    many_ones = np.array([hand.count(1) >= 3 for hand in table.hands])
    assert [row["hands"][0] for row in rows] == list("543210543")
    for row in rows:
        weights = table.ranges[1] * (matching == int(row["hands"][0])) * (many_ones == ("3+ wild" in row["hands"]))
        assert float(row["likelihood"]) == pytest.approx(weights.sum())
        assert [float(row.get(move, 0)) for move in table.moves] == pytest.approx(
            weights @ table.probabilities / weights.sum()
        )
    opening = summarise(move_table(by_odds))
    assert opening.names[0] == "5 dice towards 2s" and opening.likelihood[0] == pytest.approx(16 / 6**5)
    assert not any("wild" in name for name in summarise(move_table(by_odds, "3x4 2x1")).names)


def share_of_play(text):
    found = re.search(r"Play comes here in ([\d.]+)% of rounds", " ".join(text.split()))
    return float(found[1]) / 100 if found else 0.0


def shares_of(rows):
    moves = list(rows[0])[5:]
    return {move: sum(float(row["likelihood"]) * float(row[move]) for row in rows) for move in moves}


@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_the_share_of_play_is_what_the_tables_before_give(show, rules):
    game = ["--dice", "5,5", "--rules", rules]
    opening = shares_of(rows_of(show(*game, "--csv")))
    first = max(opening, key=opening.get)
    answers = shares_of(rows_of(show(*game, "--bids", first, "--csv")))
    second = max(answers.keys() - {"call"}, key=answers.get)
    assert share_of_play(show(*game, "--bids", first)) == pytest.approx(opening[first], abs=2e-3)
    both = share_of_play(show(*game, "--bids", f"{first} {second}"))
    assert both == pytest.approx(opening[first] * answers[second], abs=2e-3)
    # A bid this low shares its stored answer with higher ones, but not their share of play.
    assert share_of_play(show(*game, "--bids", "1x2")) == pytest.approx(opening.get("1x2", 0), abs=2e-3)


def test_values_and_ties_are_those_of_the_advice(saved, show):
    solution, folder = saved
    opening = solution.strategy.table()
    first = opening.moves[(solution.game.prior(0) @ opening.probabilities).argmax()]
    line = ["--from", folder, "--bids", first, "--values"]
    rows, text = rows_of(show(*line, "--csv")), show(*line).splitlines()
    columns = next(each for each in text if each.startswith("hand")).split()[3:]
    kinds = set()
    for row in rows:
        advice = dudo.advise(solution.game, row["hand"], [first], solution=solution)
        _, _, worth, *cells = next(each for each in text if each.startswith(f"{row['hand']} ")).replace("*", "").split()
        assert float(worth) == pytest.approx(max(each.value for each in advice.moves), abs=0.006)
        for each in (each for each in advice.moves if not each.estimated):
            cell = cells[columns.index(each.move)]
            assert float(row[f"value {each.move}"]) == pytest.approx(each.value, abs=1e-8)
            assert (each.move in row["tied"].split()) == each.within_noise == (cell == "=" or cell.endswith("%"))
            assert each.within_noise or float(cell) == pytest.approx(-each.loss, abs=0.006)
            kinds.add(each.within_noise)
    assert kinds == {False, True}


def test_a_locked_solution_is_shown_inside_its_own_game(show, tmp_path, capsys):
    game, source = dudo.Game((1, 1), "openspiel", faces=4), ["--from", str(tmp_path)]
    solution = dudo.solve(game, target=1e-4, iterations=3000, locks={(): {(1,): "1x1"}})
    solution.save(tmp_path / "solution.npz")
    rows = rows_of(show(*source, "--values", "--csv"))
    assert [row["status"] for row in rows] == ["locked", "solved", "solved", "solved"]
    assert float(rows[0]["1x1"]) == pytest.approx(1)
    worth = [sum(float(row[move]) * float(row[f"value {move}"]) for move in row if move[1] == "x") for row in rows]
    assert np.mean(worth) == pytest.approx(-1 / 16, abs=1e-3)
    (total,) = [line for line in show(*source, "--values").splitlines() if line.startswith("all hands")]
    assert total.split()[3] == "-0.06"
    assert_rows_are(rows_of(show(*source, "--bids", "1x1", "--csv")), solution.strategy.table("1x1"))
    assert "with 1 locked decision" in show(*source, "--calls") and "* This hand's play is locked" in show(*source)
    assert main(["table", *source, "--against", "wild"]) == 2
    assert "needs a solution of the whole round" in capsys.readouterr().err


def test_a_summarys_values_are_the_means_of_its_hands(by_odds):
    table = move_table(by_odds, "4x4", with_values=True)
    summary = summarise(table)
    assert summary.likelihood @ summary.values.values == pytest.approx(table.likelihood @ table.values.values)
    assert summary.likelihood @ summary.values.best == pytest.approx(table.likelihood @ table.values.values.max(axis=1))
    # Where there is no room for every column, the costliest mistakes go.
    calls_only = summary._replace(probabilities=np.array([[move == "call" for move in table.moves]] * 9, float))
    wide = move_grid(calls_only._replace(names=["x" * 70] * 9))
    (header,) = [line for line in table_text(wide, "title").splitlines() if line.startswith("hands")]
    assert header.endswith("call") and len(header) <= 120 and len(header.split()) < 3 + len(table.moves)
    latex = table_latex(move_grid(summary), "title")
    assert "\\%" in latex and not re.search(r"\d%", latex)


def test_the_chart_of_calls_is_the_mean_of_solved_play_at_each_bid(saved, show):
    solution, folder = saved
    heard, called = Counter(), Counter()
    for history, table, chance in solution.decisions():
        for hand, likely, row in zip(
            table.hands, solution.strategy.ranges(history)[len(history) % 2], table.probabilities, strict=True
        ):
            if history:
                case = str(len(hand)), history[-1], str(sum(die in (1, history[-1].face) for die in hand))
                heard[case] += chance * likely
                called[case] += chance * likely * (row[table.moves.index("call")] if "call" in table.moves else 0)
    rows = {(row["dice"], row["bid"], row["held"]): row for row in rows_of(show("--from", folder, "--calls", "--csv"))}
    assert len(rows) == 9 * (3 + 2)
    common = [case for case in heard if heard[case] > 0.02]
    assert len(common) > 5 and {rows[case]["status"] for case in common} == {"solved"}
    for case in common:
        assert float(rows[case]["call"]) == pytest.approx(called[case] / heard[case], abs=0.01)
    assert all(row["status"] == "odds" for case, row in rows.items() if heard[case] < 1e-6)
    assert "Bids on 3s, if you have 1 die" in show("--from", folder, "--calls")


@pytest.mark.slow
def test_at_a_full_table_the_chart_of_calls_is_the_advice_after_each_bid(show, tmp_path):
    game, line = dudo.Game((1, 1, 1), "pacos", 3), ["--dice", "1,1,1", "--rules", "pacos", "--faces", "3", "--calls"]
    rows = rows_of(show(*line, "--csv", "--heatmap", str(tmp_path / "calls.svg")))
    assert len(rows) == 9 * 2
    (row,) = [row for row in rows if (row["bid"], row["held"]) == ("2x3", "0")]
    call = next(each for each in dudo.advise(game, "2", last_bids="2x3").moves if each.move == "call")
    assert row["status"] == "re-solved" and float(row["call"]) == pytest.approx(call.probability)
    assert "Nothing was solved" in show(*line, "--seconds", "0")


@pytest.mark.parametrize("options", [[], ["--bids", "1x3"]], ids=str)
@pytest.mark.slow
def test_every_form_of_a_strategy_gives_the_same_table(show, solved_files, options):
    def numbers(*source):
        rows = rows_of(show("--from", *map(str, source), *options, "--csv"))
        return {(row["hand"], move): float(row.get(move, 0)) for row in rows for move in moves}

    moves = dudo.Game((2, 1), "pacos", 4).legal_moves(options[1:])
    expected, game = numbers(solved_files / "out"), ["--dice", "2,1", "--faces", "4", "--rules", "pacos"]
    for source in (["solution.npz"], ["strategy.json"], ["out/strategy.csv"], ["alone/strategy.csv", *game]):
        assert numbers(solved_files / source[0], *source[1:]) == pytest.approx(expected, abs=1e-6), source


@pytest.mark.slow
def test_an_exact_solution_prints_fractions(show, tmp_path):
    solution = dudo.solve(dudo.Game((1, 1), "openspiel"), exact=True)
    solution.save(tmp_path / "solution.npz")
    mixed = [share for share in solution.fractions().ravel() if share.denominator > 1]
    text, markdown, latex = (show("--from", str(tmp_path), *option) for option in ([], ["--markdown"], ["--latex"]))
    assert mixed and "an exact equilibrium" in text
    for share in mixed:
        assert f" {share}" in text and f" {share} |" in markdown
        assert f"\\frac{{{share.numerator}}}{{{share.denominator}}}" in latex
    for line in markdown.splitlines():
        if line[:1] == "|" and line[2].isdigit():
            assert sum(Fraction(cell.strip() or 0) for cell in line.split("|")[2:-1]) == 1

    table = move_table(dudo.Advisor(solution.game, solution))
    long = move_grid(
        table._replace(fractions={move: each + Fraction(1, 7**30) for move, each in table.fractions.items()})
    )
    assert "/" not in table_markdown(long, "title") and f"{float(mixed[0]):#.3g}" in table_markdown(long, "title")


@pytest.mark.slow
def test_a_title_stays_text(saved, tmp_path):
    title = r"=1+1;=2 $\oops$ <b>"
    files = ["--csv", str(tmp_path / "t.csv"), "--heatmap", str(tmp_path / "t.svg")]
    files += ["--markdown", str(tmp_path / "t.md"), "--latex", str(tmp_path / "t.tex")]
    assert main(["table", "--from", saved[1], "--title", title, *files]) == 0
    assert (tmp_path / "t.csv").read_text().splitlines()[0] == f'"\'{title}"'
    assert "<b>" not in (tmp_path / "t.svg").read_text()
    assert (tmp_path / "t.md").read_text().startswith(r"### =1+1;=2 \$\\oops\$ \<b\>")
    assert (tmp_path / "t.tex").read_text().startswith(f"% {title}")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--bids", "2x2 1x3"], "1x3"),
        (["--bids", "1x2 call"], "already ended"),
        (["--dice", "5,5"], "made for dice 2,1, not 5,5"),
        (["--rules", "pacos"], "made for the dudo rules"),
        (["--against", "sly"], "never-bluffs"),
        (["--risk", "-1"], "risk must be"),
        (["--calls", "--bids", "1x2"], "takes no --bids"),
        (["--csv", "--latex"], "the same place"),
        (["--heatmap", "map.gif"], ".png"),
        (["--sheet", "sheet.doc"], ".html"),
        (["--sheet", "sheet.html", "--bids", "1x2"], "takes no --bids"),
    ],
)
def test_bad_input_gets_one_line(saved, capsys, options, cause):
    assert main(["table", "--from", saved[1], *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.slow
def test_any_table_of_a_match(tmp_path, capsys):
    assert main(["match", "--dice", "2,1", "--faces", "3", "--target", "0.05", "--out", str(tmp_path)]) == 0
    for options, name in ([], "2v1"), (["--dice", "1,1"], "1v1"):
        capsys.readouterr()
        assert main(["table", "--from", str(tmp_path), *options]) == 0
        assert capsys.readouterr().out.startswith(name)
    assert main(["table", "--from", str(tmp_path), "--dice", "4,4"]) == 2


@pytest.mark.slow
def test_a_saved_or_shipped_table_needs_no_numba_no_matplotlib_and_no_cache(saved, tmp_path):
    opening = dudo.tablebase(dudo.Game((3, 3))).strategy.table()
    first = opening.moves[opening.probabilities.sum(axis=0).argmax()]
    code = f"""
import os, sys
from dudo._cli.main import main
for options in ([], ["--bids", "{first}", "--values"], ["--calls"]):
    assert main(["table", "--dice", "3,3", *options]) == 0
assert not os.path.exists(os.environ["DUDO_CACHE_DIR"])
assert main(["table", "--from", {saved[1]!r}]) == 0
assert not {{"numba", "matplotlib"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | {"DUDO_CACHE_DIR": str(tmp_path / "no")})
