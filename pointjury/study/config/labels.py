"""The column `label` of stimuli.csv: names for reports. Answers keep the real names, so none is locked."""

from dataclasses import dataclass, field
from pathlib import Path

from pointjury.study.build.manifest import REFERENCE
from pointjury.study.config.stimuli import REQUIRED
from pointjury.tables import label_key, read_table


@dataclass(frozen=True)
class Labels:
    sources: dict[str, str] = field(default_factory=dict)
    conditions: dict[str, str] = field(default_factory=dict)

    def of(self, source: str, condition: str) -> str:
        """The condition's name in reports or, for a reference, the source's."""
        if condition == REFERENCE:
            return self.sources.get(source, source)
        return self.conditions.get(condition, condition)


def read_labels(path: Path) -> Labels:
    """A label on a reference's row renames its source. On any other it renames that condition everywhere."""
    table, labels = read_table(path, expect=REQUIRED), Labels()
    if not table.has("label"):
        return labels
    named = [
        (labels.sources, source) if condition.casefold() == REFERENCE else (labels.conditions, condition)
        for source, condition in zip(table.labels("source"), table.labels("condition"), strict=True)
    ]
    for row, label in enumerate(table.text("label")):
        renamed, name = named[row]
        if label and renamed.setdefault(name, label) != label:
            raise table.error(row, f"'{name}' has the labels '{renamed[name]}' and '{label}'. Give it one.")
    owners = {(False, REFERENCE): REFERENCE}
    for row, (renamed, name) in enumerate(named):
        shown = renamed.get(name, name)
        owner = owners.setdefault((renamed is labels.sources, label_key(shown)), name)
        if owner != name:
            raise table.error(row, f"'{owner}' and '{name}' would both be '{shown}'. Change one label.")
    return labels
