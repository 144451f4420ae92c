"""What audit, protect and verify return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from falsetrail.details import CONTACT_CATEGORIES, Category, Details
from falsetrail.editing.result import Leftover
from falsetrail.finding import Finding
from falsetrail.reading import SCRAPER_TIERS, Check, Tier
from falsetrail.site.account import Account

Verdict = Literal["exposed", "decoy", "absent", "unknown"]


@dataclass(frozen=True)
class Exposure:
    reader: str
    tier: Tier
    category: Category
    verdict: Verdict
    #: Why the verdict is unknown.
    reason: str = ""


@dataclass(frozen=True)
class Conclusion:
    """What a model answered from one reader's text."""

    reader: str
    category: Category
    answer: str
    #: "absent" where the answer is neither the truth nor a decoy.
    verdict: Verdict


@dataclass(frozen=True)
class Evidence:
    """What a report shows. It is kept only when asked for, because it is large."""

    received: Mapping[str, str]
    #: A PNG of the first screens or page, with the leaks marked.
    picture: bytes | None


@dataclass(frozen=True)
class Reading:
    """One document, as all the readers received it."""

    exposure: tuple[Exposure, ...] = ()
    conclusions: tuple[Conclusion, ...] = ()
    evidence: Evidence | None = field(default=None, repr=False)


@dataclass(frozen=True)
class AuditedDocument:
    path: str
    details: Details
    decoys: Details
    #: The lines that hold each value, in formats that have lines.
    lines: Mapping[str, list[int]]
    reading: Reading
    #: What the verdicts do not show: a trace, or an address that can be guessed.
    findings: tuple[Finding, ...] = ()

    @property
    def exposure(self) -> tuple[Exposure, ...]:
        return self.reading.exposure

    def scraped(self, verdict: Verdict) -> list[Exposure]:
        """The contact details with this verdict in the scrapers' tiers."""
        return [
            each
            for each in self.exposure
            if each.verdict == verdict and each.tier in SCRAPER_TIERS
            if each.category in CONTACT_CATEGORIES
        ]


@dataclass(frozen=True)
class AuditResult:
    documents: tuple[AuditedDocument, ...]
    #: A message for each file of a site that could not be read.
    errors: tuple[str, ...] = ()
    model: str | None = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(each for document in self.documents for each in document.findings)

    @property
    def leaks(self) -> bool:
        """Whether a contact detail reaches a static, rendered or document reader."""
        return any(document.scraped("exposed") for document in self.documents)


@dataclass(frozen=True)
class VerifiedDocument:
    path: str
    details: Details
    decoys: Details
    before: Reading = Reading()
    after: Reading = Reading()
    checks: tuple[Check, ...] = ()
    #: Why it fails: what people would notice, and what is left that the level promises to remove.
    failures: tuple[str, ...] = ()
    #: What could not be checked.
    notices: tuple[str, ...] = ()
    cached: bool = False

    @property
    def is_inconclusive(self) -> bool:
        """Whether a check, a scraper or a model's answer came to no result."""
        scrapers = (each for each in self.after.exposure if each.tier in SCRAPER_TIERS)
        return "unknown" in {
            *(check.outcome for check in self.checks),
            *(each.verdict for each in scrapers),
            *(each.verdict for each in self.after.conclusions),
        }


@dataclass(frozen=True)
class VerifyResult:
    documents: tuple[VerifiedDocument, ...]
    errors: tuple[str, ...] = ()
    model: str | None = None

    @property
    def passed(self) -> bool:
        return not self.errors and not any(document.failures for document in self.documents)


@dataclass(frozen=True)
class ProtectedDocument:
    path: str
    #: Empty where the document holds none, and was copied as it is.
    details: Details
    decoys: Details
    left: tuple[Leftover, ...] = ()


@dataclass(frozen=True)
class ProtectResult:
    output: str
    documents: tuple[ProtectedDocument, ...]
    notices: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    #: None where verifying was turned off.
    verification: VerifyResult | None = None
    #: What protecting found, beside the values that are `left`.
    findings: tuple[Finding, ...] = ()
    account: Account = field(default_factory=Account)

    @property
    def passed(self) -> bool:
        is_verified = self.verification is None or self.verification.passed
        if any(each.weight == "failure" and each.accepted is None for each in self.findings):
            return False
        return is_verified and not self.errors and not any(each.left for each in self.documents)
