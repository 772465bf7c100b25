"""Several tabs and several people on one browser. Each answer reaches the person who gave it."""

from playwright.sync_api import expect

from pointjury.study.answers import read_answers, read_participants
from tests.browser.participant import PHONE, middle, stored_ranks

PANEL = '[recruiting]\nlab = true\ncompletion_url = "https://panel.example/done?code={id}"'


def answered_by(folder):
    people = read_participants(folder)
    return dict(zip(people["panel_id"], people["answered"], strict=True))


def cut_off(me):
    me.page.context.route("**/api/**", lambda route: route.abort())


def test_an_idle_tab_overwrites_neither_an_order_nor_an_unsent_answer(served, visit):
    server = served()
    me = visit(server.url)
    me.begin()
    idle = me.new_tab(server.url)
    idle.reach_question()
    me.drag("A", 3)
    idle.page.close(run_before_unload=True)
    idle = me.new_tab(server.url)
    idle.reach_question()
    assert idle.order() == "BCA"

    me.drag("C", 1)
    cut_off(me)
    me.next.click()
    for tab in (me, idle):
        expect(tab.page.get_by_role("alert")).to_contain_text("not saved yet")
    for tab in (me, idle):
        tab.page.close()
    me.page.context.unroute_all()
    expect(me.new_tab(server.url).page.locator("#part h1")).to_have_text("Compare with the original")
    assert stored_ranks(server.folder) == [[3, 2, 1]]


def test_an_older_tab_catches_up(served, visit):
    server = served()
    older = visit(server.url)
    older.begin()
    me = older.new_tab(server.url)
    me.reach_question()
    me.drag("A", 3)
    me.send()
    expect(older.page.locator("#part h1")).to_have_text("Compare with the original")
    assert stored_ranks(server.folder) == [[3, 1, 2]]


def test_a_tab_answers_only_for_the_person_who_began_in_it(served, visit):
    server = served(PANEL)
    ann = visit(f"{server.url}?PROLIFIC_PID=ann")
    nobody = ann.new_tab(server.url)
    ann.begin()
    bob = ann.new_tab(f"{server.url}?PROLIFIC_PID=b%26b")
    bob.begin()
    ann.drag("A", 3)
    ann.send()
    ann.page.goto(server.url)  # The cookie is Bob's now, and the address names nobody.
    ann.reach_question()
    ann.drag("A", 3)
    assert not ann.send()
    assert answered_by(server.folder).items() >= {("ann", 2), ("b&b", 0)}

    for _ in range(2):
        bob.drag("A", 2)
        bob.send()
    for person, code in ((ann, "ann"), (bob, "b%26b")):
        expect(person.page.get_by_role("link")).to_have_attribute(
            "href", f"https://panel.example/done?code={code}"
        )
    nobody.begin()
    assert read_participants(server.folder)["panel_id"].isna().iloc[-1]


def test_a_round_trip_from_a_stand_in_panel(served, visit):
    server = served(
        f'{PANEL}\ndeclined_url = "https://panel.example/declined?code={{id}}"\nmax_participants = 1'
    )
    me = visit("about:blank")
    me.page.route(
        "https://panel.example/**",
        lambda route: route.fulfill(
            content_type="text/html",
            body="".join(f'<a href="{server.url}?PROLIFIC_PID={name}">{name}</a> ' for name in ("no", "yes")),
        ),
    )
    me.page.goto("https://panel.example/")
    me.page.click("text=no")
    me.page.click("#decline")
    expect(me.page).to_have_url("https://panel.example/declined?code=no")
    me.page.click("text=yes")
    with me.page.expect_response("**/api/alive"):
        me.begin()
    expect(visit(server.url).page.locator("#notice")).to_contain_text("all the participants it needs")
    for _ in range(2):
        me.drag("A", 3)
        me.send()
    me.page.click("#completion-link")
    expect(me.page).to_have_url("https://panel.example/done?code=yes")
    assert answered_by(server.folder) == {"yes": 2}


def test_the_next_person_in_a_lab_strands_no_answer(served, visit):
    server = served(PANEL)
    me = visit(f"{server.url}?PROLIFIC_PID=hurried")
    me.begin()
    me.drag("A", 3)
    me.page.route("**/api/answer", lambda route: route.fulfill(status=503, json={"error": "not_stored"}))
    me.next.click()
    for button in ("#open-help", "#abandon", "#confirm [value=yes]"):
        me.page.click(button)
    expect(me.page.get_by_role("alert")).to_contain_text("not saved yet")

    me.page.close()  # Whoever comes next, under whatever id, delivers it.
    expect(me.new_tab(f"{server.url}?PROLIFIC_PID=next").page.locator("#consent")).to_be_visible()
    assert answered_by(server.folder)["hurried"] == 1


def test_a_double_press_acts_once(served, visit):
    server = served(cards=4)
    me = visit(server.url, {**PHONE, "viewport": {"width": 360, "height": 520}, "reduced_motion": "reduce"})
    me.begin()
    # The last press left a real timer, which the fake clock cannot clear and which would end a later shield.
    expect(me.page.locator("html.shielded")).to_have_count(0)
    me.page.clock.install()

    def twice(target, press):
        target.click(trial=True)
        point = middle(target)
        me.page.clock.pause_at(me.page.evaluate("Date.now()") / 1000 + 60)
        press(*point)
        me.page.clock.run_for(200)
        press(*point)
        me.page.clock.resume()

    twice(me.card("A").locator(".later"), me.page.touchscreen.tap)
    assert me.order() == "BACD"
    twice(me.card("A").locator(".tie"), me.page.mouse.click)
    expect(me.card("A").locator(".tie")).to_have_attribute("aria-pressed", "true")
    twice(me.card("A").locator(".picture"), me.page.mouse.click)
    expect(me.page.locator("#inspected")).to_have_text("Card A")
    me.page.click("#close-inspector")
    expect(me.next).to_have_text("More cards")
    twice(me.next, me.page.touchscreen.tap)
    expect(me.next).to_have_text("Next")
    assert read_participants(server.folder)["answered"].iloc[-1] == 0
    me.send()
    assert read_answers(server.folder)["rank"].tolist()[-4:] == [1, 1, 3, 4]
