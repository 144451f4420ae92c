"""The protection that owners ship, for a document of any format."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from falsetrail.defenses.decoys import invent_decoys
from falsetrail.defenses.html.markup import decoys_in_prompt
from falsetrail.defenses.html.page import protect_page
from falsetrail.defenses.prompt import full_prompt
from falsetrail.defenses.protocol import Defended, Level, NotApplicable, Plan
from falsetrail.defenses.text import clear_text
from falsetrail.details import CATEGORIES, CONTACT_CATEGORIES, Category, Details
from falsetrail.documents import Document

MARKDOWN_REASON = (
    "Markdown cannot be protected safely, because many renderers would show people the decoys. "
    "Build the site, and protect the built folder"
)


@dataclass(frozen=True)
class Shield:
    level: Level = "invisible"
    #: The prompt states a decoy for each. Only the contact details among them are taken away.
    fields: tuple[Category, ...] = CATEGORIES
    prompt: bool = True
    #: The owner's own decoys.
    traps: Mapping[Category, str] = field(default_factory=dict)

    def apply(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        if document.format == "markdown":
            return NotApplicable(MARKDOWN_REASON)
        plan = self._plan(document, details, seed)
        if document.format == "text":
            return clear_text(document, plan.hide)
        if document.format == "pdf":
            from falsetrail.defenses.pdf import protect_pdf

            return protect_pdf(document, plan)
        if document.format == "docx":
            from falsetrail.defenses.word import protect_word

            return protect_word(document, plan)
        return protect_page(document, plan)

    def _plan(self, document: Document, details: Details, seed: int) -> Plan:
        hide = {c: details[c] for c in CONTACT_CATEGORIES if c in self.fields and details.get(c)}
        decoys = invent_decoys(details, self.fields, seed, self.traps)
        if document.format == "html":
            # Some decoys followed from values that the first run cleared for good.
            earlier = decoys_in_prompt(document.text)
            decoys |= {c: [earlier[c][0]] for c in decoys if c in earlier and c not in self.traps}
        prompt = full_prompt(decoys) if self.prompt else ""
        return Plan(hide, decoys, prompt, self.level, seed, tuple(self.traps))


CLOAK = Shield()
REVEAL = Shield(level="reveal")
