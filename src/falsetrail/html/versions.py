"""Recognise a protected page and our files, read what a page records, and undo its protection."""

import html
import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from falsetrail.document import Document, once_per_document
from falsetrail.errors import FalsetrailError
from falsetrail.html.output.markup import FOLDER, FORMAT, NOT_HELD, TITLE, written
from falsetrail.html.output.values import Opened, Value, open_set
from falsetrail.html.page import Page, unescape
from falsetrail.html.references import resolve
from falsetrail.plan import Level
from falsetrail.scan import CATEGORIES, Details, Edit, splice

#: In a browser: what a person presses at `reveal`.
REVEAL_CONTROL = (
    "[data-ft-role], "
    ":is(ft-v, ft-d)[data-ft-show] a, :is(a, button, summary):has(:is(ft-v, ft-d)[data-ft-show])"
)
_CLOUDFLARE = re.compile(r"""(?:data-cfemail=["']?|email-protection#)((?:[0-9a-fA-F]{2}){2,})""")
_OUR_FILE = re.compile(
    rf"(?:^|/){FOLDER}/(?:v3(?:-[a-z]+)?\.js"  # the runtime
    r"|[a-p]{16}(?:\.js|\.css|-[a-p]{8}\.html)"  # values, and their fallback page
    r"|live/[a-p]{12}(?:-[a-z0-9_-]+)?\.(?:js|css)"  # the live shield
    r"|[a-p]{32}/[^/]+|documents-[a-p]{12}\.(?:js|html|css))$"  # originals, and the ways to them
    r"|\.ft-[a-p]{8}\.css$"  # a widened stylesheet
)
_VERSION = re.compile(r"""<(?:script|link) [^<>]*?data-falsetrail=["']?(\d{1,9})""")
_SET_URL = re.compile(r"(.*?[a-p]{16})(?:-[a-p]+(?:\.html)?(?![\w./-])|\.js)")
_COPY_NAME = re.compile(r"\.ft-[a-p]{8}(?=\.css)")
_WIDENED = re.compile(
    rf":is\((\[[^][]*\])(?:{re.escape(NOT_HELD)}|(?=,\[data-ft))(?:,\[data-ft-kind~?=\w+\])*\)"
)
_PREFERRED = re.compile(r"var\(--ft-[\w-]+,((?i:attr)\([^()]*\))\)")
# Minifiers drop quotes, so reading back does not insist on them.
_INCLUDE = re.compile(r"<(?:link|script) [^<>]*?data-falsetrail=[^<>]*>(?:</script>)?")
_NOTE_TEXT = r"<ft-note\b[^<]*(?:<(?!/ft-note)[^<]*)*</ft-note>"
_NOTE = re.compile(rf"<p [^<>]*?data-ft-note[^<>]*>{_NOTE_TEXT}(?:</p>)?|{_NOTE_TEXT}")
_DECOY = re.compile(r"""<ft-x class=["']?(\w+)["']?>([^<]*)\.<""")
_OUR_ATTRIBUTES = tuple(f"data-ft-{name}" for name in "held src at kind show drawn title".split())


def is_our_file(name: str) -> bool:
    return bool(_OUR_FILE.search(name))


@once_per_document
def is_protected(document: Document) -> bool:
    """Return whether the page has our markup. Raises FalsetrailError for another page format."""
    is_marked = document.is_page and "data-falsetrail" in document.text
    if not is_marked or not (match := _VERSION.search(document.text)):
        return False
    if (version := int(match[1])) != FORMAT:
        remedy = "Upgrade falsetrail" if version > FORMAT else "Protect the original again"
        raise FalsetrailError(
            f"{document.name}: is protected in page format {version}, which this release does "
            f"not read. {remedy}"
        )
    return True


def plain(document: Document) -> Document:
    """The page without our protection or Cloudflare's, as people read it."""
    return (_undone(document) if document.is_page else None) or document


@once_per_document
def _undone(protected: Document) -> Document | None:
    """None where there is nothing to undo: a document that kept itself would be slow to free."""
    is_ours = is_protected(protected)
    document = protected.with_text(_without_markup(protected)) if is_ours else protected
    if (source := undo_cloudflare(document.page)) != document.text:
        return document.with_text(source)
    return document if is_ours else None


def undo_cloudflare(page: Page) -> str:
    """Return the page's source with the addresses that Cloudflare encoded made plain."""
    if "data-cfemail" not in page.source and "email-protection#" not in page.source:
        return page.source
    edits = []
    for token in range(1, len(page.tokens) - 2, 2):
        for attribute in page.attributes(token):
            if not (match := _CLOUDFLARE.search(page.source, *attribute.span)):
                continue
            key, *cipher = bytes.fromhex(match[1])
            plain = html.escape(bytes(byte ^ key for byte in cipher).decode(errors="replace"))
            if attribute.name == "href":
                edits.append(Edit(*attribute.span, f'href="mailto:{plain}"'))
            elif page.names[token + 2] == "/" + page.names[token]:
                edits.append(Edit(page.starts[token], page.starts[token + 3], plain))
    return splice(page.source, edits)


