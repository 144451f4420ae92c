"""What a whole site's pages teach about its hidden passages, and what of them stays plain."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from itertools import chain, compress
from typing import NamedTuple

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.documents.cutting import Cutter
from falsetrail.formats import all_formats, format_named_by, text_of
from falsetrail.html import career, scripts_first
from falsetrail.html.page import RAW_TEXT, Page, unescape
from falsetrail.html.places import PUBLIC, places_in, select
from falsetrail.html.protecting.passages import may_hide, passage_text
from falsetrail.html.protecting.steps import passage_changes
from falsetrail.html.scripts.of_page import hydration_of
from falsetrail.html.versions import plain
from falsetrail.plan import NO_MENTIONS, Hiding, Rules
from falsetrail.scan import CAREER_CATEGORIES, LABELS, Category, Details, joined
from falsetrail.scan.career.names import Mentions, Slugs, acronyms_in
from falsetrail.scan.career.sentences import heading_of
from falsetrail.scan.known import merge
from falsetrail.scan.layers import undo_escapes
from falsetrail.settings import Settings

_SHORTEST_NAME = 3
_HEADING = re.compile(r"(?m)^[^\w\n]*([^\W\d_a-z][^\n.,;]{1,40}?)[^\w\n.,;]*$")
_CV_NAME = re.compile(r"(?i)(?<![a-z])(?:cv|r[eé]sum[eé]|vitae?|lebenslauf)(?![a-z])")
#: In characters. A longer document is a CV only if it has two headings such as "Education".
_LONGEST_CV = 8000
_WHAT: dict[Category, str] = {
    "name": "your name",
    "work": "an employer",
    "affiliation": "an employer or a school",
    "education": "a school",
    "occupation": "a job",
}

#: Places in a published file. A name in an address has lost its spaces and capitals.
TEXT, FILE_NAME, ADDRESS = "the page's text", "a file's name", "the address of a link or a picture"
_ADDRESS_ATTRIBUTES = ("href", "src", "srcset", "id", "name", "action", "poster")
_OURS = {"ft-w", "ft-note", "ft-x"}
#: A shorter piece of text may be in what a reader gets by chance.
_FEWEST_WORDS = 4


class Stated(NamedTuple):
    """What a page teaches the rest of its site."""

    #: The employers and schools, and with `--hide all` the person's name.
    names: tuple[tuple[str, Category], ...] = ()
    passages: tuple[str, ...] = ()
    categories: tuple[Category, ...] = ()
    #: Those of the owner's selectors and names that it has.
    selectors: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    #: Each with the name that it stands for, which another page may give as an employer.
    acronyms: tuple[tuple[str, str], ...] = ()


class _Learnt(NamedTuple):
    #: For pages, and for the feeds and search indexes that repeat them.
    names: Mentions
    repeats: Mentions
    slugs: Slugs
    digest: str


@dataclass
class HiddenText:
    """The names and passages that a site hides. Only `add` and `add_found` change them."""

    settings: Settings
    #: The categories that the owner expects to be protected, by `--fields` or by giving a value.
    expected: Collection[Category] = ()
    _stated: list[Stated] = field(default_factory=list)

    @cached_property
    def categories(self) -> frozenset[Category]:
        asked = self.settings.hide
        return frozenset(c for c in CAREER_CATEGORIES if c in asked or "all" in asked)

    @property
    def are_wanted(self) -> bool:
        """Whether the options or any page's marks hide a passage."""
        return bool(self.categories) or any(each.passages for each in self._stated)

    def stated_in(self, document: Document) -> Stated | None:
        """Return what a page's own passages teach the rest of its site; None if it hides none."""
        hiding = self._asked_for(document.name)
        rules = Rules(public=self.settings.public_elements(document.name), _hiding=hiding)
        if not document.is_page or not may_hide(document, rules):
            return None
        document = plain(document)
        page, passages = document.page, passage_changes(document, rules).passages
        named = career.names_in(document) if hiding.categories else []
        names = [(name, c) for c, name in named if c in hiding.categories - {"occupation"}]
        if hiding.everything:
            names += career.own_name(document).names.items()
        stated = (each.categories for each in career.passages_in(document) if hiding.categories)
        texts = (passage_text(page, each.pieces) for each in passages)
        # Feeds and text files lose these for good, so only what is certain goes.
        is_asked_for = hiding.everything or not hiding.categories
        doubtful = () if is_asked_for else career.doubtful_in(document)
        selected = select(page, [[each] for each in hiding.elements])
        return Stated(
            tuple(dict.fromkeys(names)),
            tuple(text for text in texts if " ".join(text.split()) not in doubtful),
            tuple(sorted({*chain(*stated), *(category for category, _ in named)})),
            tuple(compress(hiding.elements, selected)),
            tuple({name: 0 for _, name in Mentions(self.given).find(page.text)}),
            tuple(acronyms_in(page.text)) if hiding.categories else (),
        )

    def add(self, stated: Stated | None) -> None:
        if stated:
            self._stated.append(stated)
            vars(self).pop("_learnt", None)

    def add_found(self, details: Details, text: str) -> None:
        """Add what a model read in this text, as far as the text has it word for word."""
        parts = {
            part.strip(" ."): category
            for category in sorted(self.categories)
            for answer in details.get(category, ())
            for part in re.split(r"[;,\n()]| at ", answer)
            if sum(map(str.isalpha, part)) > _SHORTEST_NAME
        }
        names = tuple({name: parts[name] for _, name in Mentions(parts).find(text)}.items())
        self.add(Stated(names, categories=tuple(category for _, category in names)))

    def hiding(self, name: str) -> Hiding:
        """Return what the settings hide in the file of this name, and what other files taught."""
        kind = all_formats().get(format_named_by(name) or "")
        mentions = self._learnt.repeats if kind and kind.is_supporting else self._learnt.names
        return self._asked_for(name, mentions)

    def _asked_for(self, name: str, mentions: Mentions = NO_MENTIONS) -> Hiding:
        everything, elements = "all" in self.settings.hide, self.settings.hide_elements
        hiding = Hiding(everything, self.categories, elements, mentions)
        return Hiding() if self._is_public(name) else hiding

    @property
    def facts(self) -> str:
        """All that was learnt, as text for a cache's key."""
        return self._learnt.digest

    def cause(self, document: Document) -> str:
        """Return why a guarded document must not show its pages, or "". Only a CV must not."""
        if not self.categories or self._is_public(document.name):
            return ""
        text = text_of(document)
        headings = {line for line in _HEADING.findall(text) if heading_of(line) & self.categories}
        is_named = _CV_NAME.search(document.name.rpartition("/")[2]) and self._has_passage(document)
        is_cv = is_named or len(headings) > (len(text) > _LONGEST_CV)
        return "it is a CV, and you hide your career" * bool(is_cv)

    def are_in(self, document: Document) -> bool:
        """Return whether a PDF, a Word file or a card states what is hidden."""
        return bool(self.categories and (self._has_passage(document) or self.cause(document)))

    def _has_passage(self, document: Document) -> bool:
        return any(Cutter({}, hiding=self.hiding(document.name)).passages(text_of(document)))

    def review(self, original: Document, published: Document, rules: Rules) -> Iterator[Finding]:
        """Yield what is hidden in a published document, and what stays plain of that."""
        if published.is_page:
            if may_hide(original, rules):
                yield from _passage_findings(original, published, rules)
            parts = _plain_parts(published, rules) if self._learnt.repeats else ()
            yield from (each for part in parts for each in self.remainders(original.name, *part))
        elif published.format == "text":
            text = text_of(published) if self._learnt.repeats else ""
            yield from self.remainders(original.name, "the file", text)
            yield from self._taken(original, text) if text else ()
        elif self.are_in(published):
            yield catalogue.CAREER_IN_DOCUMENT.found(original.name)

    def _taken(self, original: Document, published: str) -> Iterator[Finding]:
        """Yield the passages that a feed or a text file has lost."""
        before, after = (" ".join(each.split()) for each in (text_of(original), published))
        spans = self.hiding(original.name).mentioned_in(before) if before != after else ()
        for text in (before[slice(*span)] for span in joined(spans, before)):
            if after.count(text) < before.count(text):
                yield catalogue.HIDDEN.found(original.name, detail=text)

    def remainders(
        self, file: str, place: str, text: str, line: int | None = None
    ) -> Iterator[Finding]:
        """Yield each hidden name or quotation that a published text still holds."""
        learnt = self._learnt
        if not learnt.repeats or self._is_public(file):
            return
        if place in (ADDRESS, FILE_NAME):
            found = list(learnt.slugs.find(text))
        else:
            sought = learnt.names if place == TEXT else learnt.repeats
            found = [name for _, name in sought.find(text)]
        for name in dict.fromkeys(name if name in learnt.names.names else "" for name in found):
            what = _WHAT[learnt.names.names[name]] if name else "hidden text"
            yield catalogue.REMAINDER.found(file, line, name, what=what, place=place)

    def closing(self) -> Iterator[Finding]:
        """Yield what is to be said of the site as a whole."""
        settings = self.settings
        if any(each in CAREER_CATEGORIES and each not in self.categories for each in self.expected):
            yield catalogue.CAREER_PLAIN.found()
        if "all" in settings.hide:
            yield catalogue.ALL_HIDDEN.found()
        elif self.categories:
            yield catalogue.MAY_BE_MISSED.found()
            found = {category for each in self._stated for category in each.categories}
            found.update(self.given[name] for each in self._stated for name in each.given)
            for category in (c for c in CAREER_CATEGORIES if c in self.categories - found):
                yield catalogue.CAREER_NOT_FOUND.found(label=LABELS[category], category=category)
        matched = {selector for each in self._stated for selector in each.selectors}
        for selector in (each for each in settings.hide_elements if each not in matched):
            yield catalogue.SELECTOR_UNMATCHED.found(detail=selector)

    @cached_property
    def given(self) -> dict[str, Category]:
        """The names that the owner added."""
        details = merge(self.settings.details, self.settings.also)
        wanted = {*self.categories, *(["name"] if "all" in self.settings.hide else [])}
        return {value: c for c, values in details.items() if c in wanted for value in values}

    @cached_property
    def _learnt(self) -> _Learnt:
        names = {name: category for each in self._stated for name, category in each.names}
        names |= self.given
        defined = (pair for each in self._stated for pair in each.acronyms)
        names |= {short: names[name] for short, name in defined if name in names}
        passages = sorted({text for each in self._stated for text in each.passages})
        digest = sha256(ascii((sorted(names.items()), passages)).encode()).hexdigest()
        return _Learnt(Mentions(names), Mentions(names, passages), Slugs(names), digest)

    def _is_public(self, name: str) -> bool:
        return any(not each.values for each in self.settings.public_in_all_of(name))


