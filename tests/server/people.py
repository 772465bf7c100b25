"""Participants who use the app in this process."""

import json
import re

from pointjury.study.answers.database import opened
from tests.server.serving import ranked


def joined(app, **body):
    client = app.test_client()
    reply = client.post("/api/join", json={"consent": True, **body})
    assert reply.status_code == 200, reply.text
    client.name = reply.json["participant"]
    return client


def answer(client, order=None, **observed):
    """Answer the current question, and return it."""
    question = client.get("/api/question").json
    reply = client.post("/api/answer", json=ranked(question, order) | observed)
    assert reply.status_code == 200, reply.text
    return question


def finish(client):
    while not client.get("/api/question").json.get("done"):
        answer(client)
    return client


def boot(client, path="/"):
    page = client.get(path)
    assert page.status_code == 200, page.text
    return json.loads(re.search(r"<script[^>]*application/json[^>]*>(.*?)</script>", page.text, re.S)[1])


def refusal(reply):
    return reply.status_code, reply.json["error"]


def leave_idle(app, name):
    """Make a participant's last sign of life an hour old."""
    with opened(app.study.folder) as db:
        db.execute("UPDATE participants SET active_at = active_at - 3600 WHERE id = ?", [int(name[1:])])