def level_of(document: Document) -> Level | None:
    return "reveal" if options_of(document).get("level") == "reveal" else None


def options_of(document: Document) -> Mapping[str, Any]:
    """What the copy was protected with."""
    sets = _sets(document) if is_protected(document) else {}
    return next((each.options for each in sets.values()), {})


def decoys_in(document: Document) -> Details:
    stated = dict(_DECOY.findall(document.text)) if is_protected(document) else {}
    return {category: [unescape(stated[category])] for category in CATEGORIES if category in stated}


def fallback_pages(document: Document) -> Iterator[Document]:
    """The pages of ours that it links to, as far as they are there."""
    links = document.page.find("a", "area") if is_protected(document) else []
    found = (_SET_URL.match(document.page.attribute(token, "href") or "") for token in links)
    for url in dict.fromkeys(match[0] for match in found if match):
        if name := _our_file(document, url):
            data = document.asset(name) or b""
            yield Document(name, "html", data, document.root, document.assets)


def holders_in(page: Page) -> dict[int, str]:
    """Return each tag that holds text or attributes, with the URL of its set of values."""
    tags = (t for t in range(1, len(page.tokens), 2) if "data-ft-held" in page.tokens[t])
    held = [*page.find("ft-v"), *(t for t in tags if page.attribute(t, "data-ft-held"))]
    return {token: url for token in held if (url := _set_url(page, token))}


@once_per_document
def _sets(document: Document) -> dict[str, Opened]:
    """The scripts that hold the page's values and record its options, by their URLs."""
    page = document.page
    loaded = (_set_url(page, t) for t in page.find("script") if "data-falsetrail" in page.tokens[t])
    urls = dict.fromkeys(filter(None, (*loaded, *holders_in(page).values())))
    scripts = {url: document.asset(name) for url in urls if (name := _our_file(document, url))}
    return {url: opened for url, data in scripts.items() if (opened := _opened(data or b""))}


_opened = lru_cache(maxsize=16)(open_set)


def _set_url(page: Page, token: int) -> str:
    attributes = {name: value for name, value, _ in page.attributes(token)}
    url = attributes.get("data-ft-src") or attributes.get("src") or attributes.get("href", "")
    return f"{match[1]}.js" if (match := _SET_URL.match(url)) else ""


def _our_file(document: Document, url: str) -> str | None:
    """A URL may count from a <base> or from the host's root, so the usual place is tried too."""
    names = (resolve(url, document.name), f"{FOLDER}/{posixpath.basename(url)}")
    # A host may have dropped the ".html".
    files = (name + end for name in names if name for end in ("", ".html"))
    return next((name for name in files if document.asset(name) is not None), None)


def _without_markup(document: Document) -> str:
    """What was cleared from metadata does not come back, nor does a place whose set is missing."""
    page, sets, edits = document.page, _sets(document), list[Edit]()
    for token, url in holders_in(page).items():
        if url in sets:
            undo = _text_edits if page.names[token] == "ft-v" else _tag_edits
            edits += undo(page, token, sets[url])
    source = _NOTE.sub("", _INCLUDE.sub("", splice(page.source, edits)))
    return _COPY_NAME.sub("", _PREFERRED.sub(r"\1", _WIDENED.sub(r"\1", source)))


def _text_edits(page: Page, token: int, opened: Opened) -> Iterator[Edit]:
    number = (page.attribute(token, "class") or "").removeprefix("ft")
    source: Value | None = opened.sources.get(number, opened.at(number)) if number else ""
    end = page.source.find("</ft-v>", page.starts[token])
    if isinstance(source, str) and end >= 0:
        yield Edit(page.starts[token], end + len("</ft-v>"), source)


def _tag_edits(page: Page, token: int, opened: Opened) -> Iterator[Edit]:
    number = page.attribute(token, "data-ft-held") or ""
    if not isinstance(held := opened.at(number), dict):
        return
    # A server's sets do not record how the page spelt them.
    usual = {name: written({name: str(text)})[1:] for name, text in held.items()}
    pending = dict(spelt if isinstance(spelt := opened.sources.get(number), dict) else usual)
    if TITLE in pending:
        yield Edit(*page.content(token), html.escape(str(held.get(TITLE, "")), quote=False))
    for name, _, span in page.attributes(token):
        if name in _OUR_ATTRIBUTES:
            yield Edit(span.start - 1, span.end, "")
        elif name in pending:
            yield Edit(*span, str(pending.pop(name)))
