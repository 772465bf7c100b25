import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pointjury import limits
from pointjury.app import create_app
from pointjury.study.answers import read_answers, read_participants
from pointjury.study.design.planner import card_media
from pointjury.web.guards import RateLimit
from tests.server.people import answer, boot, finish, joined, refusal
from tests.server.serving import ranked
from tests.server.studies import CONDITIONS, SOURCES

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["age", "x"]), inner),
    max_leaves=6,
)


def stimuli_by_url(app):
    return {
        f"media/{media.frames}": (source.name, condition)
        for source in app.study.manifest.sources
        for condition, media in card_media(source).items()
    }


def test_the_stored_ranking_is_the_one_given_for_the_pictures_shown(app):
    client = joined(app, about={"age": "25-34", "gender": ""}, device="phone")
    first = answer(client, [2, 3, 1], seconds=12.5, focus_losses=2, viewport_width=375, input="touch")
    answer(client, [(3, 1), 2])
    rows = read_answers(app.study.folder)
    shown = [stimuli_by_url(app)[card["frames"]] for card in first["cards"]]
    assert list(zip(rows.source, rows.condition, strict=True))[:3] == shown
    assert rows["rank"].tolist() == [3, 1, 2, 1, 3, 1]
    assert rows.shown_position.tolist() == [1, 2, 3] * 2
    assert rows.loc[0, ["seconds", "focus_losses", "viewport_width", "input"]].tolist() == [
        12.5,
        2,
        375,
        "touch",
    ]
    assert rows.seconds[3:].isna().all()
    person = read_participants(app.study.folder).iloc[0]
    assert person[["participant", "device", "about_age", "finished"]].tolist() == [
        "p0001",
        "phone",
        "25-34",
        False,
    ]


def test_the_reference_appears_only_in_similarity_and_next_names_what_follows(app):
    client = joined(app)
    asked = [answer(client) for _ in range(4)]
    assert [(q["criterion"], "reference" in q) for q in asked] == [("quality", False)] * 2 + [
        ("similarity", True)
    ] * 2
    assert [(q["number"], q["total"], q["kind"]) for q in asked] == [(n, 4, "rank") for n in (1, 2, 3, 4)]
    assert asked[1]["next"] == [card["frames"] for card in [*asked[2]["cards"], asked[2]["reference"]]]
    assert asked[3]["next"] == []


def test_no_name_reaches_the_browser_and_a_hidden_reference_has_its_own(launch):
    app = launch('[design]\nhidden_reference = true\n[page]\npractice_source = "loot"')
    client = joined(app)
    asked = [answer(client) for _ in range(4)]
    page = client.get("/")
    sent = json.dumps(asked) + page.text + str(page.headers) + client.get("/api/question").text
    assert not [name for name in SOURCES + CONDITIONS if name in sent]
    assert "reference" not in json.dumps([question["cards"] for question in asked])
    assert asked[3]["reference"]["frames"] not in [card["frames"] for card in asked[3]["cards"]]
    assert (read_answers(app.study.folder).condition == "reference").sum() == 4


def test_a_retried_answer_is_stored_once_and_the_first_stays(app):
    client = joined(app)
    question = answer(client, [2, 3, 1])
    answer(client)
    assert client.post("/api/answer", json=ranked(question, [2, 3, 1])).json == {"stored": True}
    assert refusal(client.post("/api/answer", json=ranked(question, [1, 2, 3]))) == (409, "already_answered")
    assert read_answers(app.study.folder)["rank"].tolist() == [3, 1, 2, 3, 2, 1]
    assert client.get("/api/question").json["number"] == 3


def test_a_retried_join_makes_one_participant(app):
    lost_reply = joined(app, attempt="a" * 16)
    assert joined(app, attempt="a" * 16).name == lost_reply.name
    assert lost_reply.post("/api/join", json={"consent": True}).json["participant"] == lost_reply.name
    assert joined(app, attempt="b" * 16).name != lost_reply.name
    assert len(read_participants(app.study.folder)) == 2


def test_bad_rankings_are_refused_and_store_nothing(launch):
    app = launch("[design]\nties = false")
    client, other = joined(app), joined(app)
    question, theirs = client.get("/api/question").json, other.get("/api/question").json
    a, b, c = ([card["id"]] for card in question["cards"])
    foreign = [theirs["cards"][2]["id"]]
    for ranking in (
        [a, b],
        [a, b, b],
        [a, b, c, c],
        [a, b, foreign],
        [a, b, c, []],
        a + b + c,
        [a + b, c],
        [],
        None,
    ):
        reply = client.post("/api/answer", json={"question": question["id"], "ranking": ranking})
        assert refusal(reply) == (400, "invalid"), ranking
    ahead = json.loads(json.dumps(ranked(question)).replace(question["id"], question["id"][:-1] + "2"))
    for body in (ranked(theirs), ahead):
        assert refusal(client.post("/api/answer", json=body)) == (409, "wrong_question")
    assert refusal(app.test_client().post("/api/answer", json=ranked(question))) == (401, "not_joined")
    assert read_answers(app.study.folder).empty


