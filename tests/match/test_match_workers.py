"""A match on threads, processes and a real local Dask cluster, with workers that die."""

import json
import os
import signal
import socket
import sys
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from multiprocessing import get_context
from types import SimpleNamespace

import pytest
from distributed import Client, LocalCluster

import dudo
from dudo import DudoError, Game
from dudo._cli.main import main
from dudo._match import task as tasks
from dudo._match import workers
from dudo._match.match import states_of

pytestmark = pytest.mark.slow

GAME = Game((2, 2), "bluff", faces=3)


def figures(match):
    return states_of(match)


@pytest.fixture(scope="module")
def expected():
    return figures(dudo.solve_match(GAME, iterations=30))


class Tampering(Executor):
    """Runs each task at once, through a function that may change it or fail."""

    def __init__(self, tamper):
        self.tamper, self.tasks = tamper, []

    def submit(self, function, task):
        self.tasks.append(task)
        future = Future()
        try:
            future.set_result(function(self.tamper(task)))
        except ConnectionError as error:
            future.set_exception(error)
        return future


def test_threads_give_the_same_match_even_where_tables_depend_on_each_other():
    game = Game((2, 1, 1), "perudo", faces=2)
    with ThreadPoolExecutor(3) as threads:
        shared = dudo.solve_match(game, iterations=10, executor=threads)
    assert figures(shared) == figures(dudo.solve_match(game, iterations=10))


def test_an_executor_gets_the_whole_of_a_large_match():
    with ThreadPoolExecutor(2) as threads:
        match = dudo.solve_match(Game((3, 3, 2, 2), faces=2), iterations=1, executor=threads)
    assert match.stand_in is None and {(2, 3, 3, 2), (3, 1, 3), (1, 1)} < set(match.tables)


@pytest.mark.parametrize("failures", [1, 99])
def test_a_lost_task_is_tried_again(expected, failures):
    def lose(task):
        if task.attempt < failures:
            raise ConnectionError
        return task

    executor = Tampering(lose)
    with pytest.warns(RuntimeWarning, match=r"failed 3 times \(ConnectionError") if failures > 2 else nullcontext():
        assert figures(dudo.solve_match(GAME, iterations=30, executor=executor)) == expected
    assert len(executor.tasks) == len(expected) * min(failures + 1, 3)


def test_workers_need_not_share_a_disk(expected, tmp_path):
    elsewhere = Tampering(lambda task: replace(task, files=replace(task.files, folder=tmp_path / "absent")))
    assert figures(dudo.solve_match(GAME, iterations=30, executor=elsewhere, resume=tmp_path / "kept")) == expected
    assert not (tmp_path / "absent").exists()


def test_an_old_folder_at_the_same_path_on_a_worker_is_left_alone(expected, tmp_path):
    old = tmp_path / "old"
    dudo.solve_match(GAME, iterations=3, resume=old)
    before = {path: path.read_bytes() for path in old.rglob("*.npz")}
    elsewhere = Tampering(lambda task: replace(task, files=replace(task.files, folder=old)))
    assert figures(dudo.solve_match(GAME, iterations=30, executor=elsewhere, resume=tmp_path / "kept")) == expected
    assert {path: path.read_bytes() for path in old.rglob("*.npz")} == before


def test_a_workers_compiling_does_not_count_against_the_time_limit(monkeypatch):
    """The first task spends a pretended day on compiling."""
    skipped, warm_up = [0.0], tasks.warm_up
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + skipped[0])
    clock.perf_counter = clock.monotonic

    def slowly(complete):
        skipped[0] = 86_400.0
        warm_up(complete)

    monkeypatch.setattr(tasks, "warm_up", slowly)
    for module in tasks, workers:
        monkeypatch.setattr(module, "time", clock)
    match = dudo.solve_match(GAME, target=2e-3, seconds=600, executor=Tampering(lambda task: task))
    assert match.stopped == "target" and match.seconds < 600


def test_workers_that_compile_side_by_side_are_counted_once():
    pool = workers.Workers(None)
    for began, seconds in (100, 30), (101, 20), (200, 0), (110, 25):
        pool._leave_out(began, seconds)
    assert pool._compiling == 35


