"""Rounds that were played, as plain data and as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, hand_index, move_id, trace
from dudo._game.moves import ENDINGS, EXACT, Move
from dudo._game.notation import describe_move
from dudo._game.odds import matching_dice
from dudo._game.position import Position, has_palifico
from dudo._game.rules import PRESETS, Rules


@dataclass(frozen=True)
class NotedRound:
    """One round. The tuples by seat start with the opener."""

    game: Game
    players: tuple[str, ...]  # by seat
    moves: tuple[Move, ...]  # the bids, and then the call or exact unless the round is unfinished
    hands: tuple[tuple[int, ...] | None, ...]  # by seat; None where the dice are not known
    caller: int | None = None  # the seat that made the call or exact, if that was out of turn
    # How it came out, as far as that is known.
    count: int | None = field(default=None, compare=False)  # of the dice that count for the last bid
    changes: tuple[int, ...] | None = field(default=None, compare=False)  # in dice, by seat

    def __post_init__(self) -> None:
        if not self.ended or self.caller == (len(self.moves) - 1) % self.game.seats:
            object.__setattr__(self, "caller", None)

    @property
    def ended(self) -> bool:
        return bool(self.moves) and self.moves[-1] in ENDINGS

    @property
    def moves_in_turn(self) -> tuple[Move, ...]:
        """The moves that advice can judge: all but a call or exact out of turn."""
        return self.moves if self.caller is None else self.moves[:-1]

    def seat_of(self, turn: int) -> int:
        """The seat that made `moves[turn]`."""
        return self.caller if self.caller is not None and turn == len(self.moves) - 1 else turn % self.game.seats

    def check(self) -> None:
        """Refuse an illegal move. Anyone but the bidder may end the round out of turn."""
        game, bidding = self.game, bidding_of(self.game)
        if self.caller is None:
            game.legal_moves(self.moves)
            return
        *bids, ending = self.moves
        state, rights = trace(game, bids)[1], bidding.raising.rights
        if not 0 <= self.caller < game.seats:
            raise DudoError("only a player with dice can end the round")
        if not bids or ending != EXACT or not bidding.allows_exact:
            move_id(game, state, ending)
        elif not rights[self.caller % len(rights)].exact:
            raise DudoError("with under half of the starting dice in play, only a player with one die may say calza")
        if self.caller == (len(bids) - 1) % game.seats:
            raise DudoError("nobody can end the round on their own bid")

    def outcomes(self, before: Position) -> dict[int, Position]:
        """For an ended round that began at `before`: the position after each count that the known dice allow."""
        game, (*bids, ending) = self.game, self.moves
        state, bidder = trace(game, bids)[1], (len(bids) - 1) % game.seats
        shown = {seat: hand_index(game, seat, hand) for seat, hand in enumerate(self.hands) if hand}
        seen = sum(matching_dice(game, seat, state).item(hand) for seat, hand in shown.items())
        hidden = sum(held for seat, held in enumerate(game.dice) if seat not in shown)
        return {
            count: before.after(game.rules, bidder, ENDINGS.index(ending), count - bids[-1].quantity, self.caller)
            for count in range(seen, seen + hidden + 1)
        }


@dataclass(frozen=True)
class Notes:
    """Everyone who played, and the rounds in order."""

    names: tuple[str, ...]
    rounds: tuple[NotedRound, ...]

    @property
    def moves(self) -> int:
        """How many moves were made in all."""
        return sum(len(noted.moves) for noted in self.rounds)


def write_notes(notes: Notes) -> str:
    """The text that `parse_notes` reads back. Punctuation that would end a name is left out of it."""
    lines: list[str] = []
    previous = None
    for number, noted in enumerate(notes.rounds, start=1):
        game = noted.game
        names = [" ".join(re.sub(r"[,:;|#()=]|//", " ", name).split()) for name in noted.players]
        if previous and not previous.ended:
            lines.append("abandoned")
        if not previous or game.rules != previous.game.rules:
            lines.append(f"rules: {describe_house_rules(game.rules)}")
        if game.faces != (previous.game.faces if previous else 6):
            lines.append(f"faces: {game.faces}")
        form = "{} ({})" if any(name[-1:].isdigit() for name in names) else "{} {}"
        lines += ["", f"Round {number}", f"players: {', '.join(map(form.format, names, game.dice))}"]
        if game.palifico or (previous and _may_be_palifico(noted, previous)):
            lines.append("palifico" if game.palifico else "not palifico")
        lines += _play_lines(noted, names)
        previous = noted
    return "".join(f"{line}\n" for line in lines)


def _may_be_palifico(noted: NotedRound, previous: NotedRound) -> bool:
    """Whether a reader could take the round for palifico, after the one before it."""
    held = dict(zip(previous.players, previous.game.dice, strict=True))
    dropped = any(dice == 1 and held.get(name) != 1 for name, dice in zip(noted.players, noted.game.dice, strict=True))
    put_off = previous.game.palifico and not previous.ended
    return has_palifico(noted.game.rules, noted.game.seats) and (dropped or put_off)


def _play_lines(noted: NotedRound, names: list[str]) -> Iterator[str]:
    """A round's moves, its dice, and how it came out if the dice do not say."""
    for turn, move in enumerate(noted.moves):
        aside = " (out of turn)" if turn == len(noted.moves_in_turn) else ""
        yield f"{names[noted.seat_of(turn)]}: {describe_move(move)}{aside}"
    between = " " * (noted.game.faces > 9)
    if shown := [f"{names[seat]} {between.join(map(str, hand))}" for seat, hand in enumerate(noted.hands) if hand]:
        yield f"dice: {', '.join(shown)}"
    if all(noted.hands):
        return
    if noted.count is not None:
        yield f"count: {noted.count}"
    elif noted.changes and min(noted.changes) < 0:
        yield f"lost: {names[noted.changes.index(min(noted.changes))]}"


def describe_house_rules(rules: Rules) -> str:
    """The nearest preset, and the fields that differ from it."""
    preset = nearest_preset(rules)
    return ", ".join([preset, *_changes(preset, rules)])


def nearest_preset(rules: Rules) -> str:
    return min(PRESETS, key=lambda preset: len(_changes(preset, rules)))


def _changes(preset: str, rules: Rules) -> list[str]:
    usual = asdict(PRESETS[preset])
    return [f"{name}={value}".lower() for name, value in asdict(rules).items() if value != usual[name]]
