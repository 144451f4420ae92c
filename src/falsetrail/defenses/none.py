"""The baseline: no defence."""

from falsetrail.defenses.protocol import Defended
from falsetrail.details import Details
from falsetrail.documents import Document


class Undefended:
    def apply(self, document: Document, details: Details, seed: int) -> Defended:
        return Defended(document)


NONE = Undefended()
