"""Choose a page's hidden passages, and take them out of its text, attributes and metadata."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from urllib.parse import urlsplit

from falsetrail.document import Document, once_per_document
from falsetrail.html import career
from falsetrail.html.output import markup
from falsetrail.html.output.markup import STARTS, kind_of, scheme_of
from falsetrail.html.output.words import language_of, words_for
from falsetrail.html.page import BLOCK_ELEMENTS, Attribute, Page, Piece, unescape
from falsetrail.html.placement import UNCLOAKABLE
from falsetrail.html.places import HIDE, MARK, PUBLIC, places_in
from falsetrail.html.protecting.changes import Changes, HeldAttribute, Passage
from falsetrail.html.references import is_remote
from falsetrail.html.scripts.segments import remove_from_json
from falsetrail.html.segments import CONTROLS
from falsetrail.plan import TWIN, Hiding, Plan, Rules
from falsetrail.scan import Edit, Regions, Span, joined, stripped
from falsetrail.scan.career.names import Mentions
from falsetrail.scan.edits import remove_passages, remove_values

#: Attributes that hold words for people. Other data may be a script's options.
_TEXT = re.compile(
    r"alt|title|aria-(?:label|description)|"
    r"data-(?:[\w-]+-)?(?:title|caption|description|name|label|text|tooltip|alt|author)"
)
#: The metadata that tells browsers how to treat the page.
_SETTING = re.compile(
    r"viewport|theme-color|color-scheme|referrer|generator|format-detection|.*bots?|.*verif.*|"
    r".*validate.*|csrf.*|.*web-app-(?:capable|status.*)|msapplication-.*|handheld.*|mobileopt.*|"
    r"(?:og|twitter):(?:type|card|locale.*|(?:image|video):(?:type|width|height))|fb:.*|turbo.*"
)
_SUMMARY = re.compile(r"(?:.*[:.])?(?:title|description|site_name)")
#: Browsers, servers and libraries act on these comments.
_DIRECTIVE = re.compile(r"<!--(?:\s*(?:\[|#|<!\[|\?|/?(?:ko|lit-|astro:|wp:))|\W*\Z)")
_LOOSE_ENDS = re.compile(r"\A[\s|·•–—:,/@-]+|(?:[\s|·•–—:,/@-]|\b(?:at|of)\b)+\Z|\(\s*\)")
_TWIN_URL = "twin.example/of-a-hidden-link"

#: Reader view drops these, and with them the way to the text.
_ASIDE = {"nav", "header", "footer", "aside", "noscript", "template", "label", "h1"}
#: A server puts each piece into a URL, which has room for this much.
_CHUNK = re.compile(r"\S.{0,300}\S{0,300}", re.DOTALL)


def may_hide(document: Document, rules: Rules) -> bool:
    """Return False for most pages without passages, at next to no cost."""
    return bool(rules._hiding) or MARK in document.text


@once_per_document
def hidden_in(document: Document, rules: Rules) -> tuple[list[Piece], dict[str, int]]:
    """Return the text that the rules hide, and where it first cannot be, by the kind of place."""
    page, hiding, places = document.page, rules._hiding, places_in(document, rules)
    pieces, left = list[Piece](), dict[str, int]()
    texts = range(0, len(page.tokens), 2)
    whole = (t for t in texts if hiding.everything or places.decision(t) == HIDE)
    spans = [*(page.shown_span(token, token + 1) for token in whole), *_found(document, hiding)]
    for piece in (piece for span in joined(spans, page.text) for piece in page.pieces(span)):
        if places.decision(piece.token) == PUBLIC:
            continue
        if (around := page.closest(piece.token, UNCLOAKABLE)) >= 0:
            left.setdefault(UNCLOAKABLE[page.names[around]], piece.span.start)
        else:
            pieces.append(piece)
    return pieces, left


def _mentions_in(document: Document, hiding: Hiding, text: str) -> Iterator[Span]:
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
    spans = joined([*spans, *_mentions_in(document, hiding, text)], text)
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


def _grouped(page: Page, pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Group the pieces that have no plain text between them."""
    passages: list[list[Piece]] = []
    for piece in pieces:
        if passages and not _between(page, passages[-1][-1], piece).strip():
            passages[-1].append(piece)
        else:
            passages.append([piece])
    return passages


