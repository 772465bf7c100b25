"""A protocol is what a participant takes part under: stimuli, design, wording and consent."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from sqlite_utils import Database

from pointjury.files import fingerprint
from pointjury.study.build.manifest import Manifest
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.methods import study_method
from pointjury.study.methods.base import Method

Stimuli = dict[tuple[str, str], tuple[str, str]]  # (source, condition): (recipe, digest)

# A stored protocol lacks the settings that a later release added. They count as their defaults, or as these
# values where the default changed what a study does.
EARLIER_BEHAVIOUR: dict[str, Any] = {"design.session_minutes": 0, "design.cover_conditions": False}


@dataclass(frozen=True)
class Protocol:
    engine: str
    consent: str
    settings: dict[str, Any]  # The keys of study.toml that decide what an answer means.
    demographics: dict[str, dict[str, Any]]  # Label and options by key.
    stimuli: Stimuli
    participants: int = field(default=0, compare=False)  # Of those that it was read for.

    @property
    def seating(self) -> str:
        """Equal for two protocols that give each seat the same questions."""
        design = {key: value for key, value in self.settings.items() if not key.startswith("text.")}
        return fingerprint(design, sorted(self.stimuli))

    def method(self) -> Method:
        """The method with the settings that answers were given under, whatever study.toml says now."""
        tables: dict[str, Any] = {}
        for name, value in self.settings.items():
            table, _, key = name.rpartition(".")
            (tables.setdefault(table, {}) if table else tables)[key] = value
        return study_method(StudyConfig.model_validate(tables))

    def conflicts(self, later: "Protocol") -> Iterator[str]:
        """The ways in which `later` would alter the meaning of answers given under this protocol."""
        if later.engine != self.engine:
            yield f"the engine was {self.engine} and would be {later.engine}"
        for key, value in self.settings.items():
            if later.settings.get(key, value) != value:
                yield f"study.toml: {key} was {_as_typed(value)} and is now {_as_typed(later.settings[key])}"
        for key, question in self.demographics.items():
            if later.demographics.get(key, question) != question:
                yield f"study.toml: the demographic question '{key}' was reworded under the same key"
        for (source, condition), (_, digest) in self.stimuli.items():
            if (source, condition) not in later.stimuli:
                yield f"stimuli.csv: {source} under {condition} was removed or renamed"
            elif later.stimuli[source, condition][1] != digest:
                yield f"the pictures of {source} under {condition} would change"


def current_protocol(config: StudyConfig, manifest: Manifest) -> Protocol:
    settings = _design_settings(config) | {"display": manifest.display, "render.seconds": manifest.seconds}
    for criterion in config.criteria:
        for key in study_method(config).wording(criterion):
            settings[f"text.{key}"] = getattr(config.text, key)
    demographics = {
        asked.key: {"label": asked.label, "options": asked.options} for asked in config.demographics
    }
    return Protocol(manifest.engine, config.consent, settings, demographics, built_stimuli(manifest))


def _design_settings(config: StudyConfig) -> dict[str, Any]:
    settings = {"method": config.method, "seed": config.seed, "criteria": list(config.criteria)}
    settings |= {f"design.{key}": value for key, value in config.design}
    return settings | {f"scale.{key}": value for key, value in config.scale}


def built_stimuli(manifest: Manifest) -> Stimuli:
    return {(s.name, c.condition): (c.recipe, c.digest) for s in manifest.sources for c in s.clouds}


def digests(stimuli: Stimuli) -> dict[tuple[str, str], str]:
    """The hash of each stimulus's pixels, without its recipe, since other files can give the same pixels."""
    return {names: digest for names, (_, digest) in stimuli.items()}


def has_pictures(manifest: Manifest, protocols: Iterable[Protocol]) -> bool:
    """Whether a build has every picture that was shown under these protocols."""
    built = digests(built_stimuli(manifest)).items()
    return all(digests(protocol.stimuli).items() <= built for protocol in protocols)


def record_protocol(db: Database, protocol: Protocol) -> int:
    """The id of the protocol, which is stored if it is new. Call it inside a write transaction."""
    row = {
        "seating": protocol.seating,
        "seed": protocol.settings["seed"],
        "engine": protocol.engine,
        "consent": protocol.consent,
        "settings": protocol.settings,
        "demographics": protocol.demographics,
    }
    key = fingerprint(row, sorted(protocol.stimuli.items()))
    if known := db.execute("SELECT id FROM protocols WHERE fingerprint = ?", [key]).fetchone():
        return known[0]
    for earlier, held in read_protocols(db).items():  # An older release stored it with fewer settings.
        if held == protocol:
            return earlier
    number: Any = db.table("protocols").insert({"fingerprint": key, **row}).last_pk
    db.table("stimuli").insert_all(
        {"protocol": number, "source": source, "condition": condition, "recipe": recipe, "digest": digest}
        for (source, condition), (recipe, digest) in protocol.stimuli.items()
    )
    return number


def read_protocols(db: Database, participants: str = "1") -> dict[int, Protocol]:
    """The protocols of the participants who meet an SQL condition, by id, oldest first."""
    protocols, unrecorded = {}, _design_settings(StudyConfig()) | EARLIER_BEHAVIOUR
    for number, engine, consent, settings, demographics, people in db.execute(
        "SELECT id, engine, consent, settings, demographics, people FROM protocols JOIN "
        f"(SELECT protocol, count(*) AS people FROM participants WHERE {participants} GROUP BY protocol) "
        "ON id = protocol ORDER BY id"
    ).fetchall():
        rows = db.execute(
            "SELECT source, condition, recipe, digest FROM stimuli WHERE protocol = ?", [number]
        )
        stimuli = {(source, condition): (recipe, digest) for source, condition, recipe, digest in rows}
        protocols[number] = Protocol(
            engine, consent, unrecorded | json.loads(settings), json.loads(demographics), stimuli, people
        )
    return protocols


def _as_typed(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
