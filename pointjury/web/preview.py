"""The questionnaire as the researcher tries it. Progress lives in a cookie, so nothing is stored."""

from flask import Blueprint, Response, current_app, jsonify, make_response, render_template

from pointjury.study.answers.store import card_ids, question_number
from pointjury.study.methods.base import Question
from pointjury.web.guards import json_body
from pointjury.web.questionnaire import read_joining
from pointjury.web.served import served

TAG = "preview"
COOKIE = "-preview"
MEDIA = "../../../media/"  # Seen from /dashboard/<secret>/preview/.

preview = Blueprint("preview", __name__, url_prefix="/preview")


@preview.get("/")
def page() -> Response:
    """Each visit starts again, as the first seat would see it."""
    study = served()
    boot = study.boot("new", media=MEDIA, preview=True)
    return _remember(
        make_response(render_template("questionnaire.html", boot=boot, texts=study.config.text)), 0
    )


@preview.get("/static/<path:name>")
def static(name: str) -> Response:
    return current_app.send_static_file(name)


@preview.post("/api/join")
def join() -> Response:
    read_joining(served().config.demographics)
    return _remember(jsonify(participant=TAG, answered=0, total=len(_plan())), 0)


@preview.get("/api/question")
def question() -> Response:
    plan, answered = _plan(), _answered()
    if answered >= len(plan):
        return jsonify(served().done(TAG, len(plan)))
    return jsonify(served().question(plan[answered:], TAG, answered + 1, len(plan), media=MEDIA))


@preview.post("/api/answer")
def answer() -> Response:
    plan, body = _plan(), json_body()
    number = question_number(TAG, body.get("question"), len(plan))
    asked = plan[number - 1]
    served().method.read(asked, body, card_ids(body["question"], len(asked.conditions)))
    return _remember(jsonify(stored=False), number)


@preview.post("/api/leave")
def leave() -> Response:
    return _remember(jsonify(left=True), 0)


def _plan() -> list[Question]:
    return served().store.planner.questions(0)


def _answered() -> int:
    return served().cookie.read(COOKIE).get("answered", 0)


def _remember(response: Response, answered: int) -> Response:
    return served().cookie.write(response, {"answered": answered}, COOKIE)
