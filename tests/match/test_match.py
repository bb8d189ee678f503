"""The match: true intervals, chances that play bears out, and the ways of naming a table."""

import threading
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import dudo
from dudo import DudoError, Game
from dudo._evaluate.evaluate import evaluate_with
from dudo._game.game import bidding_of, payoffs_of, wild_of
from dudo._game.position import Position
from dudo._match.results import Effort
from dudo._match.run import MatchRun
from dudo._match.schedule import next_schedule, share_time
from dudo._match.seating import Seating, list_outcomes, list_seatings, map_match
from dudo._match.store import open_store
from dudo._match.task import run_task
from dudo._match.values import BinaryBounds, Continuation, MatchValues, Proof, RoundResult, prove, prove_binary
from dudo._match.workers import Workers
from dudo._solve.limits import Limits

# Chances of winning a round of `plain` with four faces, from the exact values in thomasahle/snyd.
ROUND = {(1, 1): (1 - 1 / 8) / 2, (2, 1): (1 + 345 / 1696) / 2, (1, 2): (1 - 1 / 8) / 2}
PLAIN = Game((2, 1), "plain", faces=4)
PLAIN_WIN = {
    (1, 1): ROUND[1, 1],
    (2, 1): ROUND[2, 1] + (1 - ROUND[2, 1]) * ROUND[1, 1],
    (1, 2): ROUND[1, 2] * (1 - ROUND[1, 1]),
}


def widest(match):
    return max(high - low for low, high in map(match.win_bounds, match.tables))


def play_match(match, rng):
    """The chair that wins one match, with real dice and moves sampled from the strategies."""
    rules, faces = match.game.rules, match.game.faces
    position = Position(match.game.dice)
    while position.winner is None:
        game = position.game(rules, faces)
        had = [seat for seat, chair in enumerate(position.chairs) if chair in position.had_palifico]
        strategy = match.strategy(game.dice, palifico=game.palifico, had_palifico=had if rules.palifico else ())
        hands = [rng.integers(1, faces + 1, count).tolist() for count in game.dice]
        bids = []
        while (move := strategy.sample(hands[len(bids) % game.seats], bids, rng)).is_bid:
            bids.append(move)
        count = sum(face in (bids[-1].face, wild_of(game)) for hand in hands for face in hand)
        position = position.after(rules, (len(bids) - 1) % game.seats, int(move == "exact"), count - bids[-1].quantity)
    return position.winner


@pytest.fixture(scope="module")
def perudo():
    return dudo.solve_match(Game((2, 2, 1), "perudo", faces=3), iterations=20)


def test_intervals_contain_the_exact_chances_and_meet_the_target():
    match = dudo.solve_match(PLAIN, target=2e-4, seconds=60)
    assert match.converged and match.stopped == "target" and widest(match) <= 4e-4
    assert sorted(match.tables) == sorted(PLAIN_WIN)
    for dice, exact in PLAIN_WIN.items():
        low, high = match.win_bounds(dice)
        assert low - 1e-12 <= exact <= high + 1e-12
        assert low <= match.win(dice)[0] <= high
        assert sum(match.win(dice)) == pytest.approx(1)


@pytest.mark.parametrize("limit", [{"iterations": 1}, {"iterations": 12}, {"seconds": 1e-6, "target": 1e-4}])
def test_a_hasty_match_is_complete_and_its_intervals_are_true(limit):
    match = dudo.solve_match(PLAIN, **limit)
    assert not match.converged and match.stopped in limit
    for dice, exact in PLAIN_WIN.items():
        low, high = match.win_bounds(dice)
        assert 0 <= low < exact < high <= 1
        assert match.strategy(dice).game == Game(dice, "plain", faces=4)


@pytest.mark.slow
def test_bluff_agrees_with_the_published_values():
    # Values for +-1, and distances between best responses, from Lanctot's bluffcode/defs.h.
    published = {(1, 1): (-0.02713, 1e-5), (2, 1): (0.61891, 0.000219), (1, 2): (-0.58827, 0.000133)}
    match = dudo.solve_match(Game((2, 1), "bluff"), target=1e-3, seconds=60)
    for dice, (value, distance) in published.items():
        low, high = (2 * end - 1 for end in match.win_bounds(dice))
        assert high - low <= 4e-3
        assert low - distance <= value <= high + distance


