"""The ways in which people word a line of notes."""

import re
from functools import partial
from typing import Any, NamedTuple

from dudo._errors import DudoError
from dudo._game.moves import Move
from dudo._game.notation import ENDING_WORDS, FACES, NUMBERS, any_of, parse_move, quote
from dudo._game.rules import CHOICES, PRESETS, Rules, rules_from_dict

pattern = partial(re.compile, flags=re.IGNORECASE)
NUMBER = rf"(?:[0-9]{{1,4}}|{any_of(NUMBERS)})"
_PRESET = f"(?:{any_of(PRESETS)})"
_MONTH = "(?:jan|feb)(?:r?uary)?|march|april|may|june|july|august|(?:sept?|oct|nov|dec)(?:[a-z]*ber)?"
# With a capital, these are what people call the game, under any rules.
_NOT_THE_NAME = "(?!(?-i:Perudo|PERUDO|Dudo|DUDO))"

# Whole lines.
_EMPHASIS = pattern(r"(?<![\w*])([*_`]{1,3})(?=\S)([^*_`]+)(?<=\S)\1(?![^\W_])")
_MARGIN = pattern(r"^(?:[-*>•] |[0-9]{1,4}[.)] |\[?[0-9]{1,2}(?::[0-9]{2}){1,2}(?: ?[ap]m)?\]? )+")
REMARK = pattern(r"(?:^| )(?:#|//).*")
_HEADING = pattern(rf"(?P<marks>[\W_]*)(?:round|ronda) ?#?(?:(?P<number>{NUMBER})|[0-9]+|[a-z-]+)(?P<rest>[\W_].*)?")
ENTRY = pattern(r"(players|dice|count|lost|loser|rules|faces)(?: ?[:=] ?| - | |$)(.*)")
PALIFICO = pattern(r"\W*(?P<no>not? |not a |non-?)?palif[ií]co(?: round)?\W*")
ANY_PALIFICO = pattern("palif[ií]co")
# Above the players: an entry, and not a title such as "Rules are for losers" or "Faces of 2024".
SETTING = pattern(
    rf"rules(?: ?[:=-]| (?!night|apply|again|unchanged)[\w-]+\W*$| {_PRESET}\b|.*=|$)"
    rf"|faces(?: ?[:=]|\W+{NUMBER}\W*$)|{PALIFICO.pattern}$"
)
ABANDONED = pattern(r"\W*(?:round )?(?:abandoned|void|re-?roll(?:ed)?)\W*")
COUNT = pattern(
    r"(?:(?:there (?:were|was|are|is)|(?:the )?(?:count|total|actual(?: count)?)(?: was| is| ?[:=])?|only|actually) ?"
    r"(?:only |just |exactly )?|(?=.* (?:there|showing|in all|total|on the table)\W*$))"
    rf"(?P<count>{NUMBER}|none|no)(?: (?P<face>[0-9]{{1,2}}|{any_of(FACES)})'?e?s?)?"
    r"(?: there| showing| in all| total| on the table| of them)?\W*"
)

# What follows a player's name.
LOSES = pattern(r"(?:has )?los(?:es|t)(?: (?:an?|one|[0-9]|\w+ last) dic?e)?(?:,? and is out| \(\w+ left\))?\W*")
LEAVES = pattern(
    r"(?:has |is )?(?:leaves|leaving|left|quits?|(?:goes|went|gone) home|(?:drops|dropped) out)"
    r"(?: the \w+| with \w+ dic?e)?\W*"
)
WINS = pattern(r"(?:wins|won|is out)\b.*")
SHOWED = r"had|held|show(?:s|ed)|reveal(?:s|ed)"  # at the end of a round
HOLDS = r"has|holds|holding|roll(?:s|ed)"  # at any time
DICE = r"[0-9]{3,}|[0-9](?:[ ,] ?[0-9]){2,}"  # too many numbers for a bid
SHOWS = pattern(rf"(?:{SHOWED}|{HOLDS}):? |(?:{DICE})(?:$|[,;.| ])")
CALLS = pattern(r"(?:call(?:s|ed)?|challenge[sd]?|doubt(?:s|ed)?)(?: it)?(?: (?P<what>.+?))?[.!]*")
OUT_OF_TURN = pattern(r"out of turn\W*$")
_ASIDE = pattern(r"(?<=\S) ?\(([^()]*)\)\W*$|(?:[,;.!] ?| - | and |(?<!,) (?=out of turn))(\w.*)")
_BIDS = pattern(
    r"^(?:(?:raise[sd]?|ups|open(?:s|ed)?|start(?:s|ed)?|goes|went|said)(?: it)?(?: up)?(?: to| with| on)? )"
)

