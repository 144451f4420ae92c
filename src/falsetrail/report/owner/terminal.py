"""One screen for a non-expert: what leaks, to whom, from which line, and what to do next.

All text goes through `Text`, so nothing from a page is ever read as markup.
"""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from falsetrail.details import CONTACT_CATEGORIES, Category, Details
from falsetrail.formats.opening import all_formats, format_named_by
from falsetrail.owner.results import (
    AuditedDocument,
    AuditResult,
    Conclusion,
    Exposure,
    ProtectResult,
    Verdict,
    VerifiedDocument,
    VerifyResult,
)
from falsetrail.report.owner import wording
from falsetrail.report.text import printable

_STYLES: Mapping[Verdict, str] = {
    "exposed": "bold red",
    "decoy": "green",
    "absent": "green",
    "unknown": "yellow",
}
#: Beyond this many files, each gets one line; --json and --report have the rest.
_MOST_IN_FULL = 3
_MOST_LINES = 30
_MOST_VALUES = 4
#: One reader a line, which leaves an address room to stay whole in 80 columns.
_READER_WIDTH = 10


class Screen:
    def __init__(self) -> None:
        self.console = Console(highlight=False)

    def line(self, text: str = "", style: str = "", indent: int = 0) -> None:
        self.console.print(Text(" " * indent + printable(text), style), soft_wrap=True)

    def audit(self, result: AuditResult, targets: Sequence[str]) -> None:
        documents = result.documents
        if len(documents) <= _MOST_IN_FULL:
            for document in documents:
                self._audited(document, result.model)
        else:
            self._some(map(_audited_line, (each for each in documents if each.details)))
            self.line(f"{wording.count(len(documents), 'file')} read. Name one to see it in full.")
        said = (
            " ".join(filter(None, (f"{f.file}:", f.value, f.text, f.remedy)))
            for f in result.findings
        )
        self._some(said, "yellow")
        exposure = [each for document in documents for each in document.exposure]
        self._some(wording.unknown_reasons(exposure), "yellow")
        verdict, headline = wording.audit_verdict(result)
        self.line(headline, _STYLES[verdict])
        if result.leaks:
            self.line(f"Next: {_next_step(targets[0])}")
        elif readers := wording.readers_with(exposure, "exposed"):
            self.line(f"Still getting a true contact detail: {', '.join(readers)}.")

    def protect(self, result: ProtectResult) -> None:
        changed = [document for document in result.documents if document.details]
        if len(changed) <= _MOST_IN_FULL:
            for document in changed:
                self.line(document.path, "bold")
                self._details(document.details, document.decoys)
        else:
            self._some(f"{each.path}: {_contacts(each.details)}" for each in changed)
        if changed:
            self.line("Wrong or missing? Give the true value with --detail CATEGORY=VALUE.", "dim")
        elif result.documents:
            which = result.documents[0].path if len(result.documents) == 1 else "These files"
            self.line(f"{which}: {wording.NO_DETAILS}. Copied unchanged.")
        self._some(result.notices, "yellow")
        for left in (left for document in changed for left in document.left):
            where = f"{left.file}, line {left.line}" if left.line else left.file
            self.line(f"Not cleared: {where}: {left.value} is left in {left.place}.", "bold red")
        unverified = "" if result.verification or not changed else " It was not verified."
        self.line(f"Wrote {result.output}.{unverified}")
        if result.verification and changed:
            self.line()
            self.verify(result.verification)

    def verify(self, result: VerifyResult) -> None:
        documents = [document for document in result.documents if document.after.exposure]
        if len(documents) <= _MOST_IN_FULL:
            for document in documents:
                self._verified(document, result.model)
        else:
            cached = sum(document.cached for document in documents)
            earlier = f", {cached:,} unchanged since the last run" if cached else ""
            self.line(f"{wording.count(len(documents), 'file')} compared{earlier}.")
        exposure = [each for document in documents for each in document.after.exposure]
        notices = dict.fromkeys(notice for each in result.documents for notice in each.notices)
        self._some([*notices, *wording.unknown_reasons(exposure)], "yellow")
        if through := wording.still_through(documents):
            self.line(through)
        failures = (f"{each.path}: {line}" for each in result.documents for line in each.failures)
        self._some(failures, "red")
        verdict, headline = wording.verify_verdict(result)
        self.line(headline, _STYLES[verdict])

    def _some(self, lines: Iterable[str], style: str = "") -> None:
        every = list(lines)
        for text in every[:_MOST_LINES]:
            self.line(text, style)
        if len(every) > _MOST_LINES:
            self.line(f"... and {len(every) - _MOST_LINES:,} more; --json lists them all.", style)

    def _details(self, details: Details, decoys: Details) -> None:
        for category, values in details.items():
            decoy = f"  (decoy: {decoys[category][0]})" if category in decoys else ""
            self.line(f"{category}: {_listed(values)}{decoy}", indent=2)

    def _audited(self, document: AuditedDocument, model: str | None) -> None:
        if not document.details:
            self.line(f"{document.path}: {wording.NO_DETAILS}.")
            return
        self.line(document.path, "bold")
        for category, values in document.details.items():
            placed = [_with_lines(value, document.lines.get(value, [])) for value in values]
            self.line(f"{category}: {_listed(placed)}", indent=2)
        tiers = list(dict.fromkeys(each.tier for each in document.exposure))
        table = _table("Who gets it", *(wording.TIER_NAMES[tier] for tier in tiers))
        for category in document.details:
            cells = (wording.summary(document.exposure, tier, category) for tier in tiers)
            table.add_row(category, *(Text(words, _STYLES[verdict]) for verdict, words in cells))
        self._print(table)
        answers = [
            each for each in document.reading.conclusions if each.category in document.details
        ]
        self._answers(model, {"answered": answers})

    def _verified(self, document: VerifiedDocument, model: str | None) -> None:
        self.line(f"{document.path}: what each reader gets, before and after", "bold")
        categories = [each for each in document.details if each in CONTACT_CATEGORIES]
        table = _table("Reader", *categories)
        before, after = _verdicts(document.before.exposure), _verdicts(document.after.exposure)
        for tier, exposure in groupby(document.after.exposure, lambda each: each.tier):
            table.add_row(Text(wording.TIER_NAMES[tier], "bold"))
            for reader in dict.fromkeys(each.reader for each in exposure):
                cells = (_change(before[reader, each], after[reader, each]) for each in categories)
                table.add_row(Text(f"  {reader}"), *cells)
        if categories:
            self._print(table)
        self._answers(
            model, {"before": document.before.conclusions, "after": document.after.conclusions}
        )

    def _answers(self, model: str | None, columns: Mapping[str, Sequence[Conclusion]]) -> None:
        """A row for each answer; readers that led to the same answers share one."""
        if not model or not all(columns.values()):
            return
        rows: dict[tuple[Category, tuple[tuple[str, Verdict], ...]], list[str]] = {}
        for row in zip(*columns.values(), strict=False):
            key = (row[0].category, tuple((each.answer, each.verdict) for each in row))
            rows.setdefault(key, []).append(row[0].reader)
        self.line(f"What the language model {model} concluded", "bold")
        table = _table("Asked for", "From", *(title.capitalize() for title in columns))
        table.columns[1].max_width = _READER_WIDTH
        for (category, answers), readers in rows.items():
            table.add_row(category, ", ".join(readers), *(_answer(*answer) for answer in answers))
        self._print(table)

    def _print(self, table: Table) -> None:
        self.console.print("", table, "")


