"""Replay notes under the rules, to find each round's table and name the line of any mistake.

Notes may not say who lost, or whose round a line of dice is. So every reading that fits is carried along, and later
lines rule the wrong ones out: who opens, whose turn it is, how many dice are shown.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, move_id
from dudo._game.notation import quote
from dudo._game.position import Position, rules_in_match
from dudo._game.round import Round, check_round, hand_of, outcomes, with_outcome
from dudo._game.rules import Rules, resolve_rules
from dudo._game.text_file import read_text
from dudo._play.notes.lines import read_rounds
from dudo._play.notes.names import mask_quoted_names
from dudo._play.notes.written import LineError, OnLine, Shown, WrittenRound, on_line

_MOST_BYTES = 200_000
_MOST_READINGS = 50  # More would let vaguer notes through, and take longer to refuse.
_USUAL_GAME = Game((5, 5))


@dataclass(frozen=True)
class Notes:
    """Everyone who played, and the rounds in order."""

    names: tuple[str, ...]
    rounds: tuple[Round, ...]

    @property
    def moves(self) -> int:
        """How many moves were made in all."""
        return sum(len(played.history) for played in self.rounds)


@dataclass(frozen=True)
class _Reading:
    """One way in which the rounds so far can have gone, and the table that it leaves."""

    rules: Rules
    chairs: tuple[str, ...]  # the names
    position: Position
    rounds: tuple[Round, ...] = field(default=(), hash=False)
    early_dice: tuple[Shown, ...] = ()  # the coming round's, which were written before its first bid

    @property
    def players(self) -> tuple[str, ...]:
        """The names by seat."""
        return tuple(self.chairs[chair] for chair in self.position.chairs)

    @property
    def holding(self) -> dict[str, int]:
        return {self.chairs[chair]: self.position.dice[chair] for chair in self.position.chairs}


def read_notes(source: object, rules: Rules | str | os.PathLike[str] | None = None, faces: int | None = None) -> Notes:
    """`parse_notes` for the path of a file, or for text, which has several lines."""
    if isinstance(source, str) and len(source.splitlines()) != 1:
        return parse_notes(source, rules, faces)
    if not isinstance(source, str | os.PathLike):
        raise DudoError(f"notes are text or the path of a file, not {quote(source)}")
    known, text = None if rules is None else resolve_rules(rules), read_text(source, "notes file", _MOST_BYTES)
    try:
        return parse_notes(text, known, faces)
    except DudoError as error:
        raise DudoError(f"{source}{',' if str(error).startswith('line') else ':'} {error}") from None


def parse_notes(
    text: str,
    rules: Rules | str | os.PathLike[str] | None = None,
    faces: int | None = None,
    default: Game = _USUAL_GAME,
) -> Notes:
    """The rounds in notes. `rules` and `faces` override what the notes say, which overrides those of `default`."""
    known = None if rules is None else resolve_rules(rules)
    faces = None if faces is None else Game((1, 1), faces=faces).faces
    if len(text) > _MOST_BYTES:
        raise DudoError(f"the notes are too long: the limit is {_MOST_BYTES:,} characters")
    text, quoted = mask_quoted_names(text)
    try:
        names, written = read_rounds(text, default, known, faces)
        rounds = _replay(written)
    except DudoError as error:
        raise DudoError(str(error).translate(quoted)) from None

    def unmask(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(name.translate(quoted) for name in names)

    return Notes(unmask(names.spelt.values()), tuple(replace(each, names=unmask(each.names)) for each in rounds))


def _replay(rounds: list[WrittenRound]) -> tuple[Round, ...]:
    readings: list[_Reading] = []
    for number, written in enumerate(rounds):
        if number and written.rules != rounds[number - 1].rules:
            readings = [_change_rules(reading, written.rules) for reading in readings]
        readings = _set_table(readings, written)
        following: list[_Reading] = []
        errors: list[LineError] = []
        for reading in [each for each in readings if each.players[0] == written.moves[0].name] or readings:
            try:
                following += _play(reading, written)
            except LineError as error:
                errors.append(error)
        if not following:
            raise max(errors, key=lambda error: error.line)
        # A call is taken to be in turn wherever it can be, unless the notes say that it was not.
        readings = [each for each in following if each.rounds[-1].out_of_turn == written.out_of_turn]
        readings = readings or following
        if len(readings) > _MOST_READINGS and written is not rounds[-1]:
            _refuse_if_they_differ(readings, rounds, anywhere=True)
    _refuse_if_they_differ(readings, rounds, anywhere=False)
    return _in_common(readings).rounds


def _refuse_if_they_differ(readings: list[_Reading], rounds: list[WrittenRound], anywhere: bool) -> None:
    """Readings may differ in rounds where nobody's dice are known, since no move of those is priced."""
    by_round = [set(versions) for versions in zip(*(reading.rounds for reading in readings), strict=True)]
    unclear = [number for number, versions in enumerate(by_round) if len(versions) > 1]
    if not unclear or not (anywhere or any(any(played.hands) for number in unclear for played in by_round[number])):
        return
    first = unclear[0]
    if len({(played.game, played.names) for played in by_round[first]}) == 1:
        ended = rounds[
            first if any(dice.line > rounds[first].last_own_line for dice in rounds[first].shown) else first - 1
        ]
        question = f"are these the dice of the round that ends on line {ended.moves[-1].line}, or of the next?"
        raise LineError(ended.shown[-1].line, f"{question} Put a heading such as 'Round 2' below or above them")
    problem = "the notes do not say how this round came out: add its dice, or a line such as 'count: 4'"
    raise LineError(rounds[first - 1].moves[-1].line, problem)


