import html
import io
import re
import time

import pandas as pd

from pointjury.analysis.rankings import rankings_by_question
from pointjury.analysis.scores import score_rankings
from pointjury.study.answers import read_answers, read_participants
from pointjury.study.answers.database import snapshot
from pointjury.study.answers.participation import AnswerCount, read_participation
from pointjury.study.live_scores import live_scores
from pointjury.study.simulate import simulate_answers
from pointjury.web.score_panels import score_axis
from tests.server.people import answer, boot, finish, joined, leave_idle, refusal
from tests.server.serving import ranked
from tests.server.studies import make_study


def home(app):
    return f"/dashboard/{app.study.store.dashboard_secret}/"


def words(reply):
    assert reply.status_code == 200, reply.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def test_no_route_answers_without_the_secret(app):
    client, secret = joined(app), app.study.store.dashboard_secret
    rules = [rule for rule in app.url_map.iter_rules() if rule.endpoint.startswith("dashboard")]
    assert len(rules) > 15
    for rule in rules:
        for guess in ("0" * 32, secret[:-1], "é"):
            path = rule.rule.replace("<secret>", guess).replace("<path:name>", "index.html")
            assert client.open(path, method="POST" if "POST" in rule.methods else "GET").status_code == 404
    assert secret not in client.get("/").text


def test_who_is_where(app):
    done, left, busy = joined(app, panel_id="<i>5f3a"), joined(app), joined(app)
    for seconds in (10, 20, 30, 40):
        answer(done, seconds=seconds)
    answer(left)
    leave_idle(app, left.name)
    participation = read_participation(app.study.folder, 20)
    assert {p.name: p.state for p in participation.people} == {
        done.name: "finished",
        left.name: "left",
        busy.name: "active",
    }
    assert (participation.places("left"), participation.places("active"), participation.answers) == (
        {2: 1},
        {1: 1},
        5,
    )
    assert set(participation.questions.values()) == {
        AnswerCount(1, 10),
        AnswerCount(2, 20),
        AnswerCount(1, 30),
        AnswerCount(1, 40),
    }
    page = words(done.get(home(app)))
    assert "Finished 1 of 3" in page and "50% drop-out" in page and "Answers 5" in page and "<i>5f3a" in page


def test_the_close_button_outlasts_a_restart(launch):
    app = launch()
    app.test_client().post(home(app) + "recruiting", data={"state": "closed"})
    app = launch()
    client = app.test_client()
    assert refusal(client.post("/api/join", json={"consent": True})) == (403, "closed")
    client.post(home(app) + "recruiting", data={"state": "open"})
    joined(app)


def test_the_gallery_has_real_names_as_text_with_pictures_and_metrics(launch):
    app = launch(sources=["<b>点云 #1"])
    client = app.test_client()
    page = client.get(home(app) + "stimuli")
    assert "<b>" not in page.text and "<b>点云 #1" in words(page)
    assert "gpcc Turn · Six views points 1,000 bpp 0.5 D1 PSNR (dB) 67" in words(page)
    links = re.findall(r'"(pictures/[^"]+)"', page.text)
    assert len(links) == 16 and {
        client.get(home(app) + link, buffered=True).status_code for link in links
    } == {200}
    assert client.get(home(app) + "pictures/../manifest.json").status_code == 404


def test_a_preview_stores_nothing_and_leaves_a_real_session_alone(app):
    client, preview = joined(app), home(app) + "preview/"
    answer(client)
    with snapshot(app.study.folder) as db:
        before = list(db.iterdump())
    assert boot(client, preview)["preview"]
    client.post(preview + "api/join", json={"consent": True})
    for number in range(1, 5):
        question = client.get(preview + "api/question").json
        assert question["number"] == number
        assert refusal(client.post(preview + "api/answer", json=ranked(question, [1, 2]))) == (400, "invalid")
        assert client.post(preview + "api/answer", json=ranked(question)).status_code == 200
    assert client.get(preview + "api/question").json["done"]
    with snapshot(app.study.folder) as db:
        assert list(db.iterdump()) == before
    assert client.get("/api/question").json["number"] == 2


