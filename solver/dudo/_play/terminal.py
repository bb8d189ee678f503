"""A match in the terminal: a person in chair 0, and the solver in the others."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from dudo._advice.answer import Fields
from dudo._advice.wording import describe_hint, describe_rules, spaced
from dudo._errors import DudoError
from dudo._game.game import Game, move_id, trace, wild_of
from dudo._game.moves import CALL, Move
from dudo._game.notation import describe_dice, describe_move, parse_move
from dudo._game.refusals import own_name
from dudo._game.round import Round as NotedRound
from dudo._game.rules import Rules
from dudo._game.write_notes import write_notes
from dudo._play.arena import SECONDS_A_MOVE
from dudo._play.notes import Notes
from dudo._play.referee import Hand, Player, Referee, Round
from dudo._play.review import price_moves, summarise
from dudo._play.review_text import describe_loss, describe_player
from dudo._play.solver import SolverPlayer
from dudo._storage.atomic import atomic_write

_YOU = 0


class _Leaving(Exception):
    """The person typed quit, or their input ended."""


class TerminalMatch:
    """`solver` fills the other chairs and gives the hints. `notes_file` is written again after every round."""

    def __init__(self, start: Game, seed: int, solver: SolverPlayer, notes_file: Path | None = None) -> None:
        self._start, self._seed, self._solver, self._notes_file = start, seed, solver, notes_file
        others = range(1, start.seats)
        self._names = ("You", *(f"Solver {chair}" if start.seats > 2 else "Solver" for chair in others))
        players: list[Player] = [self._ask, *(solver for _ in others)]
        self._referee = Referee(start, players, np.random.SeedSequence(seed))
        solver.sit(start, self._referee.position.chairs)
        self._rounds: list[NotedRound] = []
        self._priced: list[Fields] = []  # the person's moves
        self._save_notes()  # so that a path that cannot be written is found out before the match

    def play(self) -> None:
        """Play until somebody wins or the person leaves, and sum up their play."""
        self._introduce()
        referee = self._referee
        try:
            while referee.position.winner is None and referee.position.dice[_YOU]:
                self._play_round()
        except _Leaving:
            _say("You left the table.")
        else:
            self._finish()
        if self._priced:
            _say("\n" + describe_player(summarise(self._notes(), self._priced).players[_YOU]))
        if self._notes_file and self._rounds:
            _say(f"The notes are in {self._notes_file}, for `dudo review`.")

    def _finish(self) -> None:
        referee = self._referee
        if referee.position.winner is None:
            _say("\nYou are out. The others finish quickly:")
            referee.players = [SolverPlayer(SECONDS_A_MOVE)] * self._start.seats
            for played in referee.rounds():
                _say(f"  {self._settlement(played)}")
                self._record(played.noted(self._names))
        _say(f"\n{self._does(referee.position.chairs[0], 'win')} the match.")

    def _notes(self) -> Notes:
        return Notes(self._names, tuple(self._rounds))

    def _record(self, noted: NotedRound) -> None:
        self._rounds.append(noted)
        self._save_notes()

    def _save_notes(self) -> None:
        if self._notes_file:
            with atomic_write(self._notes_file) as file:
                file.write(write_notes(self._rounds))

    def _introduce(self) -> None:
        start, referee = self._start, self._referee
        _say(f"{describe_rules(own_name(start.rules), start.faces, wild_of(start), False)}. Seed {self._seed}.")
        _say('Type a bid, such as 2x4 or "two 4s", or call. You can also type help, hint or quit.')
        for throw in referee.roll_offs:
            _say("Roll-off: " + ", ".join(f"{self._does(chair, 'roll')} {face}" for chair, face in throw.items()) + ".")

    def _play_round(self) -> None:
        position, hands = self._referee.position, self._referee.roll()
        table = ", ".join(f"{self._names[chair]} ({position.dice[chair]})" for chair in position.chairs)
        number = len(self._rounds) + 1
        _say(f"\nRound {number}, {sum(position.dice)} dice: {table}. {self._does(position.opener, 'open')}.")
        if position.palifico:
            _say(_describe_palifico(self._start.rules))
        seat = position.chairs.index(_YOU)
        _say(f"Your dice: {spaced(hands[seat])}")

        played = self._referee.play_round(hands, self._announce)
        shown = (f"{self._names[chair]}: {spaced(hand)}" for chair, hand in zip(position.chairs, hands, strict=True))
        _say(f"The dice: {' | '.join(shown)}")
        _say(self._settlement(played))
        self._record(played.noted(self._names))
        self._show_costs(self._rounds[-1])
        self._solver.watch(played)

    def _announce(self, chair: int, move: Move) -> None:
        _say(f"  {self._names[chair]}: {describe_move(move)}")

    def _settlement(self, played: Round) -> str:
        bid = played.bids[-1]
        parts = [f"The bid was {describe_move(bid)}, and the count is {played.count}."]
        for chair, (had, has) in enumerate(zip(played.before.dice, played.after.dice, strict=True)):
            if has != had:
                amount = describe_dice(abs(has - had)) if has else "the last die" if had == 1 else "all remaining dice"
                parts.append(f"{self._does(chair, 'gain' if has > had else 'lose')} {amount}.")
        return " ".join(parts if len(parts) > 1 else [*parts, "Exactly right, but there is no die to win back."])

    def _show_costs(self, noted: NotedRound) -> None:
        priced = list(price_moves(self._own_view(noted), len(self._rounds), self._solver.advisor(noted.game)))
        if priced:  # or else the round ended before the person's turn
            _say("What your moves cost, by the solver's estimate (0 is best):")
            _say("\n".join(f"  {describe_loss(move)}" for move in priced))
        self._priced += priced

    def _own_view(self, noted: NotedRound) -> NotedRound:
        seats = zip(noted.names, noted.hands, strict=True)
        return replace(noted, hands=tuple(hand if name == self._names[_YOU] else None for name, hand in seats))

    def _does(self, chair: int, verb: str) -> str:
        return f"{self._names[chair]} {verb}{'' if chair == _YOU else 's'}"

    def _leave(self, game: Game, hand: Hand, history: tuple[Move, ...]) -> None:
        """Note the unfinished round, in which the person has seen only their own dice."""
        players = tuple(self._names[chair] for chair in self._referee.position.chairs)
        if history:
            self._record(self._own_view(NotedRound(game, players, history, (hand,) * game.seats)))
            self._show_costs(self._rounds[-1])

    def _ask(self, game: Game, hand: Hand, history: tuple[Move, ...], rng: np.random.Generator) -> Move:
        seed = int(rng.integers(2**32))  # one for the turn, so that asking again gives the same hint
        while True:
            line = _read("Your move> ")
            word = line.strip().lower()
            if word in ("quit", "exit", "q"):
                self._leave(game, hand, history)
                raise _Leaving
            if word in ("", "help", "?"):
                _say(_help(game, hand, history))
            elif word == "hint":
                advice = self._solver.advisor(game).advise(hand, history)
                _say(describe_hint(advice, advice.draw(seed)))
            else:
                try:
                    move_id(game, trace(game, history)[1], line)
                    return parse_move(line)
                except DudoError as error:
                    _say(f"  Try again: {error}.".replace("?.", "?"))


def _describe_palifico(rules: Rules) -> str:
    wild = "the wild face stays wild" if rules.palifico_wild and rules.wild != "none" else "nothing is wild"
    one_die = rules.palifico_change_face == "one-die"
    face = "only a player with one die may change the face" if one_die else "the face cannot change"
    return f"Palifico: {wild}, and {face}."


def _help(game: Game, hand: Hand, history: tuple[Move, ...]) -> str:
    legal = game.legal_moves(history)
    lowest = {move.face: move for move in reversed(legal) if move.is_bid}
    lines = [f"  Your dice: {spaced(hand)}. A bid such as 2x4 claims at least two 4s among all {sum(game.dice)} dice."]
    if lowest:
        lines.append(f"  The lowest bid on each face: {' '.join(lowest[face] for face in sorted(lowest))}.")
    for ending in (move for move in legal if not move.is_bid):
        claim = "fewer than" if ending == CALL else "exactly"
        lines.append(f"  {ending}: say that the table has {claim} {describe_move(history[-1])}.")
    return "\n".join([*lines, "  hint: see the solver's choice. quit: leave."])


def _say(text: str) -> None:
    print(text, flush=True)


def _read(prompt: str) -> str:
    try:
        line = input(prompt)
    except EOFError:
        _say("")
        return "quit"
    if not sys.stdin.isatty():
        _say(line)  # no terminal has echoed it
    return line
