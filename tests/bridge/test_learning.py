"""OpenSpiel's tensors, resampling and learning algorithms, on a round and on a whole match."""

import pickle
from collections import Counter

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import ismcts, mcts
from open_spiel.python.algorithms.tabular_qlearner import QLearner
from open_spiel.python.rl_agent_policy import JointRLAgentPolicy

import dudo
from dudo import Game, Rules
from dudo.openspiel import to_game

MATCHES = [Game((2, 1), "dudo", 3), Game((2, 2), "pacos", 3), Game((2, 2, 2), "perudo", 2), Game((2, 2, 1), "bluff", 2)]


def states_below(state):
    yield state
    for action in state.legal_actions():
        yield from states_below(state.child(action))


def play_at_random(game, rng):
    """Every state of one play."""
    state = game.new_initial_state()
    while not state.is_terminal():
        yield state
        state = state.child(rng.choice(state.legal_actions()))
    yield state


@pytest.mark.slow
@pytest.mark.parametrize("game", MATCHES, ids=repr)
def test_a_match_passes_openspiels_own_checks(game):
    pyspiel.random_sim_test(pickle.loads(pickle.dumps(to_game(game, match=True))), 3, serialize=True, verbose=False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "match"),
    [
        (Game((1, 1), "dudo", 3), False),
        (Game((1, 1), "pacos", 4), False),
        (Game((2, 1), Rules(raises="face-then-quantity", wild_bids_must_rise=True), 2), False),
        (Game((2, 1), "joker", 2), True),
    ],
    ids=str,
)
def test_a_tensor_tells_apart_exactly_the_states_that_its_string_does(game, match):
    states = [state for state in states_below(to_game(game, match=match).new_initial_state()) if state.is_player_node()]
    for kind in ("information_state", "observation"):
        pairs = {(getattr(s, f"{kind}_string")(), tuple(getattr(s, f"{kind}_tensor")())) for s in states}
        assert len(pairs) == len({text for text, _ in pairs}) == len({tensor for _, tensor in pairs}) > 5


@pytest.mark.parametrize("game", MATCHES, ids=repr)
def test_a_match_goes_as_the_referee_runs_it(game):
    rng, names = np.random.default_rng(0), [str(player) for player in range(game.seats)]
    for _ in range(5):
        referee = dudo.Referee(game, names, opener="0")
        *states, last = play_at_random(to_game(game, match=True), rng)
        dealt = 0
        for state, action in zip(states, last.history(), strict=True):
            if state.is_chance_node():
                referee.deal({referee.names[dealt]: referee.game.hands(dealt)[action]})
                dealt += 1
                continue
            assert str(state.current_player()) == referee.turn
            assert list(map(state.action_to_string, state.legal_actions())) == referee.game.legal_moves(referee.history)
            referee.move(state.action_to_string(action))
            dealt = 0
        assert last.returns() == [1 if name == referee.winner else -1 / (game.seats - 1) for name in names]


def test_a_match_that_calza_keeps_going_is_cut_short_and_goes_by_the_dice():
    game = to_game(Game((2, 2, 2), "perudo", 3), match=True)
    state = game.new_initial_state()
    while not state.is_terminal():
        for action in (3, 5, 5, 4, game.num_distinct_actions() - 1):  # the hands 22, 33 and 33; two 2s; exact
            state.apply_action(action)
    assert state.returns() == [0, 0, 0]


@pytest.mark.parametrize("match", [False, True])
def test_resampling_keeps_what_a_player_knows_and_deals_the_rest_fairly(match):
    rng = np.random.default_rng(1)
    for state in play_at_random(to_game(Game((2, 2, 1), "pacos", 2), match=match), rng):
        for player in range(3):
            other = state.resample_from_infostate(player, rng.random)
            assert other.information_state_string(player) == state.information_state_string(player)
            assert other.information_state_tensor(player) == state.information_state_tensor(player)
    state = to_game(Game((1, 2), faces=2), match=match).new_initial_state().child(0).child(0).child(1)
    seen = Counter(str(state.resample_from_infostate(0, lambda n=n: n / 100)) for n in range(100))
    assert seen == {"1 1,1 1x2": 25, "1 1,2 1x2": 50, "1 2,2 1x2": 25}


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_a_q_learner_in_the_rl_environment_learns_to_beat_random_play(rules):
    def at_random(game, hand, history, rng):
        return dict.fromkeys(moves := game.legal_moves(history), 1 / len(moves))

    game, rng = Game((1, 1), rules, 3), np.random.default_rng(0)
    environment = rl_environment.Environment(to_game(game))
    environment.seed(0)
    np.random.seed(0)
    learners = {seat: QLearner(seat, environment.action_spec()["num_actions"]) for seat in range(2)}
    for _ in range(500):
        step = environment.reset()
        while not step.last():
            seat, legal = step.observations["current_player"], step.observations["legal_actions"]
            step = environment.step([learners[1].step(step).action if seat else rng.choice(legal[0])])
        learners[1].step(step)
    policy = JointRLAgentPolicy(to_game(game), learners, use_observation=False)
    before, after = (dudo.evaluate(game, [at_random, p], head_to_head=True).values[1] for p in (at_random, policy))
    assert after > before + 0.2


@pytest.mark.parametrize("kind", list(rl_environment.ObservationType))
def test_the_rl_environment_plays_a_match_by_name(kind):
    environment = rl_environment.Environment("python_dudo", observation_type=kind, dice="2v2v2", match=True)
    step = environment.reset()
    while not step.last():
        assert {len(each) for each in step.observations["info_state"]} == {
            *environment.observation_spec()["info_state"]
        }
        step = environment.step([step.observations["legal_actions"][step.observations["current_player"]][-1]])
    assert sorted(step.rewards) == [-0.5, -0.5, 1]


@pytest.mark.slow
@pytest.mark.parametrize("match", [False, True])
def test_ismcts_calls_a_bid_that_cannot_be_true(match):
    game = to_game(Game((2, 1), "pacos", 3), match=match)
    state = game.new_initial_state().child(0).child(2).child(7)  # three 2s, to a player who holds a 3
    rng = np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 1.0, 300, random_state=rng)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.uniform))
    assert state.action_to_string(bot.step(state)) == "call"
    unseeded = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 1.0, 10)
    assert unseeded.step(state) in state.legal_actions()