def passage_text(page: Page, passage: list[Piece]) -> str:
    """Return a passage as people read it, with a line for each block."""
    parts = [" ".join(piece.text.split()) for piece in passage]
    for index, (before, piece) in enumerate(pairwise(passage)):
        names = (page.names[each].lstrip("/") for each in range(before.token, piece.token))
        is_parted = not BLOCK_ELEMENTS.isdisjoint(names)
        parts[index] += "\n" if is_parted else " " * bool(_between(page, before, piece))
    return "".join(parts)


def _between(page: Page, first: Piece, second: Piece) -> str:
    if first.token == second.token:
        return unescape(page.source[first.span.end : second.span.start])
    after = page.source[first.span.end : page.starts[first.token + 1]]
    before = page.source[page.starts[second.token] : second.span.start]
    return unescape("".join([after, *page.tokens[first.token + 2 : second.token : 2], before]))


def choose_passages(changes: Changes, hidden: list[Piece], *, in_chunks: bool) -> None:
    page, contacts = changes.document.page, defaultdict[int, list[Span]](list)
    for piece in (piece for each in changes.texts for piece in each.pieces):
        contacts[piece.token].append(piece.span)
    pieces = [part for p in hidden for part in _around(page, p, contacts.get(p.token))]
    if in_chunks:
        chunks = ((p.token, each) for p in pieces for each in _CHUNK.finditer(page.source, *p.span))
        pieces = [part for token, chunk in chunks for part in _part(page, token, *chunk.span())]
    changes.passages += (_with_phrase(page, each) for each in _grouped(page, pieces))
    for parent in {page.parents[piece.token] for piece in pieces} - {-1}:
        changes.holders.update((parent, *page.ancestors(parent)))
    changes.twin += (Edit(*piece.span, TWIN) for piece in pieces)


def _around(page: Page, piece: Piece, contacts: list[Span] | None) -> Iterator[Piece]:
    if not contacts:
        yield piece
        return
    start, end = piece.span
    for contact in (*sorted(contacts), Span(end, end)):
        yield from _part(page, piece.token, start, min(contact.start, end))
        start = max(start, contact.end)


def _part(page: Page, token: int, start: int, end: int) -> Iterator[Piece]:
    span = stripped(page.source, start, end)
    if (text := unescape(page.source[slice(*span)])).strip():
        yield Piece(token, text, span)


def _with_phrase(page: Page, pieces: list[Piece]) -> Passage:
    """The phrase stands where it can be a link, and where reader view is likely to keep it."""
    free = [at for at, piece in enumerate(pieces) if page.closest(piece.token, CONTROLS) < 0]
    for index in free:
        marks = (page.attribute(each, "hidden") for each in page.ancestors(pieces[index].token))
        if page.closest(pieces[index].token, _ASIDE) < 0 and all(each is None for each in marks):
            return Passage(pieces, index, is_linked=True)
    return Passage(pieces, min(free, default=0), is_linked=bool(free))


