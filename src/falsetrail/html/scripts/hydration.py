"""Whether a framework will hydrate a page, and where.

It compares the markup there with its own, and throws the page away if they differ. So our script
puts the server's markup back as it is parsed, and the live shield takes over afterwards.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.document import Document, once_per_document
from falsetrail.html import versions
from falsetrail.html.page import Page
from falsetrail.html.references import local_scripts, text_of_asset
from falsetrail.scan import Details, contacts_of

ISLANDS = "astro-island"
ASTRO_ROUTER = 'name="astro-view-transitions-enabled"'


class Hydration(NamedTuple):
    #: A CSS selector for the elements that are hydrated.
    roots: str
    #: Whether the runtime's hydration.js can tell when it has ended.
    is_followed: bool = True


#: What a framework writes into its pages' scripts.
_BY_SCRIPT = {
    re.compile(r"self\.__next_f\b|window\.__(?:reactRouter|remix)Context\b"): ":root",
    re.compile(r"""\A<script[^>]*\bid=["']?__NEXT_DATA__"""): "#__next",
    re.compile(r"window\.__VP_HASH_MAP__"): "#app",
    re.compile(r"\b__sveltekit_\w+\s*="): "body",
}
_ROOT_IDS = ("__nuxt", "___gatsby", "__docusaurus")
#: The marks of Angular, Solid and Vue 2.
_UNFOLLOWED_MARKS = ("ngh=", "data-hk=", "data-server-rendered=")
_UNFOLLOWED = re.compile(rf"\s(?:{'|'.join(_UNFOLLOWED_MARKS)})")
# React and Vue define these names whether or not they are used. Vue's message is in a bundle only
# if it hydrates.
_FOLLOWED_CALL = re.compile(
    r"(?<!function )\b(?:hydrateRoot|ReactDOM\.hydrate|createSSRApp)\)?\(\s*(document\s*,)?"
    r"|Hydration completed but contains mismatches"
)
_MAY_HYDRATE = re.compile("ydrat|createSSRApp")
_OTHER_CALL = re.compile(r"(?<!function )\bhydrate\)?\(")
_LOOKED_UP = re.compile(r"""(?:getElementById\(["'`]|(?:querySelector|mount)\(["'`]#)([\w-]+)""")


@once_per_document
def hydration_of(document: Document) -> Hydration | None:
    """It does not depend on the page's values, so a twin has the same."""
    page = document.page
    if not (scripts := [page.tokens[token] for token in page.find("script")]):
        return None
    if page.find(ISLANDS):
        return Hydration(ISLANDS)
    for mark, roots in _BY_SCRIPT.items() if "__" in page.source else ():
        if any(map(mark.search, scripts)):
            return Hydration(roots)
    for name in (each for each in _ROOT_IDS if each in page.source):
        if name in _ids(page):
            return Hydration(f"#{name}", not _UNFOLLOWED.search("".join(page.tokens[1::2])))
    may_be_marked = any(mark in page.source for mark in _UNFOLLOWED_MARKS)
    tags = (tag for tag in page.tokens_by_tag if tag[:7] != "<script")
    if may_be_marked and any(_UNFOLLOWED.search(tag, 0, 500) for tag in tags):
        return Hydration("body", is_followed=False)
    return _by_calls(page, ["".join(scripts), *script_texts(document)])


def hydration_limits(original: Document, details: Details) -> Iterator[Finding]:
    """Yield the contacts that stay in a page, since we cannot tell when its hydration ends."""
    hydration = hydration_of(versions.plain(original))
    for values in contacts_of(details).values() if hydration and not hydration.is_followed else ():
        yield from (catalogue.HYDRATION.found(original.name, value=value) for value in values)


def script_texts(document: Document) -> list[str]:
    return list(map(text_of_asset, local_scripts(document).values()))


@lru_cache(maxsize=512)
def found_in(script: str, pattern: re.Pattern[str]) -> frozenset[str]:
    """Return a pattern's matches. Remembered, since every page loads the same few scripts."""
    return frozenset(pattern.findall(script))


def _by_calls(page: Page, scripts: list[str]) -> Hydration | None:
    likely = [each for each in scripts if found_in(each, _MAY_HYDRATE)]
    calls = [argument for each in likely for argument in found_in(each, _FOLLOWED_CALL)]
    if not calls and not any(found_in(each, _OTHER_CALL) for each in likely):
        return None
    if any(calls):
        return Hydration(":root")
    looked_up = {name for each in scripts for name in found_in(each, _LOOKED_UP)}
    named = {name: t for name, t in _ids(page).items() if name in looked_up}
    if not named:
        return Hydration("body") if calls else None
    # A root that the server left empty has nothing to compare.
    roots = [name for name, token in named.items() if not _is_empty(page, token)]
    selector = ",".join(f'[id="{name}"]' for name in roots)
    return Hydration(selector, is_followed=bool(calls)) if roots else None


def _ids(page: Page) -> dict[str, int]:
    tags = (token for token in range(1, len(page.tokens), 2) if "id=" in page.tokens[token])
    return {name: token for token in tags if (name := page.attribute(token, "id"))}


def _is_empty(page: Page, token: int) -> bool:
    following = page.names[token + 2 : token + 3]
    return not page.tokens[token + 1].strip() and following == [f"/{page.names[token]}"]
