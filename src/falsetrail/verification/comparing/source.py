"""Without a browser: undoing our edits gives the original, less the values that were cleared."""

import hashlib
import posixpath
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from falsetrail.document import Document
from falsetrail.html.output.store import is_fallback, shared_by
from falsetrail.html.page import RAW_TEXT, Page, unescape
from falsetrail.html.protecting.steps import passage_changes
from falsetrail.html.references import base_of, local_assets, resolve
from falsetrail.html.scripts.files import without_hashes
from falsetrail.html.scripts.live_shield import INCLUDE, RUNTIME, without_includes
from falsetrail.html.twin import protect_again
from falsetrail.html.versions import plain
from falsetrail.plan import Rules
from falsetrail.reading import Check, first_difference
from falsetrail.scan import Details, Span
from falsetrail.scan.hits import hits_in

_NAME, _CONDITION = "unchanged", "source"
_REWRITTEN = "another program, such as a minifier, rewrote the page after falsetrail"

_WORD = re.compile(r"[\w-]+")
#: On the way to a value, these change how it is drawn or spoken, whatever the stylesheets say.
_TELLING = ("style", "dir", "lang", "role", "data-ft-kind")
_CONTROLS = ("button", "input", "select", "iframe", "template", "noscript", "dialog")
_HOOK = re.compile(r"\s(data-(?!ft-)[\w-]+|on[a-z]+)\s*=")


def undoes_to_original(
    original: Document, protected: Document, details: Details, rules: Rules
) -> Check:
    original, undone = plain(original), plain(protected)
    if undone.text == original.text:
        return Check.of(_NAME, _CONDITION, "")
    expected = plain(protect_again(protected, original, details, rules))
    passages = passage_changes(original, rules).twin
    for old, new in _changes(original.page, expected.page):
        is_passage = any(old.start <= each.start < old.end for each in passages)
        if not is_passage and not hits_in(original.text[slice(*old)], details):
            return _failed(original, old, expected.text[slice(*new)])
    changes = list(_changes(expected.page, undone.page))
    if not changes:
        return Check.of(_NAME, _CONDITION, "")
    if list(_meaning(expected.page)) == list(_meaning(undone.page)):
        return Check(_NAME, _CONDITION, "unknown", _REWRITTEN)
    return _failed(expected, changes[0][0], undone.text[slice(*changes[0][1])])


def cleared_attributes(original: Document, protected: Document) -> list[str]:
    """Each as "element attribute", or "element " for content: what no touch puts back."""
    old, new = Page(without_includes(original.text)), plain(protected).page
    if len(old.tokens) != len(new.tokens):
        return []
    cleared = set()
    for token in range(1, len(old.tokens), 2):
        if old.tokens[token] != new.tokens[token]:
            before, after = ({each[:2] for each in page.attributes(token)} for page in (old, new))
            names = {name for name, _ in before ^ after} or {""}
            cleared |= {f"{old.names[token]} {name}" for name in names}
    return sorted(cleared)


def _changes(old: Page, new: Page) -> Iterator[tuple[Span, Span]]:
    before, after = (list(map(without_hashes, page.tokens)) for page in (old, new))
    if len(before) == len(after):
        differing = (at for at, token in enumerate(before) if token != after[at])
        yield from ((old.span(at), new.span(at)) for at in differing)
        return
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            was = Span(old.starts[start], old.starts[end])
            yield was, Span(new.starts[new_start], new.starts[new_end])


def _failed(page: Document, span: Span, new: str) -> Check:
    at, reason = first_difference(page.text[slice(*span)], new)
    return Check(_NAME, _CONDITION, "failed", reason, page.line(span.start + at))


def _meaning(page: Page) -> Iterator[object]:
    """What is left alone by a tool that drops spaces, quotes, comments and end tags."""
    yield "".join(page.text.split())
    for token, name in enumerate(page.names):
        if name and name[0] != "/" and name not in ("html", "head", "body", "tbody"):
            attributes = {key: without_hashes(value) for key, value, _ in page.attributes(token)}
            content = page.raw_text(token) if name in RAW_TEXT else ""
            yield name, attributes, "".join(unescape(content).split())


