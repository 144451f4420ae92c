"""The tables as LaTeX, to `\\input` into a paper that loads booktabs and graphicx."""

from collections.abc import Iterator, Sequence

from falsetrail.bench.results.summary import Summary
from falsetrail.report.bench import tables
from falsetrail.report.text import printable

_ESCAPES = str.maketrans(
    {
        **{char: f"\\{char}" for char in "&%$#_{}"},
        # A row that begins with "[" or "*" would be read as an argument of the "\\" before it.
        **{char: f"{{{char}}}" for char in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
        "§": r"\S{}",
        "–": "--",
    }
)


def escape(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def lines(summaries: Sequence[Summary]) -> Iterator[str]:
    yield r"% Needs \usepackage{booktabs,graphicx}."
    for summary in summaries:
        table = tables.overview(summary)
        caption = f"{summary.title} ({tables.caption(summary)}). " + " ".join(
            tables.legend(summary)
        )
        columns = "l" * len(table.label_headings) + "c" * len(table.columns)
        yield from ("", r"\begin{table*}", r"\centering\small", rf"\caption{{{escape(caption)}}}")
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield from (rf"\begin{{tabular}}{{{columns}}}", r"\toprule")
        yield from (_line([escape(heading) for heading in table.headings]), r"\midrule")
        for row in table.rows:
            texts = [*map(escape, row.labels), *map(_figure, row.boxes)]
            yield _line([rf"\textit{{{text}}}" for text in texts] if row.from_paper else texts)
        yield from (r"\bottomrule", r"\end{tabular}}", r"\end{table*}")


def _figure(box: tables.Box) -> str:
    interval_and_n = ", ".join(box.notes[:2])
    return escape(box.text) + (rf" {{\tiny {escape(interval_and_n)}}}" if box.notes else "")


def _line(texts: Sequence[str]) -> str:
    return " & ".join(texts) + r" \\"
