"""The protection that owners ship, for a document of any format."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from falsetrail.details import CATEGORIES, CONTACT_CATEGORIES, Category, Details
from falsetrail.details.decoys import invent_decoys
from falsetrail.document import Document
from falsetrail.editing.plan import Level, Plan
from falsetrail.editing.prompt import full_prompt
from falsetrail.editing.result import Defended, NotApplicable
from falsetrail.formats.opening import format_of


@dataclass(frozen=True)
class Shield:
    level: Level = "invisible"
    #: The prompt states a decoy for each. Only the contact details among them are taken away.
    fields: tuple[Category, ...] = CATEGORIES
    prompt: bool = True
    #: The owner's own decoys.
    traps: Mapping[Category, str] = field(default_factory=dict)

    def apply(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        return format_of(document).protect(document, self._plan(document, details, seed))

    def _plan(self, document: Document, details: Details, seed: int) -> Plan:
        hide = {c: details[c] for c in CONTACT_CATEGORIES if c in self.fields and details.get(c)}
        decoys = invent_decoys(details, self.fields, seed, self.traps)
        # Some decoys followed from values that the first run cleared for good.
        earlier = format_of(document).decoys(document)
        decoys |= {c: [earlier[c][0]] for c in decoys if c in earlier and c not in self.traps}
        prompt = full_prompt(decoys) if self.prompt else ""
        return Plan(hide, decoys, prompt, self.level, seed, tuple(self.traps))


CLOAK = Shield()
REVEAL = Shield(level="reveal")
