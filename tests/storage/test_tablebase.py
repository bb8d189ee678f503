"""The shipped tables: every figure is measured again, and a table that is absent or damaged never answers."""

import functools
import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dudo
import reference
from dudo._cli.main import main
from dudo._game.game import round_key
from dudo._match.shipped import list_tables
from dudo._storage import tablebase
from dudo._storage.archive import read_archive, write_archive

ROOT = Path(__file__).parents[2]
BUILDER = runpy.run_path(str(ROOT / "scripts" / "build_tablebase.py"))


def listed(capsys, *options):
    assert main(["tablebase", "--json", *options]) == 0
    return {(table["rules"], *table["dice"]): table for table in json.loads(capsys.readouterr().out)["tables"]}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """In place of the package's own, with only its smallest tables."""
    (tmp_path / "tables").mkdir()
    for name in "dudo-1v1.npz", "pacos-1v1.npz":
        shutil.copy(tablebase.FOLDER / name, tmp_path / "tables")
    monkeypatch.setattr(tablebase, "FOLDER", tmp_path / "tables")
    monkeypatch.setattr(tablebase, "_kept_table", tablebase.read_table)
    return tmp_path / "tables"


@pytest.mark.slow
@pytest.mark.parametrize("rules", tablebase.RULES)
def test_exact_best_responses_confirm_every_table(rules, capsys):
    tables = listed(capsys, "--rules", rules, "--verify")
    assert list(tables) == [(rules, opener, other) for opener in range(1, 6) for other in range(1, 6)]


def test_the_tables_meet_their_targets(capsys):
    tables = listed(capsys)
    missed = {
        key: table["exploitability"]
        for key, table in tables.items()
        if table["exploitability"] > BUILDER["target_of"](dudo.Game(table["dice"], table["rules"]))
    }
    assert (len(tables), missed) == (50, {})
    assert max(table["match_bounds"][1] - table["match_bounds"][0] for table in tables.values()) <= 0.003
    assert sum(path.stat().st_size for path in tablebase.FOLDER.iterdir()) <= 25_000_000


@pytest.mark.slow
@pytest.mark.parametrize("rules", tablebase.RULES)
@pytest.mark.parametrize("dice", [(1, 1), (1, 2), (2, 1)])
def test_the_reference_confirms_the_small_tables(rules, dice):
    solution = dudo.tablebase(dudo.Game(dice, rules))
    verdict = reference.judge(reference.Round(dice, rules), solution.strategy)
    assert solution.values == pytest.approx(verdict.values, abs=1e-9)
    assert solution.gains == pytest.approx(verdict.gains, abs=1e-9)


@pytest.mark.parametrize(("rules", "next_opener"), [("dudo", "loser"), ("pacos", "loser"), ("dudo", "winner")])
def test_the_match_follows_from_the_rounds(rules, next_opener):
    tables = {table.dice: table for table in list_tables(dudo.Rules.preset(rules, next_opener=next_opener))}

    @functools.cache
    def chance(mine, theirs, i_open, mood):
        """Of winning the match, if each round is worth the least that its bounds allow, its value, or the most."""
        if not mine or not theirs:
            return float(mine > 0)
        table = tables[(mine, theirs) if i_open else (theirs, mine)]
        low, value, high = table.bounds[0], table.value, table.bounds[1]
        won = (1 + ((low, value, high) if i_open else (-high, -value, -low))[mood]) / 2
        winner_opens = next_opener == "winner"
        after_win, after_loss = (
            chance(mine, theirs - 1, winner_opens, mood),
            chance(mine - 1, theirs, not winner_opens, mood),
        )
        return won * after_win + (1 - won) * after_loss

    for dice, table in tables.items():
        low, win, high = (chance(*dice, True, mood) for mood in range(3))
        assert (*table.match_bounds, table.match_win) == pytest.approx((low, high, win), abs=1e-12)


def test_a_table_is_measured_from_its_trees_with_no_query():
    table = dudo.tablebase(dudo.Game((2, 2), "pacos"))
    report = dudo.evaluate(table.game, table)
    assert report.queries == 0 and report.gains == pytest.approx(table.gains, abs=1e-9)


def test_rules_with_the_same_round_share_a_table():
    game = dudo.Game((2, 1), "perudo")
    solution = dudo.tablebase(game)
    assert solution.game == solution.strategy.game == game
    assert solution.gains == dudo.tablebase(dudo.Game((2, 1))).gains != dudo.tablebase(dudo.Game((2, 1), "pacos")).gains
    assert dudo.tablebase(game) is solution
    assert round_key(dudo.Game((2, 2, 2), "perudo")) != round_key(dudo.Game((2, 2, 2)))


