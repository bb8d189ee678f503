"""Files written by each release open whole, give the figures that they gave then, and resume."""

import csv
import json
from pathlib import Path

import observe
import pytest
from observe import ITERATIONS, RESUMED_ITERATIONS, SAVED_MATCHES, SAVED_ROUNDS

import dudo

pytestmark = pytest.mark.usefixtures("in_release_files")


def same(figures, tolerance=1e-9):
    return pytest.approx(figures, abs=tolerance, rel=0)


@pytest.mark.parametrize("name", SAVED_ROUNDS)
def test_a_solution_opens_whole_and_survives_saving_again(name, seen):
    then = seen["rounds"][name]
    dudo.load(f"{name}.npz").save("again.npz")
    for solution in map(dudo.load, (f"{name}.npz", "again.npz")):
        assert solution.game == dudo.Game(**SAVED_ROUNDS[name][0])
        assert (solution.iterations, solution.stopped) == (ITERATIONS, "iterations")
        assert then["settings"].items() <= solution.settings.items()
        assert solution.curve.exploitability.tolist() == then["curve"]
        assert observe.play(solution.strategy) == same(then["play"])
        assert observe.figures(solution) == same(then["figures"])
        assert observe.figures(dudo.evaluate(solution.game, solution.strategy)) == same(then["figures"])


@pytest.mark.parametrize("name", SAVED_ROUNDS)
def test_a_strategy_csv_gives_its_figures(name, seen):
    report = dudo.evaluate(dudo.Game(**SAVED_ROUNDS[name][0]), f"{name}.csv")
    assert observe.figures(report) == same(seen["rounds"][name]["figures"], 1e-6)


@pytest.mark.parametrize("name", SAVED_ROUNDS)
def test_a_strategy_is_written_as_it_was(name):
    def rows(path):
        header, *body = csv.reader(Path(path).read_text(encoding="utf-8-sig").splitlines())
        return header, {tuple(row[:-1]): float(row[-1]) for row in body}

    for path in ("now.csv", "now.json"):
        dudo.write_strategy(dudo.load(f"{name}.npz").strategy, path)
    header, chances = rows(f"{name}.csv")
    assert rows("now.csv") == (header, same(chances))
    then, now = (json.loads(Path(path).read_text(encoding="utf-8")) for path in (f"{name}.json", "now.json"))
    assert observe.key_types(then).items() <= observe.key_types(now).items()
    for before, after in zip(then["decisions"], now["decisions"], strict=True):
        assert before.items() <= after.items()


@pytest.mark.parametrize("name", SAVED_ROUNDS)
def test_a_checkpoint_resumes(name, seen):
    then = seen["rounds"][name]
    solution = observe.solve(SAVED_ROUNDS[name], RESUMED_ITERATIONS, resume=f"{name}-checkpoint.npz")
    assert solution.iterations == RESUMED_ITERATIONS
    assert solution.curve.exploitability[: len(then["curve"])].tolist() == then["curve"]
    assert solution.exploitability < then["figures"][-1]
    assert observe.figures(dudo.evaluate(solution.game, solution.strategy)) == same(observe.figures(solution))


@pytest.mark.parametrize("name", SAVED_MATCHES)
def test_a_match_opens_whole_and_survives_saving_again(name, seen):
    then = seen["matches"][name]
    dudo.load(f"{name}.npz").save("again.npz")
    for match in map(dudo.load, (f"{name}.npz", "again.npz")):
        assert match.game == dudo.Game(**SAVED_MATCHES[name])
        assert observe.match_figures(match) == then["figures"]
        assert match.largest_gain == then["largest_gain"]
        assert observe.play(match.strategy(match.game.dice)) == same(then["play"])


@pytest.mark.parametrize("name", SAVED_MATCHES)
@pytest.mark.slow
def test_a_match_checkpoint_resumes(name, seen):
    game, then = dudo.Game(**SAVED_MATCHES[name]), seen["matches"][name]
    # One iteration from scratch comes nowhere near the stored rounds.
    kept = dudo.solve_match(game, iterations=1, resume=f"{name}-checkpoint")
    assert observe.match_figures(kept) == {dice: same(figures) for dice, figures in then["figures"].items()}
    tighter = dudo.solve_match(game, iterations=10 * ITERATIONS, resume=f"{name}-checkpoint")
    assert tighter.largest_gain < then["largest_gain"]


@pytest.mark.parametrize("name", ["house.toml", "perudo.toml"])
def test_house_rules_mean_what_they_meant(name, seen):
    fields = {field: value for field, value in seen["rules"][name].items() if field != "version"}
    assert dudo.Game((2, 2), name).rules == dudo.Rules(**fields)


@pytest.mark.parametrize("release", ["0.2.0"], indirect=True)
def test_notes_are_read_as_they_were(seen):
    assert {name: observe.reading(name) for name in seen["notes"]} == seen["notes"]
