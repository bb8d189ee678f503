"""House rules from Python and from TOML, and `dudo rules`."""

import itertools
import json
import re

import pytest

from dudo import DudoError, Game, Rules
from dudo._cli.main import main
from dudo._game.explain import explain_rules
from dudo._game.game import bidding_of, deal_of, game_from_dict
from dudo._game.rules import CHOICES, PRESETS

HOUSE = '# Chez Zoë\nversion = 1\npreset = "pacos"\nopen_on_wild = true\n'


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_changes_a_preset_however_it_was_saved(tmp_path, encoding, newline):
    path = tmp_path / "house.toml"
    path.write_bytes(HOUSE.replace("\n", newline).encode(encoding))
    game = Game((2, 2), str(path))
    assert game.rules == Rules.preset("pacos", open_on_wild=True)
    assert game.rules.name == "house"
    assert "1x1" in game.legal_moves()


@pytest.mark.parametrize(
    "content",
    [
        b"\xfe\xff" + HOUSE.encode("utf-16-be"),
        ("# 大話骰のルール\n" + HOUSE[11:]).encode("shift_jis"),
        ("# Правила\n" + HOUSE[11:]).encode("cp1251"),
        b"# " + bytes(range(128, 256)) + HOUSE[10:].encode(),
        HOUSE.replace("true", "true # " + "." * 200).encode(),
    ],
    ids=["utf-16-be", "shift-jis", "cp1251", "every-byte", "dots"],
)
def test_a_comment_may_hold_anything(tmp_path, content):
    path = tmp_path / "house.toml"
    path.write_bytes(content)
    assert Game((2, 2), path).rules == Rules.preset("pacos", open_on_wild=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("wilds = 1", "unknown rule field 'wilds': choose from wild, raises"),
        ('wild = "twos"', 'wild cannot be .twos.: choose "ones" or "highest" or "none"'),
        ("calza = 1", "choose true or false"),
        ("leave_wild_extra = true", "choose 0 or 1"),
        ("starting_dice = 0", "from 1 to 30"),
        ('preset = "poker"', "unknown preset 'poker': choose from dudo"),
        ("version = 2", "newer"),
        ('version = "one"', "whole number"),
        ("wild = ones", "not valid TOML.*line 1"),
        ("", "sets no rules"),
        ("leave_wild_extra = 0", "for ever"),
        pytest.param("wild = " + "[" * 5000, "nested too deeply", id="brackets"),
        pytest.param("wild = " + "{a = " * 5000, "nested too deeply", id="braces"),
        pytest.param("wild" + ".a" * 100_000 + " = 1", "nested too deeply", id="dots"),
        pytest.param("starting_dice = " + "9" * 5000, "not valid TOML", id="digits"),
        pytest.param("#" * (2**20 + 1), "too large", id="size"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, content, message):
    path = tmp_path / "house.toml"
    path.write_text(content)
    with pytest.raises(DudoError, match=f"house.toml.*{message}") as refusal:
        Game((1, 1), path)
    assert "\n" not in str(refusal.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DudoError, match=r"cannot read the rules file .*absent\.toml"):
        Game((1, 1), str(tmp_path / "absent.toml"))


def test_rules_that_loop_are_refused_with_the_loop():
    with pytest.raises(DudoError, match="for ever") as refusal:
        Rules.preset("pacos", wild_bids_must_rise=False)
    assert re.findall(r"\d+x\d+", str(refusal.value)) == ["3x1", "6x2", "3x1"]


@pytest.mark.slow
def test_no_accepted_rules_loop_on_a_larger_table():
    """Bids that led into a loop would be missing from the automaton."""
    names = ["wild", "raises", "wild_bids", "open_on_wild", "enter_wild_extra", "leave_wild_extra"]
    refused = 0
    for values in itertools.product(*(CHOICES[name] for name in names)):
        try:
            rules = Rules(**dict(zip(names, values, strict=True)))
        except DudoError:
            refused += 1
            continue
        bidding = bidding_of(Game((5, 4), rules, faces=8))
        for standing, following in zip(bidding.standings, bidding.next_state, strict=True):
            lowest = [bidding.raising.demand(standing, face).lowest or 10 for face in range(1, 9)]
            assert (following >= 0).sum() == sum(max(0, 10 - quantity) for quantity in lowest)
    assert refused


@pytest.mark.parametrize("faces", [2, 5, 20])
def test_the_highest_face_is_wild_whatever_the_die(faces):
    game = Game((1, 1), Rules(wild="highest"), faces)
    assert f"1x{faces}" not in game.legal_moves()
    assert deal_of(game, 0).matches[0].tolist() == [1] + [0] * (faces - 2) + [1]


def test_a_stored_game_comes_back():
    game = Game((1, 3, 2), Rules.preset("perudo", wild="highest", starting_dice=3), faces=8, palifico=True)
    assert game_from_dict(json.loads(json.dumps(game.to_dict()))) == game


@pytest.mark.parametrize("field", CHOICES)
def test_every_field_changes_the_explanation(field):
    base = {"wild_bids_must_rise": True, "calza": True, "palifico": True, "calza_needs_half": True}
    choices = CHOICES[field][:3]
    texts = {str(explain_rules(Rules(**(base | {field: choice})))) for choice in choices}
    assert len(texts) == len(choices)


def test_the_command_lists_the_presets(capsys):
    assert main(["rules"]) == 0
    shown = capsys.readouterr().out
    assert shown.startswith("The dudo rules")
    assert all(f"\n  {name} " in shown for name in PRESETS)


def test_the_command_explains_one_preset(capsys):
    assert main(["rules", "pacos"]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "Neither may go down" in shown
    assert "After 5x4 you may bid 3x1, 5x5, 5x6, 6x4," in shown


@pytest.mark.parametrize("preset", PRESETS)
def test_the_command_writes_a_file_that_reads_back(preset, tmp_path, capsys):
    assert main(["rules", "--rules", preset, "--toml"]) == 0
    path = tmp_path / "rules.toml"
    path.write_text(capsys.readouterr().out)
    assert main(["rules", str(path), "--faces", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["name"] == preset


def test_the_command_refuses_an_unknown_preset(capsys):
    assert main(["rules", "poker"]) == 2
    assert "choose from dudo, pacos" in capsys.readouterr().err
