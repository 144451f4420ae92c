"""The eight categories, a person's details, the places of values in a text, and edits there."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from falsetrail.errors import FalsetrailError, one_of

Category = Literal[
    "name", "email", "phone", "address", "work", "education", "affiliation", "occupation"
]
CATEGORIES: tuple[Category, ...] = get_args(Category)
CONTACT_CATEGORIES: tuple[Category, ...] = ("email", "phone", "address")
CAREER_CATEGORIES: tuple[Category, ...] = ("work", "education", "affiliation", "occupation")

#: A person's values by category, the main one first. A category without a value is left out.
Details = Mapping[Category, Sequence[str]]
#: What all the spellings of one value share.
Key = tuple[Category, str]

#: How a sentence names each category.
LABELS: Mapping[Category, str] = {
    "name": "name",
    "email": "email address",
    "phone": "phone number",
    "address": "mailing address",
    "work": "work experience",
    "education": "education",
    "affiliation": "affiliation",
    "occupation": "occupation",
}


class Span(NamedTuple):
    """The characters from `start` up to `end`.

    Example:
        >>> "Mail jo@example.org"[slice(*falsetrail.Span(5, 7))]
        'jo'
    """

    start: int
    end: int


class Match(NamedTuple):
    """A value at one place of a text.

    Example:
        >>> falsetrail.Match("email", "jo@example.org", falsetrail.Span(5, 19)).span.end
        19
    """

    category: Category
    value: str
    span: Span


class Sighting(NamedTuple):
    """What has the form of a contact, in a text that nobody told us about."""

    category: Category
    value: str
    span: Span
    #: Why it is only possible, to follow "It is": "in a command". "" where it is sure.
    doubt: str = ""
    #: The index of the segment that the span is of.
    segment: int = 0


class Regions:
    """Spans of a text that do not overlap, in order."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._spans = list(spans)
        self._starts = [span.start for span in self._spans]

    def __iter__(self) -> Iterator[Span]:
        return iter(self._spans)

    def within(self, span: Span) -> Iterator[Span]:
        """Yield those that overlap a span."""
        first, last = (bisect_right(self._starts, at) for at in (span.start, span.end - 1))
        return (each for each in self._spans[max(first - 1, 0) : last] if each.end > span.start)

    def around(self, position: int) -> Span | None:
        index = bisect_right(self._starts, position) - 1
        return self._spans[index] if index >= 0 and position < self._spans[index].end else None


def parse_category(text: str) -> Category:
    return one_of(CATEGORIES, "category", text.strip().lower())


def category_of(contact: str) -> Category:
    """Return the category that a contact's form suggests."""
    if "@" in contact:
        return "email"
    return "address" if sum(map(str.isalpha, contact)) > 3 else "phone"


def each_value(details: Details) -> list[tuple[Category, str]]:
    return [(category, value) for category, values in details.items() for value in values]


def values_of(matches: Iterable[tuple[Category, str, *tuple[object, ...]]]) -> Details:
    """Return each value that was found, once."""
    found: dict[Category, dict[str, None]] = {}
    for category, value, *_ in matches:
        found.setdefault(category, {})[value] = None
    return {category: list(values) for category, values in found.items()}


def filtered(details: Details, is_wanted: Callable[[Category, str], object]) -> Details:
    kept = {c: [value for value in values if is_wanted(c, value)] for c, values in details.items()}
    return {category: values for category, values in kept.items() if values}


def contacts_of(details: Details) -> Details:
    return {category: details[category] for category in CONTACT_CATEGORIES if category in details}


def parse_fields(fields: str | Collection[str]) -> tuple[Category, ...]:
    groups = {"contact": CONTACT_CATEGORIES, "all": CATEGORIES}
    words = fields.replace(",", " ").split() if isinstance(fields, str) else fields
    chosen = {c for word in words for c in groups.get(word.lower()) or [parse_category(word)]}
    if not chosen:
        raise FalsetrailError("no fields given; choose contact, all, or a list such as email,phone")
    return tuple(category for category in CATEGORIES if category in chosen)


def stripped(text: str, start: int, end: int) -> Span:
    """Return a span of the text without the space at its ends. It is empty if that is all."""
    part = text[start:end]
    return Span(start := end - len(part.lstrip()), start + len(part.strip()))


class Edit(NamedTuple):
    """Put `text` in place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


def splice(text: str, edits: Iterable[Edit]) -> str:
    """Return the text with the edits made. Edits that overlap are a bug, and raise ValueError."""
    parts: list[str] = []
    position = 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        if start < position:
            raise ValueError(f"two edits overlap at character {start}")
        parts += (text[position:start], new)
        position = end
    return "".join(parts) + text[position:]


def joined(spans: Iterable[Span], text: str) -> list[Span]:
    """Return the spans in order, with those that overlap or have only space between as one."""
    whole: list[Span] = []
    for start, end in sorted(spans):
        if whole and not text[whole[-1].end : start].strip():
            whole[-1] = Span(whole[-1].start, max(end, whole[-1].end))
        else:
            whole.append(Span(start, end))
    return whole
