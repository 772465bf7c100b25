"""A really built video study, judged by the pixels on the cards."""

import base64
import shutil

import numpy as np
import pytest

from pointjury.clouds.cloud import Cloud
from pointjury.clouds.write import write_ply
from pointjury.render.camera import fit_sequence_camera
from pointjury.render.clip import Clip
from pointjury.study.build.manifest import read_manifest
from pointjury.study.build.pipeline import build_study
from pointjury.study.config.init import init_study
from pointjury.study.displays import find_display
from pointjury.study.folder import StudyFolder
from tests.browser import drivers
from tests.browser.participant import decoded, stored
from tests.render.clouds import drawn
from tests.server.serving import served_here
from tests.shapes import blob

SIZE, FRAMES = 128, 60
SETTINGS = f"""
display = "video"
criteria = ["similarity"]
[render]
engine = "cpu"
size = {SIZE}
frames = 2
stills = 0
seconds = 2
[page]
min_view_seconds = 0
practice = false
[analysis]
metrics = ["d1_psnr"]
"""
# Keeps the videos that the page makes, so that a test can trip one up.
CATCH_VIDEOS = """const create = document.createElement.bind(document);
window.videos = [];
document.createElement = (name) => {
  const made = create(name);
  if (name === "video") videos.push(made);
  return made;
};"""
CARDS = "[...document.querySelectorAll('#board canvas')].map((canvas) => canvas.toDataURL())"
WIDTHS = "[...document.querySelectorAll('#board canvas')].map((canvas) => canvas.clientWidth)"
ANGLE = "const angle = document.querySelector('#angle');"


def clouds():
    """The frames of each stimulus.

    The speckles of one source need colour at full resolution, since its mildest codec is lossless. The other
    is a sequence, on five cards.
    """
    points = blob(step=2).points
    speckled = Cloud(points, np.random.default_rng(0).integers(0, 256, points.shape, np.uint8))
    steps = {"reference": 1, "mild": 2, "fair": 4, "rough": 6, "worst": 9}
    return {
        "speckled": {"reference": [speckled], "mild": [speckled], "rough": [blob(step=6)]},
        "smooth": {condition: bobbing(blob(1, step=step)) for condition, step in steps.items()},
    }


def bobbing(cloud):
    return [Cloud(cloud.points + np.float32([0, rise, 0]), cloud.colours) for rise in (0, 2)]


@pytest.fixture(scope="module")
def study(made_once, tmp_path_factory):
    def make(folder):
        for source, conditions in clouds().items():
            for condition, frames in conditions.items():
                for number, cloud in enumerate(frames):
                    name = f"{source}/{source}_{number:04d}.ply" if frames[1:] else f"{source}.ply"
                    write_ply(folder / "clouds" / condition / name, cloud)
        init_study(folder, clouds=folder / "clouds")
        (folder / "study.toml").write_text(SETTINGS)
        build_study(folder)

    return StudyFolder(shutil.copytree(made_once("video", make), tmp_path_factory.mktemp("video") / "study"))


@pytest.fixture(scope="module")
def turns():
    """The uncoded frames of each (source, condition), and a sample of their pixels to search in."""
    turns = {}
    for source, conditions in clouds().items():
        camera = fit_sequence_camera(conditions["reference"], size=SIZE)
        for condition, frames in conditions.items():
            turn = np.array(list(Clip(frames, camera).frames(FRAMES)))
            sampled = turn[:, ::4, ::4].reshape(FRAMES, -1) - 128.0
            turns[source, condition] = turn, sampled, (sampled**2).sum(axis=1)
    return turns


@pytest.fixture(scope="module")
def server(study):
    with served_here(study.root) as running:
        yield running


def recognise(url, turns):
    """The stimulus and frame that a canvas shows, and the errors of the object's pixels."""
    picture = decoded(base64.b64decode(url.partition(",")[2])).astype(np.int16)
    own = picture[::4, ::4].ravel() - 128.0
    errors = {
        key: squares - 2 * np.einsum("ij,j", sampled, own) for key, (_, sampled, squares) in turns.items()
    }
    key = min(errors, key=lambda key: errors[key].min())
    original = turns[key][0][frame := int(errors[key].argmin())]
    assert np.abs(picture[~drawn(original)] - 128).mean() < 1
    return key, frame, (picture - original)[drawn(original)]


def frames_of(urls, turns):
    return np.array([recognise(url, turns)[1] for url in urls])


def watch(browser, turns, moments):
    """The frame on each card, each time that the turn moves on."""
    seen = browser.run(
        f"""{ANGLE} const seen = [{CARDS}];
        let last = angle.value;
        await until(() => {{
          if (angle.value !== last) seen.push({CARDS});
          last = angle.value;
          return seen.length > {moments};
        }});
        return seen;"""
    )
    return np.array([frames_of(urls, turns) for urls in seen])


