"""What can still be said about the stimuli of answers that 0.1.0 stored, once their build is lost."""

import math
from contextlib import suppress
from dataclasses import replace

from pointjury.errors import PointjuryError
from pointjury.study.answers.protocol import Protocol
from pointjury.study.build.inputs import Inputs
from pointjury.study.build.manifest import REFERENCE, BuiltSource, BuiltStimulus, Manifest, Media
from pointjury.study.build.measuring import StudyMetrics, Values
from pointjury.study.build.metric_table import bitrates
from pointjury.study.config.stimuli import Source, read_stimuli
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.folder import StudyFolder

NO_MEDIA = Media(frames="", stills=[], size_bytes=0)


def recover_build(study: StudyFolder, config: StudyConfig, protocol: Protocol) -> tuple[Manifest, Values]:
    """A manifest without pictures, and the metrics of each cloud that is provably the one that was shown."""
    listed = {source.name: source for source in read_stimuli(study.stimuli)} if study.stimuli.exists() else {}
    names = dict.fromkeys(source for source, _ in protocol.stimuli)
    sources = [_bare_source(name, listed.get(name), protocol) for name in names]
    manifest = Manifest(
        engine=protocol.engine,
        display=protocol.settings["display"],
        size=config.render.size,
        frames=config.render.frames,
        seconds=protocol.settings["render.seconds"],
        still_frames=[],
        sources=sources,
        practice=sources[0],
        findings=[],
    )
    inputs = Inputs(study)
    values: Values = {}
    for built in sources:
        with suppress(KeyError, PointjuryError):  # It is no longer listed, or a file is gone.
            source = _unchanged(listed[built.name], inputs, config, protocol)
            measured = StudyMetrics([source], inputs, config, manifest)
            measured.measure_missing()
            values |= measured.values()
            if source.stimuli:
                built.reference.points = len(inputs.clouds(source, source.reference)[0])
                rates = bitrates(source, built.reference.points, inputs)
                for stimulus in built.stimuli:
                    stimulus.bpp = rates.get(stimulus.condition)
                    if own := values.get((built.name, stimulus.condition)):
                        stimulus.points = round(own["points"])
    return manifest, values


def _unchanged(source: Source, inputs: Inputs, config: StudyConfig, protocol: Protocol) -> Source:
    """The source with only those stimuli whose recipe is still the one that was answered about."""
    recipes = {names: recipe for names, (recipe, _) in protocol.stimuli.items()}
    shown = []
    for stimulus in source.stimuli:
        recipe = inputs.recipe(source, stimulus, config, protocol.engine, drawing=1)
        if recipe == recipes.get((source.name, stimulus.condition)):
            shown.append(stimulus)
    return replace(source, stimuli=tuple(shown))


def _bare_source(name: str, listed: Source | None, protocol: Protocol) -> BuiltSource:
    codecs = {stimulus.condition: stimulus.codec for stimulus in listed.stimuli} if listed else {}
    stimuli = {
        condition: BuiltStimulus(
            condition=condition,
            codec=codecs.get(condition, condition),
            recipe=recipe,
            digest=digest,
            media=NO_MEDIA,
            pictures="",
            points=0,
            point_size=math.nan,
            outside=0,
            coloured=False,
            box=None,
        )
        for (source, condition), (recipe, digest) in protocol.stimuli.items()
        if source == name
    }
    return BuiltSource(
        name=name,
        group=listed.group if listed else Source.group,
        reference=stimuli.pop(REFERENCE),
        hidden_reference=NO_MEDIA,
        stimuli=list(stimuli.values()),
        crop=(0, 0, 0, 0),
        still_size=0,
    )
