"""Every function takes every kind of policy, and a faulty one gets one clear line."""

import random
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

import dudo
import reference
from dudo._cli.main import main
from dudo._evaluate.queries import Recheck
from dudo._opponents.kinds import as_policy

GAME = dudo.Game((1, 1), faces=3)


@cache
def solution():
    return dudo.solve(GAME, iterations=8)


def stepped():
    solver = dudo.Solver(GAME)
    solver.step(3)
    return solver


KINDS = {
    "solution": solution,
    "strategy": lambda: solution().strategy,
    "solver": stepped,
    "match": lambda: dudo.solve_match(GAME, iterations=5),
    "best response": lambda: dudo.evaluate(GAME, solution()).best_responses[1],
    "advisor": lambda: dudo.Advisor(GAME, solution()),
    "counter-strategy": lambda: dudo.counter(GAME, "beginner", seconds=0),
    "baseline": lambda: dudo.baseline(GAME, "beginner"),
    "table": lambda: reference.random_strategy(reference.Round((1, 1), faces=3), 0),
    "mixing function": lambda: lambda game, hand, history, rng: solution().strategy.probabilities(hand, history),
    "pure function": lambda: lambda game, hand, history, rng: game.legal_moves(history)[-hand[0] % 2 - 1],
    "style": lambda: dudo.Style(bluffs=0.5),
    "name": lambda: "never-bluffs",
    "openspiel": lambda: dudo.openspiel.to_policy(solution().strategy),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_every_function_takes_every_kind(kind, tmp_path):
    from open_spiel.python.algorithms.exploitability import exploitability

    policy, path = KINDS[kind](), tmp_path / "policy.csv"
    figure = dudo.evaluate(GAME, policy).exploitability
    theirs = dudo.openspiel.to_policy(policy, game=GAME)
    assert exploitability(theirs.game, theirs) == pytest.approx(figure, abs=1e-9)
    dudo.write_strategy(policy, path, game=GAME)
    assert dudo.evaluate(GAME, path).exploitability == pytest.approx(figure, abs=1e-8)
    first, _ = dudo.arena(GAME, [policy, "odds"], matches=120, confidence=0.9999).players
    values = [
        dudo.evaluate(GAME, seats).values[seat] for seat, seats in enumerate([(policy, "odds"), ("odds", policy)])
    ]
    assert first.interval[0] <= (1 + np.mean(values)) / 2 <= first.interval[1]


def test_a_file_for_three_holds_each_seat_whatever_the_others_do(tmp_path):
    game, path = dudo.Game((1, 1, 1), faces=3), tmp_path / "odds.csv"
    dudo.write_strategy(dudo.baseline(game, "odds"), path)
    by_file, direct = (dudo.evaluate(game, ["wild", "wild", last]).gains for last in (path, "odds"))
    assert by_file == pytest.approx(direct)


@pytest.mark.slow
def test_the_solver_plays_the_rounds_that_a_strategy_was_not_made_for():
    game = dudo.Game((2, 2), faces=3)
    standings = dudo.arena(game, [dudo.solve(game, iterations=5), "odds"], matches=2, seconds=0.001)
    assert 0 == standings.players[1].substituted < standings.players[0].substituted < 1
    assert "The solver made" in str(standings)
    with pytest.raises(dudo.DudoError, match="no match from"):
        dudo.arena(GAME, [dudo.solve(game, iterations=5), "odds"])


def test_the_arena_tells_the_solver_whom_it_faces(monkeypatch):
    faced = set()

    def note(solver, game, hand, history, names):
        advisor = solver.advisor(game, names)
        faced.add((advisor.against[names.index("odds")], advisor.risk))
        return game.legal_moves(history)[-1]

    monkeypatch.setattr(dudo.Agent, "move", note)
    assert main(["arena", "--dice", "1,1", "--players", "odds,solver", "--against", "wild,me", "--risk", "0.1"]) == 0
    assert faced == {("wild", 0.1)}
    with pytest.raises(dudo.DudoError, match="risk is for two"):
        dudo.arena(dudo.Game((1, 1, 1)), ["odds"] * 3, risk=0.1)


@pytest.mark.parametrize(
    "draw", [lambda rng, n: rng.integers(n), lambda _, n: random.randrange(n), lambda _, n: np.random.randint(n)]
)
def test_a_function_that_draws_can_play_but_has_no_exact_figures(draw):
    game = dudo.Game((3, 3))

    def gambler(game, hand, history, rng):
        moves = game.legal_moves(history)
        return moves[draw(rng, len(moves))]

    assert dudo.arena(game, [gambler, "odds"], matches=2).matches == 2
    with pytest.raises(dudo.DudoError, match=r"gambler draws at random.*return \{move: probability\}"):
        dudo.evaluate(game, gambler, queries=100)


def raises():
    raise KeyError("two\nlines")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (raises, "KeyError"),
        (lambda: "1x2", "illegal move"),
        (lambda: None, "illegal move"),
        (lambda: {"call": float("nan")}, "nan"),
        (lambda: {"call": 1.5, "2x3": -0.5}, "-0.5"),
        (lambda: {"call": 0.5}, "sum to 0.5"),
        (dict, "sum to 0"),
    ],
)
def test_a_faulty_function_is_named_with_its_history_and_hand(answer, cause):
    def bot(game, hand, history, rng):
        return "1x2" if not history else answer() if (hand, history) == ((3,), ("1x2",)) else "call"

    for use in (lambda: dudo.evaluate(GAME, bot), lambda: dudo.arena(GAME, [bot, bot])):
        with pytest.raises(dudo.DudoError, match="holding 3 after 1x2") as refusal:
            use()
        assert cause in str(refusal.value)
        assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("moves", "rows", "cause"),
    [
        (["call"], [[1], [np.nan], [1]], r"hand \(2,\).*nan"),
        (["call", "1x2"], [[1, 0], [1, 0], [0, 1]], r"hand \(3,\) makes an illegal move"),
        (["call", "liar"], [[0.5, 0.5]] * 3, "listed twice"),
        (["call"], [[1], [1]], "shape"),
    ],
)
def test_a_faulty_table_is_named_with_its_history(moves, rows, cause):
    def table(history):
        return dudo.Table(GAME.hands(0), *((moves, rows) if history else (["1x2"], [[1]] * 3)))

    with pytest.raises(dudo.DudoError, match=f"after 1x2.*{cause}"):
        dudo.evaluate(GAME, SimpleNamespace(table=table))