def _passage_findings(original: Document, published: Document, rules: Rules) -> Iterator[Finding]:
    """Yield a finding for each passage of a page, hidden or not, and for what cannot be hidden."""
    changes, original = passage_changes(original, rules), plain(original)
    page, name = original.page, original.name
    before, after = (
        "\n".join(unescape(each.tokens[t]) for t in _texts(each) if each.closest(t, _OURS) < 0)
        for each in (page, published.page)
    )
    for pieces in (each.pieces for each in changes.passages):
        longest = max((piece.text for piece in pieces), key=len)
        is_plain = after.count(longest) >= max(before.count(longest), 1)
        text = " ".join(passage_text(page, pieces).split())
        kind = catalogue.PASSAGE_PLAIN if is_plain else catalogue.HIDDEN
        yield kind.found(name, original.line(pieces[0].span.start), detail=text)
    for place, position in changes.plain_text.items():
        yield catalogue.TEXT_LEFT.found(name, original.line(position), place=place)
    is_shell = page.find("script") and all("noscript" in page.names_around(t) for t in _texts(page))
    if hydration_of(original) or is_shell:
        yield catalogue.FRAMEWORK_TEXT.found(name)
    elif changes.passages and scripts_first.delay_of(published):
        yield catalogue.PASSAGE_READ.found(name)


