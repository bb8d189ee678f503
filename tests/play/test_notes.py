"""Notes of a game, as people write them."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playing import at_random, play_out

from dudo import DudoError, Game, Move, Referee, Round, Rules
from dudo._game.position import Position
from dudo._game.round import outcomes, write_notes
from dudo._play.notes import parse_notes, read_notes
from small_games import houses

PLAIN = """players: A 5, B 5, C 5
A: two 3s
B: four 5s
C: dudo
dice: A 13356, B 22456, C 12345
C: three 2s
A: call
"""


def test_the_plainest_form():
    first, second = parse_notes(PLAIN).rounds
    hands = ((1, 3, 3, 5, 6), (2, 2, 4, 5, 6), (1, 2, 3, 4, 5))
    assert first == Round(Game((5, 5, 5)), ("A", "B", "C"), ("2x3", "4x5", "call"), hands)
    assert second == Round(Game((4, 5, 5)), ("C", "A", "B"), ("3x2", "call"), (None, None, None))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("players:", "Dice night at Zoë’s\nDate: 3 May, 20:30\n=====\n\nPLAYERS :"),
        ("A 5, B 5, C 5", "A, B and C"),
        ("A 5, B 5, C 5", "A (5); B: five dice; C=5"),
        ("A 5, B 5, C 5", "A 5\tB 5\tC 5"),
        ("A: two 3s\nB: four 5s\nC: dudo", "a: Two 3's, b: FOUR FIVES; c: ¡Dudo!"),
        ("A: two 3s\nB: four 5s\nC: dudo", "Round 1\n1. A bids 2x3\n2. B – 4x5 (with a grin)\n3. C calls  # at once"),
        ("A: two 3s\nB: four 5s\nC: dudo", "- A：2个3\n\n- B: cuatro quinas\n- C: challenge"),
        ("A 13356, B 22456, C 12345", "c: 5,4,3,2,1; b: 2, 2, 4, 5, 6, A: A3356"),
        ("A 13356, B 22456, C 12345", "B 22456 A 13356 C 12345"),
        ("A 13356, B 22456, C 12345", "A two 3s a 5 a 6 and an ace\ndice: B 22456, C 12345"),
        (" A 13356, B 22456, C 12345", "\nA: 1 3 3 5 6\nB 22456\nC: 12345"),
        ("C: three", "C loses a die.\ncount: 5\n\n---\n## Round 2\nC: three"),
        ("C: three", "players: C 4, A 5, B 5\nC: three"),
        ("players: A 5, B 5, C 5\nA:", "Round 1 - players: A 5, B 5, C 5\nRound 1 - A:"),
        ("A: two 3s\nB: four 5s", "## Round one: A two 3s, B four 5s"),
        ("C: three 2s", "Round 2 (C: three 2s)"),
        ("C: three 2s", "Round 2 - C's revenge (14 dice)\nC: three 2s"),
        ("players: A 5, B 5, C 5", "Perudo night\nFaces of 2024\nFive dice each, six-sided\n**Players:** A, B, C"),
        ("players:", "Perudo\nPlaying Perudo at home\nRules are for losers\nGame one 3 May\nplayers:"),
        (
            "players:",
            "At the Two Aces\nLoss: my wallet\nplayers:",
        ),
        ("B: four 5s", "## B: five 5s\nB: four 5s"),
        ("B: four 5s", "# Round 1 was close\n# B: five 5s\n[20:31] **B:** four 5s"),
        ("A: two 3s\nB: four 5s\nC: dudo", "A opens with two 3s. B raises to four 5s and C calls B's bluff"),
        ("A: two 3s\nB: four 5s\nC: dudo", "A: [Bid: 2, 3]\nB: [Bid: 4, 5]\nC: [Call]"),
        ("A: two 3s\nB: four 5s\nC: dudo", "A bid two 3s\nB went to four 5s\nC called dudo!"),
        ("dice: A 13356, B 22456, C 12345", "A had 13356\nB showed 2 2 4 5 6\nC: 12345"),
        ("dice: A 13356, B 22456, C 12345", "A had 13356, B 22456 and C had 12345"),
        ("A: two 3s", "A rolls 13356\nA: two 3s"),
        ("A: two 3s", "A: two 3s (holding 13356)"),
    ],
)
def test_notes_as_people_write_them(old, new):
    assert parse_notes(PLAIN.replace(old, new)) == parse_notes(PLAIN)


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_however_it_was_saved(tmp_path, encoding, newline):
    text = PLAIN.replace("A", "Zoë").replace("3s", "3’s")
    (tmp_path / "notes.txt").write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_notes(tmp_path / "notes.txt") == parse_notes(text)
    assert parse_notes(text).names == ("Zoë", "B", "C")


@pytest.mark.parametrize(
    ("rules", "text", "dice"),
    [
        ("dudo", "A 2, B 2, C 2\nA: 2x3\nB: call\nB: 1x2", (1, 2, 2)),
        ("dudo", "A 2, B 2, C 2\nA: 2x3\nB: call\ndice: A 33, B ?\nB: 1x2", (1, 2, 2)),
        ("dudo", "A 1, B 2, C 2\nA: 2x3\nB: call\nB: 1x2\nC: 1x3\nB: 1x4", (2, 2)),
        ("dudo", "A 1, B 2, C 2\nA: 2x3\nB: call\nB: 1x2\nC: 1x3\nA: 1x4", (1, 2, 1)),
        ("perudo", "A 4, B 3, C 4\nA: 2x3\nB: calza\nB: 1x2\ndice: B 1234", (4, 4, 4)),
        ("perudo", "A 4, B 3, C 4\nA: 2x3\nB: calza\nlost: B\nB: 1x2", (2, 4, 4)),
        ("bluff", "A 4, B 3\nA: 5x3\nB: call\ncount: 2\nB: 1x2", (3, 1)),
    ],
)
def test_later_lines_tell_who_lost_when_the_dice_are_missing(rules, text, dice):
    assert parse_notes(f"players: {text}", rules).rounds[1].game.dice == dice


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("B: four", "C: four", "line 3: C moves out of turn: it is the turn of B"),
        ("C: three 2s", "A: three 2s", "line 6: .*turn of C, who opens"),
        ("four 5s", "two 2s", "line 3: 2x2 is illegal after 2x3"),
        ("four 5s", "four fivs", "line 3: .*did you mean 'four fives'"),
        ("B: four", "Dan: four", "line 3: unknown name 'Dan': the players are A, B, C"),
        ("3s\nB: four", "3s, Dan: four", "line 2: unknown name 'Dan'"),
        ("B 22456", "D 22456", "line 5: unknown name 'D'"),
        ("B 22456", "B 2245", "line 5: B shows 4 dice, but holds 5 dice"),
        ("B 22456", "B 22457", "line 5: .*shows a 7"),
        ("B 22456", "A 22456", "line 5: A's dice .* already"),
        ("C: dudo", "C: calza", "line 4: .*have no calza"),
        ("C: dudo", "Round 2", "line 4: .*nobody has called the bid on line 3"),
        ("C: dudo", "then it got late", "line 4: cannot read"),
        ("C: dudo", "C:", "line 4: C's move is missing"),
        ("C: three", "lost: B\nC: three", "line 6: this does not agree"),
        ("C 5", "a 5", "line 1: two players are called 'A'"),
        ("C 5", "C 5, D, E, F, G, H, I", "line 1: list 2 to 8 players"),
        ("C 5", "C 500", "line 1: .*at most 60 dice"),
        ("players", "A: one 2\nplayers", "line 1: a move comes before the players"),
        ("players", "rules: house.toml\nplayers", "line 1: unknown preset"),
        ("players: A 5, B 5, C 5", "", "name no players"),
        ("players", "Round 1 - A two 3s\nplayers", "line 1: a move comes before the players"),
        ("players", "dice: A 13356\nplayers", "line 1: dice come before the players"),
        ("players", "Pacos night\nplayers", "line 1: 'Pacos night' may give the rules"),
        ("players", "perudo\nplayers", "line 1: 'perudo' may give the rules"),
        ("players", "Perudo rules\nplayers", "line 1: .*may give the rules"),
        ("players", "Rules pcaos\nplayers", "line 1: unknown preset"),
        ("players", "We played plain\nplayers", "line 1: .*may give the rules"),
        ("players", "Ones are not wild\nplayers", "line 1: .*may give the rules"),
        ("players", "## Rules: pacos\nplayers", "line 1: .*may be a remark"),
        ("players", "With 8-sided dice\nplayers", "line 1: .*may give the faces"),
        ("A: two 3s", "Round 1: two 3s", "line 2: cannot read 'two 3s'"),
        ("A: two 3s", "Round 1 - A: two fivs", "line 2: .*did you mean"),
        ("C: three", "Round 2, now with pacos rules\nC: three", "line 6: .*may give the rules"),
        ("A: two 3s", "Round 1 (not palifico), A: two 3s", "line 2: cannot read"),
        ("A: two 3s", "Round 1, and A: two 3s", "line 2: "),
        ("A: two 3s", "# Round 1 - A: two 3s", "line 2: .*may be a remark"),
        ("C: three", "Round 2 - after the palifico\nC: three", "line 6: .*'not palifico' on a line"),
        ("B: four", "rules: pacos\nB: four", "line 3: .*middle of a round"),
        ("A: call", "A: call\nrules: pacos", "line 8: .*before the moves"),
        ("C: dudo", "B: dudo", "line 4: nobody can end the round on their own bid"),
        ("C: dudo", "C calls A", "line 4: "),
        ("C: dudo", "C: dudo (there were 4)", "line 4: this does not agree"),
        ("C: dudo", "C: dudo (there were five 3s)", "line 4: .*another face"),
        ("C: three", "C lost badly\nC: three", "line 6: .*'lost: NAME'"),
        ("C: three", "Dan joins us\nC: three", "line 6: .*list the players again"),
        ("C: three", "the total came to 5\nC: three", "line 6: .*'count: 4'"),
        ("C: three", "B's hand was 22456\nC: three", "line 6: .*'dice: A 13356"),
        pytest.param("A: two", "".join(f"players: A, P{n}\n" for n in range(2000)), "line 99: .*100 pl", id="names"),
        pytest.param("A: call", "A: 2x3\n" * 2000, "line 2003: .*at most 2,000 moves", id="moves"),
        pytest.param("players", "\n" * 20_000 + "x", "name no players", id="blank"),
        pytest.param("A: call", "#" * 200_000, "limit is 200,000", id="size"),
    ],
)
def test_a_mistake_is_named_by_its_line(old, new, message):
    with pytest.raises(DudoError, match=message):
        parse_notes(PLAIN.replace(old, new))


def test_a_round_whose_outcome_cannot_be_told_is_refused():
    with pytest.raises(DudoError, match=r"line 3: .*how this round came out"):
        parse_notes("players: A 4, B 3, C 4\nA: 2x3\nB: calza\nB: 1x2\ndice: A 1234", "perudo")


@pytest.mark.parametrize("line", ["Rules - plain", "rules plain", "**Rules:** plain", "Round 1 - rules: plain"])
def test_rules_above_the_players_are_read(line):
    game = parse_notes(f"{line}\nfaces 8\n3 dice each\nplayers: A, B\nA: 1x8").rounds[0].game
    assert game == Game((3, 3), "plain", faces=8)


def test_stated_rules_come_before_the_default_and_after_the_option():
    text, default = "players: A, B\nA: 1x2\nB: call\nrules: pacos\nB: 1x2", Game((1, 1), "plain")
    assert [noted.game.rules.name for noted in parse_notes(text, default=default).rounds] == ["plain", "pacos"]
    assert [noted.game.rules.name for noted in parse_notes(text, "joker").rounds] == ["joker", "joker"]


@pytest.mark.parametrize(
    ("heading", "palifico"),
    [
        ("Round 4 # not palifico", False),
        ("Round 4 # palifico", False),
        ("Round 4 (not palifico)", False),
        ("Round 4 - no palifico, A opens", False),
        ("# Round 4 should have been palifico", False),
        ("## Round 4 (palifico)", True),
        ("Round 4 - A's palifico, at last", True),
        ("Palifico!", True),
    ],
)
@pytest.mark.parametrize("form", ["{}\nplayers: A 1, B 2, C 2", "players: A 1, B 2, C 2\n{}"])
def test_a_heading_can_say_palifico_and_a_remark_cannot(heading, palifico, form):
    assert parse_notes(form.format(heading) + "\nA: 1x2", "perudo").rounds[0].game.palifico == palifico


@pytest.mark.parametrize(
    ("players", "first", "names", "dice"),
    [
        ("Player 1, Player 2, Player 3", "Player 1: 1x2", ("Player 1", "Player 2", "Player 3"), (5, 5, 5)),
        ("Player 1 3, Player 2 4", "Player 1: 1x2", ("Player 1", "Player 2"), (3, 4)),
        ("Jack Seven, Ana 3", "Jack Seven bids one 2", ("Jack Seven", "Ana"), (5, 3)),
        ("Ana, Jack Seven", "Ana: 1x2", ("Ana", "Jack Seven"), (5, 5)),
        ("Jack Seven, Ana", "Jack: 1x2", ("Jack", "Ana"), (7, 5)),
        ("Jack 2, Ana 3", "Jack 2 3s", ("Jack", "Ana"), (2, 3)),
        ("Mary Ann 2, Ann 3", "Mary Ann: 1x2 Ann: 1x3", ("Mary Ann", "Ann"), (2, 3)),
    ],
)
def test_later_lines_tell_a_name_from_a_number_of_dice(players, first, names, dice):
    (noted,) = parse_notes(f"players: {players}\n{first}").rounds
    assert (noted.names, noted.game.dice) == (names, dice)


@pytest.mark.parametrize(
    ("ending", "count", "changes"),
    [
        ("C: dudo", None, None),
        ("C: dudo (there were 5)", 5, (0, 0, -1)),
        ("C: dudo (only three 5s)", 3, (0, -1, 0)),
        ("C calls, there were none, B loses a die", 0, (0, -1, 0)),
        ("C calls and loses", None, (0, 0, -1)),
        ("C: dudo (B loses)", None, (0, -1, 0)),
        ("C: dudo\nThere were four.", 4, (0, 0, -1)),
        ("C: dudo\nB: 1x2", None, (0, -1, 0)),
        ("C: dudo\nplayers: A 2, B 3, C 3\nB: 1x2", None, None),
        ("A: dudo\ncount: 4", 4, (-1, 0, 0)),
        ("A calls out of turn\nB: 1x2", None, (0, -1, 0)),
    ],
)
def test_an_outcome_is_known_as_far_as_the_notes_tell_it(ending, count, changes):
    noted = parse_notes(f"players: A, B, C\nA: two 3s\nB: four 5s\n{ending}").rounds[0]
    assert (noted.count, noted.changes) == (count, changes)


@pytest.mark.parametrize(
    ("between", "owner"),
    [
        ("dice: A 55", 0),
        ("dice: A 55\nlost: C", 0),
        ("lost: C\nA had 55", 0),
        ("lost: C\ndice: A 55\n", 0),
        ("lost: C\ndice: A 55\nRound 2", 0),
        ("lost: C\ndice: A 55\ndice: C 33", 0),
        ("lost: C\nRound 2\ndice: A 55", 1),
        ("dice: A 13\ndice: A 55", 1),
        ("count: 6\ndice: A 55", 1),
        ("lost: C\ndice: A 55, C 3", 1),
        ("lost: C\ndice: A 55", None),
        ("\ndice: A 55", None),
        ("A had 5 5\ndice: A 55", None),
        ("\nlost: C\n\ndice: A 55\n", None),
        ("# Round 2 - the comeback\ndice: A 55", 1),
        ("# Round 1 was close\ndice: A 55", 0),
        ("# Round 2 begins\ndice: A 55", None),
        ("lost: C\ndice: A 55, B 33", 0),
    ],
)
def test_dice_between_two_rounds_go_where_they_fit(between, owner):
    text = f"players: A 2, B 2, C 2\nA: two 3s\nB: three 3s\nC: dudo\n{between}\nC: one 2"
    if owner is None:
        line = text.split("\n").index("dice: A 55") + 1
        with pytest.raises(DudoError, match=f"line {line}: are these the dice of the round that ends on line 4"):
            parse_notes(text)
    else:
        assert [(5, 5) in noted.hands for noted in parse_notes(text).rounds] == [owner == 0, owner == 1]


@pytest.mark.parametrize(
    ("rules", "text", "table"),
    [
        ("dudo", "A: 2x3\nC: dudo\ncount: 2\nC: 1x2", "C2 D3 A3 B3"),
        ("pacos", "A: 2x3\nD: dudo\ncount: 1\nA: 1x2", "A2 B3 C3 D3"),
        ("bluff", "A: 2x3\nD: dudo\ncount: 1\nD: 1x2", "D3 A2 B3 C3"),
        ("perudo", "A: 2x3\nC: calza\ncount: 1\nC: 1x2", "C2 D3 A3 B3"),
        ("perudo", "A: 2x3\nC: calza\ncount: 1\nC: 1x2\nD: 1x3\nC: calza\ncount: 1\nC: 1x2", "C3 D3 A3 B3"),
        ("dudo", "A: 2x3\nB: dudo\nC leaves\nlost: B\nB: 1x2", "B2 D3 A3"),
        ("dudo", "A: 2x3\nB: dudo\nB loses\nB went home\nC: 1x2", "C3 D3 A3"),
        ("dudo", "A: 2x3\nB: 3x3\nC leaves\nA: 1x2", "A3 B3 D3"),
        ("dudo", "A: 2x3\nA has left the game\nB: 1x2", "B3 C3 D3"),
        ("dudo", "A: 2x3\nRound abandoned\nA: 1x2", "A3 B3 C3 D3"),
    ],
)
def test_an_untidy_round_is_settled_rightly(rules, text, table):
    last = parse_notes(f"players: A 3, B 3, C 3, D 3\n{text}", rules).rounds[-1]
    assert " ".join(map("{}{}".format, last.names, last.game.dice)) == table


def test_a_call_is_taken_to_be_in_turn_if_it_can_be():
    text = "players: A 1, B 2, C 2\nA: 2x3\nB: call\nB: 1x2\nC: 1x3\nB: call"
    assert parse_notes(text).rounds[1].names == ("B", "C")
    assert parse_notes(f"{text} (out of turn)").rounds[1].names == ("B", "C", "A")


def test_calza_out_of_turn_goes_by_the_callers_own_right():
    text = "rules: perudo, calza_needs_half=true\nplayers: A 2, B 2, C 1, D 2\nA: 1x2\n{}: calza"
    assert parse_notes(text.format("C")).rounds[0].caller == 2
    with pytest.raises(DudoError, match=r"line 4: .*only a player with one die"):
        parse_notes(text.format("D"))


@pytest.mark.parametrize(
    ("correction", "palifico"),
    [
        ("players: A 1, B 3, C 2, D 2\nA: 1x2", True),
        ("players: E 2, A 1, B 2\nA: 1x2", True),
        ("D leaves\nA: 1x2", True),
        ("D leaves\nC leaves\nA: 1x2", False),
        ("A leaves\nB: 1x2", False),
        ("not palifico\nA: 1x2", False),
        ("rules: pacos\nA: 1x2", False),
        ("players: A 1, B 3, C 2, D 2\nA: 1x2\nB: 1x3", False),
        ("players: A 2, B 1, C 2, D 2\nB: 1x2", False),
        ("players: A 2, B 1, C 2, D 2\npalifico\nB: 1x2", True),
        ("players: A 2, B 1, C 2, D 2\nB: 1x2\nA: call\nlost: A\nA: 1x2", True),
        ("A: 1x2\nB: call\nlost: B\nplayers: A 2, B 3, C 2, D 2\nB: 1x2\nA: call\nlost: A\nA: 1x2", False),
    ],
)
def test_a_corrected_table_keeps_or_sets_palifico(correction, palifico):
    text = f"rules: perudo\nplayers: A 2, B 2, C 2, D 2\nA: 2x3\nB: call\nlost: A\n{correction}"
    assert parse_notes(text).rounds[-1].game.palifico == palifico


@pytest.mark.slow
@settings(max_examples=25)
@given(st.randoms(use_true_random=True))
def test_an_untidy_evening_reads_back(random):
    names, rules = ("Ana", "Ben", "Cy", "Di", "Ed"), Rules.preset("perudo", starting_dice=3)
    position, rounds = Position((3,) * 5), []
    while position.winner is None:
        game = position.game(rules, 6)
        hands = tuple(random.choice([None, random.choice(game.hands(seat))]) for seat in range(game.seats))
        ending = random.choice([move for move in game.legal_moves("2x2") if not move.is_bid])
        moves = (Move(2, 2), *[ending] * (random.random() < 0.8))
        players = tuple(names[chair] for chair in position.chairs)
        noted = Round(game, players, moves, hands, caller=random.randrange(1, game.seats))
        if noted.ended:
            count, position = random.choice(list(outcomes(noted, position).items()))
            noted = replace(noted, count=count)
        rounds.append(noted)
        if random.random() < 0.1:
            position = position.without(rules, random.choice(position.chairs))
        elif random.random() < 0.3 and position.winner is None:
            rules = random.choice([Rules.preset("pacos"), Rules.preset("perudo", starting_dice=3)])
            dice = tuple(count and random.choice([count, count, 1]) for count in position.dice)
            position = position.corrected(rules, dice, random.choice(position.chairs), random.choice([None, False]))
    read = parse_notes(write_notes(rounds)).rounds
    assert [(noted, noted.count) for noted in read] == [(noted, noted.count) for noted in rounds]


@pytest.mark.slow
@settings(max_examples=30)
@given(st.lists(st.integers(1, 3), min_size=2, max_size=8), houses(), st.sampled_from([4, 12]), st.integers(0, 99))
def test_a_whole_match_reads_back(dice, house, faces, seed):
    names = ("You", "Solver 1", "Solver 11", "Mary Ann", "O'Neil", "A", "李", "Round Robin")
    game = Game(dice, Rules(**dict(house)), faces)
    rounds = tuple(play_out(game, [at_random] * len(dice), seed, names[: len(dice)]).rounds)
    assert parse_notes(write_notes(rounds)).rounds == rounds


AWKWARD = [
    "Count",
    "Tom, Jr",
    "Ben (work)",
    "ana",
    "Ana",
    "Ana 2",
    'say "two 3s"',
    "# 1",
    "dudo",
    "a",
    "Ａ",
    "Palifico",
]
AWKWARD += [
    "Round 2",
    "2x3",
    "=1+1",
    "<b>",
    "one",
    "two 3s",
    "Ann and Bo",
    "**x**",
    "Lost",
    "void",
    "Ann holds",
    "x",
    " y ",
]


@pytest.mark.slow
@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from(AWKWARD) | st.from_regex(r"[!-~é李][ -~é李]{0,8}", fullmatch=True),
        min_size=3,
        max_size=3,
        unique=True,
    )
)
def test_any_name_reads_back(names):
    referee = Referee(Game((2, 1, 1), "perudo"), names, seed=0)
    while referee.winner is None:
        referee.move("call" if referee.history else "1x2")
    assert list(parse_notes(referee.notes()).rounds) == referee.rounds


@pytest.mark.parametrize("heading", ["Round 2 - palifico time!", "Round 2, the first palifico"])
def test_a_vague_word_on_palifico_is_enough_where_the_rules_bring_one(heading):
    text = f"players: A 2, B 2, C 2\nA: 2x3\nB: call\nlost: A\n{heading}\nA: 1x2"
    assert parse_notes(text, "perudo").rounds[1].game.palifico


TITLES = ["Friday night", "Dice night at Ana's", "3 May 2024, 20:30", "=====", "Ben's revenge", "Round trip"]
REMARKS = ["# not palifico", "// Ana: two 3s?", "# rules: plain", "# Round 2 was fun", "# dice: Ben 66", "# Cy leaves"]
HEADINGS = ["Round 2", "## Round two", "**Round 2**", "Ronda 2:", "Round 2 - Cy's comeback", "# Round 2 - close"]
JOINTS = [" - ", ": ", " ", ". ", ", then "]


@pytest.mark.slow
@settings(max_examples=120)
@given(st.sampled_from(["dudo", "pacos", "perudo"]), st.integers(0, 20), st.randoms(use_true_random=True))
def test_titles_headings_and_remarks_never_change_what_was_played(rules, seed, random):
    names = ("Ana", "Ben", "Cy")
    rounds = tuple(play_out(Game((2, 2, 2), rules), [at_random] * 3, seed, names).rounds)
    head, _, rest = write_notes(rounds).partition("\nRound 2")
    later = [line for line in rest.splitlines() if not line.startswith(("Round", "players", "palifico"))]
    lines = [line for line in [*head.splitlines(), *later] if line]

    for _ in range(random.randint(1, 4)):
        at = random.randrange(len(lines))
        lines[at : at + 1] = random.choice([[f"{lines[at]}  {remark}"] for remark in REMARKS] + [["# Hm", lines[at]]])
    assert parse_notes("\n".join([random.choice(TITLES), *lines])).rounds == rounds

    for _ in range(random.randint(1, 3)):
        at, added = random.randrange(len(lines)), random.choice(random.choice([TITLES, REMARKS, HEADINGS]))
        joined = added not in REMARKS and not added.startswith("# ") and random.random() < 0.5
        lines[at : at + 1] = [added + random.choice(JOINTS) + lines[at]] if joined else [added, lines[at]]
    try:
        read = parse_notes("\n".join(lines)).rounds
    except DudoError as error:
        assert str(error).startswith(("line ", "the notes name no players"))
    else:
        assert [(noted.game, noted.history) for noted in read] == [(noted.game, noted.history) for noted in rounds]
