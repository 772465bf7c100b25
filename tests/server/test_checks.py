"""Checks for a crowd, through the HTTP interface."""

import pytest

from pointjury.study.answers import read_answers, read_participants
from pointjury.study.build.manifest import PRACTICE
from pointjury.study.live_scores import live_flags
from pointjury.study.loading import load_study
from pointjury.study.simulate import simulate_answers
from tests.server.people import joined, refusal

EYES = "[checks]\nacuity = true\ncolour_vision = true\nbrightness = true\nmin_window_cm = 25\n"
SCREEN_OUT = 'screen_out_url = "https://panel.example/out?who={id}"\n'
GOOD = {
    "screen_size": {"pixels_per_cm": 38.0, "window_cm": 40.0},
    "acuity": {"right": 3, "gap_arcminutes": 2.7},
    "colour_vision": {"right": 3},
    "brightness": {"right": 1, "tries": 2},
}
BAD = {"screen_size": {"window_cm": 14.0}, "acuity": {"right": 2}, "colour_vision": {"right": 2}}
METHODS = ["rank", "pairs", "acr", "dsis", "ccr"]


def take_checks(client, failing=None):
    """The names of the checks that were asked, and what follows them."""
    names = []
    while check := (reply := client.get("/api/question").json).get("check"):
        names.append(name := check["name"])
        result = GOOD[name] | (BAD[name] if name == failing else {})
        assert client.post("/api/check", json={"name": name, **result}).json == {"stored": True}
    return names, reply


def respond(app, question, careful):
    """A careful person follows instructions and knows the training stimuli. Others do the opposite."""
    best = f"media/{app.study.manifest.practice.stimuli[0].media.frames}"
    cards, lesson = question["cards"], question.get("lesson", "")
    if "scale" in question:
        values = [level["value"] for level in question["scale"]]
        named = [level["value"] for level in question["scale"] if f"“{level['label']}”" in lesson]
        unimpaired = 0 if values[-1] < 0 else values[0]
        right = named[0] if named else unimpaired if cards[0]["frames"] == best else values[-1]
        return {"rating": right if careful else max(values, key=lambda value: abs(value - right))}
    first = "card B" in lesson if lesson else cards[1]["frames"] == best
    return {"ranking": [[card["id"]] for card in (cards[::-1] if first == careful else cards)]}


def take_part(app, careful=True, **joining):
    client = joined(app, **joining)
    while "cards" in (question := client.get("/api/question").json):
        body = {"question": question["id"], **respond(app, question, careful)}
        for _ in range(2):  # A retry must not count a miss twice.
            assert client.post("/api/answer", json=body).json == {"stored": True}
    return client.name, question


def test_the_checks_come_first_and_their_results_are_kept(launch):
    app = launch(EYES)
    client = joined(app)
    names, question = take_checks(client)
    assert (names, question["number"]) == (list(GOOD), 1)
    (person,) = read_participants(app.study.folder).to_dict("records")
    assert (person["check_window_cm"], person["check_brightness_tries"], person["failed_checks"]) == (
        40,
        2,
        "",
    )


@pytest.mark.parametrize("failing", BAD)
def test_a_failure_is_flagged_and_cannot_be_retaken(launch, failing):
    app = launch(EYES)
    client = joined(app)
    _, question = take_checks(client, failing)
    client.post("/api/check", json={"name": failing, **GOOD[failing]})
    client.post("/api/answer", json={"question": question["id"], **respond(app, question, True)})
    assert live_flags(app.study.folder) == {client.name: f"Failed: {failing.replace('_', ' ')}."}


def test_a_failure_is_sent_to_the_screen_out_link_and_frees_its_place(launch):
    app = launch(EYES + SCREEN_OUT + "[recruiting]\nmax_participants = 1")
    client = joined(app, panel_id="a&b")
    client.post("/api/alive", json={})
    away = {"screened_out": True, "url": "https://panel.example/out?who=a%26b"}
    assert take_checks(client, "acuity") == (["screen_size", "acuity"], away)
    assert take_checks(joined(app, panel_id="a&b")) == ([], away)
    assert take_checks(joined(app))[1]["number"] == 1


@pytest.mark.parametrize(
    "body", [{"name": "hearing"}, {"name": "acuity", "right": 99}, {"name": "brightness", "right": 1}]
)
def test_a_faulty_result_is_refused(launch, body):
    assert refusal(joined(launch("[checks]\nacuity = true")).post("/api/check", json=body)) == (
        400,
        "invalid",
    )


@pytest.mark.parametrize("method", METHODS)
def test_gold_and_traps_catch_the_careless_and_are_never_scored(launch, method):
    app = launch(f'method = "{method}"\ndisplay = "rotation"\n[checks]\ngold = 2\ntraps = 2')
    for _ in range(2):
        assert take_part(app)[1]["done"]
    assert take_part(app, careful=False)[1]["done"]
    people = read_participants(app.study.folder)
    assert people["check_gold_missed"].tolist() == people["check_trap_missed"].tolist() == [0, 0, 2]
    assert people["failed_checks"].tolist() == ["", "", "Failed: gold question, trap question."]
    assert PRACTICE not in set(read_answers(app.study.folder)["source"])
    assert read_answers(app.study.folder, role="gold")["question"].min() > 1
    assert simulate_answers(app.study.folder, 2) == 2


def test_a_trap_on_a_scale_without_labels_names_a_number(launch):
    plan = launch(
        'method = "acr"\n[scale]\nlabels = ["", "", ""]\n[checks]\ntraps = 2'
    ).study.planner.questions(0)
    assert {q.details["instruction"][-4:] for q in plan if q.role == "trap"} == {"“1”.", "“3”."}


def test_a_second_miss_screens_a_person_out_of_the_study_and_its_report(launch):
    app = launch(f"[checks]\ngold = 2\ntraps = 2\n{SCREEN_OUT}")
    careful, _ = take_part(app)
    careless, end = take_part(app, careful=False)
    assert end["screened_out"] and "completion_code" not in end
    data = load_study(app.study.folder, simulated=False).data
    assert (list(data.excluded), set(data.answers["participant"])) == ([careless], {careful})
    assert "Of 2 participants who consented, 1 failed a check, and 1 of those" in data.procedure
