"""`dudo play`, through its input and output."""

import io
import re
import sys

import pytest

import dudo
from dudo._cli.main import main
from dudo._play.notes import read_notes

pytestmark = pytest.mark.slow

# Whichever of these is legal gets played, and the others are slips.
DOUBTING = "dudo\none 2\none 1\n" * 100


@pytest.fixture
def play(monkeypatch, capsys):
    def play(typed, *options, seed=1):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        assert main(["play", "--seconds", "0.003", "--seed", str(seed), *options]) == 0
        return capsys.readouterr().out

    return play


@pytest.mark.parametrize("table", [["2,2"], ["1,2,2,2", "--rules", "perudo"], ["2,2,2", "--rules", "pacos"]])
def test_a_whole_match_replays_from_its_seed(play, table):
    printed = play(DOUBTING, "--dice", *table)
    assert "Roll-off" in printed
    assert "What your moves cost" in printed
    assert re.search(r"wins? the match\.\n\nYou: lost .*Habits", printed, re.DOTALL)
    assert play(DOUBTING, "--dice", *table) == printed
    assert play(DOUBTING, "--dice", *table, seed=2).splitlines()[1:] != printed.splitlines()[1:]


def test_slips_ask_again_and_end_of_input_leaves(play):
    printed = play("banana\n99x2\nexact\n\nhint\n", "--dice", "3,3")
    assert printed.count("Try again") == 3
    assert printed.count("Your move>") == 6
    assert "The lowest bid on each face" in printed
    assert "The solver would play" in printed
    assert "The dice:" not in printed
    assert printed.endswith("You left the table.\n")
    assert play("quit\ncall\n", "--players", "3").count("Your move>") == 1


def test_a_hint_is_in_words_and_stays_the_same_for_the_turn(play):
    hints = re.findall(r"The solver would play (.*?)Your move>", play("hint\n" * 6, "--dice", "3,3"), re.DOTALL)
    assert hints == hints[:1] * 6
    assert not re.search(r"\dx\d|\(0%\)", hints[0])


def test_a_preset_keeps_its_name_in_a_match(play):
    printed = play("1x1\n", "--dice", "2,2,2", "--rules", "perudo", seed=2)
    assert "(perudo rules)" in printed
    assert "house" not in printed


def test_the_solver_remembers_you_from_one_match_to_the_next(play, tmp_path):
    file, seen = tmp_path / "agent.json", []
    for _ in range(2):
        seen.append(play(DOUBTING, "--dice", "2,2", "--agent", str(file)).count("  You: "))
        assert dudo.Agent.load(file).beliefs["You"].decisions == sum(seen) > 0
    file.write_text("notes of mine")
    assert main(["play", "--agent", str(file)]) == 2
    assert file.read_text() == "notes of mine"


def test_a_match_is_saved_as_notes_and_summed_up(play, tmp_path):
    notes = tmp_path / "notes.txt"
    options = "--dice", "2,2", "--faces", "3", "--against", "wild,people", "--risk", "0.05", "--notes", str(notes)
    printed = play(DOUBTING, *options)
    found = dudo.review(notes, seconds=0)
    assert found.rounds == printed.count("\nRound ")
    assert found.unpriced == 0
    assert re.search(rf"You: lost [0-9.]+ in {printed.count('  You: ')} moves", printed)
    assert f"As a style: {found.styles['You']}" in printed

    saved = notes.read_text()
    assert main(["play", "--notes", str(notes)]) == 2
    assert notes.read_text() == saved


def test_notes_of_an_unfinished_round_hold_only_your_own_dice(play, tmp_path):
    play("", "--dice", "5,5,5", "--notes", str(tmp_path / "notes.txt"))
    (noted,) = read_notes(tmp_path / "notes.txt").rounds
    assert [hand is not None for hand in noted.hands] == [name == "You" for name in noted.names]


@pytest.mark.parametrize(
    "options",
    [
        ["--seed", "-1"],
        ["--players", "9"],
        ["--against", "nobody"],
        ["--players", "3", "--risk", "0.1"],
        ["--players", "3", "--dice", "5,5"],
    ],
)
def test_bad_options(options, capsys):
    assert main(["play", *options]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
