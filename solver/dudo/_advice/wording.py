"""Advice in words, for someone who has never heard of an equilibrium."""

import textwrap
from collections.abc import Sequence

from dudo._advice.fields import AdviceFields, Basis, PricedMove
from dudo._game.game import Game
from dudo._game.moves import Move
from dudo._game.notation import describe_dice, describe_move
from dudo._game.rules import Rules, own_name

_WIDTH = 100
_WORTH_SHOWING = 0.005  # A smaller chance would print as 0%.
_ALTERNATIVES = 3  # the most bids shown that are neither played nor the lowest on their face


def describe_advice(advice: AdviceFields, game: Game, told: PricedMove, why: str, was_drawn: bool) -> str:
    """The question as understood, the move `told` and why, the other moves, and how far to trust them."""
    parts = [
        _question(advice, game),
        [_headline(told, was_drawn), f"Why: {why}"],
        _moves(advice, told),
        _reasons(advice),
        [describe_source(advice)],
    ]
    return "\n\n".join("\n".join(_wrap(line) for line in part) for part in parts if part)


def describe_why(advice: AdviceFields, told: PricedMove, call_chance: float | None) -> str:
    """What speaks for one of the advice's moves."""
    if len(advice.moves) == 1:
        return "No other move is legal."
    if told.move == "exact":
        return f"The count is exact {_percent(told.win)} of the time."
    if call_chance is None or told.if_called is None:
        assert advice.bid_true is not None
        safest = max((each.win for each in advice.moves if each.move.is_bid), default=None)
        raising = "" if safest is None else f", and your best raise keeps your dice {_win(safest)} of the time"
        return f"The standing bid is {_how_often(1 - advice.bid_true.given_bids, 'false')}{raising}."
    holding = f"{told.held or 'none'} of your dice count{'s' * (told.held == 1)} for it"
    truth = _how_often(told.if_called, "true")
    odds = f"{'It is a bluff: ' * told.bluff}{holding}, and it is {truth}".capitalize()
    calling = "".join(f", against {_win(each.win)} for a call" for each in advice.moves if each.move == "call")
    return (
        f"{odds}. The next player is expected to call it {_win(call_chance)} of the time. "
        f"In all, you keep your dice {_win(told.win)} of the time{calling}."
    )


def describe_hint(advice: AdviceFields, drawn: str, why: str) -> str:
    """The drawn move and its reason, for a player in the middle of a match."""
    played = [each for each in advice.moves if each.probability >= _WORTH_SHOWING or each.move == drawn]
    mix = ", ".join(f"{describe_move(each.move)} ({_percent(each.probability)})" for each in played)
    chosen = f", drawn at random from its mix: {mix}" * (len(played) > 1)
    lines = f"The solver would play {describe_move(drawn)}{chosen}.", why
    return textwrap.indent("\n".join(map(_wrap, lines)), "  ")


def palifico_hint(game: Game, whole_round: bool = True) -> str | None:
    """A reminder, where the round that was asked about could as well be a palifico round."""
    could_open = game.dice[:1] if whole_round else game.dice
    has_palifico = game.rules.palifico and (game.seats > 2 or game.rules.palifico_with_two)
    if has_palifico and not game.palifico and 1 in could_open:
        return "If the opener has just dropped to one die, this is a palifico round: ask with --palifico."
    return None


def describe_assumptions(basis: Basis, rules: Rules, has_bids: bool) -> str | None:
    """What the figures of an answer take for granted, unless they are the solved round's."""
    if basis.source == "solved":
        return None
    names = [name for name in basis.against if name is not None]
    who = "typical people, who mostly bid what is likely true and sometimes bluff"
    if set(names) == {"equilibrium"}:
        who = "strong players who have left solved play, as people do"
    elif set(names) != {"people"}:
        who = f"players with these habits ({', '.join(names if len(set(names)) > 1 else names[:1])})"
    if basis.source == "odds":
        read = f" What the bids suggest, which is not used for that, assumes {who}." if has_bids else ""
        return f"Each move is judged by your own dice alone, as if the dice were counted right after it.{read}"
    text = f"The values assume {who}"
    text += "." if basis.worst_case is None else ", mixed with a perfect opponent as far as safety needs."
    if not basis.whole_round:
        text += " Earlier bids are taken to tell nothing"
        text += ", and none to be on the wild face." if rules.wild_bids_must_rise or rules.wild_until_bid else "."
    return text


def describe_rules(name: str, faces: int, wild: int | None, palifico: bool) -> str:
    """The rules in one line."""
    details = [f"{wild}s are wild" if wild else "nothing is wild"]
    if faces != 6:
        details.append(f"dice have {faces} faces")
    if palifico:
        details.append("palifico round, so the face cannot change")
    return f"{name} rules: {'; '.join(details)}"


def spaced(hand: Sequence[int] | None) -> str:
    return " ".join(map(str, hand or ()))


def _wrap(line: str) -> str:
    return textwrap.fill(line, _WIDTH, break_on_hyphens=False)


def _who(advice: AdviceFields, seat: int) -> str:
    if seat == advice.seat:
        return "You"
    return "Your opponent" if len(advice.dice) == 2 else f"Seat {seat}"


def _question(advice: AdviceFields, game: Game) -> list[str]:
    others = [count for seat, count in enumerate(advice.dice) if seat != advice.seat]
    if len(others) == 1:
        table = f"You hold {spaced(advice.hand)} against {describe_dice(others[0])}."
    else:
        dice = ", ".join(map(str, advice.dice))
        table = f"You hold {spaced(advice.hand)} in seat {advice.seat}. Dice from seat 0 on: {dice}."
    rules = f"{describe_rules(own_name(game.rules), advice.faces, advice.wild, advice.palifico)}."
    lines = [line for line in (rules, palifico_hint(game, advice.whole_round), table) if line]
    if not advice.whole_round:
        lines.append("  ...")
    lines += [f"  {_who(advice, bid.seat)} said {describe_move(bid.move)}" for bid in advice.bids]
    return lines if advice.bids else [*lines, "You open."]


