"""Readers written against us. No protection stops them, and every report says so."""

from falsetrail.browser import Browser
from falsetrail.document import Document
from falsetrail.formats.html.readers.static import parse, plain_text, without_hidden
from falsetrail.formats.html.versions import plain
from falsetrail.markup.escapes import undo_escapes
from falsetrail.reading.protocol import FunctionReader, View


def _drop_hidden(document: Document, _: Browser) -> View:
    return View(plain_text(without_hidden(document.text)))


def _decode_markup(document: Document, _: Browser) -> View:
    page = plain(document).page
    links = (undo_escapes(page.attribute(token, "href") or "") for token in page.find("a", "area"))
    return View("\n".join([plain_text(parse(page.source)), *filter(None, links)]))


DROP_HIDDEN = FunctionReader("informed", ("html",), _drop_hidden)
DECODE_MARKUP = FunctionReader("informed", ("html",), _decode_markup)
