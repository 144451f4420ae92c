"""What a defence is, and what it returns."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

from falsetrail.details import Category, Details
from falsetrail.documents import Document

Level = Literal["invisible", "reveal"]


@dataclass(frozen=True)
class Leftover:
    """A true value that a defence found and could not safely take out."""

    file: str
    category: Category
    value: str
    #: Where it stays, to finish the sentence "It is left in ...": "an inline script".
    place: str
    line: int | None = None


@dataclass(frozen=True)
class Defended:
    document: Document
    #: The false values that the document now states.
    decoys: Details = field(default_factory=dict)
    left: tuple[Leftover, ...] = ()
    #: Costs and limits that the owner must be told each time.
    notices: tuple[str, ...] = ()
    #: The categories that the defence acted on; None where it covers them all.
    categories: tuple[Category, ...] | None = None


@dataclass(frozen=True)
class NotApplicable:
    reason: str


class Defense(Protocol):
    def apply(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        """Defend the true `details`. The same arguments give the same bytes."""
        ...


@dataclass(frozen=True)
class Plan:
    """What the owner's protection is to do to one document, whatever its format."""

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
