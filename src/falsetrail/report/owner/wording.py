"""The words that the terminal and the HTML report share."""

from collections.abc import Iterable, Mapping, Sequence

from falsetrail.details import CONTACT_CATEGORIES, Category
from falsetrail.owner.results import (
    AuditResult,
    Exposure,
    Verdict,
    VerifiedDocument,
    VerifyResult,
)
from falsetrail.reading import SCRAPER_TIERS, Tier

TIER_NAMES: Mapping[Tier, str] = {
    "static": "Simple scrapers",
    "rendered": "Browser scrapers",
    "document": "File extractors",
    "human-like": "Human-like readers",
    "informed": "Informed parsers",
}
NO_DETAILS = "no details found. If it has some, give them with --detail CATEGORY=VALUE"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def summary(exposure: Iterable[Exposure], tier: Tier, category: Category) -> tuple[Verdict, str]:
    """The worst verdict among a tier's readers, and a few words for it."""
    verdicts = [each.verdict for each in exposure if (each.tier, each.category) == (tier, category)]
    if "exposed" in verdicts:
        return "exposed", f"{verdicts.count('exposed')} of {len(verdicts)} get it"
    if "unknown" in verdicts or not verdicts:
        return "unknown", "unknown"
    return ("decoy", "decoy") if "decoy" in verdicts else ("absent", "nothing")


def readers_with(exposure: Sequence[Exposure], verdict: Verdict) -> list[str]:
    """The readers with this verdict on some contact detail."""
    chosen = (e for e in exposure if e.verdict == verdict and e.category in CONTACT_CATEGORIES)
    return list(dict.fromkeys(each.reader for each in chosen))


def unknown_reasons(exposure: Iterable[Exposure]) -> list[str]:
    readers: dict[str, dict[str, None]] = {}
    for each in exposure:
        if each.verdict == "unknown":
            readers.setdefault(each.reason, {})[each.reader] = None
    return [f"Unknown for {', '.join(names)}: {reason}" for reason, names in readers.items()]


def still_through(documents: Iterable[VerifiedDocument]) -> str:
    exposure = [each for document in documents for each in document.after.exposure]
    readers = readers_with(exposure, "exposed")
    return f"Still getting a true contact detail: {', '.join(readers)}." if readers else ""


def audit_verdict(result: AuditResult) -> tuple[Verdict, str]:
    documents = result.documents
    if leaking := [document for document in documents if document.scraped("exposed")]:
        kinds = {each.category for document in leaking for each in document.scraped("exposed")}
        named = ", ".join(category for category in CONTACT_CATEGORIES if category in kinds)
        return (
            "exposed",
            f"Scrapers get contact details ({named}) from {count(len(leaking), 'file')}.",
        )
    if result.errors or any(document.scraped("unknown") for document in documents):
        return "unknown", "No leak was seen, but not everything could be checked."
    if any(document.details.keys() & CONTACT_CATEGORIES for document in documents):
        tiers = {each.tier for document in documents for each in document.exposure}
        named = " or ".join(tier for tier in SCRAPER_TIERS if tier in tiers)
        return "absent", f"No {named} reader got a contact detail."
    return "absent", "No contact details were found."


def verify_verdict(result: VerifyResult) -> tuple[Verdict, str]:
    if failed := [document for document in result.documents if document.failures]:
        return "exposed", f"Verification failed for {count(len(failed), 'file')}."
    if result.errors:
        return "unknown", f"Not verified: {count(len(result.errors), 'file')} could not be read."
    if not any(document.details or document.checks for document in result.documents):
        return "unknown", "Nothing to verify: no details were found."
    outcomes = [check.outcome for document in result.documents for check in document.checks]
    passed = f"{outcomes.count('passed')} of {count(len(outcomes), 'check')} for people passed"
    if any(document.is_inconclusive for document in result.documents):
        return "unknown", f"Inconclusive: {passed}, and not everything could be checked."
    return "absent", f"Verified: {passed}, and nothing is left that this level removes."