def _table(*titles: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for title in titles:
        table.add_column(title, overflow="fold")
    return table


def _verdicts(exposure: Iterable[Exposure]) -> dict[tuple[str, Category], Verdict]:
    return {(each.reader, each.category): each.verdict for each in exposure}


def _change(old: Verdict, new: Verdict) -> Text:
    before = "still " if old == new else f"{old} > "
    return Text.assemble((before, "dim"), (new, _STYLES[new]))


def _answer(text: str, verdict: Verdict) -> Text:
    label = {"exposed": "true", "decoy": "decoy", "absent": "other", "unknown": "unknown"}[verdict]
    shown = printable(text)[:80]
    return Text(f"{shown} ({label})" if shown or verdict == "unknown" else "none", _STYLES[verdict])


def _listed(values: Sequence[str]) -> str:
    more = f"; and {len(values) - _MOST_VALUES} more" if len(values) > _MOST_VALUES else ""
    return "; ".join(values[:_MOST_VALUES]) + more


def _with_lines(value: str, lines: Sequence[int]) -> str:
    numbers = ", ".join(map(str, lines[:5])) + (", ..." if len(lines) > 5 else "")
    return f"{value} (line{'s' if len(lines) > 1 else ''} {numbers})" if lines else value


def _contacts(details: Details) -> str:
    return _listed([value for each in CONTACT_CATEGORIES for value in details.get(each, ())])


def _audited_line(document: AuditedDocument) -> str:
    leaking = dict.fromkeys(each.category for each in document.scraped("exposed"))
    values = [
        _with_lines(value, document.lines.get(value, []))
        for category in leaking
        for value in document.details[category]
    ]
    return f"{document.path}: " + (f"leaks {_listed(values)}" if values else "no contact leak seen")


def _next_step(target: str) -> str:
    if "://" in target:
        return "run falsetrail protect on the site's folder, and deploy the result."
    kind = all_formats().get(format_named_by(target) or "")
    if kind and kind.refusal:
        return "build the site, and run falsetrail protect on the built folder."
    level = " --level reveal" if kind and kind.limit("invisible") else ""
    output = "../protected" if target.rstrip("/\\") == "." else "protected"
    return f"falsetrail protect {shlex.quote(target)} -o {output}{level}"
