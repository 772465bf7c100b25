"""The PDF of each figure, which Typst makes from the page's SVG ten times as fast as Matplotlib draws it.

Typst runs in a process of its own. It leaves threads behind, and would hang in any later fork of its caller.
"""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import typst

_DOCUMENT = """
#set document(description: sys.inputs.subject, date: none)
#set page(width: auto, height: auto, margin: 0pt)
#image(sys.inputs.svg)
"""


def svgs_to_pdfs(svgs: list[bytes], fonts: list[str], subject: str) -> list[bytes]:
    """Vector PDFs that embed what they use of the font files. The same arguments give the same bytes."""
    with TemporaryDirectory() as folder:
        for font in fonts:  # Typst takes only whole folders, and would fall back on any font in them.
            shutil.copyfile(font, Path(folder, Path(font).name))
        paths = [Path(folder, f"{number}.svg") for number in range(len(svgs))]
        for path, svg in zip(paths, svgs, strict=True):
            path.write_bytes(svg)
        done = subprocess.run([sys.executable, "-P", __file__, folder, subject], capture_output=True)
        if done.returncode:
            raise RuntimeError(f"Typst could not make the PDFs.\n{done.stderr.decode(errors='replace')}")
        return [path.with_suffix(".pdf").read_bytes() for path in paths]


def _convert_folder(folder: str, subject: str) -> None:
    fonts = typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=[folder])
    document = Path(folder, "figure.typ")
    document.write_text(_DOCUMENT, encoding="utf-8")

    def convert(svg: Path) -> None:
        typst.compile(
            document,
            output=svg.with_suffix(".pdf"),
            font_paths=fonts,
            sys_inputs={"svg": svg.name, "subject": subject},
            pdf_standards="1.4",  # Older pdfLaTeX warns of any later version.
            pdf_tags=False,
        )

    with ThreadPoolExecutor() as pool:
        list(pool.map(convert, Path(folder).glob("*.svg")))


if __name__ == "__main__":
    _convert_folder(*sys.argv[1:])
