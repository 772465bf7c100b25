"""The sentences of a report's methods that say what the stimuli were and how they were drawn."""

import math
from collections import defaultdict

from pointjury.render.description import describe_drawing
from pointjury.report.cells import counted, listed
from pointjury.study.build.manifest import BuiltStimulus, Manifest
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.displays import find_display

CAMERAS = {
    "orbit": "circled it once in {seconds:.3g} s",
    "stand": "stood in front of it",
    "views": "went through the six views in {seconds:.3g} s",
}
ENGINES = {"open3d": "Open3D's offscreen renderer", "cpu": "its CPU renderer"}


def describe_stimuli(manifest: Manifest, config: StudyConfig) -> list[str]:
    """All of it is what the build recorded, whichever release writes the report."""
    stimuli = [stimulus for source in manifest.sources for stimulus in source.stimuli]
    conditions = list(dict.fromkeys(stimulus.condition for stimulus in stimuli))
    opening = (
        f"The study had {len(stimuli)} stimuli: {counted(len(manifest.sources), 'source')} under "
        f"{counted(len(conditions), 'condition')} ({listed(conditions)})."
    )
    if math.isnan(stimuli[0].point_size):
        return [opening, "The record of how they were drawn is lost."]
    drawn = [cloud for source in manifest.sources for cloud in source.clouds]
    fitted: list[BuiltStimulus] = []
    fixed: list[BuiltStimulus] = []
    for stimulus in drawn:
        is_fitted = not config.render.point_size if stimulus.fitted is None else stimulus.fitted
        (fitted if is_fitted else fixed).append(stimulus)
    coloured = {stimulus.coloured for stimulus in drawn}
    sentences = [
        opening,
        f"They were drawn by pointjury {manifest.release} with {ENGINES[manifest.engine]} "
        f"at {manifest.size} × {manifest.size} pixels on mid grey, through one orthographic camera for each "
        "source, fitted to its reference.",
        *describe_drawing(
            manifest.drawing, coloured=True in coloured, shaded=False in coloured, fitted=bool(fitted)
        ),
    ]
    if fitted:
        sentences.append(f"The fitted points were {_widths(fitted)} wide.")
    if fixed:
        which = counted(len(fixed), "cloud") if fitted else "every cloud"
        sentences.append(f"The point size of {which} was set by hand, to {_widths(fixed)}.")
    shown = find_display(manifest.display).describe(manifest)
    return [*sentences, f"Each card showed {shown}.", *_sequences(manifest)]


def _sequences(manifest: Manifest) -> list[str]:
    names = defaultdict(list)
    for source in manifest.sources:
        if playback := source.playback:
            camera = CAMERAS[playback.camera].format(seconds=playback.seconds)
            played = f"{playback.clouds} frames played at {playback.frame_rate:.4g} a second"
            names[f"{played}, and the camera {camera}"].append(source.name)
    if not names:
        return []
    every = manifest.metrics_every
    return [
        *(f"In {listed(sources)}, a sequence of {played}." for played, sources in names.items()),
        "The camera's framing and each stimulus's point size were the same for a whole sequence.",
        f"Its metrics are means over {'all frames' if every == 1 else f'one frame in {every}'}, with PSNRs "
        "averaged in decibels.",
    ]


def _widths(stimuli: list[BuiltStimulus]) -> str:
    sizes = sorted(round(stimulus.point_size, 1) for stimulus in stimuli)
    return f"{sizes[0]:g} pixels" if sizes[0] == sizes[-1] else f"{sizes[0]:g} to {sizes[-1]:g} pixels"
