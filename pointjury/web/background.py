"""Analysis for the dashboard. It runs in another process, so it can neither delay nor crash an answer."""

import json
import subprocess
import sys
import threading
from dataclasses import dataclass
from typing import Any

from pointjury.errors import PointjuryError
from pointjury.study.answers.participation import answers_state
from pointjury.study.folder import StudyFolder

STOPPED = "The analysis stopped early. The terminal of the server may say why."


@dataclass
class Outcome:
    """What a task last gave."""

    result: Any = None
    problem: str = ""
    state: Any = None  # Of the answers that it was made from.
    worker: threading.Thread | None = None

    @property
    def working(self) -> bool:
        return self.worker is not None and self.worker.is_alive()


class Jobs:
    """Runs the tasks of web/tasks.py one at a time, so that the dashboard takes one core at most."""

    def __init__(self, folder: StudyFolder) -> None:
        self._folder = folder
        self._turn, self._starting = threading.Lock(), threading.Lock()
        self._outcomes: dict[str, Outcome] = {}
        self._process: subprocess.Popen[str] | None = None
        self._closed = False

    def run(self, task: str, **options: Any) -> Any:
        """Wait for the task's result. Its PointjuryError is raised here."""
        # -P keeps a researcher's own modules, in the folder that `serve` was started in, off the path.
        command = [sys.executable, "-P", "-m", "pointjury.web.tasks"]
        request = json.dumps([task, {"folder": str(self._folder.root), **options}])
        with self._turn:
            with self._starting:
                if self._closed:
                    raise PointjuryError(STOPPED)
                process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
                self._process = process
            printed, _ = process.communicate(request)
        outcome = {"problem": STOPPED} if process.returncode else json.loads(printed)
        if "problem" in outcome:
            raise PointjuryError(outcome["problem"])
        return outcome["result"]

    def latest(self, task: str, *, renew: bool, simulated: bool, **options: Any) -> Outcome:
        """What the task last gave, at once. With `renew`, start it again if the answers have changed."""
        state = answers_state(self._folder, simulated)
        if state is None:
            return Outcome(result=())

        def work() -> None:
            try:
                outcome.result, outcome.problem = self.run(task, simulated=simulated, **options), ""
            except PointjuryError as problem:
                outcome.result, outcome.problem = (), str(problem)
            outcome.state = state

        with self._starting:
            outcome = self._outcomes.setdefault(json.dumps([task, simulated, options]), Outcome())
            if renew and outcome.state != state and not outcome.working:
                outcome.worker = threading.Thread(target=work, daemon=True)
                outcome.worker.start()
        return outcome

    def close(self) -> None:
        """End the task under way, which may have answers.db open, and start no other."""
        with self._starting:
            self._closed = True
            if self._process:
                self._process.terminate()
                self._process.wait()
