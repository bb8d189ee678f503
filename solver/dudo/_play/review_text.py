"""A review in words."""

from itertools import groupby

from dudo._advice.fields import Fields
from dudo._advice.wording import spaced
from dudo._game.moves import CALL
from dudo._game.notation import describe_dice, describe_move
from dudo._game.round import Round

_NEGLIGIBLE_LOSS = 0.005  # which prints as 0.00
_NOTABLE = 0.08  # how far a habit must be from the advice's own to be worth a word
_HABITS = {
    "bluffs": ("bluffs less", "bluffs more"),
    "calls": ("calls later", "calls earlier"),
    "stays": ("just adds one less often", "just adds one more often"),
    "believes": ("believes bids less", "believes bids more"),
    "opens": ("opens lower", "opens higher"),
}
_MODELS = {"people": "a typical person", "me": "a typical person", "equilibrium": "a perfect player"}


def describe_review(review: Fields) -> str:
    """Every round with its priced moves and its outcome, and then each player."""
    lines = ["What each move lost against the best one, by what its maker could know (0 is best).", review.assumed]
    width = max(len(player.name) for player in review.players)
    by_round = {number: list(moves) for number, moves in groupby(review.moves, key=lambda move: move.round)}
    for outcome in review.outcomes:
        table = ", ".join(map("{} {}".format, outcome.players, outcome.dice))
        lines += ["", f"Round {outcome.round}{', palifico' * outcome.palifico}: {table}"]
        for move in by_round.get(outcome.round, ()):
            lines.append(f"  {move.player:<{width}}  {spaced(move.hand):<9}  {describe_loss(move)}")
        lines.append(f"  {outcome.text}")
    if any(move.estimated and move.better for move in review.moves):
        lines += ["", "~ marks a move that was not solved, and whose loss is a rougher estimate."]
    if review.unpriced:
        out_of_turn = " or the move was out of turn" * any(outcome.out_of_turn for outcome in review.outcomes)
        lines += ["", f"Not priced, since the player's dice are not known{out_of_turn}: {_count(review.unpriced)}."]
    for player in review.players:
        lines += ["", describe_player(player)]
    names = ", ".join(player.name for player in review.players)
    return "\n".join([*lines, "", f"For advice at a table of {names}, in that order:", f"  --against {review.against}"])


def describe_assumptions(review: Fields, risk: float, by_odds: bool, for_match: bool) -> str:
    """The rules and the opponents that the moves were judged by."""
    rules: list[str] = []
    for (name, faces), outcomes in groupby(review.outcomes, key=lambda outcome: (outcome.rules, outcome.faces)):
        words = f"house rules ({name})" if "," in name else f"the {name} rules"
        words += f" with {faces} faces" * (faces != 6)
        rules.append(f"from round {next(outcomes).round} by {words}" if rules else words)
    models = {player.name: _MODELS.get(player.judged_as.lower(), player.judged_as) for player in review.players}
    if by_odds:
        opponents = "on the odds alone"
    elif len(set(models.values())) == 1:
        opponents = f"taking each opponent for {models[review.players[0].name]}"
    else:
        opponents = "taking " + ", ".join(f"{name} for {model}" for name, model in models.items())
    with_risk = f", with a risk of {risk:g} in rounds of two" * bool(risk)
    match = " With three or more players, a move is judged by the chance of winning the match." * for_match
    return f"Judged by {' and '.join(rules)}, {opponents}{with_risk}.{match}"


def describe_outcome(played: Round) -> str:
    """Who ended a round, the count, and who lost or won dice."""
    if played.caller is None:
        return "The round was not played to its end."
    verb = "called" if played.history[-1] == CALL else "said calza to"
    text = f"{played.names[played.caller]} {verb} {describe_move(played.history[-2])}"
    text += " out of turn" * played.out_of_turn + f", and the count was {played.count}" * (played.count is not None)
    if played.changes is None:
        return f"{text}. The notes do not say who lost."
    for name, held, change in zip(played.names, played.game.dice, played.changes, strict=True):
        amount = "a die" if abs(change) == 1 else describe_dice(abs(change))
        text += f". {name} {'won back' if change > 0 else 'lost'} {amount}" * bool(change)
        text += " and went out" * (held + change == 0)
    return text + (". Exactly right, but there is no die to win back." if not any(played.changes) else ".")


def describe_loss(move: Fields) -> str:
    """A move, what it lost, and a better one. A move that the advice plays, or that is as good, loses nothing."""
    loss = "~" * move.estimated + f"{move.loss:.2f}" if move.better else "0.00"
    better = f"  better: {describe_move(move.better)}" if move.better and move.loss >= _NEGLIGIBLE_LOSS else ""
    return f"{describe_move(move.move):<16}{loss:>6}{better}"


def describe_player(player: Fields) -> str:
    """One player's losses, worst mistakes and habits."""
    if not player.moves:
        return f"{player.name}: no move with known dice, so nothing can be said."
    lines = [f"{player.name}: lost {player.cost:.2f} in {_count(player.moves)}."]
    for move in player.worst:
        when = f"after {describe_move(move.history[-1])}" if move.history else "to open"
        made = f"{describe_move(move.move)} {when}, holding {spaced(move.hand)}"
        lines.append(f"  {move.loss:.2f} in round {move.round}: {made}. Better: {describe_move(move.better)}.")
    if not player.worst:
        lines.append("  No clear mistake.")
    own, advised = player.habits, player.advice_habits
    habits = "; ".join(
        f"{words[own[name] > advised[name]]} ({own[name]:.2f} against its {advised[name]:.2f})"
        for name, words in _HABITS.items()
        if abs(own[name] - advised[name]) >= _NOTABLE
    )
    evidence = f"{player.evidence} evidence ({_count(player.decisions)})"
    lines.append(f"  Habits beside the advice's own, on {evidence}: {habits or 'none stands out'}.")
    return "\n".join([*lines, f"  As a style: {player.style}"])


def _count(moves: int) -> str:
    return f"{moves} move{'s' * (moves != 1)}"
