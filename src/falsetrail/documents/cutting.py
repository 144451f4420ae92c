"""What goes from a document, what takes its place, and where its public copy sends people."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from falsetrail.html.output.values import PASSAGE
from falsetrail.html.output.words import words_for
from falsetrail.plan import Hiding
from falsetrail.scan import LABELS, Category, Details, Edit, Span, splice
from falsetrail.scan.context import wraps
from falsetrail.scan.hits import Scan
from falsetrail.scan.known import locate_all, overlapping
from falsetrail.scan.layers import Layer, Unescaped
from falsetrail.scan.segments import Segment
from falsetrail.scan.spelling import CJK

#: A file that we wrote names one of these as its producer.
PUBLIC_COPY, SINGLE_PAGE = "falsetrail public copy", "falsetrail single page"


_LETTER = rf"""[^\s|:;,()<>\[\]"“”†·•{CJK}\u3000-\u303f\uff00-\uff1f]"""
#: A word with an "@", and its neighbour if a gap parts the name from the domain.
_AT_WORD = re.compile(
    rf"(?<!{_LETTER})(?:{_LETTER}+\s?[@＠]\s?[\w-]+\.\w|{_LETTER}*(?:\w[@＠]|[@＠]\w))"
    rf"(?:{_LETTER}*(?<![.!?])|)"
)
_GLUE = re.compile(r"(?<=[a-zA-Z])(?=[\d+(])|(?<=\d)(?=[a-zA-Z]{2})|(?<=[a-z,])(?=[A-Z])")
_SPACE, _HYPHENATION = re.compile(r"(\s+)"), re.compile(r"(?<=\w)(-\n)(?=[a-z])")


class CannotCut(Exception):
    """The values cannot be taken out of a document. Its text follows "since": "it is a scan"."""


class Cut(NamedTuple):
    span: Span
    #: A category, or PASSAGE.
    kind: str


@dataclass(frozen=True)
class Offer:
    #: The page that offers the original: a whole URL, one from the document's folder, or none.
    url: str = ""
    #: The words of the page's language, or the owner's own. English ones stand in for any other.
    words: Mapping[str, str] = field(default_factory=dict)

    def neutral(self, kind: str) -> str:
        usual = {PASSAGE: "hidden text", **{str(key): label for key, label in LABELS.items()}}
        return f"[{self.words.get(kind, usual[kind])}]"

    @property
    def sentence(self) -> str:
        """It leads up to the URL. With none, it is the owner's other way of contact."""
        if not self.url:
            return self.words.get("otherwise", "")
        return words_for("en", self.words).table["offer"]

    @property
    def line(self) -> str:
        """The same in short, for the top of a page."""
        return re.split(r"[.।] |。", self.sentence)[-1] if self.url else self.sentence


@dataclass(frozen=True)
class Cutter:
    """Decides which stretches of a document's text go."""

    hide: Details
    #: Whatever may be a contact of these categories goes too, unless it `is_public`.
    doubted: Collection[Category] = ()
    is_public: Callable[[Category, str], bool] = lambda category, value: False
    hiding: Hiding = field(default_factory=Hiding)

    def cuts(self, text: str) -> list[Cut]:
        """Return them in order, with those that overlap as one."""
        plain = Unescaped(text)
        found = [*self._contacts(plain.text), *self.passages(plain.text)]
        groups = overlapping(Cut(plain.source_of(span), kind) for span, kind in found)
        return [Cut(span, min(group).kind) for span, group in groups]

    def cleared(self, text: str, offer: Offer) -> str:
        return splice(text, (Edit(*span, offer.neutral(kind)) for span, kind in self.cuts(text)))

    def is_in(self, text: str) -> bool:
        """Return whether the text still gives a value to hide, however a reader spaced it."""
        return any(self._known(Unescaped(text).text))

    def is_in_bytes(self, data: bytes) -> bool:
        """Return whether binary data spells a value, in UTF-8, UTF-16 or hexadecimal."""
        data = data.replace(b"\0", b"").lower()
        values = (value for values in self.hide.values() for value in values if len(value) > 6)
        codes = (v.encode(coding, "replace") for v in values for coding in ("utf-8", "utf-16-be"))
        return any(code.lower() in data or code.hex().encode() in data for code in codes)

    def passages(self, text: str) -> Iterator[Cut]:
        """Yield the names that the site's pages hide, and the lines that state a hidden career."""
        if self.hiding.categories:
            joined = Layer.replacing(text, _HYPHENATION, lambda _: "")
            for span in self.hiding.mentioned_in(joined.text):
                yield Cut(joined.source_of(span), PASSAGE)
            for line in re.finditer(".+", text):
                for start, end in self.hiding.stated_in(line[0]):
                    yield Cut(Span(line.start() + start, line.start() + end), PASSAGE)

    def _known(self, text: str) -> Iterator[Cut]:
        # A URL's query has "+" for a space.
        for reading in dict.fromkeys((text, text.replace("+", " ") if "://" in text else text)):
            yield from (Cut(span, kind) for kind, _, span in locate_all(reading, self.hide))
        if "@" in text and self.hide.get("email"):
            tight = Layer.replacing(text, _SPACE, lambda _: "")
            for *_, span in locate_all(tight.text, {"email": self.hide["email"]}):
                yield Cut(tight.source_of(span), "email")

    def _contacts(self, text: str) -> list[Cut]:
        whole = Layer.without(text, wraps(text))
        cuts = [*self._known(text)]
        cuts += (Cut(whole.source_of(s), kind) for s, kind in self._known(whole.text * bool(whole)))
        apart = Layer.without(text, ((Span(*m.span()), " ") for m in _GLUE.finditer(text)))
        public = []
        for reading in (whole, apart)[: 1 + bool(apart)] if self.doubted else ():
            for category, value, span, doubt, _ in Scan([Segment(reading.text)]).sighted:
                if category not in self.doubted or self.is_public(category, value):
                    public.append(reading.source_of(span))
                elif reading is whole or not (doubt or category == "email"):
                    cuts.append(Cut(reading.source_of(span), category))
        emails = " ".join(self.hide.get("email", ())).lower()
        for word in _AT_WORD.finditer(whole.text) if "@" in text or "＠" in text else ():
            span = whole.source_of(Span(*word.span()))
            is_doubted = "email" in self.doubted and not any(_meet(span, each) for each in public)
            if is_doubted or word[0].lower() in emails or any(_meet(span, c.span) for c in cuts):
                cuts.append(Cut(span, "email"))
        return cuts


def _meet(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end
