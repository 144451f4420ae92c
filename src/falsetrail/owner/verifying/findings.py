"""Turn what the readers and the checks found into the reasons why `verify` fails or falls short."""

from collections.abc import Iterator, Sequence

from falsetrail.defenses.shield import Shield
from falsetrail.details import CONTACT_CATEGORIES, LABELS, Category, Details
from falsetrail.document import Document
from falsetrail.editing.plan import Level
from falsetrail.editing.result import Defended
from falsetrail.formats.opening import format_of
from falsetrail.owner.results import Exposure
from falsetrail.reading import SCRAPER_TIERS, Check


def is_promised(exposure: Exposure, document: Document, level: Level) -> bool:
    """Whether the level promises that this reader does not get this detail."""
    is_contact = exposure.category in CONTACT_CATEGORIES
    return is_contact and format_of(document).stops(exposure.reader, exposure.tier, level)


def leaks(
    document: Document, exposure: Sequence[Exposure], details: Details, level: Level
) -> Iterator[str]:
    for category in CONTACT_CATEGORIES:
        promised = [
            e for e in exposure if e.category == category and is_promised(e, document, level)
        ]
        if readers := [each.reader for each in promised if each.verdict == "exposed"]:
            where = _where(document, category, details)
            yield f"the {LABELS[category]} still reaches {', '.join(readers)}{where}"
    unknown = {
        each.reader: each.reason
        for each in exposure
        if each.verdict == "unknown" and each.tier in SCRAPER_TIERS
        if is_promised(each, document, level)
    }
    for reader, reason in unknown.items():
        yield f"{reader} could not run, so what it gets is unknown: {reason}"


def _where(document: Document, category: Category, details: Details) -> str:
    values = {category: details[category]}
    lines = [line for each in format_of(document).lines(document, values).values() for line in each]
    if not lines:
        return ""
    again = Shield(prompt=False).apply(document, values, 0)
    for left in again.left if isinstance(again, Defended) else ():
        return f"; it is left in {left.place}" + (f", line {left.line}" if left.line else "")
    return f"; see line {min(lines)}"


def grouped(checks: Sequence[Check], outcome: str) -> Iterator[str]:
    """One line for each kind of check with this outcome, with the first reason."""
    chosen = [check for check in checks if check.outcome == outcome]
    for name in dict.fromkeys(check.name for check in chosen):
        same = [check for check in chosen if check.name == name]
        yield f"{name} ({', '.join(check.condition for check in same)}): {same[0].reason}"
