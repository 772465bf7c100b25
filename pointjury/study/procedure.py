"""The half of a report's methods that says what participants saw and did."""

from importlib.metadata import version

from pointjury.report.cells import counted, listed
from pointjury.study.answers.protocol import Protocol
from pointjury.study.build.manifest import Manifest
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.displays import find_display

_ENGINES = {"open3d": "Open3D's offscreen renderer", "cpu": "its CPU renderer"}


def describe_procedure(
    manifest: Manifest, protocol: Protocol, config: StudyConfig, *, simulated: bool
) -> str:
    """The design is that of `protocol`, stored with the answers, since study.toml may have moved on."""
    return " ".join([*_pictures(manifest, config), *_task(manifest, protocol, simulated)])


def _pictures(manifest: Manifest, config: StudyConfig) -> list[str]:
    stimuli = [stimulus for source in manifest.sources for stimulus in source.stimuli]
    conditions = list(dict.fromkeys(stimulus.condition for stimulus in stimuli))
    coloured = {stimulus.coloured for stimulus in stimuli}
    sizes = sorted({stimulus.point_size for stimulus in stimuli})
    return [
        f"The study had {len(stimuli)} stimuli: {counted(len(manifest.sources), 'source')} under "
        f"{counted(len(conditions), 'condition')} ({listed(conditions)}).",
        f"They were drawn by pointjury {version('pointjury')} with "
        f"{_ENGINES.get(manifest.engine, manifest.engine)} at {manifest.size} × {manifest.size} pixels on "
        "mid grey, through one orthographic camera a source, fitted to its reference.",
        *["Coloured clouds were unlit."] * (True in coloured),
        *["Clouds without colour were shaded from their own geometry."] * (False in coloured),
        f"Points were {sizes[0]:g} pixels wide."
        if config.render.point_size and len(sizes) == 1
        else f"Each cloud's point size followed from its spacing ({sizes[0]:.1f} to {sizes[-1]:.1f} pixels).",
        f"Each card showed {find_display(manifest.display).describe(manifest)}.",
    ]


def _task(manifest: Manifest, protocol: Protocol, simulated: bool) -> list[str]:
    method = protocol.method()
    design = method.config.design
    who = "Simulated participants, drawn by a program," if simulated else "After giving consent, participants"
    sentences = method.describe(who, max(len(s.stimuli) for s in manifest.sources) + design.hidden_reference)
    if design.counterbalance and len(method.config.criteria) > 1:
        sentences.append("Every second participant took the parts in reverse order.")
    if 0 < design.max_sources < len(manifest.sources):
        sentences.append(f"Each participant saw {counted(design.max_sources, 'source')}.")
    if design.repeats:
        sentences.append(
            f"Each part ended by repeating {counted(design.repeats, 'question')}, for screening only."
        )
    return sentences
