"""The answer to "may I deploy this?", in the words that the terminal and the report share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import get_args

from falsetrail.catalogue import SYMPTOMS
from falsetrail.details import CONTACT_CATEGORIES, Details, merge
from falsetrail.finding import Finding, Weight
from falsetrail.owner.results import Decision, Exposure, ProtectResult, VerifyResult
from falsetrail.reading import SCRAPER_TIERS, TIERS, Tier
from falsetrail.reading.check import SOURCE
from falsetrail.report.owner.wording import count

HEADLINES: Mapping[Decision, str] = {
    "safe": "Safe to deploy.",
    "deploy-knowing": "Deploy, knowing these things:",
    "do-not-deploy": "Do not deploy.",
}
_WHO: Mapping[Tier, str] = {
    "static": "scrapers that read a file's source",
    "rendered": "scrapers that run a page in a browser",
    "document": "tools that extract a document's text",
    "human-like": "scrapers that type, print or read pixels as people do",
    "informed": "scrapers written against falsetrail",
}


@dataclass(frozen=True)
class Point:
    """Findings that read the same, told once."""

    findings: Sequence[Finding]
    #: Whether the next point ends with the same advice, which is then given only there.
    shares_remedy: bool = False

    @property
    def advice(self) -> str:
        return self.first.remedy if self.first.accepted is None else self.first.accepted

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def label(self) -> str:
        if self.first.accepted is not None:
            return "Accepted"
        labels = {"unknown": "Not checked", "limit": "A limit", "note": "Note"}
        return labels.get(self.first.weight, "")

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(each.file for each in self.findings if each.file))


def points(findings: Iterable[Finding]) -> list[Point]:
    """The gravest first, and of failures those that give a value away."""
    same: dict[object, list[Finding]] = {}
    for each in findings:
        same.setdefault((each.weight, each.text, each.remedy, each.accepted), []).append(each)
    order = get_args(Weight)

    def rank(point: Point) -> float:
        if point.first.accepted is not None:
            return order.index("note") - 0.5
        return order.index(point.first.weight) - bool(point.first.is_failure and point.first.value)

    ranked = sorted(map(Point, same.values()), key=rank)
    return [
        replace(point, shares_remedy=bool(later) and point.advice == later.advice)
        for point, later in zip_longest(ranked, ranked[1:])
    ]


def causes(findings: Sequence[Finding]) -> list[Finding]:
    """A file whose source was damaged fails many checks for that, and their advice misleads."""
    damaged = {f.file for f in findings if f.is_failure and f.name == "unchanged"}
    return [f for f in findings if not (f.is_failure and f.name in SYMPTOMS and f.file in damaged)]


def place(finding: Finding) -> str:
    return f"{finding.file}, line {finding.line}" if finding.line else finding.file


def protected_values(result: ProtectResult | VerifyResult) -> tuple[Details, int]:
    """The contacts that no finding says are still there, and how many files held them."""
    still = {(f.file, f.value) for f in result.all_findings if f.weight in ("failure", "limit")}
    held = [
        {
            category: values
            for category in CONTACT_CATEGORIES
            if (
                values := [v for v in each.details.get(category, ()) if (each.path, v) not in still]
            )
        }
        for each in result.documents
    ]
    return merge(*held), sum(map(bool, held))


def who_after(result: VerifyResult) -> dict[str, str]:
    failed = sum(bool(d.details and d.failures and not d.opened) for d in result.documents)
    return who((each.after.exposure for each in result.documents), failed)


def who(readings: Iterable[Sequence[Exposure]], unread: int = 0) -> dict[str, str]:
    """Who is stopped and who is not, from each file's exposure. `unread` files have none."""
    verdicts: dict[Tier, list[set[str]]] = {}
    for exposure in readings:
        contacts = [e for e in exposure if e.category in CONTACT_CATEGORIES]
        for tier in {each.tier for each in contacts}:
            # A reader is skipped only where it is known to get what people get.
            found = {"exposed" if e.skipped else e.verdict for e in contacts if e.tier == tier}
            verdicts.setdefault(tier, []).append({*found})
    # Whoever writes against falsetrail can also do what every other scraper does.
    if "informed" in verdicts:
        verdicts["informed"] = [each for files in verdicts.values() for each in files]
    stopped, not_stopped = [], []
    for tier in (each for each in TIERS if each in verdicts):
        files = verdicts[tier]
        through = sum("exposed" in each for each in files)
        if through == len(files) or (through and tier not in SCRAPER_TIERS):
            not_stopped.append(_WHO[tier])
        elif unsure := unread + sum(bool(each & {"exposed", "unknown"}) for each in files):
            if unsure < unread + len(files):
                stopped.append(f"{_WHO[tier]} (but for {count(unsure, 'file')})")
        else:
            stopped.append(_WHO[tier])
    lines = {"Stopped": stopped, "Not stopped": not_stopped}
    return {label: "; ".join(tiers) for label, tiers in lines.items() if tiers}


def account(result: ProtectResult | VerifyResult) -> str:
    """What became of each file."""
    counts = result.account.counts if isinstance(result, ProtectResult) else {}
    names = {"left": "left with a contact", "unread": "not read"}
    return ", ".join(f"{n:,} {names.get(status, status)}" for status, n in counts.items() if n)


def for_people(result: VerifyResult) -> str:
    """How much was checked, and how much of it was looked at."""
    documents = [each for each in result.documents if each.checks]
    if not documents:
        return ""
    opened = [each for each in documents if each.opened == each.path]
    outcomes = [
        check.outcome
        for each in documents
        for check in each.checks
        if each.opened == each.path or check.condition == SOURCE
    ]
    text = f"{outcomes.count('passed'):,} of {count(len(outcomes), 'check')} passed"
    text += f". Opened {len(opened):,} of {count(len(documents), 'changed file')}"
    if cached := sum(each.cached for each in opened):
        text += f" ({cached:,} in an earlier run)"
    if shared := sum(each.opened not in ("", each.path) for each in documents):
        text += f", for {shared:,} more of the same layout too (--thorough opens all)"
    return text
