"""Analysis for the dashboard. It runs in another process, so it can neither delay nor crash an answer."""

import json
import subprocess
import sys
import threading
from typing import Any

from pointjury.errors import PointjuryError
from pointjury.study.answers.participation import answers_state
from pointjury.study.folder import StudyFolder

STOPPED = "The analysis stopped early. The terminal of the server may say why."


class Jobs:
    """One job at a time, so that an impatient researcher takes one core at most."""

    def __init__(self, folder: StudyFolder) -> None:
        self._folder = folder
        self._turn = threading.RLock()
        self._scores: dict[bool, tuple[Any, list[dict[str, Any]]]] = {}

    def scores(self, simulated: bool) -> list[dict[str, Any]]:
        """The fits of `live_scores`, made again only when the answers have changed."""
        with self._turn:
            state = answers_state(self._folder, simulated)
            if state is None:
                return []
            if simulated not in self._scores or self._scores[simulated][0] != state:
                self._scores[simulated] = state, self.run("scores", simulated=simulated)
            return self._scores[simulated][1]

    def run(self, task: str, **options: Any) -> Any:
        """The result of one of web/tasks.py's tasks. Its PointjuryError is raised here."""
        # -P keeps a researcher's own modules, in the folder that `serve` was started in, off the path.
        command = [sys.executable, "-P", "-m", "pointjury.web.tasks"]
        request = json.dumps([task, {"folder": str(self._folder.root), **options}])
        with self._turn:
            done = subprocess.run(command, input=request, stdout=subprocess.PIPE, text=True)
        outcome = {"problem": STOPPED} if done.returncode else json.loads(done.stdout)
        if "problem" in outcome:
            raise PointjuryError(outcome["problem"])
        return outcome["result"]
