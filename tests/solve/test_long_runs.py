"""Checkpoints, from end to end: real processes that are interrupted, killed, or run out of room."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import dudo
from dudo import DudoError, Game
from dudo._cli.main import main
from dudo._match import run as match_run
from dudo._match import task
from dudo._match.match import round_solution
from dudo._storage.archive import read_archive

GAME = Game((2, 2), faces=4)
OPTIONS = "--dice 2,2 --faces 4"
FOR_EVER = f"--iterations {10**9}"
# The command itself, but checkpointing every moment, and with a limit on the size of a file if one is given.
COMMAND = """
import resource, signal, sys
from dudo._cli.main import main
from dudo._solve import driver as run
run._CHECKPOINT_SECONDS = 0.05
signal.signal(signal.SIGINT, signal.default_int_handler)
if int(sys.argv[1]):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
sys.exit(main(sys.argv[2:]))
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    task.warm_up()  # So that other processes find them in the cache.
    monkeypatch.chdir(tmp_path)


@contextmanager
def running(line, largest_file=0):
    arguments = [sys.executable, "-c", COMMAND, str(largest_file), *line.split()]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(path, process):
    deadline = time.monotonic() + 300
    while not path.exists():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.01)


def report_of(line, capsys):
    status = main([*line.split(), "--json"])
    printed = capsys.readouterr()
    assert status == 0, printed.err
    return json.loads(printed.out)


def refusal_of(line, capsys):
    assert main(line.split()) == 2
    (message,) = capsys.readouterr().err.splitlines()
    return message


def iterations_in(checkpoint):
    return read_archive(checkpoint)[1]["iterations"]


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_a_solve_resumes_as_if_it_had_never_stopped(tmp_path, capsys, ending, status):
    checkpoint = tmp_path / "out" / "checkpoint.npz"
    with running(f"solve {OPTIONS} {FOR_EVER} --out out") as process:
        wait_for(checkpoint, process)
        process.send_signal(ending)
        _, errors = process.communicate()
    assert process.returncode == status and "Traceback" not in errors
    assert (tmp_path / "out" / "solution.npz").exists() == (ending == signal.SIGINT)

    done = iterations_in(checkpoint)
    assert report_of(f"solve {OPTIONS} --seconds 0 --resume --out out", capsys)["iterations"] == done > 0
    report_of(f"solve {OPTIONS} --iterations {done + 30} --resume --out out", capsys)
    unbroken = dudo.solve(GAME, iterations=done + 30)
    assert dudo.load("out").curve.exploitability[-1] == pytest.approx(unbroken.curve.exploitability[-1], rel=1e-9)


@pytest.mark.parametrize(
    ("command", "name"), [("solve", "checkpoint.npz"), ("match", "match-checkpoint/rounds/2v2.npz")]
)
def test_a_checkpoint_that_is_damaged_or_of_another_game_is_refused_and_stays(tmp_path, capsys, command, name):
    report_of(f"{command} {OPTIONS} --iterations 20 --out out", capsys)
    checkpoint = tmp_path / "out" / name
    good = checkpoint.read_bytes()
    again = f"{command} {OPTIONS} --iterations 40 --resume --out out"
    for other in ["--dice 2,1", "--rules pacos", "--faces 3"]:
        assert "is a checkpoint of" in refusal_of(f"{again} {other}", capsys)
        assert checkpoint.read_bytes() == good

    middle = len(good) // 2
    for bad in [good[:middle], good[:middle] + bytes(byte ^ 1 for byte in good[middle:][:999]) + good[middle + 999 :]]:
        checkpoint.write_bytes(bad)
        assert "damaged" in refusal_of(again, capsys)
        assert checkpoint.read_bytes() == bad

    checkpoint.write_bytes(good)
    assert report_of(again, capsys)["stopped"] == "iterations"


@pytest.mark.parametrize("command", ["solve", "match"])
def test_a_disk_with_no_room_gets_one_line_and_the_checkpoint_stays(tmp_path, capsys, command):
    report_of(f"{command} {OPTIONS} --iterations 20 --out out", capsys)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*") if path.is_file()}
    with running(f"{command} {OPTIONS} --iterations 40 --resume --out out", largest_file=4096) as process:
        _, errors = process.communicate()
    (line,) = errors.splitlines()
    assert process.returncode == 2 and "cannot write" in line
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*") if path.is_file()} == before