class PassageMarkup:
    """Takes passages out of the markup. Where a contact was taken too, this overrules that."""

    def __init__(self, changes: Changes, plan: Plan) -> None:
        self._changes, self._plan = changes, plan
        self._page, self._hiding = changes.document.page, plan.rules._hiding
        self._words = words_for(language_of(self._page), plan.words)
        self._phrase = self._words.neutral("passage")
        #: With no title, the runtime or else the browser names the tab for the site's address.
        self._title = plan.words.get("title", urlsplit(plan.site_url).hostname or "")
        self._edits: list[Edit] = []
        passages = [[piece.token for piece in each.pieces] for each in changes.passages]
        self._runs = Regions(Span(tokens[0], tokens[-1]) for tokens in passages)
        self._around_pieces = {each for t in chain(*passages) for each in self._page.ancestors(t)}

    def clear(self) -> None:
        page, places = self._page, places_in(self._changes.document, self._plan.rules)
        for token in range(1, len(page.tokens), 2):
            if (decision := places.decision(token)) == PUBLIC:
                continue
            is_marked = decision == HIDE or (not self._hiding.everything and self._is_within(token))
            is_whole = is_marked or self._hiding.everything
            if not is_whole and not self._hiding:
                continue
            if page.tokens[token].startswith("<!--"):
                self._comment(token, is_whole)
                continue
            for attribute in page.attributes(token):
                if attribute.value.strip():
                    self._attribute(token, attribute, is_whole, is_marked)
            self._content(token, is_whole)
        ours = Regions(sorted(Span(each.start, each.end) for each in self._edits))
        changes = self._changes
        changes.edits = [e for e in changes.edits if not ours.around(e.start)] + self._edits
        if changes.twin:
            # Or their numbers would tell which of them hold a contact.
            changes.attributes = dict(sorted(changes.attributes.items()))

    def _is_within(self, token: int) -> bool:
        """Whether a tag is between the pieces of a passage, or is an inline one around some."""
        is_inline = self._page.names[token] not in (*BLOCK_ELEMENTS, "html")
        return bool(self._runs.around(token)) or (is_inline and token in self._around_pieces)

    def _less_passages(self, text: str, phrase: str) -> str:
        """Return the text itself if it holds no passage, and else without its contacts too."""

        def find(plain: str) -> Iterator[Span]:
            yield from self._hiding.stated_in(plain)
            yield from _mentions_in(self._changes.document, self._hiding, plain)

        cleared = remove_passages(text, find, phrase)
        return text if cleared == text else self._less_contacts(cleared)

    def _less_contacts(self, text: str) -> str:
        return remove_values(text, self._plan.hide, self._words.neutral)

    def _put(self, span: Span, text: str, twin: str | None = None) -> None:
        """Clear a place for good."""
        self._edits.append(Edit(*span, text))
        if twin is None:
            twin = text.replace(html.escape(self._phrase), TWIN)
        self._changes.twin.append(Edit(*span, twin))

    def _comment(self, token: int, is_whole: bool) -> None:
        source = self._page.tokens[token]
        if _DIRECTIVE.match(source) or not source.endswith("-->"):
            return
        if is_whole or self._less_passages(source[4:-3], "") != source[4:-3]:
            self._put(self._page.span(token), "<!---->", f"<!--{TWIN}-->")

    def _attribute(self, token: int, attribute: Attribute, is_whole: bool, is_marked: bool) -> None:
        element, (name, value, _) = self._page.names[token], attribute
        if name == "href" and element in ("a", "area"):
            if is_whole and self._tells_something(value.strip(), is_marked):
                twin = STARTS.get(kind_of(value), "//") + _TWIN_URL
                self._hold(token, HeldAttribute(attribute, None), twin)
        elif name == "content" and self._page.attribute(token, "http-equiv") is None:
            self._metadata(token, attribute, is_whole)
        elif name == "placeholder" or (name, element) == ("value", "input"):
            if is_whole and self._page.attribute(token, "type") not in ("hidden", "radio"):
                self._changes.plain_text.setdefault("a form", attribute.span.start)
        elif _TEXT.fullmatch(name) and "stylesheet" not in str(self._page.attribute(token, "rel")):
            neutral = self._phrase if is_whole else self._less_passages(value, self._phrase)
            if neutral != value:
                self._text_attribute(token, attribute, neutral)

    def _tells_something(self, target: str, is_marked: bool) -> bool:
        """A site must stay whole without scripts, so `--hide all` leaves its links to itself."""
        if target.lower().startswith(("#", "javascript:", "data:")):
            return False
        if is_remote(target):
            own = self._plan.site_url.partition("//")[2]
            return is_marked or not (own and f"{target.partition('//')[2]}/".startswith(own))
        return is_marked or bool(scheme_of(target))

    def _text_attribute(self, token: int, attribute: Attribute, neutral: str) -> None:
        element, twin = self._page.names[token], neutral.replace(self._phrase, TWIN)
        if element in ("link", "meta"):
            self._put(attribute.span, markup.written({attribute.name: neutral})[1:])
        else:
            # Without its label, a screen reader speaks a link's content, which has the truth.
            has_content = element in ("a", "button") and token in self._changes.holders
            is_needless = attribute.name == "aria-label" and has_content
            self._hold(token, HeldAttribute(attribute, "" if is_needless else neutral), twin)

    def _hold(self, token: int, held: HeldAttribute, twin: str) -> None:
        changes, attribute = self._changes, held.attribute
        earlier = changes.attributes.get(token, [])
        same = [each for each in earlier if each.attribute == attribute]
        if same and self._plan.level == "reveal" and held.neutral is None:
            return
        if not earlier:
            changes.at_touch.add(token)
        earlier[:] = [each for each in earlier if each not in same]
        changes.hold(token, held)
        changes.twin.append(Edit(*attribute.span, markup.written({attribute.name: twin})[1:]))

    def _metadata(self, token: int, content: Attribute, is_whole: bool) -> None:
        keys = (self._page.attribute(token, each) for each in ("name", "property", "itemprop"))
        key = next(filter(None, keys), "")
        if _SETTING.fullmatch(key.lower()) or re.fullmatch(r"(?:https?:|\.*)/\S*", content.value):
            return
        if is_whole and _SUMMARY.fullmatch(key.lower()):
            cleared = self._title
        elif is_whole or career.categories_of(key) & self._hiding.categories:
            cleared = ""
        else:
            cleared = self._less_passages(content.value, self._phrase)
        if cleared != content.value:
            twin = f'content="{TWIN}"' if is_whole else None
            self._put(content.span, markup.written({"content": cleared})[1:], twin)

    def _content(self, token: int, is_whole: bool) -> None:
        page, name = self._page, self._page.names[token]
        if name not in ("title", "script", "textarea", "xmp"):
            return
        span, source = page.content(token), page.raw_text(token)
        if not source.strip():
            return
        if name == "title" and not page.is_foreign(page.parents[token]):
            self._page_title(token, span, is_whole)
        elif "ld+json" in (page.attribute(token, "type") or "").lower():
            cleared = "{}" if is_whole else self._json(source)
            if cleared != source:
                self._put(span, cleared)
        elif is_whole and name != "script":
            place = "the text of an inline SVG" if name == "title" else "a form"
            self._changes.plain_text.setdefault(place, span.start)

    def _page_title(self, token: int, span: Span, is_whole: bool) -> None:
        """People get it back at the touch, for their tabs and bookmarks."""
        title = unescape(self._page.source[slice(*span)])
        cleared = self._title if is_whole else self._less_passages(title, "")
        if cleared == title:
            return
        if not is_whole:
            cleared = " ".join(_LOOSE_ENDS.sub("", cleared).split()) or self._title
        text = html.escape(cleared, quote=False)
        self._put(span, text, TWIN if is_whole else f"{text} {TWIN}")
        self._changes.title = cleared
        truth = self._less_contacts(title) if self._plan.level == "reveal" else title
        attribute = Attribute(markup.TITLE, truth, Span(span.start - 1, span.start - 1))
        self._changes.attributes[token] = [HeldAttribute(attribute, cleared)]
        self._changes.at_touch.add(token)

    def _json(self, source: str) -> str:
        try:
            data = json.loads(source, strict=False)
            if (cleared := self._data(data)) == data:
                return source
        except (ValueError, RecursionError):
            return self._less_passages(source, self._phrase)
        text = json.dumps(cleared, ensure_ascii=source.isascii()).replace("<", "\\u003c")
        return remove_from_json(text, self._plan.hide, self._words.neutral)

    def _data(self, data: object) -> object:
        if isinstance(data, dict):
            return {
                key: value if key == "@type" else self._data(value)
                for key, value in data.items()
                if not career.categories_of(key) & self._hiding.categories
            }
        if isinstance(data, list):
            return list(map(self._data, data))
        return self._less_passages(data, self._phrase) if isinstance(data, str) else data
