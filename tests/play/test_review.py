"""`dudo review`: what moves cost, and each player's habits."""

import json

import pytest
from playing import play_out

import dudo
from dudo._advice import advisor
from dudo._advice.choices import stake
from dudo._cli.main import main
from dudo._game.situation import Situation
from dudo._play.notes import Notes
from dudo._play.review import summarise

pytestmark = pytest.mark.slow

NOTES = """players: A 2, B 2, C 2
A: two 3s
B: three 3s
C: dudo
dice: A 13, B 24, C 33
C: one 4
A: two 4s
dice: A 44
"""


def losses(hand, moves):
    """Of B's moves in one die against one."""
    lines = [f"{'AB'[turn % 2]}: {move}" for turn, move in enumerate(moves.split())]
    found = dudo.review("\n".join(["players: A 1, B 1", *lines, f"dice: B {hand}"]), seconds=0.05)
    return {move.move: move.loss for move in found.moves}


def test_blunders_cost_and_best_moves_do_not():
    assert losses(3, "2x5 call") == {"call": pytest.approx(0, abs=1e-6)}  # two 5s cannot be there
    assert losses(3, "2x5 2x6 call")["2x6"] > 1.5  # a sure win given up for a bid that is nearly always called
    assert losses(5, "1x5 call")["call"] > 0.5  # a sure loss


@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_the_command_prices_each_known_move_as_an_agent_does(rules, tmp_path, capsys):
    (tmp_path / "notes.txt").write_text(NOTES)
    assert main(["review", str(tmp_path / "notes.txt"), "--rules", rules, "--seconds", "0.01", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    made = [(1, "A", "2x3"), (1, "B", "3x3"), (1, "C", "call"), (2, "A", "2x4")]
    assert [(move["round"], move["player"], move["move"]) for move in found["moves"]] == made
    assert found["unpriced"] == 1
    for move in found["moves"]:
        game = dudo.Game(move["dice"], rules)
        judge, spot = dudo.Agent(seconds=0.01).advisor(game), Situation.after(game, move["history"])
        advice = judge.advise(move["hand"], move["history"], move["move"])
        advised = {each.move: each.loss * stake(spot) / stake(spot, judge.payoffs) for each in advice.moves}
        assert (advised[move["move"]], advised[move["best"]]) == pytest.approx((move["loss"], 0))
    assert found["players"][2]["worst"] == [found["moves"][2]]
    assert main(["advise", "--dice", "2,2,2", "--hand", "13", "--seconds", "0", "--against", found["against"]]) == 0


def test_a_loss_does_not_depend_on_the_other_players_dice():
    first, second = (dudo.review(NOTES.replace("A 13, B 24", dice), seconds=0.01) for dice in ("A 13, B 24", "A 33"))
    assert first.players[2].worst[0] == second.players[2].worst[0]


def test_the_words_name_mistakes_and_how_little_is_known():
    text = str(dudo.review(NOTES.replace("B 24, ", ""), seconds=0.01))
    assert "in round 1: call after three 3s, holding 3 3" in text
    assert "on little evidence (2 moves)" in text
    assert "B: no move with known dice" in text


@pytest.mark.parametrize("rules", ["dudo", "pacos"])
def test_following_the_advice_is_never_a_mistake_or_a_habit(rules):
    def follower(game, hand, history, rng):
        """The least likely move of the mix, which is the hardest to grade."""
        judge = dudo.Agent(seconds=0.005).advisor(game) if game.seats > 2 else dudo.Advisor(game, seconds=0.005)
        return [each.move for each in judge.advise(hand, history).moves if each.probability][-1]

    found = dudo.review(play_out(dudo.Game((2, 2, 2), rules), [follower] * 3).notes(), seconds=0.005)
    assert not any(move.mistake or move.better for move in found.moves)
    for player in found.players:
        assert (player.cost, player.worst, player.habits) == (0, [], player.advice_habits)
    assert str(found).count("none stands out") == 3


def test_the_number_of_workers_changes_nothing(monkeypatch):
    def afresh(workers):
        monkeypatch.setattr(advisor, "remembered", lambda key, make: make())
        return dudo.review(NOTES, seconds=0.005, workers=workers, progress=lambda *counts: heard.append(counts))

    heard = []
    assert afresh(1) == afresh(3)
    assert heard == [(1, 4), (2, 4), (3, 4), (4, 4)] * 2


def test_a_review_says_how_rounds_came_out_and_what_it_judged_by():
    notes = """rules: perudo
        players: A 2, B 2, C 2
        A: two 3s
        C: dudo
        dice: A 13, B 24, C 33
        C: one 4
        A: call
        lost: C
        rules: pacos
        A: one 2"""
    found = dudo.review(notes, seconds=0.005, against=["wild", "people", "equilibrium"])
    assert [(each.count, each.changes, each.palifico) for each in found.outcomes] == [
        (4, {"C": -1}, False),
        (0, {"C": -1}, True),
        (None, None, False),
    ]
    assert [move.player for move in found.moves] == ["A"]
    for words in (
        "Judged by the perudo rules and from round 3 by the pacos rules, taking A for wild, B for a typical person, C",
        "C called two 3s out of turn, and the count was 4. C lost a die.",
        "Round 2, palifico: C 1, A 2, B 2\n  A called one 4, and the count was 0. C lost a die and went out.",
    ):
        assert words in str(found)


def test_habits_come_out_of_many_rounds():
    styles = {"Honest": "never-bluffs", "Wild": "wild", "Creeper": "raises-by-one"}
    rounds = [
        each for seed in range(8) for each in play_out(dudo.Game((4, 4, 4)), styles.values(), seed, styles).rounds
    ]
    found = summarise(Notes(tuple(styles), tuple(rounds)), [])
    assert found.styles["Honest"].bluffs < 0.1 < 0.5 < found.styles["Wild"].bluffs
    assert found.styles["Honest"].stays < 0.15 < 0.6 < found.styles["Creeper"].stays
    assert {player.evidence for player in found.players} <= {"some", "much"}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (NOTES.replace("B: three", "C: three"), [], "notes.txt, line 3: C moves out of turn"),
        (NOTES, ["--against", "wild,wild"], "the notes name 3 players"),
        (NOTES, ["--against", "wlid"], "did you mean wild"),
        (None, [], "cannot read the notes file"),
    ],
    ids=["turn", "list", "style", "file"],
)
def test_bad_input_gets_one_line(text, options, message, tmp_path, capsys):
    if text:
        (tmp_path / "notes.txt").write_text(text)
    assert main(["review", str(tmp_path / "notes.txt"), *options]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
