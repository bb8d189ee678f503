"""Compact solution files: their figures are true, they unpack the same everywhere, and damage is refused."""

import functools
import pickle
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dudo
import reference
from dudo._evaluate.exact import ExactEvaluation
from dudo._policy.solution import solution_spot
from dudo._storage.archive import read_archive, write_archive
from dudo._storage.compact import NEW_CHILD, NO_CHILD, Level, NumberReader, PackedPolicy, compress, pack_policy
from small_games import game_of, rounds


@functools.cache
def solved(rules="dudo"):
    """Large enough for low bids to share an answer."""
    return dudo.solve(dudo.Game((3, 2), rules), iterations=60, tree="grown")


@pytest.fixture(scope="module")
def small_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("compact") / "small.npz"
    dudo.solve(dudo.Game((1, 1), faces=3), iterations=50).save(path, compact=True)
    return path


def compacted(solution, folder):
    solution.save(folder / "compact.npz", compact=True)
    return dudo.load(folder / "compact.npz")


@pytest.mark.slow
@settings(max_examples=15)
@given(rounds(), st.sampled_from(["complete", "grown"]), st.integers(1, 200))
def test_the_figures_are_the_references_for_the_rounded_strategy(tmp_path_factory, round_, tree, iterations):
    solution = dudo.solve(game_of(round_), tree=tree, iterations=iterations)
    loaded = compacted(solution, tmp_path_factory.mktemp("compact"))
    verdict = reference.judge(round_, loaded.strategy)
    assert loaded.values == pytest.approx(verdict.values, abs=1e-9)
    assert loaded.gains == pytest.approx(verdict.gains, abs=1e-9)
    assert verdict.exploitability <= max(1.03 * solution.exploitability, solution.exploitability + 1e-6) + 1e-9
    assert (loaded.game, loaded.iterations) == (solution.game, solution.iterations)
    assert loaded.settings["before_rounding"] == solution.exploitability


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_a_duel_packs_small_and_its_moves_are_priced_by_best_play(rules, tmp_path):
    solved(rules).save(tmp_path / "full.npz")
    loaded = compacted(solved(rules), tmp_path)
    assert 10 * (tmp_path / "compact.npz").stat().st_size < (tmp_path / "full.npz").stat().st_size
    exact = ExactEvaluation(loaded.strategy, None)
    for history, table, chance in loaded.decisions(0.02):
        spot, ranges = solution_spot(loaded, history), loaded.strategy.ranges(history)
        columns = [spot.moves.index(move) for move in table.moves]
        assert spot.probabilities[:, columns] == pytest.approx(table.probabilities, abs=1e-12)
        assert np.abs(np.concatenate(spot.beliefs) - np.concatenate(ranges)).max() < 0.005
        reach = exact.reach(history)
        assert reach[0].sum() * reach[1].sum() == pytest.approx(chance, rel=1e-5)
        ids, best = loaded.game._bidding.ids, exact.move_values(history)
        wanted = np.transpose([best[ids[move]] for move in spot.moves]) / reach[1 - spot.seat].sum()
        assert spot.values == pytest.approx(wanted, abs=0.02)
        assert spot.wins == pytest.approx((1 + wanted) / 2, abs=0.01)


def test_three_players_keep_the_solves_values_and_chances(tmp_path):
    solution = dudo.solve(dudo.Game((2, 1, 1), "perudo", faces=3), iterations=100)
    loaded = compacted(solution, tmp_path)
    for history, _, _ in solution.decisions(0.05):
        before, after = solution_spot(solution, history), solution_spot(loaded, history)
        columns = [before.moves.index(move) for move in after.moves]
        assert after.values == pytest.approx(before.values[:, columns], abs=0.02)
        assert after.wins == pytest.approx(before.wins[:, columns], abs=0.02)
        assert after.chance == pytest.approx(before.chance, rel=1e-3)


def test_an_exact_solution_loses_its_fractions_and_little_else(tmp_path):
    loaded = compacted(dudo.solve(dudo.Game((1, 1), faces=3), exact=True), tmp_path)
    assert (loaded.exact_value, loaded.stopped) == (None, "rounding")
    assert loaded.exploitability <= 1e-6


@pytest.mark.slow
def test_it_can_be_saved_either_way_again_and_pickled(tmp_path):
    solved().save(tmp_path / "first.npz", compact=True)
    loaded = compacted(solved(), tmp_path)
    assert (tmp_path / "first.npz").read_bytes() == (tmp_path / "compact.npz").read_bytes()
    loaded.save(tmp_path / "full.npz")
    for other in dudo.load(tmp_path / "full.npz"), pickle.loads(pickle.dumps(loaded)):
        assert dudo.evaluate(other.game, other.strategy).gains == pytest.approx(loaded.gains, abs=1e-12)
        assert np.array_equal(solution_spot(other, ()).values, solution_spot(loaded, ()).values)
    assert compacted(loaded, tmp_path).exploitability <= 1.03 * loaded.exploitability


