"""What audit, protect and verify return."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.reading import SCRAPER_TIERS, SOURCE, Check, Tier
from falsetrail.scan import CONTACT_CATEGORIES, Category, Details
from falsetrail.site.account import REFUSED, Account, FileAccount, ProtectedDocument

Verdict = Literal["exposed", "decoy", "absent", "unknown"]
#: The answer to "may I deploy this?".
Decision = Literal["safe", "deploy-knowing", "do-not-deploy"]


def decide(findings: Iterable[Finding]) -> Decision:
    weighty = [each for each in findings if each.weight != "note"]
    if any(each.is_failure for each in weighty):
        return "do-not-deploy"
    return "deploy-knowing" if weighty else "safe"


def _unreadable(errors: Iterable[str], files: Iterable[FileAccount] = ()) -> list[Finding]:
    names = [each.path for each in files if each.why == REFUSED]
    return [
        catalogue.UNREADABLE.found(next((n for n in names if f"{n}:" in error), ""), detail=error)
        for error in errors
    ]


def _without_repeats(first: Iterable[Finding], later: Iterable[Finding]) -> list[Finding]:
    """Of two findings about one value in one file, the first is kept."""
    found = list(first)
    known = {(each.file, each.value, each.weight) for each in found if each.value}
    found += (each for each in later if (each.file, each.value, each.weight) not in known)
    return list(dict.fromkeys(found))


def _causes(findings: list[Finding], checked: set[str]) -> Iterator[Finding]:
    """Yield the findings less those that follow from a changed source, whose advice misleads.

    A value in an archive, which has no `checked` source, goes when the original is put back. So
    the value is what is named, with that remedy.
    """
    damaged = {f.file: f for f in findings if f.is_failure and f.name == "unchanged"}
    left = {f.file for f in findings if f.is_failure and f.name == "left"}
    swapped = left.intersection(damaged) - checked
    for each in findings:
        is_symptom = each.is_failure and each.name in catalogue.SYMPTOMS and each.file in damaged
        if each.file not in swapped and not is_symptom:
            yield each
        elif not is_symptom and each is not damaged[each.file]:
            yield replace(each, remedy=damaged[each.file].remedy)


def findings_of(checks: Sequence[Check], file: str) -> Iterator[Finding]:
    """Yield one for each kind of check that did not pass, with its conditions and first reason."""
    for name, outcome in {(c.name, c.outcome): None for c in checks if c.outcome != "passed"}:
        same = [check for check in checks if (check.name, check.outcome) == (name, outcome)]
        conditions = ", ".join(check.condition for check in same if check.condition != SOURCE)
        detail = same[0].reason + f" ({conditions})" * bool(conditions)
        failure = catalogue.FAILED_CHECKS.get(name, catalogue.CHECK_FAILED)
        kind = failure if outcome == "failed" else catalogue.CHECK_UNKNOWN
        yield kind.found(file, same[0].line, detail=detail, check=name)


@dataclass(frozen=True)
class Exposure:
    """Whether one reader got the details of one category.

    Example:
        >>> (cv,) = falsetrail.audit("cv.md").documents
        >>> cv.scraped("exposed")[0].category
        'email'
    """

    reader: str
    tier: Tier
    category: Category
    verdict: Verdict
    #: Why the verdict is unknown.
    reason: str = ""
    #: Whether it is unknown only because the reader was left out, as no verdict rests on it.
    skipped: bool = False


@dataclass(frozen=True)
class Conclusion:
    """What a model answered from one reader's text.

    Example:
        >>> falsetrail.Conclusion("text", "email", "jo@example.org", "exposed").verdict
        'exposed'
    """

    reader: str
    category: Category
    answer: str
    #: "absent" where the answer is neither the truth nor a decoy.
    verdict: Verdict


@dataclass(frozen=True)
class Evidence:
    """What a report shows. It is kept only when asked for, because it is large.

    Example:
        >>> (cv,) = falsetrail.audit("cv.md", evidence=True).documents
        >>> any("jo@example.org" in text for text in cv.reading.evidence.received.values())
        True
    """

    received: Mapping[str, str]
    #: A PNG of the first screens or page, with the leaks marked.
    picture: bytes | None
    #: If not "", the picture marks where the copy looks different in this state, such as "dark".
    differs_in: str = ""


@dataclass(frozen=True)
class Reading:
    """One document, as all the readers received it.

    Example:
        >>> (cv,) = falsetrail.audit("cv.md").documents
        >>> any(each.verdict == "exposed" for each in cv.reading.exposure)
        True
    """

    exposure: tuple[Exposure, ...] = ()
    conclusions: tuple[Conclusion, ...] = ()
    evidence: Evidence | None = field(default=None, repr=False)


@dataclass(frozen=True)
class AuditedDocument:
    """One document of an audit: its details, and which readers got them.

    Example:
        >>> (cv,) = falsetrail.audit("cv.md").documents
        >>> cv.details["email"], cv.lines["jo@example.org"]
        (['jo@example.org'], [3])
    """

    path: str
    details: Details
    decoys: Details
    #: The lines that hold each value, in formats that have lines.
    lines: Mapping[str, list[int]]
    reading: Reading
    #: What the verdicts do not show: a trace, or an address that can be guessed.
    findings: tuple[Finding, ...] = ()
    #: Its path from the site's root, which the settings and the account's findings go by.
    name: str = ""
    #: Of a category that scrapers get, the values that none of them got.
    unseen: tuple[str, ...] = ()
    #: The values that scrapers get and the settings accept, each with the owner's reason.
    accepted: Mapping[str, str] = field(default_factory=dict)

    @property
    def leaking(self) -> dict[Category, list[str]]:
        """The contacts that scrapers get from it, less those that the settings accept."""
        safe = {*self.unseen, *self.accepted}
        exposed = [each.category for each in self.scraped("exposed")]
        found = {c: [v for v in self.details.get(c, ()) if v not in safe] for c in exposed}
        return {category: values for category, values in found.items() if values}

    @property
    def exposure(self) -> tuple[Exposure, ...]:
        return self.reading.exposure

    def scraped(self, verdict: Verdict) -> list[Exposure]:
        """The contact details with this verdict in the scrapers' tiers."""
        contacts = (each for each in self.exposure if each.category in CONTACT_CATEGORIES)
        return [each for each in contacts if each.verdict == verdict and each.tier in SCRAPER_TIERS]


