"""The manifest, put together from the records of the stimuli."""

from pointjury.render.motion import Motion
from pointjury.study.build.checks import inspect_source
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.manifest import REFERENCE, Box, BuiltSource, Manifest
from pointjury.study.build.metric_table import bitrates
from pointjury.study.build.records import Record, read_records
from pointjury.study.config.stimuli import Source
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.displays import find_display

CROP_MARGIN = 0.02  # Of a frame's side.


def assemble_manifest(
    sources: list[Source], practice: Source, inputs: Inputs, config: StudyConfig, engine: str, drawing: int
) -> Manifest:
    """Every stimulus must have been drawn."""
    playback = find_display(config.display).playback(config, Motion())
    built, findings, releases = [], [], set()
    for source in sources:
        records = read_records(inputs.folder, source)
        built.append(_built_source(source, records, inputs, config))
        releases |= {record.release for record in records.values()}
        findings += inspect_source(built[-1], records)
    return Manifest(
        **playback.model_dump(),
        drawing=drawing,
        release=" and ".join(sorted(releases)),
        engine=engine,
        display=config.display,
        sources=built,
        practice=_practice(practice, inputs, config),
        findings=findings,
        metrics=config.analysis.metrics,
        metrics_every=config.sequence.metrics_every,
    )


def _practice(source: Source, inputs: Inputs, config: StudyConfig) -> BuiltSource:
    """Three qualities that nobody could confuse: the reference, the middle stimulus and the worst."""
    records = read_records(inputs.folder, source)
    built = _built_source(source, records, inputs, config)
    *better, worst = sorted(built.stimuli, key=lambda stimulus: records[stimulus.condition].view_error)
    best = built.reference.model_copy(update={"condition": "fine"})
    built.stimuli = [best, *better[len(better) // 2 :][:1], worst]
    return built


def _built_source(
    source: Source, records: dict[str, Record], inputs: Inputs, config: StudyConfig
) -> BuiltSource:
    reference = records[REFERENCE]
    assert reference.hidden is not None
    motion = inputs.motion(source, config)
    playback = find_display(config.display).playback(config, motion)
    playback.clouds = motion.clouds
    if playback.camera == "orbit" and not motion.orbit:
        playback.camera = "stand"
    points = reference.all_points or reference.stimulus.points
    rates = bitrates(source, points, inputs)
    stimuli = []
    for listed in source.stimuli:
        bpp = rates.get(listed.condition)
        mbit_s = bpp * points / motion.clouds * motion.frame_rate / 1e6 if bpp and motion.clouds > 1 else None
        stated = {"condition": listed.condition, "codec": listed.codec, "bpp": bpp, "mbit_s": mbit_s}
        stimuli.append(records[listed.condition].stimulus.model_copy(update=stated))
    return BuiltSource(
        name=source.name,
        group=source.group,
        reference=reference.stimulus,
        hidden_reference=reference.hidden,
        stimuli=stimuli,
        crop=_crop(records, playback.size),
        still_size=reference.still_size,
        playback=playback if motion.clouds > 1 else None,
    )


def _crop(records: dict[str, Record], size: int) -> Box:
    """The box that holds every stimulus, with a margin."""
    boxes = [record.stimulus.box for record in records.values() if record.stimulus.box]
    boxes, margin = boxes or [(0, 0, size, size)], round(CROP_MARGIN * size)
    left, top = (max(min(box[axis] for box in boxes) - margin, 0) for axis in (0, 1))
    right, bottom = (min(max(box[axis] + box[axis + 2] for box in boxes) + margin, size) for axis in (0, 1))
    return left, top, right - left, bottom - top
