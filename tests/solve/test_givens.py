"""Solving from a given start, with given ranges or with locked decisions, against the reference's linear program."""

import copy
import math
import random
from functools import cache
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog

import dudo
import reference
from dudo import DudoError
from small_games import game_of, name_of

GAME = dudo.Game((1, 1), faces=4)
DUELS = [
    reference.Round((1, 1), "dudo", 4),
    reference.Round((2, 1), "pacos", 3),
    reference.Round((1, 2), "bluff", 2),
    reference.Round((1, 1), "perudo", 3, house=(("calza_with_two", True),)),
]

# The reference is slow, and these tests ask it the same things again and again.
moves_of, payoff_of = cache(reference.Round.moves), cache(reference.Round.payoff)


def random_givens(round_, seed, starts):
    """Whole histories, ranges with gaps, and a few locks that differ by hand."""
    rng, histories = random.Random(seed), list(round_.histories())
    start = rng.choice([bids for bids in histories[: len(histories) // 2] if len(bids) == starts])
    ranges = [[1] + [rng.choice([0, 1, 2, 5]) for _ in round_.hands(seat)[1:]] for seat in range(round_.seats)]
    later = [bids for bids in histories if bids[:starts] == start and len(bids) <= starts + 2]
    chosen = {later[seed % 2 % len(later)], *rng.sample(later, min(3, len(later)))}
    return start, ranges, {bids: reference.random_strategy(round_, seed).table(texts(bids)) for bids in chosen}


def texts(bids):
    return tuple(map(reference.text, bids))


def value_with(round_, start, ranges, locks):
    """Seat 0's value, by the sequence-form linear program in which a locked hand's move is one of chance."""
    columns, rows = {}, {}
    payoff, flows = {}, [{}, {}]  # by pair of sequences; for each seat, each free decision's parent and moves

    def walk(deal, bids, chance, last):
        seat = len(bids) % 2
        for move in moves_of(round_, bids):
            onward, sequences = chance, list(last)
            if bids in locks and deal[seat] in locks[bids].hands:
                table = locks[bids]
                onward *= table.probabilities[table.hands.index(deal[seat])][table.moves.index(reference.text(move))]
            else:
                sequences[seat] = (deal[seat], bids, move)
                flows[seat].setdefault((deal[seat], bids), (last[seat], set()))[1].add(sequences[seat])
            for numbers, sequence in zip((columns, rows), sequences, strict=True):
                numbers.setdefault(sequence, len(numbers))
            if isinstance(move, str):
                key = tuple(sequences)
                payoff[key] = payoff.get(key, 0) + onward * payoff_of(round_, 0, deal, bids, move)
            else:
                walk(deal, (*bids, move), onward, sequences)

    columns[None] = rows[None] = 0
    for deal in round_.deals():
        weights = [ranges[seat][round_.hands(seat).index(deal[seat])] / sum(ranges[seat]) for seat in range(2)]
        walk(deal, start, math.prod(weights), [None, None])

    def constraints(flow, numbers):
        entries = {(0, 0): 1}
        for row, (parent, moves) in enumerate(flow.values(), 1):
            entries |= {(row, numbers[move]): 1 for move in moves} | {(row, numbers[parent]): -1}
        return matrix(entries, len(flow) + 1, len(numbers))

    def matrix(entries, *shape):
        return sparse.coo_array((list(entries.values()), tuple(np.array(list(entries)).T)), shape)

    ours, theirs = constraints(flows[0], columns), constraints(flows[1], rows)
    amounts = {(rows[row], columns[column]): amount for (column, row), amount in payoff.items()}
    pays, free = matrix(amounts, len(rows), len(columns)), theirs.shape[0]
    result = linprog(
        -np.eye(1, len(columns) + free, len(columns))[0],
        A_ub=sparse.hstack([-pays, theirs.T]),
        b_ub=np.zeros(len(rows)),
        A_eq=sparse.hstack([ours, sparse.coo_array((ours.shape[0], free))]),
        b_eq=np.eye(1, ours.shape[0])[0],
        bounds=[(0, None)] * len(columns) + [(None, None)] * free,
    )
    assert result.success
    return -result.fun


def test_the_linear_program_with_nothing_given_is_the_references():
    assert value_with(DUELS[0], (), [[1] * 4] * 2, {}) == pytest.approx(reference.game_value(DUELS[0]), abs=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("round_", DUELS, ids=name_of)
@pytest.mark.parametrize(("starts", "locked"), [(0, True), (1, False), (1, True), (2, True)])
def test_the_bounds_close_on_the_linear_programs_value(round_, starts, locked, tmp_path):
    start, ranges, locks = random_givens(round_, starts + len(round_.rules), starts)
    locks = locks if locked else {}
    value, game = value_with(round_, start, ranges, locks), game_of(round_)
    assumed = {"start": texts(start), "ranges": ranges, "locks": {texts(bids): table for bids, table in locks.items()}}
    for tree in ("grown", "complete"):
        dudo.solve(game, target=5e-4, iterations=30_000, tree=tree, **assumed).save(tmp_path / "saved.npz")
        solution = dudo.load(tmp_path / "saved.npz")
        assert solution.converged and solution.bounds[0] - 1e-8 <= value <= solution.bounds[1] + 1e-8
        assert solution.start == texts(start) and ("locked" in repr(solution)) == locked == bool(solution.locks)
        assert np.concatenate(solution.ranges) == pytest.approx([each / sum(row) for row in ranges for each in row])
        for history, table in assumed["locks"].items():
            for hand, row in zip(table.hands, table.probabilities, strict=True):
                played = solution.strategy.probabilities(hand, history)
                assert [played.get(move, 0) for move in table.moves] == pytest.approx(row)


def test_three_seats_values_are_those_of_the_strategy_with_whole_histories():
    round_ = reference.Round((1, 1, 1), "perudo", 3)
    solution = dudo.solve(game_of(round_), iterations=60, start="1x2", locks={"1x2 1x3": {"call": 0.5, "2x2": 0.5}})
    judged = reference.judge(round_, solution.strategy)
    assert solution.values == pytest.approx(judged.values, abs=1e-6)
    assert solution.gains[1] == pytest.approx(judged.gains[1], abs=1e-6)  # The only seat that nothing binds.
    assert all(history[:1] == ("1x2",) for history, _, _ in list(solution.decisions())[1:])


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", [None, "cfr+", "es-mccfr", dudo.Algorithm("dcfr", simultaneous=True)], ids=str)
def test_every_method_exploits_a_lock(algorithm):
    # Against a seat that calls every 1x4, whoever holds a 4 or an ace wins for sure.
    solution = dudo.solve(GAME, target=0.01, iterations=10**5, algorithm=algorithm, locks={("1x4",): "call"})
    value = value_with(DUELS[0], (), [[1] * 4] * 2, {((1, 4),): always_calls(DUELS[0], ["1x4"])})
    assert solution.converged and solution.bounds[0] - 1e-8 <= value <= solution.bounds[1] + 1e-8
    assert value > reference.game_value(DUELS[0]) + 0.05


def always_calls(round_, history):
    return reference.ByRule(round_, lambda hand, bids, moves: [move == "call" for move in moves]).table(history)


@pytest.mark.parametrize("algorithm", [None, "cfr+"])
def test_the_end_of_a_full_size_round_fits_a_complete_tree_even_when_the_call_is_forced(algorithm):
    game = dudo.Game((5, 5), "plain")
    assert dudo.solve(game, iterations=20, algorithm=algorithm, start=["2x3", "10x3"]).value > 0.99
    forced = dudo.solve(game, iterations=3, algorithm=algorithm, start=["10x6"])
    assert (forced.value, forced.exploitability) == pytest.approx((2 * 6.0**-10 - 1, 0), abs=1e-12)


def test_a_checkpoint_or_a_copy_keeps_its_givens(tmp_path):
    assumed = {"start": "1x2", "ranges": [[1, 2, 3, 0], None], "locks": {"1x2 1x3": "wild"}}
    dudo.solve(GAME, iterations=20, resume=tmp_path, **assumed)
    for name, word in [("start", "opening bids"), ("ranges", "ranges"), ("locks", "locks")]:
        with pytest.raises(DudoError, match=f"other {word}"):
            dudo.solve(GAME, iterations=30, resume=tmp_path, **assumed | {name: None})
    solver = dudo.Solver(GAME, **assumed)
    solver.step(15)
    solver = copy.deepcopy(solver)
    solver.step(15)
    assert dudo.solve(GAME, iterations=30, resume=tmp_path, **assumed).curve.exploitability[-1] == solver.exploitability
    assert solver.average.table().moves == ("1x2",)


@pytest.mark.parametrize(
    ("assumed", "complaint"),
    [
        ({"start": ["2x2", "1x2"]}, "start is not a legal history"),
        ({"start": ["2x2", "call"]}, "already ended"),
        ({"start": 3}, "start"),
        ({"ranges": [[1] * 4]}, "each of the 2 seats"),
        ({"ranges": [[1] * 4, [1] * 3]}, "seat 1 must have one weight for each of the 4 hands"),
        ({"ranges": [[0] * 4, None]}, "all zero"),
        ({"ranges": [[1, -1, 1, 1], None]}, "zero or more"),
        ({"ranges": [[1, math.nan, 1, 1], None]}, "finite"),
        ({"ranges": ["high", None]}, "list of numbers"),
        ({"locks": [1]}, "locks must map"),
        ({"locks": {("9x9",): "call"}}, "not a legal history"),
        ({"locks": {(): "call"}}, "at the opening cannot be used.*illegal"),
        ({"locks": {"1x4": {"call": 0.5}}}, "sum to 0.5"),
        ({"locks": {"1x4": {"call": math.nan}}}, "sum to nan"),
        ({"locks": {"1x4": np.ones((3, 2))}}, "shape"),
        ({"locks": {"1x4": None}}, "the lock after 1x4"),
        ({"locks": {"1x4": "call", ("1x4",): "call"}}, "two locks"),
        ({"locks": {"1x4": {(5,): "call"}}}, "the lock after 1x4 .*the hand 5 shows a 5"),
        ({"locks": {"1x4": {(1, 2): "call"}}}, "the lock after 1x4 .*the hand 1,2 has 2 dice"),
        ({"locks": {"1x4": {(2,): "call", (3,): "1x3"}}}, r"the lock after 1x4 .*hand \(3,\) makes an illegal move"),
        ({"locks": {"1x4": {(3,): "tow 3s"}}}, r"the lock after 1x4 .*hand \(3,\).*tow 3s"),
        ({"locks": {"1x4": {(3,): {"call": 0.5}}}}, r"hand \(3,\) must .* sum to 0.5"),
        ({"locks": {"1x4": {(3,): {}}}}, r"hand \(3,\) must .* sum to 0"),
        ({"locks": {"1x4": {(3,): {"call": "all"}}}}, r"hand \(3,\) needs a move"),
        ({"locks": {"1x4": {(3,): "call", "3": "call"}}}, r"hand \(3,\) is listed twice"),
        ({"locks": {"1x4": dudo.Table([], [], [])}}, "lists no hand"),
        ({"start": "1x2", "locks": {"1x4": "call"}}, "must begin with"),
    ],
)
def test_bad_givens_get_one_line(assumed, complaint):
    with pytest.raises(DudoError, match=complaint) as raised:
        dudo.solve(GAME, **assumed)
    assert "\n" not in str(raised.value)


def test_what_needs_the_whole_round_refuses_a_locked_one_and_cleaning_keeps_the_lock():
    assumed = {"start": "1x2", "ranges": [[1, 2, 3, 0], None], "locks": {"1x2 1x3": {"call": 0.9999, "1x4": 0.0001}}}
    solution = dudo.solve(GAME, target=1e-4, **assumed)
    with pytest.raises(DudoError, match=r"whole round.*after 1x2, with given ranges, with 1 locked decision"):
        dudo.advise(GAME, (2,), ["1x2"], solution=solution)
    with pytest.raises(DudoError, match="whole round"):
        dudo.solve(GAME, exact=True, **assumed)
    cleaned = dudo.clean(solution)
    assert (cleaned.value, *cleaned.gains) == pytest.approx((solution.value, *solution.gains), abs=1e-4)
    assert cleaned.strategy.probabilities((2,), "1x2 1x3") == pytest.approx(assumed["locks"]["1x2 1x3"])


@pytest.mark.parametrize(("text", "move"), [("two 3s", "2x3"), ("dudo", "call"), ("Call", "call"), (" 2-4 ", "2x4")])
def test_a_lock_takes_a_move_in_any_wording(text, move):
    assert dudo.solve(GAME, iterations=1, locks={("1x3",): text}).locks[("1x3",)].moves == (move,)


def test_a_lock_that_is_neither_a_move_nor_a_style_says_both():
    with pytest.raises(DudoError, match=r"the lock after 1x3 cannot be used: .*tow 3s.*; and there is no style"):
        dudo.solve(GAME, iterations=1, locks={("1x3",): "tow 3s"})


@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_the_move_values_of_a_locked_solution_keep_its_locks(rules):
    game = dudo.Game((1, 1), rules, faces=4)
    locks = {(): {"1x2": 0.5, "1x3": 0.5}, ("1x4",): "call"}
    for first in ("1x2", "1x3"):  # The opener answers every raise with the highest bid.
        for bid in game.legal_moves([first])[:-1]:
            locks[first, bid] = max(game.legal_moves([first, bid]), key=lambda move: (move.quantity, move.face))
    solution = dudo.solve(game, target=1e-6, iterations=50_000, locks=locks)
    report = dudo.evaluate(game, solution)
    table = report.action_values([])
    assert game.prior(0) @ (table.probabilities * table.values).sum(axis=1) == pytest.approx(solution.value, abs=1e-5)
    assert report.gains[0] > 0.1  # in the real game, where nothing is locked


def test_the_free_hands_cover_for_a_locked_one(tmp_path):
    game = dudo.Game((1, 1), "openspiel", faces=4)
    dudo.solve(game, target=1e-5, iterations=50_000, locks={(): {(1,): "1x1"}}).save(tmp_path / "locked.npz")
    solution = dudo.load(tmp_path / "locked.npz")
    assert solution.converged and solution.bounds[0] <= -1 / 16 <= solution.bounds[1]
    assert solution.locks[()].hands == ((1,),) and solution.strategy.probabilities((1,))["1x1"] == 1
    assert solution.strategy.ranges(["1x1"])[0][0] < 0.99  # or the bid would give the hand away
    opening = dudo.evaluate(game, solution).action_values()
    assert game.prior(0) @ (opening.probabilities * opening.values).sum(axis=1) == pytest.approx(-1 / 16, abs=1e-4)
    table = dudo.Advisor(game, solution).table()
    assert table.ranges[0] @ (table.probabilities * table.values).sum(axis=1) == pytest.approx(-1 / 16, abs=1e-3)
    assert dudo.clean(solution).value == pytest.approx(-1 / 16, abs=1e-3)


@st.composite
def locked_rounds(draw):
    """A duel with a start, ranges, and locks that each hold a random set of hands."""
    round_ = draw(st.sampled_from(DUELS))
    start, ranges, whole = random_givens(round_, draw(st.integers(0, 999)), draw(st.integers(0, 1)))
    locks = {}
    for bids, table in whole.items():
        rows = sorted(draw(st.sets(st.sampled_from(range(len(table.hands))), min_size=1)))
        locks[bids] = dudo.Table([table.hands[row] for row in rows], table.moves, np.array(table.probabilities)[rows])
    by_hand = {
        texts(bids): {
            hand: dict(zip(table.moves, row, strict=True))
            for hand, row in zip(table.hands, table.probabilities, strict=True)
        }
        for bids, table in locks.items()
    }
    return round_, value_with(round_, start, ranges, locks), {"start": texts(start), "ranges": ranges, "locks": by_hand}


@pytest.mark.slow
@settings(max_examples=20)
@given(locked_rounds(), st.sampled_from(["grown", "complete"]))
def test_locks_on_random_hands_give_the_linear_programs_value(case, tree):
    round_, value, assumed = case
    solution = dudo.solve(game_of(round_), target=5e-4, iterations=30_000, tree=tree, **assumed)
    assert solution.converged and solution.bounds[0] - 1e-8 <= value <= solution.bounds[1] + 1e-8
    for history, by_hand in assumed["locks"].items():
        assert solution.locks[history].hands == tuple(by_hand)
        for hand, mix in by_hand.items():
            played = solution.strategy.probabilities(hand, history)
            assert {move: played.get(move, 0) for move in mix} == pytest.approx(mix)
    report = dudo.evaluate(solution.game, solution, start=solution.start, ranges=solution.ranges, locks=solution.locks)
    assert (*report.values, *report.gains) == pytest.approx((*solution.values, *solution.gains), abs=1e-5)


@pytest.mark.slow
@settings(max_examples=7)
@given(locked_rounds(), st.integers(0, 99))
def test_any_policy_is_measured_in_the_locked_game(case, seed):
    round_, value, assumed = case
    game, table = game_of(round_), cache(reference.random_strategy(round_, seed).table)
    policy = SimpleNamespace(table=lambda history=(): table(tuple(history)))
    with mock.patch("dudo._evaluate.report._MOST_LEAKS", 10_000):
        exact = dudo.evaluate(game, policy, **assumed)
        costs = [sum(leak.cost for leak in exact.leaks if leak.seat == seat) for seat in (0, 1)]
    assert costs == pytest.approx(exact.gains, abs=1e-9)
    assert exact.bounds[0] - 1e-8 <= value <= exact.bounds[1] + 1e-8
    for best in exact.best_responses:
        seated = [best if seat == best.seat else policy for seat in (0, 1)]
        earned = dudo.evaluate(game, seated, head_to_head=True, **assumed).values[best.seat]
        assert earned == pytest.approx(exact.values[best.seat] + exact.gains[best.seat])
    for budget in {1, exact.queries // 2 + 1, max(exact.queries - 1, 1)}:
        bounded = dudo.evaluate(game, policy, queries=budget, **assumed)
        bounds = (*bounded.value_bounds, *bounded.gain_bounds)
        assert all(
            low - 1e-9 <= x <= high + 1e-9 for x, (low, high) in zip(exact.values + exact.gains, bounds, strict=True)
        )


def test_a_late_start_asks_a_full_size_bot_only_about_the_rest_of_the_round():
    game = dudo.Game((5, 5), "plain")
    report = dudo.evaluate(game, lambda game, hand, history, rng: "call", start=["2x3", "10x3"])
    assert report.queries < 10 and report.value == pytest.approx(1 - 2 * 6.0**-10)


def test_a_solve_takes_openspiels_game():
    theirs = pytest.importorskip("pyspiel").load_game("liars_dice(dice_sides=3)")
    ours = dudo.Game((1, 1), "openspiel", faces=3)
    assert dudo.solve(theirs, iterations=5).game == dudo.Solver(theirs).game == ours


@pytest.mark.parametrize("tree", ["grown", "complete"])
def test_three_seats_keep_a_lock_on_one_hand(tree):
    round_, locks = reference.Round((1, 1, 1), "pacos", 3), {"1x2": {(3,): {"call": 0.5, "2x3": 0.5}}}
    solution = dudo.solve(game_of(round_), iterations=60, tree=tree, locks=locks)
    judged, report = reference.judge(round_, solution.strategy), dudo.evaluate(solution.game, solution, locks=locks)
    assert solution.strategy.probabilities((3,), "1x2")["2x3"] == 0.5
    assert solution.values == pytest.approx(judged.values, abs=1e-6)
    assert solution.gains[::2] == pytest.approx(judged.gains[::2], abs=1e-6)  # the seats that no lock binds
    assert report.gains == pytest.approx(solution.gains, abs=1e-6) and solution.gains[1] < judged.gains[1]
