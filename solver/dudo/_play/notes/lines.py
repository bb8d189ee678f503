"""Sort the lines of people's notes into rounds. Whether they follow the rules is `replay`'s question."""

import re
import unicodedata

from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._game.moves import CALL, Move
from dudo._game.notation import describe_move, parse_hand, quote, spell
from dudo._game.rules import Rules, describe_house_rules
from dudo._play.notes import phrases
from dudo._play.notes.names import Names
from dudo._play.notes.written import LineError, OnLine, Said, WrittenRound, on_line

_MOST_MOVES = 2_000
_LONGEST_LINE = 2_000
_MOST_LINES_OF_DICE = 24  # each seat's before the call, after it, and for the next round
_USUAL_DICE = 5

# The gaps that can part a line of dice from the call above it or the bid below it, by how strongly they do.
_OUTCOME, _BLANK, _REMARK_ON_A_ROUND = 1, 2, 4


def read_rounds(text: str, default: Game, rules: Rules | None, faces: int | None) -> tuple[Names, list[WrittenRound]]:
    """The names and the rounds. `rules` and `faces` override the notes, which override those of `default`."""
    plain = unicodedata.normalize("NFKC", text).translate(str.maketrans("’–—\ufeff", "'-- "))
    lines = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", plain), start=1):
        if len(" ".join(line.split())) > _LONGEST_LINE:
            raise LineError(number, f"a line holds at most {_LONGEST_LINE:,} characters")
        lines[number] = phrases.undecorated(line)
    names = _find_names(lines)
    reader = _Reader(names, default, rules, faces)
    for number, line in lines.items():
        with on_line(number):
            reader.read(number, line)
    return names, reader.finish()


def _find_names(lines: dict[int, str]) -> Names:
    lists, others = dict[int, str](), []
    for number, line in lines.items():
        heading = phrases.read_heading(line)
        text = heading.text if heading and not heading.is_remark else _without_remark(line)
        entry = phrases.ENTRY.fullmatch(text)
        if entry and entry[1].lower() == "players" and (re.search("[:=,0-9]", text) or lists):
            lists[number] = entry[2]
        else:
            others.append(text)
    if not lists:
        raise DudoError("the notes name no players: start with a line such as 'players: A 5, B 5, C 5'")
    return Names(lists, others)


def _may_be_a_remark(text: str) -> DudoError:
    """After #, text may be a heading as Markdown writes it, or a line that was struck out."""
    return DudoError(f"{quote(text)} may be a remark: put it on a line of its own, with one # if it is")


def _without_remark(line: str) -> str:
    return phrases.REMARK.sub("", line).strip(" ,;")


