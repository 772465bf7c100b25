"""Reloads, a server that goes away, and media that fail. No answer may be lost or given blind."""

import time

import pytest
from playwright.sync_api import expect

from pointjury.study.answers import read_participants
from pointjury.study.answers.database import opened
from tests.browser.painted import paint_study
from tests.browser.participant import SMALL_PHONE, stored, stored_ranks
from tests.server.serving import Server


def test_a_reload_keeps_the_question_and_its_order_so_far(served, visit):
    server = served()
    me = visit(server.url)
    me.begin()
    me.drag("A", 3)
    me.card("A").locator(".tie").click()
    me.page.reload()
    expect(me.page.locator("#question[data-phase=ready]")).to_be_visible()
    assert (me.order(), me.cards.locator(".place").all_inner_texts()) == ("BCA", ["1", "2", "2"])
    me.send()
    me.page.reload()
    expect(me.page.locator("#count")).to_have_text("Question 2 of 2")
    me.reach_question()
    me.drag("C", 1)
    me.send()
    me.page.reload()
    expect(me.page.locator("#done")).to_be_visible()
    assert stored_ranks(server.folder) == [[2, 1, 2], [2, 3, 1]]
    assert stored(server.folder)["moves"].tolist() == [2, 2, 2, 1, 1, 1]
    assert me.page.evaluate("localStorage.length") == 0


def test_an_answer_outlasts_a_killed_server_and_a_closed_tab(tmp_path, visit):
    folder = paint_study(tmp_path, '[recruiting]\ncompletion_code = "C0DE"')
    with Server(folder) as server:
        me = visit(server.url)
        me.begin()
        me.drag("A", 3)
        server.kill()
        me.next.click()
        expect(me.page.get_by_role("alert")).to_contain_text("not saved yet")
        server.start()
        expect(me.page.locator("#part")).to_be_visible()
        expect(me.page.locator("#trouble")).to_be_hidden()

        me.reach_question()
        me.drag("C", 1)
        me.page.context.set_offline(True)
        me.next.click()
        expect(me.page.get_by_role("alert")).to_contain_text("not saved yet")
        assert "C0DE" not in me.page.content()
        context = me.page.context
        server.kill()  # Chromium stops playing offline as a tab closes, which can let a last retry out.
        me.page.close()
        server.start()
        assert stored_ranks(folder) == [[3, 1, 2]]
        context.set_offline(False)
        again = context.new_page()
        again.goto(server.url)
        expect(again.locator("#completion-code")).to_contain_text("C0DE")
    assert stored_ranks(folder) == [[3, 1, 2], [2, 3, 1]]


