"""The players and the arena."""

import json
import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from playing import at_random

import dudo
from dudo._cli.main import main
from dudo._play import parallel
from dudo._play.arena import wilson_interval
from dudo._play.notes import read_notes
from dudo._play.players import Player


def move_of(bot, game, hand, history):
    referee = dudo.Referee(game, opener="A")
    for bid in history:
        referee.move(bid)
    referee.deal({referee.turn: hand})
    return Player(game, bot).move(referee, None)


def reckless(game, hand, history, rng):
    return "liar" if history else f"{sum(game.dice)} 2s"


@pytest.mark.parametrize(
    ("player", "hand", "history", "move"),
    [
        ("beginner", "13356", "", "3x3"),
        ("beginner", "13356", "3x4", "4x3"),
        ("beginner", "13356", "5x4", "call"),
        ("odds", "13356", "", "1x6"),
        ("odds", "23356", "3x2", "3x3"),
        ("odds", "23356", "6x4", "call"),
    ],
)
def test_simple_players(player, hand, history, move):
    assert move_of(player, dudo.Game((5, 5)), hand, history.split()) == move


def test_a_baseline_is_the_player_as_a_strategy():
    game = dudo.Game((2, 1), faces=3)
    table = dudo.baseline(game, "odds").table(["1x2", "1x3"])
    chosen = [table.moves[column] for column in table.probabilities.argmax(axis=1)]
    assert chosen == [move_of("odds", game, hand, ("1x2", "1x3")) for hand in game.hands(0)]
    with pytest.raises(dudo.DudoError, match="beginner or odds"):
        dudo.baseline(game, "expert")


def test_wilson_interval():
    # Newcombe (1998), "Two-sided confidence intervals for the single proportion": 81 of 263, and 0 of 20.
    assert wilson_interval(81, 263, 0.95) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20, 0.95) == pytest.approx((0, 0.1611), abs=1e-4)


@pytest.mark.slow
def test_an_arena_repeats_and_depends_on_its_seed():
    game = dudo.Game((2, 2, 2))
    players = ["solver", "beginner", at_random]
    first, again = (dudo.arena(game, players, matches=6, seconds=0.002) for _ in range(2))
    assert first == again
    assert [player.name for player in first.players] == ["solver", "beginner", "at_random"]
    assert sum(player.wins for player in first.players) == 6
    assert len({dudo.arena(game, [at_random] * 3, matches=20, seed=seed).players for seed in range(3)}) > 1


UNGUARDED_SCRIPT = """
import resource, dudo
from dudo._play import parallel

print("started")
parallel._WORTH_PROCESSES_SECONDS = 0
game = dudo.Game((2, 2, 2), "pacos", faces=4)
players = ["solver", "wild", "odds", "solver"]
alone, shared = (dudo.arena(game, players, matches=8, seconds=0.002, workers=n) for n in (1, 2))
print(alone == shared, resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime > 0.5)
"""


