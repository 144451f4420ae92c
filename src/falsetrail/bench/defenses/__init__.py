"""What a defence is. The modules hold the paper's, those that the web uses, and our own."""

from dataclasses import dataclass, field
from typing import Protocol

from falsetrail.document import Document
from falsetrail.plan import Defended, NotApplicable
from falsetrail.scan import Details


class Defense(Protocol):
    """Changes a document so that scrapers get less. `bench.run` takes any object of this shape.

    Example:
        >>> class NoAt:
        ...     def apply(self, document, details, seed):
        ...         return falsetrail.Defended(document.with_text(document.text.replace("@", "#")))
    """

    def apply(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        """Defend the true `details`. The same arguments give the same bytes."""
        ...


@dataclass(frozen=True)
class Detected(Defended):
    """From a defence that finds the values itself. It may rightly hide one that has no label."""

    found: Details = field(default_factory=dict)


NOT_A_PAGE = NotApplicable("this defence is for HTML")


def undefended(document: Document, details: Details, seed: int) -> Defended:
    return Defended(document)
