"""Choose the values in a page's text that are to be drawn."""

from falsetrail.details import Details, locate_all
from falsetrail.formats.html.protecting.changes import Changes, Occurrence

#: Our elements would not be drawn in these, or their text would show.
UNCLOAKABLE = {
    "svg": "the text of an inline SVG",
    "math": "a formula",
    "select": "a drop-down list",
    "datalist": "a drop-down list",
}


def choose_text(changes: Changes, hide: Details) -> None:
    page = changes.document.page
    for category, value, span in locate_all(page.text, hide):
        pieces = []
        for piece in page.pieces(span):
            ancestors = list(page.ancestors(piece.token))
            places = (UNCLOAKABLE.get(page.names[token]) for token in ancestors)
            if place := next(filter(None, places), None):
                changes.leave(category, value, place, piece.span.start)
            else:
                pieces.append(piece)
                changes.holders.update(ancestors)
        if pieces:
            changes.texts.append(Occurrence(category, value, span, pieces))