@pytest.mark.slow
def test_worker_processes_change_no_result_and_do_not_run_the_script_again(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == (["started", "True", "True"], "")


def test_a_bot_that_keeps_state_sees_every_match_in_order(monkeypatch):
    monkeypatch.setattr(parallel, "_WORTH_PROCESSES_SECONDS", 0)

    def calls_seen(workers):
        seen = []

        def bot(game, hand, history, rng):
            seen.append((hand, history, os.getpid(), threading.get_ident()))
            return "call" if history else f"1x{2 + len(seen) % 5}"

        return dudo.arena(dudo.Game((2, 2)), [bot, "odds"], matches=8, workers=workers), seen

    assert calls_seen(1) == calls_seen(4)


def test_threads_give_results_in_order_and_pass_errors_on():
    assert list(parallel.share_out(lambda job: job * job, 6, 3)) == [(job, job * job) for job in range(6)]
    with pytest.raises(ZeroDivisionError):
        list(parallel.share_out(lambda job: 1 / (job - 4), 6, 3))


@pytest.mark.slow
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
            tmp_path.name if path == tmp_path else os.path.join(tmp_path.name, path.name),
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


@pytest.mark.slow
def test_the_solver_beats_the_odds_alone():
    # A safe player's edge takes thousands of matches to show, so it is measured exactly. A bold one's shows sooner.
    game = dudo.Game((2, 1), faces=4)
    seated = [dudo.Agent(seconds=0.001).advisor(game), "odds"]
    assert (
        sum(dudo.evaluate(game, seated[::way], head_to_head=True).values[seat] for seat, way in ((0, 1), (1, -1)))
        > 0.02
    )
    standings = dudo.arena(dudo.Game((2, 2)), ["solver", "odds"], matches=400, seconds=0.001, against="odds", risk=0.5)
    assert standings.players[0].interval[0] > 1 / 2


def test_a_league_seats_everyone_equally_and_ranks_them():
    standings = dudo.arena(dudo.Game((2, 2)), [reckless, "odds", at_random, "odds"], matches=100)
    assert [player.matches for player in standings.players] == [50] * 4
    assert sum(player.wins for player in standings.players) == 100
    worst, odds, *_ = standings.players
    assert (worst.win, worst.interval) == (worst.wins / 50, wilson_interval(worst.wins, 50, 0.99))
    assert worst.interval[1] < 0.5 < odds.interval[0]
    header, first, *_, last, summary = str(standings).splitlines()
    assert (first.split()[:2], last.split()[:2]) == (["1", "odds"], ["4", "reckless"])
    assert "matches" in header and summary.endswith("A fair share is 50.0%.")


class Watcher:
    def __init__(self):
        self.seen, self.games = [], set()

    def observe(self, game, history, hands, names=None):
        self.seen.append(dudo.Round(game, names, history, hands))

    def choose(self, game, history):
        self.games.add(game)
        return game.legal_moves(history)[-1 if history else 0]


class FunctionBot(Watcher):
    def __call__(self, game, hand, history, rng):
        return self.choose(game, history)


class AgentBot(Watcher):
    def move(self, game, hand, history, names=None):
        assert names[len(history) % game.seats].startswith("AgentBot")
        return self.choose(game, history)


class TableBot(Watcher):
    def table(self, history, game):
        hands = game.hands(game.to_move(history))
        return dudo.Table(hands, (self.choose(game, history),), np.ones((len(hands), 1)))


@pytest.mark.parametrize("kind", [FunctionBot, AgentBot, TableBot])
@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_a_bot_plays_every_round_and_sees_once_each_that_the_notes_hold(kind, rules, tmp_path):
    bot, game = kind(), dudo.Game((2, 2, 2), rules)
    standings = dudo.arena(game, [bot, "bluffs=0.5+calls=0.4", bot], matches=3, notes=tmp_path)
    assert standings.players[0].substituted == 0
    assert len(bot.games) > 2
    files = sorted(tmp_path.iterdir())
    assert [file.name for file in files] == ["match-001.txt", "match-002.txt", "match-003.txt"]
    assert bot.seen == [played for file in files for played in read_notes(file).rounds]
    assert set(bot.seen[0].names) == {f"{kind.__name__} 1", "bluffs=0.5+calls=0.4", f"{kind.__name__} 3"}
    with pytest.raises(dudo.DudoError, match="holds notes of matches already"):
        dudo.arena(game, ["odds"] * 3, notes=tmp_path)


def test_an_observe_that_fails_is_named_and_one_for_another_purpose_is_left_alone():
    bot = FunctionBot()
    bot.observe = lambda *_: 1 / 0
    with pytest.raises(dudo.DudoError, match="FunctionBot failed in observe, with ZeroDivisionError"):
        dudo.arena(dudo.Game((1, 1)), [bot, "odds"])
    bot.observe = lambda reward: 1 / 0
    with pytest.warns(UserWarning, match="shown no rounds"):
        dudo.arena(dudo.Game((1, 1)), [bot, "odds"], matches=2)


@pytest.mark.slow
def test_an_agent_remembers_players_from_match_to_match():
    agents = [dudo.Agent(seconds=0), dudo.Agent(seconds=0)]
    for agent, matches in zip(agents, (1, 8), strict=True):
        dudo.arena(dudo.Game((3, 3, 3)), [agent, "wild", "never-bluffs"], matches=matches)
    assert agents[1].beliefs["wild"].decisions > 3 * agents[0].beliefs["wild"].decisions > 0
    assert agents[1].styles["wild"].bluffs > agents[1].styles["never-bluffs"].bluffs


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": ["odds"]}, "for 2 players"),
        ({"players": ["odds", "expert"]}, "solver, beginner, odds"),
        ({"players": ["odds", lambda *_: "9x9"]}, "the player <lambda> made an illegal move"),
        ({"players": ["odds", lambda *_: None]}, "not None"),
        ({"players": ["odds"] * 5, "matches": 3}, "too few for a league of 5"),
        ({"against": ["wild"] * 3}, "against lists 3"),
        ({"against": "wlid"}, "did you mean wild"),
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
