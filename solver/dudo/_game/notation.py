"""Moves, hands and dice counts, read as people type them: in English, Spanish or Chinese."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from numbers import Integral, Real

from dudo._errors import DudoError
from dudo._game.moves import CALL, EXACT, Move

History = str | Iterable[str]
Hand = str | int | Iterable[int]

_UNITS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty"]
_TEENS = ["eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
_SMALL = ["zero", *_UNITS, "ten", *_TEENS]
_SPANISH = ["uno", "dos", "tres", "cuatro", "cinco", "seis", "siete", "ocho", "nueve", "diez", "once", "doce", "trece"]
_SPANISH += ["catorce", "quince", "dieciseis", "diecisiete", "dieciocho", "diecinueve", "veinte"]
_CHINESE = {digit: n for n, digit in enumerate("一二三四五六七八九", 1)} | {"两": 2, "兩": 2, "幺": 1}
_NICKNAMES = ["ace paco as", "deuce tonto", "trey tren", "cuadra", "quina", "sexta sena cena"]  # by face

_ARTICLES = ("a", "an", "un", "una")
NUMBERS = {word: n for n, word in enumerate(_SMALL)} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}
NUMBERS |= {word: n for n, word in enumerate(_SPANISH, 1)}
FACES = {word: n for word, n in NUMBERS.items() if n <= 20} | {"twentie": 20}
FACES |= {word: face for face, words in enumerate(_NICKNAMES, 1) for word in words.split()}
_CALLS = ["call", "calls", "dudo", "liar", "lie", "bluff", "challenge", "challenges", "开", "開"]
ENDING_WORDS = dict.fromkeys(_CALLS, CALL) | dict.fromkeys(["exact", "calza", "calzo", "spot on", "spot-on"], EXACT)

_PUNCTUATION = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc\u00b4`", "'")
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\u00d7个個", "x")
    | {"\ufeff": " ", "\u3001": ",", "\u3002": "."}
)
_CHINESE_NUMBER = re.compile("(?:([{0}])?(十))?([{0}])?".format("".join(_CHINESE)))


def any_of(words: Iterable[str]) -> str:
    """A pattern that matches the longest of `words` that it can."""
    return "|".join(sorted(words, key=len, reverse=True))


_COMPOUND = rf"(?:{any_of(_TENS)})[ -](?:{any_of(_UNITS)})"
_QUANTITY = rf"(?P<quantity>[0-9]{{1,4}}|{_COMPOUND}|{any_of([*NUMBERS, *_ARTICLES])})"
_FACE = rf"(?P<face>[0-9]{{1,4}}|{any_of(FACES)})(?P<plural>'?e?s)?(?![\w'-])"
_MOVE = re.compile(
    rf"(?P<ending>{any_of(ENDING_WORDS)})(?![\w':-])"
    rf"|(?P<tag>bids?\b[]: ]*)?{_QUANTITY}(?: ?[x*-] ?| |(?(tag), ?|(?!))){_FACE}(?! ?[x*] ?[0-9])"
)
_BETWEEN_MOVES = re.compile(r"(?:[ ,;.!>\u00a1\u2192\"\[\]()]|->|(?:then|and|y|i|says?)\b(?!:))*")
# A name of one or two words. It cannot start like a bid, so that a misspelt bid is never taken for one.
_SPEAKER = re.compile(rf"(?!(?:{any_of(NUMBERS)}) )([^\W\d][\w'-]*(?: [\w'-]+)?) ?:")
_SOME_DICE = re.compile(
    rf"(?:(?P<pair>(?:(?:a|one|un) )?(?:pair of|par de) )|{_QUANTITY}(?P<joint> ?[x*] ?| ))?{_FACE}"
)
_BETWEEN_DICE = re.compile(r"(?:[ ,;&+()\[\]]|(?:and|y)\b|\.$)*")
_LONGEST_HAND = 1000  # characters


def parse_move(move: str) -> Move:
    """Read one move: ``2x4``, ``2-4``, ``2 4s``, ``two fours``, ``3 aces``, ``call``, ``dudo``, ``calza`` and so on."""
    if isinstance(move, Move):
        return move
    if not isinstance(move, str):
        raise DudoError(f"a move is text such as '2x4' or 'call', not {quote(move)}")
    moves = list(_read_moves(move))
    if len(moves) != 1:
        raise DudoError(f"expected one move, such as '2x4' or 'call', but {quote(move)} holds {len(moves)}")
    return moves[0]


def parse_history(history: History) -> tuple[Move, ...]:
    """Read moves from one text or from a list of them. Whether they are legal is the game's question."""
    if isinstance(history, str):
        return tuple(_read_moves(history))
    if not isinstance(history, Iterable):
        raise DudoError(f"a history is a list of bids or text such as '1x4 2x3', not {quote(history)}")
    return tuple(parse_move(move) for move in history)


