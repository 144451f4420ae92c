"""The edits that take a value or a passage out of a source for good."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from falsetrail.scan import Category, Details, Edit, Span, joined, splice, stripped
from falsetrail.scan.hits import Hit, hits_in
from falsetrail.scan.layers import TAG, Layer, Unescaped

#: Gives the words that take a value's place.
StandIn = Callable[[Category], str]

_SCHEME = re.compile(r"(?:mailto|tel|sms):\Z", re.IGNORECASE)
_QUERY = re.compile(r"\?(?:subject|body|b?cc)=(?:(?!&(?:quot|gt|lt|#3[49]);)[^\s\"'<>)\\])*", re.I)


def clearings(source: str, hits: Iterable[Hit], stand_in: StandIn) -> Iterator[Edit]:
    """Yield the edits that take the hits out.

    A sentence keeps words in a value's place. A link's target goes whole, and a field that held
    only values is left empty.
    """
    ordered = sorted(hits, key=lambda hit: hit.spot.parts)
    for (field, emptied), group in groupby(ordered, key=lambda h: (h.spot.field, h.spot.emptied)):
        edits = list(_removals(source, group, stand_in))
        if field is not None and not _has_words(source, field, edits):
            yield Edit(field.start, field.end, emptied)
        else:
            yield from edits


def remove_values(source: str, details: Details, stand_in: StandIn) -> str:
    """Return a piece of source without these values, where nothing needs them."""
    hits = (hit for hit in hits_in(source, details) if hit.action == "clear")
    return splice(source, clearings(source, hits, stand_in))


def remove_passages(source: str, find: Callable[[str], Iterable[Span]], phrase: str) -> str:
    """Put the phrase in the place of what `find` gives, behind escapes. Tags stay."""
    plain = Unescaped(source)
    view, edits = Layer.replacing(plain.text, TAG, lambda _: " "), []
    for passage in joined(find(view.text), view.text):
        parts = (stripped(plain.text, *part) for part in view.parts_of(passage))
        for index, part in enumerate(part for part in parts if part.start < part.end):
            edits.append(Edit(*plain.source_of(part), "" if index else phrase))
    return splice(source, edits)


def _removals(source: str, hits: Iterable[Hit], stand_in: StandIn) -> Iterator[Edit]:
    done = 0
    for hit in hits:
        (start, end), *rest = hit.spot.parts
        words = stand_in(hit.category)
        if scheme := _SCHEME.search(source, max(start - 7, done), start):
            query = _QUERY.match(source, end)
            start, end, words = scheme.start(), query.end() if query else end, ""
        # A link's query may have taken a later value with it.
        for edit in (Edit(start, end, words), *(Edit(*part, "") for part in rest)):
            if edit.end > done:
                yield edit._replace(start=max(edit.start, done))
                done = edit.end


def _has_words(source: str, field: Span, edits: list[Edit]) -> bool:
    edges = [field.start, *(edge for edit in edits for edge in edit[:2]), field.end]
    rest = "".join(source[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    return any(map(str.isalnum, rest))