def test_an_executor_that_never_answers_is_given_up_after_the_time_limit(monkeypatch):
    class Silent(Executor):
        def submit(self, function, task):
            return Future()

    monkeypatch.setattr(workers, "_OVERDUE_SECONDS", 0.0)
    with pytest.warns(RuntimeWarning, match="no result came in time"):
        assert len(dudo.solve_match(GAME, seconds=0.01, executor=Silent()).tables) == 4


def test_a_process_pool_that_breaks_partway_does_not_lose_the_match(expected):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        alive = [pool.submit(os.getpid).result()]

        def kill(progress):
            if progress.solved == 2 and alive:
                os.kill(alive.pop(), signal.SIGKILL)

        with pytest.warns(RuntimeWarning, match="BrokenProcessPool"):
            match = dudo.solve_match(GAME, iterations=30, executor=pool, progress=kill)
    assert figures(match) == expected


def local_cluster(**options):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    return LocalCluster(threads_per_worker=1, **loopback, **options)


def test_a_dask_cluster_finishes_when_a_worker_is_killed_in_the_middle_of_a_round(expected, tmp_path, capsys):
    with local_cluster(n_workers=2) as dask, Client(dask) as client:
        processes, killed = client.run(os.getpid), []

        def kill(progress):
            busy = [worker for worker, tasks in client.processing().items() if tasks]
            if progress.solved and busy and not killed:
                os.kill(processes[busy[0]], signal.SIGKILL)
                killed.append(busy[0])

        # Long enough that a round is sure to be caught running.
        options = {"game": Game((3, 2), faces=4), "iterations": 150}
        match = dudo.solve_match(**options, executor=client.get_executor(), progress=kill)
        assert killed and killed[0] not in client.nthreads()
        assert figures(match) == figures(dudo.solve_match(**options))

        command = "match --dice 2,2 --rules bluff --faces 3 --iterations 30 --json --scheduler"
        assert main([*command.split(), dask.scheduler_address, "--out", str(tmp_path)]) == 0
        assert json.loads(capsys.readouterr().out)["states"][0]["win"] == list(expected[-1]["win"])

        client.run(lambda: setattr(sys.modules["dudo"], "__version__", "0.0.1") if "dudo" in sys.modules else None)
        with pytest.raises(DudoError, match=r"the Dask worker \S+ has dudo 0.0.1"):
            dudo.solve_match(GAME, iterations=1, executor=client)
        client.run(lambda: sys.modules.update(dudo=None))
        assert "cannot import dudo" in refusal(dask.scheduler_address, tmp_path, capsys)


def refusal(address, folder, capsys):
    assert main(["match", "--dice", "1,1", "--scheduler", address, "--out", str(folder / "out")]) == 2
    assert not (folder / "out").exists()
    (line,) = capsys.readouterr().err.splitlines()
    return line


def test_an_unreachable_scheduler_gets_one_line(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{listener.getsockname()[1]}"
    assert f"cannot reach a Dask scheduler at {address}" in refusal(address, tmp_path, capsys)
    assert "cannot use" in refusal(address.replace("tcp", "pigeon"), tmp_path, capsys)
    assert "is empty" in refusal("", tmp_path, capsys)


def test_a_scheduler_without_workers_gets_one_line(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(workers, "_FIRST_WORKER_SECONDS", 0.3)
    with local_cluster(n_workers=0) as dask:
        assert "has no workers" in refusal(dask.scheduler_address, tmp_path, capsys)


def test_a_cluster_that_stays_without_workers_ends_the_wait(expected, monkeypatch):
    monkeypatch.setattr(workers, "_NO_WORKERS_SECONDS", 0.3)
    with local_cluster(n_workers=0) as dask, Client(dask) as client:
        with pytest.warns(RuntimeWarning, match="has had no workers"):
            assert figures(dudo.solve_match(GAME, iterations=30, executor=client)) == expected
        monkeypatch.setattr(workers, "__version__", "9.9")  # The scheduler runs in this process.
        with pytest.raises(DudoError, match="the Dask scheduler has dudo"):
            dudo.solve_match(GAME, iterations=30, executor=client)
