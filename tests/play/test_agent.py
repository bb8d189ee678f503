"""The agent: what it learns, what it keeps, and what it refuses."""

import copy
import json

import numpy as np
import pytest

import dudo
from benchmarks.people import Listener, meet, names_around, payoff_sample
from dudo._advice.match_value import match_chances
from dudo._match.shipped import list_tables
from dudo._opponents.belief import STRANGER, believed_person
from dudo._opponents.style import person_at

TABLE, NAMES = dudo.Game((5, 5, 5)), ["Ana", "Ben", "Cy"]
ROUND = TABLE, "4x3 5x3 5x6 call", ["13356", "22456", None]
BOTH = pytest.mark.parametrize("rules", ["dudo", "pacos"])


def watch(agent, game, styles, rounds):
    """Show the agent rounds among people of these styles, by name. Each opens in turn."""
    rng = np.random.default_rng(0)
    for number in range(rounds):
        names, history = np.roll(list(styles), number).tolist(), []
        hands = [tuple(sorted(rng.integers(1, 7, dice).tolist())) for dice in game.dice]
        while "call" not in history:
            seat = len(history) % game.seats
            table = person_at(game, styles[names[seat]]).table(history)
            history.append(
                table.moves[rng.choice(len(table.moves), p=table.probabilities[table.hands.index(hands[seat])])]
            )
        agent.observe(game, history, hands, names)
    return agent


@pytest.mark.slow
@BOTH
def test_it_learns_each_players_own_habits_wherever_they_sit(rules):
    styles = {
        "Ana": dudo.Style(bluffs=0.7, opens=0.8),
        "Ben": dudo.Style(bluffs=0.05, calls=0.6, opens=0.25),
        "Cy": dudo.Style(believes=0.7, stays=0.7),
    }
    learned = watch(dudo.Agent(), dudo.Game((5, 5, 5), rules), styles, 150).styles
    for name, style in styles.items():
        assert vars(learned[name]) == pytest.approx(vars(style), abs=0.25), name
    assert learned["Ben"].calls > learned["Ana"].calls + 0.08


@pytest.mark.slow
def test_knowing_people_who_listen_wins_more_from_them():
    listener, agent = Listener(TABLE, "trusting"), dudo.Agent(0)
    at_first_sight = payoff_sample(TABLE, agent, listener, 20, 0)
    meet(agent, TABLE, listener, 40)
    assert payoff_sample(TABLE, agent, listener, 20, 0) > at_first_sight + 0.04 > 0.12
    assert set(agent.styles) == set(names_around(3, 0))


@BOTH
def test_someone_who_believes_the_bids_calls_less_and_follows_their_face(rules):
    game = dudo.Game((5, 5, 5), rules)
    deaf, listening = (person_at(game, dudo.Style(believes=believes)).table("4x3 5x3") for believes in (0, 0.6))
    change = dict(zip(deaf.moves, game.prior(2) @ (listening.probabilities - deaf.probabilities), strict=True))
    assert change["call"] < -0.05 < 0.05 < change["6x3"]


def test_a_strangers_calls_are_less_sure_than_those_of_someone_well_known():
    known = watch(dudo.Agent(), TABLE, dict.fromkeys(NAMES, dudo.Style()), 40).beliefs["Ana"]
    doubts = [believed_person(TABLE, belief).draws[:, 0].std() for belief in (STRANGER, known)]
    assert doubts[0] > 1.5 * doubts[1] > 0


def test_a_style_prints_as_before_unless_it_has_the_new_habits():
    assert str(dudo.Style(bluffs=0.8)) == "bluffs=0.8+calls=0.42+stays=0.25"
    listening = dudo.Style(believes=0.5, opens=1)
    assert dudo.Style(str(listening)) == listening


def test_only_hands_that_were_shown_teach_and_the_rules_may_change():
    agent = dudo.Agent()
    agent.observe(*ROUND, NAMES)
    agent.observe(dudo.Game((1, 2, 2), "perudo", palifico=True), "1x3 2x3 call", ["3", "12", None], ["Ben", "Di", "Cy"])
    agent.observe(dudo.Game((2, 2), "pacos", 4), "1x2", ["12", "34"], ["Ben", "Ana"], ended=False)
    assert {name: belief.decisions for name, belief in agent.beliefs.items()} == {"Ana": 2, "Ben": 3, "Cy": 0, "Di": 1}
    assert agent.styles["Cy"] == dudo.Style() != agent.styles["Ana"]


def test_absurd_play_leaves_a_belief_that_can_be_saved_and_advised_against():
    agent = dudo.Agent()
    for _ in range(60):
        agent.observe(TABLE, "15x2 15x6 call", ["33333", "44444", "11111"], NAMES)
        agent.observe(TABLE, "1x2 call", ["33333", "22222", "11111"], NAMES)
    assert dudo.Agent.from_dict(agent.to_dict()).beliefs == agent.beliefs
    assert np.isfinite(agent.advisor(TABLE, NAMES).table("4x3").values).all()


def test_what_against_says_of_a_player_counts_for_more_than_what_was_seen():
    agent = dudo.Agent(against={"Ben": "wild"})
    agent.observe(*ROUND, NAMES)
    assert agent.advisor(TABLE, ["Cy", "Ben", "Ana"]).against == ["people", "wild", str(agent.styles["Ana"])]


