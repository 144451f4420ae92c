"""The pieces that a format cuts its file into: decoded text, its kind of place, and its source."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from falsetrail.scan import Category, Match, Regions, Span, context
from falsetrail.scan.spelling import visible

#: "text": a page's text and links, and a document. People get back what is taken from it.
#: "code": code samples, and attributes that scripts read. "command": a line for a terminal.
#: "metadata": feeds, indexes and the like, where an edit is for good. "script": scripts and their
#: data. "needed": what breaks without the value. "public": what the owner keeps plain.
PlaceKind = Literal["text", "code", "command", "metadata", "script", "needed", "public"]
#: Between texts that are searched as one, so that no value runs from one into the next.
GAP = "\n;\n"
# It starts with one character, which is sought fast.
_LINK = re.compile(
    r":(?i:(?<=(mailto):)|(?<=\b(tel|sms|fax):)|(?<=(callto):)"
    r"|(?<=facetime:)|(?<=skype:)(?=\+)|//(?:wa\.me/|(?:t\.me|signal\.me/#p)/(?=\+)"
    r"|(?:api\.whatsapp\.com/)?(?:send|chat|contact)/?\?(?:phone|number)=))"
    r"""/*([^?;"'`<>\\\n]{5,300})"""
)
_COPIED_TO = re.compile(r"""(?i)[?&](?:to|b?cc)=([^&"'`<>\n]{5,300})""")


class Place(NamedTuple):
    """Where a value stands. Its kind decides what is done with the value.

    Example:
        >>> falsetrail.Place("needed", "a chart's data").kind
        'needed'
    """

    kind: PlaceKind
    #: To follow "It is left in": "an inline script".
    name: str = "the text"
    #: Why what has a contact's form may be none here, to follow "It is": "in a command".
    doubt: str = ""


TEXT, METADATA = Place("text"), Place("metadata")


class Field(NamedTuple):
    """A stretch of a segment in which contacts are sought by their form.

    Example:
        >>> falsetrail.Field(falsetrail.Span(0, 8), label="phone").label
        'phone'
    """

    span: Span
    #: What the markup calls it, as a "tel:" link does. That is enough to make it sure.
    label: Category | None = None
    doubt: str = ""
    #: The one category that is sought in it, if not all are.
    only: Category | None = None


@dataclass(slots=True)
class Spot:
    """Where a stretch of a segment is in the file.

    Example:
        >>> falsetrail.Spot(falsetrail.Place("text"), [falsetrail.Span(3, 9)]).field is None
        True
    """

    place: Place
    #: The source of its characters. Tags that split it lie between the parts.
    parts: list[Span]
    #: The source of the field around it, which is emptied if it holds nothing but values.
    field: Span | None = None
    _: KW_ONLY
    #: What the field then holds.
    emptied: str = ""


class Segment:
    """A file's decoded text, or a part of it. By itself it has no way back to a source.

    Example:
        >>> falsetrail.Segment("Write to jo@example.org").place.kind
        'text'
    """

    #: The positions at which a word ends though no character shows it, as it does at a tag.
    edges: Container[int] = ()
    #: What is set in monospace, which may be code or a typeface; and what is marked as code.
    monospace = samples = Regions()
    #: True of licences and libraries, which name their own authors: only known values count.
    is_foreign = False

    def __init__(self, text: str, place: Place = TEXT) -> None:
        self.text, self.place = text, place

    def fields(self) -> Iterable[Field]:
        """Return where to look for unknown contacts. Known values are sought in all the text."""
        return [Field(Span(0, len(self.text))), *link_fields(self.text)]

    def ends(self) -> Iterable[int]:
        """Return the positions at which a summary may have been cut short with no ellipsis."""
        return ()

    def spots(self, match: Match) -> Sequence[Spot]:
        """Return where a value of the text is in the file: once for each time that it is there."""
        return [Spot(self.place_of(match, self.place), [])]

    def place_of(self, match: Match, place: Place) -> Place:
        """Return `place`, narrowed by what stands around the value: a command, a URL, code."""
        is_text = place.kind == "text"
        if self._signed.around(match.span.start):
            return Place("needed", context.SIGNED, f"in {context.SIGNED}")
        if around := context.enclosure(self.text, match.category, match.span):
            # People still read and copy a drawn value, so a page's URL or handle may be drawn.
            kind: PlaceKind = "command" if around == context.COMMAND else "text"
            if is_text or place.kind == "metadata":
                return Place(kind if is_text else "needed", around, f"in {around}")
            return place._replace(doubt=place.doubt or f"in {around}")
        if context.is_code(self.text, match, self.monospace, self.samples):
            kind = "code" if is_text else place.kind
            return Place(kind, context.SAMPLE, f"in {context.SAMPLE}")
        return place

    @cached_property
    def _signed(self) -> Regions:
        return context.signed_regions(self.text)


class Statements(Segment):
    """What a file states in so many words, as JSON-LD does. The values stand in other segments."""

    def __init__(self, stated: Iterable[tuple[Category, str]]) -> None:
        super().__init__("")
        self._stated = stated

    def fields(self) -> Iterable[Field]:
        """Read the statements into `text`, only now that they are needed, and return them."""
        fields, texts, start = list[Field](), list[str](), 0
        for category, text in self._stated:
            texts.append(" ".join(visible(text).split()))
            fields.append(Field(Span(start, start + len(texts[-1])), category))
            start += len(texts[-1]) + len(GAP)
        self.text = GAP.join(texts)
        return fields

    def spots(self, match: Match) -> Sequence[Spot]:
        return ()


def link_fields(text: str) -> Iterator[Field]:
    """Yield the recipients of the mail, phone and chat links in a decoded text."""
    for link in _LINK.finditer(text):
        (start, end), scheme = link.span(4), link[1] or link[2] or link[3] or ""
        before = text[max(link.start() - len(scheme) - 1, 0) : link.start() - len(scheme)]
        if before not in ("'", '"', "`"):
            # In running text, "Tel:" is a label, and a link ends at the first space.
            if scheme != scheme.lower() and before != "=":
                continue
            end = start + len(re.split(r"[\s)]", link[4])[0])
        yield Field(Span(start, end), "email" if link[1] else "phone")
        while link[1] and (other := _COPIED_TO.search(text, end, end + 400)):
            if re.search(r"""["'`<>\n]""", text[end : other.start()]):
                break
            yield Field(Span(*other.span(1)), "email")
            end = other.end()
