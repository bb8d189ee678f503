"""The served page's four screens, in real Chromium: on a phone by touch, and on a desk by keyboard."""

import json
import re
import time

import pytest
from playwright.sync_api import expect

import dudo
from dudo._cli.main import main
from dudo._web.answers import ROUTES
from served import (
    PHONE,
    SMALL_PHONE,
    SMALL_TABLE,
    Served,
    advised,
    begin,
    eventually,
    expect_bids,
    expect_figures,
    expect_said,
    expect_table,
    expect_to_fit,
    fill_form,
    middle,
    number,
    press,
    tab_to,
    tap,
    tile,
)

pytestmark = pytest.mark.slow

TOLD = "#advised.primary"
MARKUP = "<img src=x> <b>Bo"
REMARKS = "# a remark\n" * 40
NOTES = f"""Friday night
{REMARKS}
Players: A 2, <i>b 2, C 1
a: ONE 3
<i>b: two 4s
C: dudo
dice: A 13, <i>b 23

<i>b: one 2
{REMARKS}"""


def test_an_evening_by_touch(visit, app):
    page = visit(app.url, **PHONE)
    fill_form(page, ["Ana", MARKUP], [2, 2, 1])
    page.get_by_label("Style of player 2").select_option("wild")
    page.locator("#opener").select_option(label="Ana")
    page.reload()  # which loses nothing of the form
    begin(page)
    tap(page, "31", "1x3 2x2")
    advice = dudo.Agent(against=["wild", "people", "me"]).advisor(dudo.Game((2, 1, 2), faces=4)).advise("13", "1x3 2x2")
    for _ in range(2):
        told = page.locator(TOLD).get_attribute("data-advised")
        expect(page.locator("#why")).to_have_text(advice.why_play(told))
        assert next(row["probability"] for row in advice["moves"] if row["move"] == told) > 0
        expect(page.locator("#advised")).to_be_in_viewport()
        expect_figures(page, advice)
        expect_to_fit(page)
        page.reload()

    tap(page, moves="call")
    expect(page.locator(".outcome b")).to_have_text([f"{MARKUP} loses a die", "You lose a die"])
    press(page.locator(".outcome").last)
    expect_table(page, [1, 2, 1], "Me")
    press(page.locator("#undo"))
    expect(page.locator("#toast")).to_have_text("Undid the end of round 1.")
    page.get_by_label("Ana").press_sequentially("3")
    expect(page.get_by_label("Ana")).to_have_attribute("aria-invalid", "false")
    page.keyboard.press("4")
    page.get_by_label(MARKUP).fill("4")
    expect(page.locator(".outcome")).to_have_text([f"{MARKUP} loses a dieThe dice shown make 1"])
    press(page.locator(".outcome"))
    expect_table(page, [2, 2, 0], "Me")  # The loser is out, so the next player opens.

    press(page.get_by_text("Review the evening"))
    expect(page.locator("#every-move li")).to_have_count(3)
    expect(page.locator("#every-move")).to_contain_text("lost a die")
    expect(page.locator("#assumed")).to_contain_text("wild")
    assert f'dice: Ana 34, "{MARKUP}" 4, Me 13' in page.locator("#notes").input_value()
    assert page.locator("img").count() == 0
    expect_to_fit(page)
    page.get_by_text("Use this style in the evening").first.tap()
    style = page.locator(".reviewed-player", has_text="Ana").locator("code").inner_text()
    page.get_by_role("link", name="Evening").tap()
    page.get_by_text("Correct the table").tap()
    expect(page.get_by_label("Style of player 2")).to_have_value(style)


