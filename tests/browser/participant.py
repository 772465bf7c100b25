"""A person at the page, who has only what a person has: a mouse, a finger and a keyboard."""

import base64
import io

import numpy as np
from axe_playwright_python.sync_playwright import Axe
from PIL import Image

from pointjury.study.answers import read_answers

PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
SMALL_PHONE = {**PHONE, "viewport": {"width": 360, "height": 640}}
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
DESKTOP = {"viewport": {"width": 2560, "height": 1440}}

SETTLED = """() => document.getAnimations().every((animation) => animation.playState !== 'running')"""
# No card is cut off, except by the ends of a board that scrolls.
CARDS_FIT = """() => {
  const board = document.querySelector("#board"), room = board.getBoundingClientRect();
  return [...board.querySelectorAll(".card")].map((card) => card.getBoundingClientRect()).every((card) =>
    card.left > room.left - 1 && card.right < room.right + 1 &&
    (board.classList.contains("scrolls") || (card.top > room.top - 1 && card.bottom < room.bottom + 1)));
}"""


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Participant:
    def __init__(self, page, complaints=None):
        self.page = page
        self.devtools = page.context.new_cdp_session(page)
        self.cards = page.locator("#cards > li")
        self.next = page.locator("#next")
        # Script errors, and whatever the content security policy blocked.
        self.complaints = [] if complaints is None else complaints
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", lambda m: "Content Security Policy" in m.text and self.complaints.append(m.text))

    def new_tab(self, url):
        tab = Participant(self.page.context.new_page(), self.complaints)
        tab.page.goto(url)
        return tab

    def join(self, **about):
        self.page.click("#agree")
        for key, option in about.items():
            self.page.select_option(f"[name={key}]", option)
        self.page.click("#about .primary")

    def begin(self):
        """From the consent screen to the first question, or the practice."""
        self.join()
        self.page.click("#instructions .primary")
        return self.reach_question()

    def reach_question(self):
        """Pass a part's introduction. False if the study is over."""
        ready = "#question[data-phase=ready]:visible, #done:visible"
        if self.page.wait_for_selector(f"{ready}, #part:visible").get_attribute("id") == "part":
            self.page.click("#part .primary")
        if self.page.wait_for_selector(ready).get_attribute("id") != "question":
            return False
        self.page.wait_for_function(CARDS_FIT, timeout=5000)
        return True

    def send(self, answer=None):
        """Press Next, or call `answer`, and wait for whatever follows."""
        with self.page.expect_response("**/api/question"):
            (answer or self.next.click)()
        return self.reach_question()

    def press(self, key):
        return self.send(lambda: self.page.keyboard.press(key))

    def rest_keys(self):
        """The board ignores arrows and digits for half a second after the large view closes."""
        self.page.wait_for_timeout(550)

    def choose(self, name):
        return self.send(self.page.get_by_role("button", name=name).last.click)

    def check_accessibility(self):
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        results = Axe().run(self.page, options={"resultTypes": ["violations"], "preload": False})
        assert results.violations_count == 0, results.generate_report()

    def order(self):
        """The cards' letters as the eye reads them, row by row from the left."""
        self.page.wait_for_function(SETTLED)
        return self.cards.evaluate_all(
            """(cards) => cards.sort((a, b) => a.offsetTop - b.offsetTop || a.offsetLeft - b.offsetLeft)
                .map((card) => card.querySelector('.letter').textContent).join('')"""
        )

    def card(self, letter):
        return self.cards.filter(has=self.page.locator(".letter", has_text=letter))

    def drag(self, letter, place, part=".picture"):
        self.page.wait_for_function(SETTLED)
        target = middle(self.cards.nth(place - 1))
        self.page.mouse.move(*middle(self.card(letter).locator(part)))
        self.page.mouse.down()
        self.page.mouse.move(*target, steps=4)
        self.page.mouse.up()

    def touch(self, kind, *points):
        fingers = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
        self.devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})

    def slide(self, start, end):
        for point in np.linspace(start, end, 7)[1:].tolist():
            self.touch("Move", point)

    def swipe(self, start, end):
        self.touch("Start", start)
        self.slide(start, end)
        self.touch("End")

    def pixels(self, selector="#board canvas"):
        """What the canvases hold at one instant."""
        urls = self.page.locator(selector).evaluate_all("(all) => all.map((canvas) => canvas.toDataURL())")
        return [decoded(base64.b64decode(url.partition(",")[2])) for url in urls]


def decoded(file):
    return np.asarray(Image.open(io.BytesIO(file)).convert("RGB"))


def stored(folder):
    """The answers of the last person who gave any."""
    answers = read_answers(folder)
    return answers[answers["participant"] == answers["participant"].max()]


def stored_ranks(folder):
    """For each of that person's questions, the ranks of the cards in the order shown: A, B, C, ..."""
    return [
        cards.sort_values("shown_position")["rank"].tolist()
        for _, cards in stored(folder).groupby("question")
    ]
