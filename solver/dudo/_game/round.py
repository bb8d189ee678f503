"""A round that was played: how it settles, and how it is written as notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from unicodedata import is_normalized

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, hand_index, move_id, trace
from dudo._game.moves import ENDINGS, EXACT, Move
from dudo._game.notation import Hand, describe_dice, describe_move, parse_hand
from dudo._game.odds import count_dice
from dudo._game.position import Position, has_palifico
from dudo._game.rules import describe_house_rules

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")  # which no name may hold
# Any other name is written in double quotes, since it could be read as something else.
_PLAIN_NAME = re.compile(r"[^\W\d_]{1,30}(?:[ '-][^\W\d_]{1,30}){0,3}(?: [0-9]{1,2})?")
_KEYWORD = re.compile(r"(?i)\b(?:players|dice?|were|shown|count|lost|loser|rules|faces|round|ronda|palif.co|and|vs?)\b")


@dataclass(frozen=True)
class Round:
    """A round that was played. Its tuples go by seat, so they start with the opener.

    Attributes:
        game: The round's dice and rules.
        names: The players.
        history: The bids, and then the call or exact unless the round was broken off.
        hands: Each player's dice, or None where they are not known.
        caller: The seat that made the call or exact.
        count: How many dice counted for the last bid, if that is known.
        changes: The dice that each player won (+) or lost (-), if that is known.
    """

    game: Game
    names: tuple[str, ...]
    history: tuple[Move, ...]
    hands: tuple[tuple[int, ...] | None, ...]
    caller: int | None = None
    count: int | None = field(default=None, compare=False)
    changes: tuple[int, ...] | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not self.ended or self.caller is None:
            object.__setattr__(self, "caller", (len(self.history) - 1) % self.game.seats if self.ended else None)

    @property
    def ended(self) -> bool:
        """Whether it came to a call or an exact."""
        return bool(self.history) and self.history[-1] in ENDINGS

    @property
    def out_of_turn(self) -> bool:
        """Whether the call or exact came from another player than the next."""
        return self.ended and self.caller != (len(self.history) - 1) % self.game.seats

    def seat_of(self, turn: int) -> int:
        """The seat that made ``history[turn]``."""
        return self.caller if self.caller is not None and turn == len(self.history) - 1 else turn % self.game.seats


def moves_in_turn(played: Round) -> tuple[Move, ...]:
    """The moves that advice can judge: all but a call or exact out of turn."""
    return played.history[:-1] if played.out_of_turn else played.history


def hand_of(game: Game, seat: int, name: str, typed: Hand) -> tuple[int, ...]:
    """A named player's hand as a sorted tuple, after checking that their seat can hold it."""
    hand = parse_hand(typed, game.dice[seat], game.faces)
    if len(hand) != game.dice[seat]:
        raise DudoError(f"{name} shows {describe_dice(len(hand))}, but holds {describe_dice(game.dice[seat])}")
    return game.hands(seat)[hand_index(game, seat, hand)]


def check_round(played: Round) -> None:
    """Refuse an illegal move. Anyone but the bidder may end the round out of turn."""
    game, bidding = played.game, bidding_of(played.game)
    if played.caller is None or not played.out_of_turn:
        game.legal_moves(played.history)
        return
    *bids, ending = played.history
    state, rights = trace(game, bids)[1], bidding.raising.rights
    if not bids or ending != EXACT or not bidding.allows_exact:
        move_id(game, state, ending)
    elif not rights[played.caller % len(rights)].exact:
        raise DudoError("with under half of the starting dice in play, only a player with one die may say calza")
    if played.caller == (len(bids) - 1) % game.seats:
        raise DudoError("nobody can end the round on their own bid")


def outcomes(played: Round, before: Position) -> dict[int, Position]:
    """For an ended round that began at `before`: the position after each count that the known dice allow."""
    game, (*bids, ending) = played.game, played.history
    state, bidder = trace(game, bids)[1], (len(bids) - 1) % game.seats
    seen = count_dice(game, state, played.hands)
    hidden = sum(held for held, hand in zip(game.dice, played.hands, strict=True) if not hand)
    return {
        count: before.after(game.rules, bidder, ENDINGS.index(ending), count - bids[-1].quantity, played.caller)
        for count in range(seen, seen + hidden + 1)
    }


def with_outcome(played: Round, count: int | None, before: Position, after: Position) -> Round:
    """The round with its count, and with the changes in dice that lead from one position to the other."""
    changes = tuple(after.dice[chair] - before.dice[chair] for chair in before.chairs)
    return replace(played, count=count, changes=changes)


def write_notes(rounds: Sequence[Round]) -> str:
    """The text that `dudo review` reads back as these rounds."""
    everyone = {name for played in rounds for name in played.names}
    spelt = {name: _spell(name, everyone) for name in everyone}
    lines: list[str] = []
    previous = None
    for number, played in enumerate(rounds, start=1):
        game, names = played.game, [spelt[name] for name in played.names]
        if previous and not previous.ended:
            lines.append("abandoned")
        if not previous or game.rules != previous.game.rules:
            lines.append(f"rules: {describe_house_rules(game.rules)}")
        if game.faces != (previous.game.faces if previous else 6):
            lines.append(f"faces: {game.faces}")
        form = "{} ({})" if any(name[-1].isdigit() for name in names) else "{} {}"
        lines += ["", f"Round {number}", f"players: {', '.join(map(form.format, names, game.dice))}"]
        if game.palifico or (previous and _may_be_palifico(played, previous)):
            lines.append("palifico" if game.palifico else "not palifico")
        lines += _play_lines(played, names)
        previous = played
    return "".join(f"{line}\n" for line in lines)


def _spell(name: str, everyone: set[str]) -> str:
    starts_like_another = any(f"{name} ".casefold().startswith(f"{other} ".casefold()) for other in everyone - {name})
    unchanged = is_normalized("NFKC", name)  # The reader normalises all that is not in quotes.
    if _PLAIN_NAME.fullmatch(name) and unchanged and not _KEYWORD.search(name) and not starts_like_another:
        return name
    return '"' + CONTROLS.sub(" ", name).replace('"', '""') + '"'


def _may_be_palifico(played: Round, previous: Round) -> bool:
    """Whether a reader could take the round for palifico, after the one before it."""
    held = dict(zip(previous.names, previous.game.dice, strict=True))
    dropped = any(dice == 1 and held.get(name) != 1 for name, dice in zip(played.names, played.game.dice, strict=True))
    put_off = previous.game.palifico and not previous.ended
    return has_palifico(played.game.rules, played.game.seats) and (dropped or put_off)


def _play_lines(played: Round, names: list[str]) -> Iterator[str]:
    """A round's moves, its dice, and how it came out if the dice do not say."""
    for turn, move in enumerate(played.history):
        aside = " (out of turn)" if played.seat_of(turn) != turn % played.game.seats else ""
        yield f"{names[played.seat_of(turn)]}: {describe_move(move)}{aside}"
    between = " " * (played.game.faces > 9)
    if shown := [f"{names[seat]} {between.join(map(str, hand))}" for seat, hand in enumerate(played.hands) if hand]:
        yield f"dice: {', '.join(shown)}"
    if all(played.hands):
        return
    if played.count is not None:
        yield f"count: {played.count}"
    elif played.changes and min(played.changes) < 0:
        yield f"lost: {names[played.changes.index(min(played.changes))]}"