def test_house_rules_decide_the_dice_and_the_opener(visit, app, monkeypatch):
    monkeypatch.setitem(ROUTES, "ready", lambda *_: {})  # No advice is asked for.
    page = visit(app.url, **PHONE)
    fill_form(page, ["B", "C"], [2] * 8, "perudo", [("calza_reward", "others lose")])
    expect(page.get_by_text("Add a player")).to_have_count(0)
    begin(page)
    tap(page, moves="7x3 8x3 exact")
    expect(page.locator(".outcome b")).to_have_text(["C loses a die", re.compile("You, B, Player .* lose a die")])
    expect(page.locator(".outcome small").first).to_have_text("If there are fewer than 8 or 9 or more")
    press(page.locator(".outcome").first)
    expect_table(page, [2, 2, 1, 2, 2, 2, 2, 2], "C")
    expect(page.locator("#table h2")).to_have_text("Round 2 · 15 dice · palifico")
    tap(page, moves="3x2")
    assert page.locator("button.tile").evaluate_all("(tiles) => tiles.every((tile) => /x2|call/.test(tile.ariaLabel))")
    expect_to_fit(page)


def test_an_evening_by_keyboard_to_its_end(visit, app):
    page = visit(app.url)
    tab_to(page, '[aria-label="Remove player 2"]')
    page.keyboard.press("Enter")
    for chair in 1, 2:
        tab_to(page, f'[aria-label="Dice of player {chair}"]')
        page.keyboard.press("Home")
    tab_to(page, '[data-key="risk"]')
    page.keyboard.press("End")
    tab_to(page, "#start")
    page.keyboard.press("Enter")
    expect(page.locator(".pad :focus")).to_have_count(1)
    page.keyboard.press("3")
    page.locator(TOLD).wait_for()
    expect_figures(page, dudo.Agent(risk=0.1).advisor(dudo.Game((1, 1), faces=4)).advise("3"))
    tab_to(page, "#advised")
    page.keyboard.press("Enter")
    expect(page.locator(".board :focus")).to_have_attribute("data-move", "call")
    page.keyboard.press("Enter")
    expect(page.locator(".outcome").first).to_be_visible()
    tab_to(page, ".outcome:last-child")
    page.keyboard.press("Enter")
    expect(page.locator("#winner h2")).to_have_text("You win!")
    page.keyboard.press("u")
    expect(page.get_by_text("Who lost?")).to_be_visible()


def test_the_told_move_is_drawn_and_kept_for_the_turn(visit):
    game = dudo.Game((1, 1))
    hand, mix = max(
        ((face, dudo.advise(game, [face])) for face in range(1, 7)), key=lambda each: -each[1].moves[0].probability
    )
    with Served(game=game) as app:
        question = {"game": game.to_dict(), "hand": [hand], "bids": [], "against": "people", "risk": 0}
        drawn = [json.loads(app.ask("advice", question | {"seed": seed})[1])["drawn"] for seed in range(30)]
        assert drawn == [mix.draw(seed) for seed in range(30)] and len(set(drawn)) > 1

        page = visit(app.url, **PHONE)
        seeds = []
        page.route(
            "**/api/advice", lambda route: (seeds.append(route.request.post_data_json["seed"]), route.continue_())
        )
        begin(page)
        tap(page, str(hand))
        told = page.locator(TOLD).get_attribute("data-advised")
        assert told == mix.draw(seeds[0])
        expect(page.locator("#why")).to_have_text(mix.why_play(told))
        expect(page.locator("#mix")).to_contain_text("Drawn from")
        press(page.locator(TOLD))
        press(page.locator("#undo"))
        expect(page.locator(TOLD)).to_have_attribute("data-advised", told)
        page.reload()
        expect(page.locator(TOLD)).to_have_attribute("data-advised", told)
        assert len(set(seeds)) == 1
        tap(page, moves="1x2 1x3")
        page.locator(TOLD).wait_for()
        assert len(set(seeds)) == 2
        page.unroute_all()