def parse_hand(hand: Hand, size: int | None = None, faces: int = 6) -> tuple[int, ...]:
    """Read a hand (``13356``, ``1 3 3 5 6``, ``AA335``, ``two 3s and a 5`` or a sequence) as a sorted tuple.

    `size` and `faces` only decide between readings. The game checks the result against a seat.
    """
    if is_whole(hand):
        hand = str(int(hand))  # type: ignore[arg-type]
    if not isinstance(hand, str):
        return tuple(sorted(_whole_numbers(hand, "a hand is a list of faces, such as (1, 3, 3)")))
    text = _normalise(hand)
    words = re.findall(r"[^ ,;()\[\]]+", text)
    if len(words) == 1 and re.fullmatch("[0-9]{2,120}", words[0]):
        return _split_digits(words[0], size, faces)
    if len(words) == 1 and re.fullmatch("[1-9a]{2,120}", words[0]) and faces < 10:
        words = list(words[0])
    if all(word in FACES or re.fullmatch("[0-9]{1,4}|a", word) for word in words):
        return _one_word_each(text, words, size)
    if len(text) <= _LONGEST_HAND and (dice := _read_phrases(text)):
        return dice
    advice = "write its faces, as in 13356 or 1,3,3,5,6"
    if len(text) <= _LONGEST_HAND and _read_phrases(_respell(text)):
        advice = f"did you mean {quote(_respell(text))}?"
    raise DudoError(f"cannot read the hand {quote(hand)}: {advice}")


def parse_dice(dice: str | Iterable[int]) -> tuple[int, ...]:
    """Read the number of dice at each seat: ``5v5``, ``5,5``, ``5 vs 4`` or a sequence."""
    if not isinstance(dice, str):
        return _whole_numbers(dice, "dice is a whole number for each seat, such as (5, 5)")
    text = _normalise(dice).strip("()[] ")
    if product := re.fullmatch(r"([0-9]{1,4}) ?[x*] ?([0-9]{1,4})", text):
        a, b = product.groups()
        raise DudoError(
            f"the dice {quote(dice)} could mean {a} against {b}, or {a} players with {b} each: "
            "give one count a seat, as in 5,5 or 5,5,5"
        )
    words = re.sub(r"versus|vs?\.?|[,;]", " ", text).split()
    if not all(re.fullmatch("-?[0-9]{1,9}", word) for word in words):
        raise DudoError(f"cannot read the dice {quote(dice)}: give one count a seat, as in 5,5 or 5v5")
    return tuple(int(word) for word in words)


def describe_move(move: str) -> str:
    """Say a move aloud: ``2x4`` is "two 4s"."""
    move = parse_move(move)
    if not move.is_bid:
        return str(move)
    return f"{spell(move.quantity)} {move.face}{'s' if move.quantity > 1 else ''}"


