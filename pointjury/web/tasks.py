"""The dashboard's heavy work, as a program that reads a task as JSON and writes its outcome as JSON."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout

import pointjury
from pointjury.errors import PointjuryError
from pointjury.study import live_scores

TASKS: dict[str, Callable[..., object]] = {
    "analyze": lambda **options: str(pointjury.analyze_study(**options).page),
    "export": lambda **options: str(pointjury.export_answers(**options)),
    "scores": live_scores.live_scores,
    "flags": live_scores.live_flags,
}

if __name__ == "__main__":
    task, options = json.load(sys.stdin)
    try:
        with redirect_stdout(sys.stderr):  # A plug-in may print.
            outcome = {"result": TASKS[task](**options)}
    except (PointjuryError, OSError) as problem:
        outcome = {"problem": str(problem)}
    json.dump(outcome, sys.stdout)
