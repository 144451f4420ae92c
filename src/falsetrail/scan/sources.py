"""Cut a source with escapes and tags, such as a feed, a script or a table, into segments."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from falsetrail.scan import Category, Match, Regions, Span, context
from falsetrail.scan.layers import Layer, Unescaped, tags_alone, without_tags
from falsetrail.scan.segments import METADATA, Field, Place, Segment, Spot, link_fields

_CODE_ELEMENT = re.compile(r"<(pre|code|style|script)\b[^<>]*>.*?(?:</\1>|\Z)", re.DOTALL)
_KEYS: dict[Category, re.Pattern[str]] = {
    "email": re.compile(r"(?i)e-?mail|(?<![a-z])mail(?![a-z])"),
    "phone": re.compile(r"(?i)phone|mobile|fax|(?<![a-z])tel(?![a-z])"),
    "address": re.compile(r"(?i)address|street"),
}
#: Given a value's parts in a source, returns their place: one spot for each field that they are in.
Zones = Callable[[list[Span]], list[Spot]]


class Source(Segment):
    """One view of a source that has escapes and tags: the text between the tags, or the tags."""

    def __init__(
        self, plain: Unescaped, view: Layer, zones: Zones, fields: Iterable[Field] | None
    ) -> None:
        super().__init__(view.text)
        self._plain, self._view, self._zones, self._fields = plain, view, zones, fields
        self.edges = view

    def fields(self) -> Iterable[Field]:
        if self._fields is None:
            return super().fields()
        plain, view = self._plain.span_of, self._view.position_of
        own = (each._replace(span=Span(*map(view, plain(each.span)))) for each in self._fields)
        return [*own, *link_fields(self.text)]

    def ends(self) -> Iterable[int]:
        return (match.end() for match in context.CUT_SHORT.finditer(self.text))

    def spots(self, match: Match) -> Sequence[Spot]:
        parts = [self._plain.source_of(part) for part in self._view.parts_of(match.span)]
        spots = self._zones(parts) if parts else []
        for spot in spots:
            spot.place = self.place_of(match, spot.place)
        return spots


def source_segments(
    source: str, zones: Zones, fields: Iterable[Field] | None = None
) -> list[Segment]:
    """Cut a source into its text and its tags. `fields` are spans of it; None stands for all."""
    plain = Unescaped(source)
    view = without_tags(plain.text) if "<" in plain.text else Layer([plain.text], [plain.text])
    text = Source(plain, view, zones, fields)
    if not view:
        return [text]
    code = (match.span() for match in _CODE_ELEMENT.finditer(plain.text))
    text.monospace = text.samples = Regions(Span(*map(view.position_of, each)) for each in code)
    return [text, Source(plain, tags_alone(plain.text), zones, ())]


def everywhere(place: Place, offset: int = 0) -> Zones:
    """Return the zones of a source that is one kind of place, at `offset` in its file."""
    return lambda parts: [Spot(place, moved(parts, offset))]


def by_field(source: str, fields: Callable[[], Regions], rest: Place, offset: int = 0) -> Zones:
    """Return the zones of data whose fields can be cleared one by one, as a table's cells can."""
    fields = cache(fields)

    def zones(parts: list[Span]) -> list[Spot]:
        inside: dict[Span, list[Span]] = {}
        for start, end in parts:
            for field in fields().within(Span(start, end)):
                part = Span(max(start, field.start), min(end, field.end))
                if any(map(str.isalnum, source[part.start : part.end])) or part == (start, end):
                    inside.setdefault(field, []).append(part)
        return [
            Spot(METADATA, moved(own, offset), *moved([field], offset))
            for field, own in inside.items()
        ] or [Spot(rest, moved(parts, offset))]

    return zones


def moved(parts: Iterable[Span], offset: int) -> list[Span]:
    return [Span(start + offset, end + offset) for start, end in parts]


def label_of(key: str) -> Category | None:
    """Return what a key of data, a column's heading or an attribute's name calls its value."""
    return next((category for category, words in _KEYS.items() if words.search(key)), None)
