"""The protection that owners ship, for a document of any format."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from falsetrail.details import CATEGORIES, CONTACT_CATEGORIES, Category, Details
from falsetrail.document import Document
from falsetrail.editing.choice import narrowed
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
    site_url: str = ""
    words: Mapping[str, str] = field(default_factory=dict)

    def apply(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        return format_of(document).protect(document, self.plan(document, details, seed))

    def plan(self, document: Document, details: Details, seed: int) -> Plan:
        hide = narrowed(details, (each for each in CONTACT_CATEGORIES if each in self.fields))
        # A contact that is public, or absent, is not to be contradicted.
        stated = [c for c in self.fields if c in hide or c not in CONTACT_CATEGORIES]
        decoys = format_of(document).invent_decoys(document, details, stated, seed, self.traps)
        prompt = full_prompt(decoys) if self.prompt and decoys else ""
        traps = tuple(self.traps)
        return Plan(hide, decoys, prompt, self.level, seed, traps, self.site_url, self.words)


CLOAK = Shield()
REVEAL = Shield(level="reveal")
