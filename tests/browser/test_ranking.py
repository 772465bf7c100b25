"""Every way to rank, each through a whole study and checked against the database."""

from playwright.sync_api import expect

from pointjury.study.answers import read_participants
from tests.browser.painted import CROP
from tests.browser.participant import PHONE, SMALL_PHONE, middle, stored, stored_ranks


def test_by_mouse_with_what_is_recorded(served, visit):
    server = served()
    me = visit(server.url)
    me.join(colour_vision="Not sure")
    me.page.click("#instructions .primary")
    me.reach_question()
    expect(me.page.locator("#reference")).to_be_hidden()
    me.drag("A", 3)
    assert me.order() == "BCA"
    expect(me.page.locator("#inspector")).to_be_hidden()
    scale = me.page.locator("#cards canvas").first.bounding_box()["width"] / 96
    me.send()

    expect(me.page.locator("#reference")).to_be_visible()
    expect(me.page.locator("#count")).to_have_text("Question 2 of 2")
    me.drag("C", 1, ".handle")
    me.card("B").locator(".tie").click()
    assert me.cards.locator(".place").all_inner_texts() == ["1", "2", "2"]
    me.card("A").locator(".picture").click()
    me.page.keyboard.press("Escape")
    me.page.evaluate(
        """() => { document.hasFocus = () => false; dispatchEvent(new Event('blur'));
                   delete document.hasFocus; dispatchEvent(new Event('focus')); }"""
    )
    assert not me.send()

    assert stored_ranks(server.folder) == [[3, 1, 2], [2, 2, 1]]
    first, second = (row for _, row in stored(server.folder).groupby("question").first().iterrows())
    assert (first["criterion"], second["criterion"]) == ("quality", "similarity")
    assert first[["viewport_width", "viewport_height", "pixel_ratio"]].tolist() == [1366, 768, 1]
    assert first[["card_width", "card_height"]].tolist() == [round(side * scale) for side in CROP[2:]]
    assert first[["moves", "inspections", "focus_losses", "input"]].tolist() == [1, 0, 0, "mouse"]
    assert second[["moves", "inspections", "focus_losses"]].tolist() == [2, 1, 1]
    person = read_participants(server.folder).iloc[-1]
    assert person[["finished", "device", "about_colour_vision"]].tolist() == [True, "desktop", "Not sure"]


def test_by_touch_where_a_swipe_scrolls_and_the_handle_drags(served, visit):
    server = served(cards=7)
    me = visit(server.url, {**PHONE, "reduced_motion": "reduce"})
    me.begin()
    board = me.page.locator("#board")
    handle = me.card("A").locator(".handle")
    me.swipe(middle(handle), middle(me.card("B").locator(".picture")))
    assert (me.order(), board.evaluate("(board) => board.scrollTop")) == ("BACDEFG", 0)

    # Held at the lower edge, a card carries the board along to the last place.
    start = middle(me.card("B").locator(".handle"))
    edge = start[0], board.bounding_box()["y"] + board.bounding_box()["height"] - 5
    me.touch("Start", start)
    me.slide(start, edge)
    expect(me.card("B").locator(".place")).to_have_text("7")
    expect(me.next).to_have_text("Next")
    me.touch("End")
    assert me.order() == "ACDEFGB"
    me.send()

    start = middle(me.card("A").locator(".picture"))
    me.touch("Start", start)
    expect(me.card("A")).to_contain_class("lifted")  # A long press.
    me.slide(start, middle(me.card("B").locator(".picture")))
    me.touch("End")
    assert me.order() == "BACDEFG"

    # Cards that were never in sight cannot be ranked.
    expect(me.next).to_have_text("More cards")
    me.next.click()
    assert board.evaluate("(board) => board.scrollTop") > 100
    me.card("G").scroll_into_view_if_needed()
    expect(me.next).to_have_text("Next")

    board.evaluate("(board) => board.scrollTo(0, 0)")
    x, y = middle(me.card("A").locator(".picture"))
    me.page.clock.install()
    me.page.clock.pause_at(4e9)  # Or a slow machine would turn the swipe into a long press.
    me.swipe((x, y), (x, y - 150))
    me.page.clock.resume()
    me.page.wait_for_function("() => document.getElementById('board').scrollTop > 50")
    assert me.order() == "BACDEFG"
    assert not me.send()
    assert stored_ranks(server.folder) == [[1, 7, 2, 3, 4, 5, 6], [2, 1, 3, 4, 5, 6, 7]]
    assert set(stored(server.folder)["input"]) == {"touch"}
    assert read_participants(server.folder)["device"].iloc[-1] == "phone"


