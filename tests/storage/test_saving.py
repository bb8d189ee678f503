"""Solutions and matches load as they were saved, and a file that would mislead the kernels does not load."""

import subprocess
import sys

import numpy as np
import pytest

import dudo
from dudo import DudoError, Game
from dudo._cli.main import main
from dudo._load import load_lazily
from dudo._match.match import round_solution
from dudo._policy.check import check_policy_tree
from dudo._storage import archive, cache
from dudo._storage.archive import read_archive, write_archive


@pytest.fixture(scope="module")
def solution():
    return dudo.solve(Game((2, 2), "pacos", faces=3), iterations=40, tree="grown")


@pytest.fixture(scope="module")
def match():
    return dudo.solve_match(Game((2, 1, 1), "perudo", faces=2), iterations=5)


@pytest.mark.parametrize("load", [dudo.load, load_lazily])
def test_a_solution_loads_from_its_file_or_folder(solution, tmp_path, load):
    solution.save(tmp_path / "solution.npz")
    for loaded in load(tmp_path), load(str(tmp_path / "solution.npz")):
        assert (loaded.game, loaded.bounds, loaded.settings) == (solution.game, solution.bounds, solution.settings)
        assert dudo.evaluate(loaded.game, loaded.strategy).exploitability == pytest.approx(solution.exploitability)


@pytest.mark.parametrize("load", [dudo.load, load_lazily])
def test_a_match_loads_as_it_was_and_can_be_saved_over_itself(match, tmp_path, load):
    match.save(tmp_path / "match.npz")
    before = (tmp_path / "match.npz").read_bytes()
    loaded = load(tmp_path)
    loaded.save(tmp_path / "match.npz")
    assert (tmp_path / "match.npz").read_bytes() == before
    for name in ["game", "tables", "largest_gain", "converged", "stopped", "seconds", "residual", "stand_in"]:
        assert getattr(loaded, name) == getattr(match, name)
    assert loaded.version == dudo.__version__
    assert loaded.win_bounds((2, 1)) == match.win_bounds((2, 1))
    assert loaded.win((1, 1, 1), palifico=True) == match.win((1, 1, 1), palifico=True)
    for dice in match.tables:
        np.testing.assert_array_equal(*(one.strategy(dice).table().probabilities for one in (loaded, match)))


@pytest.mark.slow
def test_a_look_up_in_a_saved_match_needs_no_numba(match, tmp_path):
    match.save(tmp_path / "match.npz")
    code = "import dudo, sys; dudo.load(sys.argv[1]).strategy((2, 1)).table(); assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path], check=True)


@pytest.mark.parametrize(
    ("dice", "rules", "tree"),
    [
        ((1, 1), "dudo", "complete"),
        ((3, 3), "pacos", "grown"),
        ((4, 4), "bluff", "grown"),
        ((3, 2, 3), "perudo", "grown"),
    ],
)
def test_the_solvers_own_plans_pass_the_check(tmp_path, dice, rules, tree):
    solved = dudo.solve(Game(dice, rules, faces=4), iterations=40, tree=tree)
    solved.save(tmp_path / "any name")
    assert dudo.load(tmp_path / "any name").exploitability == solved.exploitability


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda policy: {"child": changed(policy.child, 0, len(policy.row))}, "children that exist"),
        (lambda policy: {"child": changed(policy.child, 0, 0)}, "own turns only"),
        (lambda policy: {"child": changed(policy.child, policy.first[policy.child[0]], 0)}, "legal moves|own turns"),
        (lambda policy: {"child": policy.child[:-1]}, "matching lengths"),
        (lambda policy: {"move": changed(policy.move, 0, 10**6)}, "moves that exist"),
        (lambda policy: {"move": changed(policy.move, 0, 12)}, "legal moves"),  # Opening with a call.
        (lambda policy: {"move": changed(policy.move, 0, policy.move[1])}, "no move twice"),
        (lambda policy: {"first": changed(policy.first, 1, -5)}, "edges in order"),
        (lambda policy: {"first": policy.first.astype(float)}, "32-bit"),
        (lambda policy: {"row": changed(policy.row, 0, len(policy.weights))}, "weights for its moves"),
        (lambda policy: {"row": changed(policy.row, 0, -1)}, "own turns only"),
        (lambda policy: {"mass": changed(policy.mass, 0, np.nan)}, "masses"),
        (lambda policy: {"weights": policy.weights[:, :2]}, "a column for each hand"),
        (lambda policy: {"weights": changed(policy.weights, (policy.row[0], 0), np.nan)}, "weights from 0 up"),
        (lambda policy: {"weights": changed(policy.weights, (slice(None), 1), 0)}, "a move for each hand"),
    ],
)
def test_a_spoiled_plan_is_refused(solution, spoil, message):
    policy = solution.strategy._policies[0]
    with pytest.raises(ValueError, match=message):
        check_policy_tree(solution.game, 0, policy._replace(**spoil(policy)))


