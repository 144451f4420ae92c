"""What a whole site's pages teach about its hidden passages, and what of them stays plain."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.documents.cutting import Cutter
from falsetrail.documents.text import without_passages
from falsetrail.formats import all_formats, format_named_by, text_of
from falsetrail.html import passage_review
from falsetrail.html.passage_review import ADDRESS, FILE_NAME, TEXT, Stated
from falsetrail.plan import Hiding, Rules
from falsetrail.scan import CAREER_CATEGORIES, LABELS, Category, Details, merge
from falsetrail.scan.career.mentions import Mentions, Slugs
from falsetrail.scan.career.sentences import heading_of
from falsetrail.scan.edits import joined
from falsetrail.settings import Settings, matches_path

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

    def add(self, stated: Stated) -> None:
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

    def before_learning(self, name: str) -> Hiding:
        """Return what the settings alone hide in the file of this name."""
        if self._is_public(name):
            return Hiding()
        return Hiding("all" in self.settings.hide, self.categories, self.settings.hide_elements)

    def hiding(self, name: str) -> Hiding:
        if self._is_public(name):
            return Hiding()
        kind = all_formats().get(format_named_by(name) or "")
        mentions = self._learnt.repeats if kind and kind.is_supporting else self._learnt.names
        asked = self.before_learning(name)
        return Hiding(asked.everything, asked.categories, asked.elements, mentions)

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
            yield from passage_review.findings(original, published, rules)
            parts = passage_review.plain_parts(published, rules) if self._learnt.repeats else ()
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
        whole = (each for each in self.settings.public if not each.elements and not each.values)
        return any(matches_path(name, each.pages) for each in whole)


def has_passages(document: Document, rules: Rules) -> bool:
    """Return whether protecting the document would take a passage out of it."""
    if document.format == "text":
        return without_passages(document, rules._hiding, {}) != document.text
    return document.is_page and passage_review.has_passages(document, rules)
