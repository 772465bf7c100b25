"""Serving the sample study, while its report is still being made."""

import subprocess
import sys
import threading
from contextlib import ExitStack

from pointjury.demo.study import Demo
from pointjury.errors import PointjuryError
from pointjury.server.listener import listen
from pointjury.server.serve import Links, serve_study

USUAL_PORT = 8000


def serve_demo(demo: Demo, *, host: str = "127.0.0.1", port: int | None = None) -> None:
    """Print the links and serve until Ctrl-C. Without a `port`, take the usual one or else any free one."""

    def print_report_links(links: Links) -> None:
        print(f"Sample report  {links.dashboard}report/index.html  (secret too)")
        print(f"           or  {demo.report.as_uri()}", flush=True)

    def ready(links: Links) -> None:
        print("Press Ctrl-C to stop.")
        print(f"Dashboard      {links.dashboard}  (keep this link secret)")
        print(f"Questionnaire  {links.questionnaire}", flush=True)
        if demo.report.exists() and demo.build.manifest.measured:
            print_report_links(links)
            return
        print("The metrics and a sample report are being made meanwhile.", flush=True)
        # In a process of its own, so that the questionnaire stays quick.
        command = [sys.executable, "-P", "-m", "pointjury", "demo", str(demo.folder.root), "--no-serve"]
        maker = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        ending.callback(maker.terminate)
        threading.Thread(target=await_report, args=(maker, links), daemon=True).start()

    def await_report(maker: subprocess.Popen[bytes], links: Links) -> None:
        _, said = maker.communicate()
        if maker.returncode == 0:
            print_report_links(links)
        elif b"Error" in said:
            sys.stderr.buffer.write(said)

    with ExitStack() as ending:
        serve_study(demo.folder, host=host, port=_usual_port(host) if port is None else port, ready=ready)


def _usual_port(host: str) -> int:
    try:
        listen(host, USUAL_PORT).close()
    except PointjuryError:
        return 0
    return USUAL_PORT
