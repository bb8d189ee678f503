"""`evaluate` under a budget, for one seat and head to head, against the slow reference."""

import itertools
import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dudo
import reference
from benchmarks.people import Opponent
from dudo._cli.main import main
from small_games import game_of, house_rounds, rounds

SIZES = [((1, 1), 3), ((2, 1), 2), ((1, 1), 4), ((1, 1, 1), 2)]
SMALL = dudo.Game((2, 1), faces=3)


class Counting:
    """Passes `table` on, and nothing else."""

    def __init__(self, policy):
        self._table, self.asked = policy.table, []

    def table(self, history):
        self.asked.append(tuple(history))
        return self._table(history)


def inside(figure, bounds):
    return bounds[0] - 1e-11 <= figure <= bounds[1] + 1e-11


@pytest.mark.slow
@settings(max_examples=12)
@given(rounds(SIZES) | house_rounds(SIZES), st.integers(0, 99))
def test_bounds_hold_the_exact_figures_and_tighten_until_they_meet(round_, seed):
    game, policy = game_of(round_), reference.random_strategy(round_, seed)
    right = reference.judge(round_, policy)
    enough = dudo.evaluate(game, policy).queries
    earlier = (0.0, np.inf)
    for budget in sorted({1, 2, enough // 4 + 1, enough // 2 + 1, max(enough - 1, 1), enough}):
        bot = Counting(policy)
        report = dudo.evaluate(game, bot, queries=budget)
        assert len(set(bot.asked)) == report.queries == min(budget, enough)
        assert report.exact == (budget >= enough)
        assert inside(right.exploitability, report.exploitability_bounds)
        assert all(map(inside, right.values, report.value_bounds))
        assert all(map(inside, right.gains, report.gain_bounds))
        assert all(inside(end, earlier) for end in report.exploitability_bounds)
        earlier = report.exploitability_bounds
    assert earlier == pytest.approx((right.exploitability,) * 2, abs=1e-11)
    assert report.gains == pytest.approx(right.gains, abs=1e-11)


def test_a_low_bound_is_earned_by_a_real_strategy():
    policy = Opponent(SMALL, "bold")
    report = dudo.evaluate(SMALL, policy, queries=30)
    earned = [
        dudo.evaluate(SMALL, [response if seat == response.seat else policy for seat in (0, 1)]).values[response.seat]
        for response in report.best_responses
    ]
    assert not report.exact
    assert 0 < report.exploitability_bounds[0] <= np.mean(earned) <= dudo.evaluate(SMALL, policy).exploitability
    assert inside(dudo.solve(SMALL, target=1e-3).value, report.bounds)
    with pytest.raises(dudo.DudoError, match="read exploitability_bounds"):
        _ = report.exploitability


@pytest.mark.slow
def test_a_bot_at_full_size_is_refused_early_and_graded_under_a_budget():
    game, news = dudo.Game((5, 5)), []
    bot = Counting(Opponent(game, "counter"))
    with pytest.raises(dudo.DudoError, match=r"too large to evaluate.*queries=20_000"):
        dudo.evaluate(game, bot)
    assert len(bot.asked) < 1000
    report = dudo.evaluate(game, bot, queries=1500, progress=news.append)
    assert 0.45 < report.exploitability_bounds[0] < report.exploitability_bounds[1] < 1
    assert news[-1] == (1500, report.exploitability_bounds)
    assert report.leaks[0].cost >= report.leaks[-1].cost > 0


@pytest.mark.slow
@pytest.mark.parametrize("budget", [None, 10**7])
def test_a_solution_behind_a_wrapper_gets_its_own_figures(budget):
    game = dudo.Game((3, 3))
    solution = dudo.solve(game, iterations=30)
    report = dudo.evaluate(game, Counting(solution.strategy), queries=budget)
    assert report.exact
    assert (*report.gains, report.value) == pytest.approx((*solution.gains, solution.value), abs=1e-12)


@pytest.mark.parametrize("round_", [reference.Round((2, 1), faces=3), reference.Round((1, 1, 1), "perudo", 3)], ids=str)
def test_one_seat_and_head_to_head_take_fewer_queries(round_):
    game = game_of(round_)
    policy = Opponent(game, "timid")
    right, whole = reference.judge(round_, policy), dudo.evaluate(game, policy)
    one, none = dudo.evaluate(game, policy, seat=1), dudo.evaluate(game, policy, head_to_head=True)
    assert none.queries < one.queries < whole.queries
    assert (*none.values, *one.values) == pytest.approx(right.values * 2)
    assert one.gains[1] == pytest.approx(right.gains[1])
    assert {leak.seat for leak in one.leaks} == {1}
    assert inside(right.exploitability, one.exploitability_bounds)
    with pytest.raises(dudo.DudoError, match="best response of seat 0"):
        _ = one.exploitability


@pytest.mark.slow
def test_markov_policies_meet_exactly_at_full_size():
    game = dudo.Game((5, 5), "pacos")
    policies = [dudo.baseline(game, "beginner"), Opponent(game, "bold")]
    report = dudo.evaluate(game, policies, head_to_head=True)
    low, high = dudo.evaluate(game, list(map(Counting, policies)), head_to_head=True, queries=1000).value_bounds[0]
    assert report.exact
    assert low <= report.value <= high < low + 0.05


def test_the_costs_of_all_leaks_add_up_to_the_gains(monkeypatch):
    monkeypatch.setattr("dudo._evaluate.report._MOST_LEAKS", 10_000)
    report = dudo.evaluate(SMALL, "wild")
    assert [sum(leak.cost for leak in report.leaks if leak.seat == seat) for seat in (0, 1)] == pytest.approx(
        report.gains, abs=1e-9
    )


@pytest.mark.parametrize("budget", [None, 60])
def test_a_spoilt_decision_is_its_seats_first_leak(budget):
    strategy = dudo.solve(SMALL, target=1e-4).strategy
    opening = next(history for history, _, _ in strategy.decisions() if history)

    def spoilt(game, hand, history, rng):
        return "3x1" if (history, hand) == (opening, (2,)) else strategy.probabilities(hand, history)

    report = dudo.evaluate(SMALL, spoilt, queries=budget, seat=1)
    leak = report.leaks[0]
    assert (leak.seat, leak.history, leak.hand, leak.move) == (1, opening, (2,), "3x1")
    assert strategy.probabilities((2,), opening)[leak.better] > 0.01
    assert 0 < leak.cost < leak.loss <= 2


def test_arrays_rebuild_the_value_and_the_best_response():
    strategy = dudo.solve(SMALL, iterations=40).strategy
    report, value = dudo.evaluate(SMALL, strategy), 0.0
    for history, table, chance in strategy.decisions(least=0):
        if "call" in table.moves:
            ranges = list(strategy.ranges(history))
            ranges[len(history) % 2] = ranges[len(history) % 2] * table.probabilities[:, table.moves.index("call")]
            value += chance * ranges[0] @ SMALL.showdown([*history, "call"])[..., 0] @ ranges[1]
    assert value == pytest.approx(report.value)

    opening = report.action_values()
    assert list(opening.moves) == SMALL.legal_moves()
    assert SMALL.prior(0) @ opening.values.max(axis=1) == pytest.approx(report.value + report.gains[0])
    reply = report.action_values(["1x3"])
    assert reply.values[:, -1] == pytest.approx(reply.ranges[0] @ SMALL.showdown("1x3 call")[..., 1])
    assert reply.probabilities.sum(axis=1) == pytest.approx(1)


def test_action_values_under_given_ranges_are_those_of_the_subgame():
    solution = dudo.solve(SMALL, iterations=30, start="1x2", ranges=[[0, 3, 1, 1, 0, 2], [1, 1, 2]])
    report = pickle.loads(pickle.dumps(dudo.evaluate(SMALL, solution)))
    table = report.action_values(solution.start, solution.ranges)
    assert table.ranges[1] @ table.values.max(axis=1) == pytest.approx(solution.values[1] + solution.gains[1])
    with pytest.raises(dudo.DudoError, match="never makes those bids"):
        dudo.evaluate(SMALL, "beginner").action_values("1x3", solution.ranges)


@given(rounds() | house_rounds(), st.randoms(use_true_random=False))
@settings(max_examples=25)
def test_priors_and_showdowns_are_the_references(round_, rng):
    game, moves = game_of(round_), ()
    while not moves or not isinstance(moves[-1], str):
        moves += (rng.choice(round_.moves(moves)),)
    payoffs, deals = game.showdown([reference.text(move) for move in moves]), round_.deals()
    for rows in itertools.product(*(range(len(game.hands(seat))) for seat in range(game.seats))):
        deal = tuple(game.hands(seat)[row] for seat, row in enumerate(rows))
        assert np.prod([game.prior(seat)[row] for seat, row in enumerate(rows)]) == pytest.approx(deals[deal])
        assert payoffs[rows] == pytest.approx(
            [round_.payoff(s, deal, moves[:-1], moves[-1]) for s in range(game.seats)]
        )


def test_rows_are_whole_decisions():
    solution = dudo.solve(SMALL, iterations=40)
    rows = solution.rows()
    assert list(rows[0]) == ["seat", "history", "hand", "move", "probability", "reach"]
    assert sum(row["reach"] * row["probability"] for row in rows if row["move"] == "call") == pytest.approx(1, abs=1e-4)
    for row in rows[::25]:
        assert solution.strategy.probabilities(row["hand"], row["history"])[row["move"]] == pytest.approx(
            row["probability"]
        )
    chances = [chance for _, _, chance in solution.decisions(least=0.01)]
    assert chances == sorted(chances, reverse=True)
    assert chances[-1] > 0.01


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"queries": 0}, "queries must be"),
        ({"queries": float("nan")}, "queries must be"),
        ({"seat": 2}, "no seat 2"),
        ({"seat": 0, "head_to_head": True}, "one or the other"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(dudo.DudoError, match=cause):
        dudo.evaluate(SMALL, "odds", **options)


def test_the_command_grades_a_bot_in_a_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # so that the command's addition to the path is undone
    (tmp_path / "graded.py").write_text(
        "def doubter(game, hand, history, rng):\n    print('hm')\n    return 'call' if history else 'one 2'\n"
    )
    command = ["evaluate", "graded.py:doubter", "--dice", "2,1", "--faces", "3"]
    assert main([*command, "--json"]) == 0
    whole = json.loads(capsys.readouterr().out)
    assert whole["value"] == pytest.approx(1 - 2 / 27)  # only three 3s leave no 2
    assert main([*command, "--queries", "4", "--json"]) == 0
    bounded = json.loads(capsys.readouterr().out)
    assert (bounded["exact"], "exploitability" in bounded) == (False, False)
    assert inside(whole["exploitability"], bounded["exploitability_bounds"])
    assert main([*command, "--opponent", "odds", "--seat", "1"]) == 0
    assert "Gain of seat 1" in capsys.readouterr().out
    (tmp_path / "broken.py").write_text("1 / 0\n")
    assert main(["evaluate", "broken.py:bot", "--dice", "1,1"]) == 2
    assert "ZeroDivisionError" in capsys.readouterr().err
