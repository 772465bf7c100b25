"""The checks for a crowd, taken by reading the pixels that a person would see."""

import numpy as np
from playwright.sync_api import expect
from scipy import ndimage

from pointjury.study.answers import read_participants
from tests.browser.participant import PHONE

PAGE = "demographics = []\n[page]\nmin_view_seconds = 0\npractice = false\n"
# From linear sRGB to the responses of the L and M cones (Viénot, Brettel and Mollon 1999).
CONES = np.array([[17.8824, 43.5161, 4.11935], [3.45565, 27.1554, 3.86714]])
BLUE_CONES = np.array([0.0299566, 0.184309, 1.46709])


def picture(me, check, note=""):
    expect(me.page.locator("#check")).to_have_attribute("data-check", check)
    expect(me.page.locator("#check .aside")).to_contain_text(note)
    return me.pixels(".check-picture canvas")[0].astype(float)


def gap_direction(ring):
    """The ink's centre of mass lies opposite the gap."""
    down, across = np.array(ndimage.center_of_mass(255 - ring[..., 0])) + 0.5 - len(ring) / 2
    return round(np.degrees(np.arctan2(-across, down)) / 45) % 8


def cone_spreads(plate):
    """How much each cone's response varies between dots, once their lightness is divided out."""
    inside = ndimage.binary_erosion(plate.any(axis=2), iterations=1)
    linear = ((plate[inside] / 255 + 0.055) / 1.055) ** 2.4
    return np.log(linear @ CONES.T / (linear @ BLUE_CONES)[:, None]).std(axis=0)


def count_shapes(grid):
    side = len(grid) // 4
    cells = grid[: 4 * side, : 4 * side, 0].reshape(4, side, 4, side).swapaxes(1, 2).reshape(16, -1)
    covered = (cells > cells[:, :1] + 2).mean(axis=1)
    return (covered > 0.22).sum(), ((covered > 0.1) & (covered < 0.22)).sum()


def test_someone_takes_every_check_on_a_phone_and_meets_a_trap(served, visit):
    server = served(PAGE + "[checks]\nacuity = true\ncolour_vision = true\nbrightness = true\ntraps = 1")
    me = visit(server.url, PHONE | {"device_scale_factor": 2})
    page = me.page
    page.click("#agree")
    page.get_by_role("slider", name="Width of the blue card").fill("324")
    me.check_accessibility()
    page.get_by_role("button", name="They are equally wide").click()
    for number in (1, 2, 3):
        direction = gap_direction(picture(me, "acuity", f"Picture {number}"))
        page.locator(".check-controls button").nth(direction).click()
    for number in (1, 2, 3, 4):
        spreads = cone_spreads(picture(me, "colour_vision", f"Picture {number}"))
        assert (
            spreads[number % 2] > 0.08 and spreads[1 - number % 2] < 0.02
        )  # One kind of cone sees no digit.
        page.get_by_role("button", name="None").click()
    for note, miscount in (("", 1), ("not right", 0)):
        circles, triangles = count_shapes(picture(me, "brightness", note))
        page.get_by_label("Circles").select_option(str(abs(circles - miscount)))
        page.get_by_label("Triangles").select_option(str(triangles))
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        page.locator("#check .primary").click()
    page.click("#instructions .primary")
    lessons = []
    while me.reach_question():
        lessons.append(page.locator("#lesson").inner_text())
        with page.expect_response("**/api/question"):
            me.next.click()
            page.click("#confirm [value=yes]")
    assert sum("checks your attention" in lesson for lesson in lessons) == 1
    (person,) = read_participants(server.folder).to_dict("records")
    assert (person["check_pixels_per_cm"], person["check_acuity_right"]) == (60.02, 3)
    assert (person["check_acuity_gap_arcminutes"], person["check_brightness_tries"]) == (1.5, 2)
    assert person["failed_checks"].startswith("Failed: colour vision")


def test_a_small_window_is_sent_to_the_screen_out_link(served, visit):
    server = served(PAGE + '[checks]\nmin_window_cm = 60\nscreen_out_url = "http://127.0.0.1/out?id={id}"')
    page = visit(server.url + "?PROLIFIC_PID=ann").page
    page.route("http://127.0.0.1/out*", lambda route: route.fulfill(body="the panel"))
    page.click("#agree")
    page.get_by_role("slider", name="Width of the blue card").fill("205")
    page.get_by_role("button", name="They are equally wide").click()
    page.wait_for_url("**/out?id=ann")