def _instruction(move: Move) -> str:
    return f"bid {describe_move(move)}" if move.is_bid else "call" if move == "call" else "say exact"


def _headline(told: PricedMove, was_drawn: bool) -> str:
    instruction, share = _instruction(told.move) + ", as a bluff" * told.bluff, _percent(told.probability)
    if told.probability > 1 - _WORTH_SHOWING:
        return f"Advice: {instruction}."
    if was_drawn:
        return (
            f"Advice: {instruction}. This was drawn at random from the mix below, which plays it {share} of the time. "
            "Drawing keeps your hand hard to read."
        )
    return f"Advice: draw a move at random from the mix below. Most often ({share}) that is to {instruction}."


def _moves(advice: AdviceFields, told: PricedMove) -> list[str]:
    others = [each for each in advice.moves if each.probability < _WORTH_SHOWING and not each.natural]
    hidden: set[Move | None] = {each.move for each in sorted(others, key=lambda each: each.loss)[_ALTERNATIVES:]}
    hidden -= {advice.named, told.move}
    shown = [each for each in advice.moves if each.move not in hidden]
    tied = sum(each.within_noise for each in shown) > 1
    lines = [f"  {'move':<24}{'play':>5}{'win round':>11}{'value':>8}{'loss':>7}{'true if called':>16}"]
    for each in shown:
        name = f"{describe_move(each.move)} ({each.move})" if each.move.is_bid else each.move
        play = _percent(each.probability).replace("under ", "<").replace("over ", ">") if each.probability else "-"
        true = "" if each.if_called is None else f"{each.if_called:.0%}"
        marks = {"bluff": each.bluff, "tied": tied and each.within_noise, "estimate": each.estimated}
        notes = ", ".join(mark for mark, applies in marks.items() if applies)
        figures = f"{play:>5}{each.win:>11.0%}{each.value:>+z8.3f}{each.loss:>7.3f}{true:>16}"
        lines.append(f"  {name:<24}{figures}  {notes}".rstrip())
    unit = "chance of winning the match" if advice.payoff == "match" else "dice gained on the others"
    lines.append(f"  (win round: you lose no die; value: {unit}; loss: against the best)")
    if tied:
        lines.append(f"  (tied: no mistake, since it is played or within {advice.noise:.3f} of the mix's value)")
    if any(each.probability >= _WORTH_SHOWING and each.loss > advice.noise for each in shown):
        why = "the solve has not quite settled"
        if advice.worst_case is not None:
            why = "values assume one opponent, and the mix must be safe against all"
        lines.append(f"  (a played move shows a loss because {why})")
    if any(each.estimated for each in shown):
        lines.append("  (estimate: the solve passed this bid over, so it is priced by looking one turn ahead)")
    return lines


def _reasons(advice: AdviceFields) -> list[str]:
    if advice.bid_true is None or advice.bidder_holds is None:
        return []
    bid, holds = advice.bids[-1].move, advice.bidder_holds
    counted = f"{bid.face}s" + (f" and {advice.wild}s" if advice.wild not in (None, bid.face) else "")
    counts = [f"{count} ({chance:.0%})" for count, chance in enumerate(holds.matching) if chance >= _WORTH_SHOWING]
    hands = [f"{spaced(hand.hand)} ({_percent(hand.probability)})" for hand in holds.hands[:3]]
    return [
        f"Chance of at least {describe_move(bid)}: {_percent(advice.bid_true.own_dice)} from your dice alone, "
        f"{_percent(advice.bid_true.given_bids)} given the bids.",
        f"How many {counted} {_who(advice, holds.seat).lower()} probably holds: {', '.join(counts)}.",
        f"Their likeliest hands: {', '.join(hands)}.",
    ]


def _percent(chance: float) -> str:
    """Never rounds a doubt into a certainty."""
    return "under 1%" if 0 < chance <= 0.005 else "over 99%" if 0.995 <= chance < 1 else f"{chance:.0%}"


def _win(chance: float) -> str:
    """For a figure from a solve, whose rounding errors are no doubts."""
    return _percent(round(chance, 5))


def _how_often(chance: float, state: str) -> str:
    return f"certainly {state}" if chance == 1 else f"{state} {_percent(chance)} of the time"


def describe_source(basis: Basis) -> str:
    """Where an answer or a table comes from, and what is proved of it."""
    if basis.source == "odds":
        return f"Source: odds. Nothing was solved, and no proof covers this answer. {basis.assumed}"
    if basis.source == "solved":
        text = f"Source: solved. This is play from a strategy with exploitability {basis.exploitability:.2g}."
        text += " It aims at your opponent's habits, as far as your risk allows." if basis.risk else ""
        if basis.worst_case is None:
            return f"{text} With three or more players that is no guarantee, and such play can lose to people."
    else:
        text = f"Source: re-solved, because {basis.reason}. {basis.assumed}"
        if basis.worst_case is None:
            return f"{text} The proof does not cover this answer."
        if basis.kept >= 0.05:
            text += f" New play alone could be exploited, so {basis.kept:.0%} of the mix is the earlier, safe play."
    return (
        f"{text} Worst case, proved: if you always follow this advice, a perfect opponent gains at most "
        f"{basis.worst_case:.3g} a round on the game's value, averaged over the two seats."
    )
