"""An evening outlasts restarts, other tabs, a lost network and an earlier release; and no wait is a dead one."""

import json
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

import dudo
from dudo._web.answers import ROUTES
from dudo._web.evening import ahead
from dudo._web.store import RECORDS_FILE
from served import PHONE, Served, begin, eventually, expect_said, expect_table, press, tap, tile

pytestmark = pytest.mark.slow

# The whole of localStorage, as release 38e4f0d's own page left it.
STORAGE_1 = json.loads(Path(__file__).with_name("browser-storage-1.json").read_text(encoding="utf-8"))
RELEASED = {key.removeprefix("dudo-"): json.loads(item)["value"] for key, item in STORAGE_1.items()}


def visit_with_released_storage(visit, app):
    page = visit(f"{app.url}no-page", **PHONE)  # which shares the storage, and runs no script
    page.evaluate("(items) => Object.assign(localStorage, items)", STORAGE_1)
    page.goto(app.url)
    return page


def test_what_the_release_stored_is_taken_over_whole(visit, app):
    page = visit_with_released_storage(visit, app)
    expect(page.get_by_label("Name of player 1")).to_have_value("Zoë")  # The form that was open still is.
    expect(page.get_by_role("checkbox", name="Palifico")).to_be_checked()
    assert eventually(lambda: app.kept("practice")) == RELEASED["practice"]
    assert app.kept("notes") == RELEASED["notes"] | {"written": RELEASED["written-notes"]}
    assert app.kept("styles") == {"ana": "bluffs=0.42+calls=0.43+stays=0.31", "ben (work)": "wild"}
    assert [{k: v for k, v in entry.items() if k != "seed"} for entry in app.kept("evening")] == RELEASED["evening"]
    assert page.evaluate("localStorage['dudo-evening']") == STORAGE_1["dudo-evening"]

    other = visit(app.url)
    expect(other.locator("#table h2")).to_have_text("Round 2 · 5 dice · palifico")
    expect_table(other, [2, 1, 2], "Me")
    expect(other.locator("#advised.primary")).to_be_visible()
    other.get_by_role("link", name="Practise").click()
    expect(other.locator("#score")).to_contain_text("0 of 3 good or best")
    other.get_by_role("link", name="Review").click()
    expect(other.locator("#notes")).to_have_value(RELEASED["notes"]["text"])
    other.get_by_role("link", name="Evening").click()
    for _ in RELEASED["evening"][4:]:
        other.keyboard.press("u")
    expect_table(other, [2, 2, 1], "Player 2")  # the evening before


def test_a_released_browser_overwrites_nothing_and_loses_nothing(visit, app):
    desk = visit(app.url)
    desk.get_by_text("Start the evening").click()
    eventually(lambda: app.kept("evening"))
    app.store.replace("practice", None, {"revision": "desk", "value": RELEASED["practice"] | {"streak": 1}})
    page = visit_with_released_storage(visit, app)
    eventually(lambda: app.kept("practice")["scores"]["opening"]["tries"] == 2)
    assert len(app.kept("evening")) == 1
    for entries in len(RELEASED["evening"]), 1:
        press(page.get_by_text("Switch to the other"))
        eventually(lambda entries=entries: len(app.kept("evening")) == entries)


def test_a_restart_under_host_in_mid_round(visit, server, tmp_path):
    with Served("localhost", folder=tmp_path) as first:
        page = visit(first.url, **PHONE)
        begin(page)
        tap(page, "12", "1x3")
        eventually(first.moves_kept)
    tap(page, moves="2x3")
    expect(page.locator("#server-note")).to_contain_text("The server has stopped")
    with Served("localhost", first.access.port, tmp_path) as second:
        tap(page, moves="3x3")
        expect(page.locator("#advised.primary")).to_be_visible()
        expect(page.locator("#server-note")).to_have_count(0)
        eventually(lambda: second.moves_kept() == ["1x3", "2x3", "3x3"])
        second.store.new_token()
    (tmp_path / RECORDS_FILE).write_text("damaged")
    with Served("localhost", first.access.port, tmp_path) as third:
        tap(page, moves="4x3")
        expect(page.locator("#server-note")).to_contain_text("Scan the QR code")
        page.goto(third.url)
        expect(page.locator("#notices")).to_contain_text("is damaged, so it is set aside")
        eventually(lambda: third.moves_kept() == ["1x3", "2x3", "3x3", "4x3"])  # from the browser's copy


