"""The algorithms that a paper compares with, against their own recurrences and against OpenSpiel."""

import math
import runpy
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import dudo
import reference
from small_games import game_of

ROUND = reference.Round((1, 1), "openspiel", 3)
GAME = game_of(ROUND)
N = 12


def discount(t, exponent):
    return t**exponent / (t**exponent + 1) if t else 0.0


# Each is written as its authors write it: the old total is discounted, and then the new regret is added.
# They take the total, the instant regret and t, and return the new total and what the next strategy is made from.
def pdcfr_plus(total, instant, t):
    total = max(total * discount(t - 1, 2.3) + instant, 0)
    return total, total * discount(t, 2.3) + instant


def sapcfr_plus(total, instant, t):
    total = max(total + instant, 0)
    return total, total + instant / 3


def hs_dcfr(total, instant, t):
    exponent = 1 + 3 * (t - 1) / N if total > 0 else -1 - 2 * (t - 1) / N
    return (total * discount(t - 1, exponent) + instant,) * 2


def fading_prediction(total, instant, t):
    total = max(total + instant, 0)
    return total, total + instant / t


def slow_cfr(round_, update, gamma, simultaneous=False):
    """The average and the current strategy after N iterations, from one deal and one history at a time."""
    totals, weights, sums = defaultdict(float), defaultdict(float), defaultdict(float)
    legal = cache(round_.moves)

    def shares(table, hand, bids, least=1e-14):
        row = [weight if (weight := table[hand, bids, move]) > least else 0 for move in legal(bids)]
        return [weight / sum(row) if any(row) else 1 / len(row) for weight in row]

    def walk(me, deal, bids, own, others, instant, reach):
        seat, values = len(bids) % round_.seats, []
        chances = shares(weights, deal[seat], bids)
        for move, chance in zip(legal(bids), chances, strict=True):
            onward = (own * chance, others) if seat == me else (own, others * chance)
            ends = isinstance(move, str)
            values.append(
                round_.payoff(me, deal, bids, move) if ends else walk(me, deal, (*bids, move), *onward, instant, reach)
            )
        mean = sum(chance * value for chance, value in zip(chances, values, strict=True))
        for move, chance, value in zip(legal(bids), chances, values, strict=True) if seat == me else ():
            instant[deal[me], bids, move] += others * (value - mean)
            reach[deal[me], bids, move] = own * chance
        return mean

    seats = range(round_.seats)
    for t in range(1, N + 1):
        for learners in [seats] if simultaneous else [[seat] for seat in seats]:
            instant, reach = defaultdict(float), {}
            for me in learners:
                for deal, chance in round_.deals().items():
                    walk(me, deal, (), 1.0, chance, instant, reach)
            for key, regret in instant.items():
                totals[key], weights[key] = update(totals[key], regret, t)
                sums[key] = sums[key] * ((t - 1) / t) ** gamma(t - 1) + reach[key]
    return (
        reference.ByRule(round_, lambda hand, bids, _: shares(sums, hand, bids, 0)),
        reference.ByRule(round_, lambda hand, bids, _: shares(weights, hand, bids)),
    )


@pytest.mark.parametrize(
    ("round_", "algorithm", "update", "gamma"),
    [
        (ROUND, dudo.Algorithm("pdcfr+"), pdcfr_plus, lambda t: 5),
        (ROUND, dudo.Algorithm("sapcfr+"), sapcfr_plus, lambda t: 2),
        (ROUND, dudo.Algorithm("hs-dcfr"), hs_dcfr, lambda t: 30 - 5 * t / N),
        (ROUND, dudo.Algorithm("pcfr+", gamma=math.sqrt, prediction=lambda t: 1 / t), fading_prediction, math.sqrt),
        (reference.Round((1, 1, 1), "perudo", 2), dudo.Algorithm("pdcfr+", simultaneous=True), pdcfr_plus, lambda t: 5),
    ],
    ids=lambda each: str(each) if isinstance(each, dudo.Algorithm) else "",
)
def test_an_algorithm_follows_its_recurrence(round_, algorithm, update, gamma, tmp_path):
    dudo.solve(game_of(round_), iterations=N, algorithm=algorithm, last_iterate=True).save(tmp_path / "saved.npz")
    solution = dudo.load(tmp_path / "saved.npz")
    slow = slow_cfr(round_, update, gamma, algorithm.simultaneous)
    for curve, strategy in zip((solution.curve, solution.last_iterate), slow, strict=True):
        assert curve.exploitability[-1] == pytest.approx(reference.judge(round_, strategy).exploitability, abs=1e-9)


@pytest.mark.parametrize("tree", ["complete", "grown"])
def test_a_function_that_is_constant_acts_as_that_number(tree):
    varying = dudo.Algorithm("dcfr", alpha=lambda t: 1.5, gamma=lambda t: 2)
    ours, usual = (dudo.solve(GAME, iterations=60, algorithm=each, tree=tree) for each in (varying, "dcfr"))
    assert ours.curve.exploitability == pytest.approx(usual.curve.exploitability, rel=1e-4)


