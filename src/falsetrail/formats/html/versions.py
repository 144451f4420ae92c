"""Recognise and undo our markup, whichever page format wrote it."""

from falsetrail.details import Details, merge
from falsetrail.document import Document
from falsetrail.editing.plan import Level
from falsetrail.editing.prompt import stated_decoys
from falsetrail.formats.html.v1 import markup
from falsetrail.markup.escapes import undo_cloudflare


def is_our_file(name: str) -> bool:
    return markup.is_our_file(name)


def plain(document: Document) -> Document:
    """The page without our protection or Cloudflare's, as people read it."""
    markup.check_version(document.text, document.name)
    source = markup.unprotect(undo_cloudflare(document.page))
    return document if source == document.text else document.with_text(source)


def level_of(document: Document) -> Level | None:
    return "reveal" if markup.is_reveal(document.text) else None


def decoys_in(document: Document) -> Details:
    return merge(markup.decoys_in(document.text), stated_decoys(document.page.text))
