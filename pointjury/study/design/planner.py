"""The design of the experiment: which questions the participant in each seat gets, and in which order."""

from dataclasses import replace
from statistics import mean

from pointjury.errors import PointjuryError
from pointjury.study.build.manifest import REFERENCE, BuiltSource, Manifest, Media
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.design.balance import dealt_subset, rearranged, williams_order
from pointjury.study.methods import study_method
from pointjury.study.methods.base import Question, Share

INTRODUCTION_SECONDS = 120  # A rule of thumb. The dashboard shows the times that people really take.


class Planner:
    """Plans that are balanced over seats 0, 1, 2, ... and depend only on the seed, the settings and names."""

    def __init__(self, config: StudyConfig, manifest: Manifest) -> None:
        self.config, self.method = config, study_method(config)
        self._turn_seconds = manifest.seconds
        self.conditions = shown_conditions(config, manifest)
        if not self.conditions:
            raise PointjuryError(
                "No source in stimuli.csv has two conditions, so there is nothing to compare. "
                "Add a condition, or set hidden_reference = true under [design] in study.toml."
            )

    def seconds(self, cards: int) -> float:
        """How long a question with that many cards is expected to take."""
        return max(self.config.page.min_view_seconds, self.method.seconds(cards, self._turn_seconds))

    def questions(self, seat: int) -> list[Question]:
        design, seed = self.config.design, self.config.seed
        names = list(self.conditions)
        criteria = self.config.criteria[:: -1 if design.counterbalance and seat % 2 else 1]
        plan = []
        for criterion in criteria:
            if 0 < design.max_sources < len(names):
                dealt = dealt_subset(len(names), design.max_sources, seat, seed)
                visits = rearranged(dealt, seed, criterion, seat // len(names))
            else:
                visits = [(index, seat) for index in williams_order(len(names), seat, seed, criterion)]
            shares = [Share(criterion, names[i], self.conditions[names[i]], visit) for i, visit in visits]
            part = [question for share in shares for question in self.method.plan(share)]
            plan += part + [_asked_again(question) for question in part[: design.repeats]]
        return plan


def shown_conditions(config: StudyConfig, manifest: Manifest) -> dict[str, list[str]]:
    """The conditions of each source that has enough of them, sorted so that row order changes nothing."""
    hidden = [REFERENCE] if config.design.hidden_reference else []
    sources = {
        s.name: sorted(stimulus.condition for stimulus in s.stimuli) + hidden for s in manifest.sources
    }
    fewest = study_method(config).fewest_conditions
    return {name: conditions for name, conditions in sorted(sources.items()) if len(conditions) >= fewest}


def card_media(source: BuiltSource) -> dict[str, Media]:
    """The media of each condition as a card, where the reference appears only under its hidden name."""
    return {REFERENCE: source.hidden_reference} | {s.condition: s.media for s in source.stimuli}


def expected_session(config: StudyConfig, manifest: Manifest) -> tuple[int, int, float]:
    """The questions, download in bytes and minutes of one participant, averaged over the first seats."""
    if not shown_conditions(config, manifest):
        return 0, 0, 0.0
    planner = Planner(config, manifest)
    plans = [planner.questions(seat) for seat in range(max(len(manifest.sources), 12))]
    sources = {source.name: source for source in manifest.sources}
    download = mean(_download(plan, sources) for plan in plans)
    if config.page.practice:
        download += sum(stimulus.media.size_bytes for stimulus in manifest.practice.stimuli)
    seconds = mean(sum(planner.seconds(len(question.conditions)) for question in plan) for plan in plans)
    return len(plans[0]), round(download), (INTRODUCTION_SECONDS + seconds) / 60


def _download(plan: list[Question], sources: dict[str, BuiltSource]) -> int:
    files = []
    for question in plan:
        media = card_media(sources[question.source])
        files += [media[condition] for condition in question.conditions]
        if question.criterion == "similarity":
            files.append(sources[question.source].reference.media)
    return sum({file.frames: file.size_bytes for file in files}.values())


def _asked_again(question: Question) -> Question:
    """Every card moves, so that remembering positions does not help."""
    half = len(question.conditions) // 2
    return replace(question, conditions=question.conditions[half:] + question.conditions[:half], repeat=True)
