"""Both directions, against the real OpenSpiel."""

import copy
import pickle
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as policies
from open_spiel.python.algorithms import exploitability

import dudo
import reference
from dudo import DudoError, Game, Rules
from dudo.openspiel import from_policy, to_game, to_policy
from dudo.openspiel._compare import compare_with_openspiel, exploitability_by_openspiel
from small_games import game_of, name_of

pytestmark = pytest.mark.slow

NATIVE = [
    Game((1, 1), "openspiel", 4),
    Game((1, 1), "openspiel-reset-quantity", 4),
    Game((2, 2), "openspiel", 2),
    Game((2, 2), "openspiel-reset-quantity", 2),
]
REGISTERED = [
    Game((2, 1), "openspiel", 2),
    Game((1, 1), "pacos", 3),
    Game((1, 2), "bluff", 2),
    Game((1, 1), Rules(raises="face-then-quantity", wild_bids_must_rise=True, open_on_wild=True), 3),
    Game((1, 1, 1), "dudo", 2),
    Game((1, 1, 1), "perudo", 2),
    Game((1, 2, 1), "perudo", 2, palifico=True),
]


def test_the_native_game_is_used_where_it_fits():
    assert {to_game(game).get_type().short_name for game in NATIVE} == {"liars_dice"}
    assert {to_game(game).get_type().short_name for game in REGISTERED} == {"python_dudo"}


@pytest.mark.parametrize("game", REGISTERED[-4:], ids=repr)
def test_the_registered_game_passes_openspiels_own_checks(game):
    pyspiel.random_sim_test(to_game(game), num_sims=5, serialize=True, verbose=False)


@pytest.mark.parametrize("tree", ["complete", "grown"])
@pytest.mark.parametrize("game", NATIVE + REGISTERED, ids=repr)
def test_openspiel_measures_our_strategy_as_we_do(game, tree):
    solution = dudo.solve(game, iterations=30, tree=tree)
    theirs = exploitability.nash_conv(to_game(game), to_policy(solution.strategy), return_only_nash_conv=False)
    assert theirs.nash_conv / game.seats == pytest.approx(solution.exploitability, abs=1e-9)
    assert theirs.player_improvements == pytest.approx(solution.gains, abs=1e-9)
    assert exploitability_by_openspiel(solution.strategy) == pytest.approx(solution.exploitability, abs=1e-9)


def test_a_policy_works_in_a_game_that_the_user_loaded_and_in_cpp():
    solution = dudo.solve(Game((1, 1), "openspiel", 3), iterations=10)
    policy = pickle.loads(pickle.dumps(to_policy(solution.strategy)))
    their_game = pyspiel.load_game("liars_dice(dice_sides=3)")
    compiled = policies.python_policy_to_pyspiel_policy(policy.to_tabular())
    assert exploitability.exploitability(their_game, policy) == pytest.approx(solution.exploitability, abs=1e-9)
    assert pyspiel.exploitability(their_game, compiled) == pytest.approx(solution.exploitability, abs=1e-9)


@pytest.mark.parametrize("game", [*NATIVE, REGISTERED[1], REGISTERED[5]], ids=repr)
def test_we_measure_their_policy_as_they_do(game):
    solver = pyspiel.CFRPlusSolver(to_game(game))
    for _ in range(3):
        solver.evaluate_and_update_policy()
    theirs = pyspiel.nash_conv(to_game(game), solver.average_policy())
    assert dudo.evaluate(game, solver.average_policy()).nash_conv == pytest.approx(theirs, abs=1e-9)


@pytest.mark.parametrize(
    "round_", [reference.Round((2, 2), "openspiel", 2), reference.Round((1, 1, 1), "perudo", 2)], ids=name_of
)
def test_a_strategy_survives_the_trip_there_and_back(round_):
    strategy = reference.random_strategy(round_, seed=1)
    strategy.game = game = game_of(round_)
    back = from_policy(game, to_policy(strategy))
    for bids in round_.histories():
        history = [reference.text(bid) for bid in bids]
        table, again = strategy.table(history), back.table(history)
        assert (list(again.hands), list(again.moves)) == (table.hands, table.moves)
        assert again.probabilities.tolist() == table.probabilities
    assert back.probabilities(again.hands[-1], history) == dict(zip(table.moves, table.probabilities[-1], strict=True))


