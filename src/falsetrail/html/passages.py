"""Which of a page's text is hidden as passages: by marks, by what it states, or all of it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from falsetrail.document import Document, once_per_document
from falsetrail.html import career
from falsetrail.html.page import BLOCK_ELEMENTS, Page, Piece, unescape
from falsetrail.html.placement import UNCLOAKABLE
from falsetrail.html.places import HIDE, MARK, PUBLIC, Places
from falsetrail.plan import Hiding, Rules
from falsetrail.scan import Span
from falsetrail.scan.career.mentions import Mentions
from falsetrail.scan.edits import joined


class Hidden(NamedTuple):
    #: In the page's order.
    pieces: list[Piece]
    #: What should be hidden and cannot be drawn, each with its place.
    undrawable: list[tuple[Piece, str]]


def may_hide(document: Document, rules: Rules) -> bool:
    """Return False for most pages without passages, at next to no cost."""
    return bool(rules._hiding) or MARK in document.text


@once_per_document
def hidden_in(document: Document, rules: Rules) -> Hidden:
    """Return the text that the rules hide as passages, in a page without our markup."""
    page, hiding, hidden = document.page, rules._hiding, Hidden([], [])
    if not may_hide(document, rules):
        return hidden
    places = Places(page, rules)
    whole = (
        page.shown_span(token, token + 1)
        for token in range(0, len(page.tokens), 2)
        if hiding.everything or places.of_passages(token) == HIDE
    )
    for span in joined([*whole, *_found(document, hiding)], page.text):
        for piece in (p for p in page.pieces(span) if places.of_passages(p.token) != PUBLIC):
            if (around := page.closest(piece.token, UNCLOAKABLE)) >= 0:
                hidden.undrawable.append((piece, UNCLOAKABLE[page.names[around]]))
            else:
                hidden.pieces.append(piece)
    return hidden


def mentions_in(document: Document, hiding: Hiding, text: str) -> Iterator[Span]:
    """Yield where a text of this page names a hidden employer, school or job."""
    yield from hiding.mentioned_in(text)
    yield from (span for span, _ in _own_names(document, hiding).find(text))


@once_per_document
def _own_names(document: Document, hiding: Hiding) -> Mentions:
    """On another page, "an architect" is likely to be someone else."""
    names = career.names_in(document) if hiding.categories else ()
    return Mentions({name: category for category, name in names if category in hiding.categories})


def _found(document: Document, hiding: Hiding) -> list[Span]:
    if hiding.everything:
        return []
    text = document.page.text
    stated = career.passages_in(document) if hiding.categories else ()
    spans = [each.span for each in stated if each.categories & hiding.categories]
    spans = joined([*spans, *mentions_in(document, hiding, text)], text)
    return _less_the_name(document, spans) if spans and hiding.categories else spans


def _less_the_name(document: Document, spans: list[Span]) -> list[Span]:
    """People search for the name, so one mention of it stays."""
    named = [span for span, _ in career.own_name(document).find(document.page.text)]
    around = [[s for s in spans if s.start <= a and b <= s.end] for a, b in named]
    if not named or not all(around):
        return spans
    (start, end), (outer,) = named[0], around[0]
    parts = Span(outer.start, start), Span(end, outer.end)
    return [*(each for each in spans if each != outer), *parts]


def passages_of(page: Page, pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Group the pieces that have no plain text between them."""
    passages: list[list[Piece]] = []
    for piece in pieces:
        if passages and not _between(page, passages[-1][-1], piece).strip():
            passages[-1].append(piece)
        else:
            passages.append([piece])
    return passages


def text_of(page: Page, passage: list[Piece]) -> str:
    """Return a passage as people read it, with a line for each block."""
    parts = []
    for before, piece in zip([None, *passage], passage, strict=False):
        if before:
            names = (page.names[each].lstrip("/") for each in range(before.token, piece.token))
            is_parted = not BLOCK_ELEMENTS.isdisjoint(names)
            parts.append("\n" if is_parted else " " * bool(_between(page, before, piece)))
        parts.append(" ".join(piece.text.split()))
    return "".join(parts)


def _between(page: Page, first: Piece, second: Piece) -> str:
    if first.token == second.token:
        return unescape(page.source[first.span.end : second.span.start])
    after = page.source[first.span.end : page.starts[first.token + 1]]
    before = page.source[page.starts[second.token] : second.span.start]
    return unescape("".join([after, *page.tokens[first.token + 2 : second.token : 2], before]))
