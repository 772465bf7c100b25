"""The manifest, put together from the records of the stimuli."""

from pointjury.render.motion import Motion
from pointjury.study.build.checks import inspect_source
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.manifest import REFERENCE, Box, BuiltSource, Manifest
from pointjury.study.build.metric_table import bitrates
from pointjury.study.build.records import Record, read_record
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
        records = _records(inputs, source)
        built.append(_built_source(source, records, inputs, playback.size))
        releases |= {record.release for record in records.values()}
        findings += inspect_source(built[-1], records)
    examples = _built_source(practice, _records(inputs, practice), inputs, playback.size)
    examples.stimuli.insert(0, examples.reference.model_copy(update={"condition": "fine"}))
    return Manifest(
        **playback.model_dump(),
        inputs=inputs.whole(sources, config, engine, drawing),
        drawing=drawing,
        release=" and ".join(sorted(releases)),
        engine=engine,
        display=config.display,
        sources=built,
        practice=examples,
        findings=findings,
    )


def _records(inputs: Inputs, source: Source) -> dict[str, Record]:
    records = {s.condition: read_record(inputs.folder, source.name, s.condition) for s in source.clouds}
    return {condition: record for condition, record in records.items() if record}


def _built_source(source: Source, records: dict[str, Record], inputs: Inputs, size: int) -> BuiltSource:
    reference = records[REFERENCE]
    assert reference.hidden is not None
    rates = bitrates(source, reference.stimulus.points, inputs)
    return BuiltSource(
        name=source.name,
        group=source.group,
        reference=reference.stimulus,
        hidden_reference=reference.hidden,
        stimuli=[
            records[s.condition].stimulus.model_copy(
                update={"condition": s.condition, "codec": s.codec, "bpp": rates.get(s.condition)}
            )
            for s in source.stimuli
        ],
        crop=_crop([record.stimulus.box for record in records.values() if record.stimulus.box], size),
        still_size=reference.still_size,
    )


def _crop(boxes: list[Box], size: int) -> Box:
    boxes, margin = boxes or [(0, 0, size, size)], round(CROP_MARGIN * size)
    left, top = (max(min(box[axis] for box in boxes) - margin, 0) for axis in (0, 1))
    right, bottom = (min(max(box[axis] + box[axis + 2] for box in boxes) + margin, size) for axis in (0, 1))
    return left, top, right - left, bottom - top
