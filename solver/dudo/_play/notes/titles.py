"""Titles and headings, which are skipped only if they say nothing of the game."""

from __future__ import annotations

import re
from typing import NamedTuple

from dudo._game.notation import quote
from dudo._game.words import spell
from dudo._game.write_notes import describe_house_rules
from dudo._play.notes.names import Names
from dudo._play.notes.phrases import HEADING, PALIFICO, REMARK, SOME_FACES, SOME_RULES, unreadable
from dudo._play.notes.written import LineError, OnLine, WrittenRound


class Heading(NamedTuple):
    """A line such as "Round 2 - the comeback"."""

    whole: str
    text: str  # what follows the round's number, without any remark
    is_remark: bool  # "# Round 2" is a heading, but "# Round 2 was fun" is a remark

    def says_palifico(self, names: Names) -> bool | None:
        """Whether the round is said to be palifico or not to be, if either is said."""
        for clause in re.split(r"[,;:.!()\[\]]| - ", self.text):
            if re.search("(?i)palif[ií]co", clause):
                bare = re.sub(rf"(?i)^ ?{names.any}(?:'s| is| goes)? | (?:for )?{names.any} ?$", "", clause)
                if "?" in clause or not (said := PALIFICO.fullmatch(bare)):
                    raise unreadable(self.text)
                return not said["no"]
        return None


def read_heading(line: str) -> Heading | None:
    """The heading that a line is, if it is one."""
    if not (found := HEADING.fullmatch(line)):
        return None
    rest = REMARK.sub("", found["rest"] or "")
    text = re.sub(r"^[\W_]+|[ =*#_~-]+$", "", rest)
    text = text.rstrip(")]") if rest.lstrip().startswith(("(", "[")) else text
    after_mark = re.search("#|//", found["marks"]) and not found["marks"].startswith("##")
    is_bare = found["number"] and (not text or (PALIFICO.fullmatch(text) and "?" not in text))
    return Heading(line, text, bool(after_mark and not is_bare))


def check_title(title: OnLine[str], written: WrittenRound, stated: set[str]) -> None:
    """Refuse a title that may give other rules or faces than its round has, unless those are `stated` beside it."""
    rules, faces = SOME_RULES.search(title.value), SOME_FACES.search(title.value)
    if rules and "rules" not in stated and _first(rules).lower() != describe_house_rules(written.rules).split(",")[0]:
        raise LineError(title.line, f"{quote(title.value)} may give the rules: add a line such as 'rules: pacos'")
    if faces and "faces" not in stated and _first(faces).lower() not in (str(written.faces), spell(written.faces)):
        raise LineError(title.line, f"{quote(title.value)} may give the faces: add a line such as 'faces: 8'")


def _first(found: re.Match[str]) -> str:
    return next(filter(None, found.groups()), "")
