"""Symbol replacement: "123 AT example DOT com"."""

import html
from collections.abc import Mapping
from dataclasses import dataclass

from falsetrail.defenses.protocol import Defended, NotApplicable
from falsetrail.defenses.respelling import respell_email
from falsetrail.details import Details
from falsetrail.documents import Document


@dataclass(frozen=True)
class SymbolReplacement:
    words: Mapping[str, str]

    def apply(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        def spell(email: str, _: int) -> str:
            return html.escape("".join(self.words.get(char, char) for char in email))

        return respell_email(document, details, spell)


AT = SymbolReplacement({"@": " AT "})
DOT = SymbolReplacement({".": " DOT "})
AT_DOT = SymbolReplacement({"@": " AT ", ".": " DOT "})
