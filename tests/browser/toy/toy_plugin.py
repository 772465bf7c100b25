"""A method and a display as another package would add them: thumbs up or down, on one picture."""

from pathlib import Path

import imageio.v3 as iio

from pointjury.study.build.manifest import Playback
from pointjury.study.displays.base import Assets, Display
from pointjury.study.methods.base import Method, Refusal


class Thumbs(Method):
    name = kind = "thumbs"
    page_module = Path(__file__).with_name("thumbs.js")

    def plan(self, share):
        return [self.question(share, [condition]) for condition in share.conditions]

    def read(self, question, body, cards):
        if not isinstance(body.get("up"), bool):
            raise Refusal("invalid", "up must be true or false.")
        return [float(body["up"])]

    def simulate(self, question, quality, rng):
        return [float(quality[0] + rng.logistic() > -3)]

    def describe(self, who, conditions):
        return [f"{who} gave each stimulus a thumb up or down."]


class Portrait(Display):
    name = "portrait"
    page_module = Path(__file__).with_name("portrait.js")

    def playback(self, config, motion):
        return Playback(size=config.render.size, frames=1, seconds=1, still_frames=[])

    def build(self, clip, shared):
        front = clip.views()[:1]
        png = iio.imwrite("<bytes>", front[0], extension=".png")
        return Assets.of_frames(front, png, ".png", stills=front[:0], card={"caption": "From the front"})

    def describe(self, manifest):
        return "one portrait"