def spell(number: int) -> str:
    """A number in English words, as far as a table can go."""
    if number < len(_SMALL):
        return _SMALL[number]
    tens, units = divmod(number, 10)
    if tens - 2 >= len(_TENS):
        return str(number)
    return _TENS[tens - 2] + (f"-{_SMALL[units]}" if units else "")


def describe_dice(count: int) -> str:
    """Count dice in words: "1 die", "5 dice"."""
    return "1 die" if count == 1 else f"{count} dice"


def quote(value: object) -> str:
    """A user's value as it appears in a message: on one line, and cut short."""
    text = " ".join(repr(value).split())
    return text if len(text) <= 60 else text[:57] + "..."


def is_whole(value: object) -> bool:
    """Whether a value is a whole number. 2.0 is, since JSON writers and spreadsheets give it for 2."""
    if isinstance(value, Integral):
        return not isinstance(value, bool)
    return isinstance(value, Real) and float(value).is_integer()


def _read_moves(text: str) -> Iterator[Move]:
    rest = _normalise(text)
    position, last_speaker = 0, None
    while (position := _skip(_BETWEEN_MOVES, rest, position)) < len(rest):
        if not _MOVE.match(rest, position) and (speaker := _SPEAKER.match(rest, position)):
            if speaker[1] == last_speaker:
                raise DudoError(f"{quote(speaker[1])} moves twice in a row: give every player's bids, in order")
            position, last_speaker = _skip(_BETWEEN_MOVES, rest, speaker.end()), speaker[1]
        else:
            last_speaker = None
        found = _MOVE.match(rest, position)
        if found is None:
            raise DudoError(_why_unreadable(rest[position:] or rest))
        yield ENDING_WORDS[found["ending"]] if found["ending"] else _bid_from(found)
        position = found.end()


def _skip(filler: re.Pattern[str], text: str, position: int) -> int:
    found = filler.match(text, position)
    return found.end() if found else position


def _number(text: str) -> int:
    """A quantity or a face that a pattern has matched. An article is 1, and so is "a" for an ace."""
    return sum(int(word) if word.isdigit() else (NUMBERS | FACES).get(word, 1) for word in re.split("[ -]", text))


def _bid_from(found: re.Match[str]) -> Move:
    quantity, face = _number(found["quantity"]), _number(found["face"])
    if re.fullmatch(_COMPOUND, found[0]):
        raise DudoError(
            f"{quote(found[0])} could mean the bid {quantity}x{face}, or {quantity + face} of a face that is not "
            f"given: write the bid in the form {quantity}x{face}"
        )
    if quantity < 1 or face < 1:
        raise DudoError(f"{quote(found[0])} is no bid: quantities and faces start at 1")
    return Move(quantity, face)


def _why_unreadable(rest: str) -> str:
    if number := re.match(r"([0-9]+)(?:'?s)?(?=$|[,;]| [0-9])", rest):
        digits = number[1]
        if len(digits) == 2 and "0" not in digits:
            bid = Move(int(digits[0]), int(digits[1]))
            return f"{quote(number[0])} could mean {describe_move(bid)} or the number {digits}: write the bid as {bid}"
        return f"{quote(number[0])} could mean a quantity or a face: a bid needs both, as in 2x4 or 'two 4s'"
    if wild := re.match(r"\w+ (?:star|wild|joker)'?s?\b", rest):
        return f"the face in {quote(wild[0])} depends on the rules: give its number, as in 2x1 or 2x6"
    advice = "write a bid as 2x4 or 'two 4s', or say call"
    if near := _MOVE.match(_respell(rest[:60])):
        advice = f"did you mean {quote(near[0])}?"
    return f"cannot read {quote(rest)} as a move: {advice}"


def _one_word_each(text: str, words: list[str], size: int | None) -> tuple[int, ...]:
    """A hand of single faces, in which "a" is an ace. In "a 3, a 5" it may be an article, if the size says so."""
    with_aces = tuple(sorted(map(_number, words)))
    if " " not in text or set(words[::2]) != {"a"} or "a" in words[1::2] or len(words) % 2 or size == len(words):
        return with_aces
    with_articles = tuple(sorted(map(_number, words[1::2])))
    if size is None:
        raise _two_hands(text, with_articles, with_aces)
    return with_articles