def test_a_finger_that_starts_sideways_drags_on_a_board_that_scrolls(served, visit):
    me = visit(served(cards=7).url, SMALL_PHONE)
    me.begin()
    expect(me.page.locator("#hint")).to_have_text("Hold a card, then drag it to its place.")
    me.page.clock.install()
    me.page.clock.pause_at(4e9)  # So that this cannot be a long press.
    me.swipe(*(middle(me.card(letter).locator(".picture")) for letter in "AB"))
    me.page.clock.resume()
    assert me.order() == "BACDEFG"


def test_in_two_rows_the_end_is_the_last_place_and_a_broken_tie_stays_broken(served, visit):
    me = visit(served(cards=7).url, {"viewport": {"width": 1100, "height": 900}})
    me.begin()
    fourth, last = middle(me.card("D")), middle(me.card("G"))
    assert fourth[0] > last[0] and fourth[1] < last[1]
    expect(me.card("E").locator(".tie")).to_have_text("D")
    label, above = me.card("G").locator(".end").bounding_box(), me.card("C").bounding_box()
    assert label["y"] - (above["y"] + above["height"]) >= label["height"]
    me.page.mouse.move(*middle(me.card("A")))
    me.page.mouse.down()
    me.page.mouse.move(fourth[0] + 60, last[1] - 100, steps=3)
    me.page.mouse.up()
    assert me.order() == "BCDEFGA"

    me.card("C").locator(".picture").press("=")
    expect(me.card("C").locator(".place")).to_have_text("1")
    expect(me.page.locator("#zoom-reset")).to_have_text("100%")
    me.drag("D", 2)
    me.drag("D", 3)
    assert me.cards.locator(".place").all_inner_texts() == list("1234567")


def test_a_brush_of_the_touchpad_leaves_dragging_and_a_real_zoom_says_how(served, visit):
    me = visit(served().url)
    me.begin()
    me.page.mouse.move(*middle(me.card("A")))
    me.page.mouse.wheel(0, -10)
    expect(me.page.locator("#zoom-reset")).to_have_text("102%")
    me.drag("A", 3)
    assert me.order() == "BCA"
    me.page.click("#zoom-in")
    expect(me.page.locator("#advice")).to_have_text("Drag a card by the bar under it.")


def test_back_closes_the_large_view_and_its_keys_do_not_reach_the_board(served, visit):
    me = visit(served().url)
    me.begin()
    me.card("A").locator(".picture").click()
    me.page.go_back()
    expect(me.page.locator("#inspector")).to_be_hidden()
    expect(me.page.locator("#question")).to_be_visible()

    me.card("A").locator(".picture").press("Enter")
    me.page.clock.install()
    me.page.clock.pause_at(4e9)
    for key in ("ArrowRight", "Escape", "ArrowRight"):
        me.page.keyboard.press(key)
    me.page.clock.run_for(1000)
    me.page.keyboard.press("ArrowRight")
    me.page.clock.resume()
    assert me.order() == "BAC"


def test_by_taps_alone(served, visit):
    server = served()
    me = visit(server.url, PHONE)
    for button in ("#agree", "#about .primary", "#instructions .primary"):
        me.page.tap(button)
    for taps in (("A .later", "A .later"), ("C .earlier", "C .tie")):
        me.page.tap("#part .primary")
        me.reach_question()
        for letter, button in map(str.split, taps):
            me.card(letter).locator(button).tap()
        me.next.tap()
    expect(me.page.locator("#done")).to_be_visible()
    assert stored_ranks(server.folder) == [[3, 1, 2], [1, 3, 1]]