@pytest.mark.parametrize("rules", ["bluff", "dudo"])
def test_no_opponent_beats_the_bounds_over_a_whole_match(rules):
    """A best response to the whole match, built table by table, lands inside each interval."""
    game = Game((2, 2), rules, faces=3)
    match = dudo.solve_match(game, iterations=15)
    follower = {}  # (dice, seat): that seat's chance when it follows the strategies and the other best-responds
    for dice, seat in product(match.tables, (0, 1)):
        outcomes, outcome_at = list_outcomes(game, Seating(dice))
        worth = np.array(
            [
                follower[later.dice, seats.index(seat)] if len(seats) == 2 else seats == (seat,)
                for later, seats in outcomes
            ],
            dtype=float,
        )
        payoffs = np.roll(np.stack([worth, 1 - worth], axis=1), seat, axis=1)
        report = evaluate_with(match.strategy(dice).game, match.strategy(dice), payoffs[outcome_at])
        follower[dice, seat] = 1 - report.values[1 - seat] - report.gains[1 - seat]
    for dice in match.tables:
        assert match.win_bounds(dice) == pytest.approx((follower[dice, 0], 1 - follower[dice, 1]), abs=1e-9)
    assert widest(match) > 1e-4


def test_a_binary_round_proved_by_arithmetic_agrees_with_best_responses():
    game = Game((2, 2), faces=3)
    solution = dudo.solve(game, iterations=10)
    outcomes, outcome_at = list_outcomes(game, Seating((2, 2)))
    won = [outcome.seats for outcome in outcomes].index((1, 0))
    low, chance, high = ((1 + value) / 2 for value in (solution.bounds[0], solution.value, solution.bounds[1]))

    def continuation(*pairs):
        win, low, high = (np.roll(pair, won) for pair in pairs)
        return Continuation(np.stack([win, 1 - win], axis=1), low, high)

    binary, chances = BinaryBounds(won, low, high), np.roll([chance, 1 - chance], won)
    apart = continuation((0.7, 0.2), (0.6, 0.1), (0.75, 0.3))
    quick, exact = prove_binary(binary, chances, apart), prove(solution.strategy, outcome_at, apart)
    assert quick.bounds == pytest.approx(exact.bounds) and quick.gains == pytest.approx(exact.gains)

    overlapping = continuation((0.5, 0.45), (0.1, 0.4), (0.55, 0.9))
    quick, exact = prove_binary(binary, chances, overlapping), prove(solution.strategy, outcome_at, overlapping)
    assert quick.bounds[0] <= exact.bounds[0] + 1e-12 and quick.bounds[1] >= exact.bounds[1] - 1e-12
    assert prove_binary(binary, chances, continuation((0.2, 0.7), (0.1, 0.6), (0.3, 0.8))) is None


def test_a_round_is_solved_for_losing_once_that_proves_the_better_outcome():
    """No preset is known to do this, so the later table's chances are set by hand."""
    game, table, later = Game((2, 2), faces=3), Seating((2, 2)), Seating((1, 2))
    values = MatchValues(map_match(game, [table], onward=False))
    with open_store(None, game) as store:
        run = MatchRun(game, values, Limits(1e-3, 100), None, store, Workers(None), None)
        played_for = []
        for opener_wins in (0.1, 0.9):
            values.win[later], values.bounds[later] = np.array([opener_wins, 1 - opener_wins]), (opener_wins,) * 2
            assert run.solve() == "target"
            played_for.append(values.outcomes[table][values.rounds[table].binary.favoured].seats)
    assert played_for == [(1, 0), (0, 1)]  # The loser opens.
    assert np.ptp(values.bounds[table]) <= 2e-3


@pytest.mark.parametrize(
    ("dice", "rules", "faces"), [((2, 2), "pacos", 3), ((3, 2), "bluff", 2), ((2, 1, 1), "dudo", 3)]
)
@pytest.mark.slow
def test_simulated_matches_agree_with_the_chances(dice, rules, faces):
    assert_play_bears_out(dudo.solve_match(Game(dice, rules, faces), iterations=40))


@pytest.mark.slow
def test_simulated_matches_agree_under_palifico_and_calza(perudo):
    assert_play_bears_out(perudo)


def assert_play_bears_out(match, matches=2000):
    rng = np.random.default_rng(7)
    shares = np.bincount([play_match(match, rng) for _ in range(matches)], minlength=match.game.seats) / matches
    chances = np.array(match.win(match.game.dice))
    assert (np.abs(shares - chances) <= 3.5 * np.sqrt(chances * (1 - chances) / matches)).all()


