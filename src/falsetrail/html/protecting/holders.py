"""Take the chosen text and attributes out of a page, and write our markup in their place."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, groupby, takewhile
from operator import attrgetter

from falsetrail.html.output import markup
from falsetrail.html.output.markup import SCHEMES, Spot, readable, scheme_of
from falsetrail.html.output.store import Stored
from falsetrail.html.output.values import PASSAGE, Held, Value
from falsetrail.html.output.words import Words
from falsetrail.html.page import BLOCK_ELEMENTS, HEADINGS, Page, Piece, unescape
from falsetrail.html.protecting.changes import Changes, HeldAttribute, Occurrence, Passage
from falsetrail.html.protecting.passages import passage_text
from falsetrail.html.references import is_remote, local_stylesheets, stylesheet_urls, text_of_asset
from falsetrail.html.segments import BREAKING
from falsetrail.plan import Level
from falsetrail.scan import Edit

_LONGEST = 60
#: What stands above one of these is not about what is in it.
_APART = ("footer", "aside", "nav", "header")
#: A list can be long, and a name is near its value.
_MOST_TOKENS = 60
_GAP = "…"
_GAPS = re.compile("…[… |·•/,-]*")
_LABEL = re.compile(
    r"(?i)\b(?:e-?mail|mail|tel\w*|phone|mobile?|cell|fax|add?ress?e?|contact|kontakt|call|write|"
    r"office|me|us|at|or|to)\b"
)
_WORD = re.compile(r"[^\W\d_]{2}")
#: A contact that the page leaves plain is not to be repeated.
_CONTACT = re.compile(r"(?<!\S)\S*@\S*|[+(]{0,2}\d[\d ()./-]{4,40}\d")

#: These put the text of their line between two rows of pixels.
_RAISING = ("sup", "sub", "svg", "img", "math")
_LINE_END = re.compile(r"\r\n?")


class Captions:
    """The words that tell the reader of a fallback page whose contact it shows."""

    def __init__(self, page: Page, held: Iterable[Piece]) -> None:
        self._page, self._headings, self._links = page, page.find(*HEADINGS), page.find("a")
        self._texts, pieces = page.shown[:], sorted(held, key=attrgetter("span"))
        for token, inside in groupby(pieces, attrgetter("token")):
            cuts = [page.starts[token], *chain(*(p.span for p in inside)), page.starts[token + 1]]
            plain = map(page.source.__getitem__, map(slice, cuts[::2], cuts[1::2]))
            self._texts[token] = unescape(_GAP.join(plain))
        self._end_of, self._near = cache(page.end_of), cache(self._words_near)

    def of(self, token: int) -> str:
        """Return the words of the smallest block around the token that has any, or its heading."""
        page = self._page
        nearest = bisect_left(self._headings, token)
        heading = self._headings[nearest - 1] if nearest else -1
        around = [each for each in page.ancestors(token) if page.names[each] in BLOCK_ELEMENTS]
        is_apart = any(page.names[each] in _APART for each in around)
        for block in takewhile(lambda each: each >= heading, around):
            name = page.names[block]
            # A row starts with its person, so all of its contacts share one caption.
            words = self._near(block, block if name == "tr" else token, is_apart)
            if name in _APART or _WORD.search(_LABEL.sub("", words)):
                return words
        return self._near(heading, heading, is_apart) if heading >= 0 else ""

    def _words_near(self, block: int, token: int, is_apart: bool) -> str:
        first = max(block, token - _MOST_TOKENS)
        end = min(self._end_of(block), token + _MOST_TOKENS)
        texts = self._texts[first:end]
        links = self._links[bisect_left(self._links, first - 1) : bisect_left(self._links, end)]
        others = [each for each in links if not each <= token < self._end_of(each)]
        # Several links are a menu, but one may be the person's name.
        if is_apart or (len(others) > 1 and self._page.names[block] != "tr"):
            for link in others:
                for each in range(max(link, first), min(self._end_of(link), end)):
                    texts[each - first] = _GAP
        before, after = (
            _GAPS.sub(f" {_GAP} ", " ".join(_CONTACT.sub(_GAP, "".join(part)).split()))
            for part in (texts[: token + 1 - first], texts[token + 1 - first :])
        )
        if len(before) > _LONGEST:
            before = _GAP + before[-_LONGEST:]
        words = f"{before} {after[: max(_LONGEST - len(before), 0)]}"
        return " ".join(words.split()).strip(f" ,:;{_GAP}")


def held_values(changes: Changes) -> list[Held]:
    """Return what is held, in the order that `Writer` takes: text, passages, attributes."""
    page = changes.document.page
    held = [
        *(_held_text(page, each) for each in changes.texts),
        *(held for each in changes.passages for held in _held_passage(page, each)),
        *(_held_attributes(page, *each, changes.drawn) for each in changes.attributes.items()),
    ]
    pieces = [each.pieces for each in changes.texts] + [each.pieces for each in changes.passages]
    captions = Captions(page, chain(*pieces))
    return [
        h._replace(whose=captions.of(h.position)) if h.is_linked and not h.whole else h
        for h in held
    ]


def _held_text(page: Page, occurrence: Occurrence) -> Held:
    category, spot, pieces, control = occurrence
    is_whole = len(pieces) == 1 and pieces[0].text[0] not in BREAKING
    values = [_as_parsed(each.text) for each in pieces] + [spot.text] * (not is_whole)
    sources = [page.source[start:end] for _, _, (start, end) in pieces]
    return Held(category, values, sources, pieces[0].token, control < 0)


def _held_passage(page: Page, passage: Passage) -> Iterator[Held]:
    """A place for each piece, so that a server can share them out among its URLs."""
    for index, (token, text, span) in enumerate(passage.pieces):
        held = Held("", [_as_parsed(text)], [page.source[slice(*span)]], token, is_linked=False)
        if index == passage.phrase and passage.is_linked:
            held = held._replace(
                label=PASSAGE, is_linked=True, whole=passage_text(page, passage.pieces)
            )
        yield held


def _held_attributes(page: Page, token: int, held: list[HeldAttribute], styled: set[str]) -> Held:
    back = {
        each.attribute.name: _as_parsed(each.attribute.value) for each in held if each.comes_back
    }
    sources = {each.attribute.name: page.source[slice(*each.attribute.span)] for each in held}
    drawn = {name: text for name, text in back.items() if name in styled}
    if (target := _target(held)) is None:
        return Held("", [back], [sources], token, is_linked=False, drawn=drawn)
    values: list[Value] = [back, readable(target)]
    return Held(SCHEMES.get(scheme_of(target), "link"), values, [sources], token, drawn=drawn)


def _as_parsed(text: str) -> str:
    return _LINE_END.sub("\n", text) if "\r" in text else text


def _target(held: list[HeldAttribute]) -> str | None:
    return next((each.attribute.value.strip() for each in held if each.neutral is None), None)


@dataclass
class Writer:
    changes: Changes
    stored: Stored
    words: Words
    level: Level
    #: Whether the file is a part of a page. Its first holder then loads our files, since anything
    #: beside it would change what a script or a selector finds there.
    is_fragment: bool

    def __post_init__(self) -> None:
        self._page = self.changes.document.page
        self._has_templates = bool(self._page.find("template"))
        sheets = local_stylesheets(self.changes.document).values()
        styles = [self._page.source, *map(text_of_asset, sheets)]
        self._styles_letters = any(":first-letter" in each for each in styles)
        self._line = markup.LINE * any(":first-line" in each for each in styles)
        self._served: set[int] = set()
        raised = self._page.find(*_RAISING) if self.changes.passages else ()
        self._raised = {self._page.closest(token, BLOCK_ELEMENTS) for token in raised}
        urls = stylesheet_urls(document := self.changes.document) if raised else ()
        self._has_unread_styles = any(is_remote(url) or not document.root for url in urls)

    def edits(self) -> Iterator[Edit]:
        spots = iter(self.stored.spots)
        for occurrence, spot in zip(self.changes.texts, spots, strict=False):
            yield from self._text(occurrence, spot)
        for passage in self.changes.passages:
            yield from self._passage(passage, spots)
        for (token, held), spot in zip(self.changes.attributes.items(), spots, strict=True):
            yield from self._attributes(token, held, spot)

    def _text(self, occurrence: Occurrence, spot: Spot) -> Iterator[Edit]:
        for offset, piece in enumerate(occurrence.pieces):
            words, show = "", ("" if self.level == "reveal" else None)
            if not offset:
                words, show = self._words(occurrence, spot)
            content = words + self._includes(piece.token)
            holder = markup.text_holder(spot, offset, content, show, self._flags(piece))
            yield Edit(*piece.span, holder)

    def _passage(self, passage: Passage, spots: Iterator[Spot]) -> Iterator[Edit]:
        for index, (piece, spot) in enumerate(zip(passage.pieces, spots, strict=False)):
            content = self._includes(piece.token)
            if index == passage.phrase:
                way, words = spot.way if passage.is_linked else None, self.words
                content = markup.neutral_words(words.neutral(PASSAGE), way, words.switch) + content
            flags = self._flags(piece)
            # No rule for a first letter or a first line reaches what is drawn as raised.
            is_styled = flags and (self._line or self._styles_letters or self._has_unread_styles)
            if not is_styled and self._page.closest(piece.token, BLOCK_ELEMENTS) in self._raised:
                flags = markup.RAISED
            yield Edit(*piece.span, markup.text_holder(spot, 0, content, None, flags))

    def _flags(self, piece: Piece) -> str:
        return markup.LEADS * self._leads(piece) + self._line

    def _leads(self, piece: Piece) -> bool:
        """Whether it has the first letter of a block that may style that letter."""
        page, token = self._page, piece.token
        if page.source[page.starts[token] : piece.span.start].strip():
            return False
        while token and page.names[token - 1].lstrip("/") not in BLOCK_ELEMENTS:
            token -= 2
            if page.tokens[token].strip() or page.names[token + 1] == "img":
                return False
        # A server, or a theme on another host, does not show us its styles.
        name = page.names[token - 1] if token else "br"
        return name == "p" or (self._styles_letters and name != "br" and name[0] != "/")

    def _words(self, occurrence: Occurrence, spot: Spot) -> tuple[str, str | None]:
        """What stands for the value, and the holder's `data-ft-show`."""
        label, control = occurrence.category, occurrence.control
        way = spot.way if control < 0 else None
        text, show = self.words.neutral(label), None
        if self.level == "reveal":
            # Without our script the site's own control would not show it, so it may not say so.
            leads_to_it = control < 0 or _target(self.changes.attributes.get(control, []))
            text, show = (
                (self.words.show(label), "") if leads_to_it else (text, self.words.show(label))
            )
        return markup.neutral_words(text, way, self.words.switch), show

    def _attributes(self, token: int, held: list[HeldAttribute], spot: Spot) -> Iterator[Edit]:
        target = _target(held)
        marks = markup.attribute_marks(
            spot,
            "" if target is None else markup.kind_of(target),
            waits=self.level == "reveal" and token not in self.changes.at_touch,
            drawn=" ".join(a.name for a, *_ in held if a.name in self.changes.drawn),
        )
        for attribute, neutral, _ in held:
            value = spot.way if neutral is None else neutral
            # An attribute of our own is new, and needs the space before it.
            written = markup.written({attribute.name: value})[attribute.name != markup.TITLE :]
            yield Edit(*attribute.span, written + marks)
            marks = ""
        # Only a holder of text tells our script of a shadow root, and can load our files.
        if self._page.names[token] != "title" and (includes := self._includes(token)):
            position = self._page.starts[token + 1]
            yield Edit(position, position, markup.text_holder(spot, None, includes))

    def _includes(self, token: int) -> str:
        """What the first holder in a fragment or a template carries: the head's do not reach it."""
        scope = self._page.closest(token, ("template",)) if self._has_templates else -1
        if scope in self._served or (scope < 0 and not self.is_fragment):
            return ""
        self._served.add(scope)
        return self.stored.styles + (self.stored.scripts if self.is_fragment else "")