def test_a_small_phone_shows_the_advice_and_three_rows_of_bids_that_stay_put(visit, app):
    page = visit(app.url, **SMALL_PHONE)
    fill_form(page, ["Alexander Smith", "Alexander Jones"], [2] * 6, "perudo")
    expect(page.locator("#rules-in-brief")).to_contain_text("palifico and calza")
    page.locator("#opener").select_option("4")
    begin(page)
    expect(page.locator("#rules-name")).to_have_text("perudo rules, 4 faces")
    tap(page, "13", "3x3")
    before = page.locator(".board").bounding_box()
    tap(page, moves="4x3")
    expect(page.locator(TOLD)).to_be_in_viewport(ratio=1)
    assert page.locator(".board").bounding_box() == before
    expect(tile(page, "6x4")).to_be_in_viewport(ratio=1)  # in the third row
    for end in "Smith", "Jones":
        assert page.locator(".seating").get_by_text(end, exact=True).bounding_box()["width"] > 20


def test_a_correction_keeps_palifico_and_the_round_and_can_change_the_rules(visit, app):
    page = visit(app.url, **PHONE)
    fill_form(page, ["Ana", "Ben"], [2, 2, 2], "perudo")
    begin(page)
    tap(page, moves="5x3 call")
    press(page.locator(".outcome", has_text="You lose"))
    expect(page.locator("#card")).to_contain_text("The face of the opening bid cannot change")
    tap(page, "1", "1x3 2x3 3x3")

    def correct(change):
        press(page.get_by_text("Correct the table"))
        change()
        press(page.get_by_text("Save"))
        expect(page.locator(".board")).to_be_visible()

    correct(lambda: page.get_by_label("Dice of player 3").select_option("3"))
    expect(page.locator("#table h2")).to_have_text("Round 2 · 6 dice · palifico")
    expect_said(page, 3)
    assert page.locator(TOLD).get_attribute("data-advised") in ("call", "4x3", "5x3", "6x3")

    correct(lambda: page.get_by_role("checkbox", name="Palifico").uncheck())
    expect(page.locator("#table h2")).to_have_text("Round 2 · 6 dice")
    correct(lambda: (page.get_by_role("checkbox", name="Palifico").check(), page.locator("#opener").select_option("1")))
    expect(page.locator("#table h2")).to_contain_text("palifico")
    expect_said(page, 0)
    expect(page.locator(".held .die")).to_have_count(1)
    correct(lambda: page.locator('[data-key="rules"]').select_option("pacos"))
    expect(page.locator("#table .heading")).to_contain_text("Round 2 · 6 dicepacos rules")

    press(page.get_by_text("New evening"))
    page.locator("#opener").select_option("2")
    press(page.get_by_label("Remove player 2"))
    expect(page.locator("#opener option:checked")).to_have_text("Ben")
    page.go_back()
    expect_table(page, [1, 2, 3], "Ana")


def test_a_calza_out_of_turn_and_players_who_leave(visit, app):
    page = visit(app.url, **PHONE)
    fill_form(page, ["Ana", "Ben", "Cy"], [2] * 4, "perudo")
    begin(page)

    def untidy(what):
        press(page.get_by_text("Out of turn, or leaving"))
        expect(page.get_by_label("Me calls")).to_have_count(0)  # on their own bid
        press(page.get_by_label(what))

    tap(page, moves="2x3")
    untidy("Cy says exact")
    expect(page.locator(".said small")).to_have_text(["Me", "Cy"])
    press(page.locator(".outcome", has_text="Cy loses a die"))
    expect_table(page, [2, 2, 2, 1], "Cy")
    untidy("Cy leaves")
    expect_table(page, [2, 2, 2, 0], "Me")
    expect(page.locator("#table h2")).to_have_text("Round 2 · 6 dice")
    untidy("Me leaves")
    expect(page.locator("#card")).to_contain_text("You are out")
    press(page.locator("#undo"))
    expect(page.locator("#toast")).to_have_text("Undid your leaving.")
    expect_table(page, [2, 2, 2, 0], "Me")
    tap(page, moves="1x2")
    press(page.get_by_text("Review the evening"))
    expect(page.locator("#every-move")).to_contain_text(re.compile("Cy .* out of turn.*Cy lost a die"))


