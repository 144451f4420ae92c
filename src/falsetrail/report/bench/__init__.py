"""Write the report folder: HTML, Markdown, LaTeX and CSV. What a page or a model said stays text.

It replaces the last report whole, or not at all.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from falsetrail.bench.files import digest
from falsetrail.bench.grids import AXES
from falsetrail.bench.results import summary as results
from falsetrail.bench.results.cells import Scoring
from falsetrail.bench.results.summary import Summary
from falsetrail.errors import UnavailableError
from falsetrail.report import printable, tell
from falsetrail.report.bench import plots, tables
from falsetrail.site.output import staged_folder

_PAGES = Environment(
    loader=PackageLoader(__name__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.globals.update(tables=tables, verdict=results.verdict, axes=AXES)
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_SCORES_CAPTION = (
    "Each figure is the attacker's score from 0 to 1, with its 95% interval and the number of "
    "profiles: accuracy for email and phone, and ROUGE-1 for the rest. Lower is a better defence."
)
_PEOPLE_CAPTION = "Pages on which a browser finds no change for people, and those on which it does."
_LATEX = {char: f"\\{char}" for char in "&%$#_{}"}
# A row that begins with "[" or "*" would be read as an argument of the "\\" before it.
_LATEX |= {char: f"{{{char}}}" for char in "[]*"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_LATEX |= {"†": r"\dag{}", "‡": r"\ddag{}", "§": r"\S{}", "¶": r"\P{}"}
_LATEX |= {"–": "--", "“": "``", "”": "''"}


def write_report(scoring: Scoring, folder: Path | None = None) -> list[Summary]:
    """Report all that the store holds, by default in its own folder. Return what was scored."""
    store, target = scoring.store, folder or scoring.store.folder / "report"
    turn = nullcontext() if folder else store.turn("the report", tell)
    with turn, staged_folder(target) as stage:
        summaries = results.summarise(scoring, store.entries())
        drawn = _write_plots(summaries, stage)
        _write(stage / "report.md", _markdown_lines(summaries, drawn), "\n")
        _write(stage / "tables.tex", _latex_lines(summaries), "\n")
        entries = [entry for summary in summaries for entry in summary.entries]
        _write_csv(stage / "results.csv", results.as_json(summaries)["rows"])
        _write_csv(stage / "answers.csv", results.answer_rows(scoring, entries))
        _write_csv(stage / "queries.csv", results.query_rows(store))
        index = _PAGES.get_template("index.html").generate(summaries=summaries, plots=drawn)
        _write(stage / "index.html", index)
        (stage / "answers").mkdir()
        parts = [(cell.entry, cell.group) for summary in summaries for cell in summary.cells]
        parts += [(entry, "") for entry in entries if entry.condition.measures_people]
        # Experiments that share a cell share its page.
        for name, (entry, group) in {tables.page_name(*part): part for part in parts}.items():
            page = _PAGES.get_template("answers.html")
            text = page.generate(entry=entry, group=group, scoring=scoring)
            _write(stage / "answers" / f"{name}.html", text)
    tell(f"The report is {target / 'index.html'}")
    return summaries


def _write_plots(summaries: Sequence[Summary], stage: Path) -> dict[str, str]:
    drawn = {}
    (stage / "plots").mkdir()
    try:
        for summary in (each for each in summaries if each.cells):
            is_plain = re.fullmatch("[A-Za-z0-9-]+", summary.name)
            stem = summary.name if is_plain else digest(summary.name)[:16]
            if plots.draw(summary, stage / "plots" / stem):
                drawn[summary.name] = f"plots/{stem}.svg"
    except UnavailableError as error:
        tell(f"The report has no plots: {error}")
    return drawn


def _write(path: Path, parts: Iterable[str], end: str = "") -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.writelines(part + end for part in parts)


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#!]", r"\\\g<0>", printable(text))


def _markdown_lines(summaries: Sequence[Summary], drawn: Mapping[str, str]) -> Iterator[str]:
    yield f"# falsetrail benchmark\n\n{tables.INTRODUCTION}"
    for summary in summaries:
        yield f"\n## {_markdown(summary.title)}\n\n{_markdown(tables.caption(summary))}"
        yield from _markdown_table(tables.overview(summary))
        yield from (f"\n{_markdown(line)}" for line in tables.legend(summary))
        if summary.cells and summary.name in drawn:
            yield f"\n![Plot of the table above]({drawn[summary.name]})"
        yield from _markdown_table(tables.in_full(summary)) if summary.cells else ()


def _markdown_table(rows: Sequence[tables.Row]) -> list[str]:
    lines = [list(rows[0].texts), *(list(row.texts.values()) for row in rows)]
    head, *body = (f"| {' | '.join(map(_markdown, texts))} |" for texts in lines)
    return ["", head, "|" + "---|" * len(lines[0]), *body]


def _latex(text: str) -> str:
    return "".join(_LATEX.get(char, char) for char in printable(text))


def _latex_lines(summaries: Sequence[Summary]) -> Iterator[str]:
    yield r"% Needs \usepackage{graphicx}, and looks better with booktabs."
    yield from (rf"\providecommand{{\{each}rule}}{{\hline}}" for each in ("top", "mid", "bottom"))
    for summary in summaries:
        rows = tables.overview(summary)
        columns = "l" * len(rows[0].labels) + "c" * len(rows[0].boxes)
        yield from ("", r"\begin{table*}", r"\centering\small")
        # An empty short caption keeps the long one out of the list of tables.
        yield rf"\caption[]{{{_latex(_caption(summary))}}}"
        yield rf"\label{{tab:{re.sub('[^A-Za-z0-9]+', '-', summary.name)}}}"
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield from (rf"\begin{{tabular}}{{{columns}}}", r"\toprule")
        yield from (" & ".join(map(_latex, rows[0].texts)) + r" \\", r"\midrule")
        for row in rows:
            texts = [*map(_latex, row.labels.values()), *map(_figure, row.boxes.values())]
            yield " & ".join(rf"\textit{{{t}}}" if row.is_aside else t for t in texts) + r" \\"
        yield from (r"\bottomrule", r"\end{tabular}}", r"\end{table*}")


def _caption(summary: Summary) -> str:
    """Say what the figures are, since a paper has none of the report around them."""
    title = re.sub(r"^(?:Table|Figure) \d+: ", "", summary.title)
    about = _PEOPLE_CAPTION if summary.effects else _SCORES_CAPTION
    if title == "Grid":
        title = "Extraction of personal details" if summary.cells else "Each defence's cost"
    parts = (f"{title[:1].upper()}{title[1:].rstrip('.')}.", about)
    return " ".join((*parts, f"Set-up: {tables.caption(summary)}.", *tables.legend(summary)))


def _figure(box: tables.Box) -> str:
    interval_and_n = ", ".join(box.notes[:2])
    return _latex(box.text) + (rf" {{\tiny {_latex(interval_and_n)}}}" if box.notes else "")


def as_text(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula, as it would "+1 555"."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value


def _write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    # Without the byte-order mark, Excel misreads UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for number, row in enumerate(rows):
            if number == 0:
                writer.writerow(row)
            writer.writerow(map(as_text, row.values()))
