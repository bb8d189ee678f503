"""`dudo solve`, `dudo evaluate` and `dudo plot`, as a user runs them."""

import contextlib
import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest

import dudo
from dudo._cli.main import main
from dudo._export import strategy_export
from dudo._export.plot_process import PlotProcess

SMALL = "--dice 1,1 --faces 4"
RESULT = {"solution.npz", "strategy.csv", "strategy.json", "convergence.csv", "convergence.png"}


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run a command line in an empty folder. Gives what it printed, after checking its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        got = main(line.split())
        printed = capsys.readouterr()
        assert got == status, printed.err
        return printed

    return run


def contents(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name != "checkpoint.npz"}


def test_solve_names_its_files_and_evaluate_agrees(cli):
    printed = cli(f"solve {SMALL} --target 1e-4 --out out")
    assert printed.err == ""
    assert set(contents()) == RESULT
    assert all(os.path.join("out", name) in printed.out for name in RESULT)
    solution = dudo.load("out/solution.npz")
    assert solution.exploitability <= 1e-4
    assert f"{solution.exploitability:.7g}" in printed.out
    report = json.loads(cli(f"evaluate out/strategy.csv {SMALL} --json").out)
    assert report["exploitability"] == pytest.approx(solution.exploitability, abs=1e-8)
    assert report["bounds"] == pytest.approx(list(solution.bounds), abs=1e-8)


def test_three_players_get_values_and_gains_but_no_bounds(cli):
    game = "--dice 1,1,1 --faces 2 --rules perudo"
    solved = json.loads(cli(f"solve {game} --iterations 30 --out out --json").out)
    assert "bounds" not in solved
    assert solved["exploitability"] == pytest.approx(sum(solved["gains"]) / 3)
    assert f"{solved['values'][2]:+.5f}"[:-1] in cli(f"evaluate out/strategy.csv {game}").out


def test_running_out_of_time_is_said_and_json_stays_clean(cli):
    printed = cli("solve --dice 2,2 --target 1e-12 --seconds 0.05 --out out --json")
    solved = json.loads(printed.out)
    assert (solved["converged"], solved["stopped"]) == (False, "seconds")
    assert solved["bounds"][0] <= solved["value"] <= solved["bounds"][1]
    assert "time ran out before the target of 1e-12" in printed.err


@pytest.mark.slow
def test_resume_continues_and_a_plain_solve_starts_afresh(cli):
    def solve(options):
        cli(f"solve {SMALL} --algorithm cfr+ {options} --out out")
        return dudo.load("out/solution.npz")

    solve("--iterations 37")
    resumed = solve("--iterations 80 --resume")
    assert 37 in resumed.curve.iterations
    fresh = solve("--iterations 80")
    assert 37 not in fresh.curve.iterations
    assert resumed.curve.exploitability[-1] == fresh.curve.exploitability[-1]
    assert sorted(path.name for path in Path("out").glob("checkpoint*")) == ["checkpoint.npz"]


@pytest.mark.slow
def test_a_refused_solve_keeps_the_checkpoint_and_the_result(cli):
    assert "no checkpoint to resume" in cli(f"solve {SMALL} --iterations 5 --resume --out out").err
    before = contents(), Path("out/checkpoint.npz").read_bytes()
    assert "checkpoint" in cli("solve --dice 2,1 --faces 4 --resume --out out", status=2).err
    cli("solve --dice 5,5 --tree complete --out out", status=2)
    assert (contents(), Path("out/checkpoint.npz").read_bytes()) == before


