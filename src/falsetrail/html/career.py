"""Where a page states a career: in sections, in labelled rows, for machines, and in sentences."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from falsetrail.document import Document, once_per_document
from falsetrail.formats import scan_of
from falsetrail.html.page import BLOCK_ELEMENTS, HEADINGS, Page
from falsetrail.html.segments import TextSpot
from falsetrail.html.statements import structured_details
from falsetrail.scan import CAREER_CATEGORIES, Category, Edit, Span, contacts_of, splice, values_of
from falsetrail.scan.career.names import (
    Mentions,
    employers_in,
    jobs_in,
    organisations_in,
    short_forms,
)
from falsetrail.scan.career.sentences import (
    WORK,
    Categories,
    career_in,
    has_a_person,
    heading_of,
    is_other_heading,
)

#: The rank of a line that is only set like a heading.
_LOWEST = len(HEADINGS)
_LONGEST_ENTRY_LINE = 16
_LABELS = ("th", "td", "dt")
_LOOKS_LIKE_A_HEADING = re.compile(r"<(?:b|strong|legend|summary|caption|u)\b|title|head", re.I)
_CODE, _MOST_CODE = ("code", "pre", "tt", "kbd"), 10
_NO_CONTENT = ("nav", "button", "select", "form")
_INLINE_LABEL = re.compile(r"""\s*["']?([^\W\d][\w ]{1,24})["']?\s*[:：=]\s*(?=\S)""")
#: The properties of schema.org, and the classes of h-card and h-resume.
_PROPERTIES: dict[str, Categories] = {
    **dict.fromkeys(("hasOccupation", "p-experience"), WORK),
    **dict.fromkeys(("alumniOf", "hasCredential", "p-education"), frozenset(("education",))),
    **dict.fromkeys(
        ("worksFor", "affiliation", "p-org", "org", "p-affiliation", "organization-name"),
        frozenset(("affiliation",)),
    ),
    **dict.fromkeys(("jobTitle", "roleName", "p-job-title", "p-role"), frozenset(("occupation",))),
}
_MAY_BE_MARKED = re.compile(r"itemprop|property=|\bp-[a-z]|\borg", re.IGNORECASE)


class Passage(NamedTuple):
    #: Where it is in `Page.text`.
    span: Span
    categories: Categories
    #: Whether it is a part of a CV, and no sentence.
    is_entry: bool = False


class _Line(NamedTuple):
    """The text between two tags of blocks."""

    #: Its first text token that is not blank.
    token: int
    span: Span
    text: str


@once_per_document
def passages_in(document: Document) -> list[Passage]:
    """Return every passage that states a career. They may overlap."""
    page = document.page
    lines = _lines(document)
    # In a manual, "Role" and "Function" label no person.
    has_labels = len(page.find(*_CODE)) <= _MOST_CODE
    found = [*_Sections(page, lines, has_labels).passages(), *_marked(page)]
    for line in lines:
        label = _INLINE_LABEL.match(line.text)
        if label and (categories := heading_of(label[1], is_label=has_labels)):
            found.append(Passage(Span(line.span.start + label.end(), line.span.end), categories))
        elif not heading_of(line.text) or len(line.text.split()) > 3:
            at = line.span.start
            found += (Passage(Span(at + a, at + b), c) for (a, b), c in career_in(line.text))
    return sorted(found, key=lambda each: each.span)


def categories_of(key: str) -> Categories:
    """Return what a property of structured data, or a <meta> of this name, states."""
    if key.lower().endswith(("institution", "affiliation")):
        return frozenset(("affiliation",))
    return _PROPERTIES.get(key.removeprefix("schema:"), frozenset())


@once_per_document
def own_name(document: Document) -> Mentions:
    """Return what finds the name of the person whom the page is about."""
    names = (each.value for each in scan_of(document).sighted if each.category == "name")
    return Mentions(dict.fromkeys(islice(names, 1), "name"))


@once_per_document
def names_in(document: Document) -> list[tuple[Category, str]]:
    """Return the employers, schools and jobs that the page's passages and its data name."""
    for_machines = (each[:2] for each in structured_details(document))
    names = [e for e in (*_names_in_passages(document), *for_machines) if e[0] in CAREER_CATEGORIES]
    page, own = document.page, " ".join(own_name(document).names).split()
    language = "".join(page.attribute(each, "lang") or "" for each in page.find("html"))[:2].lower()
    employers = dict.fromkeys(name for category, name in names if category == "affiliation")
    short = (form for name in employers for form in short_forms(name, language) if form not in own)
    return list(dict.fromkeys([*names, *(("affiliation", form) for form in short)]))


def doubtful_in(document: Document) -> set[str]:
    """Return the passages that no pronoun, name or heading vouches for, such as "Queue manager"."""
    alone = (each.span for each in passages_in(document) if not each.is_entry)
    texts = (" ".join(document.page.text[start:end].split()) for start, end in alone)
    return {text for text in texts if not has_a_person(text) and not any(organisations_in(text))}


def _names_in_passages(document: Document) -> Iterator[tuple[Category, str]]:
    lines, shown = _lines(document), _without_contacts(document)
    starts = [line.span.start for line in lines]
    for (start, end), categories, is_entry in passages_in(document):
        touched = lines[max(bisect_right(starts, start) - 1, 0) : bisect_left(starts, end)]
        parts = (shown[max(a, start) : min(b, end)] for _, (a, b), _ in touched)
        texts = [" ".join(part.split()) for part in parts if part.strip()]
        if is_entry and all(len(text.split()) < _LONGEST_ENTRY_LINE for text in texts[:1]):
            # A stylesheet parts what stands in elements of its own.
            texts = [" ".join(each.text.split()) for each in document.page.pieces(Span(start, end))]
        names = [name for text in texts for name in organisations_in(text)]
        if is_entry and "work" in categories:
            names += employers_in(texts)
        elif is_entry and categories == {"affiliation"}:
            short = (text for text in texts if len(text.split()) < 8)
            names += (text for text in short if text[0].isupper() and text[-1] != ":")
        for category in sorted(categories & {"education", "affiliation"}):
            yield from ((category, name) for name in names)
        # The prose under a heading speaks of other people's jobs too.
        titles = (text for text in texts if not is_entry or len(text.split()) < _LONGEST_ENTRY_LINE)
        if "occupation" in categories:
            yield from (("occupation", job) for text in titles for job in jobs_in(text))


@once_per_document
def _without_contacts(document: Document) -> str:
    """Return `Page.text` with blanks for them, or what is hidden would depend on their words."""
    scan, text = scan_of(document), document.page.text
    contacts = contacts_of(values_of(scan.sighted))
    spans = (hit.spot.shown for hit in scan.hits(contacts) if isinstance(hit.spot, TextSpot))
    return splice(text, (Edit(a, b, re.sub(r"[^\n]", " ", text[a:b])) for a, b in spans))


@once_per_document
def _lines(document: Document) -> list[_Line]:
    page, shown, lines = document.page, _without_contacts(document), []
    breaks = page.find(*BLOCK_ELEMENTS, *(f"/{name}" for name in BLOCK_ELEMENTS))
    for before, after in zip([-1, *breaks], [*breaks, len(page.tokens)], strict=True):
        start, end = page.shown_span(before + 1, after)
        if not (whole := shown[start:end]).strip():
            continue
        token = next(each for each in range(before + 1, after, 2) if page.tokens[each].strip())
        around = page.names_around(token)
        for part in re.finditer(r"\S.*" if "pre" in around else r"(?s)\S.*", whole):
            if around.isdisjoint(_NO_CONTENT):
                text = part[0].rstrip()
                lines.append(_Line(token, Span(at := start + part.start(), at + len(text)), text))
    return lines


def _marked(page: Page) -> Iterator[Passage]:
    for tag, tokens in page.tokens_by_tag.items():
        if _MAY_BE_MARKED.search(tag, 0, 400):
            marks = (page.attribute(tokens[0], name) for name in ("itemprop", "property", "class"))
            words = " ".join(filter(None, marks)).replace("schema:", "").split()
            for categories in filter(None, map(_PROPERTIES.get, words)):
                spans = (page.shown_span(token, page.end_of(token)) for token in tokens)
                yield from (Passage(span, categories, is_entry=True) for span in spans)


class _Sections:
    def __init__(self, page: Page, lines: list[_Line], has_labels: bool) -> None:
        self._page, self._lines, self._has_labels = page, lines, has_labels

    def passages(self) -> Iterator[Passage]:
        for index, line in enumerate(self._lines):
            categories = len(line.text) <= 60 and heading_of(line.text, is_label=self._has_labels)
            if not categories:
                continue
            block = self._page.closest(line.token, BLOCK_ELEMENTS)
            if block >= 0 and self._page.names[block] in _LABELS and self._rank(line) == _LOWEST:
                spans = self._labelled(block)
            elif self._is_heading(line):
                spans = self._section(index)
            else:
                continue
            yield from (Passage(span, categories, is_entry=True) for span in spans)

    def _rank(self, line: _Line) -> int:
        heading = self._page.closest(line.token, HEADINGS)
        return _LOWEST if heading < 0 else HEADINGS.index(self._page.names[heading])

    def _is_heading(self, line: _Line) -> bool:
        if self._rank(line) < _LOWEST or line.text.endswith(":"):
            return True
        tags = [self._page.tokens[each] for each in list(self._page.ancestors(line.token))[:2]]
        return not self._is_link(line) and any(map(_LOOKS_LIKE_A_HEADING.search, tags))

    def _is_link(self, line: _Line) -> bool:
        link = self._page.closest(line.token, ("a",))
        return link >= 0 and bool(self._page.attribute(link, "href"))

    def _shape(self, line: _Line) -> list[str]:
        """The headings of one page's sections stand in the same elements."""
        page = self._page
        around = list(page.ancestors(line.token))
        classes = [page.attribute(each, "class") or "" for each in around[:1]]
        return [page.names[each] for each in around] + classes

    def _section(self, index: int) -> list[Span]:
        """Up to the next heading of its kind, and no further than the element that it opens."""
        page, heading, after = self._page, self._lines[index], self._lines[index + 1 :]
        if not after:
            return []
        # A link such as "Download" may share the heading's own box.
        content = next((each for each in after[:3] if not self._is_link(each)), after[0])
        around_next = set(page.ancestors(content.token))
        box = next((each for each in page.ancestors(heading.token) if each in around_next), None)
        limit = len(page.tokens) if box is None else page.end_of(box)
        rank, shape, end = self._rank(heading), self._shape(heading), after[0].span.start
        for line in after:
            if line.token >= limit or self._ends(line, rank, shape, box):
                break
            # A last link such as "About" is the page's menu.
            if not (is_other_heading(line.text) and self._is_link(line)):
                end = line.span.end
        return [Span(after[0].span.start, end)] if end > after[0].span.start else []

    def _ends(self, line: _Line, rank: int, shape: list[str], box: int | None) -> bool:
        page = self._page
        inner = (each for each in page.ancestors(line.token) if box is None or each > box)
        if any(page.names[each] == "footer" and page.parents[each] == box for each in inner):
            return True
        own = self._rank(line)
        is_usual = len(line.text) < 60 and (is_other_heading(line.text) or heading_of(line.text))
        if own == rank and self._shape(line) == shape and (own < _LOWEST or is_usual):
            return True
        return own < rank or bool(own == rank and is_usual and self._is_heading(line))

    def _labelled(self, label: int) -> list[Span]:
        """What a `dt` or a row's first cell stands before, or the cells under a column's header."""
        page = self._page
        parent, end = page.parents[label], page.end_of(label)
        limit = page.end_of(parent) if parent >= 0 else len(page.tokens)
        if page.names[label] == "dt":
            limit = next((t for t in range(end, limit) if page.names[t] == "dt"), limit)
            return [page.shown_span(end, limit)]
        cells = self._cells(parent)
        if len(cells) > 1 and all(page.names[each] == "th" for each in cells):
            table = next((t for t in page.ancestors(label) if page.names[t] == "table"), parent)
            rows = (t for t in range(limit, page.end_of(table)) if page.names[t] == "tr")
            column = (c for row in rows for c in self._cells(row)[cells.index(label) :][:1])
            return [page.shown_span(cell, page.end_of(cell)) for cell in column]
        following = [each for each in cells if each > label][:1]
        return [page.shown_span(cell, page.end_of(cell)) for cell in following]

    def _cells(self, row: int) -> list[int]:
        page = self._page
        inside = range(row + 2, page.end_of(row), 2) if row >= 0 else ()
        return [t for t in inside if page.names[t] in ("td", "th") and page.parents[t] == row]
