"""What a protection is asked to do to one document, and what it returns."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.errors import one_of
from falsetrail.scan import LABELS, Category, Details, Key, Span
from falsetrail.scan.career.names import Mentions
from falsetrail.scan.career.sentences import career_in
from falsetrail.scan.hits import Certainty, Hit
from falsetrail.settings import Public

#: What stands for every hidden text in a page's twin. The brackets part it from its neighbours.
TWIN = "(the twin of a hidden text)"
NO_MENTIONS = Mentions()

Level = Literal["invisible", "reveal"]
_LEVELS: tuple[Level, ...] = get_args(Level)
#: Why a contact stays. "left": taking it out would break something. "possible": it may be none, and
#: people would lose it there. "left out": the owner gave other values. "public": by their choice.
Cause = Literal["left", "possible", "left out", "public", "escaped"]


@dataclass(frozen=True)
class Hiding:
    """What is hidden in one document. Elements that are marked in it are hidden in any case."""

    everything: bool = False
    categories: frozenset[Category] = frozenset()
    #: CSS selectors.
    elements: tuple[str, ...] = ()
    #: What the site's other files taught.
    mentions: Mentions = NO_MENTIONS
    is_twin: bool = False

    def __bool__(self) -> bool:
        asked = self.everything, self.categories, self.elements, self.mentions, self.is_twin
        return any(asked)

    def twin(self) -> "Hiding":
        """Return what hides the same places in a twin, whose text states no career."""
        return Hiding(self.everything, elements=self.elements, is_twin=bool(self))

    def mentioned_in(self, text: str) -> Iterator[Span]:
        yield from (span for span, _ in self.mentions.find(text))
        at = -1
        while self.is_twin and (at := text.find(TWIN, at + 1)) >= 0:
            yield Span(at, at + len(TWIN))

    def stated_in(self, text: str) -> Iterator[Span]:
        """Yield the sentences of a line that state a hidden category."""
        found = career_in(text) if self.categories else ()
        return (span for span, categories in found if categories & self.categories)


@dataclass(frozen=True)
class Rules:
    """The owner's rules on where values are protected in one document.

    Example:
        >>> rules = falsetrail.Rules(public=(falsetrail.Public(elements=("footer",)),))
        >>> rules.public[0].elements
        ('footer',)
    """

    #: The values that the owner named. None stands for all.
    _given: frozenset[Key] | None = None
    #: The `[[public]]` entries of the settings that name elements of this document.
    public: tuple[Public, ...] = ()
    #: The passages that are hidden beside the values.
    _hiding: Hiding = field(default_factory=Hiding)
    #: The values that may be no contact at all.
    _doubtful: frozenset[Key] = frozenset()

    def _certainty(self, key: Key) -> Certainty:
        if self._given is None or key in self._given:
            return "given"
        return "doubtful" if key in self._doubtful else "sure"


@dataclass(frozen=True)
class Plan:
    """What the owner's protection is to do to one document, whatever its format.

    Example:
        >>> plan = falsetrail.Plan({"email": ["jo@example.org"]}, {}, "", "invisible", seed=0)
        >>> plan.hide["email"]
        ['jo@example.org']
    """

    #: The values to take away from scrapers.
    hide: Details
    #: One false value for each category in play.
    decoys: Details
    #: The hidden prompt; "" for none.
    prompt: str
    level: Level
    seed: int
    #: The categories whose decoy is the owner's own, and so stands for every value.
    trapped: tuple[Category, ...] = ()
    #: Where the site is served, with a last slash; "" where that is not known.
    site_url: str = ""
    #: The owner's own words for what visitors read in a value's place.
    words: Mapping[str, str] = field(default_factory=dict)
    #: False where a policy pins inline scripts or styles by hashes that we cannot renew.
    may_edit_scripts: bool = True
    rules: Rules = field(default_factory=Rules)
    #: False where `site_url` is only what the site says of itself.
    is_site_url_given: bool = True


def parse_level(name: str) -> Level:
    return one_of(_LEVELS, "level", name)


@dataclass(frozen=True)
class Leftover:
    """A contact that stays in a published file.

    Example:
        >>> falsetrail.Leftover("a.html", "email", "jo@example.org", "a chart").finding().text
        'The email address is left in a chart.'
    """

    file: str
    category: Category
    value: str
    #: Where it stays, to finish the sentence "It is left in ...": "an inline script".
    #: Of a possible contact, the doubt: "in a command".
    place: str
    line: int | None = None
    remedy: str = "falsetrail cannot take it out of there safely. Take it out yourself."
    cause: Cause = "left"

    def __post_init__(self) -> None:
        for place, remedy in catalogue.REMEDY_BY_PLACE.items():
            if self.cause == "left" and self.place.endswith(place):
                object.__setattr__(self, "remedy", remedy)

    def finding(self) -> Finding:
        where, label = (self.file, self.line, self.value), LABELS[self.category]
        return catalogue.LEFT.found(*where, label=label, place=self.place, remedy=self.remedy)


@dataclass(frozen=True)
class Defended:
    """A defended document, with what the defence added and what it had to leave.

    Example:
        >>> page = falsetrail.Document("index.html", "html", b"<p>jo@example.org</p>")
        >>> falsetrail.Defended(page.with_text("<p>Ask me</p>"), categories=("email",)).left
        ()
    """

    document: Document
    #: The false values that the document now states.
    decoys: Details = field(default_factory=dict)
    left: tuple[Leftover, ...] = ()
    #: Costs and limits that the owner must be told each time.
    notices: tuple[str, ...] = ()
    #: The categories that the defence acted on; None where it covers them all.
    categories: tuple[Category, ...] | None = None
    #: What the owner should look at before deploying this document.
    findings: tuple[Finding, ...] = ()
    #: The same for pages whose scripts would read their values alike; "" if they cannot read any.
    _script_key: str = field(default="", repr=False, kw_only=True)


@dataclass(frozen=True)
class NotApplicable:
    """What a defence returns for a document that it cannot defend.

    Example:
        >>> falsetrail.NotApplicable("needs a web page").reason
        'needs a web page'
    """

    reason: str


def left_by(document: Document, hits: Iterable[Hit]) -> tuple[Leftover, ...]:
    """Return the certain values that the decisions leave, though the owner did not ask for that."""
    left = (hit for hit in hits if hit.action == "leave" and hit.certainty != "doubtful")
    return tuple(dict.fromkeys(leftover(document, hit) for hit in left if not hit.is_public))


def leftover(document: Document, hit: Hit) -> Leftover:
    line = document.line(hit.spot.parts[0].start) if hit.spot.parts else None
    return Leftover(document.name, hit.category, hit.value, hit.spot.place.name, line)
