"""Analysis for the dashboard. It runs in another process, so it can neither delay nor crash an answer."""

import json
import subprocess
import sys
import threading
from typing import Any

from pointjury.errors import PointjuryError
from pointjury.study.answers.participation import answers_state
from pointjury.study.folder import StudyFolder


class Jobs:
    """One job at a time, so that an impatient researcher takes one core at most."""

    def __init__(self, folder: StudyFolder) -> None:
        self._folder = folder
        self._turn = threading.RLock()
        self._scores: dict[bool, tuple[Any, list[dict[str, Any]]]] = {}

    def command(self, name: str, *options: object, simulated: bool) -> None:
        self._run("pointjury", name, self._folder.root, *options, simulated=simulated)

    def scores(self, simulated: bool) -> list[dict[str, Any]]:
        """The fits of `live_scores`, made again only when the answers have changed."""
        with self._turn:
            state = answers_state(self._folder, simulated)
            if state is None:
                return []
            if simulated not in self._scores or self._scores[simulated][0] != state:
                printed = self._run("pointjury.study.live_scores", self._folder.root, simulated=simulated)
                self._scores[simulated] = state, json.loads(printed)
            return self._scores[simulated][1]

    def _run(self, module: str, *arguments: object, simulated: bool) -> str:
        # -P keeps a researcher's own modules, in the folder that `serve` was started in, off the path.
        command = [sys.executable, "-P", "-X", "utf8", "-m", module, *map(str, arguments)]
        with self._turn:
            done = subprocess.run(
                command + ["--simulated"] * simulated, capture_output=True, encoding="utf-8"
            )
        if done.returncode:
            raise PointjuryError(done.stderr.rpartition("Error: ")[2].strip() or "The analysis was stopped.")
        return done.stdout