def spread(frames):
    return np.ptp((frames - frames[:, :1] + FRAMES // 2) % FRAMES, axis=1).max()


def scrub(browser, frame):
    """Drag the slider to a frame, and return the cards once the page has stopped drawing."""
    return browser.run(
        f"""{ANGLE} angle.dispatchEvent(new Event("pointerdown"));
        for (const value of [5, 50, {frame}]) {{
          angle.value = value;
          angle.dispatchEvent(new Event("input"));
        }}
        const there = (video) => !video.seeking && Math.floor(video.currentTime * 30) === {frame};
        await until(() => videos.filter((video) => video.src).every(there));
        for (let paints = 0; paints < 10; paints++) await new Promise(requestAnimationFrame);
        return {CARDS};"""
    )


def test_the_quality_rises_until_the_error_is_small_and_the_report_says_so(study):
    manifest = read_manifest(study)
    facts = {
        (s.name, each.condition): each.facts for s in manifest.sources for each in (s.reference, *s.stimuli)
    }
    assert (manifest.display, manifest.size, manifest.frames, manifest.seconds) == ("video", SIZE, FRAMES, 2)
    assert facts["smooth", "reference"]["coding"] == "H.264 4:2:0 at CRF 12"
    assert facts["speckled", "reference"]["coding"].startswith("VP9 4:4:4")
    for each in facts.values():
        assert each["video_psnr"] > min(42, (each["mildest_psnr"] or np.inf) + 6)
    lowest = min(each["video_psnr"] for each in facts.values())
    assert f"had a PSNR of {lowest:.1f} to" in find_display("video").describe(manifest)


@pytest.mark.parametrize("name", ["chromium", "firefox"])
def test_a_participant_sees_true_pixels_at_one_angle_and_can_pause_scrub_zoom_and_flip(
    name, request, server, study, turns
):
    manifest = read_manifest(study)
    facts = {
        (s.name, each.condition): each.facts for s in manifest.sources for each in (s.reference, *s.stimuli)
    }
    start = drivers.firefox() if name == "firefox" else drivers.chromium(request.getfixturevalue("browser"))
    with start as browser:
        browser.open(server.port)
        assert browser.run(f"{CATCH_VIDEOS} return isSecureContext;") is False
        for button in ("#agree", "#about .primary", "#instructions .primary", "#part .primary"):
            browser.click(button)
        for number in (1, 2):
            browser.run(f"await until(() => document.querySelector('#progress').value === {number - 1});")
            browser.wait_for("#question[data-phase=ready]")
            assert spread(watch(browser, turns, FRAMES + 5 if number == 1 else 10)) <= 1
            if number == 1:
                # One video sticks until the page gives up on it and brings all to one frame again.
                browser.run(
                    """const video = videos.at(-1);
                    video.pause();
                    video.play = async () => {};
                    video.addEventListener("seeking", () => delete video.play, {once: true});"""
                )
                assert spread(watch(browser, turns, 10)) <= 1

            measured = [59, 52, 44, 37, 22, 14, 7, 29]  # The frames that the build measured.
            cards = [[recognise(url, turns) for url in scrub(browser, frame)] for frame in measured]
            for card in zip(*cards, strict=True):
                keys, shown, errors = zip(*card, strict=True)
                assert list(shown) == measured
                psnr = 10 * np.log10(255**2 / np.mean(np.concatenate(errors) ** 2.0))
                assert psnr > min(facts[keys[0]]["video_psnr"], 45) - 0.3  # Higher up, rounding counts.
            assert len(cards[0]) == {"speckled": 3, "smooth": 5}[keys[0][0]]

            widths = browser.run(f"return {WIDTHS};")
            browser.click("#zoom-in")
            assert browser.run(f"return {WIDTHS};") == pytest.approx(1.5 * np.array(widths), abs=2)
            assert set(frames_of(browser.run(f"return {CARDS};"), turns)) == {29}
            browser.click("#zoom-reset")

            browser.click("#cards > li .picture")
            browser.click("#tabs button[aria-pressed=false]")
            browser.wait_for("#stage .front")
            front = browser.run("return document.querySelector('#stage .front').toDataURL();")
            assert recognise(front, turns)[1] == 29
            browser.click("#close-inspector")
            browser.click("#play")
            assert 29 < watch(browser, turns, 1)[-1, 0] < 29 + FRAMES // 2
            browser.click("#cards > li .later")
            browser.click("#next")
        browser.wait_for("#done")
    first = stored(study.root).iloc[0]
    assert first["stalls"] >= 1 and first["dropped_frames"] >= 0 and 0 < first["frame_rate"] <= 31


def test_a_browser_that_cannot_play_the_videos_is_told_before_consent(server, browser):
    like_safari = (
        "HTMLMediaElement.prototype.canPlayType = (type) => (type.includes('vp09') ? '' : 'probably');"
    )
    with drivers.chromium(browser, like_safari) as page:
        page.open(server.port)
        page.wait_for("#notice")
        assert "cannot play" in page.run("return document.querySelector('#notice').textContent;")