@pytest.mark.slow
def test_three_players_gain_is_exact_with_later_chances_as_payoffs(perudo):
    """Payoffs are rebuilt here from the public chances, so calza's loops must have settled too."""
    rules, gains = perudo.game.rules, []
    for seating in perudo._entries:
        position = Position(seating.dice, 0, frozenset(seating.recovered), seating.palifico, 2)
        game = position.game(rules, 3)
        payoffs, total = np.zeros_like(payoffs_of(game)), sum(game.dice)
        for bidder, ending, surplus in np.ndindex(payoffs.shape[:3]):
            after = position.after(rules, bidder, ending * bidding_of(game).allows_exact, surplus - total)
            had = [seat for seat, chair in enumerate(after.chairs) if chair in after.had_palifico]
            dice = [after.dice[chair] for chair in after.chairs]
            win = perudo.win(dice, palifico=after.palifico, had_palifico=had) if after.winner is None else 1
            payoffs[bidder, ending, surplus, list(after.chairs)] = win
        names = {"palifico": seating.palifico, "had_palifico": seating.recovered}
        report = evaluate_with(game, perudo.strategy(seating.dice, **names), payoffs)
        assert perudo.win(seating.dice, **names) == pytest.approx(tuple(report.values), abs=1e-9)
        gains.append(max(report.gains))
    assert perudo.largest_gain == pytest.approx(max(gains), abs=1e-9)
    assert perudo.residual < 1e-12 and perudo.stand_in is None


@pytest.mark.slow
def test_palifico_and_its_history_name_different_tables(perudo):
    assert perudo.strategy((1, 2, 2), palifico=True).game.palifico
    assert perudo.win((1, 2, 2), palifico=True) != perudo.win((1, 2, 2))
    assert perudo.win((2, 2, 1), had_palifico=[0]) != perudo.win((2, 2, 1))
    assert perudo.win((2, 2, 1), had_palifico=[2]) == perudo.win("2,2,1")


def test_three_players_reach_a_target():
    match = dudo.solve_match(Game((2, 1, 1), faces=2), target=2e-3, seconds=60)
    assert match.converged and match.largest_gain <= 2e-3
    assert set(match.tables) == {(2, 1, 1), (1, 2, 1), (1, 1, 2), (1, 1, 1), (2, 1), (1, 2), (1, 1)}


def test_a_match_that_may_never_end_reports_what_is_left():
    game = Game((2, 2, 2), "perudo", faces=2)
    values = MatchValues(map_match(game, list_seatings(game, 3)))
    for seating, outcomes in values.outcomes.items():
        chances = np.array([sum(later.dice) == sum(seating.dice) for later, _ in outcomes]) + 1e-4
        values.rounds[seating] = RoundResult(chances / chances.sum(), 0.0, 0)
    values.iterate()
    assert 1e-9 < values.residual < 0.1


def test_a_large_match_solves_tables_when_asked():
    game = Game((3, 3, 2, 2), faces=2)
    match = dudo.solve_match(game, iterations=10)
    assert match.tables == [game.dice] and "share of the dice" in match.stand_in

    # Every way out of the round costs one of ten dice.
    lone = dudo.evaluate(game, match.strategy(game.dice)).values
    loses = [(1 - 3 * value) / 4 for value in lone]
    assert match.win(game.dice) == pytest.approx([(count - p) / 9 for count, p in zip(game.dice, loses, strict=True)])

    assert sum(match.win((2, 3, 1))) == pytest.approx(1) and (2, 3, 1) in match.tables
    assert match.win_bounds((3, 2)) == dudo.solve_match(Game((3, 3), faces=2), iterations=10).win_bounds((3, 2))
    for absent in [(3, 2, 3, 2), (4, 1), (1, 1, 1, 1, 1)]:
        with pytest.raises(DudoError, match="never has the table"):
            match.win(absent)


def test_a_small_match_of_four_is_solved_whole():
    match = dudo.solve_match(Game((1, 1, 1, 1), faces=2), iterations=10)
    assert match.stand_in is None and match.tables == [(1, 1), (1, 1, 1), (1, 1, 1, 1)]