@pytest.mark.parametrize("load", [dudo.load, load_lazily])
def test_a_well_formed_file_with_bad_content_is_refused(solution, match, tmp_path, load):
    path = tmp_path / "saved.npz"
    solution.save(path)
    kind, meta, arrays = read_archive(path)
    child = next(name for name in arrays if "child" in name)
    for spoiled in [(meta, arrays | {child: changed(arrays[child], 0, 10**9)}), ({}, arrays), (meta, {})]:
        write_archive(path, kind, *spoiled)
        with pytest.raises(DudoError, match="damaged"):
            load(path)

    match.save(path)
    kind, meta, arrays = read_archive(path)
    for spoiled in [(meta, arrays | {"2v1": arrays["1v2"]}), (meta | {"states": []}, arrays), (meta, {})]:
        write_archive(path, kind, *spoiled)
        with pytest.raises(DudoError, match="damaged"):
            load(path)


@pytest.mark.parametrize(
    "command", ["advise --dice 2,2 --rules pacos --faces 3 --hand 1,2", "table", "explore --out page.html", "sheet"]
)
def test_every_command_refuses_a_flipped_bit(solution, tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(archive, "_MAP_FROM_BYTES", 0)
    solution.save("solution.npz")
    flip_a_weight(tmp_path / "solution.npz", solution)
    assert main([*command.split(), "--from", "."]) == 2
    assert capsys.readouterr().err == "dudo: solution.npz is damaged or cut short\n"


def flip_a_weight(path, solution):
    content = bytearray(path.read_bytes())
    weights = solution.strategy._policies[0].weights.tobytes()
    content[content.index(weights) + len(weights) - 4] ^= 1
    path.write_bytes(content)


def test_a_large_file_is_checked_once_and_again_when_it_changes(match, tmp_path, monkeypatch):
    path, checks = tmp_path / "match.npz", []
    monkeypatch.setattr(cache, "_ALWAYS_CHECK_BYTES", 0)
    monkeypatch.setattr(archive, "_MAP_FROM_BYTES", 0)
    monkeypatch.setattr("dudo._storage.solution.check_policy_tree", lambda *_: checks.append(None))
    match.save(path)
    load_lazily(path)
    first = len(checks)
    assert load_lazily(path).tables == match.tables and len(checks) == first > 0
    flip_a_weight(path, round_solution(match, (2, 1)))
    for _ in range(2):
        with pytest.raises(DudoError, match="damaged"):
            load_lazily(path)


def test_what_is_no_result_is_refused(solution, match, tmp_path):
    with pytest.raises(DudoError, match="holds no solution"):
        dudo.load(tmp_path)
    with pytest.raises(DudoError, match="expected the path"):
        dudo.load(3)
    write_archive(tmp_path / "other.npz", "checkpoint", {}, {})
    with pytest.raises(DudoError, match="holds a checkpoint, not a solution or a match"):
        dudo.load(tmp_path / "other.npz")
    solution.save(tmp_path / "solution.npz")
    match.save(tmp_path / "match.npz")
    with pytest.raises(DudoError, match="both a round and a match"):
        dudo.load(tmp_path)