@pytest.mark.slow
def test_a_failure_while_writing_leaves_the_earlier_result_whole(cli, monkeypatch):
    cli(f"solve {SMALL} --iterations 5 --out out")
    before = contents()

    def full_disk(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("dudo._cli.solve_folder.write_curve", full_disk)
    assert "No space left" in cli(f"solve {SMALL} --iterations 50 --out out", status=2).err
    assert contents() == before


@pytest.mark.slow
def test_a_file_held_open_undoes_the_swap(cli, monkeypatch):
    cli(f"solve {SMALL} --iterations 5 --out out")
    before, replace = contents(), os.replace

    def refusing(source, target):
        if Path(source) == Path("out/strategy.csv"):
            raise PermissionError(errno.EACCES, "in use", str(source))
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    assert "strategy.csv: in use" in cli(f"solve {SMALL} --iterations 50 --out out", status=2).err
    assert contents() == before


@pytest.mark.slow
def test_stale_files_go_and_the_users_own_stay(cli, monkeypatch):
    cli(f"solve {SMALL} --iterations 5 --out out")
    Path("out/notes.txt").write_text("mine")
    monkeypatch.setattr(strategy_export, "SPREADSHEET_ROWS", 10)
    assert "too large for a spreadsheet" in cli(f"solve {SMALL} --iterations 5 --out out").err
    assert set(contents()) == {name.replace("strategy", "strategy-top") for name in RESULT} | {"notes.txt"}


@pytest.mark.slow
def test_openspiel_confirms_the_figure_and_the_curve(cli):
    line = "solve --dice 1,1 --faces 3 --rules openspiel --algorithm dcfr --iterations 20 --check-openspiel --out out"
    solved = json.loads(cli(line + " --json").out)
    assert solved["openspiel"]["exploitability"] == pytest.approx(solved["exploitability"], abs=1e-9)
    assert (solved["openspiel"]["algorithm"], solved["openspiel"]["iterations"]) == ("dcfr", 20)
    assert set(contents()) == RESULT | {"openspiel.png"}


@pytest.mark.slow
def test_plot_draws_saved_results_and_new_runs(cli):
    cli(f"solve {SMALL} --algorithm lcfr --iterations 20 --out a")
    cli(f"plot a {SMALL} --algorithms cfr,pcfr+ --iterations 20 --x seconds --out all.svg")
    drawn = Path("all.svg").read_text()
    assert all(f"<!-- {text} -->" in drawn for text in ("lcfr", "cfr", "pcfr+", "seconds"))
    cli("plot a/convergence.csv --label mine --out one.png")
    assert Path("one.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solv", "invalid choice"),
        ("solve --dice 1,1", "--out"),
        ("solve --dice 0,1 --out out", "at least one"),
        ("solve --dice 5 --out out", "two players"),
        ("solve --dice 1,1 --faces x --out out", "--faces"),
        ("solve --dice 1,1 --rules poker --out out", "pacos"),
        ("solve --dice 1,1 --algorithm magic --out out", "dcfr"),
        ("solve --dice 1,1 --tree big --out out", "grown"),
        ("solve --dice 1,1 --target -1e-3 --out out", "-0.001"),
        ("solve --dice 1,1 --target nan --out out", "nan"),
        ("solve --dice 1,1 --memory lots --out out", "lots"),
        ("solve --dice 5,5 --tree complete --out out", "memory"),
        ("solve --dice 5,5 --check-openspiel --out out", "fewer dice"),
        ("solve --dice 5,5 --seconds 9999 --out file/out", "cannot write"),
        ("evaluate missing.csv --dice 1,1", "missing.csv"),
        ("evaluate file --dice 1,1", "no header row"),
        ("plot", "name the results"),
        ("plot .", "holds no solution.npz"),
        ("plot file", "file"),
        ("plot --dice 1,1 --out plot.gif", ".svg"),
        ("plot --dice 1,1 --algorithms cfr,magic", "magic"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing_behind(cli, line, message):
    Path("file").write_text("not what it should be")
    printed = cli(line, status=2)
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err
    assert os.listdir() == ["file"]


@pytest.mark.slow
def test_a_terminal_shows_the_bounds_and_ctrl_c_saves_the_best_so_far(tmp_path):
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    line = "solve --dice 2,2 --target 1e-12 --seconds 100 --out out --json"
    with subprocess.Popen(
        [sys.executable, "-m", "dudo", *line.split()],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job inherits "ignore".
    ) as process:
        os.close(terminal)
        shown = b""
        while b" to " not in shown.partition(b"exploitability")[2]:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        solved = json.loads(process.communicate(timeout=120)[0])
    os.close(screen)
    assert (process.returncode, solved["stopped"]) == (130, "interrupted")
    assert dudo.load(tmp_path / "out" / "solution.npz").exploitability == solved["exploitability"]
    assert (tmp_path / "out" / "checkpoint.npz").exists()


@pytest.mark.slow
def test_a_closed_pipe_is_quiet():
    read_end, write_end = os.pipe()
    os.close(read_end)
    done = subprocess.run([sys.executable, "-m", "dudo", "rules"], stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.slow
def test_the_plot_is_the_same_from_a_second_process_or_without_it(tmp_path, monkeypatch):
    curve = dudo.solve(dudo.Game((1, 1), faces=3), iterations=5).curve

    def drawn(name, kill):
        with monkeypatch.context() as patch:
            patch.delitem(sys.modules, "matplotlib", raising=False)
            plot = PlotProcess().__enter__()
        with contextlib.ExitStack() as stack, monkeypatch.context() as patch:
            stack.push(plot)
            if kill:
                plot._process.kill()
            else:
                patch.setattr("dudo._export.plot_process._png", None)
            plot.draw(curve, "label", "title")
            plot.save(tmp_path / name)
        assert plot._process.poll() is not None
        return (tmp_path / name).read_bytes()

    assert drawn("there.png", kill=False) == drawn("here.png", kill=True)


@pytest.mark.slow
def test_every_file_and_figure_of_a_compact_solve_is_the_rounded_strategys(cli):
    game = "--dice 2,2 --faces 3 --rules pacos --iterations 60"
    cli(f"solve {game} --out full")
    printed = cli(f"solve {game} --out small --compact --json")
    figure = json.loads(printed.out)["exploitability"]
    assert figure != dudo.load("full").exploitability and "rounding" in printed.err
    assert os.path.getsize("small/solution.npz") < os.path.getsize("full/solution.npz") / 3
    for name in ("small", "small/strategy.json", "small/strategy.csv"):
        assert json.loads(cli(f"evaluate {name} --json").out)["exploitability"] == pytest.approx(figure, abs=1e-6)
    assert "--exact" in cli(f"solve {SMALL} --out no --compact --exact", 2).err


@pytest.mark.slow
@pytest.mark.parametrize("name", ["out", "out/strategy.csv"])
def test_a_warm_start_names_the_game_and_is_never_made_worse(cli, name):
    cli(f"solve {SMALL} --rules pacos --iterations 100 --out out")
    solved = json.loads(cli(f"solve --warm-start {name} --iterations 2 --out next --json").out)
    assert solved["exploitability"] <= dudo.load("out").exploitability + 1e-6
    assert cli("solve --dice 2,1 --warm-start out/solution.npz --out no", 2).err.count("\n") == 1


def test_a_warm_start_from_a_damaged_file_is_refused_in_one_line(cli):
    cli(f"solve {SMALL} --iterations 5 --out out")
    Path("cut.npz").write_bytes(Path("out/solution.npz").read_bytes()[:2000])
    assert cli(f"solve {SMALL} --warm-start cut.npz --out next", 2).err == "dudo: cut.npz is damaged or cut short\n"
    assert not Path("next").exists()


@pytest.mark.slow
def test_plot_writes_its_numbers_and_a_table_of_chosen_iterations(cli):
    at, game = [3, 7, 11, 13, 17, 19, 23], dudo.Game((1, 1), faces=3)
    runs = "--dice 1,1 --faces 3 --algorithms cfr,pcfr+ --label =a|b_c --label two --x iterations --out p.svg"
    cli(f"plot {runs} --at {','.join(map(str, at))} --table t.csv --numbers n.csv")
    table, numbers = pandas.read_csv("t.csv", index_col=0), pandas.read_csv("n.csv")
    assert list(table.columns) == ["'=a|b_c", "two"] == list(numbers.curve.unique())
    for column, algorithm in zip(table.columns, ("cfr", "pcfr+"), strict=True):
        solver, figures = dudo.Solver(game, algorithm=algorithm), []
        for steps in np.diff(at, prepend=0).tolist():
            solver.step(steps)
            figures.append(solver.exploitability)
        assert table[column].tolist() == pytest.approx(figures)
        assert numbers[numbers.curve == column].set_index("iterations").exploitability[at].tolist() == pytest.approx(
            figures
        )
    cli(f"plot {runs} --iterations 20 --table t.md --numbers n.tex")
    assert r"=a\|b\_c" in Path("t.md").read_text() and r"b\_c" in Path("n.tex").read_text()
    assert [line.split("|")[1].strip() for line in Path("t.md").read_text().splitlines()[2:]] == ["1", "10", "20"]


def test_a_table_has_each_iterations_own_figure_and_no_guess(cli):
    Path("c.csv").write_text("iterations,seconds,exploitability\n1,1,0.5\n2,2,0.125\n4,3,0.25\n")
    assert "not measured" in cli("plot c.csv --table t.csv --at 2,3,4 --x seconds --out p.svg").err
    assert Path("t.csv").read_text() == "iterations,c.csv\n2,0.125\n3,\n4,0.25\n"
    for options, cause in [
        ("--table t.doc", ".md or .tex"),
        ("--table t.csv --at 0", "whole numbers"),
        ("--at 10", "give --table"),
        ("--numbers c.csv", "a file of their own"),
    ]:
        assert cause in cli(f"plot c.csv {options}", 2).err
