"""What each move of a game cost, by what its maker could know at the time rather than by how the dice fell."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from dudo._advice.advisor import Advisor
from dudo._advice.answer import Fields
from dudo._advice.choices import stake
from dudo._advice.effort import round_work
from dudo._advice.opponents import PEOPLE
from dudo._errors import DudoError
from dudo._game.notation import quote
from dudo._game.refusals import own_name
from dudo._game.round import Round, moves_in_turn
from dudo._game.rules import Rules
from dudo._game.situation import Situation
from dudo._game.write_notes import describe_house_rules
from dudo._opponents.kinds import Policy, name_of
from dudo._opponents.style import Style
from dudo._play.impressions import Impressions
from dudo._play.notes import Notes, parse_notes, read_notes
from dudo._play.parallel import count_workers, share_out
from dudo._play.review_text import describe_assumptions, describe_outcome, describe_review
from dudo._solve.limits import check_amount
from dudo._storage.tablebase import covers

_WORST = 3
_LEAST_MISTAKE = 0.03  # of the stake. Short solves against modelled people cannot show that less is wrong
_EVIDENCE = {"much": 100, "some": 25, "little": 1, "none": 0}  # the fewest moves seen with their dice


class Review(Fields):
    """The fields of ``dudo review --json``, as keys and as attributes. `print` puts them in words."""

    @property
    def styles(self) -> dict[str, Style]:
        """Each player's habits, by name."""
        return {player.name: Style(**player.habits) for player in self.players}

    def to_dict(self) -> dict[str, Any]:
        """The same fields in a plain dictionary."""
        return dict(self)

    def __repr__(self) -> str:
        return f"<Review of {len(self.moves)} moves in {self.rounds} rounds>"

    def __str__(self) -> str:
        return describe_review(self)


def review(
    notes: str | os.PathLike[str] | Notes,
    rules: Rules | str | os.PathLike[str] | None = None,
    faces: int | None = None,
    *,
    against: Policy = PEOPLE,
    risk: float = 0.0,
    seconds: float | None = None,
    progress: Callable[[int, int], object] | None = None,
    workers: int | None = None,
) -> Review:
    """Price every move whose maker's dice are known, and sum up each player's mistakes and habits.

    Args:
        notes: The path of a file of notes, or their text, which has several lines.
        rules: In place of what the notes say, or of ``dudo``.
        faces: In place of what the notes say, or of 6.
        against: As for `Advisor`, but a list has one for each player, in the order that the notes name them.
        risk: As for `Advisor`, in the rounds of two players.
        seconds: As for `Advisor`. By default, two-player tables that need solving share the time that one would get.
        progress: A function of the moves priced so far, and of their number in all.
        workers: How many moves to price at once; by default, one for each core. It cannot change the result.

    Returns:
        ``review.moves[0].loss``, ``review.players[0].worst``, ``review.styles["A"]`` and so on.
    """
    notes = _notes_from(notes, rules, faces)
    risk, seconds = check_amount("risk", risk) or 0.0, check_amount("seconds", seconds)
    if isinstance(against, list | tuple) and len(against) != len(notes.names):
        raise DudoError(f"against lists {len(against)}, but the notes name {len(notes.names)} players")
    listed = against if isinstance(against, list | tuple) else [against] * len(notes.names)
    by_name = dict(zip(notes.names, listed, strict=True))
    games = {noted.game for noted in notes.rounds if _known_turns(noted)}
    duels = {game for game in games if game.seats == 2 and (risk or not covers(game))}

    def advisor(noted: Round) -> Advisor:
        """Two-player tables that need solving share their time, since a match has a new one every round."""
        game, models = noted.game, [by_name[name] for name in noted.names]
        effort = round_work(game) / len(duels) if seconds is None and game in duels else seconds
        return Advisor(game, None, models, risk if game.seats == 2 else 0.0, effort)

    advisors = list(map(advisor, notes.rounds))
    turns = [(index, turn) for index, noted in enumerate(notes.rounds) for turn in _known_turns(noted)]

    def price(job: int) -> Fields:
        index, turn = turns[job]
        return _price(notes.rounds[index], index + 1, turn, advisors[index])

    moves: dict[int, Fields] = {}
    for job, move in share_out(price, len(turns), count_workers(workers, listed)):
        moves[job] = move
        if progress is not None:
            progress(len(moves), len(turns))
    found = summarise(notes, [moves[job] for job in sorted(moves)], by_name)
    found["assumed"] = describe_assumptions(found, risk, by_odds=seconds == 0)
    return found


def price_moves(noted: Round, number: int, advisor: Advisor) -> Iterator[Fields]:
    """Each move of a round whose maker's dice are known."""
    return (_price(noted, number, turn, advisor) for turn in _known_turns(noted))


