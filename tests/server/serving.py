"""A real `pointjury serve` on loopback, and a participant who is nothing but a cookie jar."""

import json
import re
import subprocess
import sys
import tempfile
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from types import SimpleNamespace

from pointjury.app import create_app
from pointjury.server.listener import listen, run_app


class Server:
    """`with Server(folder) as server:`. After `stop` or `kill`, `start` serves on the same port again."""

    def __init__(self, folder, *python_options):
        self.command = [sys.executable, *python_options, "-m", "pointjury", "serve", folder]
        self.port = 0
        self.process = None

    def start(self, **options):
        self.errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = subprocess.Popen(
            [*self.command, "--port", str(self.port)],
            stdout=subprocess.PIPE,
            stderr=self.errors,
            text=True,
            **options,
        )
        self.printed = "".join(self.process.stdout.readline() for _ in range(4))
        assert "Dashboard" in self.printed, self.log()
        self.url, _, self.dashboard = re.findall(r"http://\S+", self.printed)
        self.port = int(re.search(r":(\d+)/", self.url)[1])
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait(30)

    def log(self):
        self.errors.seek(0)
        return self.errors.read()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        self.process.stdout.close()
        self.errors.close()


@contextmanager
def served_here(folder):
    """The same server in a thread of this process, which starts at once but cannot be killed."""
    app, stop = create_app(folder), threading.Event()
    study = app.extensions["pointjury"]
    with (
        closing(study.store),
        closing(study.jobs),
        listen("127.0.0.1", 0) as line,
        ThreadPoolExecutor() as pool,
    ):
        port = line.getsockname()[1]
        url = f"http://127.0.0.1:{port}/"
        dashboard = f"{url}dashboard/{study.store.dashboard_secret}/"
        running = pool.submit(run_app, app, line, study.folder.media, lambda: None, stop)
        try:
            yield SimpleNamespace(folder=study.folder, port=port, url=url, dashboard=dashboard)
        finally:
            stop.set()
        running.result()


class Visitor:
    def __init__(self, url):
        self.url = url
        self.opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )

    def fetch(self, path, body=None):
        """The status and bytes of a GET, or of a POST if there is a body."""
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Content-Type": "application/json"})
        try:
            with self.opener.open(request, timeout=60) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as refusal:
            with refusal:
                return refusal.code, refusal.read()

    def call(self, path, body=None):
        status, reply = self.fetch(path, body)
        assert status == 200, (status, reply)
        return json.loads(reply)


def ranked(question, order=None):
    """The body that ranks a question's cards by their positions from 1, best first. A tuple is a tie."""
    cards = [card["id"] for card in question["cards"]]
    ties = [tie if isinstance(tie, tuple) else (tie,) for tie in order or range(len(cards), 0, -1)]
    return {"question": question["id"], "ranking": [[cards[place - 1] for place in tie] for tie in ties]}
