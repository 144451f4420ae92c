"""The baseline: no defence."""

from falsetrail.details import Details
from falsetrail.document import Document
from falsetrail.editing.result import Defended


class Undefended:
    def apply(self, document: Document, details: Details, seed: int) -> Defended:
        return Defended(document)


NONE = Undefended()