@pytest.mark.parametrize("gap", [0.06, 0.3])
def test_a_double_tap_is_one_tap(visit, app, gap):
    page = visit(app.url, **PHONE)
    touch = page.context.new_cdp_session(page)

    def tap_twice(control, has_acted):
        """The taps carry their own times, so a slow machine cannot stretch the gap."""
        (x, y), start = middle(control), time.time()
        for moment in start, start + gap:
            for kind, points in ("touchStart", [{"x": x, "y": y}]), ("touchEnd", []):
                touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": moment})
            has_acted()
        time.sleep(max(0, start + 0.36 - time.time()))

    tap_twice(page.get_by_text("Start the evening"), page.locator(".board").wait_for)
    tap_twice(page.locator("#face-3"), page.locator(".held .die").first.wait_for)  # which is two 3s
    tap_twice(tile(page, "2x3"), page.locator(".said small").first.wait_for)
    eventually(app.moves_kept)
    assert [next(iter(entry)) for entry in app.kept("evening")] == ["table", "hand", "hand", "move"]
    expect_said(page, 1)

    page.goto(f"{app.url}#screen=explore&bids=1x2")
    expect_bids(page, ["1x2"])
    tap_twice(tile(page, "2x3"), lambda: page.locator("body[data-bids^='1x2 2x3']").wait_for())
    expect(page.locator("#strip li")).to_have_count(3)


def test_a_style_stays_with_its_player(visit, app):
    page = visit(f"{app.url}#screen=review", **PHONE)

    def adopt(name):
        panel = page.locator(".reviewed-player", has=page.locator("h2", has_text=name))
        press(panel.get_by_text("Use this style"))
        return panel.locator("code").inner_text()

    page.locator("#notes").fill("players: Ana 2, Bo 2\nAna: three 3s\nBo: call\ndice: Ana 22, Bo 44")
    press(page.locator("#run-review"))
    styles = [adopt("Ana")]  # before any evening
    press(page.get_by_role("link", name="Evening"))
    fill_form(page, ["ana", "Count", "Tom, Jr"], [2] * 4)
    expect(page.get_by_label("Style of player 2")).to_have_value(styles[0])
    page.get_by_label("Style of player 3").select_option("wild")
    begin(page)
    tap(page, moves="1x2 1x3 4x3 call")
    page.get_by_label("Count").fill("22")
    page.get_by_label("Tom, Jr").fill("33")
    press(page.get_by_text("New evening"))
    page.get_by_label("Style of player 4").select_option("never-bluffs")

    press(page.locator("#tab-review"))
    expect(page.locator(".reviewed-player h2")).to_have_text(["Ana", "Bo"])  # Until then the screen may move.
    page.once("dialog", lambda question: question.dismiss())
    with page.expect_event("dialog"):  # Otherwise the next handler may get this question too.
        press(page.get_by_text("Take this evening"))
    expect(page.locator(".reviewed-player h2")).to_have_text(["Ana", "Bo"])  # Cancelling blanks nothing.
    page.once("dialog", lambda question: question.accept())
    press(page.get_by_text("Take this evening"))
    expect(page.locator(".reviewed-player")).to_have_count(4)
    page.locator("#notes").fill(page.locator("#notes").input_value() + "# edited")
    press(page.locator("#run-review"))
    expect(page.locator("#assumed")).to_contain_text("wild")
    styles += [adopt("Count"), adopt("Tom")]

    press(page.get_by_role("link", name="Evening"))  # where the form is still open
    expect(page.get_by_label("Style of player 4")).to_have_value(styles[2])
    press(page.get_by_text("Cancel"))
    press(page.locator("#undo"))
    press(page.locator("#undo"))
    expect(page.locator("#toast")).to_have_text("Undid Tom, Jr's Call.")
    assert eventually(lambda: app.kept("styles")) == dict(zip(["ana", "count", "tom, jr"], styles, strict=True))
    press(page.locator("#tab-review"))
    expect(page.locator("#notes-age")).to_have_text("These notes are not the evening as it stands now.")