def test_an_outage_covers_no_card_and_invites_no_edits_and_an_erased_person_is_told(served, visit):
    server = served()
    me = visit(server.url, SMALL_PHONE)
    me.page.route("**/api/join", lambda route: route.abort())
    me.join(age="25-34")
    expect(me.page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(me.page.locator("[name=age]")).to_be_disabled()
    me.page.unroute_all()
    me.page.click("#instructions .primary")
    me.reach_question()

    me.card("A").locator(".later").click()
    me.page.route("**/api/answer", lambda route: route.abort())
    me.next.click()
    expect(me.page.get_by_role("alert")).to_contain_text("not saved yet")
    board, banner = (me.page.locator(part).bounding_box() for part in ("#board", "#trouble"))
    assert board["y"] + board["height"] <= banner["y"] <= 640 - banner["height"]

    with opened(server.folder) as db, db.conn:
        db.execute("DELETE FROM participants WHERE id = (SELECT max(id) FROM participants)")
    me.page.unroute_all()
    expect(me.page.locator("#notice")).to_contain_text("no longer holds your place")
    me.page.click("#reload")
    expect(me.page.locator("#consent")).to_be_visible()


def test_only_the_servers_own_word_counts_as_saved_and_a_lost_reply_stores_once(served, visit):
    server = served()
    before = len(read_participants(server.folder))
    me = visit(server.url)

    def lose_reply(route):
        route.fetch()
        route.abort()

    mishaps = [
        lambda route: route.fulfill(status=503, json={"error": "not_stored"}),
        lambda route: route.fulfill(status=200, body="<h1>Log in to the Wi-Fi</h1>"),
        lambda route: route.fulfill(status=403, json={"error": "Blocked by your network"}),
        lose_reply,
    ]
    me.page.route("**/api/join", lose_reply, times=1)
    me.begin()
    me.page.route("**/api/answer", lambda route: mishaps.pop(0)(route), times=len(mishaps))
    me.drag("A", 3)
    me.next.click()
    while not me.page.locator("#part").is_visible():
        me.page.locator("#trouble button").dispatch_event("click")
    assert mishaps == []
    assert stored_ranks(server.folder) == [[3, 1, 2]]
    assert len(read_participants(server.folder)) == before + 1


@pytest.mark.parametrize(
    "mishap",
    [
        lambda whole: {"status": 404},
        lambda whole: {"body": whole[:-100]},
        lambda whole: {"body": whole[:20] + bytes(40) + whole[60:]},
    ],
    ids=["missing", "cut short", "damaged"],
)
def test_a_failed_load_says_so_blocks_the_answer_and_is_not_answering_time(served, visit, mishap):
    server = served()
    me = visit(server.url)
    spoilt = []

    def spoil_one_card(route):
        spoilt.append(route.request.url)
        if spoilt[-1] != spoilt[0]:
            return route.continue_()
        return route.fulfill(**mishap(route.fetch().body()))

    me.page.route("**/media/*", spoil_one_card)
    me.join()
    me.page.click("#instructions .primary")
    me.page.click("#part .primary")
    loading_since = time.monotonic()
    expect(me.page.locator("#loading")).to_contain_text("did not load")
    expect(me.next).to_be_disabled()
    expect(me.cards.first).to_be_hidden()
    me.next.click(force=True)
    expect(me.page.locator("#confirm")).to_be_hidden()

    mended = time.monotonic()
    me.page.unroute_all(behavior="wait")
    me.page.locator("#loading button").dispatch_event("click")
    me.reach_question()
    me.drag("A", 3)
    me.send()
    answer = stored(server.folder).iloc[0]
    assert 0 < answer["seconds"] < time.monotonic() - mended
    assert answer["load_seconds"] > 0.9 * (mended - loading_since)


def test_the_next_question_preloads_and_each_stimulus_is_one_download(served, visit):
    me = visit(served(sources=("loot", "soldier")).url)
    downloads = []
    me.devtools.send("Network.enable")
    me.devtools.on("Network.responseReceived", lambda event: downloads.append(event["response"]))

    def from_network():
        return [got["url"] for got in downloads if "/media/" in got["url"] and not got["fromDiskCache"]]

    me.begin()
    me.page.wait_for_function(
        "() => performance.getEntriesByType('resource').filter((e) => /media/.test(e.name)).length >= 6"
    )
    for _ in range(4):
        me.drag("A", 2)
        me.send()
    expect(me.page.locator("#done")).to_be_visible()
    assert len(from_network()) == len(set(from_network())) == 8


def test_an_answer_gets_through_while_ten_downloads_hang(served, visit):
    server = served("[design]\nmax_cards = 10", cards=10, sources=("loot", "soldier"))
    me = visit(server.url)
    hanging, requests = [], iter(range(100))
    me.page.route(
        "**/media/*", lambda route: route.continue_() if next(requests) < 10 else hanging.append(route)
    )
    me.begin()
    me.drag("A", 2)
    me.next.click()
    expect(me.page.locator("#count")).to_have_text("Question 2 of 4")
    assert 0 < len({route.request.url for route in hanging}) < 6  # A browser has six connections to a host.
    assert stored_ranks(server.folder) == [[2, 1, *range(3, 11)]]
