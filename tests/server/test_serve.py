"""The real server, in a process of its own."""

import http.client
import json
import os
import random
import shutil
import signal
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

from pointjury import limits
from pointjury.errors import PointjuryError
from pointjury.server.listener import THREADS
from pointjury.study.answers import read_answers, read_answers_and_participants
from pointjury.study.answers.backup import backup_answers
from pointjury.study.answers.database import opened
from tests.server.serving import Server, Visitor, ranked
from tests.server.studies import make_study

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
CONSENT = {"consent": True}


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "still waiting after two minutes"
        time.sleep(0.01)


def stored_ranks(folder, column="rank"):
    return read_answers(folder).groupby(["participant", "question"])[column].agg(list).to_dict()


def random_answer(question, rng):
    """A body to post, and the numbers that should be stored for it."""
    if question["kind"] == "rating":
        rating = rng.choice(question["scale"])["value"]
        return {"question": question["id"], "rating": rating}, [rating]
    places = range(1, len(question["cards"]) + 1)
    order = rng.sample(places, len(places))
    return ranked(question, order), [order.index(place) + 1 for place in places]


@pytest.mark.parametrize(
    ("method", "kills"), [("rank", 3), ("pairs", 1), ("acr", 1), ("dsis", 1), ("ccr", 1)]
)
def test_every_acknowledged_answer_survives_repeated_sigkill_exactly_once(tmp_path, method, kills):
    folder = make_study(tmp_path / "study", f'method = "{method}"', sources=[f"source{n}" for n in range(4)])
    acknowledged, names, retries, enough = {}, [], [], threading.Event()

    def insist(visitor, path, body=None):
        deadline = time.monotonic() + 120
        while True:
            try:
                return visitor.call(path, body)
            except (OSError, http.client.HTTPException):
                assert time.monotonic() < deadline, "the server did not come back"
                retries.append(path)
                time.sleep(0.1)

    def take_part(seed):
        rng = random.Random(seed)
        while not enough.is_set():
            visitor = Visitor(server.url)
            name = insist(visitor, "api/join", CONSENT | {"attempt": rng.randbytes(16).hex()})["participant"]
            names.append(name)
            while not (question := insist(visitor, "api/question")).get("done"):
                body, response = random_answer(question, rng)
                insist(visitor, "api/answer", body)
                assert (name, question["number"]) not in acknowledged, "an acknowledged question came again"
                acknowledged[name, question["number"]] = response

    with Server(folder) as server, ThreadPoolExecutor(12) as pool:
        crowd = [pool.submit(take_part, seed) for seed in range(12)]
        try:
            for _ in range(kills):
                goal = len(acknowledged) + 60
                until(lambda: len(acknowledged) >= goal)  # noqa: B023
                for child in psutil.Process(server.process.pid).children(recursive=True):
                    child.kill()
                server.kill()
                server.start()
        finally:
            enough.set()
        for person in crowd:
            person.result()
    assert retries
    assert stored_ranks(folder, "rank" if method in ("rank", "pairs") else "rating") == acknowledged
    assert sorted(names) == read_answers_and_participants(folder)[1].participant.tolist()
    with opened(folder) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_crowd_answers_during_reads_and_backups_and_a_stop_leaves_one_file(tmp_path):
    folder = make_study(tmp_path / "点云 é" / "a b#1?")

    def take_part(_):
        visitor = Visitor(server.url)
        visitor.call("api/join", CONSENT)
        while not (question := visitor.call("api/question")).get("done"):
            assert len(visitor.fetch(question["cards"][0]["frames"])[1]) == question["cards"][0]["bytes"]
            visitor.call("api/answer", ranked(question))

    with Server(folder, "-X", "importtime") as server, ThreadPoolExecutor(20) as pool:
        crowd = [pool.submit(take_part, n) for n in range(20)]
        while not all(person.done() for person in crowd):
            answers, people = read_answers_and_participants(folder)
            assert len(answers) == 3 * people.answered.sum()
            backup_answers(folder)
        for person in crowd:
            person.result()
        assert Visitor(server.url).fetch("")[0] == Visitor(server.dashboard).fetch("")[0] == 200
        assert server.stop() == 0
        log = server.log()
    assert [path.name for path in folder.root.glob("answers.db*")] == ["answers.db"]
    assert len(stored_ranks(folder)) == 80
    assert not [name for name in (" numba", " scipy", " open3d", "127.0.0.1") if name in log]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = make_study(tmp_path_factory.mktemp("running"), sources=["loot"], padding=8_000_000)
    with Server(folder) as server:
        server.folder = folder
        yield server


def test_a_busy_port_and_a_second_server_are_refused(running, cli, tmp_path):
    busy = cli("serve", make_study(tmp_path).root, "--port", running.port, fails=True, timeout=120)
    assert f"Port {running.port} is in use" in busy.stderr
    assert (
        "already being served"
        in cli("serve", running.folder.root, "--port", 0, fails=True, timeout=120).stderr
    )


def test_there_is_no_worker_to_outlive_the_server(running):
    assert psutil.Process(running.process.pid).children(recursive=True) == []


def test_only_media_and_the_pages_own_files_are_public(running):
    private = ["answers.db", "study.toml", "build/manifest.json", "media/", "media/../manifest.json"]
    private += ["media/%2e%2e/manifest.json", "media/..%2f..%2fanswers.db", "static/../app.py", "dashboard/"]
    private += [f"media/{running.folder.answers}", "media-x/../manifest.json", "media../manifest.json"]
    assert dict.fromkeys(private, 404) == {path: Visitor(running.url).fetch(path)[0] for path in private}