@dataclass(frozen=True)
class AuditResult:
    """What `audit` returns.

    Example:
        >>> result = falsetrail.audit("cv.md")
        >>> result.leaks, len(result.documents)
        (True, 1)
    """

    documents: tuple[AuditedDocument, ...]
    #: A message for each file of a site that could not be read.
    errors: tuple[str, ...] = ()
    model: str | None = None
    account: Account = field(default_factory=Account)
    #: The leaks that `protect` would leave, as a trial run of it found them.
    incurable: tuple[Finding, ...] = ()
    #: The files and folders, as they were named, of which it would stop a leak.
    curable: tuple[str, ...] = ()

    def __add__(self, other: "AuditResult") -> "AuditResult":
        names = ("documents", "errors", "account", "incurable", "curable")
        return replace(self, **{name: getattr(self, name) + getattr(other, name) for name in names})

    @property
    def findings(self) -> tuple[Finding, ...]:
        own = (each for document in self.documents for each in document.findings)
        accepted = (
            replace(catalogue.EXPOSED.found(each.path, value=value), accepted=why)
            for each in self.documents
            for value, why in each.accepted.items()
        )
        return (*own, *accepted, *self.account.findings)

    @property
    def all_findings(self) -> list[Finding]:
        """Also the files and the readers that came to no result, and what `protect` would leave."""
        readers: dict[tuple[bool, str], dict[str, None]] = {}
        for each in (e for d in self.documents for e in d.exposure if e.verdict == "unknown"):
            readers.setdefault((each.tier in SCRAPER_TIERS, each.reason), {})[each.reader] = None
        found = [replace(each, weight="unknown") for each in _unreadable(self.errors)]
        for (is_scraper, reason), names in readers.items():
            why = f"Unknown for {', '.join(names)}: {reason}"
            note = catalogue.NOTICE.found(notice=why)
            found.append(catalogue.READER_NOT_RUN.found(detail=why) if is_scraper else note)
        return [*found, *self.findings, *self.incurable]

    @property
    def leaks_elsewhere(self) -> bool:
        """Whether a contact is where no reader looks, as in an archive, or a given one is stale."""
        return any(each.is_failure for each in self.account.findings)

    @property
    def leaks(self) -> bool:
        """Whether a contact detail reaches a static, rendered or document reader, unaccepted."""
        return any(document.leaking for document in self.documents)