def test_a_killed_match_keeps_even_the_round_that_it_was_in(tmp_path, capsys):
    checkpoint = tmp_path / "out" / "match-checkpoint" / "solving" / "2v2.npz"
    with running(f"match {OPTIONS} {FOR_EVER} --out out") as process:
        wait_for(checkpoint, process)
        assert "another run is using" in refusal_of(f"match {OPTIONS} --out out", capsys)
    done = iterations_in(checkpoint)
    assert len(report_of(f"match {OPTIONS} --seconds 0 --resume --out out", capsys)["states"]) == 4
    assert round_solution(dudo.load("out"), (2, 2)).iterations >= done > 1


def test_ctrl_c_saves_a_whole_match_that_resumes(tmp_path, capsys):
    first = report_of(f"match {OPTIONS} --seconds 0 --out out", capsys)
    with running(f"match {OPTIONS} {FOR_EVER} --resume --out out --json") as process:
        wait_for(tmp_path / "out" / "match-checkpoint" / "solving" / "2v2.npz", process)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert process.returncode == 130 and "--resume continues" in errors
    stopped = json.loads(output)
    assert stopped["stopped"] == "interrupted" and stopped["states"][0]["gain"] < first["states"][0]["gain"]
    assert report_of(f"match {OPTIONS} --seconds 0 --resume --out out", capsys)["states"] == stopped["states"]


@pytest.mark.parametrize("rules", ["bluff", "perudo"])
def test_a_resumed_match_proves_its_figures_again_and_solves_nothing_twice(monkeypatch, rules):
    game = Game((2, 2) if rules == "bluff" else (2, 1, 1), rules, faces=2)
    first = dudo.solve_match(game, iterations=10, resume="kept")
    monkeypatch.setattr(task, "solve_round", None)
    again = dudo.solve_match(game, iterations=10, resume="kept")
    assert again.win(game.dice) == pytest.approx(first.win(game.dice), abs=1e-11)
    assert again.largest_gain == pytest.approx(first.largest_gain, abs=1e-10)
    assert again.win_bounds((2, 1)) == first.win_bounds((2, 1))


def test_ctrl_c_stops_the_workers_and_keeps_what_they_had(tmp_path):
    hasty = dudo.solve_match(GAME, iterations=1, resume="kept")

    def interrupt(progress):
        if progress.seconds > 0.4 and not pressed:
            pressed.append(True)
            raise KeyboardInterrupt

    pressed = []
    with ThreadPoolExecutor(2) as threads:  # Leaving this block waits for the rounds, which have no limit in reach.
        match = dudo.solve_match(GAME, iterations=10**9, executor=threads, progress=interrupt, resume="kept")
    assert match.stopped == "interrupted"
    assert round_solution(match, (2, 2)).iterations > round_solution(hasty, (2, 2)).iterations


def test_ctrl_c_before_every_table_has_a_strategy_returns_nothing():
    def interrupt(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dudo.solve_match(GAME, iterations=5, progress=interrupt)


def test_later_sweeps_continue_a_round_rather_than_start_it_again(monkeypatch):
    monkeypatch.setattr(match_run, "_WORTH_KEEPING_SECONDS", 0.0)
    game = Game((1, 1))
    rough = round_solution(dudo.solve_match(game, target=1e-2, seconds=60, resume="kept"), (1, 1)).curve
    fine = round_solution(dudo.solve_match(game, target=1e-3, seconds=60, resume="kept"), (1, 1)).curve
    assert (
        len(fine.seconds) > len(rough.seconds) and fine.seconds[: len(rough.seconds)].tolist() == rough.seconds.tolist()
    )


def test_a_match_leaves_no_temporary_files(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    match = dudo.solve_match(GAME, iterations=10)
    assert not os.listdir(tmp_path) and match.strategy((2, 2)).table().reached
    (tmp_path / "file").touch()
    with pytest.raises(DudoError, match="it is a file"):
        dudo.solve_match(GAME, iterations=1, resume="file")
