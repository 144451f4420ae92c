"""What a defence is."""

from typing import Protocol

from falsetrail.details import Details
from falsetrail.document import Document
from falsetrail.editing.result import Defended, NotApplicable


class Defense(Protocol):
    def apply(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        """Defend the true `details`. The same arguments give the same bytes."""
        ...
