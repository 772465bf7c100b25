"""A report as sections of sentences, tables and figures, and the files that it becomes."""

import base64
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import pandas as pd

from pointjury.errors import PointjuryError
from pointjury.parallel import parallel_map
from pointjury.progress import progress_bar
from pointjury.report import cells
from pointjury.report.folder import PAGE, replace_report, report_folder
from pointjury.report.latex import latex_table
from pointjury.report.style import SIMULATED, Drawn, draw_figure, styled_figure
from pointjury.tables import csv_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PRINTED_ROWS = 1000  # In LaTeX, which is some 25 pages. The CSV holds them all.

_ROWS_ON_PAGE = 400  # More would slow the page down.
_FEWEST_TO_FORK = 4  # Figures.


@dataclass
class Section:
    title: str
    folded: bool = False
    blocks: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)

    def paragraph(self, text: str) -> None:
        self.blocks.append({"kind": "paragraph", "text": text})

    def bullets(
        self, sentences: Iterable[str | tuple[str, str]], *, warning: bool = False, prominent: bool = False
    ) -> None:
        """A pair is a lead-in, which is set in bold, and its text."""
        if items := [("", item) if isinstance(item, str) else item for item in sentences]:
            look = "warning" if warning else "prominent" if prominent else ""
            self.blocks.append({"kind": "bullets", "sentences": items, "look": look})

    def table(
        self,
        name: str,
        caption: str,
        frame: pd.DataFrame,
        shown: pd.DataFrame | None = None,
        *,
        folded: bool = False,
        notes: Iterable[str] = (),
    ) -> None:
        """`frame` is the CSV, at full precision. `shown`, if given, is what the page and LaTeX print.

        `notes` has a text for each row, mostly "". They are numbered and printed below the table.
        """
        shown = (frame if shown is None else shown)[:PRINTED_ROWS]
        notes = list(notes)[:PRINTED_ROWS]
        marks = {note: str(i) for i, note in enumerate(dict.fromkeys(filter(None, notes)), 1)}
        if marks:
            shown = shown.assign(Note=[marks.get(note, "") for note in notes])
        table = {"name": name, "caption": caption, "frame": frame, "shown": shown, "notes": list(marks)}
        self.blocks.append({"kind": "table", "folded": folded, **table})

    def figure(self, name: str, caption: str, draw: Callable[[], "Figure"]) -> None:
        """`draw` is called when the report is written, with the report's style in force."""
        self.blocks.append({"kind": "figure", "name": name, "caption": caption, "draw": draw})

    def attach(self, name: str, suffix: str, content: bytes) -> str:
        """Save a file beside the page, and give its name."""
        name = f"{_plain(name)}{suffix}"
        self.files[name] = content
        return name

    def subsection(self, title: str, *, folded: bool = False) -> "Section":
        section = Section(title, folded)
        self.blocks.append({"kind": "section", "section": section})
        return section


@dataclass
class Report:
    """All text is plain, and is escaped for each format. Names of tables and figures become file names."""

    title: str
    subtitle: str = ""
    simulated: bool = False
    sections: list[Section] = field(default_factory=list)
    data: dict[str, pd.DataFrame] = field(default_factory=dict)  # CSV files beside index.html, by stem.
    drawings: dict[str, Callable[[], "Figure"]] = field(default_factory=dict)  # By stem, once written.

    def section(self, title: str) -> Section:
        self.sections.append(Section(title))
        return self.sections[-1]

    def figure(self, name: str) -> "Figure":
        """A figure of the written report, by the stem of its PDF."""
        if name not in self.drawings:
            raise PointjuryError(f"The report has no figure '{name}'. It has: {', '.join(self.drawings)}.")
        return styled_figure(self.drawings[name], simulated=self.simulated)

    def write(self, folder: str | PathLike[str], *, progress: bool = False) -> Path:
        """Write index.html, figures/ and tables/ in place of an earlier report, and give the page's path."""
        draws = [draw for section in self.sections for draw in _draws_in(section)]
        job = partial(draw_figure, simulated=self.simulated)
        with parallel_map(job, draws, fork=len(draws) >= _FEWEST_TO_FORK) as figures:
            files = _Files(self)
            with progress_bar("Drawing" if progress else "", len(draws)) as advance:
                for index, drawn in enumerate(figures):
                    files.add_drawn(index, drawn)
                    advance()
        self.drawings = {
            Path(block["stem"]).name: draw for block, draw in zip(files.figures, draws, strict=True)
        }
        place = report_folder(Path(folder), simulated=self.simulated)
        replace_report(place, files.with_page())
        return place / PAGE