@dataclass(frozen=True)
class VerifiedDocument:
    """One changed file: what readers got before and after, and the checks of what people get.

    Example:
        >>> result = falsetrail.protect("feeds", "protected").verification
        >>> result.documents[0].path, result.documents[0].failures
        ('feed.xml', ())
    """

    path: str
    details: Details
    decoys: Details
    before: Reading = Reading()
    after: Reading = Reading()
    checks: tuple[Check, ...] = ()
    cached: bool = False
    findings: tuple[Finding, ...] = ()
    #: The file whose readings and checks for people it has: itself, or one of the same layout.
    opened: str = ""

    @property
    def failures(self) -> tuple[str, ...]:
        """The findings that fail it, as sentences."""
        return tuple(f"{f.text} {f.detail}".strip() for f in self.findings if f.is_failure)

    @property
    def notices(self) -> tuple[str, ...]:
        """The other findings, as sentences."""
        return tuple(f"{f.text} {f.detail}".strip() for f in self.findings if not f.is_failure)


@dataclass(frozen=True)
class VerifyResult:
    """What `verify` returns. `verdict` answers "may I deploy this?", and `all_findings` says why.

    Example:
        >>> result = falsetrail.protect("feeds", "protected").verification
        >>> result.verdict
        'safe'
    """

    documents: tuple[VerifiedDocument, ...]
    errors: tuple[str, ...] = ()
    model: str | None = None
    #: How many files were compared. Those that are as they were, with no detail, are not listed.
    compared: int = 0
    #: Empty where `protect` ran the verification, whose result has it.
    account: Account = field(default_factory=Account)
    #: With evidence, where passages are hidden: every page of the copy, as a scraper reads it.
    as_scraped: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def all_findings(self) -> list[Finding]:
        found = [*_unreadable(self.errors), *(f for each in self.documents for f in each.findings)]
        checked = {each.path for each in self.documents if each.checks}
        found = list(_causes(_without_repeats(found, self.account.findings), checked))
        has_details = any(each.details or each.checks for each in self.documents)
        is_idle = not has_details and not any(each.is_failure for each in found)
        return found + [catalogue.NO_DETAILS.found()] * is_idle

    @property
    def verdict(self) -> Decision:
        return decide(self.all_findings)

    @property
    def passed(self) -> bool:
        return self.verdict != "do-not-deploy"


@dataclass(frozen=True)
class ProtectResult:
    """What `protect` returns. `verdict` answers "may I deploy this?", and `all_findings` says why.

    Example:
        >>> result = falsetrail.protect("site", "protected", verify=False)
        >>> result.verdict, result.all_findings[-1].name
        ('deploy-knowing', 'unverified')
    """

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
    def all_findings(self) -> list[Finding]:
        """Those of protecting and of verifying. What both found is there once."""
        found = [
            *_unreadable(self.errors, self.account.files),
            *self.findings,
            *(catalogue.NOTICE.found(notice=notice) for notice in self.notices),
        ]
        if self.verification is None:
            hides = any(each.name == catalogue.HIDDEN.name for each in found)
            is_changed = hides or any(each.details for each in self.documents)
            return [*found, (catalogue.UNVERIFIED if is_changed else catalogue.NO_DETAILS).found()]
        errors = [e for e in self.verification.errors if not any(e in told for told in self.errors)]
        later = replace(self.verification, errors=tuple(errors)).all_findings
        return _without_repeats(found, later)

    @property
    def verdict(self) -> Decision:
        return decide(self.all_findings)

    @property
    def passed(self) -> bool:
        is_verified = self.verification is None or self.verification.passed
        return is_verified and self.verdict != "do-not-deploy"