def test_two_tabs_see_the_same_and_a_stale_one_overwrites_nothing(visit, app):
    page = visit(app.url, **PHONE)
    begin(page)
    tab = page.context.new_page()
    tab.add_init_script("addEventListener('storage', (event) => event.stopImmediatePropagation())")  # as if asleep
    tab.goto(app.url)
    expect(tab.locator(".board")).to_be_visible()
    tab.route("**/api/kept", lambda _: None)
    tap(page, moves="1x2")
    eventually(app.moves_kept)
    press(tile(tab, "2x4"))
    expect(tab.locator("#toast")).to_contain_text("Another tab had moved on")
    press(tile(tab, "2x3"))
    expect_said(page, 2)
    tab.close()

    desk = visit(app.url)  # another browser
    expect_said(desk, 2)
    desk.context.set_offline(True)
    tap(page, moves="3x3")
    eventually(lambda: len(app.moves_kept()) == 3)
    press(tile(desk, "call"), touch=False)
    desk.context.set_offline(False)
    expect(desk.locator("#notices")).to_contain_text("different versions of the evening")
    expect(desk.locator(".said li").last).to_contain_text("3 ×")
    assert app.moves_kept() == ["1x2", "2x3", "3x3"]


def test_taps_while_the_network_is_down_are_sent_later(visit, app):
    page = visit(app.url, **PHONE)
    begin(page)
    page.route("**/api/tables", lambda route: route.abort())  # The next round's rules do not arrive in time.
    tap(page, "24", "1x3 call")
    expect(page.locator(".outcome")).to_have_count(2)
    page.context.set_offline(True)
    press(page.locator(".outcome", has_text="Player 2"))
    press(page.locator("#face-4"))
    expect(page.locator(".held .die")).to_have_count(1)
    expect(page.locator("#server-note")).to_contain_text("Your taps are kept")
    page.unroute_all()
    page.context.set_offline(False)
    eventually(lambda: app.kept("evening")[-1] == {"hand": [4]})
    expect(page.locator(".board")).to_be_visible()
    expect_table(page, [2, 1, 1], "Player 2")


def test_with_no_folder_the_evening_goes_on_in_the_browser(visit, server, tmp_path):
    (folder := tmp_path / "a file").touch()
    with Served(folder=folder) as first:
        page = visit(first.url, **PHONE)
        expect(page.locator("#notices")).to_contain_text("Nothing can be saved")
        press(page.get_by_role("button", name="OK"))
        begin(page)
        tap(page, moves="1x3")
    with Served(port=first.access.port, folder=folder) as second:
        page.reload()
        expect_said(page, 1)
        expect(page.locator("#notices")).to_be_empty()
        assert eventually(second.moves_kept) == ["1x3"]


@pytest.fixture
def slow_solves(visit, monkeypatch):
    """No table is ready until the event is set. The list holds the dice of those that were asked for."""
    solved, asked = threading.Event(), []

    def ready(question, report):
        asked.append(question.game().dice)
        if not solved.is_set():
            report("Solving this table")
        return solved.wait()

    monkeypatch.setitem(ROUTES, "ready", ready)
    monkeypatch.setitem(ROUTES, "ahead", ahead)
    yield solved, asked
    solved.set()


def test_the_odds_stand_in_while_a_round_is_solved_and_the_next_are_solved_ahead(visit, server, slow_solves):
    solved, asked = slow_solves
    with Served(game=dudo.Game((2, 2))) as app:
        page, desk = visit(app.url, **PHONE), visit(f"{app.url}#screen=explore")
        begin(page)
        tap(page, "33")
        for each in page, desk:
            expect(each.locator("#caveat")).to_contain_text("By the odds")
            expect(each.locator(".busy")).to_contain_text("Solving this table")
        by_odds = dudo.advise(dudo.Game((2, 2)), "33", seconds=0).moves[0].move
        expect(page.locator("#advised")).to_have_attribute("data-advised", by_odds)
        solved.set()
        for each in page, desk:
            expect(each.locator("#caveat, .busy")).to_have_count(0)
        expect(page.locator("#figures")).to_contain_text("Solved and proved")
        eventually(lambda: set(asked) == {(2, 2), (1, 2)})


def test_a_request_that_hangs_is_tried_again(visit, app):
    page = visit(app.url, **PHONE)
    begin(page)
    page.route("**/api/advice", lambda _: None)
    tap(page, "12")
    expect(page.locator("#server-note")).to_contain_text("not answering")
    page.route("**/api/advice", lambda route: route.continue_())
    expect(page.locator("#advised.primary")).to_be_visible()
    expect(page.locator("#server-note")).to_have_count(0)
    page.unroute_all()
