"""From a study to its report, and from two studies to their comparison."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from matplotlib.figure import Figure

from pointjury import limits
from pointjury.analysis.results import Results, analyse_answers
from pointjury.analysis.results.panels import Panels, compare_panels
from pointjury.errors import PointjuryError
from pointjury.parallel import one_blas_thread
from pointjury.report.document import Report
from pointjury.report.panels import add_panels, panel_findings
from pointjury.report.study.analysed import AnalysedStudy, with_labels
from pointjury.report.study.findings import headline_findings
from pointjury.report.study.page import study_report
from pointjury.study.export.published import load_published
from pointjury.study.folder import StudyFolder
from pointjury.study.loading import LAB, LoadedStudy, check_same_stimuli, load_study, merge_studies, run_names

Place = str | PathLike[str]


@dataclass
class StudyReport:
    page: Path  # index.html
    results: Results = field(repr=False)  # Every number of the report, as DataFrames.
    findings: list[str]  # The sentences that it opens with.
    warnings: list[str]  # Where the study's files have moved on since the answers or the build.
    document: Report = field(repr=False)

    @property
    def figures(self) -> list[str]:
        """The names of the figures, which are also those of their PDF files."""
        return list(self.document.drawings)

    def figure(self, name: str) -> Figure:
        """One of `figures`, drawn afresh as a Matplotlib Figure to change and save."""
        return self.document.figure(name)


@dataclass
class Comparison:
    page: Path
    panels: Panels = field(repr=False)  # Its `agreement` holds the correlations.
    findings: list[str]


def analyze_study(
    folder: Place,
    *,
    simulated: bool = False,
    all_metrics: bool = False,
    participants: Collection[str] | None = None,
    by: str = "",
    merge: Sequence[Place] = (),
    out: Place | None = None,
    progress: bool = False,
) -> StudyReport:
    """Analyse the real answers, or the simulated ones, and write the report.

    folder: a study, or the zip of `export --format archive`.
    all_metrics: draw a scatter plot of every metric, not only the best.
    participants: analyse only the people with these names.
    by: also compare the groups that `device`, or the demographic question with this key, makes of them.
    merge: other labs' runs of the same stimuli, to pool with this one and to compare with it.
    out: the report's folder. The default is the study's report/, and report/subset or report/merged with
        those options, so that the study's own report stays.
    """
    places = [folder, *merge]
    runs = dict(zip(run_names(places), (_load(place, simulated) for place in places), strict=True))
    study = merge_studies(runs) if merge else next(iter(runs.values()))
    if participants is not None:
        study = study.of_participants(participants)
    if merge and not by and 2 <= (study.data.people[LAB].value_counts() > 1).sum() <= limits.COMPARED_PANELS:
        by = LAB
    with one_blas_thread():
        results = _analyse(study, by=_column(study, by), progress=progress)
        analysed = AnalysedStudy(**vars(study.data), results=results)
        document = study_report(analysed, all_metrics=all_metrics)
    part = "subset" if participants is not None else "merged" if merge else ""
    page = document.write(_destination(folder, part, out), progress=progress)
    return StudyReport(page, results, headline_findings(analysed.labelled), study.data.changes, document)


def compare_studies(
    first: Place, second: Place, *, simulated: bool = False, out: Place | None = None
) -> Comparison:
    """Correlate two studies of the same stimuli, of any methods, and write a short report.

    Each is scored under its own settings. The report goes to `out`, or to the first's report/compared.
    """
    names, studies = run_names([first, second]), [_load(first, simulated), _load(second, simulated)]
    check_same_stimuli(names[0], studies[0].data, names[1], studies[1].data)
    for study in studies:
        study.data.metric_names = {}
    compared = compare_panels(
        {name: _analyse(study).headline for name, study in zip(names, studies, strict=True)}
    )
    document = Report(
        " and ".join(names), "Two studies of the same stimuli", any(study.data.simulated for study in studies)
    )
    document.data = {"agreement": compared.agreement}
    labelled = with_labels(compared, studies[0].data.stimuli)
    add_panels(document.section("Agreement"), labelled)
    page = document.write(_destination(first, "compared", out))
    return Comparison(page, compared, [": ".join(pair) for pair in panel_findings(labelled)])


def _load(place: Place, simulated: bool) -> LoadedStudy:
    path = Path(place).expanduser()
    return load_published(path) if path.is_file() else load_study(path, simulated=simulated)


def _destination(place: Place, part: str, out: Place | None) -> Path:
    if out is not None:
        return Path(out).expanduser().resolve()
    path = Path(place).expanduser().resolve()
    return (path.with_name(f"{path.stem}-report") if path.is_file() else StudyFolder(path).report) / part


def _column(study: LoadedStudy, by: str) -> str:
    """The column of participants that `by` names."""
    columns = {key: f"about_{key}" for key in study.data.demographics}
    columns |= {key: key for key in ("device", LAB) if key in study.data.people}
    key = by.strip().casefold().removeprefix("about_")
    named = [column for name, column in columns.items() if name.casefold() == key]
    if by and not named:
        raise PointjuryError(f"Participants cannot be grouped by '{by}'. Use one of: {', '.join(columns)}.")
    return named[0] if named else ""


def _analyse(study: LoadedStudy, *, by: str = "", progress: bool = False) -> Results:
    data = study.data
    return analyse_answers(
        data.answers,
        data.people,
        data.metrics,
        {key: metric.higher_is_better for key, metric in data.metric_names.items()},
        score=study.method.score,
        screen=study.method.screen,
        **study.settings.model_dump(
            include={"prior", "bootstrap", "model", "anchor", "exclude_flagged", "exclude_unfinished"}
        ),
        seed=study.seed,
        by=by,
        progress=progress,
    )
