"""The participant's routes, and the dashboard's preview. docs/answers.md gives their shapes."""

import re
from contextlib import suppress
from typing import Annotated, Literal, TypeVar

from flask import Blueprint, Response, current_app, jsonify, render_template, request, send_from_directory
from pydantic import BaseModel, Field, StrictBool, StringConstraints, ValidationError

from pointjury.study.answers.collect.store import Arrival
from pointjury.study.answers.schema import participant_name
from pointjury.study.checks import Posted, judged, next_check
from pointjury.study.config.study_toml import Demographic
from pointjury.study.methods.base import Refusal
from pointjury.web.cookie import TICKET
from pointjury.web.guards import json_body
from pointjury.web.served import ServedStudy, served

MEDIA_SECONDS = 365 * 24 * 3600  # A name changes with its content, so a copy never goes stale.
LONGEST_ID = 200
LONGEST_TEXT = 2000
PLACEHOLDER = re.compile(r"\$?[{\[%].*[}\]%]")  # {{%PROLIFIC_PID%}}, ${id}, [ID] or %SURVEY_CODE%.

questionnaire = Blueprint("questionnaire", __name__)

Body = TypeVar("Body", bound=BaseModel)
FreeText = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_TEXT)]


class Joining(BaseModel, coerce_numbers_to_str=True):
    consent: StrictBool
    about: dict[str, FreeText | None] | None = None
    panel_id: str | None = Field(None, max_length=LONGEST_ID)
    device: Literal["phone", "tablet", "desktop"] | None = None
    attempt: str | None = Field(None, min_length=16, max_length=64)


@questionnaire.get("/")
def page() -> Response:
    study = _study()
    held, linked = study.cookie.read(), _linked_id()
    if study.is_preview:
        held = {"token": None}  # Each visit starts again.
    participant = study.store.find(token=held.get("token"), panel_id=linked)
    if participant:
        state = "joined"
    elif study.config.recruiting.require_id and not linked:
        state = "needs_id"
    else:
        state = study.store.vacancy()
    boot = study.boot(state, linked, participant)
    response = Response(render_template("questionnaire.html", boot=boot, texts=study.config.text))
    # An id from an earlier link, under which nobody joined, must not pass to the next visitor.
    if linked or (held and not participant):
        study.cookie.write(response, {"token": participant and participant.token, "panel_id": linked})
    return response


@questionnaire.post("/api/join")
def join() -> Response:
    study = _study()
    joining = _read_joining(study.config.demographics)
    held = study.cookie.read()
    if TICKET in request.headers and (held.get("panel_id") or study.config.recruiting.lab):
        held = {}  # Someone else's, from another tab. The page sends the id of its own link.
    panel_id = _usable_id(joining.panel_id) or _linked_id() or held.get("panel_id")
    participant = study.store.find(token=held.get("token"), panel_id=panel_id)
    if participant is None:
        if study.config.recruiting.require_id and not panel_id:
            raise Refusal("needs_id", f"The link must carry {study.config.recruiting.id_parameter}.")
        if not study.joins.allows():
            raise Refusal("busy", "Too many people are joining at once. Try again.")
        token = study.cookie.new_token(joining.attempt, panel_id)
        told = joining.about or {}
        about = {asked.key: text for asked in study.config.demographics if (text := told.get(asked.key))}
        participant = study.store.join(Arrival(token, about, panel_id, joining.device or "unknown"))
    response = jsonify(
        participant=participant_name(participant.id), answered=participant.answered, total=participant.total
    )
    response.headers[TICKET] = study.cookie.ticket(participant.token)
    return study.cookie.write(response, {"token": participant.token, "panel_id": participant.panel_id})


@questionnaire.get("/api/question")
def question() -> Response:
    study = _study()
    participant = study.store.participant(study.cookie.token())
    if participant.screened_out:
        return jsonify(study.screened_out(participant.panel_id))
    if participant.shown_at is None and (check := next_check(study.config.checks, participant.checks)):
        return jsonify(check=check)
    participant, upcoming = study.store.upcoming(participant)
    if participant.answered == participant.total:
        return jsonify(study.done(participant))
    return jsonify(study.question(participant, upcoming))


@questionnaire.post("/api/answer")
def answer() -> Response:
    study = _study()
    study.store.answer(study.cookie.token(), json_body())
    return jsonify(stored=True)


@questionnaire.post("/api/check")
def check() -> Response:
    study, result = _study(), _read_body(Posted).root
    if result.name not in study.config.checks.before_questions:
        raise Refusal("invalid", "This study has no such check.")
    study.store.add_check(study.cookie.token(), judged(result, study.config.checks))
    return jsonify(stored=True)


@questionnaire.post("/api/alive")
def alive() -> Response:
    study = _study()
    study.store.sign_of_life(study.cookie.token(), present=json_body().get("present") is not False)
    return jsonify(noted=True)


@questionnaire.post("/api/leave")
def leave() -> Response:
    json_body()
    study = _study()
    with suppress(Refusal):  # Someone who declined has no place to give up.
        study.store.sign_of_life(study.cookie.token(), present=False)
    return study.cookie.write(jsonify(left=True), {})


@questionnaire.get("/media/<path:name>")
def media(name: str) -> Response:
    """Under `serve`, aiohttp sends these itself, so that a slow download occupies no Python thread."""
    return send_from_directory(_study().folder.media, name, max_age=MEDIA_SECONDS)


@questionnaire.get("/static/questionnaire/<path:name>")
def static_file(name: str) -> Response:
    """The module of a method or display from another package appears among the page's own."""
    for seam, file in _study().page_modules.items():
        if name == f"{seam}s/{file.name}":
            return send_from_directory(file.parent, file.name)
    return current_app.send_static_file(f"questionnaire/{name}")


def _study() -> ServedStudy:
    return served().preview if request.blueprint == "dashboard.preview" else served()


def _read_body(model: type[Body]) -> Body:
    try:
        return model.model_validate(json_body())
    except ValidationError as error:
        problem = error.errors()[0]
        raise Refusal("invalid", f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from None


def _read_joining(demographics: list[Demographic]) -> Joining:
    joining = _read_body(Joining)
    if not joining.consent:
        raise Refusal("invalid", "Nobody can join without consent.")
    for asked in demographics:
        text = (joining.about or {}).get(asked.key)
        if not text and asked.required:
            raise Refusal("invalid", f"about.{asked.key} is required.")
        if text and asked.options and text not in asked.options:
            raise Refusal("invalid", f"about.{asked.key} must be one of its options.")
    return joining


def _linked_id() -> str | None:
    name = _study().config.recruiting.id_parameter.lower()
    return _usable_id(next((value for key, value in request.args.items() if key.lower() == name), None))


def _usable_id(typed: str | None) -> str | None:
    """A panel's placeholder that was never filled in would make everybody the same person."""
    text = (typed or "").strip()
    usable = 0 < len(text) <= LONGEST_ID and text.isprintable() and not PLACEHOLDER.fullmatch(text)
    return text if usable else None
