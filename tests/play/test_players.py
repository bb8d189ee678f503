"""The players, the referee and the arena."""

import json
import os
import subprocess
import sys
import threading
from collections import Counter
from itertools import islice

import numpy as np
import pytest

import dudo
from dudo._cli.main import main
from dudo._game.rules import PRESETS
from dudo._play import parallel
from dudo._play.arena import wilson_interval
from dudo._play.impressions import Impressions
from dudo._play.players import as_player
from dudo._play.referee import Referee
from dudo._play.solver import SolverPlayer

beginner, odds_only = as_player("beginner"), as_player("odds")


def at_random(game, hand, history, rng):
    legal = game.legal_moves(history)
    near = legal[:3] + [move for move in legal[3:] if not move.is_bid]
    return near[rng.integers(len(near))]


def reckless(game, hand, history, rng):
    return "liar" if history else f"{sum(game.dice)} 2s"


@pytest.mark.parametrize(
    ("player", "hand", "history", "move"),
    [
        (beginner, "13356", "", "3x3"),
        (beginner, "13356", "3x4", "4x3"),
        (beginner, "13356", "5x4", "call"),
        (odds_only, "13356", "", "1x6"),
        (odds_only, "23356", "3x2", "3x3"),
        (odds_only, "23356", "6x4", "call"),
    ],
)
def test_simple_players(player, hand, history, move):
    assert player(dudo.Game((5, 5)), tuple(map(int, hand)), tuple(history.split()), None) == move


def test_a_baseline_is_the_player_as_a_strategy():
    game = dudo.Game((2, 1), faces=3)
    table = dudo.baseline(game, "odds").table(["1x2", "1x3"])
    chosen = [table.moves[column] for column in table.probabilities.argmax(axis=1)]
    assert chosen == [odds_only(game, hand, ("1x2", "1x3"), None) for hand in game.hands(0)]
    with pytest.raises(dudo.DudoError, match="beginner or odds"):
        dudo.baseline(game, "expert")


@pytest.mark.parametrize("rules", PRESETS)
def test_matches_are_settled_by_the_dice(rules):
    for seed in range(4):
        start = dudo.Game((3,) * (2 + seed), rules)
        players = [at_random, beginner, odds_only, at_random, at_random][: start.seats]
        rounds = list(Referee(start, players, np.random.SeedSequence(seed)).rounds())
        assert [bool(count) for count in rounds[-1].after.dice].count(True) == 1
        for played in rounds:
            chairs, bid = played.before.chairs, played.bids[-1]
            assert [len(hand) for hand in played.hands] == [played.before.dice[chair] for chair in chairs]
            wild = None if played.before.palifico else {"ones": 1, "highest": 6, "none": None}[start.rules.wild]
            shown = Counter(face for hand in played.hands for face in hand)
            assert played.count == sum(shown[face] for face in {bid.face, wild})
            if played.ending == "call":
                loser = chairs[(len(played.bids) - (played.count < bid.quantity)) % len(chairs)]
                assert played.after.dice[loser] < played.before.dice[loser]
            assert max(played.after.dice) <= 3


def test_perudo_matches_have_palifico_and_calza():
    referees = (
        Referee(dudo.Game((2, 2, 2, 2), "perudo"), [at_random] * 4, np.random.SeedSequence(n)) for n in range(50)
    )
    rounds = [played for referee in referees for played in referee.rounds()]
    assert any(played.game.palifico for played in rounds)
    assert any(sum(played.after.dice) > sum(played.before.dice) for played in rounds)
    assert max(max(played.after.dice) for played in rounds) == 2


def test_the_roll_off_is_fair():
    game = dudo.Game((1, 1, 1))
    openers = Counter(Referee(game, [beginner] * 3, np.random.SeedSequence(n)).position.opener for n in range(900))
    assert all(abs(openers[chair] - 300) < 50 for chair in range(3))  # 3.5 standard deviations


def test_wilson_interval():
    # Newcombe (1998), "Two-sided confidence intervals for the single proportion": 81 of 263, and 0 of 20.
    assert wilson_interval(81, 263, 0.95) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20, 0.95) == pytest.approx((0, 0.1611), abs=1e-4)


def test_an_arena_repeats_and_depends_on_its_seed():
    game = dudo.Game((2, 2, 2))
    players = ["solver", "beginner", at_random]
    first, again = (dudo.arena(game, players, matches=6, seconds=0.002) for _ in range(2))
    assert first == again
    assert [player.name for player in first.players] == ["solver", "beginner", "at_random"]
    assert sum(player.wins for player in first.players) == 6
    assert len({dudo.arena(game, [at_random] * 3, matches=20, seed=seed).players for seed in range(3)}) > 1


UNGUARDED_SCRIPT = """
import os, time, dudo
from dudo._play import parallel

print("started")
parallel._WORTH_A_PROCESS_SECONDS = 0
pids = parallel.share_out(lambda job: time.sleep(0.01) or os.getpid(), 4, 2, in_processes=True)
print(len({pid for _, pid in pids}))
game = dudo.Game((2, 2, 2), "pacos", faces=4)
alone, shared = (dudo.arena(game, ["solver", "wild", "odds"], matches=6, seconds=0.002, workers=n) for n in (1, 2))
print(alone == shared)
"""


