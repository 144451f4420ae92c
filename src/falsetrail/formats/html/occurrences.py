"""Where a page holds whole values: in its text, and in its markup."""

import re
from collections.abc import Iterator
from operator import itemgetter

from falsetrail.details import Details, Match, Span, locate_all
from falsetrail.details.locating import indexed
from falsetrail.editing.plan import Rules
from falsetrail.formats.html.places import Places
from falsetrail.markup.escapes import undo_escapes
from falsetrail.markup.page import Page

_SEPARATOR = "\U0010fffd"
_ESCAPED_TWICE = re.compile(r"&#|&commat;|%40")


class _TagEdges:
    """The positions in `Page.text` at which a tag stands between two characters."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def __contains__(self, position: object) -> bool:
        assert isinstance(position, int)
        pieces = self._page.pieces(Span(max(position - 1, 0), position + 1))
        return len(pieces) == 2 and self._page.names[pieces[0].token + 1] != "wbr"


def in_text(page: Page, details: Details) -> list[Match]:
    return locate_all(page.text, details, whole=True, edges=_TagEdges(page))


def in_markup(page: Page, details: Details) -> list[tuple[int, Match]]:
    """Each with its token: one search of all the distinct tags, and not one search each."""
    joined = undo_escapes(_SEPARATOR.join(page.tokens_by_tag))
    # As a frame's source is, in its attribute.
    joined = undo_escapes(joined) if _ESCAPED_TWICE.search(joined) else joined
    places, found = list(page.tokens_by_tag.values()), []
    index = position = 0
    for match in locate_all(joined, details, whole=True):
        index += joined.count(_SEPARATOR, position, match.span.start)
        position = match.span.start
        found += [(token, match) for token in places[min(index, len(places) - 1)]]
    return sorted(found, key=itemgetter(0))


def held_in(page: Page, sought: Details) -> Iterator[Match]:
    sought = indexed(sought)
    yield from in_text(page, sought)
    yield from (match for _, match in in_markup(page, sought))


def public_in(page: Page, details: Details, rules: Rules) -> dict[str, bool]:
    """The values that are public in some place of the page, and whether they are in all."""
    if not (places := Places(page, rules)):
        return {}
    shown = ((p.token, match) for match in in_text(page, details) for p in page.pieces(match.span))
    verdicts: dict[str, set[bool]] = {}
    for token, (category, value, _) in (*shown, *in_markup(page, details)):
        verdicts.setdefault(value, set()).add(places.is_public(token, category, value))
    return {value: False not in found for value, found in verdicts.items() if True in found}