@BOTH
def test_it_draws_from_its_advisors_mix(rules):
    game, agent = dudo.Game((1, 1), rules), dudo.Agent(0)
    table = agent.advisor(game).table()
    row = table.probabilities.max(axis=1).argmin()
    drawn = [agent.move(game, table.hands[row]) for _ in range(600)]
    assert table.probabilities[row].max() < 0.9
    assert [drawn.count(move) / 600 for move in table.moves] == pytest.approx(table.probabilities[row], abs=0.07)


@pytest.mark.slow
@BOTH
@pytest.mark.parametrize("risk", [0, 0.05])
def test_learning_in_a_duel_stays_within_the_risk(rules, risk):
    game, styles = dudo.Game((1, 1), rules, 4), {"Ana": dudo.Style(), "Ben": dudo.Style(bluffs=0.9, calls=0.7)}
    agent = watch(dudo.Agent(risk=risk, seconds=0.005), dudo.Game((5, 5), rules), styles, 40)
    advisor = agent.advisor(game, list(styles))
    assert advisor.against[1] != "people"
    assert dudo.evaluate(game, advisor).exploitability <= advisor.worst_case <= risk + 0.0035


def test_for_the_match_a_last_die_is_worth_an_exact():
    game, question = dudo.Game((2, 2, 1), "perudo"), ("4", "1x4 2x4")
    for_round, for_match = dudo.advise(game, *question), dudo.advise(game, *question, for_match=True)
    assert (for_round.payoff, for_match.payoff) == ("round", "match")
    assert for_round.cost("exact") > 0.3
    assert for_match.moves[0].move == dudo.Agent().move(game, *question) == "exact"
    assert for_match.moves[0].value == pytest.approx(for_match.moves[0].win / 3)  # It leads to 2,2,2, or out.


def test_the_match_formula_is_near_the_solved_duels():
    for table in list_tables(dudo.Rules()):
        assert match_chances(np.array(table.dice), np.zeros(2))[0] == pytest.approx(table.match_win, abs=0.05)


def test_a_saved_agent_goes_on_as_it_would_have(tmp_path):
    names, path = ["=1+1", '<b>"Zoë"</b>\n', "\ud83c"], tmp_path / "new" / "agent.json"
    agent, duel = dudo.Agent(3, against={"Di": dudo.Style(believes=0.5)}), dudo.Game((1, 1))
    agent.observe(*ROUND, names)
    agent.move(duel, "2")
    agent.save(path)
    path.with_name("edited.json").write_text(json.dumps(json.loads(path.read_text()), indent=1), encoding="utf-16")
    copies = [copy.deepcopy(agent), dudo.Agent.load(path), dudo.Agent.load(path.with_name("edited.json"))]
    draws = [agent.move(duel, hand) for hand in "123456" * 5]
    for other in copies:
        assert other.beliefs == agent.beliefs
        assert [other.move(duel, hand) for hand in "123456" * 5] == draws
        assert other.advisor(duel, ["Ed", "Di"]).against[1].endswith("believes=0.5")
    with pytest.raises(dudo.DudoError, match="only styles and names can be saved"):
        dudo.Agent(against=lambda *_: "call").save(path)
    assert dudo.Agent.load(path).beliefs == agent.beliefs


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "version 2, newer"),
        ('"version": 1', '"version": null', "damaged"),
        ("dudo agent", "other", "not a saved agent"),
        ("}}}", "", "damaged"),
        ('"mean": [', '"mean": [1, ', "damaged"),
        ('"covariance": [[', '"covariance": [[-', "damaged"),
        ('"decisions": 2', '"decisions": "2"', "damaged"),
        ('"players": {', '"players": {"Di": null, ', "damaged"),
        ('"risk": 0.0', '"risk": NaN', "risk"),
        ('"against": "people"', '"against": 7', "damaged"),
        ('"draws": null', '"draws": "[]"', "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name(old, new, cause, tmp_path):
    agent, path = dudo.Agent(), tmp_path / "friends.json"
    agent.observe(*ROUND, NAMES)
    path.write_text(json.dumps(agent.to_dict()).replace(old, new))
    with pytest.raises(dudo.DudoError, match=f"friends.json.*{cause}"):
        dudo.Agent.load(path)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"hands": ["13356", "22456", "123"]}, "has 3 dice"),
        ({"hands": ["13356", "22456", "12347"]}, "faces 1 to 6"),
        ({"hands": ["13356", "22456"]}, "hands must list 3"),
        ({"hands": "123"}, "hands must list 3"),
        ({"history": "4x3 3x3 call"}, "3x3"),
        ({"history": "4x3 5x3"}, "not finished"),
        ({"history": "4x3 exact"}, "exact|calza"),
        ({"history": "4x3 call call"}, "already ended"),
        ({"history": "call"}, "opener must bid"),
        ({"names": ["Ana", "Ana", "Cy"]}, "3 different names"),
        ({"names": [1, 2, 3]}, "as text"),
        ({"names": "abc"}, "3 different names"),
        ({"game": "5,5,5"}, "dudo.Game"),
    ],
)
def test_a_bad_round_gets_one_line_and_teaches_nothing(wrong, cause):
    agent = dudo.Agent()
    with pytest.raises(dudo.DudoError, match=cause) as refusal:
        agent.observe(**dict(zip(("game", "history", "hands"), ROUND, strict=True)) | wrong)
    assert "\n" not in str(refusal.value)
    assert agent.beliefs == {}
