"""The screens around the questions, the study's own words, and accessibility."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from pydantic import ValidationError

import pointjury
from pointjury.study.answers import read_participants
from pointjury.study.config.texts import Texts
from tests.browser.participant import LAPTOP, PHONE, stored, stored_ranks

PANEL = """
[page]
min_view_seconds = 0
[recruiting]
require_id = true
completion_url = "https://panel.example/done?cc=C0DE"
completion_code = "C0DE"
"""

MARKUP = "</script><img src=x> & {{ 7 * 7 }}"
ARABIC = "\n".join(
    [
        f'title = "دراسة {MARKUP}"\nconsent = "نص {MARKUP}\\n\\nhttps://ethics.example/a?b=1."',
        'demographics = [{key = "action", label = "<b>سؤال</b>", required = true}]',
        "[design]\nties = false\n[recruiting]\nlab = true",
        "[page]\nmin_view_seconds = 600\nmin_screen_width = 900\npractice = false",
        '[text]\nlanguage = "ar"\nletters = "أبج"\nviews = ["١", "٢", "٣", "٤", "٥", "٦"]',
        *(
            f'{key} = "نص {" ".join(re.findall(r"{.*?}", field.default))}"'
            for key, field in Texts.model_fields.items()
            if isinstance(field.default, str) and key not in ("language", "direction", "letters")
        ),
    ]
)


@pytest.mark.parametrize("device", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_axe_finds_nothing_on_any_screen_and_practice_is_not_stored(served, visit, device):
    server = served(PANEL)
    me = visit(f"{server.url}?PROLIFIC_PID=axe{device['viewport']['width']}", device)
    page = me.page

    def check(selector):
        expect(page.locator(selector)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        if device is LAPTOP or selector.startswith(("#question", "#inspected")):  # Laid out anew on a phone.
            me.check_accessibility()

    for screen in ("#consent", "#about", "#instructions"):
        check(screen)
        page.click(f"{screen} .primary")
    me.reach_question()
    expect(page.locator("#count")).to_have_text("Practice question")
    me.next.click()
    check("#confirm:has-text('Card B has the fewest flaws')")
    page.click("#confirm .primary")
    me.card("B").locator(".earlier").click()
    me.next.click()
    expect(page.locator("#confirm")).to_contain_text("Card A has the most flaws")
    page.click("#confirm .primary")
    me.card("A").locator(".later").click()
    me.next.click()
    check("#part")
    me.reach_question()
    me.card("C").locator(".earlier").click()
    me.send()
    me.card("B").locator(".tie").click()
    check("#question")
    page.click("#reference .picture")
    check("#inspected:has-text('Original')")
    page.keyboard.press("Escape")
    page.click("#open-help")
    check("#help")
    page.click("#help .primary")
    me.send()
    check("#done")
    assert stored_ranks(server.folder) == [[1, 3, 2], [1, 1, 3]]


def test_a_panel_id_resumes_on_another_device_and_the_link_comes_last(served, visit):
    server = served(PANEL)
    expect(visit(server.url).page.locator("#notice")).to_contain_text("This link is incomplete")
    link = f"{server.url}?PROLIFIC_PID=5f3a"
    first = visit(link)
    first.begin()
    for _ in ("practice", "quality"):
        first.drag("A", 3)
        first.next.click()
        expect(first.page.locator("#part")).to_be_visible()
        first.reach_question()

    second = visit(link, PHONE)
    second.reach_question()
    expect(second.page.locator("#count")).to_have_text("Question 2 of 2")
    assert "C0DE" not in second.page.content()
    second.card("C").locator(".earlier").click()
    second.send()
    expect(second.page.get_by_role("link")).to_have_attribute("href", "https://panel.example/done?cc=C0DE")
    first.drag("A", 3)  # The page left open cannot replace that answer, and says so.
    first.next.click()
    expect(first.page.locator("#confirm")).to_contain_text("already answered")
    first.page.click("#confirm .primary")
    assert not first.reach_question()
    assert stored_ranks(server.folder) == [[3, 1, 2], [1, 3, 2]]


def test_declining_records_nothing_and_a_full_study_says_so(served, visit):
    server = served("[recruiting]\nmax_participants = 1")
    me = visit(server.url)
    me.page.click("#decline")
    expect(me.page.locator("#notice")).to_contain_text("Nothing was recorded")
    assert read_participants(server.folder).empty
    me.page.reload()
    visit(server.url).begin()
    me.join()
    expect(me.page.locator("#notice")).to_contain_text("all the participants it needs")
    me.page.reload()
    expect(me.page.locator("#notice")).to_contain_text("all the participants it needs")


def test_a_lab_that_requires_ids_goes_from_person_to_person(served, visit):
    server = served(
        "criteria = ['quality']\n[recruiting]\nlab = true\nrequire_id = true\nid_parameter = 'seat'"
    )
    me = visit(server.url)

    def arrive(name):
        me.page.get_by_label("Participant id").fill(name)
        me.page.click("#enter-id .primary")

    arrive("declines")
    me.page.click("#decline")
    me.page.click("#notice .next-person")
    arrive("takes part")
    me.begin()
    me.drag("A", 3)
    me.send()
    me.page.set_viewport_size({"width": 150, "height": 400})  # Too small for a card, but the study is over.
    me.page.click("#next-person")
    expect(me.page.locator("#enter-id")).to_be_visible()
    assert read_participants(server.folder)["panel_id"].tolist() == ["takes part"]


def test_the_preview_stores_nothing(served, visit):
    server = served()
    before = len(read_participants(server.folder))
    me = visit(server.dashboard + "preview/")
    me.begin()
    for _ in range(2):
        me.drag("A", 3)
        assert me.page.evaluate("localStorage.length") == 0
        me.send()
    expect(me.page.locator("#done")).to_contain_text("nothing is stored")
    assert len(read_participants(server.folder)) == before


def test_an_arabic_lab_study_with_a_viewing_time_a_screen_size_and_no_ties(served, visit):
    server = served(ARABIC)
    me = visit(server.url, {"viewport": {"width": 800, "height": 700}})
    page = me.page
    page.clock.install()
    page.keyboard.press("Escape")
    expect(page.locator("#small-screen")).to_contain_text("900")
    page.set_viewport_size(LAPTOP["viewport"])
    expect(page.locator("#consent h1")).to_have_text(f"دراسة {MARKUP}")
    assert page.locator("#consent-text p").all_inner_texts() == [
        f"نص {MARKUP}",
        "https://ethics.example/a?b=1.",
    ]
    expect(page.get_by_role("link")).to_have_attribute("href", "https://ethics.example/a?b=1")

    def enter(name):
        page.click("#agree")
        page.click("#about .primary")
        expect(page.get_by_label("<b>سؤال</b>")).to_have_value("")
        page.get_by_label("<b>سؤال</b>").fill(name)
        for screen in ("#about", "#instructions", "#part"):
            page.click(f"{screen} .primary")
        expect(page.locator("#question")).to_have_attribute("data-phase", "looking")

    enter("أ")
    assert page.locator("#help .steps svg").first.evaluate("(svg) => getComputedStyle(svg).scale") == "-1 1"
    assert me.order() == "جبأ"  # The first card is on the right.
    me.card("أ").locator(".picture").press("ArrowLeft")
    assert me.order() == "جأب"
    expect(page.locator(".tie:visible")).to_have_count(0)
    spoken = page.locator("#question").aria_snapshot()
    assert not re.findall("[A-Za-z]+", " ".join([*re.findall('"(.*?)"', spoken), page.inner_text("body")]))
    page.click("#open-help")
    page.clock.run_for(200)
    page.clock.fast_forward(900_000)  # Behind the instructions, the cards are not being seen.
    page.click("#help .primary")
    page.clock.run_for(200)
    me.next.click(force=True)
    expect(me.next).to_be_disabled()
    page.clock.fast_forward(600_000)
    me.next.click()
    page.click("#part .primary")
    assert stored_ranks(server.folder) == [[2, 1, 3]]
    assert stored(server.folder)["seconds"].min() >= 600

    page.click("#open-help")
    page.click("#abandon")
    page.click("#confirm [value=yes]")
    enter("ب")
    assert me.order() == "جبأ"
    assert read_participants(server.folder)["about_action"].tolist() == ["أ", "ب"]


def test_every_text_is_used_and_every_used_text_is_declared():
    package = Path(pointjury.__file__).parent
    scripts = "".join(file.read_text("utf-8") for file in package.glob("static/questionnaire/**/*.js"))
    templates = [package / "templates/questionnaire.html", *package.glob("templates/questionnaire/**/*.html")]
    code = scripts + "".join(file.read_text("utf-8") for file in templates)
    named = set(re.findall(r'(?:texts\.|say\(")(\w+)', code))
    assert named <= set(Texts.model_fields)
    # These keys are put together from a method's or a check's name, or are filled in by the server.
    composed = re.compile(
        r"(quality|similarity|pairs|acr|dsis|ccr|brightness|trap)_.*|.*_touch"
        r"|(screen_size|acuity|colour_vision)_(title|help)"
    )
    plain = {key for key in Texts.model_fields if not composed.fullmatch(key)}
    assert plain <= named | set(re.findall(r'"(\w+)"', code))


def test_a_translated_text_also_serves_touch_screens():
    assert Texts(hint="Ziehen").hint_touch == Texts(Hint="Ziehen").hint_touch == "Ziehen"
    assert Texts(hint="Ziehen", Hint_Touch="Halten").hint_touch == "Halten"


@pytest.mark.parametrize(
    ("table", "remedy"),
    [
        ({"progress": "Frage {nummer}"}, "Use {number}, {total}"),
        ({"progress": "Frage { number }"}, "Use {number}, {total}"),
        ({"next": "{weiter}"}, "Remove the braces"),
        ({"language": "German"}, "such as en"),
        ({"language": "de-x"}, "such as en"),
        ({"letters": "A, B, C"}, "such as ABC"),
    ],
)
def test_a_text_that_would_reach_participants_broken_is_refused(table, remedy):
    with pytest.raises(ValidationError, match=re.escape(remedy)):
        Texts(**table)
