"""A solve can begin from a strategy, and a duel keeps each seat's best strategy apart."""

import pytest

import dudo
from dudo._cli.main import main
from dudo._engine.growth.low_bids import coarser_low_bids, low_bid_levels
from dudo._solve.driver import Driver
from dudo._solve.restarts import RestartSchedule
from dudo._solve.setup import choose_setup
from dudo._solve.subgame import Subgame


@pytest.mark.parametrize(
    ("game", "method"),
    [
        (dudo.Game((3, 2)), {}),
        (dudo.Game((2, 2), "pacos"), {}),
        (dudo.Game((1, 1, 1), faces=4), {}),
        (dudo.Game((1, 1), faces=4), {"algorithm": "pcfr+"}),
        (dudo.Game((1, 1), "pacos", faces=4), {"algorithm": "cfr"}),
    ],
)
def test_the_first_iteration_is_close_to_the_strategy_and_the_result_is_no_worse(game, method):
    start = dudo.solve(game, iterations=150, **method)
    cold, warm = (dudo.solve(game, iterations=1, warm_start=each, **method) for each in (None, start))
    assert warm.curve.exploitability[-1] < cold.exploitability / 4
    assert warm.exploitability <= start.exploitability + 1e-12
    assert dudo.evaluate(game, warm.strategy).exploitability == pytest.approx(warm.exploitability, abs=1e-9)


@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_it_goes_on_from_a_compact_file_whatever_the_threads(rules, tmp_path):
    game = dudo.Game((2, 1), rules)
    start = dudo.solve(game, iterations=60)
    start.save(tmp_path / "start.npz", compact=True)
    one, two = (dudo.solve(game, iterations=300, warm_start=tmp_path / "start.npz", threads=n) for n in (1, 2))
    assert one.exploitability == two.exploitability < start.exploitability / 3


def test_a_strategy_that_meets_the_target_needs_no_iteration():
    game = dudo.Game((2, 2))
    solution = dudo.solve(game, target=1e-3, warm_start=dudo.tablebase(dudo.Game((2, 2), "perudo")))
    assert solution.converged and solution.iterations == 0
    assert solution.exploitability == pytest.approx(dudo.tablebase(game).exploitability, abs=1e-8)


def test_a_strategy_larger_than_the_budget_is_still_kept():
    start = dudo.tablebase(dudo.Game((3, 3)))
    solution = dudo.solve(start.game, iterations=20, memory="5MB", warm_start=start)
    assert solution.settings["memory_reached"] and solution.exploitability <= start.exploitability + 1e-8


def test_a_warm_solve_resumes_as_if_it_had_not_stopped(tmp_path):
    start = dudo.solve(dudo.Game((2, 2)), iterations=60)
    dudo.solve(start.game, iterations=40, measure_at=[40], warm_start=start, resume=tmp_path)
    resumed, whole = (
        dudo.solve(start.game, iterations=200, measure_at=[40], warm_start=start, resume=each)
        for each in (tmp_path, None)
    )
    assert resumed.exploitability == whole.exploitability < start.exploitability


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (dudo.Game((2, 1)), {}, "other dice"),
        (dudo.Game((1, 1), faces=5), {}, "other faces"),
        (dudo.Game((1, 1), "pacos"), {}, "other rules"),
        (dudo.Game((1, 1)), {"start": "1x2"}, "whole round"),
        (dudo.Game((1, 1)), {"warm_start": 3}, "not a int"),
    ],
)
def test_a_warm_start_that_does_not_fit_is_refused(game, options, message):
    with pytest.raises(dudo.DudoError, match=message):
        dudo.solve(game, iterations=1, **{"warm_start": dudo.tablebase(dudo.Game((1, 1)))} | options)


@pytest.mark.slow
def test_the_command_takes_its_game_from_the_warm_start(tmp_path):
    start = dudo.solve(dudo.Game((1, 1), "pacos", 4), iterations=50)
    start.save(tmp_path / "start.npz")
    assert (
        main(["solve", "--warm-start", f"{tmp_path}/start.npz", "--iterations", "1", "--out", f"{tmp_path}/out"]) == 0
    )
    assert dudo.load(tmp_path / "out").exploitability <= start.exploitability


def test_a_duel_joins_the_best_strategy_of_each_seat():
    game = dudo.Game((2, 2))
    solution = dudo.solve(game, iterations=45, measure_at=range(1, 45))
    solver, responses = dudo.Solver(game), []
    for _ in range(45):
        solver.step()
        responses.append(solver._driver.measure().responses)
    assert solution.exploitability == pytest.approx(sum(map(min, zip(*responses, strict=True))) / 2)
    assert dudo.evaluate(game, solution.strategy).exploitability == pytest.approx(solution.exploitability)


@pytest.mark.slow
def test_a_stalled_duel_goes_on_from_its_best_strategy_with_fewer_low_bids(monkeypatch):
    monkeypatch.setattr(RestartSchedule, "after_check", lambda self, *_: RestartSchedule(self.attempt + 1))
    game = dudo.Game((5, 5))
    driver = Driver(Subgame(game), choose_setup(game))
    driver.step(200)
    before, low = driver.measure().exploitability, driver.state.trainers[0].tree.low.sum()
    driver.step(1)
    assert driver.state.trainers[0].tree.low.sum() < low
    assert driver.measure().exploitability < 2 * before


@pytest.mark.slow
def test_a_checkpoint_from_before_the_coarser_low_bids_keeps_its_own():
    game = dudo.Game((5, 5))
    assert coarser_low_bids(game)[0].sum() == low_bid_levels(game)[0].sum() + 2
    old, resumed = (Driver(Subgame(game), choose_setup(game)) for _ in range(2))
    old._follow(RestartSchedule(attempt=1))
    old.step(40)
    meta, arrays = old.snapshot()
    resumed.restore(meta | {"tree_format": 2, "steering": meta["steering"] | {"attempt": 0}}, arrays)
    for driver in old, resumed:
        driver.step(40)
    assert resumed.measure().exploitability == old.measure().exploitability


def test_a_solver_gives_a_solution_and_goes_on_unchanged():
    game = dudo.Game((2, 1), "pacos")
    solver = dudo.Solver(game)
    solver.step(30)
    solution = solver.solution()
    assert (solution.iterations, solution.exploitability) == (30, solver.exploitability)
    solver.step(30)
    assert solver.exploitability == dudo.solve(game, iterations=60, measure_at=[]).exploitability


def test_a_slow_doubling_frees_the_low_bids_of_the_opener_alone():
    game = dudo.Game((5, 5))
    driver = Driver(Subgame(game), choose_setup(game))
    driver.step(30)
    before, low = driver.state.measure(30), driver.state.trainers[1].tree.low.copy()
    driver._follow(RestartSchedule(nudges=1))
    opener, other = (trainer.tree for trainer in driver.state.trainers)
    assert opener.low.sum() == low.sum() - 2 and (other.low == low).all()
    assert driver.state.measure(30).responses == before.responses
    driver.state.explore_openings(least_lag=1.0)
    assert opener.opening_tremble.nonzero()[0].tolist() == [13, 14]  # 3x2 and 3x3
