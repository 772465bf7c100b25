from collections import Counter

import pytest

from pointjury.study.answers import read_answers, read_participants
from pointjury.study.answers.database import opened
from tests.server.people import answer, boot, finish, joined, leave_idle, refusal
from tests.server.serving import ranked

PANEL = """
[recruiting]
require_id = true
completion_url = "https://panel.example/complete?cc=C0FFEE"
completion_code = "C0FFEE"
"""
CONSENT = {"consent": True}


def test_the_completion_link_appears_only_with_the_last_answer(launch):
    client = joined(launch(PANEL), panel_id="5f3a")
    for _ in range(4):
        assert "C0FFEE" not in client.get("/").text + client.get("/api/question").text
        answer(client)
    done = client.get("/api/question").json
    assert (
        done["done"] and done["completion_code"] == "C0FFEE" and done["completion_url"].endswith("cc=C0FFEE")
    )


def test_the_same_id_resumes_on_another_device(launch):
    app = launch(PANEL)
    laptop, phone = app.test_client(), app.test_client()
    assert boot(laptop, "/?PROLIFIC_PID=5f3a&STUDY_ID=1")["state"] == "new"
    laptop.post("/api/join", json=CONSENT)
    answer(laptop)
    assert boot(phone, "/?prolific_pid=5f3a")["answered"] == 1
    assert answer(phone)["number"] == 2
    assert answer(joined(app, panel_id=" 5f3a "))["number"] == 3
    assert read_participants(app.study.folder).panel_id.tolist() == ["5f3a"]


def test_another_id_on_the_same_browser_is_another_person(launch):
    app = launch(PANEL)
    browser = finish(joined(app, panel_id="first"))
    assert boot(browser, "/?PROLIFIC_PID=second")["state"] == "new"
    assert refusal(browser.get("/api/question")) == (401, "not_joined")
    assert browser.post("/api/join", json=CONSENT).json == {"participant": "p0002", "answered": 0, "total": 4}


def test_the_id_of_someone_who_declined_passes_to_nobody(launch):
    for settings, state, status in ((PANEL, "needs_id", 403), ("", "new", 200)):
        app = launch(settings)
        browser = app.test_client()
        boot(browser, "/?PROLIFIC_PID=declined")
        assert boot(browser)["state"] == state
        assert browser.post("/api/join", json=CONSENT).status_code == status
    assert read_participants(app.study.folder).panel_id.isna().tolist() == [True]


def test_a_missing_or_unfilled_id_is_turned_away(launch):
    app = launch(PANEL)
    for link in ("", "?PROLIFIC_PID=", "?PROLIFIC_PID={{%PROLIFIC_PID%}}", "?PROLIFIC_PID=%SURVEY_CODE%"):
        assert boot(app.test_client(), f"/{link}")["state"] == "needs_id"
        assert refusal(app.test_client().post(f"/api/join{link}", json=CONSENT)) == (403, "needs_id")


def test_the_next_person_in_a_lab_inherits_nothing(app):
    browser = joined(app)
    unsent = ranked(browser.get("/api/question").json)
    browser.post("/api/leave", json={})
    assert boot(browser)["state"] == "new"
    assert browser.post("/api/join", json=CONSENT).json["participant"] == "p0002"
    assert refusal(browser.post("/api/answer", json=unsent)) == (409, "wrong_question")


def test_the_cap_counts_those_finished_or_under_way(launch):
    app = launch("[recruiting]\nmax_participants = 2")
    finished, idle = finish(joined(app)), joined(app)
    answer(idle)
    assert boot(app.test_client())["state"] == "full"
    assert refusal(app.test_client().post("/api/join", json=CONSENT)) == (403, "full")
    leave_idle(app, finished.name)
    leave_idle(app, idle.name)
    answer(joined(app))
    assert boot(app.test_client())["state"] == "full"
    finish(idle)


def test_before_an_answer_only_a_sign_of_life_holds_a_place(launch):
    app = launch("[recruiting]\nmax_participants = 1")
    vacancy, client = app.study.store.vacancy, joined(app)
    assert vacancy() == "new"
    client.get("/api/question")
    assert vacancy() == "full"
    with opened(app.study.folder) as db:
        db.execute("UPDATE participants SET shown_at = shown_at - 61")
    assert vacancy() == "new"
    client.post("/api/alive", json={})
    assert vacancy() == "full"


@pytest.mark.parametrize("goodbye", ["/api/alive", "/api/leave"])
def test_someone_who_goes_before_answering_is_replaced_at_once(launch, goodbye):
    app = launch("[recruiting]\nmax_participants = 1")
    client = joined(app)
    client.get("/api/question")
    client.post(goodbye, json={"present": False})
    finish(joined(app))
    assert read_participants(app.study.folder).seat.tolist() == [0, 0]


def test_people_who_join_together_stay_within_the_cap_but_one_who_comes_back_may_finish(launch):
    app = launch("[recruiting]\nmax_participants = 2")
    away, *others = (joined(app) for _ in range(4))
    replies = [client.get("/api/question") for client in others]
    assert [reply.json.get("error") for reply in replies] == [None, None, "full"]
    finish(away)


def test_joins_that_never_answer_leave_every_source_as_many_people(launch):
    app = launch("[design]\nmax_sources = 2", sources="abcdef")
    for _ in range(12):
        joined(app)
        finish(joined(app))
    assert set(read_answers(app.study.folder).groupby("source").participant.nunique()) == {4}


def test_people_who_arrive_together_get_different_seats_and_one_who_is_overtaken_loses_theirs(app):
    people = [joined(app) for _ in range(3)]
    for client in people:
        client.get("/api/question")
    finish(people[1]), finish(joined(app))
    assert read_participants(app.study.folder).seat.tolist() == [0, 1, 2, 0]


def test_closing_lets_those_under_way_finish(launch):
    client = joined(launch())
    client.application = closed = launch("[recruiting]\nclosed = true")
    assert refusal(closed.test_client().post("/api/join", json=CONSENT)) == (403, "closed")
    assert boot(client)["state"] == "joined"
    finish(client)


def test_people_who_left_do_not_skew_the_balance(app):
    for _ in range(3):
        for answers in (0, 1):
            leaver = joined(app)
            for _ in range(answers):
                answer(leaver)
            leave_idle(app, leaver.name)
        finish(joined(app))
    people, rows = read_participants(app.study.folder), read_answers(app.study.folder)
    rows = rows[rows.participant.isin(people.participant[people.finished])]
    places = Counter(zip(rows.criterion, rows.source, rows.condition, rows.shown_position, strict=True))
    assert len(places) == 2 * 2 * 3 * 3 and set(places.values()) == {1}
