"""The elements in which the owner keeps values public, protects them, or hides all text."""

from collections.abc import Collection, Iterator
from functools import cached_property

from bs4 import BeautifulSoup, Tag

from falsetrail.document import Document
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
        self._page, self._rules = page, rules.public
        self._marks = marks_in(page)
        if selectors := rules._hiding.elements:
            self._marks = dict.fromkeys(_Tree(page).select(selectors), HIDE) | self._marks

    def __bool__(self) -> bool:
        return bool(self._marks or self._rules)

    def decision(self, token: int, category: Category, value: str) -> str:
        """A mark, or "" where the owner said nothing of this place."""
        for each in (token, *self._page.ancestors(token)) if self else ():
            if each in self._marks:
                return self._marks[each]
            for values in self._selected.get(each, ()):
                if not values or names_value(values, category, value):
                    return PUBLIC
        return ""

    def of_passages(self, token: int) -> str:
        """HIDE, PUBLIC or "". What the owner says of some values only does not count here."""
        for each in (token, *self._page.ancestors(token)) if self else ():
            if self._marks.get(each) in (HIDE, PUBLIC):
                return self._marks[each]
            if () in self._selected.get(each, ()):
                return PUBLIC
        return ""

    @cached_property
    def _selected(self) -> dict[int, list[tuple[str, ...]]]:
        """For each start tag, the values of each entry of the settings that selects it."""
        selected: dict[int, list[tuple[str, ...]]] = {}
        tree = _Tree(self._page) if self._rules else None
        for rule in self._rules:
            for token in tree.select(rule.elements) if tree else ():
                selected.setdefault(token, []).append(rule.values)
        return selected


def marks_in(page: Page) -> dict[int, str]:
    """Return the owner's marks by token. The format's number on our own tags is none."""
    tokens = range(1, len(page.tokens), 2) if MARK in page.source else ()
    marks = ((each, page.attribute(each, MARK)) for each in tokens if MARK in page.tokens[each])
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


def selects(page: Page, selector: str) -> bool:
    return bool(_Tree(page).select([selector]))


def selected_parts(document: Document, selectors: Collection[str]) -> Iterator[Document]:
    """Yield each element that is selected or marked for protection, as a page of its own."""
    page = document.page
    tokens = {token for token, mark in marks_in(page).items() if mark == PROTECT}
    if others := [each for each in selectors if each != "marked"]:
        tokens.update(_Tree(page).select(others))
    for token, end in page.outermost(sorted(tokens)):
        source = page.source[page.starts[token] : page.starts[end]]
        yield Document(document.name, document.format, b"\xef\xbb\xbf" + source.encode())


class _Tree:
    """The page's elements without their text, which is what Soup Sieve matches selectors on."""

    def __init__(self, page: Page) -> None:
        self._root = BeautifulSoup("", "html.parser")
        tags: dict[int, Tag] = {-1: self._root}
        for token in range(1, len(page.tokens), 2):
            if page.names[token][:1].isalpha():
                attributes = {name: value for name, value, _ in reversed(page.attributes(token))}
                tags[token] = self._root.new_tag(page.names[token], attrs=attributes)
                tags[page.parents[token]].append(tags[token])
        self._tokens = {id(tag): token for token, tag in tags.items()}

    def select(self, selectors: Collection[str]) -> list[int]:
        query = ", ".join(_SHORTHANDS.get(each, each) for each in selectors)
        return [self._tokens[id(tag)] for tag in self._root.select(query)]
