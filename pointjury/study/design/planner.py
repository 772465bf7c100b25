"""The design of the experiment: which questions the participant in each seat gets, and in which order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from heapq import nlargest
from statistics import mean

from pointjury.errors import PointjuryError
from pointjury.study.build.manifest import PRACTICE, REFERENCE, BuiltSource, Manifest, Media
from pointjury.study.checks import with_attention_questions
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.design.balance import dealt_subset, rearranged, williams_order
from pointjury.study.design.order import interleaved
from pointjury.study.design.rates import matched_rates
from pointjury.study.methods import study_method
from pointjury.study.methods.base import Answer, Question, Share

INTRODUCTION_SECONDS = 120  # A rule of thumb. The dashboard shows the times that people really take.
CHECK_SECONDS = 30  # Likewise, for each check of a person's screen or eyes.
FEWEST_SOURCES = 3  # In a share. With fewer, the order is predictable and shares hardly overlap.

History = Mapping[tuple[str, str], Sequence[Answer]]  # The answers so far, by criterion and source.


class Planner:
    """Plans that are balanced over seats 0, 1, 2, ... and depend only on the settings and the stimuli.

    Everyone gets `sources_each` of the sources, and `pages[source]` questions on each under each criterion.
    """

    def __init__(self, config: StudyConfig, manifest: Manifest) -> None:
        self.config, self.method = config, study_method(config)
        self.conditions = shown_conditions(config, manifest)
        if not self.conditions:
            raise PointjuryError(
                "No source in stimuli.csv has two conditions, so there is nothing to compare. "
                "Add a condition, or set hidden_reference = true under [design] in study.toml."
            )
        self.sources = {source.name: source for source in manifest.sources} | {PRACTICE: manifest.practice}
        self._turn_seconds = {name: manifest.playback_of(s).seconds for name, s in self.sources.items()}
        self._media = {name: card_media(source) for name, source in self.sources.items()}
        training = manifest.practice.stimuli
        self._media[PRACTICE] = {"best": training[0].media, "worst": training[-1].media}
        self.rates = {name: matched_rates(self.sources[name].stimuli) for name in self.conditions}
        for rates in self.rates.values():
            if rates and config.design.hidden_reference:
                rates.append([REFERENCE])
        self.extents = {
            name: self.method.extent(conditions, self.rates[name])
            for name, conditions in self.conditions.items()
        }
        self.sources_each, self.pages = self._fit_session()

    def seconds(self, source: str, cards: int) -> float:
        """How long a question with that many cards is expected to take."""
        return max(self.config.page.min_view_seconds, self.method.seconds(cards, self._turn_seconds[source]))

    def downloads(self, question: Question) -> list[Media]:
        """The media of a question's cards, in the order shown, and then of its reference if that is shown."""
        files = [self._media[question.source][condition] for condition in question.conditions]
        if question.criterion == "similarity":
            files.append(self.sources[question.source].reference.media)
        return files

    def questions(self, seat: int, history: History | None = None) -> list[Question]:
        """All questions of the participant in `seat`. Only an adaptive design reads `history`."""
        design = self.config.design
        plan: list[Question] = []
        for criterion in self.config.criteria[:: -1 if design.counterbalance and seat % 2 else 1]:
            shares = self._shares(seat, criterion, history or {})
            piles = [self.method.plan(share) for share in shares]
            if all(len(pile) == 1 for pile in piles):  # Then the sources' own order is the better balanced.
                part = [question for (question,) in piles]
            else:
                last = next((n for n, s in enumerate(shares) if plan and s.source == plan[-1].source), None)
                part = interleaved(piles, last, self.config.seed, seat, criterion)
            first = 1 if len(piles) > 1 and part[0].source == part[-1].source else 0
            plan += part + [_asked_again(question) for question in part[first : first + design.repeats]]
        return with_attention_questions(plan, self.method, seat)

    def _shares(self, seat: int, criterion: str, history: History) -> list[Share]:
        names, seed = list(self.conditions), self.config.seed
        if self.sources_each < len(names):
            dealt = dealt_subset(len(names), self.sources_each, seat, seed)
            visits = rearranged(dealt, seed, criterion, seat // len(names))
        else:
            visits = [(index, seat) for index in williams_order(len(names), seat, seed, criterion)]
        all_pages = sum(extent.pages for extent in self.extents.values())
        lap = seat * self.sources_each * sum(self.pages.values()) // (len(names) * all_pages)
        return [
            Share(
                criterion=criterion,
                source=name,
                conditions=self.conditions[name],
                rates=self.rates[name],
                pages=self.pages[name],
                visit=visit,
                lap=lap,
                answers=history.get((criterion, name), ()),
            )
            for name, visit in ((names[index], visit) for index, visit in visits)
        ]

    def _fit_session(self) -> tuple[int, dict[str, int]]:
        """Too long a session first loses sources, until each can have a useful share, and then pages."""
        design, extents = self.config.design, self.extents
        sources = min(design.max_sources or len(extents), len(extents))
        cap = max(extent.pages for extent in extents.values())
        seconds = {name: self.seconds(name, extent.cards) for name, extent in extents.items()}
        part_seconds = (60 * design.session_minutes - INTRODUCTION_SECONDS) / len(self.config.criteria)

        def capped(cap: int) -> dict[str, int]:
            return {name: min(cap, extent.pages) for name, extent in extents.items()}

        def fits(sources: int, pages: dict[str, int]) -> bool:
            repeats = min(design.repeats, sum(nlargest(sources, pages.values())))
            longest = sum(nlargest(sources, (seconds[name] * count for name, count in pages.items())))
            return not design.session_minutes or longest + repeats * max(seconds.values()) <= part_seconds

        useful = {name: extent.useful_pages for name, extent in extents.items()}
        while sources > 1 and not fits(sources, useful if sources > FEWEST_SOURCES else capped(1)):
            sources -= 1
        while cap > 1 and not fits(sources, capped(cap)):
            cap -= 1
        return sources, capped(cap)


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
    """The questions, download in bytes and minutes of one participant, averaged over the first seats.

    An adaptive design asks as many questions as the balanced one that it begins with.
    """
    if not shown_conditions(config, manifest):
        return 0, 0, 0.0
    planner = Planner(config, manifest)
    plans = [planner.questions(seat) for seat in range(12)]
    practice = [stimulus.media for stimulus in manifest.practice.stimuli] if config.page.practice else []
    sizes = []
    for plan in plans:
        files = practice + [file for question in plan for file in planner.downloads(question)]
        sizes.append(sum({file.frames: file.size_bytes for file in files}.values()))  # Each is fetched once.
    seconds = mean(sum(planner.seconds(q.source, len(q.conditions)) for q in plan) for plan in plans)
    seconds += INTRODUCTION_SECONDS + CHECK_SECONDS * len(config.checks.before_questions)
    return len(plans[0]), round(mean(sizes)), seconds / 60


def expected_judgements(config: StudyConfig, manifest: Manifest, people: int) -> tuple[int, int]:
    """The fewest and the most questions of one part that a stimulus is on, once `people` finish."""
    if not shown_conditions(config, manifest):
        return 0, 0
    planner = Planner(config, manifest)
    shown = Counter(
        (question.source, condition)
        for seat in range(people)
        for question in planner.questions(seat)
        if question.criterion == config.criteria[0] and question.role == "test" and not question.repeat
        for condition in question.conditions
    )
    counts = [shown[name, c] for name, all_ in planner.conditions.items() for c in all_ if c != REFERENCE]
    return min(counts), max(counts)


def _asked_again(question: Question) -> Question:
    """Every card moves, so that remembering positions does not help."""
    half = len(question.conditions) // 2
    return replace(question, conditions=question.conditions[half:] + question.conditions[:half], repeat=True)
