"""The section of a study's report that fits a metric to its scores."""

from itertools import product

from pointjury.analysis.correlation.metric_tests import FEWEST_SOURCES
from pointjury.files import safe_name
from pointjury.parallel import parallel_map
from pointjury.report.document import Block, Section
from pointjury.report.fitted import METHOD, add_fitted_metric
from pointjury.report.study.analysed import AnalysedStudy, where

_FEWEST_TO_FORK = 2000  # Values of metrics.


def add_fitted(section: Section, study: AnalysedStudy) -> None:
    """One fit for each criterion and group. Where no group has enough sources, they are taken together."""
    section.paragraph(METHOD)
    outcome, names = study.outcome, study.metric_names
    sizes = outcome.points.groupby("group", sort=False)["source"].nunique()
    groups = sizes.index[sizes >= FEWEST_SOURCES].tolist()
    # Within a source, only the estimate keeps the size of the gaps. `score` stretches them all alike.
    score = "score" if outcome.shared_scale else study.unit.column
    scales = outcome.scores[["criterion", "source", "condition", "scale"]]
    places = list(product(groups or [None], outcome.points["criterion"].unique()))

    def fit(place: tuple[str | None, str]) -> list[Block]:
        (group, criterion), part, stimulus = place, Section(), ["source", "condition"]
        rows = where(outcome.points, criterion=criterion, **({} if group is None else {"group": group}))
        values = rows.pivot(index=stimulus, columns="metric", values="value")
        own = rows.drop_duplicates(stimulus).merge(scales).set_index(stimulus)
        # Scores on separate scales of one source do not compare, so only its largest scale is used.
        usual = own.groupby("source")["scale"].transform(lambda scale: scale.mode().max())
        own = own[own["scale"] == usual]
        table, keys = values.loc[own.index], [str(key) for key in values]
        table[" score"], table[" source"] = own[score], own.index.get_level_values("source")
        of_group = "" if group is None or len(sizes) == 1 else f" of {group}"
        add_fitted_metric(
            part,
            table.reset_index(drop=True),
            (" score", " source"),
            {key: names[key].higher_is_better for key in keys},
            labels=study.labels,
            measured={key for key in keys if not names[key].own},
            shared_scale=outcome.shared_scale,
            about=f"the {criterion} scores{of_group}",
            suffix=f"-{criterion}-{safe_name(str(group))}" if of_group else f"-{criterion}",
            simulated=study.simulated,
        )
        return part.blocks

    with parallel_map(fit, places, fork=len(outcome.points) >= _FEWEST_TO_FORK) as parts:
        for blocks in parts:
            section.blocks += blocks