def test_a_player_is_learned_by_name_and_remembered_the_next_evening(visit, app):
    page, agent, game = visit(app.url, **PHONE), dudo.Agent(), dudo.Game((2, 2, 2), faces=4)
    agent.observe(game, "1x2 4x3 call", [None, "24", "44"], ["me", "ana", "player 3"])
    fill_form(page, ["Ana"], [2, 2, 2])
    begin(page)
    tap(page, moves="1x2 4x3 call")
    page.get_by_label("Ana").fill("24")
    page.get_by_label("Player 3").fill("44")
    press(page.locator(".outcome", has_text="Ana loses"))
    tap(page, "33", "1x3 2x3")
    advisor = agent.advisor(dudo.Game((1, 2, 2), faces=4), ["ana", "player 3", "me"])
    assert advisor.against[0] != "people"
    expect(page.locator("#figures")).to_contain_text(f"Ana: {advisor.against[0]}.")
    expect_figures(page, advisor.advise("33", "1x3 2x3"))

    press(page.get_by_text("New evening"))
    begin(page)
    tap(page, "33")
    expect(page.locator("#figures")).to_contain_text(f"Ana: {advisor.against[0]}. Player 3: people.")


def test_explore_answers_any_bid_at_any_table(visit, app, capsys):
    page = visit(f"{app.url}#screen=explore", **PHONE)
    expect_bids(page, [])
    page.get_by_text("Change", exact=True).tap()
    page.get_by_label("Dice, from the opener on").fill("9")
    page.keyboard.press("Enter")
    expect(page.locator("#warning")).to_contain_text("at least two players")
    page.get_by_label("Dice, from the opener on").fill("2,1,1")
    page.keyboard.press("Enter")
    page.locator('[data-key="rules"]').select_option("pacos")
    expect(page.locator(".table summary").first).to_contain_text("Dice 2,1,1 · pacos rules")
    expect_bids(page, [])
    page.get_by_label("Find a hand").fill("24")
    for made, bid in enumerate(bids := ["1x2", "3x2", "2x1"], start=1):
        press(tile(page, bid))
        expect_bids(page, bids[:made])
    question = ["--dice", "2,1,1", "--faces", 4, "--rules", "pacos", "--hand", 24, "--bids", " ".join(bids)]
    expect_figures(page, advised(capsys, *question))
    expect_to_fit(page)
    for screen in "Review", "Explore":
        page.get_by_role("link", name=screen).tap()
    expect(page.get_by_label("Find a hand")).to_have_value("24")

    page.locator("#against").select_option("wild")
    expect(page).to_have_url(re.compile("against=wild.*bids=1x2,3x2,2x1&hand=2,4"))
    page.get_by_label("Dice, from the opener on").fill("1,1")
    page.keyboard.press("Enter")
    expect_bids(page, ["1x2"])
    expect(page.locator("#warning")).to_be_hidden()


def test_a_link_names_its_table_whatever_the_server_starts_from(visit, app):
    page = visit(f"{app.url}#screen=explore&bids=1x2")
    expect_bids(page, ["1x2"])
    with Served(game=dudo.Game((1, 2, 2), dudo.Rules.preset("perudo", least_opening=2), palifico=True)) as other:
        page = visit(other.url + page.locator("#link").get_attribute("href"), **PHONE)
        expect_bids(page, ["1x2"])
        expect(page.locator(".table summary").first).to_contain_text("Dice 2,2,1 · dudo rules, 4 faces")


