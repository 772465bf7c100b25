"""A report as sections of sentences, tables and figures, and the files that it becomes."""

import base64
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, count
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from pointjury.errors import PointjuryError
from pointjury.parallel import parallel_map
from pointjury.progress import progress_bar
from pointjury.report import cells
from pointjury.report.folder import PAGE, replace_report, report_folder
from pointjury.report.latex import latex_table
from pointjury.report.pdf import svgs_to_pdfs
from pointjury.report.style import SIMULATED, draw_figure, font_files, styled_figure
from pointjury.tables import csv_text

PRINTED_ROWS = 1000  # In LaTeX, which is some 25 pages. The CSV holds them all.

_ROWS_ON_PAGE = 400  # More would slow the page down.
_FEWEST_TO_FORK = 4  # Figures.


T = TypeVar("T")
Block = dict[str, Any]


@dataclass
class Section:
    """Each block has a `kind`, by which the page's template sets it."""

    blocks: list[Block] = field(default_factory=list)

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
        shown: pd.DataFrame | dict[str, Any] | None = None,
        *,
        folded: bool = False,
        notes: Iterable[str] = (),
    ) -> None:
        """`frame` is the CSV, at full precision. `shown`, if given, is what the page and LaTeX print.

        `notes` has a text for each row, mostly "". They are numbered and printed below the table. One that
        all rows share ends the caption.
        """
        shown = pd.DataFrame(frame if shown is None else shown)[:PRINTED_ROWS]
        notes = list(notes)[:PRINTED_ROWS]
        marks = {note: str(i) for i, note in enumerate(dict.fromkeys(filter(None, notes)), 1)}
        if len(set(notes)) == len(marks) == 1:
            caption, marks = f"{caption} {notes[0]}", {}
        if marks:
            shown = shown.assign(Note=[marks.get(note, "") for note in notes])
        table = {"name": name, "caption": caption, "frame": frame, "shown": shown, "notes": list(marks)}
        self.blocks.append({"kind": "table", "folded": folded, **table})

    def figure(self, name: str, caption: str, draw: Callable[[], Figure]) -> None:
        """`draw` is called when the report is written, with the report's style in force."""
        self.blocks.append({"kind": "figure", "name": name, "caption": caption, "draw": draw})

    def attach(self, name: str, suffix: str, content: bytes) -> str:
        """Save a file beside the page, and give its name."""
        name = f"{_plain(name)}{suffix}"
        self.blocks.append({"kind": "file", "path": name, "content": content})
        return name

    def subsection(self, title: str, *, folded: bool = False) -> "Section":
        section = Section()
        self.blocks.append({"kind": "section", "name": title, "folded": folded, "blocks": section.blocks})
        return section


@dataclass
class Report:
    """All text is plain, and is escaped for each format. Names of tables and figures become file names."""

    title: str
    subtitle: str = ""
    simulated: bool = False
    body: Section = field(default_factory=Section)
    data: dict[str, pd.DataFrame] = field(default_factory=dict)  # CSV files beside index.html, by stem.
    drawings: dict[str, Callable[[], Figure]] = field(default_factory=dict)  # By stem, once written.

    def section(self, title: str) -> Section:
        return self.body.subsection(title)

    def blocks(self, kind: str) -> list[Block]:
        """All of one kind, in the order of the page."""
        return [block for block in _walk(self.body.blocks) if block["kind"] == kind]

    def figure(self, name: str) -> Figure:
        """A figure of the written report, by the stem of its PDF."""
        if name not in self.drawings:
            raise PointjuryError(f"The report has no figure '{name}'. It has: {', '.join(self.drawings)}.")
        return styled_figure(self.drawings[name], simulated=self.simulated)

    def write(self, folder: str | PathLike[str], *, progress: bool = False) -> Path:
        """Write index.html, figures/ and tables/ in place of an earlier report, and give the page's path."""
        figures = _numbered(self.blocks("figure"), "figures/")
        self.drawings = {Path(block["stem"]).name: block["draw"] for block in figures}
        draws, job = list(self.drawings.values()), partial(draw_figure, simulated=self.simulated)
        with parallel_map(job, draws, fork=len(draws) >= _FEWEST_TO_FORK) as results:
            files = self._tables()  # While the figures are drawn.
            with progress_bar("Drawing" if progress else "", len(draws)) as advance:
                for block, drawn in zip(figures, results, strict=True):
                    block.update(drawn._asdict(), base64=base64.b64encode(drawn.svg).decode())
                    advance()
        svgs, subject = [block["svg"] for block in figures], SIMULATED if self.simulated else ""
        with ThreadPoolExecutor(1) as pool:
            converting = pool.submit(svgs_to_pdfs, svgs, font_files(), subject)
            files[PAGE], pdfs = self._page(), converting.result()
        files |= {f"{block['stem']}.pdf": pdf for block, pdf in zip(figures, pdfs, strict=True)}
        files |= {block["path"]: block["content"] for block in self.blocks("file")}
        place = report_folder(Path(folder), simulated=self.simulated)
        replace_report(place, files)
        return place / PAGE

    def _tables(self) -> dict[str, bytes]:
        """The CSV and LaTeX files by path. Each table's block gains what the page prints."""
        frames, files = dict(self.data), {}
        for block in _numbered(self.blocks("table"), "tables/"):
            header, rows, numeric = cells.printed_table(block["shown"])
            caption = f"{SIMULATED}. {block['caption']}" if self.simulated else block["caption"]
            if len(rows) == PRINTED_ROWS:
                caption += f" These are the first {PRINTED_ROWS:,} rows."
            latex = latex_table(Path(block["stem"]).name, caption, header, rows, numeric, block["notes"])
            frames[block["stem"]], files[f"{block['stem']}.tex"] = block["frame"], latex.encode()
            block.update(header=header, rows=rows[:_ROWS_ON_PAGE], numeric=numeric)
            block["more"] = len(rows) > _ROWS_ON_PAGE
        for stem, frame in frames.items():
            files[f"{stem}.csv"] = csv_text(
                frame.assign(simulated=True) if self.simulated else frame
            ).encode()
        return files

    def _page(self) -> bytes:
        _numbered(self.blocks("section"), "")
        pages = jinja2.Environment(
            loader=jinja2.PackageLoader("pointjury", "templates/report"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        return pages.get_template("report.html").render(report=self, stamp=SIMULATED).encode()


def batches(items: list[T], size: int) -> list[list[T]]:
    """For what is too much for one figure or table."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def _walk(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        yield from _walk(block.get("blocks", []))


def _numbered(blocks: list[Block], folder: str) -> list[Block]:
    """Give each block its `number`, and a `stem` of its own in `folder`."""
    taken = set()
    for number, block in enumerate(blocks, 1):
        name = folder + _plain(block["name"])
        stems = chain([name], (f"{name}-{copy}" for copy in count(2)))
        block.update(number=number, stem=next(stem for stem in stems if stem not in taken))
        taken.add(block["stem"])
    return blocks


def _plain(name: str) -> str:
    """A name that is safe in a URL, in \\includegraphics and on every file system."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", letters)[:70].strip("-") or "unnamed"
