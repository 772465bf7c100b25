"""The researcher's pages, on a phone."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from pointjury.study.simulate import simulate_answers
from tests.server.serving import Visitor

SETTINGS = 'criteria = ["quality"]\n[analysis]\nbootstrap = 20'
NARROW = {"viewport": {"width": 375, "height": 700}}


def test_a_double_click_closes_once_and_an_update_keeps_what_is_selected(served, visit):
    server = served(SETTINGS)
    page = visit(server.dashboard.rstrip("/"), NARROW).page
    close = page.get_by_role("button", name="Close the study")
    close.click(trial=True)
    box = close.bounding_box()
    close.click()
    # The second click of a double click, on the button that has taken this one's place.
    page.get_by_role("button", name="Open the study").wait_for()
    hit = "([x, y]) => document.getAnimations().length && document.elementFromPoint(x, y).tagName"
    assert page.evaluate(hit, [box["x"] + 20, box["y"] + 10]) != "BUTTON"
    page.get_by_role("button", name="Open the study").click()
    close.wait_for()

    page.clock.install()
    Visitor(server.url).call("api/join", {"consent": True, "panel_id": "panel-1"})
    page.reload()
    page.get_by_text("panel-1").select_text()
    Visitor(server.url).call("api/join", {"consent": True, "panel_id": "panel-2"})
    page.clock.run_for(11_000)
    page.get_by_text("panel-2").wait_for()
    assert page.evaluate("getSelection().toString()") == "panel-1"


def test_from_the_scores_to_the_report_and_back(served, visit):
    server = served(SETTINGS)
    simulate_answers(server.folder, 8)
    page, problems = visit("about:blank", NARROW).page, []
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.goto(server.dashboard)
    page.get_by_role("link", name="Show the simulated ones").click()
    tabs = {"Progress": "progress", "Scores": "circle", "Stimuli": "img", "Report and data": "form"}
    for tab, content in tabs.items():
        page.get_by_role("link", name=tab).click()
        page.wait_for_selector(content, state="attached")
        assert page.evaluate("document.documentElement.scrollWidth") == 375, tab
        violations = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
        assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == [], tab
    page.get_by_role("button", name="Make the report").click(timeout=200_000)
    page.wait_for_url("**/report/index.html")
    expect(page.locator("body")).to_contain_text(re.compile("simulated", re.I))
    page.get_by_role("link", name="Back to the dashboard").click()
    expect(page.locator("time")).to_contain_text("UTC")
    assert problems == []