def test_a_policy_need_not_answer_for_hands_that_cannot_be_there():
    def bot(game, hand, history, rng):
        if len(history) == 2:
            return {("1x2", 2): "call", ("1x3", 3): "call", ("1x3", 1): "call"}[history[0], hand[0]]
        return "call" if history else "1x2" if hand == (2,) else "1x3"

    assert dudo.evaluate(GAME, bot).exact
    assert as_policy(GAME, bot).table("1x2 2x2").moves == ("call",)


def test_a_markov_policy_is_asked_once_for_each_state_and_seat_besides_the_recheck(monkeypatch):
    monkeypatch.setattr(Recheck, "run", lambda self: None)
    game, asked = dudo.Game((2, 2), faces=3), []

    def table(history):
        asked.append((len(history) % 2, *history[-1:]))
        return dudo.baseline(game, "odds").table(history)

    report = dudo.evaluate(game, SimpleNamespace(table=table, markov=True))
    assert len(asked) == len(set(asked)) < report.queries
    assert report.gains == dudo.evaluate(game, SimpleNamespace(table=table)).gains


def test_a_policy_that_names_no_game_is_asked_for_one(tmp_path):
    with pytest.raises(dudo.DudoError, match="game="):
        dudo.write_strategy("wild", tmp_path / "wild.csv")


@pytest.mark.parametrize("game", [GAME, dudo.Game((2, 1), "pacos", faces=3)], ids=str)
def test_a_bot_whose_table_takes_the_game_plays_any_round(game):
    first = SimpleNamespace(game=GAME, table=lambda game, history: dudo.baseline(game, "odds").table(history))
    last = SimpleNamespace(table=lambda history, game=None: dudo.baseline(game, "odds").table(history))
    assert dudo.evaluate(game, [first, last]).gains == pytest.approx(dudo.evaluate(game, "odds").gains)