def _merged(readings: Iterable[_Reading]) -> list[_Reading]:
    """One of each, where readings differ only in how a round came out."""
    alike: dict[_Reading, list[_Reading]] = {}
    for reading in readings:
        alike.setdefault(reading, []).append(reading)
    return [_in_common(group) for group in alike.values()]


def _in_common(readings: Sequence[_Reading]) -> _Reading:
    """The first reading, with only those counts and losses that all agree on."""

    def agreed(first: Round, *others: Round) -> Round:
        if all(other is first for other in others):
            return first
        count = first.count if all(other.count == first.count for other in others) else None
        same_changes = all((other.names, other.changes) == (first.names, first.changes) for other in others)
        return replace(first, count=count, changes=first.changes if same_changes else None)

    if len(readings) == 1:
        return readings[0]
    return replace(readings[0], rounds=tuple(map(agreed, *(reading.rounds for reading in readings))))


# Between rounds


def _set_table(readings: list[_Reading], written: WrittenRound) -> list[_Reading]:
    """The readings once players have left or been listed, in the order of those lines."""
    for change in sorted(filter(None, [*written.left, written.players]), key=lambda change: change.line):
        if change is written.players:
            readings = _seat_players(readings, written, written.players)
        else:
            readings = [_leave(reading, str(change.value)) for reading in readings]
    return _merged(readings)


def _leave(reading: _Reading, name: str) -> _Reading:
    if name not in reading.chairs:
        return reading
    return replace(reading, position=reading.position.without(reading.rules, reading.chairs.index(name)))


def _change_rules(reading: _Reading, stated: Rules) -> _Reading:
    old = reading.position
    rules = rules_in_match(stated, (old.starting_dice,) * len(old.dice))
    return replace(reading, rules=rules, position=old.corrected(rules, old.dice, old.opener))


def _seat_players(readings: list[_Reading], written: WrittenRound, players: OnLine[dict[str, int]]) -> list[_Reading]:
    """The readings after a list of players. It has the last word, and whoever bids first after it opens."""
    chairs, dice = tuple(players.value), tuple(players.value.values())
    opener = chairs.index(written.moves[0].name) if written.moves[0].name in chairs else 0
    holding = {name: count for name, count in players.value.items() if count}
    with on_line(players.line):
        Game(holding.values())

    def corrected(reading: _Reading) -> _Reading:
        old_chairs = [reading.chairs.index(name) if name in reading.chairs else None for name in chairs]
        position = reading.position.corrected(reading.rules, dice, opener, old_chairs=old_chairs)
        return replace(reading, chairs=chairs, position=position)

    if agreeing := [each for each in readings if each.holding == holding]:
        return list(map(corrected, agreeing))

    equal = len(set(dice)) == 1
    if not readings or (equal and sum(dice) > sum(readings[0].position.dice)):
        # Equal dice begin a match. Otherwise the notes take one up part way, and the rules say how it began.
        most = dice[0] if equal else max(written.rules.starting_dice, *dice)
        start = _Reading(
            rules_in_match(written.rules, (most,) * len(dice)), chairs, Position(dice, opener, starting_dice=most)
        )
        return [replace(start, rounds=reading.rounds) for reading in readings] or [start]

    # A correction keeps what every reading says of palifico, unless the bids show that the round was an ordinary one.
    readings = list(map(corrected, readings))
    had = frozenset.intersection(*(reading.position.had_palifico for reading in readings))
    palifico = all(reading.position.palifico for reading in readings) and _fits(readings[0], written)
    position = replace(readings[0].position, had_palifico=had, palifico=palifico)
    return [replace(reading, position=position) for reading in readings]


def _fits(reading: _Reading, written: WrittenRound) -> bool:
    try:
        _check_moves(reading.position.game(reading.rules, written.faces), reading.players, written)
    except DudoError:
        return False
    return True


