"""What every request of a served study shares, and the JSON that describes the study to the page."""

from collections.abc import Sequence
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from flask import current_app

from pointjury import limits
from pointjury.study.answers.collect.store import AnswerStore, Participant, card_ids, question_id
from pointjury.study.answers.schema import participant_name
from pointjury.study.build.manifest import BuiltSource, Manifest, Media
from pointjury.study.config.study_toml import Recruiting, StudyConfig
from pointjury.study.design.planner import expected_session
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
        self.config, self.planner = self.store.config, self.store.planner
        self.method = self.planner.method
        self.cookie = StudyCookie(self.store.cookie_key, folder)
        self.joins = RateLimit(limits.JOINS_A_MINUTE)
        self.jobs = Jobs(folder)
        self.questions, _, self.minutes = expected_session(self.config, manifest)
        self._requirements = self.display.requirements(manifest)
        self.page_modules = {"method": self.method.page_module, "display": self.display.page_module}
        plan = self.planner.questions(0)
        self._example = plan[0]
        self._pictures = max(len(self.planner.downloads(question)) for question in plan)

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

    def boot(self, state: str, panel_id: str | None, participant: Participant | None) -> Json:
        """The page's settings. `participant` is whoever comes back, and `panel_id` is that of the link."""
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
            "answered": participant.answered if participant else 0,
            "total": participant.total if participant else self.questions,
            "minutes": max(1, round(self.minutes)),
            "display": self.display.page(manifest.playback_of(manifest.practice)) | self._requirements,
            "pictures": self._pictures,
            "page": config.page.model_dump(exclude={"practice_source"}),
            "practice": self._practice() if config.page.practice else None,
            "study": self.cookie.family,
            "ticket": participant and self.cookie.ticket(participant.token),
            "panel_id": panel_id,
            "id_parameter": config.recruiting.id_parameter,
            "continuous": config.scale.continuous,
            "lab": config.recruiting.lab,
            "declined_url": _with_id(config.recruiting.declined_url, panel_id),
            "preview": self.is_preview,
        }

    def question(self, participant: Participant, upcoming: Sequence[Question]) -> Json:
        """The first of the `upcoming` questions, with the downloads of the second."""
        question, number = upcoming[0], participant.answered + 1
        cards = self.planner.downloads(question)[: len(question.conditions)]
        source = self.planner.sources[question.source]
        reply = self._page(question_id(participant.tag, number), question, source, cards)
        reply |= {"number": number, "total": participant.total, "participant": participant.tag}
        if instruction := question.details.get("instruction"):
            reply["lesson"] = instruction
        if len(upcoming) > 1:
            reply["next"] = [MEDIA + file.frames for file in self.planner.downloads(upcoming[1])]
        return reply

    def done(self, participant: Participant) -> Json:
        return {
            "done": True,
            "total": participant.total,
            "participant": participant_name(participant.id),
            "completion_url": _with_id(self.config.recruiting.completion_url, participant.panel_id),
            "completion_code": self.config.recruiting.completion_code,
        }

    def screened_out(self, panel_id: str | None) -> Json:
        return {"screened_out": True, "url": _with_id(self.config.checks.screen_out_url, panel_id)}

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
    card = {"id": name, "frames": MEDIA + files.frames, "bytes": files.size_bytes}
    return card | {"stills": [MEDIA + still for still in files.stills]} | files.card


def _with_id(url: str, panel_id: str | None) -> str:
    return url.replace("{id}", quote(panel_id or "", safe=""))


def served() -> ServedStudy:
    return current_app.extensions["pointjury"]
