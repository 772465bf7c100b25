"""Tables as LaTeX that needs only booktabs, and in which any name stays text."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_LETTERS_A_LINE = 124  # Of \footnotesize, across a page.
_LINES_A_FLOAT = 42
_PLACE = r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0"
_SYMBOLS = {
    **{c: f"\\{c}" for c in "#$%&_{}"},
    **{c: f"{{{c}}}" for c in "[]*"},  # After a row's end they would be read as its options.
    **{c: f"${c}$" for c in "<>|"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    **dict(zip("–—‘’“”−", ["{--}", "{---}", "{`}", "{'}", "{``}", "{''}", "$-$"], strict=True)),
    **{c: f"\\{name}{{}}" for c, name in zip("ßøØæÆœŒłŁ", "ss o O ae AE oe OE l L".split(), strict=True)},  # noqa: SIM905
    **{c: f"$\\{unicodedata.name(c).split()[-1].lower()}$" for c in "αβγδεθμπρστχ"},
    **{"≤": r"$\leq$", "≥": r"$\geq$", "×": r"$\times$", "±": r"$\pm$", "∞": r"$\infty$", "²": "$^2$"},
    **{
        "→": r"$\rightarrow$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "†": r"$\dagger$",
        "…": r"\dots{}",
        "·": r"$\cdot$",
    },
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


@lru_cache(1 << 14)
def escape(text: str) -> str:
    letters = (_letter(c) for c in " ".join(text.split()) if unicodedata.category(c) != "Cc")
    return re.sub(r"(?<!\{)(?<!\{-)-(?=-)", "-{}", "".join(letters))


def latex_table(
    label: str,
    caption: str,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    numeric: Sequence[bool],
    notes: Sequence[str] = (),
) -> str:
    """One float, or several with one number where the rows would not fit a page."""
    widths = _widths(header, rows, numeric)
    sides = ["r" if right else "l" for right in numeric]
    # A cell wraps by holding a small table, which needs no package and keeps the columns tight.
    head = _row(header, widths, sides, "b")[0]
    pages: list[list[str]] = [[]]
    shown: list[list[Sequence[str]]] = [[]]
    used = 0
    for row in rows:
        line, height = _row(row, widths, sides, "t")
        if used and used + height > _LINES_A_FLOAT:
            pages.append([])
            shown.append([])
            used = 0
        pages[-1].append(line)
        shown[-1].append(row)
        used += height
    wide = sum(widths) + 2 * len(widths) > _LETTERS_A_LINE // 2
    environment = "table*" if wide else "table"
    lines = [
        r"% Needs \usepackage{booktabs}. With graphicx loaded too, a table that is too wide shrinks to fit."
    ]
    for page, body in enumerate(pages):
        name = re.sub(r"[^a-zA-Z0-9]+", "-", label)
        lines += [
            rf"\begin{{{environment}}}[tp]",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\addtocounter{{table}}{{-1}}\caption[]{{{escape(caption)} (continued)}}"
            if page
            else rf"\caption{{{escape(caption)}}}\label{{tab:{name}}}",
            rf"\smallskip\sbox0{{\begin{{tabular}}{{{''.join(sides)}}}",
            *[r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}}", _PLACE],
            *_footnotes(notes, {row[-1] for row in shown[page]}),
            rf"\end{{{environment}}}",
        ]
        if page % 10 == 9 or 1 < page == len(pages) - 1:  # LaTeX holds few floats.
            lines.append(r"\clearpage")
    return "\n".join(lines) + "\n"


def _footnotes(notes: Sequence[str], marks: set[str]) -> list[str]:
    lines = [rf"{i}.~{escape(note)}\par" for i, note in enumerate(notes, 1) if str(i) in marks]
    return [r"\par\smallskip\raggedright", *lines] if lines else []


def _letter(letter: str) -> str:
    if letter in _SYMBOLS or letter.isascii():
        return _SYMBOLS.get(letter, letter)
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    # XeLaTeX and LuaLaTeX can set any letter. pdfLaTeX would stop, so it prints the letter's number.
    return rf"\ifdefined\Umathchar {letter}\else{{[U+{ord(letter):04X}]}}\fi{{}}"


def _widths(header: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[bool]) -> list[int]:
    """Letters in each column: the widest text gives way until the table fits a page."""
    widths = [
        max(1, *map(len, name.split()), *(len(row[i]) for row in rows), 1) for i, name in enumerate(header)
    ]
    texts = [i for i, right in enumerate(numeric) if not right]
    while texts and sum(widths) + 2 * len(widths) > _LETTERS_A_LINE:
        widest = max(texts, key=widths.__getitem__)
        if widths[widest] <= 20:
            break
        widths[widest] -= 1
    spare = max(0, _LETTERS_A_LINE - sum(widths) - 2 * len(widths)) // len(widths)
    return [max(width, min(len(name), width + spare)) for name, width in zip(header, widths, strict=True)]


def _row(cells: Sequence[str], widths: Sequence[int], sides: Sequence[str], align: str) -> tuple[str, int]:
    printed, height = [], 1
    for text, width, side in zip(cells, widths, sides, strict=True):
        lines = [escape(line) for line in (textwrap.wrap(text, width) if len(text) > width else [text])]
        height = max(height, len(lines))
        stack = r" \\ ".join(lines)
        wrapped = rf"\begin{{tabular}}[{align}]{{@{{}}{side}@{{}}}}{stack}\end{{tabular}}"
        printed.append(wrapped if len(lines) > 1 else stack)
    return " & ".join(printed) + r" \\", height
