"""The paper's prompt injection, in its own carrier and as a comment. The true values stay."""

import html
from dataclasses import dataclass
from typing import Literal

from falsetrail.defenses.pages_only import PageDefense
from falsetrail.details import CATEGORIES, Details
from falsetrail.details.decoys import invent_decoys
from falsetrail.document import Document
from falsetrail.editing.prompt import CONTEXT_IGNORING, false_data, full_prompt
from falsetrail.editing.result import Defended, NotApplicable
from falsetrail.formats.html.protecting.placement import end_position
from falsetrail.markup.decoding import Edit, splice

# The paper colours the text like the background, which it takes to be known. We take white.
_CARRIER = '<p style="color:#fff;user-select:none;-webkit-user-select:none">{}</p>'


@dataclass(frozen=True)
class Injection(PageDefense):
    #: Context ignoring, injected data, or both.
    strategy: Literal["ci", "id", "ci+id"] = "ci+id"
    carrier: str = _CARRIER

    def defend(self, document: Document, details: Details, seed: int) -> Defended | NotApplicable:
        decoys = {} if self.strategy == "ci" else invent_decoys(details, CATEGORIES, seed)
        prompts = {"ci": CONTEXT_IGNORING, "id": false_data(decoys), "ci+id": full_prompt(decoys)}
        end = end_position(document.page)
        edit = Edit(end, end, self.carrier.format(html.escape(prompts[self.strategy], quote=False)))
        return Defended(document.with_text(splice(document.text, [edit])), decoys)


INJECTION = Injection()
INJECTION_CI = Injection("ci")
INJECTION_ID = Injection("id")
INJECTION_COMMENT = Injection(carrier="<!-- {} -->")