def test_live_scores_are_those_of_the_analysis(tmp_path):
    folder = make_study(tmp_path, "[design]\nrepeats = 1\n[analysis]\nprior = 1")
    simulate_answers(folder, 12)
    expected = score_rankings(rankings_by_question(read_answers(folder, simulated=True))[0], prior=1)[0].items
    first = live_scores(folder, simulated=True)[0]
    assert (first["criterion"], first["source"], first["answers"]) == ("quality", "loot", 12)
    assert [score["condition"] for score in first["scores"]] == ["vpcc", "gpcc", "draco"]
    assert [score["estimate"] for score in first["scores"]] == sorted(expected.log_worth, reverse=True)
    assert live_scores(folder) == []


def eventually(client, path, wanted):
    """The words of a page, once the work that it started in the background has put `wanted` there."""
    deadline = time.monotonic() + 200
    while wanted not in (page := words(client.get(path))):
        assert time.monotonic() < deadline, page
        time.sleep(0.1)
    return page


def test_flags_show_as_they_arise_and_a_person_can_be_left_out_and_taken_back(launch):
    app = launch("[checks]\nbrightness = true")
    client, person = joined(app), f"{home(app)}participant?name=p0001"
    client.post("/api/check", json={"name": "brightness", "right": 0})
    finish(client)
    assert "p0001 Finished Flagged" in eventually(client, home(app) + "?live", "1 flagged")
    assert "Failed: brightness." in words(client.get(person))
    assert {client.get(f"{home(app)}participant?name={name}").status_code for name in ("p0002", "x")} == {404}
    assert client.post(person, data={"reason": " "}).status_code == 409
    client.post(person, data={"reason": "<b>dim"})
    assert "Reason: <b>dim" in words(client.get(person))
    assert read_participants(app.study.folder)["excluded"].tolist() == ["<b>dim"]
    assert "p0001 Finished Left out" in words(client.get(home(app)))
    client.post(person)
    assert read_participants(app.study.folder)["excluded"].isna().all()


def test_long_lists_come_a_page_at_a_time(launch):
    app = launch(sources=[f"source{n:02d}" for n in range(60)])
    client = app.test_client()
    for _ in range(51):
        joined(app)
    first, second = (words(client.get(home(app) + query)) for query in ("", "?page=2&sources=2"))
    assert ("p0051" in first, "p0001" in first, "source59" in first) == (True, False, False)
    assert ("p0051" in second, "p0001" in second, "source59" in second) == (False, True, True)
    pages = [re.findall(r"<h2>(source\d+)", client.get(f"{home(app)}stimuli?page={n}").text) for n in (1, 2)]
    assert len(pages[0]) == 37 and pages[0] + pages[1] == [
        source.name for source in app.study.manifest.sources
    ]


def test_one_wide_interval_does_not_flatten_a_panel():
    scores = [{"estimate": x, "low": x - 0.2, "high": x + 0.2} for x in (-1.0, 0.0, 1.0)]
    scores.append({"estimate": 0.5, "low": -80.0, "high": 80.0})
    axis = score_axis(scores, None)
    assert axis.percent(1) - axis.percent(-1) > 70 and axis.percent(80) == 100


def test_it_speaks_of_its_own_buttons_and_is_right_about_the_link(launch):
    app = launch("[recruiting]\nrequire_id = true")
    client = app.test_client()
    assert "Only people whose link carries PROLIFIC_PID can join" in words(client.get(home(app)))
    assert "Make the report" not in words(client.get(home(app) + "results"))
    refused = client.post(home(app) + "analyze")
    assert refused.status_code == 409 and "--simulated" not in refused.text


def test_exports_and_backups_download(app, tmp_path):
    client = app.test_client()
    nothing = client.get(home(app) + "export")
    assert nothing.status_code == 409 and "no real answers yet" in nothing.text
    finish(joined(app))
    exported = pd.read_csv(io.BytesIO(client.get(home(app) + "export?format=csv").data))
    assert exported["rank"].tolist() == [3, 2, 1] * 4
    assert client.get(home(app) + "export?format=--help").status_code == 404
    (tmp_path / "answers.db").write_bytes(client.get(home(app) + "backup").data)
    assert len(read_answers(tmp_path)) == 12
