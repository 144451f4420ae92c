"""The tables that a site's report starts with: its files, and its people's values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from falsetrail.details import CONTACT_CATEGORIES, Category, Details, contacts_of
from falsetrail.finding import Finding
from falsetrail.owner.results import (
    AuditResult,
    Decision,
    Reading,
    VerifiedDocument,
    VerifyResult,
    decide,
)
from falsetrail.reading import Check

TONES: Mapping[Decision, str] = {"safe": "good", "deploy-knowing": "unsure", "do-not-deploy": "bad"}
_STATES: Mapping[Decision, str] = {
    "safe": "passed",
    "deploy-knowing": "see the notes",
    "do-not-deploy": "failed",
}


@dataclass(frozen=True)
class File:
    path: str
    anchor: str
    tone: str
    state: str
    details: Details
    decoys: Details
    #: By title; none for a file that was not opened.
    readings: Mapping[str, Reading]
    #: The values that scrapers get from it.
    leaking: frozenset[str]
    lines: Mapping[str, list[int]] = field(default_factory=dict)
    checks: Sequence[Check] = ()
    findings: Sequence[Finding] = ()
    #: The file that was opened in its place.
    like: str = ""

    @property
    def contacts(self) -> int:
        return sum(map(len, contacts_of(self.details).values()))


@dataclass
class Value:
    category: Category
    text: str
    files: list[File] = field(default_factory=list)

    @property
    def leaks(self) -> int:
        return sum(self.text in file.leaking for file in self.files)


def of_audit(result: AuditResult) -> list[File]:
    files = []
    for number, each in enumerate(result.documents):
        leaking = frozenset(v for e in each.scraped("exposed") for v in each.details[e.category])
        tone, state = "good", "no leak seen" if each.details else "no details"
        if leaking or each.scraped("unknown"):
            tone, state = ("bad", "leaks") if leaking else ("unsure", "not all checked")
        readings = {"Now": each.reading} if each.details else {}
        what = (each.details, each.decoys, readings, leaking, each.lines)
        files.append(File(each.path, f"file-{number}", tone, state, *what))
    return _gravest_first(files)


def of_copy(result: VerifyResult, findings: Sequence[Finding]) -> list[File]:
    by_file: dict[str, list[Finding]] = {}
    for finding in findings:
        by_file.setdefault(finding.file, []).append(finding)
    documents = {each.path: each for each in result.documents}
    files = []
    for number, path in enumerate(filter(None, {**documents, **by_file})):
        found, each = by_file.get(path, []), documents.get(path) or VerifiedDocument(path, {}, {})
        is_opened, decision = each.opened == path, decide(found)
        leaking = {f.value for f in found if f.weight in ("failure", "limit")}
        if any((f.weight, f.value) == ("limit", "") for f in found):
            leaking = {value for values in each.details.values() for value in values}
        files.append(
            File(
                path,
                f"file-{number}",
                TONES[decision],
                _STATES[decision],
                each.details,
                each.decoys,
                {"Before": each.before, "After": each.after} if is_opened else {},
                frozenset(leaking),
                checks=each.checks,
                findings=found,
                like="" if is_opened else each.opened,
            )
        )
    return _gravest_first(files)


def values_in(files: Sequence[File]) -> list[Value]:
    values: dict[tuple[Category, str], Value] = {}
    for file in files:
        for category in CONTACT_CATEGORIES:
            for text in file.details.get(category, ()):
                values.setdefault((category, text), Value(category, text)).files.append(file)
    return sorted(values.values(), key=lambda value: not value.leaks)


def _gravest_first(files: list[File]) -> list[File]:
    return sorted(files, key=lambda file: ("bad", "unsure", "good").index(file.tone))
