"""What a page's passages teach the rest of its site, and what its copy still shows of them."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.document import Document
from falsetrail.html import career, scripts_first, versions
from falsetrail.html.page import RAW_TEXT, Page, unescape
from falsetrail.html.passages import may_hide, text_of
from falsetrail.html.places import PUBLIC, Places, selects
from falsetrail.html.protecting.steps import passage_changes
from falsetrail.html.scripts.of_page import hydration_of
from falsetrail.plan import Rules
from falsetrail.scan import Category
from falsetrail.scan.career.mentions import Mentions
from falsetrail.scan.career.names import acronyms_in
from falsetrail.scan.layers import undo_escapes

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


class HeldPassages(NamedTuple):
    """What waits for the touch as a passage."""

    texts: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()


def stated_in(document: Document, rules: Rules, given: Mentions) -> Stated | None:
    """Return what a page's hidden passages name; None if it hides none."""
    if not may_hide(document, rules):
        return None
    document, hiding = versions.plain(document), rules._hiding
    page = document.page
    named = career.names_in(document) if hiding.categories else []
    names = [(name, c) for c, name in named if c in hiding.categories - {"occupation"}]
    if hiding.everything:
        names += career.own_name(document).names.items()
    stated = (each.categories for each in career.passages_in(document) if hiding.categories)
    texts = (text_of(page, each.pieces) for each in passage_changes(document, rules).passages)
    # Feeds and text files lose these for good, so only what is certain goes.
    is_asked_for = hiding.everything or not hiding.categories
    doubtful = () if is_asked_for else career.doubtful_in(document)
    return Stated(
        tuple(dict.fromkeys(names)),
        tuple(text for text in texts if " ".join(text.split()) not in doubtful),
        tuple(sorted({*chain(*stated), *(category for category, _ in named)})),
        tuple(each for each in hiding.elements if selects(page, each)),
        tuple({name: 0 for _, name in given.find(page.text)}),
        tuple(acronyms_in(page.text)) if hiding.categories else (),
    )


def has_passages(document: Document, rules: Rules) -> bool:
    return may_hide(document, rules) and bool(passage_changes(versions.plain(document), rules).twin)


def held_passages(document: Document, rules: Rules) -> HeldPassages:
    if not may_hide(document, rules):
        return HeldPassages()
    changes = passage_changes(versions.plain(document), rules)
    texts = (piece.text for each in changes.passages for piece in each.pieces)
    values = (each.attribute.value for held in changes.attributes.values() for each in held)
    return HeldPassages(*(tuple(" ".join(t.split()) for t in each) for each in (texts, values)))


def findings(original: Document, published: Document, rules: Rules) -> Iterator[Finding]:
    """Yield a finding for each passage, hidden or not, and for what cannot be hidden."""
    if not may_hide(original, rules):
        return
    original, name = versions.plain(original), original.name
    page, changes = original.page, passage_changes(original, rules)
    before, after = _plain_text(page), _plain_text(published.page)
    for pieces in (each.pieces for each in changes.passages):
        longest = max((piece.text for piece in pieces), key=len)
        is_plain = after.count(longest) >= max(before.count(longest), 1)
        text = " ".join(text_of(page, pieces).split())
        kind = catalogue.PASSAGE_PLAIN if is_plain else catalogue.HIDDEN
        yield kind.found(name, original.line(pieces[0].span.start), detail=text)
    for place, position in changes.plain_text.items():
        yield catalogue.TEXT_LEFT.found(name, original.line(position), place=place)
    if hydration_of(original) or _is_drawn_by_scripts(page):
        yield catalogue.FRAMEWORK_TEXT.found(name)
    elif changes.passages and scripts_first.delay_of(published):
        yield catalogue.PASSAGE_READ.found(name)


def read_in(text: str, original: Document, published: Document, rules: Rules) -> bool:
    """Return whether a reader's text has a hidden passage that the published HTML has not."""
    if not (pieces := set(held_passages(original, rules).texts)):
        return False
    got, source = (" ".join(each.split()) for each in (text, undo_escapes(published.text)))
    long = (each for each in pieces if each.count(" ") + 1 >= _FEWEST_WORDS)
    return any(each in got and each not in source for each in long)


def plain_parts(published: Document, rules: Rules) -> Iterator[tuple[str, str, int]]:
    """Yield the place, text and line of each part of a page that the owner did not make public."""
    page = published.page
    places = Places(page, rules)
    for token, source in enumerate(page.tokens):
        name, line = page.names[token], published.line(page.starts[token])
        if not source.strip() or name[:1] == "/" or name.startswith("ft-") or _is_ours(page, token):
            continue
        if places.of_passages(token) == PUBLIC:
            continue
        if not name:
            yield "a comment" if token % 2 else TEXT, unescape(source), line
        for key, value, _ in page.attributes(token):
            is_address = key in _ADDRESS_ATTRIBUTES or value.startswith(("http", "/"))
            yield ADDRESS if is_address else f"the {key} attribute of <{name}>", value, line
        if name in RAW_TEXT:
            yield f"a <{name}> element", undo_escapes(page.raw_text(token)), line


def _is_ours(page: Page, token: int) -> bool:
    return page.closest(token, _OURS) >= 0


def _plain_text(page: Page) -> str:
    texts = (each for each in range(0, len(page.tokens), 2) if page.tokens[each].strip())
    return "\n".join(unescape(page.tokens[each]) for each in texts if not _is_ours(page, each))


def _is_drawn_by_scripts(page: Page) -> bool:
    """Whether the page is the empty shell of an application."""
    texts = (each for each in range(0, len(page.tokens), 2) if page.tokens[each].strip())
    return bool(page.find("script")) and all("noscript" in page.names_around(t) for t in texts)