def test_stalled_downloads_hold_up_no_answer(running):
    visitor = Visitor(running.url)
    visitor.call("api/join", CONSENT)
    question = visitor.call("api/question")
    with ExitStack() as stack:
        for _ in range(THREADS + 8):
            stalled = stack.enter_context(socket.socket())
            stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            stalled.connect(("127.0.0.1", running.port))
            stalled.sendall(
                f"GET /{question['cards'][0]['frames']} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
            )
            assert b"max-age=31536000" in stalled.recv(1000)
        assert visitor.call("api/answer", ranked(question)) == {"stored": True}


def test_stalled_uploads_hold_up_no_answer(running):
    visitor = Visitor(running.url)
    visitor.call("api/join", CONSENT)
    head = "POST /api/join HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with ExitStack() as stack:
        for _ in range(THREADS + 8):
            stalled = stack.enter_context(socket.create_connection(("127.0.0.1", running.port)))
            stalled.sendall(f"{head}Content-Length: 99\r\n\r\n{{".encode())
        assert visitor.call("api/answer", ranked(visitor.call("api/question"))) == {"stored": True}


def request(server, method, path, body=None, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request(method, path, body, {name.replace("_", "-"): v for name, v in headers.items()})
        reply = connection.getresponse()
        return reply.status, reply.read()


def test_media_can_be_fetched_in_parts(running):
    file = max(running.folder.media.iterdir(), key=os.path.getsize)
    assert request(running, "GET", f"/media/{file.name}", Range="bytes=3-9") == (206, file.read_bytes()[3:10])


def test_bodies_may_come_in_chunks_and_have_a_limit(running):
    def post(*chunks):
        return request(running, "POST", "/api/join", iter(chunks), Content_Type="application/json")

    assert post(b'{"consent"', b": true}")[0] == 200
    status, reply = post(b" " * limits.REQUEST_BYTES, b'{"consent": true}')
    assert (status, json.loads(reply)["error"]) == (413, "invalid")


@pytest.mark.parametrize(
    ("origin", "proxy", "status"),
    [
        ("http://lab.example:8080", {"Host": "lab.example"}, 200),  # nginx's usual `Host $host`.
        ("http://lab.example", {"Host": "Lab.Example:80"}, 200),
        ("http://[::1]:8080", {"Host": "[::1]"}, 200),
        ("http://lab.example:8080", {"X_Forwarded_Host": "lab.example, inner.example"}, 200),
        ("http://lab.example.elsewhere.example", {"Host": "lab.example"}, 403),
        ("", {"Host": "lab.example"}, 403),
    ],
)
def test_posts_pass_a_proxy_that_drops_or_changes_the_port(running, origin, proxy, status):
    headers = {"Content_Type": "application/json", "Origin": origin, **proxy}
    assert request(running, "POST", "/api/join", json.dumps(CONSENT), **headers)[0] == status


def test_a_broken_request_leaves_no_address_in_the_log(running):
    with socket.create_connection(("127.0.0.1", running.port)) as line:
        line.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\nContent-Length: many\r\n\r\n")
        assert b" 400 " in line.recv(100)
    assert running.log() == ""


def test_the_file_alone_soon_holds_every_answer_while_served(running, tmp_path):
    visitor = Visitor(running.url)
    name = visitor.call("api/join", CONSENT)["participant"]
    visitor.call("api/answer", ranked(visitor.call("api/question")))

    def copy_has_it():
        copy = tmp_path / str(time.monotonic_ns())
        copy.mkdir()
        shutil.copy(running.folder.answers, copy)
        with suppress(PointjuryError):  # A copy made during a checkpoint can be torn.
            return (name, 1) in stored_ranks(copy)

    until(copy_has_it)


@pytest.mark.skipif(sys.platform != "linux", reason="sets a limit on another process")
def test_a_disk_that_refuses_writes_never_looks_like_success(tmp_path):
    folder = make_study(tmp_path)
    with Server(folder) as server:
        visitor, process = Visitor(server.url), psutil.Process(server.process.pid)
        visitor.call("api/join", CONSENT)
        body, before = ranked(visitor.call("api/question")), process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (2000, before[1]))
        assert [visitor.fetch("api/answer", body)[0] for _ in range(2)] == [503, 503]
        assert "Answers are not being stored" in server.log()
        process.rlimit(psutil.RLIMIT_FSIZE, before)
        assert visitor.call("api/question")["number"] == 1
        visitor.call("api/answer", body)
    assert stored_ranks(folder) == {("p0001", 1): [3, 2, 1]}


@posix
def test_ctrl_c_stops_cleanly_although_browsers_stay_connected(tmp_path):
    folder = make_study(tmp_path, sources=["loot"], padding=8_000_000)
    largest = max(folder.media.iterdir(), key=os.path.getsize).name
    with Server(folder) as server, ExitStack() as stack:
        for request in (
            "GET /api/question HTTP/1.1\r\nHost: localhost\r\n\r\n",
            f"GET /media/{largest} HTTP/1.1\r\nHost: localhost\r\n\r\n",
            "POST /api/join HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            "Content-Length: 99\r\n\r\n{",
        ):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port))).sendall(
                request.encode()
            )
        Visitor(server.url).call("api/join", CONSENT)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0
        assert server.log() == ""
    assert [path.name for path in folder.root.glob("answers.db*")] == ["answers.db"]
