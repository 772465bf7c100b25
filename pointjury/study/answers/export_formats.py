"""The formats of `export`, apart from their writers so that the dashboard and `--help` stay light."""

from typing import NamedTuple


class Export(NamedTuple):
    suffix: str
    description: str


EXPORTS = {
    "csv": Export(".csv", "A row a card, with all that was recorded."),
    "ranks": Export(".zip", "A matrix of ranks for each criterion and source, for R's PlackettLuce."),
    "pairs": Export(".csv", "Every pair within each ranking, as pwcmp takes it."),
    "preflib": Export(".zip", "A PrefLib file for each criterion and source."),
    "participants": Export(".csv", "Who took part and who finished, with panel ids."),
    "archive": Export(".zip", "All of it for publication, without panel ids, clock times or free text."),
}
