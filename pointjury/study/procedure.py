"""The half of a report's methods that says what participants saw and did."""

from collections.abc import Iterator, Sequence

import pandas as pd

from pointjury.report.cells import counted, listed
from pointjury.study.answers.protocol import Protocol
from pointjury.study.build.description import describe_stimuli
from pointjury.study.build.manifest import BuiltSource, Manifest
from pointjury.study.config.labels import Labels
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.design.planner import Planner

# By the column of the participants that holds each one's result.
CHECKS = {
    "check_screen_size_passed": "the size of their screen, against a bank card",
    "check_acuity_passed": "their acuity, with Landolt rings",
    "check_colour_vision_passed": "their red-green colour vision, with generated plates",
    "check_brightness_passed": "their screen's brightness, with faint shapes",
    "check_gold_missed": "their judgement, with gold questions",
    "check_trap_missed": "their attention, with trap questions",
}


def describe_procedure(
    manifest: Manifest, protocols: Sequence[Protocol], config: StudyConfig, *, simulated: bool, labels: Labels
) -> str:
    """`protocols` are those that people answered under, oldest first.

    The design is that of the last, which is stored with the answers, since study.toml may have moved on.
    """
    protocol = protocols[-1]
    shown = manifest.model_copy(update={"sources": _shown_sources(manifest, protocol)})
    planner = Planner(protocol.method().config.model_copy(update={"page": config.page}), shown)
    who = "Simulated participants, drawn by a program," if simulated else "After giving consent, participants"
    sentences = [
        *describe_stimuli(shown, config),
        *planner.method.describe(who, max(map(len, planner.conditions.values()))),
        *_design(planner),
    ]
    if config.page.practice and not simulated:
        sentences.append(
            "Participants first trained on a source that was not in the test, which was not counted."
        )
    return " ".join([*sentences, *_additions(protocols, labels)])


def describe_checks(people: pd.DataFrame) -> str:
    """Further sentences, on the checks that `read_participants`' people took. "" if they took none."""
    taken = [words for column, words in CHECKS.items() if column in people]
    if not taken:
        return ""
    failed, sent_away = (people["failed_checks"] != "").sum(), people["screened_out"].notna().sum()
    return (
        f" The page checked {'; '.join(taken)}. Of {counted(len(people), 'participant')} who consented, "
        f"{failed} failed a check, and {sent_away} of those could not go on."
    )


def _shown_sources(manifest: Manifest, protocol: Protocol) -> list[BuiltSource]:
    """Without what was added to the build after the last answer."""
    sources = []
    for source in manifest.sources:
        if stimuli := [s for s in source.stimuli if (source.name, s.condition) in protocol.stimuli]:
            sources.append(source.model_copy(update={"stimuli": stimuli}))
    return sources


def _design(planner: Planner) -> Iterator[str]:
    design, sources = planner.config.design, len(planner.conditions)
    whole = all(planner.pages[name] == extent.pages for name, extent in planner.extents.items())
    if design.counterbalance and len(planner.config.criteria) > 1:
        yield "Every second participant took the parts in reverse order."
    if planner.sources_each < sources:
        yield f"Each participant saw {counted(planner.sources_each, 'source')}, dealt in turn."
    if not whole:
        yield (
            f"To keep a session within {design.session_minutes:g} minutes, each participant answered a share "
            "of a source's questions."
        )
    if max(planner.pages.values()) > 1:
        apart = ", in which a source followed itself only where that could not be avoided"
        yield f"Everyone had a random order of their own{apart if planner.sources_each > 1 else ''}."
    if design.repeats:
        yield f"Each part ended by repeating {counted(design.repeats, 'question')}, for screening only."


def _additions(protocols: Sequence[Protocol], labels: Labels) -> Iterator[str]:
    """Stimuli that were added while the study ran have fewer answers, from other people."""
    seen, people = set(protocols[0].stimuli), protocols[0].participants
    for protocol in protocols[1:]:
        added = set(protocol.stimuli) - seen
        sources = sorted({source for source, _ in added} - {source for source, _ in seen})
        conditions = sorted({condition for source, condition in added if source not in sources})
        kinds = ("source", sources, labels.sources), ("condition", conditions, labels.conditions)
        parts = [
            f"the {noun}{'s' if len(names) > 1 else ''} {listed(known.get(n, n) for n in names)}"
            for noun, names, known in kinds
            if names
        ]
        if parts:
            yield (
                f"After {counted(people, 'participant')}, the study was extended by {' and '.join(parts)}, "
                "and only later participants judged the new stimuli."
            )
        seen |= added
        people += protocol.participants
