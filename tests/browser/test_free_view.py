"""display = "3d", on Chromium's software WebGL."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import pointjury as pj
from pointjury.render.point_pack import pack_points
from pointjury.study.build.manifest import read_manifest
from pointjury.study.folder import StudyFolder
from tests.browser.participant import PHONE, middle, stored
from tests.server.serving import served_here
from tests.shapes import blob, set_keys, write_clouds

SETTINGS = """
method = "dsis"
display = "3d"
[design]
max_sources = 1
[page]
min_card_size = 60
practice = false
min_view_seconds = 0
min_frame_rate = 0
min_turn_degrees = 30
[render]
engine = "cpu"
size = 96
frames = 2
[analysis]
metrics = ["d1_psnr"]
bootstrap = 0
"""
SMALL = {"viewport": {"width": 520, "height": 420}}  # Software WebGL pays for every pixel.
FOLDER = "./static/questionnaire/displays/"
DRAW = f"""async ([pack, azimuth, elevation, side]) => {{
    const [{{ Painter }}, {{ default: Viewer, rotationAt }}] =
        await Promise.all([import("{FOLDER}3d/painter.js"), import("{FOLDER}3d.js")]);
    const cloud = await Viewer.unpack(Uint8Array.from(pack, (letter) => letter.charCodeAt(0)));
    document.getElementById("drawn")?.remove();
    const canvas = document.createElement("canvas");
    Object.assign(canvas, {{ id: "drawn", width: side, height: side }});
    const rotation = rotationAt(azimuth, elevation);
    (window.painter ??= new Painter()).paint(canvas, cloud, rotation, {{ left: 0, top: 0, side }});
    document.body.append(canvas);
    return {{ rotation, positions: cloud.points < 1000 ? [...cloud.positions] : null }};
}}"""
# Counts what the page draws and holds on the graphics card, and keeps its context within reach.
SPY = """
window.spy = { draws: 0, held: 0 };
const gl = WebGL2RenderingContext.prototype;
const watch = (name, note) => {
    const real = gl[name];
    gl[name] = function (...given) { note(this, ...given); return real.apply(this, given); };
};
watch("drawArrays", (context) => { spy.draws++; spy.context = context; });
for (const kind of ["Buffer", "Texture", "Framebuffer"]) {
    watch(`create${kind}`, () => spy.held++);
    watch(`delete${kind}`, (_, object) => object && spy.held--);
}
"""
TWO_FRAMES = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("free")
    pj.init_study(folder, clouds=write_clouds(folder / "clouds"))
    (folder / "study.toml").write_text(SETTINGS, encoding="utf-8")
    pj.build_study(folder)
    return folder


@pytest.fixture(scope="module")
def server(study):
    with served_here(study) as running:
        yield running


def compared(me, cloud, azimuth, elevation, side):
    """The overlap of the page's silhouette with the server's, and the PSNR over the object."""
    scene = pj.Scene(cloud, pj.fit_camera(cloud, size=side, every_angle=True))
    drawn = me.page.evaluate(DRAW, [pack_points(scene).decode("latin-1"), azimuth, elevation, side])
    if drawn["positions"]:
        sent = np.reshape(drawn["positions"], (-1, 3))
        assert np.array_equal(np.unique(sent, axis=0), np.unique(scene.splats.positions.T, axis=0))
    rotation = np.reshape(drawn["rotation"], (1, 3, 3)).round(12)
    if not elevation:
        assert np.allclose(rotation, scene.camera.rotations(360)[azimuth], atol=1e-6)
    (ours,), (theirs,) = me.pixels("#drawn"), scene.draw(rotation)
    covered = [(picture != 128).any(axis=2) for picture in (ours, theirs)]
    either = np.logical_or(*covered)
    error = np.mean((ours[either].astype(float) - theirs[either]) ** 2)
    return np.logical_and(*covered).sum() / either.sum(), 10 * np.log10(255**2 / max(error, 1e-9))


def test_the_page_draws_what_the_server_would(server, visit):
    me, rng = visit(server.url, SMALL), np.random.default_rng(0)
    speckled = replace(blob(), colours=rng.integers(0, 100, (len(blob()), 3), np.uint8))
    for cloud in (speckled, blob(1, False), blob(0, True, 6), blob(1, False, 6)):
        for angles in ((0, 0), (50, 0), (200, 35)):
            overlap, decibels = compared(me, cloud, *angles, 200)
            assert overlap > 0.99 and decibels > 35, (len(cloud), angles, overlap, decibels)
    overlap, decibels = compared(me, blob(1, False, 12), 20, 20, 400)  # Too wide for GL's own points.
    assert overlap > 0.99 and decibels > 35


def test_a_real_cloud_is_small_and_looks_the_same(server, visit, real_study):
    loot = pj.read_cloud(real_study / "reference" / "loot.ply")
    assert len(pack_points(pj.Scene(loot, pj.fit_camera(loot)))) < 5e6
    overlap, decibels = compared(
        visit(server.url, SMALL), pj.read_cloud(real_study / "reference" / "guanyin.ply"), 30, 10, 300
    )
    assert overlap > 0.99 and decibels > 35


def test_a_pack_tells_nothing_by_its_order_or_its_name(study):
    cloud = blob()
    order = np.random.default_rng(1).permutation(len(cloud))
    camera = pj.fit_camera(cloud)
    shuffled = pj.Cloud(cloud.points[order], cloud.colours[order])
    assert pack_points(pj.Scene(shuffled, camera)) == pack_points(pj.Scene(cloud, camera))
    names = [s.media.frames for source in read_manifest(StudyFolder(study)).sources for s in source.stimuli]
    assert all(int(name.removesuffix(".points"), 16) for name in names)


def begin(visit, server, device):
    me = visit("about:blank", device)
    me.page.add_init_script(SPY)
    me.page.goto(server.url)
    me.join()
    me.page.click("#instructions .primary")
    me.page.click("#part .primary")
    expect(me.page.locator("#advice")).to_have_text("Drag a picture to turn the object.")
    expect(me.page.locator("#question")).to_have_attribute("data-phase", "looking")
    return me


def test_from_turning_by_hand_to_the_report(server, study, visit):
    me = begin(visit, server, SMALL)
    page, held = me.page, []
    page.wait_for_function("() => document.getElementById('angle').value > 0")  # It turns by itself.
    x, y = middle(page.locator("#board .picture").first)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 30, y + 150, steps=3)
    page.mouse.up()
    page.evaluate(TWO_FRAMES)
    before, draws = me.pixels(), page.evaluate("spy.draws")
    page.evaluate(TWO_FRAMES)
    assert page.evaluate("spy.draws") == draws  # Nothing changes, so nothing is drawn.
    assert not page.locator("#inspector").is_visible()

    page.evaluate("spy.context.getExtension('WEBGL_lose_context').loseContext()")
    page.wait_for_function(f"() => spy.draws > {draws} && !spy.context.isContextLost()")
    assert np.array_equal(me.pixels(), before)

    for number in range(1, 4):
        expect(page.locator("#count")).to_contain_text(f"Question {number} ")
        page.wait_for_selector("#question:is([data-phase=looking], [data-phase=ready])")
        for key in "kkkkkkl":
            page.keyboard.press(key)
        page.wait_for_selector("#question[data-phase=ready]")
        page.evaluate(TWO_FRAMES)
        held.append(page.evaluate("spy.held"))
        page.locator("#levels button").nth(number % 5).click()
    page.wait_for_selector("#done:visible")
    assert len(set(held)) == 1

    answers = stored(study)
    seconds, _, elevation, zoom, _, _, by_hand = np.array(json.loads(answers["camera_track"].iloc[1])).T
    assert (np.diff(seconds) >= 0).all() and (elevation[[0, -1]].tolist(), zoom[-1], by_hand[-1]) == (
        [0, 60],
        1,
        1,
    )
    assert answers["frame_rate"].iloc[0] > 0
    assert "camera_track" in pj.export_answers(study, study / "all.csv").read_text(encoding="utf-8")
    report = pj.analyze_study(study).page
    assert "Where people looked" in report.read_text(encoding="utf-8")
    assert (report.parent / "figures" / "viewpoints.pdf").is_file()


def test_a_finger_turns_every_card(server, visit):
    me = begin(visit, server, PHONE | SMALL)
    me.page.click("#play")
    me.page.evaluate(TWO_FRAMES)
    before, (x, y) = me.pixels(), middle(me.page.locator("#board .picture").first)
    me.swipe((x, y - 25), (x, y + 25))
    me.page.wait_for_selector("#question[data-phase=ready]")
    me.page.evaluate(TWO_FRAMES)
    assert [np.array_equal(*both) for both in zip(before, me.pixels(), strict=True)] == [False, False]


def test_a_device_that_cannot_draw_it_is_told_before_consent(study, visit, tmp_path):
    folder = shutil.copytree(study, tmp_path / "study", ignore=shutil.ignore_patterns("answers.db*"))
    set_keys(folder, min_frame_rate=5)
    slow = "const now = performance.now.bind(performance); performance.now = () => 1e4 * now()"
    with served_here(folder) as server:
        for script, words in (
            (slow, "too slow"),
            ("HTMLCanvasElement.prototype.getContext = () => null", "cannot draw"),
        ):
            page = visit("about:blank", SMALL).page
            page.add_init_script(script)
            page.goto(server.url)
            expect(page.locator("#notice")).to_contain_text(words)
