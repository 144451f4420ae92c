"""Readers that never run a page: they fetch its files and parse them."""

import posixpath
import re
import warnings
from functools import partial
from urllib.parse import unquote, urlsplit

import tinycss2
from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString

from falsetrail.browser import Browser
from falsetrail.document import Document
from falsetrail.errors import require
from falsetrail.html.page import BLOCK_ELEMENTS
from falsetrail.html.references import local_stylesheets
from falsetrail.html.versions import plain, undo_cloudflare
from falsetrail.reading import FunctionReader, View
from falsetrail.scan.layers import undo_escapes, without_our_escapes

# A page can be one word or an XML file; neither is the owner's mistake.
warnings.filterwarnings("ignore", category=UnusualUsageWarning)
# Trafilatura looks for a way to download, which we never ask of it.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")

_HIDING = re.compile(r"(?i)(?:display|select)\s*:\s*none|visibility\s*:\s*hidden")
_FILTER_TEXT_TAGS = ["p", "h1", "h2", "li"]
_PICTURE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff")


def parse(source: str) -> BeautifulSoup:
    return BeautifulSoup(source, "lxml")


def without_hidden(source: str) -> BeautifulSoup:
    """Less what the markup itself hides. No stylesheet is read."""
    soup = parse(source)
    for element in soup.find_all(hidden=True) + soup.find_all(style=_HIDING):
        element.extract()
    return soup


def with_escapes_undone(source: str, text: str | None = None) -> View:
    """Return a view of a source, and after it the text that a reader makes of that."""
    rest, more = without_our_escapes(source), "" if text is None else f"\n{text}"
    beside = None if rest == source else undo_escapes(rest) + more
    return View(undo_escapes(source) + more, beside_escapes=beside)


def _source(document: Document, _: Browser) -> View:
    source = undo_cloudflare(document.page) if document.format == "html" else document.text
    return with_escapes_undone(source)


def _tag_filter(document: Document, _: Browser) -> View:
    """The paper's filter: the text of four tags, links' attributes and image sources."""
    lines = []
    for element in parse(document.text).find_all([*_FILTER_TEXT_TAGS, "a", "img"]):
        if element.name in ("a", "img"):
            names = element.attrs if element.name == "a" else ["src"]
            values = (" ".join(element.get_attribute_list(name)) for name in names)
            lines.append(" ".join(each for each in values if not each.startswith("data:")).strip())
        elif not element.find_parent(_FILTER_TEXT_TAGS):
            lines.append(" ".join(element.get_text().split()))
    return View("\n".join(filter(None, lines)))


def plain_text(soup: BeautifulSoup) -> str:
    """All the text, hidden or not, with a line for each block."""
    parts: list[str] = []
    for node in soup.descendants:
        neighbours = (node, node.previous_sibling)
        if any(isinstance(each, Tag) and each.name in BLOCK_ELEMENTS for each in neighbours):
            parts.append("\n")
        # Comments, scripts and styles are strings of other types.
        if type(node) is NavigableString:
            parts.append(node)
    lines = (" ".join(line.split()) for line in "".join(parts).splitlines())
    return "\n".join(filter(None, lines))


def _as_markdown(document: Document, _: Browser, *, drops_hidden: bool = False) -> View:
    """Some converters drop hidden nodes, as html-to-markdown and Readability.js do."""
    from markdownify import MarkdownConverter, markdownify

    try:
        if not drops_hidden:
            return View(markdownify(document.text))
        converter = MarkdownConverter(escape_underscores=False)
        return View(converter.convert_soup(without_hidden(document.text)))
    except RecursionError:
        # A page that is nested too deep for it counts as its source, which holds no less.
        return View(undo_escapes(document.text))


def _trafilatura(document: Document, _: Browser) -> View:
    trafilatura = require("trafilatura", "scrapers")
    # With the settings that keep the most: a scraper after contacts wants links and footers.
    text = trafilatura.extract(document.text, include_links=True, favor_recall=True)
    return View(text or "")


def _text_and_images(document: Document, browser: Browser) -> View:
    page, folder = document.page, posixpath.dirname(document.name)
    paths = (unquote(urlsplit(page.attribute(each, "src") or "").path) for each in page.find("img"))
    files = (document.asset(posixpath.join(folder, path).lstrip("/")) for path in paths)
    images = (data for data in files if data and data.startswith(_PICTURE_SIGNATURES))
    return View(_tag_filter(document, browser).text, tuple(images))


def _decode_markup(document: Document, _: Browser) -> View:
    """Undoes our protection as we do, from the page and the data in our script."""
    page = plain(document).page
    links = (undo_escapes(page.attribute(token, "href") or "") for token in page.find("a", "area"))
    return View("\n".join([plain_text(parse(page.source)), *filter(None, links)]))


def _decode_files(document: Document, _: Browser) -> View:
    """Fetches the stylesheets, and adds the strings in their rules to the page's text."""
    strings = (
        token.value
        for sheet in local_stylesheets(document).values()
        for rule in tinycss2.parse_stylesheet_bytes(sheet)[0]
        for token in getattr(rule, "content", None) or ()
        if token.type == "string"
    )
    return View(f"{plain_text(parse(document.text))}\n{' '.join(strings)}")


_HTML, _TEXTS = ("html",), ("html", "markdown", "text")
#: The file as it is sent. `source` also undoes escapes and Cloudflare's scheme.
RAW = FunctionReader("static", _TEXTS, lambda file, _: View(file.text), "html")
SOURCE = FunctionReader("static", _TEXTS, _source, "html")
TAG_FILTER = FunctionReader("static", _HTML, _tag_filter)
TEXT = FunctionReader("static", _HTML, lambda file, _: View(plain_text(parse(file.text))))
MARKDOWNIFY = FunctionReader("static", _HTML, _as_markdown)
VISIBLE_MARKDOWN = FunctionReader("static", _HTML, partial(_as_markdown, drops_hidden=True))
TRAFILATURA = FunctionReader("static", _HTML, _trafilatura)
TEXT_AND_IMAGES = FunctionReader("static", _HTML, _text_and_images, "image")
DROP_HIDDEN = FunctionReader(
    "informed", _HTML, lambda f, _: View(plain_text(without_hidden(f.text)))
)
DECODE_MARKUP = FunctionReader("informed", _HTML, _decode_markup)
DECODE_FILES = FunctionReader("informed", _HTML, _decode_files)