# A round


def _play(reading: _Reading, written: WrittenRound) -> list[_Reading]:
    """The readings after one more round."""
    position, first_line = reading.position, written.moves[0].line
    if position.winner is not None:
        winner = reading.chairs[position.winner]
        raise LineError(first_line, f"{winner} has won the match: list the players again to start another")
    if (said := written.palifico) and said.value is not None:
        reading = replace(reading, position=replace(position, palifico=said.value))
    elif said and not position.palifico:
        raise LineError(said.line, "is this round palifico? Write 'palifico' or 'not palifico' on a line of its own")
    stated = written.palifico or written.players
    with on_line(stated.line if stated else first_line):
        game = reading.position.game(reading.rules, written.faces)
    played = _check_moves(game, reading.players, written)

    # The last lines of dice may be the next round's. Try this round with fewer and fewer of them.
    lines, following, errors = [*reading.early_dice, *written.shown], list[_Reading](), []
    for kept in range(len(lines), len(reading.early_dice) - 1, -1):
        try:
            with_dice = replace(played, hands=_hands(played, lines[:kept]))
            following += _settle(replace(reading, early_dice=tuple(lines[kept:])), with_dice, written)
        except LineError as error:
            errors.append(error)
        if not kept or not _may_be_next(lines[:kept], written, fits_here=bool(following)):
            break
    if not following:
        raise errors[0]
    return following


def _may_be_next(lines: list[Shown], written: WrittenRound, fits_here: bool) -> bool:
    """Whether the last of these lines of dice may be the next round's.

    Dice after a call are that round's, unless it has them already or two of three things speak against it: they do not
    fit it, they are one hand (all that a player knows before the bidding), and they stand nearer to the next bid.
    """
    *earlier, (line, hands) = lines
    repeated = {name for name, _ in hands} <= {name for each in earlier for name, _ in each.value}
    above, below = (sum({gap.value for gap in written.gaps if (gap.line < line) == side}) for side in (True, False))
    return line > written.last_own_line and (repeated or (not fits_here) + (len(hands) == 1) + (above > below) >= 2)


def _check_moves(game: Game, players: tuple[str, ...], written: WrittenRound) -> Round:
    """The round, so far without dice."""
    state = 0
    for turn, (line, name, move) in enumerate(written.moves):
        mover = players[turn % game.seats]
        if name not in players:
            raise LineError(line, f"{name} has no dice left, and it is {mover}'s turn")
        if name != mover and move.is_bid:
            why = "a round starts again if a player leaves" if written.left else "list the players again to change that"
            why = "" if turn else f", who opens this round ({why})"
            raise LineError(line, f"{name} moves out of turn: it is the turn of {mover}{why}")
        if move.is_bid:
            with on_line(line):
                state = bidding_of(game).next_state.item(state, move_id(game, state, move))
    if (left := written.abandoned) and left.value not in (None, *players):
        raise LineError(left.line, f"{left.value} is out already, so the round goes on: start this line with #")
    last, moves = written.moves[-1], tuple(said.move for said in written.moves)
    played = Round(game, players, moves, (None,) * game.seats, players.index(last.name))
    with on_line(last.line):
        check_round(played)
    return played


def _hands(played: Round, lines: list[Shown]) -> tuple[tuple[int, ...] | None, ...]:
    game, known = played.game, dict[str, OnLine[tuple[int, ...]]]()
    for line, name, typed in ((dice.line, *hand) for dice in lines for hand in dice.value):
        with on_line(line):
            if name not in played.names:
                raise DudoError(f"{name} has no dice left")
            hand = hand_of(game, played.names.index(name), name, typed)
            if known.setdefault(name, OnLine(line, hand)).value != hand:
                raise DudoError(f"{name}'s dice in this round are on line {known[name].line} already")
    return tuple(known[name].value if name in known else None for name in played.names)


def _settle(reading: _Reading, played: Round, written: WrittenRound) -> Iterator[_Reading]:
    """A reading for each way in which the round can have come out."""
    if not played.ended:
        yield replace(reading, rounds=(*reading.rounds, played))
        return
    before, counts = reading.position, dict[Position, list[int]]()
    for count, after in outcomes(played, before).items():
        losers = [name for name, had, has in zip(reading.chairs, before.dice, after.dice, strict=True) if has < had]
        if all(result.value in (count, *losers) for result in written.results):
            counts.setdefault(after, []).append(count)
    if not counts:
        raise LineError(written.results[-1].line, "this does not agree with the round's bid, dice and count")
    for after, fitting in counts.items():
        settled = with_outcome(played, fitting[0] if len(fitting) == 1 else None, before, after)
        yield replace(reading, position=after, rounds=(*reading.rounds, settled))