@pytest.mark.parametrize(
    "game",
    [
        dudo.Game((6, 1)),
        dudo.Game((1, 1, 1)),
        dudo.Game((2, 2), faces=5),
        dudo.Game((2, 2), "openspiel"),
        dudo.Game((1, 2), dudo.Rules.preset("perudo", palifico_with_two=True), palifico=True),
        *(dudo.Game((3, 2), dudo.Rules(**house)) for house in [{"loss": "difference"}, {"least_opening": 2}]),
        dudo.Game((3, 2), dudo.Rules(calza=True, calza_with_two=True)),
        dudo.Game((3, 2), dudo.Rules(wild_until_bid=True)),
    ],
)
def test_another_round_is_refused_with_what_is_covered(game):
    assert not tablebase.covers(game)
    with pytest.raises(dudo.DudoError, match=r"not covered: .*two players with 1 to 5.*`dudo solve`"):
        dudo.tablebase(game)


def test_the_command_says_what_it_lacks(capsys):
    assert main(["tablebase", "--rules", "openspiel"]) == 2
    assert "openspiel rules are not covered" in capsys.readouterr().err
    tables = list_tables(dudo.Rules.preset("perudo", palifico_with_two=True))
    # Whoever drops to one die opens a palifico round, which is not covered.
    assert (len(tables), [table.dice for table in tables if table.match_bounds]) == (25, [(1, 1)])
    with pytest.raises(dudo.DudoError, match=r"expected a dudo\.Game"):
        dudo.tablebase((5, 5))


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda path: path.write_bytes(path.read_bytes()[:-100]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"\xfd7zXZ", b"\xfd7zXY", 1)),
        lambda path: shutil.copy(path.with_name("pacos-1v1.npz"), path),
    ],
)
def test_a_damaged_table_is_named_and_never_answers(folder, damage):
    damage(folder / "dudo-1v1.npz")
    with pytest.raises(dudo.DudoError, match=r"dudo-1v1\.npz.*reinstall"):
        dudo.tablebase(dudo.Game((1, 1)))


def test_verifying_catches_a_false_figure(folder, capsys):
    kind, meta, arrays = read_archive(folder / "dudo-1v1.npz")
    write_archive(folder / "dudo-1v1.npz", kind, meta | {"exploitability": meta["exploitability"] - 1e-8}, arrays)
    assert main(["tablebase", "--verify"]) == 2
    assert "dudo-1v1.npz states" in capsys.readouterr().err


@pytest.mark.slow
def test_looking_up_needs_no_numba_and_unpacks_only_the_main_lines():
    script = """
import sys, dudo
from dudo._cli.main import main
from dudo._storage.compact import PackedPolicy
PackedPolicy.whole = None
assert main(["tablebase", "--rules", "pacos"]) == 0
from dudo._policy.solution import solution_spot
assert solution_spot(dudo.tablebase(dudo.Game((5, 5))), ()).values.shape[0] == 252
assert "numba" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "pacos    5,5" in done.stdout


@pytest.mark.slow
def test_the_builder_resumes_packs_and_keeps_the_better_table(folder, tmp_path, capsys):
    def build(*options):
        return BUILDER["main"](["pacos-1v1", "--work", str(tmp_path / "work"), "--threads", "1", *options])

    game, table = dudo.Game((1, 1), "pacos"), folder / "pacos-1v1.npz"
    shipped = table.read_bytes()
    build("--seconds", "1e-9")
    assert table.read_bytes() == shipped
    table.unlink()
    assert build("--seconds", "0") == 1
    assert "MISSES" in capsys.readouterr().out
    rough = dudo.tablebase(game)
    assert build() == 0
    built = dudo.tablebase(game)
    assert built.exploitability <= 5e-5 < rough.exploitability
    assert built.curve.seconds[0] == rough.curve.seconds[0]


@pytest.mark.slow
def test_the_results_page_is_of_these_tables():
    writer = runpy.run_path(str(ROOT / "docs" / "write_results.py"))
    figures, page = writer["read_figures"](), writer["PAGE"].read_text(encoding="utf-8")
    assert writer["who_is_ahead"](figures) in page, "run make results"
    assert writer["differences"](figures) in page, "run make results"