def test_by_keyboard_alone_with_moves_announced(served, visit):
    server = served()
    me = visit(server.url)
    keyboard, announcer = me.page.keyboard, me.page.locator("#announcer")

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(40):
            keyboard.press("Tab")
            if target.evaluate("(element) => element === document.activeElement"):
                return
        raise AssertionError(f"Tab never reaches {target}")

    def press(selector):
        tab_to(me.page.locator(selector))
        keyboard.press("Enter")

    for button in ("#agree", "#about .primary", "#instructions .primary", "#part .primary"):
        press(button)
    me.reach_question()
    tab_to(me.card("A").locator(".picture"))
    for _ in range(3):
        keyboard.press("ArrowRight")
    assert me.order() == "BCA"
    expect(me.card("A").locator(".picture")).to_be_focused()
    expect(announcer).to_have_text("Card A is in place 3 of 3.")
    keyboard.press("Enter")
    expect(me.page.locator("#inspected")).to_have_text("Card A")
    keyboard.press("Escape")
    expect(me.card("A").locator(".picture")).to_be_focused()
    me.rest_keys()
    press("#next")

    press("#part .primary")
    me.reach_question()
    tab_to(me.card("B").locator(".tie"))
    keyboard.press("Space")
    expect(announcer).to_have_text("Card B and Card A share place 1.")
    tab_to(me.card("C").locator(".tie"))
    keyboard.press("ArrowLeft")  # It passes A and B together, and leaves them tied.
    expect(me.card("C").locator(".picture")).to_be_focused()
    press("#next")
    expect(me.page.locator("#done h1")).to_be_focused()
    assert stored_ranks(server.folder) == [[3, 1, 2], [2, 2, 1]]
    assert set(stored(server.folder)["input"]) == {"keyboard"}


def test_an_untouched_order_must_be_confirmed(served, visit):
    server = served()
    me = visit(server.url)
    me.begin()
    posts = []
    me.page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    dialog = me.page.locator("#confirm")
    me.next.dblclick()
    expect(dialog).to_be_visible()
    me.page.keyboard.press("Escape")
    me.next.press("Enter")
    expect(dialog).to_be_visible()
    me.page.keyboard.press("Enter")  # A key pressed twice lands on "Go back".
    expect(dialog).to_be_hidden()

    me.page.mouse.move(*middle(me.card("A")))
    me.page.mouse.down()
    me.page.mouse.move(*middle(me.card("C")), steps=3)
    me.page.keyboard.press("Escape")
    me.page.mouse.up()
    assert me.order() == "ABC"
    me.next.click()
    expect(dialog).to_be_visible()
    assert posts == []
    dialog.get_by_role("button", name="Yes, this is my ranking").click()
    expect(me.page.locator("#part")).to_be_visible()
    assert stored_ranks(server.folder) == [[1, 2, 3]]
    assert stored(server.folder)["confirmed_untouched"].all()


def test_any_moves_and_ties_leave_every_card_once_and_only_ties_that_were_asked_for(served, visit):
    broken = visit(served().url).page.evaluate(
        """async () => {
          const { Ranking } = await import('./static/questionnaire/methods/rank/ranking.js');
          let seed = 1;
          const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
          for (let count = 2; count <= 9; count++) {
            const ids = [...'abcdefghi'.slice(0, count)];
            let ranking = Ranking.of(ids.map((id) => [id]));
            for (let step = 0; step < 500; step++) {
              const before = ranking, id = ids[below(count)], index = below(count), tie = index && below(2);
              ranking = tie ? before.toggledTie(index) : before.moved(id, index);
              const flipped = ids.map((_, i) => ranking.tiedToPrevious(i) !== before.tiedToPrevious(i));
              const alone = ranking === before || ranking.tiers.some((tier) => tier.join() === id);
              const right = tie ? flipped.every((flip, i) => flip === (i === index))
                                : ranking.ids[index] === id && alone;
              if (!right || ranking.tiers.flat().sort().join() !== ids.join()) return [before, ranking];
            }
          }
        }"""
    )
    assert broken is None
