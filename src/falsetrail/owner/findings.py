"""Turn what the readers and the checks found into the reasons why `verify` fails or falls short."""

from collections.abc import Iterator, Sequence

from falsetrail.defenses import Defended
from falsetrail.defenses.protocol import Level
from falsetrail.defenses.shield import Shield
from falsetrail.defenses.spans import find_in_source
from falsetrail.details import CONTACT_CATEGORIES, LABELS, Category, Details
from falsetrail.documents import Document
from falsetrail.documents.references import (
    base_of,
    is_remote,
    local_assets,
    resolve,
    stylesheet_urls,
)
from falsetrail.owner.results import SCRAPER_TIERS, Exposure
from falsetrail.people import Check

PDF_TEXT_REMAINS = (
    "The true text stays in a PDF at this level: extractors get it beside the decoys. "
    "--level reveal takes it out."
)


def is_promised(exposure: Exposure, document: Document, level: Level) -> bool:
    """Whether the level promises that this reader does not get this detail."""
    if exposure.category not in CONTACT_CATEGORIES:
        return False
    if document.format == "pdf" and level == "invisible":
        return exposure.reader == "pdf-metadata"
    stops_humanlike = document.format == "html" and level == "reveal"
    return exposure.tier in SCRAPER_TIERS or (stops_humanlike and exposure.tier == "human-like")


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
    if document.format in ("pdf", "docx"):
        return ""
    again = Shield(prompt=False).apply(document, {category: details[category]}, 0)
    for left in again.left if isinstance(again, Defended) else ():
        return f"; it is left in {left.place}" + (f", line {left.line}" if left.line else "")
    for hit in find_in_source(document.text, {category: details[category]}):
        return f"; see line {document.text.count(chr(10), 0, hit.parts[0].start) + 1}"
    return ""


def grouped(checks: Sequence[Check], outcome: str) -> Iterator[str]:
    """One line for each kind of check with this outcome, with the first reason."""
    chosen = [check for check in checks if check.outcome == outcome]
    for name in dict.fromkeys(check.name for check in chosen):
        same = [check for check in chosen if check.name == name]
        yield f"{name} ({', '.join(check.condition for check in same)}): {same[0].reason}"


def unchecked_theme(page: Document, remote_assets: bool) -> Iterator[str]:
    urls = stylesheet_urls(page)
    if not remote_assets and any(map(is_remote, urls)):
        yield (
            "A remote stylesheet was blocked, so the real theme went unchecked. "
            "--remote-assets lets it load."
        )
    found = local_assets(page, urls)
    names = (resolve(url, base_of(page)) for url in urls)
    # A site built for a sub-path names its files with that path in front.
    absent = [n for n in names if n and n not in found and not page.asset(n.partition("/")[2])]
    if absent:
        yield f"The stylesheet {absent[0]} is not in the folder, so the real theme went unchecked."
