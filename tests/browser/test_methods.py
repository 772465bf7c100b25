"""Ratings and pairs, each checked against what was on the screen."""

import pytest
from playwright.sync_api import expect

from pointjury.study.answers import read_answers
from pointjury.study.live_scores import live_scores
from tests.browser.painted import shown
from tests.browser.participant import SMALL_PHONE, middle, stored, stored_ranks

VOTES = {"reference": 5, "vpcc": 4, "gpcc": 2, "draco": 1}


def study(method, tables=""):
    return f'method = "{method}"\ndisplay = "rotation"\n{tables}'


def on_screen(me):
    """The conditions from left to right."""
    return [condition for condition, _ in shown(me)]


def scored(folder):
    (fit,) = live_scores(folder)
    return {score["condition"]: score["estimate"] for score in fit["scores"]}


def test_acr_from_consent_through_training_and_a_break_to_the_scores(served, visit):
    server = served(study("acr", "[page]\nmin_view_seconds = 0\nbreak_minutes = 1e-6"))
    me = visit(server.url)
    me.begin()
    for condition, lesson in (
        ("clean", "best quality"),
        ("broken", "worst quality"),
        ("noisy", "in between"),
    ):
        expect(me.page.locator("#lesson")).to_contain_text(lesson)
        me.reach_question()
        assert on_screen(me) == [condition]
        me.page.keyboard.press("3")
    expect(me.page.locator("#part h1")).to_have_text("Judge the quality")
    me.reach_question()
    me.check_accessibility()
    assert me.page.locator("#levels .words").all_inner_texts() == ["Excellent", "Good", "Fair", "Poor", "Bad"]

    me.page.locator("#levels button").nth(5 - VOTES[on_screen(me)[0]]).dblclick()
    expect(me.page.locator("#part h1")).to_have_text("Time for a short break")
    asking = me.reach_question()
    while asking:
        asking = me.press(str(VOTES[on_screen(me)[0]]))
    answers = read_answers(server.folder)
    assert len(answers) == 4 and answers["input"].tolist() == ["mouse", "keyboard", "keyboard", "keyboard"]
    assert dict(zip(answers["condition"], answers["rating"], strict=True)) == VOTES
    assert scored(server.folder).items() >= {("vpcc", 4), ("gpcc", 2), ("draco", 1)}


def test_ccr_names_no_reference_and_stores_the_card_against_it_from_either_side(served, visit):
    server = served(study("ccr"))
    labels = {1: "Slightly better", 3: "Much better", -1: "Slightly worse", -3: "Much worse"}
    loss = {"reference": 0, "vpcc": -1, "gpcc": -1, "draco": -3}
    sides = set()
    for _ in range(2):
        me = visit(server.url)
        asking = me.begin()
        assert "Original" not in me.page.locator("#question").aria_snapshot()
        while asking:
            left, right = on_screen(me)
            sides.add((right if left == "reference" else left, "left" if left == "reference" else "right"))
            asking = me.choose(labels[loss[right] - loss[left]])
    answers = read_answers(server.folder)
    assert answers["rating"].tolist() == answers["condition"].map(loss).tolist()
    assert set(zip(answers["condition"], answers["reference_side"], strict=True)) == sides and len(sides) == 6
    assert scored(server.folder).items() >= {("vpcc", -1), ("draco", -3)}


def test_dsis_on_a_phone_takes_no_vote_before_a_whole_turn(served, visit):
    server = served(study("dsis", "[page]\nmin_view_seconds = 0.01\npractice = false"))
    me = visit(server.url, SMALL_PHONE)
    me.join()
    me.page.click("#instructions .primary")
    # Paused as it first plays, however slow the machine is.
    me.page.evaluate(
        """() => {
          const play = document.getElementById('play');
          const pause = (_, self) => play.dataset.playing === 'true' && (self.disconnect(), play.click());
          new MutationObserver(pause).observe(play, {attributes: true});
        }"""
    )
    me.page.click("#part .primary")
    expect(me.page.locator("#question")).to_have_attribute("data-phase", "looking")
    expect(me.page.locator("#advice")).to_contain_text("Watch it through")
    level = me.page.get_by_role("button", name="Slightly annoying")
    expect(level).to_be_disabled()
    me.page.touchscreen.tap(*middle(level))
    me.page.keyboard.press("1")

    for frame in range(1, 12):
        me.page.locator("#angle").fill(str(frame))
    expect(level).to_be_enabled()
    me.check_accessibility()
    for width, height in ((640, 340), (360, 640)):
        me.page.set_viewport_size({"width": width, "height": height})
        me.page.evaluate("async () => { for (const _ of 'ab') await new Promise(requestAnimationFrame); }")
        bottom = me.page.locator("#question .bar.bottom").bounding_box()["y"]
        for part in me.page.locator("#levels button, .card").all():
            box = part.bounding_box()
            assert box["x"] + box["width"] <= width and box["y"] + box["height"] <= bottom
    side = on_screen(me).index("reference")
    expect(me.cards.nth(side)).to_contain_text("Original")
    me.send(level.tap)
    assert stored(server.folder)[["rating", "reference_side", "input"]].to_numpy().tolist() == [
        [3, ("left", "right")[side], "touch"]
    ]


def test_a_continuous_scale_suggests_nothing_and_outlasts_a_reload(served, visit):
    server = served(study("acr", "[scale]\ncontinuous = true\nlowest = 0\nstep = 25"))
    me = visit(server.url)
    me.begin()
    me.next.click()
    expect(me.page.locator("#advice")).to_contain_text("Move the slider")
    me.check_accessibility()
    me.page.keyboard.press("End")
    me.page.keyboard.press("ArrowLeft")
    me.page.reload()
    me.reach_question()
    me.send()
    me.page.click("#slider")
    me.send()
    assert stored(server.folder)["rating"].tolist() == [99, 50]


@pytest.mark.parametrize("display", ["rotation", "gif"])
def test_a_pair_is_chosen_by_picture_button_or_key_or_called_the_same(served, visit, display):
    server = served(
        f'method = "pairs"\ndisplay = "{display}"\ncriteria = ["similarity"]\n[design]\nties = true', cards=4
    )
    me = visit(server.url)
    me.begin()
    first, reference, second = (
        middle(card)[0] for card in (me.card("A"), me.page.locator(".original"), me.card("B"))
    )
    assert first < reference < second
    if display == "rotation":
        me.check_accessibility()
    me.page.get_by_role("button", name="See Card B large").click()
    me.page.keyboard.press("1")  # In the large view it flips, and answers nothing.
    expect(me.page.locator("#inspected")).to_have_text("Card A")
    me.page.click("#close-inspector")
    me.rest_keys()

    me.send(me.card("B").locator(".picture").click)
    me.choose("Choose A")
    me.choose("They look the same")
    me.choose("Choose B")
    me.press("ArrowLeft")
    assert not me.press("2")
    assert stored_ranks(server.folder) == [[2, 1], [1, 2], [1, 1], [2, 1], [1, 2], [2, 1]]
