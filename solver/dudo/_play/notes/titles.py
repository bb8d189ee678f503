"""Titles and headings, which are skipped only if they say nothing of the game."""

from __future__ import annotations

import re
from typing import NamedTuple

from dudo._game.notation import quote
from dudo._game.words import spell
from dudo._game.write_notes import describe_house_rules
from dudo._play.notes import phrases
from dudo._play.notes.names import Names
from dudo._play.notes.written import LineError, OnLine, WrittenRound


class Heading(NamedTuple):
    """A line such as "Round 2 - the comeback"."""

    number: int  # 0 if it cannot be read
    is_sentence: bool  # whether words go on from the number with no stop
    text: str  # what follows the number, without any remark
    is_remark: bool  # "# Round 2" is a heading, but "# Round 2 was fun" is a remark


def read_heading(line: str) -> Heading | None:
    """The heading that a line is, if it is one."""
    if not (found := phrases.HEADING.fullmatch(line)) or phrases.ABANDONED.fullmatch(line):
        return None
    rest = phrases.REMARK.sub("", found["rest"] or "")
    text = re.sub(r"^[\W_]+|[ =*#_~-]+$", "", rest)
    text = text.rstrip(")]") if rest.lstrip().startswith(("(", "[")) else text
    after_mark = re.search("#|//", found["marks"]) and not found["marks"].startswith("##")
    is_bare = found["number"] and (not text or (phrases.PALIFICO.fullmatch(text) and "?" not in text))
    number = phrases.read_number(found["number"]) if found["number"] else 0
    return Heading(number, bool(re.match(r" \w", rest)), text, bool(after_mark and not is_bare))


def says_palifico(text: str, names: Names) -> bool | None:
    """Whether a heading that speaks of palifico says that its round is one. None if that is not plain."""
    clause = next(clause for clause in re.split(r"[,;:.!()\[\]]| - ", text) if phrases.ANY_PALIFICO.search(clause))
    said = phrases.PALIFICO.fullmatch(
        re.sub(rf"(?i)^ ?{names.any}(?:'s| is| goes)? | (?:for )?{names.any} ?$", "", clause)
    )
    return not said["no"] if said and "?" not in clause else None


def starts_with_play(text: str, names: Names) -> bool:
    """Whether the text starts with a move, with dice or with a player who leaves."""
    turn = names.turn(re.sub(r"(?i)^dice\W+", "", text))
    if turn is None or re.match(r"[0-9](?: dic?e)?(?:$|[,;])", turn[1]):  # as in "Ana: 4, Ben: 5"
        return False
    spoken = re.match(rf"(?i){names.any} ?:", text) or phrases.LEAVES.fullmatch(turn[1]) or phrases.A_BID.search(text)
    return bool(spoken) or names.holds_play(text) or phrases.is_move(turn[1])


def holds_play(text: str, names: Names) -> bool:
    """Whether there is a move or a hand anywhere in the text."""
    unnamed = phrases.A_BID.search(text) or re.match(r"(?i)dice ?: ?(?:[^\W\d].*|.*[0-9])[0-9]$", text)
    return bool(unnamed) or names.holds_play(text) or starts_with_play(text, names)


def check_title(title: OnLine[str], written: WrittenRound, stated: set[str]) -> None:
    """Refuse a title that may give other rules or faces than its round has, unless those are `stated` beside it."""
    for keyword, words, agreeing, example in (
        ("rules", phrases.SOME_RULES, describe_house_rules(written.rules).split(",")[:1], "pacos"),
        ("faces", phrases.SOME_FACES, [str(written.faces), spell(written.faces)], "8"),
    ):
        found = words.search(title.value)
        if found and keyword not in stated and next(filter(None, found.groups()), "").lower() not in agreeing:
            advice = f"add a line such as '{keyword}: {example}'"
            raise LineError(title.line, f"{quote(title.value)} may give the {keyword}: {advice}")
