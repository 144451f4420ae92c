"""The tables as Markdown."""

import re
from collections.abc import Iterator, Mapping, Sequence

from falsetrail.bench.results.summary import Summary
from falsetrail.report.bench import tables
from falsetrail.report.bench.tables import Table
from falsetrail.report.text import printable


def escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#!]", r"\\\g<0>", printable(text))


def lines(summaries: Sequence[Summary], plots: Mapping[str, str]) -> Iterator[str]:
    yield from ("# falsetrail benchmark", "", tables.INTRODUCTION)
    for summary in summaries:
        yield from ("", f"## {escape(summary.title)}", "", escape(tables.caption(summary)), "")
        yield from _table(tables.overview(summary))
        for line in tables.legend(summary):
            yield from ("", escape(line))
        if summary.cells:
            if summary.name in plots:
                yield from ("", f"![Plot of the table above]({plots[summary.name]})")
            yield ""
            yield from _table(tables.in_full(summary))


def _table(table: Table) -> Iterator[str]:
    yield _line(table.headings)
    yield "|" + "---|" * len(table.headings)
    for row in table.rows:
        yield _line([*row.labels, *(box.text for box in row.boxes)])


def _line(texts: Sequence[str]) -> str:
    return f"| {' | '.join(map(escape, texts))} |"
