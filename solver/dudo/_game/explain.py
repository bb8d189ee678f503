"""Games and rules in plain words. Every sentence is chosen by a field, so house rules read as well as presets."""

from dataclasses import replace

from dudo._game.game import Game, bidding_of, trace, wild_of
from dudo._game.moves import Move
from dudo._game.notation import describe_dice
from dudo._game.raising import wild_face
from dudo._game.rules import Rules

PRESETS_IN_BRIEF = {
    "dudo": "ones are wild and bids on them count double (the default)",
    "pacos": "ones are wild, and neither quantity nor face may go down",
    "perudo": "dudo with palifico and calza",
    "openspiel": "OpenSpiel's liars_dice: the highest face is wild",
    "openspiel-reset-quantity": "the same, with bids ranked by face first",
    "bluff": "stars count double, and a wrong call can cost several dice",
    "plain": "no wild face",
    "joker": "ones are wild, and nobody may bid on them",
}

_EXAMPLE_DICE = (3, 3, 3, 3)

_RAISES = {
    "quantity-then-face": "Keep the quantity and name a higher face, or raise the quantity and name any face.",
    "face-then-quantity": "Keep the face and raise the quantity, or name a higher face with any quantity.",
    "neither-down": "Raise the quantity, the face or both. Neither may go down.",
}
_LOSSES = {
    "one-die": "If the bid falls short the bidder loses a die; otherwise the caller does.",
    "difference": (
        "Whoever was wrong loses as many dice as the count differs from the bid, or all they have if that is fewer. "
        "If the count equals the bid, everyone but the bidder loses one."
    ),
}
_OPENERS = {
    "loser": "The loser of the call opens, or the next player clockwise if the loser is out.",
    "winner": "The winner of the call opens.",
}


def describe_game(game: Game) -> str:
    """Such as "5v5, dudo rules"."""
    listed = ",".join(map(str, game.dice))
    dice = f"{game.dice[0]}v{game.dice[1]}" if game.seats == 2 else f"{game.seats} players with {listed} dice"
    faces = "" if game.faces == 6 else f", {game.faces} faces"
    return f"{dice}, {game.rules.name} rules{faces}{', palifico' if game.palifico else ''}"


def explain_rules(rules: Rules, faces: int = 6) -> list[tuple[str, str]]:
    """Headings, each with a short paragraph."""
    # The example's first bid need not be an opening.
    game = Game(_EXAMPLE_DICE, replace(rules, least_opening=1), faces)
    sections = [
        (
            "A round",
            "Everyone rolls in secret. The opener bids; then, clockwise, each player raises the standing bid or calls "
            "it. The bid 3x2 claims that at least three dice on the table show a 2. No bid may exceed the number of "
            "dice on the table.",
        ),
        ("Wild dice", _wild_dice(rules, faces)),
        ("Raising", _RAISES[rules.raises]),
    ]
    if rules.least_opening > 1:
        least = f"An opening bid claims at least {rules.least_opening} dice, or all the dice if there are fewer."
        sections.insert(1, ("Opening", least))
    if rules.wild != "none":
        sections.append((f"Bids on {wild_of(game)}s", _wild_bids(rules, f"{wild_of(game)}s")))
    sections += [
        ("For example", _examples(game)),
        ("A call", f"All dice are shown and counted. {_LOSSES[rules.loss]}"),
        ("Next round", f"{_OPENERS[rules.next_opener]} The last player with dice wins the match."),
    ]
    if rules.palifico:
        left = "even with only two players left" if rules.palifico_with_two else "with three or more players left"
        when = f"When a player first drops to one die, {left}, that player opens a palifico round."
        sections.append(("Palifico", f"{when} {explain_palifico(rules)}"))
    if rules.calza:
        sections.append(("Calza", _calza(rules)))
    return sections


def _wild_dice(rules: Rules, faces: int) -> str:
    wild = wild_face(rules, faces)
    if not wild:
        return "No face is wild."
    name = "Ones (aces, or pacos)" if rules.wild == "ones" else f"{wild}s, the highest face,"
    text = f"{name} are wild: they count for a bid on any face."
    if rules.wild_until_bid and rules.wild_bids != "never":
        text += f" Once anyone bids {wild}s, they count only as {wild}s for the rest of the round."
        text += " That changes the count, and not which bids may follow."
    return text


def _wild_bids(rules: Rules, wilds: str) -> str:
    if rules.wild_bids == "never":
        return "Nobody may bid on the wild face."
    sentences = ["A bid on the wild face counts each wild die once."]
    sentences.append("It may open a round." if rules.open_on_wild else "It may not open a round.")
    if rules.wild_bids == "ordinary":
        return " ".join([*sentences, "It ranks like a bid on any other face."])
    half = "halve the quantity, round down and add one" if rules.enter_wild_extra else "halve the quantity and round up"
    sentences.append(f"To switch to {wilds}, {half}.")
    if rules.wild_bids_must_rise:
        sentences.append(f"The bid must also exceed every earlier bid on {wilds} in this round.")
    double = "double the quantity and add one" if rules.leave_wild_extra else "double the quantity"
    sentences.append(f"After a bid on {wilds}, either bid more {wilds}, or switch to another face: {double}.")
    return " ".join(sentences)


def _examples(game: Game) -> str:
    plain_faces = [face for face in range(1, game.faces + 1) if face != wild_of(game)]
    history = [Move(5, plain_faces[len(plain_faces) // 2])]
    if game.rules.wild_bids == "halved":
        history += [move for move in game.legal_moves(history) if move.is_bid and move.face == wild_of(game)][:1]
    sentences = []
    for length, bid in enumerate(history, start=1):
        lowest = bidding_of(game).lowest_on_each_face(trace(game, history[:length])[1])
        sentences.append(f"After {bid} you may bid {', '.join(lowest)}, or more of any of those faces.")
    return " ".join(sentences)


def explain_palifico(rules: Rules) -> str:
    """How a palifico round differs from others."""
    sentences = []
    if rules.wild != "none" and rules.palifico_wild:
        sentences.append("The wild face stays wild in it, with the usual rules for bids on it.")
    elif rules.wild != "none":
        sentences.append("No face is wild in it, and any face may open.")
    if rules.palifico_change_face == "one-die":
        sentences.append("Only a player with one die may change the face; the others keep that of the standing bid.")
    else:
        sentences.append("The face of the opening bid cannot change.")
    return " ".join(sentences)


def _calza(rules: Rules) -> str:
    sentences = [
        "In place of a raise or a call, the player to move may say exact: the count equals the bid. Wrong loses a die."
    ]
    if rules.calza_reward == "others-lose":
        sentences.append("Right costs every other player a die.")
    else:
        alone = f"{describe_dice(rules.starting_dice)} for a round on its own"
        sentences.append(f"Right wins one back, up to the number that the match began with ({alone}).")
    sentences.append("That player opens next, or the next one clockwise if they are out.")
    if barred := ["in a palifico round"] * rules.palifico + ["with two players left"] * (not rules.calza_with_two):
        sentences.append(f"It is not allowed {' or '.join(barred)}.")
    if rules.calza_with_two:
        sentences.append("The last two players may say it too.")
    if rules.calza_needs_half:
        total = rules.starting_total or f"{rules.starting_dice} a seat for a round on its own"
        sentences.append(
            f"Once fewer than half of the dice that the match began with ({total}) are in play, "
            "only a player with one die may say it."
        )
    return " ".join(sentences)
