"""Protect one page. Every byte outside the edits stays as it was."""

import re
from dataclasses import replace

from falsetrail.details import merge
from falsetrail.document import Document
from falsetrail.editing.plan import Plan
from falsetrail.editing.result import Defended
from falsetrail.formats.html.protecting.changes import Changes
from falsetrail.formats.html.protecting.cloak import cloak_text
from falsetrail.formats.html.protecting.hydration import without_hydrated_values
from falsetrail.formats.html.protecting.links import keep_link_styles, to_root
from falsetrail.formats.html.protecting.metadata import clear_markup
from falsetrail.formats.html.protecting.placement import head_position, note_edit
from falsetrail.formats.html.references import local_stylesheets
from falsetrail.formats.html.v1 import markup
from falsetrail.formats.html.versions import plain
from falsetrail.markup.decoding import Edit, splice

HIDDEN_TEXT_NOTICE = (
    "Hidden text has costs: search engines may penalise it, helpful assistants get the decoys "
    "too, and web archives and a public repository keep the old page. --no-prompt keeps the "
    "cloak alone."
)
REVEAL_NOTICE = (
    "At --level reveal people see a button first. Until they press it, the value is not in "
    "print, find or reader view, and without scripts it cannot be shown at all."
)
_COPIES_TEXT = re.compile(r"clipboard|execCommand", re.IGNORECASE)


def protect_page(document: Document, plan: Plan) -> Defended:
    """An earlier protection is replaced, so there is never a second layer."""
    document = plain(document)
    page, changes = document.page, Changes(document)
    plan = replace(plan, hide=without_hydrated_values(changes, plan.hide))
    cloak_text(changes, plan)
    clear_markup(changes, plan.hide)
    stylesheets = local_stylesheets(document)
    if changes.fallbacks:
        keep_link_styles(changes, stylesheets)
    for name, source in changes.fallbacks.items():
        fallback = Document(name, "html", source.encode())
        changes.assets[name] = protect_page(fallback, replace(plan, prompt="")).document.data

    text = splice(page.source, changes.edits)
    if changes.decoys or changes.fallbacks or plan.prompt:
        head = head_position(page)
        additions = [Edit(head, head, markup.includes(to_root(document.name), plan.level))]
        if plan.prompt:
            additions.append(note_edit(page, plan.prompt, stylesheets.values()))
        text = splice(page.source, [*additions, *changes.edits])
        changes.assets |= markup.shared_assets()
        changes.notices += _notices(changes, plan)
    return Defended(
        document.with_text(text, changes.assets),
        merge(plan.decoys if plan.prompt else {}, changes.decoys),
        tuple(dict.fromkeys(changes.left)),
        tuple(changes.notices),
    )


def _notices(changes: Changes, plan: Plan) -> list[str]:
    page = changes.document.page
    notices = [HIDDEN_TEXT_NOTICE] if plan.prompt else []
    if plan.level == "reveal":
        notices.append(REVEAL_NOTICE)
    if changes.fallbacks and changes.document.name.endswith("404.html"):
        notices.append(
            f"{changes.document.name}: hosts show this page at any depth, where its mail and phone "
            "links would break. Take them off it, or exclude it in the settings."
        )
    if changes.decoys and any(_COPIES_TEXT.search(page.tokens[t]) for t in page.find("script")):
        notices.append(
            f"{changes.document.name}: a script here uses the clipboard. A copy button that takes "
            "a protected value from the page's text would copy the decoy: try it."
        )
    return notices