def _plain(name: str) -> str:
    """A name that is safe in a URL, in \\includegraphics and on every file system."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", letters)[:70].strip("-") or "unnamed"


def _draws_in(section: Section) -> Iterator[Callable[[], "Figure"]]:
    for block in section.blocks:
        if block["kind"] == "section":
            yield from _draws_in(block["section"])
        elif block["kind"] == "figure":
            yield block["draw"]


class _Files:
    """Everything that a report becomes, by path within its folder."""

    def __init__(self, report: Report) -> None:
        self.report, self.simulated = report, report.simulated
        self.files: dict[str, bytes] = {}
        self.taken: set[str] = set()
        self.counts = {"table": 0, "figure": 0}
        self.figures: list[dict[str, Any]] = []  # Their blocks, in order, which `add_drawn` completes.
        for name, frame in report.data.items():
            self._csv(f"{name}.csv", frame)
        self.sections = [self._section(section) for section in report.sections]

    def add_drawn(self, index: int, drawn: Drawn) -> None:
        block = self.figures[index]
        self.files[f"{block['stem']}.pdf"] = drawn.pdf
        block.update(svg=base64.b64encode(drawn.svg).decode(), inches=drawn.inches)
        block["glyphs_missing"] = drawn.glyphs_missing

    def with_page(self) -> dict[str, bytes]:
        pages = jinja2.Environment(
            loader=jinja2.PackageLoader("pointjury", "templates/report"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        page = pages.get_template("report.html").render(
            report=self.report, sections=self.sections, stamp=SIMULATED
        )
        return self.files | {PAGE: page.encode()}

    def _section(self, section: Section) -> dict[str, Any]:
        anchor = self._unique("", section.title)
        self.files |= section.files
        makers: dict[str, Callable[..., dict[str, Any]]] = {
            "table": self._table,
            "figure": self._figure,
            "section": self._section,
        }
        blocks = []
        for block in section.blocks:
            details = {key: value for key, value in block.items() if key != "kind"}
            blocks.append(makers.get(block["kind"], dict)(**details))
            blocks[-1]["kind"] = block["kind"]
        return {"title": section.title, "anchor": anchor, "folded": section.folded, "blocks": blocks}

    def _table(
        self,
        name: str,
        caption: str,
        frame: pd.DataFrame,
        shown: pd.DataFrame,
        notes: list[str],
        folded: bool,
    ) -> dict[str, Any]:
        stem = self._unique("tables/", name)
        header = [str(title) for title in shown.columns]
        rows = [[cells.cell(value) for value in row] for row in shown.to_numpy(object)]
        filled = [
            i for i in range(len(header)) if not rows or any(row[i] not in ("", cells.BLANK) for row in rows)
        ]
        header, rows = [header[i] for i in filled], [[row[i] for i in filled] for row in rows]
        numeric = [cells.is_numeric({row[i] for row in rows}) for i in range(len(header))]
        stamped = f"{SIMULATED}. {caption}" if self.simulated else caption
        if len(rows) == PRINTED_ROWS:
            stamped += f" These are the first {PRINTED_ROWS:,} rows."
        self._csv(f"{stem}.csv", frame)
        self.files[f"{stem}.tex"] = latex_table(
            Path(stem).name, stamped, header, rows, numeric, notes
        ).encode()
        return {
            **self._captioned("table", stem, caption),
            "header": header,
            "rows": rows[:_ROWS_ON_PAGE],
            "more": len(rows) > _ROWS_ON_PAGE,
            "numeric": numeric,
            "notes": notes,
            "folded": folded,
        }

    def _figure(self, name: str, caption: str, draw: Callable[[], "Figure"]) -> dict[str, Any]:
        self.figures.append(self._captioned("figure", self._unique("figures/", name), caption))
        return self.figures[-1]

    def _captioned(self, kind: str, stem: str, caption: str) -> dict[str, Any]:
        self.counts[kind] += 1
        return {"number": self.counts[kind], "stem": stem, "caption": caption}

    def _csv(self, path: str, frame: pd.DataFrame) -> None:
        self.files[path] = csv_text(frame.assign(simulated=True) if self.simulated else frame).encode()

    def _unique(self, folder: str, name: str) -> str:
        stem = unique = folder + _plain(name)
        copy = 1
        while unique in self.taken:
            copy += 1
            unique = f"{stem}-{copy}"
        self.taken.add(unique)
        return unique
