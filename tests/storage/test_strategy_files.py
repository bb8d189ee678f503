"""Strategies as CSV and JSON: what is written, and what the reader accepts and refuses."""

import csv
import io
import json
import os
import tracemalloc
from collections import defaultdict

import pytest

import dudo
from dudo._export import strategy_export
from dudo._export.cells import safe_cell
from dudo._export.strategy_export import write_strategy_files
from dudo._storage import spreadsheet
from dudo._storage.strategy_files import read_csv_strategy

# One two-faced die each and no wild face, so the bids are 1x1, 1x2, 2x1 and 2x2.
TINY = dudo.Game((1, 1), rules="plain", faces=2)
SAMPLE = """\
seat,history,hand,move,probability
0,,1,1x1,0.75
0,,1,2x2,0.25
0,,2,2x2,1
0,1x1 1x2,1,call,1
0,1x1 2x1,1,call,1
0,1x1 2x2,1,call,1
1,1x1,1,2x1,1
1,1x1,2,1x2,0.5
1,1x1,2,call,0.5
1,*,*,call,1
"""
# Deal by deal: 1 against 1 loses; 1 against 2 wins only when 1x1 is called; 2 against 1 loses; 2 against 2 wins.
SAMPLE_VALUE = (-1 + (0.75 * 0.5 - 0.75 * 0.5 - 0.25) - 1 + 1) / 4

GAMES = [
    (dudo.Game((1, 1), faces=4), "complete"),
    (dudo.Game((2, 1), rules="pacos", faces=3), "grown"),
    (dudo.Game((3, 3), faces=3), "grown"),
    (dudo.Game((1, 1, 1), rules="perudo", faces=2), "complete"),
    (dudo.Game((2, 1, 2), rules="perudo", faces=3), "grown"),
]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "strategy.csv"


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text())))


@pytest.mark.parametrize(("game", "tree"), GAMES, ids=str)
def test_a_written_strategy_reads_back_as_the_same_strategy(game, tree, file):
    solution = dudo.solve(game, tree=tree, iterations=60)
    dudo.write_strategy(solution.strategy, file)
    report = dudo.evaluate(game, file)
    assert report.exploitability == pytest.approx(solution.exploitability, abs=1e-8)
    assert list(report.values) == pytest.approx(list(solution.values), abs=1e-8)


def test_a_complete_tree_lists_the_forced_call_and_needs_no_catch_all(file):
    dudo.write_strategy(dudo.solve(TINY, algorithm="cfr", iterations=5).strategy, file)
    assert "1,2x2,1,call,1\n" in file.read_text()
    assert "*" not in file.read_text()


