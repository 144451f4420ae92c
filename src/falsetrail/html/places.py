"""The elements in which the owner keeps values public, protects them, or hides all text."""

from collections.abc import Collection, Iterator, Sequence

from bs4 import BeautifulSoup, Tag

from falsetrail.document import Document, once_per_document
from falsetrail.errors import FalsetrailError
from falsetrail.html.page import HEADINGS, Page
from falsetrail.plan import Rules
from falsetrail.scan import Category
from falsetrail.scan.hits import sight
from falsetrail.settings import names_value

MARK = "data-falsetrail"
PUBLIC, PROTECT, HIDE = "public", "protect", "hide"
#: What the settings may say in place of a selector.
_SHORTHANDS = {"json-ld": 'script[type*="ld+json" i]', "marked": f'[{MARK}="{PROTECT}" i]'}


class Places:
    """What the owner's marks and selectors say of each element. The innermost decides."""

    def __init__(self, page: Page, rules: Rules) -> None:
        self._page = page
        #: For each start tag: its marks, each with the values that it is limited to, if any.
        self._said = {token: [(mark, tuple[str, ...]())] for token, mark in marks_in(page).items()}
        selectors = [(HIDE, rules._hiding.elements, tuple[str, ...]())]
        selectors += ((PUBLIC, rule.elements, rule.values) for rule in rules.public)
        selected = select(page, [elements for _, elements, _ in selectors])
        for (mark, _, values), tokens in zip(selectors, selected, strict=True):
            for token in tokens:
                self._said.setdefault(token, []).append((mark, values))

    def __bool__(self) -> bool:
        return bool(self._said)

    def decision(self, token: int, contact: tuple[Category, str] | None = None) -> str:
        """Return the mark for a contact in this place, or else for its text; "" for none."""
        for each in (token, *self._page.ancestors(token)) if self._said else ():
            for mark, values in self._said.get(each, ()):
                is_named = not values or (contact and names_value(values, *contact))
                if is_named and (contact or mark in (HIDE, PUBLIC)):
                    return mark
        return ""


@once_per_document
def places_in(document: Document, rules: Rules) -> Places:
    return Places(document.page, rules)


def marks_in(page: Page) -> dict[int, str]:
    """Return the owner's marks by token. The format's number on our own tags is none."""
    tokens = page.tags_with(MARK) if MARK in page.source else ()
    marks = ((each, page.attribute(each, MARK)) for each in tokens)
    return {
        token: _meant(page, token, mark.strip().lower())
        for token, mark in marks
        if mark is not None and (page.names[token] not in ("script", "link") or mark.isalpha())
    }


def _meant(page: Page, token: int, mark: str) -> str:
    """A whole section without a contact can only be protected by hiding its text."""
    if mark != PROTECT or set(HEADINGS).isdisjoint(page.names[token : page.end_of(token)]):
        return mark
    return mark if any(sight(page.text_inside(token, len(page.tokens)))) else HIDE


def check_marks(document: Document) -> None:
    """Refuse a misspelt mark, which would leave a value plain, or change one, with no word."""
    for token, mark in marks_in(document.page).items():
        if mark not in (PUBLIC, PROTECT, HIDE):
            where = f"{document.name}, line {document.line(document.page.starts[token])}"
            choices = f'"{PUBLIC}", "{PROTECT}" or "{HIDE}"'
            raise FalsetrailError(f'{where}: {MARK}="{mark}" must be {choices}')


def marked_texts(page: Page) -> Iterator[str]:
    return (page.text_inside(token) for token, mark in marks_in(page).items() if mark == PROTECT)


def selected_parts(document: Document, selectors: Collection[str]) -> Iterator[Document]:
    """Yield each element that is selected or marked for protection, as a page of its own."""
    page = document.page
    tokens = {token for token, mark in marks_in(page).items() if mark == PROTECT}
    tokens.update(*select(page, [[each for each in selectors if each != "marked"]]))
    for token, end in page.outermost(sorted(tokens)):
        source = page.source[page.starts[token] : page.starts[end]]
        yield Document(document.name, document.format, b"\xef\xbb\xbf" + source.encode())


def select(page: Page, groups: Sequence[Collection[str]]) -> list[list[int]]:
    """Return the start tags that each group of selectors matches."""
    if not any(groups):
        return [[] for _ in groups]
    # Soup Sieve needs a tree, but no text in it.
    root = BeautifulSoup("", "html.parser")
    tags: dict[int, Tag] = {-1: root}
    for token in (t for t in range(1, len(page.tokens), 2) if page.names[t][:1].isalpha()):
        attributes = {name: value for name, value, _ in reversed(page.attributes(token))}
        tags[token] = root.new_tag(page.names[token], attrs=attributes)
        tags[page.parents[token]].append(tags[token])
    tokens = {id(tag): token for token, tag in tags.items()}
    queries = (", ".join(_SHORTHANDS.get(each, each) for each in group) for group in groups)
    return [[tokens[id(tag)] for tag in root.select(query)] if query else [] for query in queries]
