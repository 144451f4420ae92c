"""What became of every file, and of every contact that was not protected."""

import filecmp
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.html.versions import is_our_file
from falsetrail.plan import Leftover
from falsetrail.scan import LABELS, Category, Details, contacts_of, each_value, filtered, values_of
from falsetrail.scan.addresses import NO_LOCALITY
from falsetrail.scan.context import CREDIT, EXAMPLE, LOGIN, is_example
from falsetrail.scan.known import Sought, is_among, key_of, locate_all, merge
from falsetrail.scan.phones import UNLABELLED
from falsetrail.scan.segments import GAP
from falsetrail.settings import Settings
from falsetrail.site import containers
from falsetrail.site.contacts import KnownDetails
from falsetrail.site.files import Site
from falsetrail.site.review import Review

#: "left": a contact stays in it, whether or not others were taken out.
FileStatus = Literal["changed", "clean", "left", "unread"]
EXCLUDED = "files that the settings exclude"
REFUSED = "documents that could not be opened"
_WHY = {
    **dict.fromkeys(("public", "left out"), "the settings or a mark leave a contact public"),
    "escaped": "as escapes, since the site's scripts need it",
}
_BY_FORM_ALONE = (UNLABELLED, NO_LOCALITY, EXAMPLE)
#: Nearly every site has these, so they change no verdict.
_USUAL = (containers.PICTURES, containers.FONTS, containers.MEDIA, EXCLUDED, REFUSED)


@dataclass(frozen=True)
class FileAccount:
    """What became of one file.

    Example:
        >>> result = falsetrail.protect("site", "protected", verify=False)
        >>> result.account.files[0]
        FileAccount(path='index.html', status='changed', why='')
    """

    path: str
    status: FileStatus
    #: Why a contact is left, or the kind of file that was not read.
    why: str = ""


@dataclass(frozen=True)
class ProtectedDocument:
    """One file of a protected copy: its true details, its decoys, and the values that are left.

    Example:
        >>> result = falsetrail.protect("site", "protected", verify=False)
        >>> result.documents[0].path, result.documents[0].left
        ('index.html', ())
    """

    path: str
    #: Empty where the document holds none, and was copied as it is.
    details: Details
    decoys: Details
    left: tuple[Leftover, ...] = ()


@dataclass(frozen=True)
class PlainContact:
    """A contact, or what may be one, that was listed and not edited.

    Example:
        >>> other = {"email": "al@example.org"}
        >>> falsetrail.audit("cv.md", details=other).account.left_out[0].value
        'jo@example.org'
    """

    file: str
    line: int | None
    category: Category
    value: str
    #: To follow "It is": "in a command".
    why: str


@dataclass(frozen=True)
class Account:
    """What became of every file, and of every contact that was not protected.

    Example:
        >>> result = falsetrail.protect("site", "protected", verify=False)
        >>> result.account.counts["changed"]
        1
    """

    #: Each file of the input. Only `protect` lists them.
    files: tuple[FileAccount, ...] = ()
    possible: tuple[PlainContact, ...] = ()
    #: The sure contacts of a category for which the owner gave other values.
    left_out: tuple[PlainContact, ...] = ()
    #: The given values that no file holds.
    unmatched: Details = field(default_factory=dict)
    #: All of that as the owner is told it, with what the settings accept.
    findings: tuple[Finding, ...] = ()

    def __add__(self, other: "Account") -> "Account":
        lists = {k: v + getattr(other, k) for k, v in vars(self).items() if k != "unmatched"}
        return Account(**lists, unmatched=merge(self.unmatched, other.unmatched))

    @property
    def counts(self) -> Mapping[FileStatus, int]:
        statuses = [each.status for each in self.files]
        return {status: statuses.count(status) for status in ("changed", "clean", "left", "unread")}


