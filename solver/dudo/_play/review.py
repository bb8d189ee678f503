"""What each move of a game cost, by what its maker could know at the time rather than by how the dice fell."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from dudo._advice.advisor import Advisor
from dudo._advice.choices import stake
from dudo._advice.effort import round_work
from dudo._advice.fields import Fields
from dudo._advice.opponents import PEOPLE
from dudo._errors import DudoError
from dudo._game.game import hand_index
from dudo._game.moves import Move
from dudo._game.round import Round, moves_in_turn
from dudo._game.rules import Rules, describe_house_rules, own_name
from dudo._game.situation import Situation
from dudo._opponents.belief import STRANGER
from dudo._opponents.kinds import Policy, name_of
from dudo._opponents.style import Style
from dudo._play.agent import Agent
from dudo._play.notes import Notes, read_notes
from dudo._play.parallel import count_workers, share_out
from dudo._play.review_text import describe_assumptions, describe_outcome, describe_review
from dudo._solve.limits import check_amount
from dudo._solve.progress import progress_callback
from dudo._storage.tablebase import covers

_WORST = 3  # mistakes listed for each player
_LEAST_MISTAKE = 0.03  # of the stake. Short solves against modelled people cannot show that less is wrong
_EVIDENCE = {"much": 100, "some": 25, "little": 1, "none": 0}  # the fewest moves seen with their dice


class ReviewedMove(Fields):
    """A move that was made with known dice, beside the advice for them."""

    round: int  # from 1
    player: str
    move: Move
    loss: float  # how much less it is worth than `best`, in the round's payoffs
    best: Move
    within_noise: bool  # as in advice, like `estimated`
    estimated: bool
    probability: float  # its share of `mix`, which is the advice
    mix: dict[Move, float]
    better: Move | None  # the advice's likeliest move, unless this one was as good
    mistake: bool
    dice: list[int]
    hand: list[int]
    history: list[Move]


class ReviewedPlayer(Fields):
    """One player's losses and habits."""

    name: str
    moves: int  # that were priced
    loss: float
    cost: float  # the part of `loss` from moves that had a better one
    worst: list[ReviewedMove]
    style: str
    habits: Fields  # the fields of a `Style`
    advice_habits: Fields  # those that the advice shows with the same dice and bids
    decisions: int  # the moves that `habits` rests on
    evidence: str  # "none", "little", "some" or "much"
    judged_as: str


class ReviewedRound(Fields):
    """A round's table, and how it came out. What the notes do not tell is None."""

    round: int
    players: list[str]
    dice: list[int]
    rules: str
    faces: int
    palifico: bool
    out_of_turn: bool  # whether the call was
    count: int | None
    changes: dict[str, int] | None  # in dice, by name
    text: str


class Review(Fields):
    """The fields of ``dudo review --json``, as keys and as attributes. `print` puts them in words."""

    moves: list[ReviewedMove]
    players: list[ReviewedPlayer]
    outcomes: list[ReviewedRound]
    against: str  # everyone's style, as `--against` reads it
    rounds: int
    unpriced: int  # moves made with unknown dice or out of turn
    assumed: str  # the rules and opponents that the moves were judged by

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
    progress: bool | Callable[[int, int], object] | None = None,
    workers: int | None = None,
) -> Review:
    """Price every move whose maker's dice are known, as an `Agent` would, and sum up each player's mistakes and habits.

    Args:
        notes: The path of a file of notes, or their text, which has several lines.
        rules: In place of what the notes say, or of ``dudo``.
        faces: In place of what the notes say, or of 6.
        against: As for `Advisor`, but a list has one for each player, in the order that the notes name them.
        risk: As for `Advisor`, in the rounds of two players.
        seconds: As for `Advisor`. By default, two-player tables that need solving share the time that one would get.
        progress: True for a progress bar, or a function of the moves priced so far and of their number in all.
        workers: How many moves to price at once; by default, one for each core. It cannot change the result.
    """
    notes = notes if isinstance(notes, Notes) else read_notes(notes, rules, faces)
    risk, seconds = check_amount("risk", risk) or 0.0, check_amount("seconds", seconds)
    listed: Any = against if isinstance(against, list | tuple) else [against] * len(notes.names)
    if len(listed) != len(notes.names):
        raise DudoError(f"against lists {len(listed)}, but the notes name {len(notes.names)} players")
    by_name = dict(zip(notes.names, listed, strict=True))
    advisors = _advisors(notes.rounds, by_name, risk, seconds)
    turns = [(index, turn) for index, played in enumerate(notes.rounds) for turn in _known_turns(played)]

    def price(job: int) -> ReviewedMove:
        index, turn = turns[job]
        return _price(notes.rounds[index], index + 1, turn, advisors[index])

    moves = []
    with progress_callback(progress, "Reviewing (the first run also compiles)") as show:
        for _, move in share_out(price, len(turns), count_workers(workers, listed)):
            moves.append(move)
            if callable(progress):
                progress(len(moves), len(turns))
            elif show:
                show(f"{len(moves)} of {len(turns)} moves")
    found = summarise(notes, moves, by_name)
    for_match = any(advisor.game.seats > 2 and advisor.payoffs is not None for advisor in advisors)
    found["assumed"] = describe_assumptions(found, risk, by_odds=seconds == 0, for_match=for_match)
    return found


