"""Where our additions can go without changing how the page parses or which of its rules match."""

import re
from collections.abc import Iterable

from falsetrail.html import css
from falsetrail.html.page import RAW_TEXT, Page
from falsetrail.html.references import text_of_asset

#: Our elements would not be drawn in these, or their text would show.
UNCLOAKABLE = {
    "svg": "the text of an inline SVG",
    "math": "a formula",
    "select": "a drop-down list",
    "datalist": "a drop-down list",
}
_HEAD_ELEMENTS = ("", "html", "head", "meta", "title", "link", "style", "script")
# A paragraph in these would be shown, dropped or moved.
_NO_PARAGRAPHS = (*UNCLOAKABLE, "template", "noscript", "table", "a", "button")
_TEXT_BLOCKS = ("p", "li", "h1", "h2")
_WHOLE_TAG = re.compile(
    r"<[^\s/>]*(?![^\s/>])[^>=]*"
    r"""(?:=\s*(?:"[^"]*"|'[^']*'|(?!["'\s])[^\s>]*(?![^\s>]))[^>=]*)*>"""
)


def is_fragment(page: Page) -> bool:
    """Whether the file is a part of a page, for a script or a server to put into one."""
    has_doctype = any(token[:9].lower() == "<!doctype" for token in page.tokens[1:10:2])
    return not has_doctype and not page.find("html", "head", "body")


def head_position(page: Page) -> int:
    """The end of the head, written or implied; but before a <base>, which would bend our URLs."""
    for token, source in enumerate(page.tokens):
        if token % 2 == 0 and source.strip():
            return page.starts[token]
        if token % 2 and (page.names[token] not in _HEAD_ELEMENTS or _is_cut_off(page, token)):
            return page.starts[token]
    return len(page.source)


def end_position(page: Page) -> int:
    """The end of the body, outside whatever the file leaves open."""
    last = len(page.tokens) - 1
    token = (page.find("/body") or page.find("/html") or [last + 1])[-1]
    if token > last and last and _is_cut_off(page, last - 1):
        token = last - 1
    unclosed = [each for each in page.ancestors(token - 1) if page.names[each] in _NO_PARAGRAPHS]
    return page.starts[unclosed[-1] if unclosed else token]


def _is_cut_off(page: Page, token: int) -> bool:
    source = page.tokens[token]
    if source.startswith("<!--"):
        return not source.endswith(("-->", "--!>"))
    if page.names[token] in RAW_TEXT and not source.endswith("/>"):
        return page.content(token).end == page.starts[token + 1]
    # A tag whose quote never closes runs to the end of the file, and takes ours in too.
    is_last = page.starts[token + 1] == len(page.source)
    return is_last and not _WHOLE_TAG.fullmatch(source)


def note_position(page: Page, stylesheets: Iterable[bytes]) -> tuple[int, bool]:
    """Return where the prompt goes, near the page's end, and whether it can be a paragraph."""
    if _last_place_is_styled(page, stylesheets) and (block_end := _last_block_end(page)):
        return page.starts[block_end], False
    token = page.token_at(position := end_position(page))
    # An element that the file leaves open may follow, inside a paragraph.
    is_element = token < len(page.tokens) and page.names[token][:1].isalpha()
    return position, not (is_element and "p" in page.names_around(token))


def _last_block_end(page: Page) -> int | None:
    """The end tag of the last block that ends in text, by preference one that holds only text."""
    ends = []
    for end in page.find(*(f"/{name}" for name in _TEXT_BLOCKS)):
        around = [page.names[each] for each in page.ancestors(end - 1)]
        is_open = around[:1] == [page.names[end][1:]]
        if is_open and page.tokens[end - 1].strip() and set(around).isdisjoint(_NO_PARAGRAPHS):
            ends.append((page.parents[end - 1] == end - 2, end))
    return max(ends)[1] if ends else None


def _last_place_is_styled(page: Page, stylesheets: Iterable[bytes]) -> bool:
    """Whether a rule like `section:last-child` may stop matching once something follows."""
    sources = (*map(text_of_asset, stylesheets), *map(page.raw_text, page.find("style")))
    if not (rules := [rule for source in sources for rule in css.rules_about_last(source)]):
        return False
    container = (page.find("body") or [-1])[0]
    children = (t for t in range(len(page.tokens) - 2, 0, -2) if page.parents[t] == container)
    last = next((token for token in children if page.names[token][:1].isalpha()), None)
    if last is None or page.names[last] == "script":
        return False
    own, around = _hooks(page, last), _hooks(page, container) | {"html", "body"}
    return any(subject <= own and ancestors <= around for ancestors, subject in rules)


def _hooks(page: Page, token: int) -> set[str]:
    """The simple selectors that match an element."""
    if token < 0:
        return set()
    classes = (page.attribute(token, "class") or "").split()
    return {page.names[token], f"#{page.attribute(token, 'id')}", *(f".{name}" for name in classes)}