def _texts(page: Page) -> Iterator[int]:
    return (token for token in range(0, len(page.tokens), 2) if page.tokens[token].strip())


def read_in(text: str, original: Document, published: Document, rules: Rules) -> bool:
    """Return whether a reader's text has a hidden passage that the published HTML has not."""
    if not (pieces := set(passage_changes(original, rules).hidden_texts)):
        return False
    got, source = (" ".join(each.split()) for each in (text, undo_escapes(published.text)))
    long = (each for each in pieces if each.count(" ") + 1 >= _FEWEST_WORDS)
    return any(each in got and each not in source for each in long)


def _plain_parts(published: Document, rules: Rules) -> Iterator[tuple[str, str, int]]:
    """Yield the place, text and line of each part of a page that the owner did not make public."""
    page, places = published.page, places_in(published, rules)
    for token, source in enumerate(page.tokens):
        name, line = page.names[token], published.line(page.starts[token])
        if not source.strip() or name.startswith(("/", "ft-")):
            continue
        if page.closest(token, _OURS) >= 0 or places.decision(token) == PUBLIC:
            continue
        if not name:
            yield "a comment" if token % 2 else TEXT, unescape(source), line
        for key, value, _ in page.attributes(token):
            is_address = key in _ADDRESS_ATTRIBUTES or value.startswith(("http", "/"))
            yield ADDRESS if is_address else f"the {key} attribute of <{name}>", value, line
        if name in RAW_TEXT:
            yield f"a <{name}> element", undo_escapes(page.raw_text(token)), line
