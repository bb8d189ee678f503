"""Counter-strategies against a linear program over the slow reference's rules."""

import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import dudo
import reference
from dudo._policy.builder import Mixture
from small_games import game_of, rounds

SIZES = [((1, 1), 2), ((1, 1), 3), ((2, 1), 2), ((1, 2), 2)]
GAME = dudo.Game((1, 1), faces=3)


def most_won(round_, opponent, seat, least):
    """The most that `seat` can win from `opponent` with a guarantee of `least`, in sequence form.

    The unknowns are the seat's chance of each sequence of its moves, and what the other seat can hold it to from
    each of its own decisions.
    """
    columns = {}
    equal, at_most, won = defaultdict(Counter), defaultdict(Counter), Counter()

    def column(*key):
        return columns.setdefault(key, len(columns))

    def last_by(player, moves):
        return moves[: max(len(moves) - (len(moves) - 1 - player) % 2, 0)]

    def their_chance(hand, moves):
        chance = 1.0
        for turn in range(1 - seat, len(moves), 2):
            table = opponent.table([reference.text(bid) for bid in moves[:turn]])
            chance *= table.probabilities[table.hands.index(hand)][table.moves.index(reference.text(moves[turn]))]
        return chance

    def holding(hand, moves):
        """The constraint of the other seat's last move among `moves`; before its first, the guarantee's."""
        return at_most[hand, last_by(1 - seat, moves)] if last_by(1 - seat, moves) else at_most["guarantee"]

    for hand in round_.hands(seat):
        equal["start", hand][column("plays", hand, ())] = 1
    for bids in round_.histories():
        mover = len(bids) % 2
        for hand in round_.hands(mover):
            if mover == seat:
                equal[hand, bids][column("plays", hand, last_by(seat, bids))] = -1
                equal[hand, bids].update(column("plays", hand, (*bids, move)) for move in round_.moves(bids))
            else:
                holding(hand, bids)[column("worth", hand, bids)] -= 1
                for move in round_.moves(bids):
                    holding(hand, (*bids, move))[column("worth", hand, bids)] += 1
        for deal, chance in round_.deals().items() if bids else ():
            ended, payoff = (*bids, "call"), chance * round_.payoff(seat, deal, bids, "call")
            sequence = column("plays", deal[seat], last_by(seat, ended))
            holding(deal[1 - seat], ended)[sequence] -= payoff
            won[sequence] += payoff * their_chance(deal[1 - seat], ended)

    def matrix(rows):
        return [[row[place] for place in range(len(columns))] for row in rows]

    result = linprog(
        -np.array(matrix([won])[0]),
        A_ub=matrix(at_most.values()),
        b_ub=[-least if key == "guarantee" else 0 for key in at_most],
        A_eq=matrix(equal.values()),
        b_eq=[key[0] == "start" for key in equal],
        bounds=[(0, None) if key[0] == "plays" else (None, None) for key in columns],
    )
    assert result.success, result.message
    return -result.fun


class Seated:
    def __init__(self, seat, ours, theirs):
        self._policies = [theirs, ours] if seat else [ours, theirs]

    def table(self, history):
        return self._policies[len(history) % 2].table(history)


@settings(max_examples=8)
@given(rounds(SIZES), st.integers(0, 99), st.sampled_from([0, 1]), st.sampled_from([0, 0.02, 0.2, math.inf]))
@pytest.mark.slow
def test_a_counter_strategy_wins_what_the_linear_program_allows(round_, seed, seat, risk):
    opponent = reference.random_strategy(round_, seed)
    answer = dudo.counter(game_of(round_), opponent, seat, risk, seconds=100)
    judged = reference.judge(round_, Seated(seat, answer.strategy, opponent))
    assert answer.value == pytest.approx(judged.values[seat], abs=1e-9)
    assert answer.guarantee == pytest.approx(-judged.best[1 - seat], abs=1e-9)

    value = reference.game_value(round_) * (-1 if seat else 1)
    assert value - 1e-3 < answer.bounds[0] - 1e-9 <= value <= answer.bounds[1] + 1e-9
    assert answer.guarantee >= answer.bounds[0] - answer.risk
    assert answer.value >= most_won(round_, opponent, seat, max(value - risk, -9) - 1e-9) - 3e-3
    assert answer.value <= most_won(round_, opponent, seat, answer.guarantee - 1e-9) + 1e-6


@pytest.mark.slow
def test_a_grown_tree_trades_risk_for_winnings():
    game = dudo.Game((2, 1))
    answer = dudo.counter(game, "beginner", seat=1, risk=0.1, seconds=1)
    assert answer.guarantee == pytest.approx(-dudo.evaluate(game, answer).gains[0] - dudo.evaluate(game, answer).value)
    assert answer.guarantee >= answer.bounds[0] - 0.1
    assert answer.value > dudo.evaluate(game, ["beginner", dudo.solve(game, target=1e-3)]).values[1] + 0.05


@pytest.mark.parametrize(("seat", "share"), [(0, 0.3), (1, 0.3), (1, 0)])
def test_a_mixture_gets_the_same_mix_of_payoffs(seat, share):
    game = dudo.Game((3, 2))
    pair = [dudo.solve(game, iterations=iterations).strategy for iterations in (5, 40)]
    trees = list(pair[0]._policies)
    trees[seat] = Mixture(game, seat, [strategy._policies[seat] for strategy in pair]).tree(share)
    first, second, mixed = (
        dudo.evaluate(game, Seated(seat, ours, dudo.baseline(game, "odds")), head_to_head=True).values[seat]
        for ours in (*pair, dudo.Strategy(game, trees))
    )
    assert abs(first - second) > 1e-3
    assert mixed == pytest.approx((1 - share) * first + share * second, abs=1e-12)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"game": dudo.Game((1, 1, 1))}, "two players"),
        ({"risk": -0.1}, "risk must be"),
        ({"risk": math.nan}, "risk must be"),
        ({"seat": 2}, "no seat 2"),
        ({"seconds": -1}, "seconds must be"),
        ({"opponent": "expert"}, "no style 'expert'"),
        ({"opponent": lambda *_: "9x9"}, "illegal move holding 1 after 1x"),
        ({"opponent": lambda game, hand, history, rng: rng.choice(game.legal_moves(history))}, "draws at random"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(dudo.DudoError, match=cause):
        dudo.counter(**{"game": GAME, "opponent": "odds"} | options)