def _read_phrases(text: str) -> tuple[int, ...]:
    """The dice in text such as "two 3s, a 5 and a pair of aces", or none if it is not such text."""
    dice: list[int] = []
    position = 0
    while (position := _skip(_BETWEEN_DICE, text, position)) < len(text):
        if not (found := _SOME_DICE.match(text, position)):
            return ()
        face, count = _number(found["face"]), 2 if found["pair"] else _number(found["quantity"] or "1")
        position = found.end()
        if found["joint"] == " " and not found["plural"] and found["quantity"].isdigit():
            face, count, position = count, 1, found.end("quantity")  # as in "two aces and 3 3 5"
        elif found["joint"] == " " and not found["plural"] and count > 1:
            raise _two_hands(found[0], (face,) * count, (count, face))
        elif found["plural"] and not (found["pair"] or found["quantity"]):
            return ()
        dice += [face] * count
    return tuple(sorted(dice))


def _two_hands(text: str, first: Iterable[int], second: Iterable[int]) -> DudoError:
    readings = " or ".join(",".join(map(str, hand)) for hand in (first, second))
    return DudoError(f"the hand {quote(text)} could mean {readings}: give each die's face, with commas between them")


def _split_digits(digits: str, size: int | None, faces: int) -> tuple[int, ...]:
    one_each = tuple(sorted(map(int, digits)))
    if faces < 10:
        return one_each
    # Two readings prove an ambiguity, so each prefix keeps no more than two of each length.
    readings: list[dict[int, set[tuple[int, ...]]]] = [{} for _ in range(len(digits) + 1)]
    readings[0][0] = {()}
    for start in range(len(digits)):
        for end in range(start + 1, min(start + 2, len(digits)) + 1):
            face = int(digits[start:end])
            if digits[start] == "0" or face > faces:
                continue
            for length, hands in readings[start].items():
                longer = readings[end].setdefault(length + 1, set())
                longer.update(tuple(sorted((*hand, face))) for hand in islice(hands, 2))
    whole = sorted(hand for length, hands in readings[-1].items() if size in (None, length) for hand in hands)
    if len(whole) > 1:
        raise _two_hands(digits, *whole[:2])
    return whole[0] if whole else one_each


def _whole_numbers(values: object, expected: str) -> tuple[int, ...]:
    if isinstance(values, Iterable) and not isinstance(values, bytes):
        items = list(values)
        if all(map(is_whole, items)):
            return tuple(int(item) for item in items)
    raise DudoError(f"{expected}, not {quote(values)}")


def _normalise(text: str) -> str:
    """Typed text in lower case, with single spaces, plain punctuation, and digits for Chinese numbers."""
    text = unicodedata.normalize("NFKC", text.translate(_PUNCTUATION)).translate(_PUNCTUATION).lower()
    return " ".join(_CHINESE_NUMBER.sub(_in_digits, text).replace("dieciséis", "dieciseis").split())


def _respell(text: str) -> str:
    """Normalised text with each unknown word replaced by the nearest known one, if any is near."""
    plurals = [word + ("es" if word[-1] in "snx" else "s") for word, face in FACES.items() if 1 <= face <= 6]
    known = [*plurals, *NUMBERS, *FACES, *ENDING_WORDS, *_ARTICLES, "and", "pair"]

    def nearest(word: re.Match[str]) -> str:
        return next(iter(difflib.get_close_matches(word[0], known, 1, 0.7)), word[0])

    return re.sub("[a-z]{3,}", nearest, text)


def _in_digits(number: re.Match[str]) -> str:
    tens, ten, units = number.groups()
    return number[0] and str(10 * _CHINESE.get(tens, 1) * bool(ten) + _CHINESE.get(units, 0))
