"""Readers, the views that they return, checks, and searching a view for true values."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal, Protocol, get_args

from falsetrail.browser import Browser
from falsetrail.document import Document, Format
from falsetrail.scan import Category
from falsetrail.scan.known import contains

Tier = Literal["static", "rendered", "document", "human-like", "informed"]
TIERS: tuple[Tier, ...] = get_args(Tier)
#: The tiers that do the bulk of scraping, and that `audit --fail-on-leak` guards.
SCRAPER_TIERS: tuple[Tier, ...] = ("static", "rendered", "document")
ViewKind = Literal["text", "html", "image"]

#: The condition of a check that needs only the two files, and so is made of every one.
SOURCE = "source"


@dataclass(frozen=True)
class View:
    """What one reader received.

    Example:
        >>> falsetrail.View("Email: [email address]").complete
        True
    """

    text: str = ""
    #: PNG or JPEG files, for a model that can see.
    images: tuple[bytes, ...] = field(default=(), repr=False)
    #: False where only a part was read, so that a value's absence proves nothing.
    complete: bool = True
    #: From a reader that undoes escapes: what it would have got without those that we wrote.
    beside_escapes: str | None = field(default=None, repr=False)


class Reader(Protocol):
    """Turns a document into what one kind of scraper receives.

    Example:
        >>> class Source:
        ...     tier, formats, kind = "static", ("html",), "html"
        ...
        ...     def read(self, document, browser):
        ...         return falsetrail.View(document.text)
    """

    @property
    def tier(self) -> Tier: ...

    @property
    def formats(self) -> Collection[Format]: ...

    @property
    def kind(self) -> ViewKind: ...

    def read(self, document: Document, browser: Browser) -> View:
        """The document as this reader receives it. A reader that raises counts as unknown.

        The browser starts only when it is first used.
        """
        ...


@dataclass(frozen=True)
class FunctionReader:
    """A reader made of one function."""

    tier: Tier
    formats: tuple[Format, ...]
    function: Callable[[Document, Browser], View]
    kind: ViewKind = "text"
    #: Whether it leaves the page changed, so that the next reader must load it again.
    acts: bool = False
    #: Whether it takes a second or so. `verify` then runs it only where the level promises to
    #: stop it, as it does one that acts.
    is_slow: bool = False

    def read(self, document: Document, browser: Browser) -> View:
        return self.function(document, browser)


@dataclass(frozen=True)
class Check:
    """The outcome of one comparison of an original with its copy.

    Example:
        >>> falsetrail.Check.of("picture", "dark", "the footer moved").outcome
        'failed'
    """

    #: What was compared: "picture", "speech", "copy", "find", "tab order", "links", "reader view".
    name: str
    #: Under which conditions: "desktop", "dark", "scripts off".
    condition: str
    #: "unknown" where the comparison could not be made.
    outcome: Literal["passed", "failed", "unknown"]
    reason: str = ""
    #: Where in the file it failed, if that is known.
    line: int | None = None

    @classmethod
    def of(cls, name: str, condition: str, fault: str) -> "Check":
        """Return a check that failed with this fault, or that passed if it is empty."""
        return cls(name, condition, "failed" if fault else "passed", fault)


def first_difference(old: str, new: str) -> tuple[int, str]:
    """Return where two texts first differ, and a quotation of both at that place."""
    same = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), None)
    same = min(len(old), len(new)) if same is None else same
    before, after = (text[max(same - 15, 0) : same + 40] for text in (old, new))
    return same, f"“{before}” became “{after}”"


def holds(text: str, category: Category, values: Collection[str]) -> bool:
    # Extractors and OCR put spaces and line breaks inside an address.
    texts = (text, "".join(text.split())) if category == "email" else (text,)
    if category == "email":
        # TeX draws an underscore as a rule, which extractors give as a gap.
        parted = (value.lower().replace("_", " ") for value in values if "_" in value)
        if any(each in text.lower() for each in parted):
            return True
    return any(contains(each, category, value) for each in texts for value in values)


def holds_pieces(text: str, values: Collection[str]) -> bool:
    """Return whether a value's characters are in the text in order, with filler between them.

    Chance can spell a short value so. This says where a known trace is, and cannot prove one.
    """
    spellings = (filter(str.isalnum, value.lower()) for value in values)
    patterns = (
        "".join([next(each, ""), *(f"[^{c}]{{0,24}}{c}" for c in each)]) for each in spellings
    )
    return any(re.search(pattern, text.lower()) for pattern in patterns if pattern)