def likeness(original: Document, protected: Document, details: Details, rules: Rules) -> str:
    page = protected.page
    loading = list(_loading(page))
    urls = [url for token in loading if (url := _url(page, token))]
    files = local_assets(original, urls) if urls else {}
    code = [page.tokens[token] for token in loading]
    known = [_words(each) for each in ("".join(code).encode(), *files.values())]
    # What a stylesheet from elsewhere looks for is not known.
    is_whole = all(resolve(url, original.name) for url in urls)
    places = {_place(page, token, known if is_whole else None) for token in _ours(page)}
    facts = (
        posixpath.splitext(original.name)[1],
        original.name.count("/"),
        original.decoded.encoding,
        [token for token in page.tokens[1:2] if token.startswith("<!")],
        code,
        [match[0] for tags in (INCLUDE, RUNTIME) for match in tags.finditer(protected.text)],
        [resolve(url, base_of(original)) for url in urls],
        sorted(places),
        _hooks(page) if any(page.names[token] == "script" for token in loading) else [],
        list(_not_as_written(original, protected, details, rules)),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _loading(page: Page) -> Iterator[int]:
    """The site's own tags that bring styles, scripts or rules for them."""
    for token in page.find("script", "style", "link", "base", "meta"):
        name, source = page.names[token], page.source[page.starts[token] : page.content(token)[0]]
        tag = source.lower()
        if name == "link":
            loads = "stylesheet" in tag
        elif name == "meta":
            loads = any(word in tag for word in ("security-policy", "viewport", "color-scheme"))
        else:
            loads = "ld+json" not in tag
        if loads and "data-falsetrail" not in tag:
            yield token


def _url(page: Page, token: int) -> str | None:
    return page.attribute(token, {"script": "src", "link": "href"}.get(page.names[token], ""))


@lru_cache(maxsize=64)
def _words(code: bytes) -> frozenset[str]:
    return frozenset(_WORD.findall(code.decode("utf-8", "replace")))


def _ours(page: Page) -> Iterator[int]:
    for token in range(1, len(page.tokens), 2):
        source = page.tokens[token]
        if page.names[token] == "ft-v" or "data-ft-" in source or "data-falsetrail" in source:
            yield token


def _place(page: Page, token: int, known: list[frozenset[str]] | None) -> str:
    """The way down to an edit. A class or an id counts only if some style or script names it."""
    steps = []
    for each in (token, *page.ancestors(token)):
        attributes = {name: value for name, value, _ in page.attributes(each)}
        words = _WORD.findall(f"{attributes.get('class', '')} {attributes.get('id', '')}")
        named = {
            re.sub(r"\d+", "", word) if known is None else word
            for word in words
            if known is None or any(word in code for code in known)
        }
        telling = [attributes.get(name) for name in _TELLING]
        steps.append((page.names[each], sorted(attributes), sorted(named), telling))
    return repr(steps)


def _hooks(page: Page) -> list[str]:
    """What a script that all pages load may act on in only some of them."""
    elements = {name for name in set(page.names) if "-" in name or name in _CONTROLS}
    return sorted(elements.union(_HOOK.findall("".join(page.tokens[1::2]))))


def _not_as_written(
    original: Document, protected: Document, details: Details, rules: Rules
) -> Iterator[object]:
    if not details and not passage_changes(original, rules).twin:
        page = protected.page
        yield from (page.tokens[token] for token in _ours(page))
        return
    written = protect_again(protected, original, details, rules)
    if len({without_hashes(without_includes(each.text)) for each in (written, protected)}) > 1:
        yield protected.name
    for name, data in written.assets.items():
        found = protected.asset(name) or b""
        if found != (shared_by(data, found) if found and is_fallback(name) else data):
            yield name
