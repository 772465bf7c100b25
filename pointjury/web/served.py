"""What every request of a served study shares, and the JSON that describes the study to the page."""

from collections.abc import Sequence
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from flask import current_app

from pointjury import limits
from pointjury.study.answers.collect.store import AnswerStore, card_ids, question_id
from pointjury.study.build.manifest import PRACTICE, BuiltSource, Manifest, Media
from pointjury.study.config.study_toml import Recruiting, StudyConfig
from pointjury.study.design.planner import card_media, expected_session
from pointjury.study.displays import find_display
from pointjury.study.folder import StudyFolder
from pointjury.study.methods.base import Question
from pointjury.web.background import Jobs
from pointjury.web.cookie import StudyCookie
from pointjury.web.guards import RateLimit

Json = dict[str, Any]
MEDIA = "media/"


class ServedStudy:
    """No method here puts the name of a source, condition or codec into what it returns."""

    is_preview = False

    def __init__(self, folder: StudyFolder, config: StudyConfig, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.display = find_display(manifest.display)
        self.store = AnswerStore(folder, config, manifest)
        self.config, self.method = self.store.config, self.store.planner.method
        self.cookie = StudyCookie(self.store.cookie_key, folder)
        self.joins = RateLimit(limits.JOINS_A_MINUTE)
        self.jobs = Jobs(folder)
        self.questions, _, self.minutes = expected_session(self.config, manifest)
        self._requirements = self.display.requirements(manifest)
        self.page_modules = {"method": self.method.page_module, "display": self.display.page_module}
        plan = self.store.planner.questions(0)
        self._example = plan[0]
        self._pictures = max(len(q.conditions) + (1 if q.criterion == "similarity" else 0) for q in plan)
        self._sources = {source.name: source for source in manifest.sources}
        self._media = {source.name: card_media(source) for source in manifest.sources}
        training = self._sources[PRACTICE] = manifest.practice
        self._media[PRACTICE] = {"best": training.stimuli[0].media, "worst": training.stimuli[-1].media}

    @cached_property
    def preview(self) -> "ServedStudy":
        """The same study for the researcher to try, always open, with answers that go to a temporary file."""
        self._temporary = TemporaryDirectory(prefix="pointjury-preview-", ignore_cleanup_errors=True)
        folder = StudyFolder(self._temporary.name)
        folder.config.touch()  # Which makes it a study's folder.
        folder.media = self.folder.media
        kept = self.config.recruiting.model_dump(include={"completion_url", "completion_code"})
        config = self.store.config.model_copy(update={"recruiting": Recruiting(**kept)})
        preview = ServedStudy(folder, config, self.manifest)
        preview.cookie = StudyCookie(f"preview {self.store.cookie_key}", self.folder)
        preview.is_preview = True
        return preview

    def boot(self, state: str, *, panel_id: str | None = None, **participant: Any) -> Json:
        config, manifest = self.config, self.manifest
        return {
            "title": config.title,
            "consent": config.consent,
            "texts": config.text.model_dump(),
            "demographics": [question.model_dump() for question in config.demographics],
            "state": state,
            "method": self.method.name,
            "kind": self.method.kind,
            "modules": {
                seam: f"static/questionnaire/{seam}s/{file.name}" for seam, file in self.page_modules.items()
            },
            "answered": 0,
            "total": self.questions,
            "minutes": max(1, round(self.minutes)),
            "display": self.display.page(manifest.playback_of(manifest.practice)) | self._requirements,
            "pictures": self._pictures,
            "page": config.page.model_dump(exclude={"practice_source"}),
            "practice": self._practice() if config.page.practice else None,
            "study": self.cookie.family,
            "ticket": None,
            "panel_id": panel_id,
            "id_parameter": config.recruiting.id_parameter,
            "continuous": config.scale.continuous,
            "lab": config.recruiting.lab,
            "declined_url": _with_id(config.recruiting.declined_url, panel_id),
            "preview": self.is_preview,
        } | participant

    def question(self, upcoming: Sequence[Question], tag: str, number: int, total: int) -> Json:
        """The first of the `upcoming` questions, with the downloads of the second."""
        question, name = upcoming[0], question_id(tag, number)
        reply = self._page(name, question, self._sources[question.source], self._cards(question))
        reply |= {"number": number, "total": total, "participant": tag}
        if instruction := question.details.get("instruction"):
            reply["lesson"] = instruction
        if len(upcoming) > 1:
            following = upcoming[1]
            files = self._cards(following)
            if following.criterion == "similarity":
                files.append(self._sources[following.source].reference.media)
            reply["next"] = [MEDIA + file.frames for file in files]
        return reply

    def done(self, participant: str, total: int, panel_id: str | None = None) -> Json:
        return {
            "done": True,
            "total": total,
            "participant": participant,
            "completion_url": _with_id(self.config.recruiting.completion_url, panel_id),
            "completion_code": self.config.recruiting.completion_code,
        }

    def screened_out(self, panel_id: str | None) -> Json:
        return {"screened_out": True, "url": _with_id(self.config.checks.screen_out_url, panel_id)}

    def _cards(self, question: Question) -> list[Media]:
        return [self._media[question.source][condition] for condition in question.conditions]

    def _practice(self) -> Json:
        """A question like the first, whose cards are the best, a middling and the worst training stimulus."""
        source = self.manifest.practice
        last = len(source.stimuli) - 1
        cards = [source.stimuli[place].media for place in sorted({0, last // 2, last})]
        return self._page("practice", self._example, source, cards) | {"number": 0, "total": self.questions}

    def _page(self, name: str, question: Question, source: BuiltSource, cards: Sequence[Media]) -> Json:
        page = {
            "id": name,
            "kind": question.kind,
            "criterion": question.criterion,
            "ties": self.config.design.ties,
            "display": self.display.page(self.manifest.playback_of(source)),
            "crop": source.crop,
            "still_size": source.still_size,
            "cards": [_card(*card) for card in zip(card_ids(name, len(cards)), cards, strict=True)],
            "next": [],
        }
        if question.criterion == "similarity":
            page["reference"] = _card("reference", source.reference.media)
        return page | self.method.page(question)


def _card(name: str, files: Media) -> Json:
    stills = [MEDIA + still for still in files.stills]
    return {
        "id": name,
        "frames": MEDIA + files.frames,
        "bytes": files.size_bytes,
        "stills": stills,
    } | files.card


def _with_id(url: str, panel_id: str | None) -> str:
    return url.replace("{id}", quote(panel_id or "", safe=""))


def served() -> ServedStudy:
    return current_app.extensions["pointjury"]
