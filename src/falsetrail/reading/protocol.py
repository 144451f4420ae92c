"""What a reader is, and what it returns."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal, Protocol, get_args

from falsetrail.browser import Browser
from falsetrail.document import Document, Format

Tier = Literal["static", "rendered", "document", "human-like", "informed"]
TIERS: tuple[Tier, ...] = get_args(Tier)
#: The tiers that do the bulk of scraping, and that `audit --fail-on-leak` guards.
SCRAPER_TIERS: tuple[Tier, ...] = ("static", "rendered", "document")
ViewKind = Literal["text", "html", "image"]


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
