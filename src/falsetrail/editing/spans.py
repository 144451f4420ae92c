"""Find values in source text that may be escaped, and take them out of it."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from falsetrail.details import Category, Details, Span, locate_all
from falsetrail.markup.decoding import Edit, splice
from falsetrail.markup.escapes import undo_escapes

_ESCAPE = re.compile(
    r"&#?\w{1,32};|&#\d{1,7}|%[0-7][0-9a-f]|%[c-f][0-9a-f](?:%[89ab][0-9a-f]){1,3}"
    r"|\\(?:u[0-9a-f]{4}|x[0-9a-f]{2}|[\\/nt])",
    re.IGNORECASE,
)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*+>|<!--[^<>]*+>")
_SCHEME = re.compile(r"(?:mailto|tel):\Z", re.IGNORECASE)


class Hit(NamedTuple):
    category: Category
    value: str
    #: The source of its characters. Tags that split the value lie between the parts.
    parts: list[Span]


class _Layer:
    """A text with one kind of encoding undone, and the way back."""

    def __init__(self, source: str, pattern: re.Pattern[str], undo: Callable[[str], str]) -> None:
        self._edits = [Edit(*match.span(), undo(match[0])) for match in pattern.finditer(source)]
        self.text = splice(source, self._edits)
        self._starts: list[int] = []
        shrunk = 0
        for edit in self._edits:
            self._starts.append(edit.start - shrunk)
            shrunk += edit.end - edit.start - len(edit.text)

    def source_of(self, span: Span) -> Span:
        return Span(self._character(span.start).start, self._character(span.end - 1).end)

    def _character(self, position: int) -> Span:
        index = bisect_right(self._starts, position) - 1
        if index < 0:
            return Span(position, position + 1)
        edit = self._edits[index]
        past = position - self._starts[index] - len(edit.text)
        return (
            Span(edit.start, edit.end) if past < 0 else Span(edit.end + past, edit.end + past + 1)
        )


def _undo(escape: str) -> str:
    if escape[0] == "\\":
        return undo_escapes(escape)
    return html.unescape(escape) if escape[0] == "&" else unquote(escape)


def find_in_source(source: str, details: Details) -> list[Hit]:
    """The values in `source`, behind up to two layers of escapes and split by any tags.

    That is how a feed holds a page: its HTML, entities and all, is escaped once more.
    """
    once = _Layer(source, _ESCAPE, _undo)
    twice = _Layer(once.text, _ESCAPE, _undo)
    stacks = [[twice, once]]
    if "<" in twice.text:
        stacks.append([_Layer(twice.text, _TAG, lambda _: ""), twice, once])
    hits: dict[int, Hit] = {}
    for layers in stacks:
        for category, value, span in locate_all(layers[0].text, details):
            parts: list[Span] = []
            for position in range(*span):
                part = Span(position, position + 1)
                for layer in layers:
                    part = layer.source_of(part)
                if parts and part.start <= parts[-1].end:
                    part = Span(parts.pop().start, part.end)
                parts.append(part)
            hits[parts[0].start] = Hit(category, value, parts)
    return [hits[start] for start in sorted(hits)]


def remove_values(
    source: str, details: Details, stand_in: Callable[[Category], str] = lambda _: ""
) -> str:
    """`source` without the values. A "mailto:" or "tel:" goes with its value."""
    edits = []
    for hit in find_in_source(source, details):
        first, *rest = hit.parts
        scheme = _SCHEME.search(source, max(first.start - 7, 0), first.start)
        edits.append(
            Edit(scheme.start() if scheme else first.start, first.end, stand_in(hit.category))
        )
        edits += (Edit(*part, "") for part in rest)
    return splice(source, edits)


_JSON_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"?(\s*+:)?', re.DOTALL)


def remove_from_json(source: str, details: Details) -> str:
    """Clear the strings one by one, so that the structure stays. Keys and numbers are left."""
    edits = []
    for match in _JSON_STRING.finditer(source):
        if not match[2] and (cleared := remove_values(match[1], details)) != match[1]:
            edits.append(Edit(*match.span(1), cleared))
    return splice(source, edits)
