"""What a page's own scripts hold and may draw, and what they are likely to do with our text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from falsetrail import catalogue
from falsetrail.catalogue import Finding
from falsetrail.document import Document, once_per_document
from falsetrail.html import versions
from falsetrail.html.output.values import digest
from falsetrail.html.page import Page
from falsetrail.html.protecting.changes import Changes
from falsetrail.html.references import base_of, is_remote, local_scripts, resolve, text_of_asset
from falsetrail.html.scripts.segments import attribute_syntax, escapes_for, script_syntax
from falsetrail.scan import Details, Edit, contacts_of, values_of
from falsetrail.scan.hits import hits_in
from falsetrail.scan.layers import spell_out

#: The attributes by which an element asks for a value of the settings.
NAMING = ("data-ft-contact", "data-ft-href")
_ASKED_FOR = re.compile(
    r"""(?:data-ft-(?:contact|href)\\?["'`]?\s*[:=,]|\bfalsetrail\??\.value\()"""
    r"""(?:\s*\\?["'`]([\w-]+)\\?["'`](?!\s*[+.]))?"""
)
_PIECES = re.compile(
    r"""["'`](?:mailto|tel):["'`$]|["'`]@[\w.-]*["'`]|\w@["'`$]|\}@|&#0*64|\batob\("""
    r"|fromCharCode|\.reverse\(\)\.join"
)
#: A library has all those signs, for ends of its own, and is larger than this.
_OWN_SCRIPT_BYTES = 20_000
#: A page with less text than this is likely to get the rest from its scripts.
_SHELL_CHARACTERS = 200
_LOADS_CODE = re.compile(r"""\bimport\s*\(|\.getJSON\(|Element\(["'`]script""")
_FETCHES = re.compile(r"\bfetch\s*\(|XMLHttpRequest|\.(?:ajax|get|load)\(\s*[\"'`{]")
_INSERTS = re.compile(
    r"(?:inn|out)erHTML|insertAdjacentHTML|DOMParser|ContextualFragment|setHTML|\.(?:html|load)\("
)
_NAVIGATORS = re.compile(r"htmx|turbo|unpoly|swup|barba|pjax|instantclick|alpine-ajax", re.I)
#: A script with none of these cannot get at a text or an attribute.
_READS = re.compile(
    r"textContent|(?:inn|out)er(?:Text|HTML)|nodeValue|wholeText|[cC]hildNodes|(?:first|last)Child"
    r"|Sibling|getAttribute|\.(?:attributes|data|dataset|href|pathname|text|title|alt|ariaLabel)\b"
    r"|\[(?:href|title|data-)|XMLSerializer|TreeWalker|\bimport\b"
)
#: What a script may look an element up by.
_NAMES = re.compile(r"""["'`\s(][.#]?([A-Za-z][\w-]*)(?=["'`\s.,>:[])""")
#: An inline script that holds only the page's title, date or number is still the same script.
_OF_ONE_PAGE = re.compile(r""""[^"\n]*[ /][^"\n]*"|'[^'\n]*[ /][^'\n]*'|\d+""")
_QUERY = re.compile(r"location\.search|[sS]earchParams")
_WORKER = re.compile(r"serviceWorker\s*\??\.\s*register|\bWorkbox\(")
_HANDLER = re.compile(r"<[a-z][^<>]* on[a-z]{4,}=")

_PAYLOAD = re.compile(r'self\.__next_f\.push\(\[1,"([^"\\]*(?:\\.[^"\\]*)*)"')

_TABLE_SCRIPT = re.compile(r"data-?tables?\b")
_TABLE_MARKUP = re.compile(r"<table\b[^<>]*(?:data-?tables?|data-page-length)\b")
_TABLE_WITH_VALUES = re.compile(r"(?is)<table\b(?:(?!</?table\b).)*?(?:<ft-v |data-ft-held)")
_LIST_SCRIPT = re.compile(r"new list\(|/list(?:\.min)?\.js")
_SORTER = re.compile(r"<[a-z][^<>]*\sdata-sort=")
_LIST = re.compile(r"""<[a-z][^<>]*\sclass=["']?(?:[\w-]+\s){0,20}list[\s"'>]""")

ISLANDS = "astro-island"
ASTRO_ROUTER = 'name="astro-view-transitions-enabled"'
#: What a framework writes into its pages' scripts.
_BY_SCRIPT = {
    re.compile(r"self\.__next_f\b|window\.__(?:reactRouter|remix)Context\b"): ":root",
    re.compile(r"""\A<script[^>]*\bid=["']?__NEXT_DATA__"""): "#__next",
    re.compile(r"window\.__VP_HASH_MAP__"): "#app",
    re.compile(r"\b__sveltekit_\w+\s*="): "body",
}
_ROOT_IDS = ("__nuxt", "___gatsby", "__docusaurus")
#: The marks of Angular, Solid and Vue 2.
_UNFOLLOWED = (" ngh=", " data-hk=", " data-server-rendered=")
# React and Vue define these names whether or not they are used. Vue's message is in a bundle only
# if it hydrates.
_FOLLOWED_CALL = re.compile(
    r"(?<!function )\b(?:hydrateRoot|ReactDOM\.hydrate|createSSRApp)\)?\(\s*(document\s*,)?"
    r"|Hydration completed but contains mismatches"
)
_MAY_HYDRATE = re.compile("ydrat|createSSRApp")
_OTHER_CALL = re.compile(r"(?<!function )\bhydrate\)?\(")
_LOOKED_UP = re.compile(r"""(?:getElementById\(["'`]|(?:querySelector|mount)\(["'`]#)([\w-]+)""")


class Habits(NamedTuple):
    """What a script is likely to do, as far as its text tells."""

    fetches: bool = False
    #: Whether it may put a contact together from pieces, which only running it shows.
    assembles: bool = False
    #: As a library or an application is, and a few lines of the owner's are not.
    is_large: bool = False
    #: The values of the settings that it asks for; "" stands for a name that it computes.
    names: frozenset[str] = frozenset()

    def joined(self, others: Iterable["Habits"]) -> "Habits":
        fetches, assembles, is_large, names = zip(self, *others, strict=True)
        return Habits(any(fetches), any(assembles), any(is_large), frozenset().union(*names))


@dataclass(frozen=True)
class PageScripts:
    """What a page's source tells of its own scripts."""

    habits: Habits
    #: Whether a framework takes the page over, and may then show any other of the site.
    has_router: bool
    #: Whether it is nearly empty until its scripts have run.
    is_shell: bool
    #: The same for pages whose inline scripts would put the same contacts together.
    assembly: str
    #: The same for pages whose inline scripts and data are the same.
    source: str


def habits_of(script: str) -> Habits:
    is_large = len(script) > _OWN_SCRIPT_BYTES
    names = _ASKED_FOR.findall(script) if "data-ft-" in script or "falsetrail" in script else ()
    fetches = bool(_FETCHES.search(script) or _LOADS_CODE.search(script))
    assembles = not is_large and bool(_PIECES.search(script))
    return Habits(fetches, assembles, is_large, frozenset(names))


def scripts_of(document: Document) -> PageScripts | None:
    document = versions.plain(document)
    page = document.page
    inline = [page.tokens[token] for token in page.find("script") if script_syntax(page, token)]
    names = frozenset(names_in(page))
    if not inline and not names:
        return None
    habits = list(map(habits_of, inline))
    assembling = (script for script, each in zip(inline, habits, strict=True) if each.assembles)
    has_router = bool(hydration_of(document)) or ASTRO_ROUTER in page.source
    return PageScripts(
        Habits(names=names).joined(habits),
        has_router,
        is_shell=bool(inline) and len("".join(page.text.split())) < _SHELL_CHARACTERS,
        assembly="" if has_router else digest("".join(assembling), 32),
        source=digest(_scripts_and_data(page), 32),
    )


def names_in(page: Page) -> list[str]:
    """Return the values of the settings that its elements ask for."""
    tags = range(1, len(page.tokens), 2) if "data-ft-" in page.source else ()
    found = (each for t in tags if "data-ft-" in page.tokens[t] for each in page.attributes(t))
    return list(dict.fromkeys(each.value for each in found if each.name in NAMING))


def loads_html(document: Document) -> bool:
    """Whether the page may show another page's markup without a navigation."""
    return any(
        _found_in(each, _NAVIGATORS) or (_found_in(each, _FETCHES) and _found_in(each, _INSERTS))
        for each in _scripts(document)
    )


def has_scripts(document: Document) -> bool:
    """Whether the page runs a script of its own, in an element or an attribute."""
    page = document.page
    return bool(_scripts(document)) or bool(" on" in page.source and _HANDLER.search(page.source))


def has_service_worker(document: Document) -> bool:
    return any(_found_in(each, _WORKER) for each in _scripts(document))


def reads_its_url(document: Document) -> bool:
    """Whether a script may restore a filter from the query of the page's URL."""
    return any(map(_QUERY.search, _scripts(document)))


def script_key(changes: Changes) -> str:
    """Return a key shared by pages with the same scripts, and values in the same kinds of place.

    It is "" for a page whose scripts cannot read a value.
    """
    document, page = changes.document, changes.document.page
    tokens = [t for t in page.find("script") if "json" not in (page.attribute(t, "type") or "")]
    urls, scripts = [page.attribute(token, "src") or "" for token in tokens], _scripts(document)
    if not any(map(is_remote, urls)) and not any(_found_in(each, _READS) for each in scripts):
        return ""
    known = [_found_in(each, _NAMES) for each in scripts]

    def step(token: int) -> tuple[str, ...]:
        words = [name for name, *_ in page.attributes(token)]
        words += f"{page.attribute(token, 'id')} {page.attribute(token, 'class')}".split()
        return page.names[token], *sorted({w for w in words if any(w in each for each in known)})

    held = {*changes.attributes, *changes.holders}
    held.update(each for token in changes.attributes for each in page.ancestors(token))
    facts = (
        [resolve(url, base_of(document)) or url for url in urls],
        [_OF_ONE_PAGE.sub("", page.tokens[t]) for t in tokens if not page.attribute(t, "src")],
        sorted({step(token) for token in {page.tokens[each]: each for each in held}.values()}),
        bool(page.find("input", "select")),
        min(len(changes.texts) + len(changes.attributes), 12).bit_length(),
    )
    return digest(ascii(facts), 32)


@once_per_document
def _scripts(document: Document) -> list[str]:
    """Each script's tag, which for a remote one is all that we know, and the local files."""
    page = document.page
    tags = (t for t in page.find("script") if "json" not in (page.attribute(t, "type") or ""))
    return [*(page.tokens[t] for t in tags), *map(text_of_asset, local_scripts(document).values())]


@lru_cache(maxsize=512)
def _found_in(script: str, pattern: re.Pattern[str]) -> frozenset[str]:
    """Return a pattern's matches. Remembered, since every page loads the same few scripts."""
    return frozenset(pattern.findall(script))


def payload_escapes(page: Page, hide: Details) -> Iterator[Edit]:
    """Next cuts its payload into scripts anywhere, and its rows run into each other."""
    source = page.source
    pieces = [match.span(1) for match in _PAYLOAD.finditer(source)] if "__next_f" in source else []
    starts = list(accumulate((end - start for start, end in pieces), initial=0))
    payload = "".join(source[start:end] for start, end in pieces)
    for hit in hits_in(payload, hide, whole=False) if payload else ():
        for edit in (edit for part in hit.spot.parts for edit in escapes_for(payload, part)):
            index = bisect_right(starts, edit.start) - 1
            at = pieces[index][0] + edit.start - starts[index]
            yield Edit(at, at + 1, edit.text)


def held_in_scripts(document: Document, details: Details) -> Details:
    return _found(_scripts_and_data(document.page), details) if details else {}


def _scripts_and_data(page: Page) -> str:
    scripts = (page.tokens[token] for token in page.find("script") if script_syntax(page, token))
    data = (
        attribute.value
        for token in range(1, len(page.tokens), 2)
        if "{" in page.tokens[token] or "[" in page.tokens[token]
        for attribute in page.attributes(token)
        if attribute_syntax(attribute)
    )
    return "\n;\n".join([*scripts, *data])


def escaped_in(document: Document, details: Details) -> Details:
    """Those of the values that a protected page holds behind our escapes."""
    tags = [tag for tag in document.page.tokens[1::2] if "\\u" in tag and spell_out(tag) != tag]
    return _found("".join(tags), details) if tags else {}


def inline_scripts(document: Document) -> list[bytes]:
    """Each as a security policy hashes it."""
    page = document.page
    tokens = (token for token in page.find("script") if "data-falsetrail" not in page.tokens[token])
    return [re.sub(r"\r\n?", "\n", page.raw_text(token)).encode() for token in tokens]


def _found(source: str, details: Details) -> Details:
    joined = f"{_PAYLOAD.sub('', source)}\n;\n{''.join(_PAYLOAD.findall(source))}"
    return values_of(hits_in(joined, details, whole=False))


def has_scripted_table(original: Page, protected: str) -> bool:
    """Whether a known library for tables or lists works on values that the protected page holds."""
    scripts = " ".join(original.tokens[token] for token in original.find("script")).lower()
    tags = "".join(original.tokens_by_tag).lower() if scripts else ""
    is_table = _TABLE_SCRIPT.search(scripts) or _TABLE_MARKUP.search(tags)
    is_list = _LIST_SCRIPT.search(scripts) or ("data-sort" in tags and _SORTER.search(tags))
    in_table = is_table and _TABLE_WITH_VALUES.search(protected)
    return bool(in_table or (is_list and _LIST.search(tags)))


class Hydration(NamedTuple):
    """A framework compares the markup with its own, and throws the page away if they differ.

    So our script puts the server's markup back as it is parsed, and the live shield then hides it.
    """

    #: A CSS selector for the elements that are hydrated.
    roots: str
    #: Whether the runtime's hydration.js can tell when it has ended.
    is_followed: bool = True


@once_per_document
def hydration_of(document: Document) -> Hydration | None:
    """It does not depend on the page's values, so a twin has the same."""
    page = document.page
    if not (scripts := [page.tokens[token] for token in page.find("script")]):
        return None
    if page.find(ISLANDS):
        return Hydration(ISLANDS)
    for mark, roots in _BY_SCRIPT.items():
        if any("__" in script and mark.search(script) for script in scripts):
            return Hydration(roots)
    tags = "".join([tag for tag in page.tokens_by_tag if tag[:7] != "<script"])
    is_followed = not any(mark in tags for mark in _UNFOLLOWED)
    if name := next((each for each in _ROOT_IDS if each in tags and each in _ids(page)), ""):
        return Hydration(f"#{name}", is_followed)
    return _by_calls(page, _scripts(document)) if is_followed else Hydration("body", is_followed)


def hydration_limits(original: Document, details: Details) -> Iterator[Finding]:
    """Yield the contacts that stay in a page, since we cannot tell when its hydration ends."""
    hydration = hydration_of(versions.plain(original))
    for values in contacts_of(details).values() if hydration and not hydration.is_followed else ():
        yield from (catalogue.HYDRATION.found(original.name, value=value) for value in values)


def _by_calls(page: Page, scripts: list[str]) -> Hydration | None:
    likely = [each for each in scripts if _found_in(each, _MAY_HYDRATE)]
    calls = [argument for each in likely for argument in _found_in(each, _FOLLOWED_CALL)]
    if not calls and not any(_found_in(each, _OTHER_CALL) for each in likely):
        return None
    if any(calls):
        return Hydration(":root")
    looked_up = {name for each in scripts for name in _found_in(each, _LOOKED_UP)}
    named = {name: t for name, t in _ids(page).items() if name in looked_up}
    if not named:
        return Hydration("body") if calls else None
    # A root that the server left empty has nothing to compare.
    roots = [n for n, t in named.items() if page.end_of(t) > t + 3 or page.shown[t + 1].strip()]
    selector = ",".join(f'[id="{name}"]' for name in roots)
    return Hydration(selector, is_followed=bool(calls)) if roots else None


def _ids(page: Page) -> dict[str, int]:
    tags = (token for token in range(1, len(page.tokens), 2) if "id=" in page.tokens[token])
    return {name: token for token in tags if (name := page.attribute(token, "id"))}
