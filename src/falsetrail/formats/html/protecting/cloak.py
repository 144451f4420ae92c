"""Cloak the values in a page's visible text."""

from random import Random

from falsetrail.details import Category, locate_all
from falsetrail.details.decoys import decoy_domain
from falsetrail.editing.plan import Plan, decoy_for
from falsetrail.editing.weaving import weave
from falsetrail.formats.html.protecting.changes import Changes
from falsetrail.formats.html.v1 import markup
from falsetrail.markup.decoding import Edit, splice
from falsetrail.markup.page import Piece

#: Our elements would not be drawn in these, or their text would show.
UNCLOAKABLE = {
    "svg": "the text of an inline SVG",
    "math": "a formula",
    "select": "a drop-down list",
    "datalist": "a drop-down list",
}
_CONTROLS = ("a", "button", "summary")


def cloak_text(changes: Changes, plan: Plan) -> None:
    page = changes.document.page
    domain = decoy_domain(plan.hide.get("email", ()))
    matches = locate_all(page.text, plan.hide)
    # Select-all finds nothing on a page whose every character is in a shadow root.
    is_all_text = not splice(page.text, (Edit(*match.span, "") for match in matches)).strip()
    for category, value, span in matches:
        decoy = decoy_for(category, value, plan)
        pieces = page.pieces(span)
        for piece in pieces:
            ancestors = list(page.ancestors(piece.token))
            around = [page.names[token] for token in ancestors]
            if place := next(filter(None, map(UNCLOAKABLE.get, around)), None):
                changes.leave(category, value, place, piece.span.start)
                continue
            if plan.level == "reveal":
                in_control = any(name in _CONTROLS for name in around)
                text = markup.behind_button(piece.text, category, decoy, in_control)
            else:
                draw = Random(f"{plan.seed}/{piece.text}")
                insertions = weave(piece.text, category, decoy, domain, draw)
                shadow = slice(1, -1) if is_all_text else _shadow(piece, pieces, category)
                text = markup.cloaked(page.source, piece, category, insertions, shadow)
            changes.edits.append(Edit(*piece.span, text))
            changes.holders.update(ancestors)
            if decoy:
                changes.decoys.setdefault(category, []).append(decoy)
            decoy = ""


def _shadow(piece: Piece, pieces: list[Piece], category: Category) -> slice:
    """The characters of a piece that go into its shadow root.

    Find-in-page needs both ends of a match in one tree. So a value that is split across elements
    keeps its first and last character outside; an address, whose lines are sought one by one,
    keeps those of each piece.
    """
    if len(pieces) == 1:
        return slice(None)
    start = 1 if piece is pieces[0] or category == "address" else 0
    return slice(start, -1 if piece is pieces[-1] or category == "address" else None)