def account_of(review: Review, known: KnownDetails, files: Iterable[FileAccount] = ()) -> Account:
    """Say what the owner must know of a site's review. Each value is named once for each file."""
    backwards, settings = reversed(review.left), known.settings
    first = {(e.file, e.value, e.cause, e.cause == "left" and e.place): e for e in backwards}
    left = list(first.values())[::-1]
    unmatched, left_out = _unmatched(review, known), [e for e in left if e.cause == "left out"]
    findings = [
        *(_about_unmatched(*each, left_out, settings) for each in each_value(unmatched)),
        *review.findings,
        *filter(None, (_about(each, review) for each in left)),
        *(catalogue.BUSINESS.found(value=v) for values in known.business.values() for v in values),
        *_about_unread(review.unread),
        *known.passages.closing(),
    ]
    settled = tuple(dict.fromkeys(map(settings.with_acceptance, findings)))
    dismissed = {(f.file, f.value) for f in settled if f.accepted is not None}
    possible = [e for e in left if e.cause == "possible" and (e.file, e.value) not in dismissed]
    return Account(tuple(files), _listed(possible), _listed(left_out), unmatched, settled)


def files_in(site: Site, stage: Path, review: Review) -> Iterator[FileAccount]:
    """Yield what became of each file of the site in its copy."""
    staying = (each for each in reversed(review.left) if each.cause != "possible")
    left = {each.file: each for each in sorted(staying, key=lambda each: each.cause == "left")}
    for name in (name for name in site.names if not is_our_file(name)):
        if each := left.get(name):
            yield FileAccount(name, "left", _WHY.get(each.cause, f"in {each.place}"))
        elif name in review.unread:
            yield FileAccount(name, "unread", review.unread[name])
        else:
            copy = stage / name
            is_same = copy.exists() and filecmp.cmp(site.root / name, copy, shallow=False)
            yield FileAccount(name, "clean" if is_same else "changed")


def _listed(left: Iterable[Leftover]) -> tuple[PlainContact, ...]:
    return tuple(PlainContact(e.file, e.line, e.category, e.value, e.place) for e in left)


def _about(each: Leftover, review: Review) -> Finding | None:
    where, label = (each.file, each.line, each.value), LABELS[each.category]
    if each.cause == "left":
        return each.finding()
    if each.cause == "left out":
        return catalogue.LEFT_OUT.found(*where, label=label)
    if each.cause == "escaped":
        return catalogue.ESCAPED.found(*where)
    is_hidden_elsewhere = key_of(each.category, each.value) in review.hidden
    if each.cause == "public":
        return catalogue.PUBLIC.found(*where) if is_hidden_elsewhere else None
    is_unlikely = (
        each.place in (CREDIT, LOGIN)
        or (each.category == "email" and is_example(each.value))
        or (not is_hidden_elsewhere and each.place in _BY_FORM_ALONE)
    )
    # One that has a remedy of its own would be left, and fail the site, if it were given.
    return (catalogue.UNLIKELY if is_unlikely else catalogue.POSSIBLE).found(
        *where, f"it is {each.place}", label=label, remedy=each.remedy or catalogue.GIVE_IT
    )


def _unmatched(review: Review, known: KnownDetails) -> Details:
    """Return the given contacts that no file holds."""
    if not (given := contacts_of(known.given)):
        return {}
    held = [(key[0], value) for key, value in review.hidden.items()]
    met = Sought(values_of([*held, *((each.category, each.value) for each in review.left)]))
    # One may be the other's street line, or its number without the country.
    text = GAP.join(value for _, value in each_value(met))
    absent = filtered(given, lambda c, value: not locate_all(text, {c: [value]}, whole=True))
    return filtered(absent, lambda c, value: not is_among(met, c, value))


def _about_unmatched(
    category: Category, value: str, left_out: Sequence[Leftover], settings: Settings
) -> Finding:
    plain = (each for each in left_out if each.category == category)
    if other := next((e for e in plain if not settings.acceptance(e.file, e.value)), None):
        where = other.file, other.line, value, f"the site has {other.value}"
        return catalogue.UNMATCHED_BESIDE_PLAIN.found(*where, label=LABELS[category])
    return catalogue.UNMATCHED.found(value=value, label=LABELS[category])


def _about_unread(unread: Mapping[str, str]) -> Iterator[Finding]:
    if usual := Counter(kind for kind in unread.values() if kind in _USUAL):
        kinds = "; ".join(f"{kind} ({count:,})" for kind, count in sorted(usual.items()))
        yield catalogue.UNREAD_USUAL.found(kinds=kinds)
    for name, kind in unread.items():
        if kind not in _USUAL:
            yield catalogue.UNREAD.found(name, kinds=kind)