def _advisors(rounds: Sequence[Round], against: dict[str, Any], risk: float, seconds: float | None) -> list[Advisor]:
    """One for each round. Two-player tables that need solving share their time, since a match has so many."""
    agent, games = Agent(against=against, seconds=seconds), {played.game for played in rounds if _known_turns(played)}
    unsolved = {game for game in games if game.seats == 2 and (risk or not covers(game))}

    def advisor(played: Round) -> Advisor:
        if (game := played.game).seats > 2:
            return agent.advisor(game, played.names)
        effort = round_work(game) / len(unsolved) if seconds is None and game in unsolved else seconds
        return Advisor(game, None, [against[name] for name in played.names], risk, effort)

    return list(map(advisor, rounds))


def price_moves(played: Round, number: int, advisor: Advisor) -> list[ReviewedMove]:
    """Each move of a round whose maker's dice are known."""
    return [_price(played, number, turn, advisor) for turn in _known_turns(played)]


def _known_turns(played: Round) -> list[int]:
    return [turn for turn in range(len(moves_in_turn(played))) if played.hands[played.seat_of(turn)]]


def _price(played: Round, number: int, turn: int, advisor: Advisor) -> ReviewedMove:
    """The advisor is shown the player's own dice and the earlier bids only."""
    seat, move, history = played.seat_of(turn), played.history[turn], played.history[:turn]
    hand, situation = played.hands[seat] or (), Situation.after(played.game, history)
    advice = advisor.advise(hand, history, move)
    made, cost = next(each for each in advice.moves if each.move == move), advice.cost(move)
    # Advice for the match is in chances of winning it. Scaled by what a call can swing, all losses are in one unit.
    at_stake = stake(situation, advisor.payoffs) or stake(situation)
    return ReviewedMove(
        round=number,
        player=played.names[seat],
        move=move,
        loss=made.loss * (stake(situation) / at_stake),
        best=min([made, *advice.moves], key=lambda each: each.loss).move,
        within_noise=made.within_noise,
        estimated=made.estimated,
        probability=made.probability,
        mix={each.move: each.probability for each in advice.moves if each.probability},
        better=advice.moves[0].move if cost else None,
        mistake=cost > _LEAST_MISTAKE * at_stake,
        dice=list(played.game.dice),
        hand=list(hand),
        history=list(history),
    )


def summarise(notes: Notes, moves: Sequence[ReviewedMove], judged_as: Mapping[str, Any] | None = None) -> Review:
    """The review of these notes, given their priced moves and whom each player was taken for."""
    agent = Agent()
    for played in notes.rounds:
        agent.observe(played.game, moves_in_turn(played), played.hands, played.names, ended=False)

    def player(name: str) -> ReviewedPlayer:
        own, belief = [move for move in moves if move.player == name], agent.beliefs.get(name, STRANGER)
        return ReviewedPlayer(
            name=name,
            moves=len(own),
            loss=float(sum(move.loss for move in own)),
            cost=float(sum(move.loss for move in own if move.better)),
            worst=sorted((move for move in own if move.mistake), key=lambda move: -move.loss)[:_WORST],
            style=str(belief.style),
            habits=Fields(asdict(belief.style)),
            advice_habits=Fields(asdict(_style_of_advice(notes, own))),
            decisions=int(belief.decisions),
            evidence=next(word for word, fewest in _EVIDENCE.items() if belief.decisions >= fewest),
            judged_as=name_of(judged_as[name]).strip() if judged_as else PEOPLE,
        )

    players = [player(name) for name in notes.names]
    return Review(
        moves=list(moves),
        players=players,
        against=",".join(each.style for each in players),
        rounds=len(notes.rounds),
        unpriced=notes.moves - len(moves),
        outcomes=[_outcome(played, number) for number, played in enumerate(notes.rounds, start=1)],
    )


def _style_of_advice(notes: Notes, moves: Sequence[ReviewedMove]) -> Style:
    """The habits that the advice shows with one player's dice: by their move if it plays that, or else by its mix."""
    belief = STRANGER
    for made in moves:
        situation = Situation.after(notes.rounds[made.round - 1].game, made.history)
        hand = hand_index(situation.game, situation.seat, made.hand)
        for move, share in ({made.move: 1.0} if made.probability else made.mix).items():
            belief = belief.after(situation, hand, move, share)
    return belief.style


def _outcome(played: Round, number: int) -> ReviewedRound:
    game, names = played.game, played.names
    return ReviewedRound(
        round=number,
        players=list(names),
        dice=list(game.dice),
        rules=describe_house_rules(game.rules) if own_name(game.rules) == "house" else own_name(game.rules),
        faces=game.faces,
        palifico=game.palifico,
        out_of_turn=played.out_of_turn,
        count=played.count,
        changes=played.changes and {name: dice for name, dice in zip(names, played.changes, strict=True) if dice},
        text=describe_outcome(played),
    )
