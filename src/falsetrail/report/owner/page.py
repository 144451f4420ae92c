"""The report as one self-contained web page."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from pathlib import Path

from markupsafe import Markup, escape

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.errors import FalsetrailError
from falsetrail.reading import SCRAPER_TIERS
from falsetrail.report.owner import story
from falsetrail.scan import Details, contacts_of
from falsetrail.scan.known import locate_all
from falsetrail.site.files import REPORT_MARK, is_report
from falsetrail.site.output import write_atomically
from falsetrail.verification.results import AuditedDocument, VerifiedDocument, decide

#: Of a longer text, the report shows the start and the passages around each value.
_WHOLE_TEXT, _AROUND, _MOST_PASSAGES = 4000, 120, 20


@dataclass
class File:
    document: story.Checked
    anchor: str
    #: Without the notes.
    findings: list[Finding] = field(default_factory=list)

    @property
    def tone(self) -> story.Tone:
        is_unknown = isinstance(self.document, AuditedDocument) and self.document.scraped("unknown")
        tone = story.HEADLINES[decide(self.findings)][0]
        return "unsure" if is_unknown and tone == "good" else tone

    @property
    def values(self) -> dict[str, bool]:
        """Each contact, and whether scrapers get it here. A finding alone may know of one."""
        # A limit that names no value gives away all that the readers got.
        is_open = any((each.weight, each.value) == ("limit", "") for each in self.findings)
        exposure = list(story.readings(self.document).values())[-1].exposure if is_open else ()
        got = {e.category for e in exposure if e.tier in SCRAPER_TIERS and e.verdict == "exposed"}
        own = {v: c in got for c, each in contacts_of(self.document.details).items() for v in each}
        return own | {each.value: True for each in self.findings if story.gives_away(each)}


def clear_report(path: Path, published: Path | None) -> None:
    """Before the work starts, delete an earlier report, whose verdict may no longer hold."""
    if published is not None and path.resolve().is_relative_to(published.resolve()):
        raise FalsetrailError(f"{path}: a report has true details; keep it out of {published}")
    if path.exists() and not is_report(path):
        raise FalsetrailError(f"{path}: exists, and is not a falsetrail report. Name another file")
    path.unlink(missing_ok=True)


def write_report(
    path: Path, result: story.Result, site: str, settings: Path, steps: Sequence[story.Step] = ()
) -> None:
    """`site` is what the owner named, and `settings` is where lines to paste go."""
    import jinja2  # The install with no browser lacks it.

    loader, strict = jinja2.PackageLoader("falsetrail.report.owner"), jinja2.StrictUndefined
    environment = jinja2.Environment(loader=loader, undefined=strict, autoescape=True)
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters |= {"marked": _marked, "base64": lambda b: base64.b64encode(b).decode()}
    leaks = (
        catalogue.EXPOSED.found(each.path, each.lines.get(value, [None])[0], value)
        for each in result.documents
        if isinstance(each, AuditedDocument)
        for value in chain(*each.leaking.values())
    )
    told = story.Story(result, [*leaks, *result.all_findings], has_values=True, is_whole=False)
    by_name = _files(told)
    files = list({each.anchor: each for each in by_name.values()}.values())
    files.sort(key=lambda each: ("bad", "unsure", "good").index(each.tone))
    values: dict[str, tuple[list[File], list[File]]] = {}
    for file in files:
        for value, is_got in file.values.items():
            values.setdefault(value, ([], []))[is_got].append(file)
    hidden: dict[str, list[Finding]] = {}
    for each in told.passages:
        hidden.setdefault(each.file, []).append(each)
    scraped = getattr(told.checked, "as_scraped", {})
    page = environment.get_template("report.html").render(
        {"told": told, "by_name": by_name, "files": files, "hidden": hidden, "scraped": scraped},
        contacts=sorted(values.items(), key=lambda each: not each[1][True]),
        date=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        **{"site": site, "settings": settings, "steps": steps, "story": story},
        mark=Markup(REPORT_MARK),
    )
    write_atomically(path, page.encode("utf-8", "replace"))


def _files(told: story.Story) -> dict[str, File]:
    """Return the files by each name that findings use. An archive has nothing but findings."""
    files = {each.path: File(each, f"file-{n}") for n, each in enumerate(told.documents)}
    for each in told.documents:
        files.setdefault(getattr(each, "name", each.path), files[each.path])
    for finding in (each for each in told.findings if each.file and each.weight != "note"):
        bare = File(VerifiedDocument(finding.file, {}, {}), f"file-{len(files)}")
        files.setdefault(finding.file, bare).findings.append(finding)
    return files


def _marked(text: str, details: Details, decoys: Details) -> Markup:
    """Return the text, escaped, with true contacts and decoys highlighted."""
    contacts = contacts_of(details)
    kinds = (("exposed", contacts), ("decoy", decoys))
    spans = sorted((m.span, kind) for kind, values in kinds for m in locate_all(text, values))
    around = _AROUND if len(text) > _WHOLE_TEXT else len(text)

    def plain(start: int, end: int) -> Markup:
        gap = text[start:end]
        return escape(gap if len(gap) <= 2 * around else f"{gap[:around]}\n[…]\n{gap[-around:]}")

    parts, position = list[Markup](), 0
    for span, kind in spans[:_MOST_PASSAGES]:
        if span.start >= position:
            value = Markup('<mark class="{}">{}</mark>').format(kind, text[span.start : span.end])
            parts += (plain(position, span.start), value)
            position = span.end
    return Markup("").join([*parts, plain(position, len(text))])
