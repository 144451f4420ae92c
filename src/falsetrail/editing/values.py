"""Find, and cut out, all of a person's values in the strings of a PDF or Word file."""

from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

from falsetrail.details import Category, Details, locate
from falsetrail.editing.result import Leftover
from falsetrail.markup.decoding import Edit, splice

CV_NOTICE = (
    "Recruiters' software reads the decoys too. Publish this copy on the web, and send the "
    "original with applications."
)


class Found(NamedTuple):
    start: int
    end: int
    category: Category
    value: str


def find_values(text: str, details: Details) -> list[Found]:
    """In order, and without overlaps: of two spans that overlap, the later is trimmed."""
    spans = (
        Found(*span, category, value)
        for category, values in details.items()
        for value in values
        for span in locate(text, category, value)
    )
    found: list[Found] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        end = found[-1].end if found else 0
        if span.end > end:
            found.append(span._replace(start=max(span.start, end)))
    return found


def holds_value(text: str, details: Details) -> bool:
    """Also through the escapes of a link."""
    return any(find_values(spelling, details) for spelling in _spellings(text))


def without_values(text: str, details: Details) -> str:
    """What is left of `text`; nothing, where a value is in it behind escapes."""
    rest = splice(text, (Edit(span.start, span.end, "") for span in find_values(text, details)))
    return "" if holds_value(rest, details) else rest


def leftovers(file: str, text: str, details: Details, place: str) -> list[Leftover]:
    spans = (span for spelling in _spellings(text) for span in find_values(spelling, details))
    return list(dict.fromkeys(Leftover(file, span.category, span.value, place) for span in spans))


def _spellings(text: str) -> dict[str, None]:
    return dict.fromkeys((text, unquote(text), unquote_plus(text)))