# What a title or a heading may hold by mistake.
A_BID = pattern(
    rf"\b(?<!the )(?:{NUMBER}(?: ?x ?[1-9]| (?:[1-9]|{any_of(FACES)})'?e?s)|(?:{any_of(NUMBERS)}) [1-9])"
    rf"(?![\w:/-]|\.[0-9]| (?:players|dice|[ap]m|{_MONTH})\b)"
)
A_MOVE = (
    rf"(?:{any_of(ENDING_WORDS)}|called|challenged|doubts)(?: ?[^\w '-]|$)"
    rf"|(?:\[?bids?\W*)?(?:{NUMBER}|an?)(?:[ x*-]+|(?<=: \d), ?)(?:[1-9]|{any_of(FACES)})(?:'?e?s)?\b"
)
DICE_EACH = pattern(rf"\b({NUMBER}) dic?e (?:each|a player|per player)|^dice\W+({NUMBER}) each")
SOME_FACES = pattern(rf"\b({NUMBER})[ -](?:faces|faced|sides|sided)\b|\b(?:faces|sides)\W+({NUMBER})\b|\bd([0-9]+)s?\b")
SOME_RULES = pattern(
    rf"\b(?:rules?|ruleset|variant|preset|(?:game|play(?:ed|ing))(?=\W+{_NOT_THE_NAME}\w))\W+(?:is |are |was |were )?"
    rf"({_PRESET})\b"
    rf"|\b({_PRESET})\W+(?:rules|variant)|^\W*{_NOT_THE_NAME}({_PRESET})\W*$|\b(pacos|openspiel)\b"
    r"|\b(?:ones|aces|1s|sixes|6s)\b[\w' ]{0,12}\bwild|\bno(?:thing)?(?: is)? wild"
    r"|\b(?:no|with|without) (?:calza|palif)"
    rf"|\b(?:{any_of(CHOICES)}) ?=|\b(?:wild|raises|calza|palifico|rules) ?[:=]"
)

_HINTS = (
    (r"\b(?:lose|loses|lost|loser)\b", "write who lost as 'lost: NAME'"),
    (r"\b(?:leav|left|quit|join|home)", "write 'NAME leaves', or list the players again"),
    (r"\b(?:count|total|there)\b", "write the count as 'count: 4'"),
    (rf"\b(?:dice|hands?|reveal|{SHOWED}|{HOLDS})\b|{DICE}", "write the dice as in 'dice: A 13356, B 22456'"),
    (r"palif", "write 'palifico' or 'not palifico' on a line of its own"),
    (
        rf"\b(?:rules|wild|faces|sided|{any_of(PRESETS.keys() - ENDING_WORDS.keys())})\b",
        "write rules as 'rules: pacos'",
    ),
)


class Heading(NamedTuple):
    """A line such as "Round 2 - the comeback"."""

    number: int  # 0 if it cannot be read
    is_sentence: bool  # whether words go on from the number with no stop
    text: str  # what follows the number, without any remark
    is_remark: bool  # "# Round 2" is a heading, but "# Round 2 was fun" is a remark


def read_heading(line: str) -> Heading | None:
    """The heading that a line is, if it is one."""
    if not (found := _HEADING.fullmatch(line)) or ABANDONED.fullmatch(line):
        return None
    rest = REMARK.sub("", found["rest"] or "")
    text = re.sub(r"^[\W_]+|[ =*#_~-]+$", "", rest)
    text = text.rstrip(")]") if rest.lstrip().startswith(("(", "[")) else text
    after_mark = re.search("#|//", found["marks"]) and not found["marks"].startswith("##")
    is_bare = found["number"] and (not text or (PALIFICO.fullmatch(text) and "?" not in text))
    number = read_number(found["number"]) if found["number"] else 0
    return Heading(number, bool(re.match(r" \w", rest)), text, bool(after_mark and not is_bare))


def undecorated(line: str) -> str:
    """The line without extra spaces, bold or italic marks, and a bullet, number or time at its start."""
    return _MARGIN.sub("", _EMPHASIS.sub(r"\2", " ".join(line.split())))


def hint_for(text: str) -> str | None:
    """How to write the kind of line that this seems to be, unless that is a move."""
    return next((hint for words, hint in _HINTS if re.search(words, text, re.IGNORECASE)), None)


def unreadable(text: str, hint: str = "write a move as 'NAME: two 3s'") -> DudoError:
    return DudoError(f"cannot read {quote(text)}: {hint_for(text) or hint}. A remark starts with #")


def split_aside(text: str) -> tuple[str, str]:
    """A move, and what follows it in brackets or after a stop."""
    aside = _ASIDE.search(text)
    if aside is None or (aside[1] is None and is_move(text)):
        return text, ""
    return text[: aside.start()], aside[1] or aside[2] or ""


def read_move(text: str) -> Move:
    """A move, perhaps after a verb, as in "raises to four 5s"."""
    return parse_move(_BIDS.sub("", text))


def is_move(text: str) -> bool:
    try:
        read_move(text)
    except DudoError:
        return False
    return True


def read_number(text: str) -> int:
    word = text.lower().rstrip(".")
    if not re.fullmatch(NUMBER, word):
        raise DudoError(f"expected a whole number, not {quote(text)}")
    return NUMBERS[word] if word in NUMBERS else int(word)


def read_rules(text: str) -> Rules:
    """A preset and changed fields, as in ``perudo, least_opening=2``. Never a path: notes may come from anyone."""
    fields: dict[str, Any] = {}
    for part in re.split(r"[,; ]+", re.sub(" ?= ?", "=", text.lower().rstrip(".").removesuffix(" rules"))):
        name, _, value = part.replace('"', "").rpartition("=")
        if not name and "preset" in fields:
            raise DudoError(f"cannot read the rules {quote(text)}: write them as in 'rules: perudo, least_opening=2'")
        number = int(value) if re.fullmatch("[0-9]{1,10}", value) else value
        fields[name or "preset"] = {"true": True, "false": False}.get(value, number)
    return rules_from_dict(fields)