class _Reader:
    """Takes the lines one by one."""

    def __init__(self, names: Names, default: Game, rules: Rules | None, faces: int | None) -> None:
        self._names = names
        self._first_list = min(names.tables)
        self._rules, self._faces = rules or default.rules, faces or default.faces
        self._overridden = {keyword for keyword, value in (("rules", rules), ("faces", faces)) if value}
        self._rounds = [WrittenRound()]
        self._line = self._moves = 0
        self._usual_dice = _USUAL_DICE
        self._listed: set[str] | None = None  # under a line that says only "dice:", whose have come since
        # These wait for the next round's first move.
        self._titles: list[OnLine[str]] = []
        self._left: list[OnLine[str]] = []
        self._stated: dict[str, int] = {}  # the lines of "rules" and "faces"

    @property
    def _round(self) -> WrittenRound:
        return self._rounds[-1]

    def read(self, number: int, whole: str) -> None:
        self._line, line = number, _without_remark(whole)
        if not self._names.turn(line) and (heading := phrases.read_heading(whole)):
            self._read_heading(heading)
        elif not re.search(r"[^\W_]", line):
            if re.match("(?i)##+ ?(rules|faces|dice) ?:", whole):
                raise _may_be_a_remark(whole)
            if line or not whole:
                self._note_gap(_BLANK)
        elif number < self._first_list and not phrases.SETTING.match(line):
            self._skip_title(line)
        else:
            self._read_line(line)

    def finish(self) -> list[WrittenRound]:
        if not self._moves:
            raise DudoError("the notes hold no moves: write one a line, as in 'A: two 3s'")
        if self._stated:
            raise LineError(min(self._stated.values()), "rules and faces must come before the moves that they apply to")
        self._round.last_own_line = self._line
        return [written for written in self._rounds if written.moves]

    def _read_line(self, line: str) -> None:
        turn, listed, self._listed = self._names.turn(line), self._listed, None
        if turn and listed is not None and re.fullmatch("[0-9 ,]+", turn[1]) and turn[0] not in listed:
            self._read_hands(line)
            self._listed = listed | {turn[0]}
        elif turn and self._shows_dice(turn[1]):
            self._read_hands(line)
        elif self._line in self._names.tables:
            table = self._names.tables[self._line]
            dice = {name: self._usual_dice if count is None else count for name, count in table.items()}
            self._coming_round().players = OnLine(self._line, dice)
        elif turn:
            for part in self._names.split_turns(line):
                self._read_turn(part)
        elif palifico := phrases.PALIFICO.fullmatch(line):
            self._coming_round().palifico = OnLine(self._line, not palifico["no"])
        elif phrases.ABANDONED.fullmatch(line):
            self._abandon(None)
        elif self._read_outcome(line, None):
            pass
        elif entry := phrases.ENTRY.fullmatch(line):
            self._read_entry(entry[1].lower(), entry[2])
        elif (speaker := re.match("([^:]{1,40}?) ?:", line)) and not phrases.hint_for(speaker[1]):
            self._names.who(speaker[1])
            raise DudoError(f"{speaker[1]}'s move is missing")
        else:
            raise phrases.unreadable(line)

    # Titles and headings

    def _read_heading(self, heading: phrases.Heading) -> None:
        text = heading.text
        if heading.is_remark:
            is_play = self._names.turn(text) and self._names.holds_named_play(text)
            if is_play or re.match("(?i)(rules|faces|dice) ?:", text):
                raise _may_be_a_remark(text)
            if heading.number != len(self._rounds):
                self._note_gap(_REMARK_ON_A_ROUND)
            if self._round.over and heading.number == len(self._rounds) + 1 and not heading.is_sentence:  # Markdown
                self._coming_round()
            return
        coming = self._coming_round()
        starts_with_play = self._line > self._first_list and self._names.starts_with_play(text)
        if starts_with_play or self._line in self._names.tables or phrases.SETTING.match(text):
            self._read_line(text)
            return
        if phrases.ANY_PALIFICO.search(text):
            coming.palifico = OnLine(self._line, self._names.says_palifico(text))
        self._skip_title(re.sub("(?i)no palif[ií]co", "", text))  # which is said of this round, not of the rules

    def _skip_title(self, text: str) -> None:
        if self._names.holds_play(text):
            if self._line < self._first_list:
                what = "dice come" if re.search("(?i)dice|[0-9]{2}", text) else "a move comes"
                raise DudoError(f"{what} before the players are listed on line {self._first_list}")
            raise phrases.unreadable(text)
        if each := phrases.DICE_EACH.search(text):
            self._usual_dice = phrases.read_number(each[1] or each[2])
        self._titles.append(OnLine(self._line, text))

    # Entries

    def _read_entry(self, keyword: str, text: str) -> None:
        if keyword == "dice":
            self._read_hands(hands := re.sub(r"(?i)^(?:were|shown)\b:? ?", "", text))
            self._listed = None if hands else set()
        elif keyword in ("rules", "faces"):
            if self._round.moves and not self._round.over:
                raise DudoError(f"the {keyword} cannot change in the middle of a round")
            self._stated[keyword] = self._line
            rules = phrases.read_rules(text) if keyword == "rules" else self._rules
            faces = Game((1, 1), faces=phrases.read_number(text)).faces if keyword == "faces" else self._faces
            if keyword not in self._overridden:
                self._rules, self._faces = rules, faces
        else:
            self._add_result(phrases.read_number(text) if keyword == "count" else self._names.who(text.rstrip(".!")))

    def _read_outcome(self, text: str, caller: str | None) -> bool:
        """Read text such as "there were 5, Ben loses", if all of it tells how the round ended."""
        clauses = re.split(r"(?i) ?[,;.!] ?(?:so |and )?| (?:-|so|and(?! is out)) ", text.strip(" .!"))
        results: list[int | str] = []
        out_of_turn = False
        for clause in clauses:
            name, rest = self._names.turn(clause) or (caller, clause)
            if count := phrases.COUNT.fullmatch(clause):
                results.append(self._count_in(count))
            elif name and phrases.LOSES.fullmatch(rest):
                results.append(name)
            elif name and phrases.OUT_OF_TURN.match(rest):
                out_of_turn = True
            else:
                return False
        self._round.out_of_turn |= out_of_turn
        self._add_result(*results)
        return True

    def _count_in(self, count: re.Match[str]) -> int:
        if count["face"] and self._round.ended and len(self._round.moves) > 1:
            bid = self._round.moves[-2].move
            if parse_hand(count["face"], 1, self._round.faces) != (bid.face,):
                raise DudoError(f"{quote(count[0])} counts another face than the bid, {describe_move(bid)}")
        return 0 if count["count"].lower() in ("no", "none") else phrases.read_number(count["count"])

    def _add_result(self, *results: int | str) -> None:
        """Counts, or the names of losers."""
        if not self._round.ended:
            raise DudoError("nobody has called yet, so there is no count and no loser")
        self._round.results += [OnLine(self._line, result) for result in results]
        self._round.last_own_line = self._line
        if self._line > self._round.moves[-1].line:
            self._note_gap(_OUTCOME)

    # What a player does

    def _read_turn(self, part: str) -> None:
        turn = self._names.turn(part)
        if turn is None:
            raise phrases.unreadable(part)
        name, text = turn
        if phrases.LOSES.fullmatch(text):
            self._add_result(name)
        elif phrases.LEAVES.fullmatch(text):
            self._left.append(OnLine(self._line, name))
            if self._round.moves and not self._round.over:
                self._abandon(name)
        elif self._shows_dice(text):
            self._read_hands(part)
        elif not phrases.WINS.fullmatch(text):
            self._read_move(name, text)
        elif self._names.holds_named_play(text):
            raise phrases.unreadable(part)

    def _read_move(self, name: str, text: str) -> None:
        """A move, and what may follow it: a remark in brackets, the player's dice, or how the round came out."""
        said, after = phrases.split_aside(text)
        move = self._move_in(said)
        self._add_move(name, move)
        if not after or (not move.is_bid and self._read_outcome(after, name)):
            return
        holder, dice = self._names.turn(after) or (name, after)
        if self._shows_dice(dice) and re.search("[0-9]", dice):
            self._read_hands(f"{holder} {dice}")
        elif not text.endswith(f"({after})") or re.search("[0-9:]", after):
            if stranger := re.match("([^:]{1,40}?) ?:", after):
                self._names.who(stranger[1])
            raise phrases.unreadable(after) if move.is_bid else phrases.unreadable(after, "write 'there were 4'")

    def _move_in(self, text: str) -> Move:
        if calls := phrases.CALLS.fullmatch(text):
            what, moves = calls["what"] or CALL, self._round.moves
            bidder = re.escape(moves[-1].name) if moves else "$^"
            if re.fullmatch(rf"(?i)(?:(?:dudo )?on )?{bidder}(?:'s? (?:bluff|bid)| a liar| out)?", what):
                return CALL
            if phrases.is_move(what) and not (ending := phrases.read_move(what)).is_bid:
                return ending
        if phrases.hint_for(text) and not phrases.is_move(text):
            raise phrases.unreadable(text)
        return phrases.read_move(text)

    def _add_move(self, name: str, move: Move) -> None:
        self._moves += 1
        if self._moves > _MOST_MOVES:
            raise DudoError(f"notes hold at most {_MOST_MOVES:,} moves: split them, and review each part")
        if self._round.over:
            self._rounds.append(WrittenRound())
        written = self._round
        if not written.moves:
            written.rules, written.faces, written.left = self._rules, self._faces, self._left
            for title in self._titles:
                _check_title(title, written, stated=self._overridden.union(self._stated))
            self._titles, self._left, self._stated = [], [], {}
        written.moves.append(Said(self._line, name, move))
        written.last_own_line, written.gaps = self._line, []

    # Dice

    def _shows_dice(self, text: str) -> bool:
        """Whether the text after a name gives that player's dice."""
        return bool(phrases.SHOWS.match(text)) and not (phrases.LEAVES.match(text) or phrases.LOSES.match(text))

    def _read_hands(self, text: str) -> None:
        if hands := tuple(self._names.hands(text)):
            if len(self._round.shown) == _MOST_LINES_OF_DICE:
                raise DudoError(f"a round holds at most {_MOST_LINES_OF_DICE} lines of dice")
            self._round.shown.append(OnLine(self._line, hands))
            if re.search(rf"(?i)\b(?:{phrases.SHOWED})\b", text):
                self._round.last_own_line = self._line

    def _note_gap(self, strength: int) -> None:
        self._round.gaps.append(OnLine(self._line, strength))
        self._listed = None

    # Rounds

    def _coming_round(self) -> WrittenRound:
        written, self._listed = self._round, None
        if written.over:
            written.last_own_line = self._line
            self._rounds.append(WrittenRound())
        elif written.moves:
            raise DudoError(f"a new round starts, but nobody has called the bid on line {written.moves[-1].line}")
        return self._round

    def _abandon(self, leaver: str | None) -> None:
        written = self._round
        if written.ended:
            raise DudoError("a round that was called cannot be abandoned: list the players again to correct the dice")
        if written.moves:
            written.abandoned = written.abandoned or OnLine(self._line, leaver)
            written.last_own_line = self._line
            self._note_gap(_OUTCOME)


def _check_title(title: OnLine[str], written: WrittenRound, stated: set[str]) -> None:
    """Refuse a title that may give other rules or faces than its round has, unless those are `stated` beside it."""
    for keyword, words, agreeing, example in (
        ("rules", phrases.SOME_RULES, describe_house_rules(written.rules).split(",")[:1], "pacos"),
        ("faces", phrases.SOME_FACES, [str(written.faces), spell(written.faces)], "8"),
    ):
        found = words.search(title.value)
        if found and keyword not in stated and next(filter(None, found.groups()), "").lower() not in agreeing:
            advice = f"add a line such as '{keyword}: {example}'"
            raise LineError(title.line, f"{quote(title.value)} may give the {keyword}: {advice}")