def _price(noted: Round, number: int, turn: int, advisor: Advisor) -> Fields:
    """The advisor is shown the player's own dice and the earlier bids only."""
    seat, move, history = noted.seat_of(turn), noted.history[turn], noted.history[:turn]
    hand = noted.hands[seat] or ()
    advice = advisor.advise(hand, history, move)
    made, cost = next(each for each in advice.moves if each.move == move), advice.cost(move)
    return Fields(
        round=number,
        player=noted.names[seat],
        move=move,
        loss=made.loss,
        best=min([made, *advice.moves], key=lambda each: each.loss).move,
        within_noise=made.within_noise,
        estimated=made.estimated,
        probability=made.probability,
        mix={each.move: each.probability for each in advice.moves if each.probability},
        better=advice.moves[0].move if cost else None,
        mistake=cost > _LEAST_MISTAKE * stake(Situation.after(noted.game, ())),
        dice=list(noted.game.dice),
        hand=list(hand),
        history=list(history),
    )


def summarise(notes: Notes, moves: Sequence[Fields], judged_as: Mapping[str, Policy] | None = None) -> Review:
    """The review of these notes, given their priced moves and whom each player was taken for."""
    impressions, of_advice = Impressions(memory=1.0), _advice_in_their_place(notes, moves)
    for noted in notes.rounds:
        impressions.note(noted.game, moves_in_turn(noted), noted.hands, noted.names)

    def player(name: str) -> Fields:
        own = [move for move in moves if move.player == name]
        style, decisions = impressions.expected(name), impressions.decisions[name]
        return Fields(
            name=name,
            moves=len(own),
            loss=float(sum(move.loss for move in own)),
            cost=float(sum(move.loss for move in own if move.better)),
            worst=sorted((move for move in own if move.mistake), key=lambda move: -move.loss)[:_WORST],
            style=str(style),
            habits=Fields(asdict(style)),
            advice_habits=Fields(asdict(of_advice.expected(name))),
            decisions=decisions,
            evidence=next(word for word, fewest in _EVIDENCE.items() if decisions >= fewest),
            judged_as=name_of(judged_as[name]).strip() if judged_as else PEOPLE,
        )

    players = [player(name) for name in notes.names]
    return Review(
        moves=list(moves),
        players=players,
        against=",".join(each.style for each in players),
        rounds=len(notes.rounds),
        unpriced=notes.moves - len(moves),
        outcomes=[_outcome(noted, number) for number, noted in enumerate(notes.rounds, start=1)],
    )


def _advice_in_their_place(notes: Notes, moves: Sequence[Fields]) -> Impressions:
    """The habits that the advice shows with each player's dice: by their move if it plays that, or else by its mix."""
    impressions = Impressions(memory=1.0)
    for made in moves:
        game = notes.rounds[made.round - 1].game
        situation = Situation.after(game, made.history)
        for move, share in ({made.move: 1.0} if made.probability else made.mix).items():
            impressions.note_move(game, situation.seat, situation.state, made.hand, move, made.player, share)
    return impressions


def _outcome(noted: Round, number: int) -> Fields:
    """A round's table, and how it came out as far as the notes tell."""
    game, last, ended = noted.game, len(noted.history) - 1, noted.ended
    changes = noted.changes and {name: dice for name, dice in zip(noted.names, noted.changes, strict=True) if dice}
    outcome = Fields(
        round=number,
        players=list(noted.names),
        dice=list(game.dice),
        rules=describe_house_rules(game.rules) if own_name(game.rules) == "house" else own_name(game.rules),
        faces=game.faces,
        palifico=game.palifico,
        bid=noted.history[last - ended],
        bidder=noted.names[noted.seat_of(last - ended)],
        ending=noted.history[last] if ended else None,
        caller=noted.names[noted.seat_of(last)] if ended else None,
        out_of_turn=noted.out_of_turn,
        count=noted.count,
        changes=changes,
    )
    outcome["text"] = describe_outcome(outcome)
    return outcome


def _known_turns(noted: Round) -> list[int]:
    return [turn for turn in range(len(moves_in_turn(noted))) if noted.hands[noted.seat_of(turn)]]


def _notes_from(notes: object, rules: Rules | str | os.PathLike[str] | None, faces: int | None) -> Notes:
    if isinstance(notes, Notes):
        return notes
    if isinstance(notes, str) and len(notes.splitlines()) != 1:
        return parse_notes(notes, rules, faces)
    if isinstance(notes, str | os.PathLike):
        return read_notes(notes, rules, faces)
    raise DudoError(f"notes are text or the path of a file, not {quote(notes)}")