@pytest.mark.parametrize("algorithm", ["hs-dcfr", "es-mccfr", dudo.Algorithm("cfr", simultaneous=True)], ids=str)
def test_a_resumed_run_is_the_unbroken_one(algorithm, tmp_path):
    def interrupt(progress):
        if progress.iterations >= 10:
            raise KeyboardInterrupt

    options = {"iterations": 40, "algorithm": algorithm, "seed": 7, "last_iterate": True}
    dudo.solve(GAME, resume=tmp_path, progress=interrupt, **options)
    resumed, whole = dudo.solve(GAME, resume=tmp_path, **options), dudo.solve(GAME, **options)
    assert resumed.curve.exploitability.tolist() == whole.curve.exploitability.tolist()
    assert resumed.last_iterate.exploitability.tolist() == whole.last_iterate.exploitability.tolist()
    assert dudo.solve(GAME, resume=tmp_path, **options | {"iterations": 50}).iterations == 50


def test_simultaneous_cfr_has_openspiels_curve():
    cfr = pytest.importorskip("open_spiel.python.algorithms.cfr")
    from open_spiel.python.algorithms.exploitability import exploitability

    game = dudo.openspiel.to_game(GAME)
    theirs = cfr._CFRSolver(game, alternating_updates=False, linear_averaging=False, regret_matching_plus=False)
    for _ in range(8):
        theirs.evaluate_and_update_policy()
    ours = dudo.solve(GAME, iterations=8, algorithm=dudo.Algorithm("cfr", simultaneous=True))
    assert ours.curve.exploitability[-1] == pytest.approx(exploitability(game, theirs.average_policy()), abs=1e-9)


def test_mccfr_agrees_with_openspiels_in_distribution():
    pyspiel = pytest.importorskip("pyspiel")
    game, seeds, ours, theirs = dudo.openspiel.to_game(GAME), range(80), [], []
    for seed in seeds:
        mine, other = dudo.Solver(GAME, "es-mccfr", seed=seed), pyspiel.ExternalSamplingMCCFRSolver(game, seed)
        for iterations in (20, 180):
            mine.step(iterations)
            for _ in range(iterations):
                other.run_iteration()
            ours.append(mine.exploitability)
            theirs.append(pyspiel.exploitability(game, other.average_policy()))
    assert len(set(ours)) == len(ours)
    for stage in range(2):
        assert stats.ks_2samp(ours[stage::2], theirs[stage::2]).pvalue > 0.01
        assert np.mean(ours[stage::2]) == pytest.approx(np.mean(theirs[stage::2]), rel=0.1)


@pytest.mark.parametrize("round_", [reference.Round((2, 1), "pacos", 3), reference.Round((1, 2), "bluff", 2)])
def test_mccfr_closes_in_on_the_value(round_):
    solution = dudo.solve(game_of(round_), target=0.01, iterations=10**6, algorithm="es-mccfr")
    assert solution.converged and solution.bounds[0] <= reference.game_value(round_) <= solution.bounds[1]


@pytest.mark.parametrize(
    ("constants", "options", "complaint"),
    [
        ({"gamma": lambda t: 40 * (t == 3)}, {}, r"gamma\(3\) must be from 0 to 30"),
        ({"alpha": lambda t: 1 / (t - 2)}, {}, r"alpha\(2\) raised ZeroDivisionError"),
        ({"beta": lambda t: math.nan}, {}, r"beta\(1\) must be a number"),
        ({"simultaneous": True}, {"tree": "grown"}, "only on the complete tree"),
        ({"name": "es-mccfr", "gamma": 1}, {}, "takes no constants"),
        ({"name": "es-mccfr"}, {"seed": -1}, "seed"),
    ],
)
def test_bad_constants_are_named(constants, options, complaint):
    with pytest.raises(dudo.DudoError, match=complaint):
        dudo.solve(GAME, iterations=5, algorithm=dudo.Algorithm(**constants), **options)


def test_the_example_draws_every_algorithm(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["compare_algorithms.py", "2"])
    names = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "compare_algorithms.py"))["NAMES"]
    assert tuple(names) == dudo._solve.algorithm.ALGORITHMS
    assert capsys.readouterr().out.count("hs-dcfr") == 4 and (tmp_path / "compare_algorithms.png").stat().st_size


def forgetting(share):
    return lambda regret, instant_regret, t: max(share * regret + instant_regret, 0.0)


@pytest.mark.parametrize(
    "make", [lambda number: {"gamma": lambda t: 5 * number}, lambda number: {"update": forgetting(number)}]
)
def test_a_checkpoint_resumes_only_with_the_same_functions(make, tmp_path):
    def solve(number, iterations):
        algorithm = dudo.Algorithm("dcfr", **make(number))
        return dudo.solve(dudo.Game((1, 1), faces=3), iterations=iterations, algorithm=algorithm, resume=tmp_path)

    solve(0.99, 3)
    with pytest.raises(dudo.DudoError, match="a function of the algorithm has changed"):
        solve(0.98, 6)
    assert solve(0.99, 6).curve.iterations[-1] == 6


@pytest.mark.parametrize("constant", ["alpha", "beta"])
def test_a_constant_that_update_replaces_is_refused(constant):
    with pytest.raises(dudo.DudoError, match="would do nothing"):
        dudo.Algorithm("dcfr", update=forgetting(1), **{constant: 3})
