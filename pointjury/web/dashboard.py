"""The researcher's pages. All lie under a secret path, and their links are relative to it."""

import hmac
import io
import re
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, send_file, send_from_directory
from flask.typing import ResponseReturnValue

from pointjury.errors import PointjuryError
from pointjury.report.folder import PAGE, is_simulated, report_folder
from pointjury.study.answers.backup import backup_answers
from pointjury.study.answers.exclusions import configured_exclusions, set_exclusion
from pointjury.study.answers.participation import (
    Participation,
    answers_state,
    read_participation,
    read_person,
)
from pointjury.study.build.manifest import BuiltSource
from pointjury.study.export.formats import exports_for
from pointjury.web.background import Outcome
from pointjury.web.gallery import metric_labels, stimulus_metrics
from pointjury.web.paging import Paged
from pointjury.web.questionnaire import questionnaire
from pointjury.web.score_panels import score_axis
from pointjury.web.served import served

ROWS_A_PAGE = 50
STIMULI_A_PAGE = 150
LONGEST_REASON = 500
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
    study, participation, flags = served(), _participation(), _flags()
    flagged = [person for person in participation.people if person.name in (flags.result or ())]
    return _page(
        "overview",
        participation=participation,
        flags=flags,
        excluded=configured_exclusions(study.config),
        flagged=len(flagged),
        people=Paged(flagged if "flagged" in request.args else participation.people, ROWS_A_PAGE),
        sources=Paged(list(study.planner.conditions), ROWS_A_PAGE, "sources"),
        vacancy=study.store.vacancy(),
    )


@dashboard.post("/recruiting")
def recruiting() -> ResponseReturnValue:
    served().store.set_closed(request.form["state"] == "closed")
    return redirect("./", 303)


@dashboard.get("/participant")
def participant() -> ResponseReturnValue:
    study, name = served(), request.args["name"]
    person = read_person(study.folder, name, study.config.recruiting.idle_minutes, simulated=_simulated())
    if person is None:
        abort(404)
    excluded = configured_exclusions(study.config)
    return _page(
        "participant", person=person, flags=_flags(), excluded=excluded, longest_reason=LONGEST_REASON
    )


@dashboard.post("/participant")
def leave_out() -> ResponseReturnValue:
    """Without a reason, the person is taken back."""
    reason = request.form.get("reason")
    if reason is not None and not 0 < len(reason.strip()) <= LONGEST_REASON:
        raise PointjuryError(f"Go back, and give a reason of at most {LONGEST_REASON} characters.")
    set_exclusion(served().folder, request.args["name"], reason and reason.strip())
    return redirect(f"participant?{request.query_string.decode()}", 303)


@dashboard.get("/scores")
def scores() -> ResponseReturnValue:
    sources = _page_of_sources()
    names = [source.name for source in sources.items]
    fits = served().jobs.latest("scores", renew=True, simulated=_simulated(), sources=names)
    return _page("scores", fits=fits, sources=sources, score_axis=score_axis)


@dashboard.get("/stimuli")
def stimuli() -> ResponseReturnValue:
    sources = _page_of_sources()
    metrics = stimulus_metrics(served().folder, [source.name for source in sources.items])
    return _page("stimuli", sources=sources, metrics=metrics, labels=metric_labels())


@dashboard.get("/pictures/<path:name>")
def picture(name: str) -> ResponseReturnValue:
    return send_from_directory(served().folder.pictures, name)


@dashboard.get("/results")
def results() -> ResponseReturnValue:
    study = served()
    page = report_folder(study.folder.report, simulated=_simulated()) / PAGE
    made = page.is_file() and is_simulated(page) == _simulated()
    return _page(
        "results",
        exports=exports_for(study.method.column),
        has_answers=answers_state(study.folder, _simulated()) is not None,
        report_link=_report_link(page),
        report_time=datetime.fromtimestamp(page.stat().st_mtime, UTC) if made else None,
    )


@dashboard.post("/analyze")
def analyze() -> ResponseReturnValue:
    _demand_answers()
    return redirect(_report_link(Path(served().jobs.run("analyze", simulated=_simulated()))), 303)


@dashboard.get("/report/<path:name>")
def report(name: str) -> ResponseReturnValue:
    response = send_from_directory(served().folder.report, name, conditional=False)
    response.headers["Content-Security-Policy"] = REPORT_POLICY
    if name.endswith(PAGE):  # The file itself gets no link, since it is passed on and the link is secret.
        query = "?simulated" if is_simulated(served().folder.report / name) else ""
        link = render_template("dashboard/back.html", link=f"{'../' * (1 + name.count('/'))}results{query}")
        response.direct_passthrough = False
        response.data = re.sub(b"<body[^>]*>", lambda body: body[0] + link.encode(), response.data, count=1)
    return response


@dashboard.get("/export")
def export() -> ResponseReturnValue:
    name = request.args.get("format", "csv")
    chosen = exports_for(served().method.column).get(name) or abort(404)
    if name != "participants" or not _participation().people:
        _demand_answers()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, f"{'simulated-' if _simulated() else ''}answers-{name}{chosen.suffix}")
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


def _participation() -> Participation:
    study = served()
    return read_participation(study.folder, study.config.recruiting.idle_minutes, simulated=_simulated())


def _flags() -> Outcome:
    """Screening runs only for a page that is open and updating itself."""
    return served().jobs.latest("flags", renew="live" in request.args, simulated=_simulated())


def _page_of_sources() -> Paged[BuiltSource]:
    sources = served().manifest.sources
    return Paged(sources, max(1, STIMULI_A_PAGE // max(len(source.clouds) for source in sources)))


def _report_link(page: Path) -> str:
    return page.relative_to(served().folder.root).as_posix()


def _demand_answers() -> None:
    if answers_state(served().folder, _simulated()) is None:
        raise PointjuryError(f"There are no {'simulated' if _simulated() else 'real'} answers yet.")


def _page(name: str, **values: Any) -> str:
    study = served()
    values |= {"page": name, "study": study, "simulated": _simulated(), "offer": study.store.has_simulated()}
    return render_template(f"dashboard/{name}.html", **values)
