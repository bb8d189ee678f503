"""The players' names: how a list of players is read, and where a line names one of them."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from dudo._errors import DudoError
from dudo._game.game import MOST_SEATS
from dudo._game.notation import any_of, quote
from dudo._game.round import CONTROLS
from dudo._play.notes import phrases
from dudo._play.notes.phrases import A_MOVE, ENTRY, HOLDS, NUMBER, SHOWED, is_move, pattern, read_number, unreadable
from dudo._play.notes.written import on_line

MOST_NAMES = 100
_SEAT = pattern(rf"(?P<name>.+?)(?:(?P<joint> ?[:=(] ?| - | )(?P<dice>{NUMBER})(?P<unit> dice| die)?\)?)?")
_BETWEEN_SEATS = r"[,;|](?: and )?| and | vs?\.? "
_AFTER_NAME = r"(?: ?: ?| - | )"
_A_HAND = r"[1-6](?: ?[1-6])+\b"
_QUOTED = re.compile(r'(?<![^\s,;:|])"((?:[^"\r\n]|""){1,500}+)"')
_FIRST_MASK = 0x12000  # Cuneiform: to a pattern these are letters, and nobody's notes hold them.


def mask_quoted_names(text: str) -> tuple[str, dict[int, str]]:
    """The text with one letter for each name that is listed in double quotes, and the `str.translate` table back."""
    lists = "\n".join(line for line in text.splitlines() if re.match(r"(?i)\W*players\b", line))
    names = [name for name in dict.fromkeys(_QUOTED.findall(lists)) if name.strip() and not CONTROLS.search(name)]
    masks = {name: chr(_FIRST_MASK + number) for number, name in enumerate(names[: MOST_NAMES + 1])}
    masked = _QUOTED.sub(lambda found: masks.get(found[1], found[0]), text)
    return masked, {ord(mask): name.replace('""', '"') for name, mask in masks.items()}


class Names:
    """Everyone in the `lists` of players, which are by line. The `other_lines` tell a name from a number of dice.

    Attributes:
        spelt: Each name as it was first spelt, by its case-folded form.
        tables: By line, each listed name's dice, or None where they are not given.
    """

    def __init__(self, lists: dict[int, str], other_lines: list[str]) -> None:
        self.spelt: dict[str, str] = {}
        self.tables: dict[int, dict[str, int | None]] = {}
        self._text = "\n".join(other_lines)
        for line, text in lists.items():
            with on_line(line):
                self.tables[line] = self._read_list(text)
        self._any = name = f"(?:{any_of(map(re.escape, self.spelt.values()))})"
        self._turn = pattern(rf"({name}){_AFTER_NAME}(.+)")
        self._turn_start = pattern(rf"(?:^|(?:[,;.!] ?|,? (?:and|then) | (?={name} ?:))(?![^()]*\)))({name})(?=[ :])")
        self._with_play = pattern(
            rf"(?<!\w){name}(?:{_AFTER_NAME}(?:{A_MOVE})|[ :=]+(?:(?:{SHOWED}|{HOLDS}) )?{_A_HAND})"
        )
        # Without a comma or a colon, a lone "a" after a die is an ace or an article, and not the player A.
        self._next_hand = pattern(
            rf" ?[,;|] ?(?={name}[ :=])| (?={name} ?:)|(?<=[0-9])(?: and)? (?={name} (?:[0-9]{{2}}|{SHOWED}|{HOLDS}))"
        )
        self._hand = pattern(rf"({name})(?: ?[:=] ?| - | |$)(?:(?:{SHOWED}|{HOLDS}):? )?(.*)")

    def who(self, typed: str) -> str:
        """The player of that name, in any letter case."""
        if (name := self.spelt.get(typed.casefold())) is None:
            near = difflib.get_close_matches(typed.casefold(), self.spelt, 1)
            listed = ", ".join(self.spelt.values())
            hint = f"did you mean {self.spelt[near[0]]}?" if near else f"the players are {listed}"
            raise DudoError(f"unknown name {quote(typed)}: {hint}")
        return name

    def turn(self, text: str) -> tuple[str, str] | None:
        """The player whom the text starts with, and the rest of it."""
        found = self._turn.fullmatch(text)
        return (self.who(found[1]), found[2]) if found else None

    def split_turns(self, text: str) -> list[str]:
        """The text in parts, each from a name on. Brackets are kept whole."""
        starts = [(found.start(), found.start(1)) for found in self._turn_start.finditer(text) if found.start()]
        return [text[start:end] for (_, start), (end, _) in pairwise([(0, 0), *starts, (len(text), 0)])]

    def holds_named_play(self, text: str) -> bool:
        """Whether a name is followed by a move or by dice anywhere in the text."""
        return bool(self._with_play.search(text))

    def starts_with_play(self, text: str) -> bool:
        """Whether the text starts with a move, with dice or with a player who leaves."""
        turn = self.turn(re.sub(r"(?i)^dice\W+", "", text))
        if turn is None or re.match(r"[0-9](?: dic?e)?(?:$|[,;])", turn[1]):  # as in "Ana: 4, Ben: 5"
            return False
        spoken = (
            re.match(rf"(?i){self._any} ?:", text) or phrases.LEAVES.fullmatch(turn[1]) or phrases.A_BID.search(text)
        )
        return bool(spoken) or self.holds_named_play(text) or is_move(turn[1])

    def holds_play(self, text: str) -> bool:
        """Whether there is a move or a hand anywhere in the text, with or without a name."""
        unnamed = phrases.A_BID.search(text) or re.match(r"(?i)dice ?: ?(?:[^\W\d].*|.*[0-9])[0-9]$", text)
        return bool(unnamed) or self.holds_named_play(text) or self.starts_with_play(text)

    def says_palifico(self, text: str) -> bool | None:
        """Whether a heading that speaks of palifico says that its round is one. None if that is not plain."""
        clause = next(clause for clause in re.split(r"[,;:.!()\[\]]| - ", text) if phrases.ANY_PALIFICO.search(clause))
        without_name = re.sub(rf"(?i)^ ?{self._any}(?:'s| is| goes)? | (?:for )?{self._any} ?$", "", clause)
        said = phrases.PALIFICO.fullmatch(without_name)
        return not said["no"] if said and "?" not in clause else None

    def hands(self, text: str) -> Iterator[tuple[str, str]]:
        """Each name with its dice. A comma may part two players or two dice, so the names divide the text."""
        for part in self._next_hand.split(text) if re.search(r"\w", text) else ():
            shown = self._hand.fullmatch(part)
            stranger = re.search(r"(?:^|[,;|] ?)([^\W\d]+):? [0-9]{2}", shown[2] if shown else part)
            if stranger or shown is None:
                self.who(stranger[1] if stranger else re.split("[ :=]", part)[0])
                raise unreadable(f"dice: {part}")
            if not re.fullmatch(r"\W*|unknown|not shown|hidden", shown[2], re.IGNORECASE):
                yield self.who(shown[1]), shown[2].rstrip(".")

    def _read_list(self, text: str) -> dict[str, int | None]:
        separator = _BETWEEN_SEATS if re.search(_BETWEEN_SEATS, text) else r"(?<=[0-9)]) (?=\w)"
        seats = [seat for part in re.split(separator, text.rstrip(".")) if (seat := _SEAT.fullmatch(part.strip()))]
        if not 2 <= len(seats) <= MOST_SEATS:
            raise DudoError(f"list 2 to {MOST_SEATS} players with their dice, as in 'players: A 5, B 5, C 5'")
        repeats = Counter(seat["name"].casefold() for seat in seats)
        only_number = sum(seat["dice"] is not None for seat in seats) == 1
        table: dict[str, int | None] = {}
        for seat in seats:
            whole = self._number_is_in_name(seat, repeats[seat["name"].casefold()] > 1, only_number)
            name = self._add(seat[0] if whole else seat["name"])
            if name in table:
                raise DudoError(f"two players are called {quote(name)}: give each a name, and then their dice")
            table[name] = None if whole or seat["dice"] is None else read_number(seat["dice"])
        return table

    def _number_is_in_name(self, seat: re.Match[str], repeated: bool, only_number: bool) -> bool:
        """Whether "Player 1" or "Jack Seven" is a whole name, rather than a name and a number of dice."""
        if seat["joint"] != " " or seat["unit"]:
            return False
        whole, short = seat[0], seat["name"]
        if whole.casefold() in self.spelt or (short.casefold() in self.spelt and not repeated):
            return whole.casefold() in self.spelt
        if self._moves(whole):
            return True
        return (repeated or (only_number and seat["dice"].istitle())) and not self._moves(short)

    def _moves(self, name: str) -> bool:
        """Whether a line has this name before a colon, or before a move that is more than bare numbers."""
        found = pattern(rf"(?<!\w){re.escape(name)}(?:( ?:)| (?=([^,;\n]{{1,40}})))").findall(self._text)
        return any(colon or (re.search(r"[^\d ]", rest) and is_move(rest)) for colon, rest in found)

    def _add(self, name: str) -> str:
        if ENTRY.fullmatch(name) or re.search(r"[:=\x00-\x1f\x7f-\x9f]", name):
            raise DudoError(f"{quote(name)} cannot be a name: list the players as in 'players: A 5, B 5, C 5'")
        name = self.spelt.setdefault(name.casefold(), name)
        if len(self.spelt) > MOST_NAMES:
            raise DudoError(f"notes name at most {MOST_NAMES} players: split them, and review each part")
        return name
