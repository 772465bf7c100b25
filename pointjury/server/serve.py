"""Serving a study: one server for each folder, and a store that is complete when it stops."""

import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from os import PathLike
from urllib.parse import quote

from pointjury.app import create_app
from pointjury.errors import PointjuryError
from pointjury.server.listener import listen, run_app
from pointjury.study.answers.lock import already_served, is_served, sole_use
from pointjury.study.folder import find_study

STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")  # Each system has some of these.


@dataclass(frozen=True)
class Links:
    questionnaire: str
    dashboard: str
    panel: str  # With Prolific's placeholder for the id.


def print_links(links: Links) -> None:
    print(f"Questionnaire  {links.questionnaire}")
    print(f"For a panel    {links.panel}")
    print(f"Dashboard      {links.dashboard}  (keep this link secret)")
    print("Press Ctrl-C to stop.", flush=True)


def serve_study(
    folder: str | PathLike[str],
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    ready: Callable[[Links], None] = print_links,
) -> None:
    """Serve the questionnaire and the dashboard until Ctrl-C or SIGTERM. Call it from the main thread.

    Port 0 takes any free port. `ready` gets the links once requests are accepted.
    """
    if threading.current_thread() is not threading.main_thread():
        raise PointjuryError("Only the main thread can serve. To work meanwhile, run: pointjury serve DIR")
    study = find_study(folder)
    if is_served(study):
        raise already_served(study)
    with listen(host, port) as listener:
        app = create_app(study)
        served = app.extensions["pointjury"]
        with closing(served.store), sole_use(study), closing(served.jobs), _stop_on_signal() as stop:
            root = _root_url(host, listener.getsockname()[1])
            panel = f"{root}?{quote(served.config.recruiting.id_parameter)}=" + "{{%PROLIFIC_PID%}}"
            links = Links(root, f"{root}dashboard/{served.store.dashboard_secret}/", panel)
            run_app(app, listener, study.media, lambda: ready(links), stop)


def _root_url(host: str, port: int) -> str:
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    return f"http://[{name}]:{port}/" if ":" in name else f"http://{name}:{port}/"


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    stop = threading.Event()
    before = {number: signal.getsignal(number) for number in signal.Signals if number.name in STOP_SIGNALS}
    for number, handler in before.items():
        # A closed terminal stops the server, except under nohup.
        if not (number.name == "SIGHUP" and handler == signal.SIG_IGN):
            signal.signal(number, lambda *_: stop.set())
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