def test_hands_that_never_come_to_a_decision_are_left_out(file, tmp_path):
    file.write_text(SAMPLE + "0,1x1 1x2,2,2x2,1\n0,1x2 2x1,1,call,1\n")
    dudo.write_strategy(read_csv_strategy(file, TINY), tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_text() == SAMPLE


def test_json_holds_the_same_rows_and_marks_what_play_never_reaches(file, tmp_path):
    file.write_text(SAMPLE)
    dudo.write_strategy(read_csv_strategy(file, TINY), tmp_path / "strategy.json")
    stored = json.loads((tmp_path / "strategy.json").read_text())
    assert (stored["format"], stored["version"], stored["whole"]) == ("dudo-strategy", 1, True)
    assert (stored["game"]["dice"], stored["calling_elsewhere"]) == ([1, 1], [1])
    expected = defaultdict(lambda: defaultdict(dict))
    for row in rows_of(file)[:-1]:
        expected[row["history"]][row["hand"]][row["move"]] = float(row["probability"])
    assert {decision["history"]: decision["hands"] for decision in stored["decisions"]} == expected
    assert [decision["history"] for decision in stored["decisions"] if not decision["reached"]] == ["1x1 2x2"]


def test_a_strategy_too_long_for_a_spreadsheet_gives_its_most_visited_decisions(file, tmp_path, monkeypatch):
    file.write_text(SAMPLE)
    monkeypatch.setattr(strategy_export, "SPREADSHEET_ROWS", 8)
    monkeypatch.setattr(strategy_export, "TOP_ROWS", 4)
    assert not write_strategy_files(read_csv_strategy(file, TINY), tmp_path)
    assert [row["history"] for row in rows_of(tmp_path / "strategy-top.csv")] == ["", "", "", "2x2", "2x2"]
    assert json.loads((tmp_path / "strategy-top.json").read_text())["whole"] is False
    for name in ("strategy-top.csv", "strategy-top.json"):
        with pytest.raises(dudo.DudoError, match=r"is partial.*The whole one is .*solution\.npz"):
            dudo.evaluate(TINY, tmp_path / name)
    with pytest.raises(dudo.DudoError, match="has no row for"):
        dudo.evaluate(TINY, (tmp_path / "strategy-top.csv").rename(file))


def reordered(text):
    return "".join(",".join([*reversed(line.split(",")), "note"]) + "\n" for line in text.splitlines())


SAVED_FORMS = {
    "as written": SAMPLE.encode(),
    "semicolons and decimal commas": SAMPLE.replace(",", ";").replace(".", ",").encode(),
    "quoted decimal commas": SAMPLE.replace("0.75", '"0,75"').encode(),
    "byte-order mark and CRLF": SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": SAMPLE.replace("\n", "\r").encode(),
    "Unicode text": SAMPLE.replace(",", "\t").encode("utf-16"),
    "capitals": SAMPLE.upper().encode(),
    "blank rows": SAMPLE.replace("\n", "\n,,,,\n\n").encode(),
    "title rows": ("sep=,\nEstrategia de José; seat, history,,\n\n" + SAMPLE).encode("cp1252"),
    "spare columns": SAMPLE.replace("\n", ",,\n").encode(),
    "other column order": reordered(SAMPLE).encode(),
    "percentages and fractions": SAMPLE.replace("0.75", "75%").replace("0.25", "1/4").encode(),
    "Windows-1252 in cells": ("¿Dudo?\n" + SAMPLE.replace("x", "×")).encode("cp1252"),
    "UTF-8 in cells": ("€™\n" + SAMPLE.replace("x", "×")).encode(),
    "big-endian UTF-16": ("\ufeff" + SAMPLE.replace("x", "×")).encode("utf-16-be"),
    "spoken moves": SAMPLE.replace("2x2", "two 2s").replace("call", "Liar").encode(),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_the_reader_takes_what_spreadsheets_save(form, file):
    file.write_bytes(SAVED_FORMS[form])
    assert dudo.evaluate(TINY, file).value == pytest.approx(SAMPLE_VALUE, abs=1e-12)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1x1,0.75", "1x1,0.7", r"line 2: .*seat 0 holding 1 at the opening sum to 0.95, not 1 \(with line 3\)"),
        ("1x1,0.75", "1x1,0,75", "line 2: more cells"),
        ("1x1,0.75", "1x1,nan", "line 2: the probability must be a number"),
        ("1x1,0.75", "1x1,-0.75", "line 2: .*between 0 and 1"),
        ("1x1,0.75", "1x1", "line 2: the probability must be a number"),
        ("0,,1,2x2", "0,,1,1x1", "line 3: line 2 has the same"),
        ("0,,2,2x2", "0,,2,call", "line 4: "),
        ("0,,2,2x2", "0,,3,2x2", "line 4: .*faces 1 to 2"),
        ("0,,2,2x2", "1,,2,2x2", "line 4: .*turn of seat 0"),
        ("0,,2,2x2", "2,,2,2x2", "line 4: there is no seat"),
        ("1x1 2x1,1,call", "1x1 2x1,1,1x2", "line 6: .*1x2"),
        ("1x1 2x1,1,call", "2x1 1x1,1,call", "line 6: .*1x1"),
        ("1,*,*,call", "1,*,*,2x2", r"line 11: the only row that may hold a \*"),
        ("1,*,*,call", "1,1x2,*,call", r"line 11: the only row that may hold a \*"),
        ("0,1x1 2x1,1,call,1\n", "", "no row for seat 0 holding 1 after 1x1 2x1"),
        ("1,*,*,call,1\n", "", "no row for seat 1 holding 1 after 1x2"),
        ("0,,2,2x2,1\n", "0,*,*,call,1\n", "no row for seat 0 holding 2 at the opening: it must bid"),
        ("probability", "chance", "no header row"),
        (SAMPLE, "", "no header row"),
        (SAMPLE, SAMPLE.splitlines()[0], "lists no decisions"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(old, new, message, file):
    file.write_text(SAMPLE.replace(old, new))
    with pytest.raises(dudo.DudoError, match=message):
        read_csv_strategy(file, TINY)


def test_line_numbers_count_title_and_blank_rows(file):
    file.write_text("My strategy\n\n" + SAMPLE.replace("0,,2,2x2", "\n0,,2,9x2"))
    with pytest.raises(dudo.DudoError, match="line 7: "):
        read_csv_strategy(file, TINY)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_encoding_is_found_wherever_its_sample_ends(file, monkeypatch, encoding):
    file.write_bytes(SAMPLE.replace("x", "×").encode(encoding))
    for size in range(100, 140, 2):
        monkeypatch.setattr(spreadsheet, "_SAMPLE_BYTES", size)
        assert read_csv_strategy(file, TINY).probabilities((1,)) == {"1x1": 0.75, "2x2": 0.25}


@pytest.mark.parametrize(
    ("start", "size", "message"),
    [
        (SAMPLE.replace("0,,2,2x2", "0,,2,9x2"), 200_000_000, "line 4: "),
        (SAMPLE, 200_000_000, "line 12: a line may have up to"),
        (SAMPLE, 2_000_000_001, "may have up to 2 GB"),
    ],
    ids=["early error", "long line", "large file"],
)
def test_a_large_file_is_refused_without_being_held_in_memory(file, start, size, message):
    file.write_text(start)
    os.truncate(file, size)
    tracemalloc.start()
    try:
        with pytest.raises(dudo.DudoError, match=message):
            read_csv_strategy(file, TINY)
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()


def test_a_short_file_describes_a_full_table(file):
    game = dudo.Game((5,) * 6)
    openings = [f"0,,{' '.join(map(str, hand))},30x6,1\n" for hand in game.hands(0)]
    file.write_text(SAMPLE.splitlines(True)[0] + "".join(openings + [f"{seat},*,*,call,1\n" for seat in range(6)]))
    assert list(dudo.evaluate(game, file).values) == pytest.approx([-1, 0.2, 0.2, 0.2, 0.2, 0.2])


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1"])
def test_text_that_would_run_as_a_formula_is_quoted(text):
    assert safe_cell(text) == "'" + text
    assert safe_cell("Ana " + text) == "Ana " + text