def test_lots_unpack_to_these_very_weights():
    """Hands 1 and 2 open in four lots each. After 1x1 1x2, hand 1 has three lots and hand 2 has none."""
    nothing = np.zeros(0)
    levels = [
        Level([2], [0, 1], [NEW_CHILD, NO_CHILD], [True], [[3, 0], [1, 4]]),
        Level([1], [1], [NEW_CHILD], nothing, nothing),
        Level([2], [4, 2], [NO_CHILD, NO_CHILD], [False], [[1, 0], [2, 0]]),
    ]
    parts, layout = pack_policy([Level(*map(np.array, level)) for level in levels], scale=8)
    policy = PackedPolicy(dudo.Game((1, 1), "plain", 2), 0, parts, layout).whole()
    assert policy.weights[:, :2].tolist() == [[0.375, 0], [0.125, 0.5], [0.125, 2.0**-80], [0.25, 0]]
    assert policy.child.tolist() == [1, -1, 2, -1, -1]
    assert policy.mass.tolist() == [0.375, 0.625, 0.375, 0.125, 0.25]


@given(st.lists(st.lists(st.sampled_from([0, 1, 254, 255, 256, 2**31 - 1]))))
def test_numbers_come_back_as_they_were(parts):
    reader = NumberReader(compress(map(np.array, parts)), sum(map(len, parts)))
    assert [reader.read(len(part)).tolist() for part in parts] == parts
    with pytest.raises(ValueError, match="too few"):
        reader.read(1)


def test_only_a_whole_round_is_packed(tmp_path):
    solution = dudo.solve(dudo.Game((1, 1), faces=3), iterations=5, start=["1x2"])
    with pytest.raises(dudo.DudoError, match="a compact file needs a solution of the whole round"):
        solution.save(tmp_path / "part.npz", compact=True)
    with pytest.raises(dudo.DudoError, match="compact must be True or False"):
        solution.save(tmp_path / "part.npz", compact="no")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_changed_byte_is_refused_or_changes_nothing(small_file, tmp_path):
    content, path, refused = small_file.read_bytes(), tmp_path / "changed.npz", 0
    rows = dudo.load(small_file).rows()
    for place in range(0, len(content), 41):
        path.write_bytes(content[:place] + bytes([content[place] ^ 0x10]) + content[place + 1 :])
        try:
            assert dudo.load(path).rows() == rows
        except dudo.DudoError as error:
            assert "changed.npz" in str(error)
            refused += 1
    assert refused > len(content) / 41 / 2


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda meta, _: meta.update(packing=2), "packed by a newer dudo"),
        (lambda meta, _: meta["seats"][0]["layout"].update(rows=10**10), "would unpack to 320,000 MB, but the memory"),
        (lambda meta, _: meta["seats"][1].update(value_rows=10**10), "would unpack to"),
        (lambda meta, _: meta["seats"][0]["layout"].update(rows=1), "damaged"),
        (lambda meta, _: meta["seats"][0]["layout"].update(nodes=-(10**12)), "damaged"),
        (lambda meta, _: meta["seats"][1].update(value_rows=1), "damaged"),
        (lambda meta, _: meta["seats"].pop(), "damaged"),
        (lambda _, arrays: arrays.update(seat0_tree=arrays["seat1_tree"]), "damaged"),
        (lambda _, arrays: arrays.update(seat0_main=arrays["seat0_main"][:-20]), "damaged"),
        (lambda _, arrays: arrays.update(seat0_rest=compress([np.zeros(10**6)])), "damaged"),
    ],
)
def test_a_file_that_misstates_itself_is_refused(small_file, tmp_path, change, complaint):
    kind, meta, arrays = read_archive(small_file)
    change(meta, arrays)
    write_archive(tmp_path / "changed.npz", kind, meta, arrays)
    with pytest.raises(dudo.DudoError, match=complaint):
        dudo.load(tmp_path / "changed.npz")


@pytest.mark.parametrize(("platform", "is_mapped"), [("linux", True), ("win32", False)])
def test_windows_reads_a_file_that_others_map(tmp_path, monkeypatch, platform, is_mapped):
    write_archive(tmp_path / "large.npz", "test", {}, {"numbers": np.zeros(10**4)})
    monkeypatch.setattr(sys, "platform", platform)
    array = read_archive(tmp_path / "large.npz", lazy=True)[2]["numbers"]
    while isinstance(array.base, np.ndarray):
        array = array.base
    assert isinstance(array.base, memoryview) == is_mapped
