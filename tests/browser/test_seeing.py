"""What is on the screen: exact pixels, one angle, one zoom, and cards that fit."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser.painted import CROP, FRAMES, SIZE, STILL_SIZE, picture, shown
from tests.browser.participant import DESKTOP, PHONE, decoded, middle, stored

# The frames on the board's canvases, read at every refresh of the screen until `count` have gone by.
WATCH = """async (count) => {
  const canvases = [...document.querySelectorAll('#board canvas')], seen = [];
  while (seen.length < count) {
    await new Promise(requestAnimationFrame);
    const frames = canvases.map((canvas) => canvas.getContext('2d').getImageData(0, 0, 1, 1).data[1]);
    if (frames.join() !== seen.at(-1)?.join()) seen.push(frames);
  }
  return seen;
}"""


def wait_for_frame(me, frame, selector="#board canvas"):
    me.page.wait_for_function(
        """([selector, frame]) =>
             document.querySelector(selector).getContext('2d').getImageData(0, 0, 1, 1).data[1] === frame""",
        arg=[selector, frame],
    )


def reach_similarity(me):
    me.begin()
    me.card("B").locator(".earlier").click()
    me.send()


def test_eight_pictures_turn_in_lockstep_and_are_the_stimuli_that_the_answer_names(served, visit):
    server = served(cards=7)
    me = visit(server.url)
    names = []
    me.page.on("request", lambda request: names.append(request.url))
    reach_similarity(me)
    seen = me.page.evaluate(WATCH, 5)
    assert all(len(frames) == 8 and len(set(frames)) == 1 for frames in seen)

    me.page.locator("#angle").fill("7")
    wait_for_frame(me, 7)
    before = shown(me)
    me.drag("G", 1)
    assert shown(me) == [before[0], before[7], *before[1:7]]  # A move neither restarts nor resumes.
    assert before[0] == ("reference", 7)
    on_screen = [condition for condition, _ in shown(me)[1:]]
    me.page.click("#play")
    me.drag("F", 2)
    assert all(len(set(frames)) == 1 for frames in me.page.evaluate(WATCH, 3))
    me.drag("F", 7)

    told = me.page.content() + " ".join(names) + me.page.request.get(server.url + "api/question").text()
    assert not [name for name in (*on_screen, "loot") if name in told]
    me.send()
    assert stored(server.folder).query("question == 2").sort_values("rank")["condition"].tolist() == on_screen


def test_the_screen_itself_holds_the_frames_pixels_on_neutral_grey(served, visit):
    me = visit(served().url)
    me.begin()
    me.page.locator("#angle").fill("3")
    wait_for_frame(me, 3)
    screen = decoded(me.page.screenshot())
    left, top, width, height = CROP
    for canvas, (condition, frame) in zip(me.page.locator("#cards canvas").all(), shown(me), strict=True):
        box = {key: round(value) for key, value in canvas.bounding_box().items()}
        times = box["width"] // SIZE
        assert box["width"] == times * SIZE
        whole = picture(condition, frame).repeat(times, 0).repeat(times, 1)
        # All but the strip in which the card's letter may lie.
        rows, columns = (
            np.arange((top + 4) * times, (top + height) * times),
            np.arange(left * times, (left + width) * times),
        )
        np.testing.assert_array_equal(
            screen[np.ix_(box["y"] + rows, box["x"] + columns)], whole[np.ix_(rows, columns)]
        )
    assert screen[384, 3].tolist() == [128, 128, 128]


def test_a_card_that_is_scaled_down_shows_the_mean_of_what_each_pixel_covers(served, visit):
    small = "[page]\nmin_view_seconds = 0\npractice = false\nmin_card_size = 48"
    me = visit(
        served(small, cards=2).url, {"viewport": {"width": 640, "height": 480}, "device_scale_factor": 0.1}
    )
    me.begin()
    me.page.locator("#angle").fill("3")
    me.page.evaluate("async () => { for (const _ of 'abcd') await new Promise(requestAnimationFrame); }")
    canvas = me.page.locator("#cards canvas").first
    side = canvas.evaluate("(canvas) => canvas.width")
    assert side == round(0.1 * canvas.bounding_box()["width"]) < SIZE / 2
    drawn = me.pixels("#cards canvas")[0].astype(float)
    ideals = [
        Image.fromarray(picture(name, 3)).resize((side, side), Image.LANCZOS) for name in ("vpcc", "gpcc")
    ]
    # A browser that shrinks this noise by itself leaves an error of 27.
    assert min(np.sqrt(np.mean((drawn - np.asarray(ideal)) ** 2)) for ideal in ideals) < 7


def test_zoom_and_pan_are_shared_by_wheel_drag_keys_and_pinch(served, visit):
    me = visit(served().url, {"viewport": {"width": 1366, "height": 768}, "has_touch": True})
    reach_similarity(me)

    def placement():
        (only,) = set(
            me.page.locator("#board canvas").evaluate_all(
                "(all) => all.map((c) => [c.offsetLeft, c.offsetTop, c.offsetWidth].join())"
            )
        )
        return np.array(only.split(","), int)

    whole = placement()
    me.page.click("#zoom-in")
    me.page.keyboard.press("+")
    zoomed = placement()
    assert abs(zoomed[2] - 2 * whole[2]) <= 1
    x, y = middle(me.card("A").locator(".picture"))
    me.page.mouse.move(x, y)
    me.page.mouse.down()
    me.page.mouse.move(x + 30, y - 20, steps=2)
    me.page.mouse.up()
    me.page.keyboard.press("Shift+ArrowDown")
    np.testing.assert_allclose(placement() - zoomed, [30, -60, 0], atol=1)
    expect(me.page.locator("#inspector")).to_be_hidden()
    me.page.mouse.wheel(0, -100)
    expect(me.page.locator("#zoom-reset")).to_have_text("244%")
    me.page.click("#zoom-reset")
    np.testing.assert_array_equal(placement(), whole)

    me.touch("Start", (x - 20, y), (x + 20, y))
    me.touch("Move", (x - 20, y), (x + 60, y))
    me.touch("End")
    expect(me.page.locator("#zoom-reset")).to_have_text("200%")
    assert me.order() == "ABC"


def test_the_large_view_flips_at_one_angle_and_shows_stills_pixel_for_pixel(served, visit):
    me = visit(served().url)
    stills = []
    me.page.on("request", lambda request: request.url.endswith(".still") and stills.append(request.url))
    reach_similarity(me)
    me.page.locator("#angle").fill("5")
    wait_for_frame(me, 5)
    on_board = dict(zip(("Original", "Card A", "Card B", "Card C"), shown(me), strict=True))
    stage = me.page.locator("#stage .picture")

    def shows(name, frame=5):
        expect(me.page.locator("#inspected")).to_have_text(name)
        assert shown(me, "#stage canvas.front") == [(on_board[name][0], frame)]

    me.card("B").locator(".picture").click()
    shows("Card B")
    for key, name in (("f", "Original"), ("f", "Card B"), ("ArrowRight", "Card C"), ("1", "Card A")):
        me.page.keyboard.press(key)
        shows(name)
    stage.click()
    shows("Original")
    me.page.get_by_role("button", name="Card C", exact=True).click()
    shows("Card C")
    assert stills == []

    me.page.click("#detail")
    wait_for_frame(me, 6, "#stage canvas.front")  # The nearest angle that has stills.
    shows("Card C", 6)
    canvas = me.page.locator("#stage canvas.front")
    assert canvas.evaluate("(canvas) => [canvas.width, canvas.offsetWidth]") == [STILL_SIZE, STILL_SIZE]
    stage.click()
    shows("Original", 6)
    me.page.locator("#angle").fill("0")
    wait_for_frame(me, 0, "#stage canvas.front")
    me.page.click("#close-inspector")
    wait_for_frame(me, 0)
    assert shown(me) == [(condition, 0) for condition, _ in on_board.values()]
    expect(me.page.locator("#zoom-reset")).to_have_text("100%")
    expect(me.page.locator("#angle")).to_have_attribute("max", str(FRAMES - 1))


def test_seven_cards_and_the_reference_fit_a_laptop_fill_a_desktop_and_stay_legible_on_a_phone(served, visit):
    me = visit(served(cards=7).url)
    reach_similarity(me)
    heights = []
    for viewport in (
        {"width": 1366, "height": 768},
        {"width": 1366, "height": 625},
        DESKTOP["viewport"],
        PHONE["viewport"],
    ):
        me.page.set_viewport_size(viewport)
        me.page.evaluate("async () => { for (const _ of 'ab') await new Promise(requestAnimationFrame); }")
        cards = [card.bounding_box() for card in me.page.locator("#board .card").all()]
        board, button = me.page.locator("#board").bounding_box(), me.next.bounding_box()
        assert len({(card["width"], card["height"]) for card in cards}) == 1
        assert all(0 <= card["x"] <= viewport["width"] - card["width"] for card in cards)
        assert button["y"] + button["height"] <= viewport["height"]
        in_sight = all(board["y"] <= card["y"] <= button["y"] - card["height"] for card in cards)
        assert in_sight == (viewport != PHONE["viewport"])
        heights.append(me.page.locator("#reference canvas").bounding_box()["height"] * CROP[3] / SIZE)
    assert heights[0] >= 240 and heights[2] >= 2 * heights[0] and heights[3] >= 140


def test_every_layout_keeps_the_least_size_and_stays_inside_its_window(served, visit):
    broken = visit(served().url).page.evaluate(
        """async () => {
          const { arrange, widthFor } = await import('./static/questionnaire/core/viewing/layout.js');
          let seed = 1;
          const between = (low, high) => low + ((seed = (seed * 48271) % 2147483647) % (high - low + 1));
          for (let trial = 0; trial < 5000; trial++) {
            const laptop = trial % 2, minSize = laptop ? 140 : between(48, 500);
            const anyRoom = [between(Math.max(320, widthFor(minSize)), 3800), between(200, 2000)];
            const asked = {
              room: laptop ? [1366, 660] : anyRoom,
              object: [between(20, 512), between(20, 512)], cards: between(2, laptop ? 7 : 26),
              reference: trial % 3 > 0, minSize, pixelRatio: between(4, 12) / 4,
            };
            const { columns, placing, scrolls, scale, size } = arrange(asked);
            const rows = Math.ceil((asked.cards + (placing === 'among')) / columns) + (placing === 'above');
            const right = scale * Math.max(...asked.object) >= minSize - 1e-6
              && asked.object.every((side, axis) => side * scale <= size[axis])
              && (columns + (placing === 'beside')) * (size[0] + 24) + 24 <= asked.room[0]
              && (scrolls ? !laptop : rows * (size[1] + 40 + 24) + 24 <= asked.room[1]);
            if (!right) return [asked, arrange(asked)];
          }
        }"""
    )
    assert broken is None


def test_the_six_views(served, visit):
    me = visit(served('display = "views"').url)
    reach_similarity(me)
    expect(me.page.locator("#angle")).to_be_hidden()
    me.page.get_by_role("button", name="Top", exact=True).click()
    wait_for_frame(me, 4)
    assert [frame for _, frame in shown(me)] == [4] * 4
    me.page.click("#reference .picture")
    me.page.click("#detail")
    me.page.get_by_role("button", name="Back", exact=True).click()
    wait_for_frame(me, 1, "#stage canvas.front")
    np.testing.assert_array_equal(*me.pixels("#stage canvas.front"), picture("reference", 1, STILL_SIZE))
    me.page.keyboard.press("Escape")
    me.drag("A", 3)
    assert not me.send()


def test_plain_gifs(served, visit):
    me = visit(served('display = "gif"').url)
    reach_similarity(me)
    gifs = me.page.locator("#board img")
    assert gifs.evaluate_all("(all) => all.map((gif) => gif.naturalWidth)") == [SIZE] * 4
    expect(me.page.locator("#play, #angle").locator("visible=true")).to_have_count(0)
    first = me.page.locator("#reference .picture").screenshot()
    assert any(me.page.locator("#reference .picture").screenshot() != first for _ in range(20))
    me.page.click("#reference .picture")
    expect(me.page.locator("#stage img.front")).to_be_visible()
    me.page.click("#detail")
    expect(me.page.locator("#stage canvas.front")).to_be_visible()
    assert shown(me, "#stage canvas.front")[0][0] == "reference"
    me.page.keyboard.press("Escape")
    me.drag("A", 3)
    assert not me.send()


def test_flipping_restarts_no_gif(served, visit):
    me = visit(served('display = "gif"').url)
    # It plays once, slowly, so that any restart brings back its black first frame.
    once = io.BytesIO()
    black, white = (Image.new("RGB", (SIZE, SIZE), colour) for colour in ("black", "white"))
    black.save(once, "GIF", save_all=True, append_images=[white], duration=2000)
    me.page.route("**/media/*", lambda route: route.fulfill(body=once.getvalue()))
    me.begin()

    def brightness(selector):
        x, y = middle(me.page.locator(selector).first)
        return decoded(me.page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})).max()

    while brightness("#cards .picture") < 255:
        pass
    me.card("B").locator(".picture").click()
    for key, name in (("1", "Card A"), ("3", "Card C"), ("f", "Card A")):
        me.page.keyboard.press(key)
        expect(me.page.locator("#inspected")).to_have_text(name)
        assert brightness("#stage") == 255
    me.page.keyboard.press("Escape")
    assert [brightness(f"#cards > :nth-child({place}) .picture") for place in (1, 2, 3)] == [255] * 3
