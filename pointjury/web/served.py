"""What every request of a served study shares, and the JSON that describes the study to the page."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from flask import current_app

from pointjury import limits
from pointjury.study.answers.store import AnswerStore, card_ids, question_id
from pointjury.study.build.manifest import BuiltSource, Manifest, Media
from pointjury.study.config.study_toml import StudyConfig
from pointjury.study.design.planner import card_media, expected_session
from pointjury.study.displays import find_display
from pointjury.study.folder import StudyFolder
from pointjury.study.methods.base import Question
from pointjury.web.background import Jobs
from pointjury.web.cookie import StudyCookie
from pointjury.web.guards import RateLimit

Json = dict[str, Any]


class ServedStudy:
    """No method here puts the name of a source, condition or codec into what it returns."""

    def __init__(self, folder: StudyFolder, config: StudyConfig, manifest: Manifest) -> None:
        self.folder, self.config, self.manifest = folder, config, manifest
        self.display = find_display(manifest.display)
        self.store = AnswerStore(folder, config, manifest)
        self.method = self.store.planner.method
        self.cookie = StudyCookie(self.store.cookie_key, folder)
        self.joins = RateLimit(limits.JOINS_A_MINUTE)
        self.jobs = Jobs(folder)
        self.questions, _, self.minutes = expected_session(config, manifest)
        self._sources = {source.name: source for source in manifest.sources}
        self._media = {source.name: card_media(source) for source in manifest.sources}

    def boot(
        self, state: str, *, media: str = "media/", panel_id: str | None = None, **participant: Any
    ) -> Json:
        config, manifest = self.config, self.manifest
        return {
            "title": config.title,
            "consent": config.consent,
            "texts": config.text.model_dump(),
            "demographics": [question.model_dump() for question in config.demographics],
            "state": state,
            "method": self.method.name,
            "kind": self.method.kind,
            "answered": 0,
            "total": self.questions,
            "minutes": max(1, round(self.minutes)),
            "display": self.display.page(manifest.playback_of(manifest.practice)),
            "page": config.page.model_dump(),
            "practice": self._practice(media) if config.page.practice else None,
            "study": self.cookie.family,
            "ticket": None,
            "panel_id": panel_id,
            "lab": config.recruiting.lab,
            "declined_url": _with_id(config.recruiting.declined_url, panel_id),
            "preview": False,
        } | participant

    def question(
        self, upcoming: Sequence[Question], tag: str, number: int, total: int, *, media: str = "media/"
    ) -> Json:
        """The first of the `upcoming` questions, with the downloads of the second."""
        question, name = upcoming[0], question_id(tag, number)
        source = self._sources[question.source]
        reply = self._page(name, source, self._cards(question), media)
        reply |= {"kind": question.kind, "criterion": question.criterion, "number": number, "total": total}
        reply |= {"participant": tag, **self.method.page(question)}
        if question.criterion == "similarity":
            reply["reference"] = _card("reference", source.reference.media, media)
        for following in upcoming[1:2]:
            files = self._cards(following)
            if following.criterion == "similarity":
                files.append(self._sources[following.source].reference.media)
            reply["next"] = [media + file.frames for file in files]
        return reply

    def done(self, participant: str, total: int, panel_id: str | None = None) -> Json:
        return {
            "done": True,
            "total": total,
            "participant": participant,
            "completion_url": _with_id(self.config.recruiting.completion_url, panel_id),
            "completion_code": self.config.recruiting.completion_code,
        }

    def _cards(self, question: Question) -> list[Media]:
        return [self._media[question.source][condition] for condition in question.conditions]

    def _practice(self, media: str) -> Json:
        """The cards come best first. The page shuffles them."""
        source = self.manifest.practice
        cards = [stimulus.media for stimulus in source.stimuli[: self.config.design.max_cards]]
        about = {"kind": self.method.kind, "criterion": "quality", "number": 0, "total": self.questions}
        return self._page("practice", source, cards, media) | about

    def _page(self, name: str, source: BuiltSource, cards: Sequence[Media], media: str) -> Json:
        return {
            "id": name,
            "ties": self.config.design.ties,
            "display": self.display.page(self.manifest.playback_of(source)),
            "crop": source.crop,
            "still_size": source.still_size,
            "cards": [_card(*card, media) for card in zip(card_ids(name, len(cards)), cards, strict=True)],
            "next": [],
        }


def _card(name: str, files: Media, media: str) -> Json:
    stills = [media + still for still in files.stills]
    return {
        "id": name,
        "frames": media + files.frames,
        "bytes": files.size_bytes,
        "stills": stills,
    } | files.card


def _with_id(url: str, panel_id: str | None) -> str:
    return url.replace("{id}", quote(panel_id or "", safe=""))


def served() -> ServedStudy:
    return current_app.extensions["pointjury"]
