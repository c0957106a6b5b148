"""A table as Markdown, or as LaTeX that needs no package. Whatever a user wrote stays text."""

import re
import unicodedata
from collections.abc import Iterator

from inspector.export.paper_table import Cell, PaperTable

# So many characters of small type fit the 345 pt of a standard page; a column's gap takes some.
_CHARACTERS_ACROSS = 74
_GAP = 3
_WORDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
_SIGNS = {"−": "-", "±": r"\pm", "→": r"\to", "↑": r"\uparrow", "↓": r"\downarrow", "×": r"\times"}
_TEX = (
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"\\{word}{{}}" for sign, word in _WORDS.items()}
    | {sign: f"${word}$" for sign, word in _SIGNS.items()}
    | {"[": "{[}", "*": "{*}", "·": r"$\cdot$", "’": "'", "–": "--", "…": r"\dots{}", "²": "$^2$"}
    | {"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}"}
)
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def markdown(table: PaperTable) -> str:
    def cell(content: Cell) -> str:
        return f"**{content.text}**" if content.is_best else _markdown_text(content.text)

    lines = [" | ".join(map(cell, row)) for row in table.rows]
    lines.insert(1, " | ".join(["---"] + ["---:"] * (len(table.rows[0]) - 1)))
    return "".join(f"| {line} |\n" for line in lines) + f"\n{_markdown_text(table.caption)}\n"


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\|*_`<>\[\]])", r"\\\1", text)


def latex(table: PaperTable) -> str:
    """No float, so that it can go in one. What is too wide for a page goes on in blocks below."""

    def cell(content: Cell) -> str:
        return rf"\textbf{{{_tex(content.text)}}}" if content.is_best else _tex(content.text)

    blocks = list(_blocks(table.rows))
    if len(blocks) > 1:
        blocks = list(_blocks(table.rows[: table.scored_rows]))
        # Intervals are wide, so there each score has a row.
        head, *differences = table.rows[:1] + table.rows[table.scored_rows :]
        turned = [list(row) for row in zip([Cell(""), *head[1:]], *differences, strict=True)]
        if differences:
            blocks += _blocks(
                [
                    row
                    for row in turned
                    if any(content.text not in ("", "n/a") for content in row[1:])
                ],
                3,
            )
    lines = [r"\noindent\begin{minipage}{\linewidth}\centering\small"]
    for block in blocks:
        top, *body = (" & ".join(map(cell, row)) + r" \\" for row in block)
        columns = "l" + "r" * (len(block[0]) - 1)
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\hline", top, r"\hline", *body]
        lines += [r"\hline", r"\end{tabular}\par\medskip"]
    caption = rf"\raggedright\footnotesize {_tex(table.caption)}"
    return "\n".join([*lines, caption, r"\end{minipage}", ""])


def _blocks(rows: list[list[Cell]], together: int = 1) -> Iterator[list[list[Cell]]]:
    """Each has the first column, and as many groups of the others as fit."""
    widths = [max(len(cell.text) for cell in column) + _GAP for column in zip(*rows, strict=True)]
    start = 1
    for stop in range(1 + together, len(widths), together):
        if widths[0] + sum(widths[start : stop + together]) > _CHARACTERS_ACROSS:
            yield [row[:1] + row[start:stop] for row in rows]
            start = stop
    yield [row[:1] + row[start:] for row in rows]


def _tex(text: str) -> str:
    return "".join(map(_tex_letter, unicodedata.normalize("NFC", text)))


def _tex_letter(letter: str) -> str:
    if letter in _TEX or letter.isascii():
        return _TEX.get(letter, letter if letter.isprintable() else " ")
    if letter in _GREEK:
        name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
        return f"$\\{name.capitalize() if letter.isupper() else name.lower()}$"
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    # The standard fonts lack it.
    return f"{{[}}U+{ord(letter):04X}]"
