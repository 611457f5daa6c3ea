"""One table as terminal text, Markdown, LaTeX and CSV. People's text stays text in each."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from tabulate import tabulate

MARK = "*"
BOUGHT = "†"
LATEX_PREAMBLE = r"""% Needs \usepackage{booktabs}. With graphicx, a wide table shrinks to fit.
% Names in Arabic script need XeLaTeX, and the Amiri font or a \textarabic of your own.
\providecommand{\resizebox}[3]{#3}
\providecommand{\textarabic}[1]{\leavevmode{\ifdefined\XeTeXversion
  \suppressfontnotfounderror=1 \font\amiri="Amiri:script=arab" at \csname f@size\endcsname pt
  \ifx\amiri\nullfont\else\amiri\fi \global\TeXXeTstate=1 \beginR #1\endR\else #1\fi}}"""

_LATEX = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    BOUGHT: r"\dag{}",
    "±": r"\ensuremath{\pm}",
    "\u2068": "",
    "\u2069": "",
    "`": r"\textasciigrave{}",
}
_ARABIC = re.compile(r"[\u0600-\u077f](?:(?:\\[_&]|[\u200c .,+-])*[\u0600-\u077f])*")
"""With the punctuation between its words, which would otherwise stand from left to right."""
WRAPPED = 22
"""In LaTeX, a longer text wraps."""


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    bounds: Sequence[float] = ()
    decimals: int = 4
    """Of the bounds."""
    mark: str = ""
    detail: str = ""
    """Shown where there is room."""
    bold: bool = False

    @property
    def interval(self) -> str:
        ends = ", ".join(f"{bound:.{self.decimals}f}" for bound in self.bounds)
        return f"[{ends}]" if ends else ""


@dataclass(frozen=True)
class Heading:
    title: str
    numeric: bool = False
    lower_is_better: bool | None = None


@dataclass(frozen=True)
class TextTable:
    headings: Sequence[Heading]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    ruled: Collection[int] = ()
    """The rows with a line above them."""
    label: str = ""

    def as_text(self, style: str = "simple", escape: Callable[[str], str] = str) -> str:
        def text(cell: Cell) -> str:
            detail = f"({escape(cell.detail)})" if cell.detail else ""
            return " ".join(filter(None, [escape(cell.mark + cell.text), cell.interval, detail]))

        arrows = {True: " (-)", False: " (+)", None: ""}
        return tabulate(
            [list(map(text, row)) for row in self.rows],
            [escape(each.title) + arrows[each.lower_is_better] for each in self.headings],
            style,
            disable_numparse=True,
            colalign=["right" if each.numeric else "left" for each in self.headings],
        )

    def as_markdown(self) -> str:
        return self.as_text("pipe", escape_markdown)

    def as_latex(self) -> str:
        arrows = {True: r" $\downarrow$", False: r" $\uparrow$", None: ""}
        head = [escape_latex(each.title) + arrows[each.lower_is_better] for each in self.headings]
        lines = [r"\toprule", " & ".join(head) + r" \\", r"\midrule"]
        for number, row in enumerate(self.rows):
            lines += [r"\midrule"] if number in self.ruled else []
            lines.append(" & ".join(map(_latex_cell, row)) + r" \\")
        columns = "".join("r" if each.numeric else "l" for each in self.headings)
        top = r"\begin{table*}[tp]\centering\footnotesize\setlength{\tabcolsep}{3pt}"
        fit = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        end = [rf"\caption{{{escape_latex(self.caption)}}}", r"\end{table*}"]
        end[0] += rf"\label{{tab:{self.label}}}" if self.label else ""
        body = [rf"\begin{{tabular}}{{{columns}}}", *lines, r"\bottomrule", r"\end{tabular}}"]
        return "\n".join([top, fit, *body, *end])

    def records(self) -> list[dict[str, str]]:
        """For CSV: unrounded, and with a column for each end of an interval."""
        records = []
        for row in self.rows:
            record = {}
            for heading, cell in zip(self.headings, row, strict=True):
                record[heading.title] = cell.text if cell.value is None else str(cell.value)
                ends = zip(("low", "high"), cell.bounds, strict=False)
                record |= {f"{heading.title} {end}": str(bound) for end, bound in ends}
            records.append(record)
        return records


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_{}\[\]<>|&~#$]|@(?!\d)|:(?=\S)|(?<=www)\.", r"\\\g<0>", text)


def escape_latex(text: str) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in text)
    escaped = re.sub("-(?=-)", "-{}", escaped)  # no dashes out of -- and ---
    return _ARABIC.sub(lambda run: rf"\textarabic{{{run[0]}}}", escaped)


def _latex_cell(cell: Cell) -> str:
    if cell.value is None:
        text = escape_latex(cell.text)
        if len(cell.text) <= WRAPPED:
            return text
        text = re.sub(r"(?<=\\_)|(?<=[/.])(?=\w)", r"\\allowbreak{}", text)
        return rf"\parbox[t]{{4cm}}{{\raggedright {text}\strut}}"
    interval = rf" {{\tiny ${cell.interval}$}}" if cell.interval else ""
    mark = {MARK: "{}^{*}", BOUGHT: r"{}^{\dagger}", "": ""}[cell.mark]
    number = escape_latex(cell.text).replace(",", "{,}")
    number = rf"\mathbf{{{number}}}" if cell.bold else number
    return f"${mark}{number}${interval}"
