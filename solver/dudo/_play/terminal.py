"""A match in the terminal: a person, and an agent in the other chairs."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from dudo._advice.wording import describe_hint, describe_rules, spaced
from dudo._errors import DudoError
from dudo._game.explain import explain_palifico
from dudo._game.game import Game, bidding_of, move_id, trace, wild_of
from dudo._game.moves import CALL, Move
from dudo._game.notation import describe_move, parse_move
from dudo._game.referee import Referee
from dudo._game.round import Round, write_notes
from dudo._game.rules import own_name
from dudo._play.agent import Agent
from dudo._play.arena import SECONDS_A_MOVE
from dudo._play.notes import Notes
from dudo._play.review import ReviewedMove, price_moves, summarise
from dudo._play.review_text import describe_loss, describe_outcome, describe_player
from dudo._storage.atomic import atomic_write

_YOU = "You"


def names_at(start: Game) -> list[str]:
    """The person, and then the agent's chairs."""
    return [_YOU, *(f"Solver {chair}" if start.seats > 2 else "Solver" for chair in range(1, start.seats))]


class TerminalMatch:
    """The agent also gives the hints. The notes and the agent are saved to their files after every round."""

    def __init__(self, start: Game, seed: int, agent: Agent, notes_file: Path | None, agent_file: Path | None) -> None:
        self._seed, self._agent, self._notes_file, self._agent_file = seed, agent, notes_file, agent_file
        dice, self._rng = np.random.default_rng(seed).spawn(2)
        self._referee = Referee(start, names_at(start), dice)
        self._rounds: list[Round] = []
        self._priced: list[ReviewedMove] = []  # the person's moves
        self._save()  # so that a path that cannot be written is found out before the match

    def play(self) -> None:
        """Play until somebody wins or the person leaves, and sum up their play."""
        referee, game = self._referee, self._referee.game
        _say(f"{describe_rules(own_name(game.rules), game.faces, wild_of(game), False)}. Seed {self._seed}.")
        _say('Type a bid, such as 2x4 or "two 4s", or call. You can also type help, hint or quit.')
        for throw in referee.roll_offs:
            _say("Roll-off: " + ", ".join(f"{_does(name, 'roll')} {face}" for name, face in throw.items()) + ".")
        stays = True
        while stays and _YOU in referee.hands:
            stays = self._play_round()
        if stays and referee.winner is None:
            self._finish_without_you()
        _say(f"\n{_does(referee.winner, 'win')} the match." if referee.winner else "You left the table.")
        if self._priced:
            notes = Notes(tuple(referee.dice), tuple(self._rounds))
            _say("\n" + describe_player(summarise(notes, self._priced).players[0]))
        if self._notes_file and self._rounds:
            _say(f"The notes are in {self._notes_file}, for `dudo review`.")

    def _play_round(self) -> bool:
        """Returns False if the person leaves."""
        referee, game, played = self._referee, self._referee.game, None
        table = ", ".join(map("{} ({})".format, referee.names, game.dice))
        _say(f"\nRound {len(self._rounds) + 1}, {sum(game.dice)} dice: {table}. {_does(referee.turn, 'open')}.")
        if game.palifico:
            _say(f"Palifico. {explain_palifico(game.rules)}")
        _say(f"Your dice: {spaced(referee.hands[_YOU])}")
        own_dice = tuple(hand if name == _YOU else None for name, hand in referee.hands.items())
        while not played and (move := self._ask() if referee.turn == _YOU else self._move_of(self._agent)):
            _say(f"  {referee.turn}: {describe_move(move)}")
            played = referee.move(move)
        if played:
            shown = (f"{name}: {spaced(hand)}" for name, hand in zip(played.names, played.hands, strict=True))
            _say(f"The dice: {' | '.join(shown)}\n{describe_outcome(played)}")
            self._show_costs(replace(played, hands=own_dice))
            self._agent.observe(game, played.history, played.hands, played.names)
            self._save(played)
        elif referee.history:
            self._show_costs(unfinished := Round(game, referee.names, referee.history, own_dice))
            self._save(unfinished)
        return played is not None

    def _finish_without_you(self) -> None:
        _say("\nYou are out. The others finish quickly:")
        quick = Agent(seconds=SECONDS_A_MOVE)
        while self._referee.winner is None:
            if played := self._referee.move(self._move_of(quick)):
                _say(f"  {describe_outcome(played)}")
                self._save(played)

    def _move_of(self, agent: Agent) -> Move:
        referee = self._referee
        return agent.move(referee.game, referee.hands[referee.turn], referee.history, referee.names, rng=self._rng)

    def _show_costs(self, played: Round) -> None:
        priced = price_moves(played, len(self._rounds) + 1, self._agent.advisor(played.game, played.names))
        if priced:  # or else the round ended before the person's turn
            _say("What your moves cost, by the solver's estimate (0 is best):")
            _say("\n".join(f"  {describe_loss(move)}" for move in priced))
        self._priced += priced

    def _save(self, *played: Round) -> None:
        self._rounds += played
        if self._notes_file:
            with atomic_write(self._notes_file) as file:
                file.write(write_notes(self._rounds))
        if self._agent_file:
            self._agent.save(self._agent_file)

    def _ask(self) -> Move | None:
        """The person's move, or None if they leave."""
        game, hand, history = self._referee.game, self._referee.hands[_YOU], self._referee.history
        seed = int(self._rng.integers(2**32))  # one for the turn, so that asking again gives the same hint
        while (word := (line := _read("Your move> ")).strip().lower()) not in ("quit", "exit", "q"):
            if word in ("", "help", "?"):
                _say(_help(game, hand, history))
            elif word == "hint":
                advice = self._agent.advisor(game, self._referee.names).advise(hand, history)
                drawn = advice.draw(seed)
                _say(describe_hint(advice, drawn, advice.why_play(drawn)))
            else:
                try:
                    move_id(game, trace(game, history)[1], line)
                    return parse_move(line)
                except DudoError as error:
                    _say(f"  Try again: {error}.".replace("?.", "?"))
        return None


def _does(name: str, verb: str) -> str:
    return f"{name} {verb}{'' if name == _YOU else 's'}"


def _help(game: Game, hand: tuple[int, ...], history: tuple[Move, ...]) -> str:
    lines = [f"  Your dice: {spaced(hand)}. A bid such as 2x4 claims at least two 4s among all {sum(game.dice)} dice."]
    if lowest := bidding_of(game).lowest_on_each_face(trace(game, history)[1]):
        lines.append(f"  The lowest bid on each face: {' '.join(sorted(lowest, key=lambda bid: bid.face))}.")
    for ending in (move for move in game.legal_moves(history) if not move.is_bid):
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