def test_worker_processes_change_no_result_and_do_not_run_the_script_again(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == (["started", "2", "True"], "")


def test_a_bot_that_keeps_state_sees_every_match_in_order(monkeypatch):
    monkeypatch.setattr(parallel, "_WORTH_A_PROCESS_SECONDS", 0)

    def calls_seen(workers):
        seen = []

        def bot(game, hand, history, rng):
            seen.append((hand, history, os.getpid(), threading.get_ident()))
            return "call" if history else f"1x{2 + len(seen) % 5}"

        return dudo.arena(dudo.Game((2, 2)), [bot, "odds"], matches=8, workers=workers), seen

    assert calls_seen(1) == calls_seen(4)


def test_a_job_that_fails_in_a_helper_is_done_by_the_caller():
    caller, tried = threading.get_ident(), threading.Event()

    def square(job):
        if threading.get_ident() != caller:
            tried.set()
            raise MemoryError
        assert not job or tried.wait(10)
        return job * job

    assert dict(parallel.share_out(square, 6, 3)) == {job: job * job for job in range(6)}


def test_every_form_of_saved_strategy_plays_alike(tmp_path, capsys):
    solution = dudo.solve(dudo.Game((2, 1), "pacos", faces=3), iterations=20)
    solution.save(tmp_path / "solution.npz")
    for name in ("strategy.json", "strategy.csv"):
        dudo.write_strategy(solution.strategy, tmp_path / name)
    expected = dudo.arena(solution.game, [solution, "odds"], matches=6, seconds=0.001).players[0]
    assert 0 < expected.substituted < 1
    for path in (tmp_path, *tmp_path.iterdir()):
        assert main(["arena", "--players", f"{path},odds", "--matches", "6", "--seconds", "0.001", "--json"]) == 0
        player = json.loads(capsys.readouterr().out)["players"][0]
        assert [player[key] for key in ("name", "wins", "substituted")] == [
            str(path),
            expected.wins,
            expected.substituted,
        ]


def test_seats_rotate_and_wins_go_to_the_right_player():
    held = []

    def counting(game, hand, history, rng):
        if sum(game.dice) == 5:
            held.append(len(hand))
        return "call" if history else "1x2"

    dudo.arena(dudo.Game((4, 1)), [counting, counting], matches=1)
    assert sorted(held) == [1, 4]
    held.clear()
    dudo.arena(dudo.Game((4, 1)), [counting, reckless], matches=6)
    assert sorted(held) == [1, 1, 1, 4, 4, 4]

    standings = dudo.arena(dudo.Game((3, 3)), [reckless, "odds"], matches=30)
    assert standings.players[0].interval[1] < 0.5 < standings.players[1].interval[0]
    assert "above a fair share" in str(standings).splitlines()[2]


def test_the_solver_beats_the_odds_alone():
    # A safe player's edge takes thousands of matches to show, so it is measured exactly. A bold one's shows sooner.
    game = dudo.Game((2, 1), faces=4)
    seated = [SolverPlayer(0.001).advisor(game), "odds"]
    assert (
        sum(dudo.evaluate(game, seated[::way], head_to_head=True).values[seat] for seat, way in ((0, 1), (1, -1)))
        > 0.02
    )
    standings = dudo.arena(dudo.Game((2, 2)), ["solver", "odds"], matches=400, seconds=0.001, against="odds", risk=0.5)
    assert standings.players[0].interval[0] > 1 / 2


def test_the_solver_learns_who_bluffs():
    def blind(game, hand, history, rng):
        return odds_only(game, rng.integers(1, 7, len(hand)).tolist(), history, rng)

    impressions = Impressions()
    for seed in range(3):
        referee = Referee(dudo.Game((5, 5, 5)), [odds_only, blind, odds_only], np.random.SeedSequence(seed))
        for played in islice(referee.rounds(), 4):
            impressions.note(played.game, (*played.bids, played.ending), played.hands, played.before.chairs)
    bluffs = [impressions.likeliest(chair).bluffs for chair in range(3)]
    assert max(bluffs[0], bluffs[2]) < dudo.Style().bluffs < bluffs[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": ["odds"]}, "for 2 players"),
        ({"players": ["odds", "expert"]}, "solver, beginner, odds"),
        ({"players": ["odds", lambda *_: "9x9"]}, "the player <lambda> made an illegal move"),
        ({"players": ["odds", lambda *_: None]}, "not None"),
        ({"matches": 0}, "matches"),
        ({"seed": -1}, "seed"),
        ({"workers": 0}, "workers"),
        ({"seconds": 0}, "above 0"),
        ({"confidence": 99}, "between 0 and 1"),
        ({"game": dudo.Game((1, 2, 2), "perudo", palifico=True), "players": ["odds"] * 3}, "palifico"),
    ],
)
def test_bad_arenas(options, cause):
    with pytest.raises(dudo.DudoError, match=cause):
        dudo.arena(**({"game": dudo.Game((1, 1)), "players": ["odds", "odds"]} | options))


def test_the_command_seats_a_player_from_a_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # so that the command's addition to the path is undone
    (tmp_path / "my_bots.py").write_text(
        "def doubter(game, hand, history, rng):\n    print('hm')\n    return 'call' if history else 'one 2'\n"
    )
    assert main(["arena", "--players", "odds,my_bots:doubter,my_bots.py:doubter", "--matches", "3", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [player["name"] for player in result["players"]] == ["odds", "doubter", "doubter"]
    assert result["matches"] == sum(player["wins"] for player in result["players"]) == 3

    for missing in ("my_bots:nobody", "no_bots:doubter", "my_bots:__name__"):
        assert main(["arena", "--players", f"odds,{missing}"]) == 2
        assert missing in capsys.readouterr().err