def test_a_senseless_timing_does_not_cost_the_answer(app):
    answer(joined(app), seconds=float("nan"), load_seconds=-1, card_width="wide", moves=10**400, input=[])
    row = read_answers(app.study.folder).iloc[0]
    assert row["rank"] == 3 and row[["seconds", "load_seconds", "card_width", "moves", "input"]].isna().all()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(
    st.sampled_from(["consent", "about", "panel_id", "device", "attempt", "question", "ranking", "seconds"]),
    JSON,
)
def test_no_value_makes_the_server_fail(app, key, value):
    client = joined(app)
    body = {"consent": True, **ranked(client.get("/api/question").json), key: value}
    assert client.post("/api/answer", json=body).status_code in (200, 400, 409)
    assert app.test_client().post("/api/join", json=body).status_code in (200, 400)


def test_joining_needs_consent_and_valid_demographics(launch):
    app = launch(
        '[[demographics]]\nkey = "hand"\nlabel = "Hand?"\noptions = ["left ", 2]\nrequired = true\n'
        '[[demographics]]\nkey = "job"\nlabel = "Job?"'
    )
    good = {"consent": True, "about": {"hand": 2, "job": " 点云 <b> "}}
    for bad in ({"consent": False}, {"consent": "yes"}, {"about": {}}, {"about": {"hand": "both"}}):
        assert refusal(app.test_client().post("/api/join", json=good | bad)) == (400, "invalid")
    lone_surrogate = good | {"about": {"hand": "left", "job": "\ud800"}}
    assert refusal(app.test_client().post("/api/join", json=lone_surrogate)) == (400, "invalid")
    joined(app, **good)
    assert boot(app.test_client())["demographics"][0]["options"] == ["left", "2"]
    assert read_participants(app.study.folder)[["about_hand", "about_job"]].values.tolist() == [
        ["2", "点云 <b>"]
    ]


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"data": "{", "content_type": "application/json"}, 400),
        ({"data": "[" * 50_000, "content_type": "application/json"}, 400),
        ({"json": []}, 400),
        ({"data": '{"consent": true}', "content_type": "text/plain"}, 415),
        ({"json": {"consent": True, "pad": "x" * limits.REQUEST_BYTES}}, 413),
        ({"json": {"consent": True}, "headers": {"Origin": "https://elsewhere.example"}}, 403),
        ({"json": {"consent": True}, "headers": {"Origin": "null"}}, 403),
        ({"json": {"consent": True}, "headers": {"Sec-Fetch-Site": "same-site"}}, 403),
        ({"json": {"consent": True}, "headers": {"Origin": "http://localhost"}}, 200),
        (
            {
                "json": {"consent": True},
                "headers": {"Origin": "https://a.example", "Sec-Fetch-Site": "same-origin"},
            },
            200,
        ),
    ],
)
def test_guards(app, request_, status):
    assert app.test_client().post("/api/join", **request_).status_code == status
    assert len(read_participants(app.study.folder)) == (status == 200)


def test_the_join_rate_is_bounded_but_spares_those_who_resume(app):
    app.study.joins = RateLimit(2)
    first, _ = joined(app), joined(app)
    assert refusal(app.test_client().post("/api/join", json={"consent": True})) == (429, "busy")
    assert first.post("/api/join", json={"consent": True}).status_code == 200


def test_headers_and_cookie(app):
    page = app.test_client().get("/")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert page.headers["Cache-Control"] == "no-store" and "Set-Cookie" not in page.headers
    reply = app.test_client().post(
        "/api/join", json={"consent": True}, headers={"X-Forwarded-Proto": "https"}
    )
    assert all(flag in reply.headers["Set-Cookie"] for flag in ("HttpOnly", "SameSite=Lax", "Secure"))


def test_a_researchers_text_stays_text(launch):
    title = "</script><script>alert(1)</script>"
    client = launch(f"title = '{title}'\nconsent = '{title}'").test_client()
    assert title not in client.get("/").text and boot(client)["title"] == title


def test_two_studies_on_one_host_keep_their_own_cookies(launch):
    one, two = launch(name="one"), launch(name="two")
    cookie = joined(one).get_cookie(one.study.cookie.name)
    assert cookie.key != two.study.cookie.name
    stranger = two.test_client()
    stranger.set_cookie(two.study.cookie.name, cookie.value)
    assert refusal(stranger.get("/api/question")) == (401, "not_joined")


def test_a_moved_study_knows_its_participants_and_a_copy_sets_another_cookie(launch, tmp_path):
    app = launch()
    client = joined(app)
    answer(client)
    launch.stop()
    shutil.copytree(app.study.folder, tmp_path / "elsewhere")
    client.application = moved = create_app(tmp_path / "elsewhere")
    assert moved.extensions["pointjury"].cookie.name != app.study.cookie.name
    assert client.get("/api/question").json["number"] == 2
    client.post("/api/leave", json={})
    assert boot(client)["state"] == "new"
    moved.extensions["pointjury"].store.close()


def test_no_address_is_stored(launch):
    app = launch()
    client = app.test_client()
    client.environ_base |= {"REMOTE_ADDR": "203.0.113.7", "HTTP_X_FORWARDED_FOR": "203.0.113.7"}
    client.post("/api/join", json={"consent": True})
    finish(client)
    launch.stop()
    assert b"203.0.113" not in app.study.folder.answers.read_bytes()
