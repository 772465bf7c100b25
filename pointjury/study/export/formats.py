"""The formats of `export`, apart from their writers so that the dashboard and `--help` stay light."""

from typing import NamedTuple


class Export(NamedTuple):
    suffix: str
    description: str
    needs: str | None = None  # The column of the answers that it is made from, if not any will do.


EXPORTS = {
    "csv": Export(".csv", "One row per card, with all that was recorded."),
    "ranks": Export(".zip", "A matrix of ranks for each criterion and source, for R's PlackettLuce.", "rank"),
    "pairs": Export(".csv", "Every pair within each ranking, as pwcmp takes it.", "rank"),
    "preflib": Export(".zip", "A PrefLib file for each criterion and source.", "rank"),
    "votes": Export(".csv", "Ratings, with one row per stimulus and one column per participant.", "rating"),
    "participants": Export(".csv", "Who took part and who finished, with panel ids."),
    "archive": Export(".zip", "All of it for publication, without panel ids, clock times or free text."),
}


def exports_for(column: str) -> dict[str, Export]:
    """The formats of a study whose responses are in this column of the answers."""
    return {name: export for name, export in EXPORTS.items() if export.needs in (None, column)}
