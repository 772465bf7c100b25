"""The researcher's pages. All lie under a secret path, and their links are relative to it."""

import hmac
import io
import tempfile
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, send_file, send_from_directory
from flask.typing import ResponseReturnValue

from pointjury.errors import PointjuryError
from pointjury.study.answers.backup import backup_answers
from pointjury.study.answers.export_formats import EXPORTS, exports_for
from pointjury.study.answers.participation import read_participation
from pointjury.web.gallery import read_gallery
from pointjury.web.questionnaire import questionnaire
from pointjury.web.served import served

LISTED_PEOPLE = 50
# The report is one file, so its styles and figures are inline. It runs no script.
REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"

dashboard = Blueprint("dashboard", __name__, url_prefix="/dashboard/<secret>")
dashboard.register_blueprint(questionnaire, name="preview", url_prefix="/preview")


@dashboard.url_value_preprocessor
def demand_secret(_endpoint: str | None, values: dict[str, Any] | None) -> None:
    given = (values or {}).pop("secret", "")
    if not hmac.compare_digest(given.encode(errors="replace"), served().store.dashboard_secret.encode()):
        abort(404)


@dashboard.errorhandler(PointjuryError)
def explain(error: PointjuryError) -> ResponseReturnValue:
    return _page("problem", problem=str(error)), 409


@dashboard.get("", endpoint="without_slash")
def add_slash() -> ResponseReturnValue:
    """Flask's own redirect is absolute, which would lose a proxy's path prefix."""
    return redirect(f"{served().store.dashboard_secret}/")


@dashboard.get("/")
def overview() -> ResponseReturnValue:
    study = served()
    participation = read_participation(
        study.folder, study.config.recruiting.idle_minutes, simulated=_simulated()
    )
    listed = None if "everyone" in request.args else LISTED_PEOPLE
    return _page(
        "overview",
        participation=participation,
        people=participation.people[:listed],
        vacancy=study.store.vacancy(),
    )


@dashboard.post("/recruiting")
def recruiting() -> ResponseReturnValue:
    served().store.set_closed(request.form["state"] == "closed")
    return redirect("./", 303)


@dashboard.get("/scores")
def scores() -> ResponseReturnValue:
    return _page("scores", fits=None)


@dashboard.get("/scores-now")
def scores_now() -> ResponseReturnValue:
    return _page("scores", fits=served().jobs.scores(_simulated()))


@dashboard.get("/stimuli")
def stimuli() -> ResponseReturnValue:
    study = served()
    return _page("stimuli", gallery=read_gallery(study.folder, study.manifest))


@dashboard.get("/pictures/<path:name>")
def picture(name: str) -> ResponseReturnValue:
    return send_from_directory(served().folder.pictures, name)


@dashboard.get("/results")
def results() -> ResponseReturnValue:
    return _page(
        "results",
        exports=exports_for(served().method.column),
        has_report=(served().folder.report / "index.html").exists(),
    )


@dashboard.post("/analyze")
def analyze() -> ResponseReturnValue:
    served().jobs.run("analyze", simulated=_simulated())
    return redirect("report/index.html", 303)


@dashboard.get("/report/<path:name>")
def report(name: str) -> ResponseReturnValue:
    response = send_from_directory(served().folder.report, name)
    response.headers["Content-Security-Policy"] = REPORT_POLICY
    return response


@dashboard.get("/export")
def export() -> ResponseReturnValue:
    name = request.args.get("format", "csv")
    if name not in EXPORTS:
        abort(404)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, f"{'simulated-' * _simulated()}answers-{name}{EXPORTS[name].suffix}")
        served().jobs.run("export", out=str(path), format=name, simulated=_simulated())
        return _download(path)


@dashboard.get("/backup")
def backup() -> ResponseReturnValue:
    with tempfile.TemporaryDirectory() as scratch:
        return _download(backup_answers(served().folder, scratch))


def _download(path: Path) -> ResponseReturnValue:
    """Sent from memory, so that no copy of anyone's data stays on the disk."""
    return send_file(io.BytesIO(path.read_bytes()), as_attachment=True, download_name=path.name)


def _simulated() -> bool:
    return "simulated" in request.args


def _page(name: str, **values: Any) -> str:
    study = served()
    values |= {"page": name, "study": study, "simulated": _simulated(), "offer": study.store.has_simulated()}
    return render_template(f"dashboard/{name}.html", **values)