def test_house_rules_reach_every_round():
    rules = replace(Game((1, 1)).rules, next_opener="winner")
    match = dudo.solve_match(Game((2, 2), rules, faces=3), iterations=30)
    won = (1 + dudo.evaluate(match.game, match.strategy((2, 2))).value) / 2
    assert match.win((2, 2))[0] == pytest.approx(won * match.win((2, 1))[0] + (1 - won) * match.win((2, 1))[1])


def test_time_goes_where_it_tightens_the_worst_figure_most():
    gaps, costs = np.full(3, 0.01), (np.array([1.0, 1.0, 50.0]), np.zeros(3))
    influence = np.array([[1.0, 0, 0], [0, 1, 0], [1, 0.01, 1]])
    seconds, wanted = share_time(gaps, *costs, influence, goal=0.013, budget=np.inf)
    assert (influence @ wanted).max() <= 0.013
    assert seconds[0] > 0 and seconds[1] == 0 and wanted[0] < wanted[2]
    assert share_time(gaps, *costs, influence, goal=0.0, budget=100)[0].sum() <= 100
    assert not share_time(gaps, *costs, None, goal=0.01, budget=100)[0].any()


def test_one_stalled_round_does_not_starve_the_rest():
    seconds, _ = share_time(np.array([0.1, 0.001]), np.array([50.0, 0.1]), np.zeros(2), None, 1e-4, 200)
    assert seconds[0] > seconds[1] > 0


def test_a_round_starts_over_only_once_the_drift_of_its_payoffs_shows():
    game, table = Game((1, 1, 1), faces=2), Seating((1, 1, 1))
    values = MatchValues(map_match(game, [table], onward=False))
    proof = Proof(values.continuation(table), np.full(3, 0.01), None)
    values.rounds[table] = RoundResult(np.zeros(len(values.outcomes[table])), 1.0, 100, proof=proof)

    def tolerance(solved_to):
        efforts = {table: Effort(1.0, kept=True, exploitability=solved_to)}
        return next_schedule(values, efforts, 1e-3, 100)[table].tolerance

    assert tolerance(solved_to=0.01) > 0 and tolerance(solved_to=0.005) == 0


def test_rounds_for_three_run_side_by_side_within_the_default_memory(monkeypatch):
    def note(task, *report):
        seen.add((threading.current_thread() is threading.main_thread(), task.memory))
        return run_task(task, *report)

    monkeypatch.setattr("dudo._match.workers.run_task", note)
    monkeypatch.setattr("dudo._match.run.cores", lambda: 2)
    monkeypatch.setattr("dudo._match.run.check_memory", lambda _: 2 * 10**9)
    for memory, expected in (None, (False, 10**9)), ("50MB", (True, 50 * 10**6)):
        seen = set()
        dudo.solve_match(Game((1, 1, 1), faces=2), seconds=0.01, memory=memory)
        assert seen == {expected}


def test_progress_shows_the_bounds_closing(capsys):
    seen = []
    match = dudo.solve_match(PLAIN, target=5e-4, seconds=60, progress=seen.append)
    assert (seen[0].solved, seen[0].gap) == (0, None) and seen[-1].solved == seen[-1].tables == 3
    assert seen[-1].gap <= 5e-4 and seen[-1].bounds == match.win_bounds((2, 1))
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda match: match.win_bounds((2, 2, 1)), "equilibria differ"),
        (lambda match: match.win((3, 2)), "never has the table 3,2"),
        (lambda match: match.win((2, 0, 1)), "a seat with none is out"),
        (lambda match: match.strategy((2, 1), palifico=True), "three or more"),
        (lambda match: match.strategy((2, 1, 2), palifico=True), "never has the table"),
        (lambda match: match.win((2, 2, 1), had_palifico=[3]), "seats from 0 to 2"),
    ],
)
@pytest.mark.slow
def test_a_table_that_is_not_there_is_refused(perudo, ask, message):
    with pytest.raises(DudoError, match=message):
        ask(perudo)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": -1}, "target"),
        ({"target": float("nan")}, "target"),
        ({"seconds": -1}, "seconds"),
        ({"iterations": 0}, "iterations"),
        ({"memory": "lots"}, "memory"),
        ({"executor": "tcp://somewhere"}, "executor"),
        ({"progress": "yes"}, "progress"),
        ({"whole": False}, "always solved whole"),
        ({"resume": 3}, "resume"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(DudoError, match=message):
        dudo.solve_match(PLAIN, **options)