def test_practice_grades_keeps_the_score_and_brings_a_miss_back(visit, app, monkeypatch):
    # With two 3s in hand, calling one 3 is a blunder. The later deals are the server's own.
    deals, deal = [{"bids": ["1x3"], "hand": [3, 3], "kind": "raise"}], ROUTES["deal"]
    monkeypatch.setitem(ROUTES, "deal", lambda *asked: deals.pop() if deals else deal(*asked))
    page = visit(f"{app.url}#screen=practise", **PHONE)
    press(tile(page, "call"))
    advice = dudo.Agent().advisor(SMALL_TABLE).advise("33", "1x3", "call")
    loss = next(row["loss"] for row in advice["moves"] if row["move"] == "call")
    for _ in range(2):
        expect(page.locator("#verdict")).to_have_text(f"Blunder Call costs {loss:.3f}.")
        expect(page.locator("#score li")).to_have_text(["Raising a safe bid0 of 1"])
        expect_figures(page, advice)
        expect_to_fit(page)
        page.reload()

    page.get_by_text("Change", exact=True).tap()  # Another table keeps the spots that were missed.
    page.locator('[data-key="rules"]').select_option("pacos")
    for _ in range(4):
        press(page.locator("button.tile").last)
        expect(page.locator("#next")).to_be_focused()
        page.keyboard.press("Enter")
    expect(page.get_by_text("Missed before, dudo rules")).to_be_visible()
    spot = eventually(lambda: (spot := app.kept("practice")["spot"]).get("again") and spot)
    assert (spot["bids"], spot["hand"]) == (["1x3"], [3, 3])
    press(tile(page, [row["move"] for row in advice["moves"] if row["probability"]][-1]))
    expect(page.locator(".grade")).to_have_text("Best")
    expect(page.locator("#score")).to_contain_text("of 6 good or best")
    assert "Seat" not in page.locator("#table").inner_text()
    page.keyboard.press("Enter")
    expect(page.locator("#table .heading")).to_have_text("5 dice on the table")  # The other misses wait their turn.


def test_practice_asks_more_often_for_a_weak_kind(visit, app, monkeypatch):
    asked = []
    monkeypatch.setitem(ROUTES, "ready", lambda *_: {})
    monkeypatch.setitem(ROUTES, "advice", lambda *_: {})
    monkeypatch.setitem(
        ROUTES, "deal", lambda question, _: asked.append(question.read("kind", str)) or {"bids": [], "hand": [1, 2]}
    )
    page = visit(f"{app.url}#screen=review")
    for weak in "raise", "high":
        scores = {
            kind: {"tries": 8, "passed": 8 * (kind != weak), "cost": 0, "recent": [kind != weak] * 8}
            for kind in ("opening", "raise", "close", "high", "wild")
        }
        revision = app.store.records().get("practice", {}).get("revision")
        assert app.store.replace("practice", revision, {"revision": weak, "value": {"scores": scores}})
        page.reload()
        page.evaluate("Math.random = () => 0.5")
        page.get_by_role("link", name="Practise").click()
        eventually(lambda: "spot" in app.kept("practice"))
        page.get_by_role("link", name="Review").click()
    assert asked == ["raise", "high"]  # With even weights, the middle draw would be "close".


def test_pasted_notes_get_the_commands_review(visit, app, tmp_path, capsys):
    page = visit(f"{app.url}#screen=review")
    tab_to(page, "#notes")
    page.keyboard.insert_text(NOTES.replace("two 4s", "one 2"))
    tab_to(page, "#run-review")
    page.keyboard.press("Enter")
    expect(page.locator("#review-status")).to_contain_text("Line 45: ")
    assert 36 * 22.4 < page.locator("#notes").evaluate("(notes) => notes.scrollTop") < 44 * 22.4  # pixels a line
    page.keyboard.insert_text("<i>b: two 4s")  # over the line, which the page has selected
    page.reload()
    expect(page.locator("#notes")).to_have_value(NOTES)
    page.locator("#run-review").press("Enter")
    expect(page.locator(".reviewed-player h2")).to_have_text(["A", "<i>b", "C"])

    (tmp_path / "notes.txt").write_text(NOTES)
    assert main(["review", str(tmp_path / "notes.txt"), "--faces", "4", "--json"]) == 0
    losses = [move["loss"] for move in json.loads(capsys.readouterr().out)["moves"]]
    shown = [number(text.split()[0]) for text in page.locator("#every-move .cost").all_inner_texts()]
    assert len(shown) == 2 and shown == pytest.approx(losses, abs=0.00051)
