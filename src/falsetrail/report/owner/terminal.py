"""One screen for a non-expert: the answer first, then the reasons, then what to do next.

All text goes through `Text`, so nothing from a page is ever read as markup.
"""

import re
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from falsetrail.catalogue import Finding
from falsetrail.report import printable
from falsetrail.report.owner import story
from falsetrail.scan import LABELS, Details, Edit, contacts_of, splice
from falsetrail.scan.hits import sight
from falsetrail.scan.known import locate_all, merge
from falsetrail.settings import FILE_NAME
from falsetrail.verification.results import AuditedDocument

#: Without --verbose: this many failures, places of each, files of an audit, and passages.
_MOST_POINTS, _MOST_PLACES, _MOST_FILES, _MOST_PASSAGES = 6, 3, 5, 10
_LABEL_WIDTH, _EXCERPT = 13, 70
_STYLES = {"good": "green", "unsure": "yellow", "bad": "red", "": ""}
_AROUND_AN_AT = re.compile(r"[\w.+-]+(?:@|%40)[\w.-]+")


class Screen:
    def __init__(
        self, *, verbose: bool = False, hide_values: bool = False, settings: Path = Path(FILE_NAME)
    ) -> None:
        self.console = Console(highlight=False)
        self._verbose, self._hides, self._settings = verbose, hide_values, settings
        self._hidden: Details = {}

    def safe(self, text: str) -> str:
        """Return one line. In a public log it lacks all that has a contact's form."""
        text = printable(text)
        if not self._hides:
            return text
        found = ({category: [value]} for category, value, *_ in sight(text))
        for details in (self._hidden, merge(*found)):
            edits = [Edit(*span, f"[{LABELS[c]}]") for c, _, span in locate_all(text, details)]
            text = splice(text, edits)
        return _AROUND_AN_AT.sub(f"[{LABELS['email']}]", text)

    def line(self, text: str = "", style: str = "", lead: str = "", *, wraps: bool = True) -> None:
        """On a terminal, a long text wraps under its own start."""
        lines = [self.safe(text)]
        if wraps and self.console.is_terminal:
            width = max(min(self.console.width, 110) - len(lead), 30)
            lines = textwrap.wrap(lines[0], width, break_long_words=False, break_on_hyphens=False)
        body = f"\n{' ' * len(lead)}".join(lines)
        self.console.print(Text.assemble((lead, "bold"), (body, style)), soft_wrap=True)

    def verdict(self, result: story.Result, steps: Iterable[story.Step] = ()) -> None:
        told = story.Story(result, result.all_findings, not self._hides, self._verbose)
        if self._hides:
            self._hidden = contacts_of(merge(*(each.details for each in result.documents)))
        tone, headline = told.headline
        self.line(headline, f"bold {_STYLES[tone]}")
        self._audited(told, [d for d in told.documents if isinstance(d, AuditedDocument)])
        failures = self._points(told.points)
        for label, text in told.facts.items():
            self.line(text, lead=_lead(label))
            if label == "Hidden" and not self._hides:
                self._some(list(map(self._place, told.passages)), _MOST_PASSAGES, _lead())
        for note in told.notes:
            self.line(note, "dim", _lead("Note"))
        for document in told.documents if self._verbose else ():
            for table in told.tables(document):
                self._table(document.path, table)
        for step in steps:
            self.line(str(step), lead=_lead("Next"), wraps=not step.command)
            # Where the step alone is the cure, there is nothing to live with.
            failures = failures if step.text else []
        for point in [each for each in failures if each.acceptance and not each.settings][:1]:
            self.line(f"to live with a finding, add it to {self._settings}:", lead=_lead("Or"))
            for text in point.acceptance[:3]:
                self.line(text, lead=_lead(), wraps=False)

    def _points(self, points: Sequence[story.Point]) -> list[story.Point]:
        """Print the points, and return the failures. Only their list may be cut short."""
        failures, indent = [each for each in points if each.first.is_failure], " " * 4
        shown = failures if self._verbose else failures[:_MOST_POINTS]
        for point in (*shown, *points[len(failures) :]):
            for text, same in point.parts.items():
                files, first = {each.file for each in same}, same[0]
                times = f" ({story.count(len(files), 'file')})" * (len(files) > 1)
                self.line(text + times, "red" * first.is_failure, "  - ")
                places = list(filter(None, dict.fromkeys(map(self._place, same))))
                self._some(places, _MOST_PLACES if first.is_failure or first.value else 1, indent)
            where = f" In {self._settings}:" * bool(point.settings)
            if point.advice:
                self.line(point.advice + where, "" if point.first.is_failure else "dim", indent)
            for text in point.settings:
                self.line(text, lead=f"{indent}  ", wraps=False)
        if more := len(failures) - len(shown):
            self.line(f"and {more:,} more failures, which --verbose lists", lead="  - ")
        if points:
            self.line()
        return failures

    def _place(self, finding: Finding) -> str:
        about = "" if self._hides and (finding.file or finding.value) else story.about(finding)
        if finding.name in ("hidden", "passage") and not self._verbose and len(about) > _EXCERPT:
            about = f"{about[:_EXCERPT].rstrip()}…"
        return ": ".join(filter(None, (story.place(finding), about)))

    def _some(self, lines: Sequence[str], most: int, lead: str) -> None:
        shown = lines if self._verbose or len(lines) == most + 1 else lines[:most]
        for text in shown:
            self.line(text, lead=lead)
        if len(lines) > len(shown):
            self.line(f"and {len(lines) - len(shown):,} more (--verbose)", "dim", lead)

    def _audited(self, told: story.Story, documents: Sequence[AuditedDocument]) -> None:
        """Print all the details of one document; of several, those that leak."""
        holding = [each for each in documents if each.details]
        found = [(d, d.details if len(holding) == 1 else d.leaking) for d in holding]
        found = [each for each in found if each[1]]
        for document, details in found if self._verbose else found[:_MOST_FILES]:
            self.line(document.path, "bold")
            for category, values in details.items():
                shown = [self._with_lines(value, document.lines.get(value, [])) for value in values]
                self.line(f"{category}: {told.listed(shown, 4)}", lead="  ")
        if not self._verbose and len(found) > _MOST_FILES:
            self.line(f"and {len(found) - _MOST_FILES:,} more (--verbose)", "dim")

    def _with_lines(self, value: str, lines: Sequence[int]) -> str:
        shown = "(hidden)" if self._hides else value
        numbers = ", ".join(map(str, lines[:5])) + (", ..." if len(lines) > 5 else "")
        return f"{shown} (line{'s' if len(lines) > 1 else ''} {numbers})" if lines else shown

    def _table(self, path: str, content: story.Table) -> None:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        for title in content.columns:
            table.add_column(title, overflow="fold")
        for row in content.rows:
            cells = (Text(printable(text), _STYLES[tone]) for tone, text in row)
            table.add_row(*cells, style="bold" if len(row) == 1 else None)
        self.line()
        self.line(f"{path}: {content.title}", "bold")
        self.console.print(table)


def _lead(label: str = "") -> str:
    return (label and f"{label}:").ljust(_LABEL_WIDTH)