@pytest.mark.parametrize(
    ("algorithm", "game", "points"),
    [
        ("cfr", Game((1, 1), "openspiel", 3), 5),
        ("cfr+", Game((1, 1), "openspiel", 3), 100),
        ("dcfr", Game((1, 1), "openspiel", 3), 5),
        ("lcfr", Game((1, 1), "openspiel", 3), 5),
        ("cfr", Game((1, 1), "openspiel-reset-quantity", 3), 5),
        ("cfr+", Game((1, 1), "openspiel", 4), 5),
        ("cfr+", Game((2, 2), "openspiel", 2), 5),
        ("cfr+", Game((1, 1), "pacos", 3), 5),
    ],
    ids=str,
)
def test_our_curve_follows_theirs(algorithm, game, points):
    ours, theirs = compare_with_openspiel(game, algorithm, iterations=100, points=points)
    assert list(ours.iterations) == list(theirs.iterations)
    assert (len(ours.iterations), ours.iterations[-1]) == (points, 100)
    np.testing.assert_allclose(ours.exploitability, theirs.exploitability, rtol=0, atol=1e-9)


def test_a_comparison_that_runs_out_of_time_ends_both_curves_together():
    ours, theirs = compare_with_openspiel(NATIVE[0], "cfr+", iterations=100, seconds=0)
    assert list(ours.iterations) == list(theirs.iterations) == [1]


@pytest.mark.parametrize(
    ("game", "algorithm", "message"),
    [(Game((5, 5), "openspiel"), "cfr+", "fewer dice or faces"), (NATIVE[0], "pcfr+", "OpenSpiel has no pcfr")],
)
def test_impossible_comparisons_are_refused(game, algorithm, message):
    with pytest.raises(DudoError, match=message):
        compare_with_openspiel(game, algorithm)


def test_a_policy_or_state_of_another_game_is_refused():
    game, other = NATIVE[0], to_game(NATIVE[1])
    with pytest.raises(DudoError, match=r"the policy is for .*reset-quantity"):
        from_policy(game, policies.UniformRandomPolicy(other))
    with pytest.raises(DudoError, match="was it made for"):
        from_policy(game, pyspiel.CFRSolver(other).tabular_average_policy()).table(["2x1"])
    uniform = to_policy(from_policy(game, policies.UniformRandomPolicy(to_game(game))))
    with pytest.raises(DudoError, match="the state is for"):
        uniform.action_probabilities(other.new_initial_state().child(0).child(0))


def test_a_missing_package_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(DudoError, match=r"pip install .\.\[openspiel\]"):
        to_game(NATIVE[0])


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_a_copied_game_or_state_plays_on(duplicate):
    game = to_game(Game((2, 1, 1), "perudo", 3))
    state = duplicate(game).new_initial_state()
    assert str(state.get_game()) == str(game)
    for action in (1, 0, 2, 1):  # the hands 1 2, 1 and 3, and then one 2
        state.apply_action(action)
    state = duplicate(state)
    assert state.get_game().new_initial_state().is_chance_node()
    assert state.child(12).returns() == [0.5, -1, 0.5]


@pytest.mark.parametrize(
    ("text", "game"),
    [
        ("liars_dice(dice_sides=3)", Game((1, 1), "openspiel", 3)),
        ("liars_dice(dice_sides=3,bidding_rule=reset-quantity)", Game((1, 1), "openspiel-reset-quantity", 3)),
        ("liars_dice(dice_sides=2,numdice=2)", Game((2, 2), "openspiel", 2)),
    ],
)
def test_openspiels_own_game_is_taken_for_ours(text, game):
    def uniform(game, hand, history, rng):
        return dict.fromkeys(moves := game.legal_moves(history), 1 / len(moves))

    theirs = pyspiel.load_game(text)
    report = dudo.evaluate(theirs, uniform)
    assert report.game == game
    expected = exploitability.exploitability(theirs, policies.UniformRandomPolicy(theirs))
    assert report.exploitability == pytest.approx(expected, abs=1e-9)


def test_solve_takes_an_openspiel_game():
    pacos = Game((2, 1), "pacos", 2)
    assert dudo.solve(to_game(pacos), iterations=1).game == pacos
    assert dudo.solve(pyspiel.load_game("liars_dice(dice_sides=3)"), iterations=1).game == Game((1, 1), "openspiel", 3)
    assert dudo.Solver(pyspiel.load_game("liars_dice(dice_sides=3)")).game == Game((1, 1), "openspiel", 3)
    with pytest.raises(DudoError, match="whole match"):
        dudo.solve(to_game(pacos, match=True))
    with pytest.raises(DudoError, match="only liars_dice"):
        dudo.solve(pyspiel.load_game("kuhn_poker"))
