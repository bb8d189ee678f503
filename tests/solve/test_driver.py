"""What one driver guarantees: the best strategy is kept, and its whole state can be saved, copied and resumed."""

import copy
import math
import pickle
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

import dudo
from dudo._cli.main import main
from dudo._solve import limits
from dudo._solve.progress import Interrupt
from dudo._solve.restarts import RestartSchedule

SMALL = dudo.Game((1, 1), "openspiel", 4)
KEPT = 1.0


def test_a_restart_never_loses_the_best_strategy(monkeypatch):
    monkeypatch.setattr(RestartSchedule, "after_check", lambda self, *_: RestartSchedule(self.attempt + 1))
    game = dudo.Game((1, 1, 1), "openspiel", 3)
    before = dudo.solve(game, iterations=200, measure_at=[]).exploitability
    for measure_at in (None, [], [10, 203]):
        solution = dudo.solve(game, iterations=203, measure_at=measure_at)
        assert (solution.exploitability, solution.best_iteration) == (before, 200)
        assert solution.curve.exploitability[-1] > 10 * before
    solver = dudo.Solver(game)
    solver.step(203)
    assert (solver.exploitability, solver.average_iteration) == (before, 200)
    assert dudo.evaluate(game, solver.average).exploitability == pytest.approx(before)


def test_a_rule_reads_its_constants_afresh_in_each_solve(monkeypatch):
    def rule(regret, instant, t):
        return max(KEPT * regret + instant, 0.0)

    def solved_with(update):
        return dudo.solve(SMALL, iterations=200, algorithm=dudo.Algorithm(update=update, gamma=1)).exploitability

    monkeypatch.setitem(globals(), "KEPT", 0.5)
    assert solved_with(rule) == solved_with(lambda regret, instant, t: max(0.5 * regret + instant, 0.0)) > 0.1
    monkeypatch.setitem(globals(), "KEPT", 1.0)
    assert solved_with(rule) == pytest.approx(0.000675, abs=1e-6)


def nan_once(regret, instant, t):
    return math.nan if t == 3 else max(0.0, instant)


def raises(regret, instant, t):
    if t == 3:
        raise ValueError
    return instant


@pytest.mark.parametrize(("rule", "tree"), [(nan_once, "complete"), (raises, "grown")])
def test_a_rule_that_fails_is_named(rule, tree):
    with pytest.raises(dudo.DudoError, match=f"{rule.__name__}.*NaN"):
        dudo.solve(SMALL, iterations=9, measure_at=[], tree=tree, algorithm=dudo.Algorithm(update=rule))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda solver: pickle.loads(pickle.dumps(solver))])
@pytest.mark.parametrize("tree", ["complete", "grown"])
def test_a_copied_solver_is_independent(duplicate, tree):
    solver = dudo.Solver(SMALL, tree=tree)
    solver.step(50)
    twin, at_fifty = duplicate(solver), solver.exploitability
    twin.step(30)
    assert (solver.iterations, solver.exploitability) == (50, at_fifty)
    solver.step(30)
    assert twin.exploitability == solver.exploitability != at_fifty


def test_resuming_at_the_memory_budget_changes_nothing(tmp_path):
    game = dudo.Game((3, 3))
    assert dudo.solve(game, iterations=100, memory="5MB", resume=tmp_path).settings["memory_reached"]
    resumed, whole = (dudo.solve(game, iterations=200, memory="5MB", resume=each) for each in (tmp_path, None))
    assert resumed.exploitability == whole.exploitability
    assert set(resumed.curve.iterations) == {100, *whole.curve.iterations}


@pytest.mark.parametrize(("asked", "first"), [("grown", "grown"), ("auto", "complete")])
def test_a_new_target_resumes_whichever_tree_it_would_choose(asked, first, tmp_path):
    rough = dudo.solve(SMALL, target=1e-3, tree=asked, resume=tmp_path)
    fine = dudo.solve(SMALL, target=1e-6, resume=tmp_path)
    more = dudo.solve(SMALL, iterations=fine.iterations + 5, resume=tmp_path)
    assert [each.settings["tree"] for each in (rough, fine, more)] == [first, "complete", "complete"]
    assert fine.converged and more.curve.exploitability[-1] < 1e-5
    assert more.curve.seconds[: len(rough.curve.seconds)].tolist() == rough.curve.seconds.tolist()


def test_a_second_solve_is_refused_while_the_first_has_the_folder(tmp_path, capsys):
    def second(_):
        with pytest.raises(dudo.DudoError, match="another run"):
            dudo.solve(SMALL, iterations=1, resume=tmp_path)
        assert main(["solve", "--dice", "1,1", "--out", str(tmp_path)]) == 2

    assert dudo.solve(SMALL, iterations=1, resume=tmp_path, progress=second).iterations == 1
    assert "another run" in capsys.readouterr().err


def test_results_are_saved_before_the_plot_is_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr("dudo._export.plot_process.PlotProcess.save", None)
    with suppress(TypeError):
        main(["solve", "--dice", "1,1", "--iterations", "5", "--out", str(tmp_path)])
    assert dudo.load(tmp_path).iterations == 5 and not (tmp_path / "convergence.png").exists()


def test_a_solution_is_plain_data_and_its_solve_may_outlive_the_main_thread(tmp_path):
    def printed(script):
        return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path).stdout

    printed(
        "import pickle, threading, dudo\n"
        "def solve():\n"
        "    threading.main_thread().join()\n"
        "    solution = dudo.solve(dudo.Game((3, 3)), iterations=60, threads=2, resume='checkpoint.npz')\n"
        "    with open('pickled', 'wb') as file: pickle.dump(solution, file)\n"
        "threading.Thread(target=solve).start()"
    )
    save = "import pickle, sys; pickle.load(open('pickled', 'rb')).save('saved.npz'); print('numba' in sys.modules)"
    assert printed(save) == "False\n"
    loaded = dudo.load(tmp_path / "saved.npz")
    assert (loaded.version, loaded.best_iteration) == (dudo.__version__, 60)


def test_a_ctrl_c_that_the_compiler_swallows_still_stops_the_solve():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), Interrupt(held=False), suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, previous)


def test_a_budget_too_small_for_the_hands_is_refused_with_what_is_needed():
    with pytest.raises(dudo.DudoError, match=r"needs at least 1\.\d+ GB .* 50 MB"):
        dudo.solve(dudo.Game((5,) * 6, faces=20), seconds=1, memory="50MB")


def test_the_default_budget_follows_a_container_and_a_dask_worker(tmp_path, monkeypatch):
    (tmp_path / "unlimited").write_text("max\n")
    (tmp_path / "limited").write_text("800000000\n")
    monkeypatch.setattr(limits, "_CONTAINER_LIMITS", [tmp_path / name for name in ("unlimited", "limited", "none")])
    monkeypatch.setattr(limits, "_machine_memory", limits._machine_memory.__wrapped__)
    assert dudo.solve(SMALL, iterations=1).settings["memory"] == 400_000_000
    distributed = pytest.importorskip("distributed")
    with distributed.Client(processes=False, threads_per_worker=2, n_workers=1, memory_limit="600MB",
                            dashboard_address=None) as client:  # fmt: skip
        assert client.submit(limits.check_memory, None).result() == 150_000_000
