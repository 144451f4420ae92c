"""An HTML profile as a PDF, Word or Markdown file, for comparing formats."""

import io
import re
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import docx
from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from markdownify import MarkdownConverter

from falsetrail.browser import Browser
from falsetrail.document import Document, Format
from falsetrail.errors import FalsetrailError
from falsetrail.html.page import BLOCK_ELEMENTS
from falsetrail.scan import Edit, splice

_EMAIL = re.compile(
    r"(?<![\w.+&#-])[\w.+-]+(?:@|&#64;|&#x40;|&commat;)[\w-]+(?:(?:\.|&#46;)[\w-]+)+"
)
_SUFFIXES = {"pdf": ".pdf", "docx": ".docx", "markdown": ".md"}
_STYLES = {"li": "List Bullet", **{f"h{level}": f"Heading {level}" for level in range(1, 7)}}
# XML cannot hold these.
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Word opens no wider table.
_MAX_COLUMNS = 63


def convert(document: Document, format: Format, browser: Browser) -> Document:
    """PDF is the browser's print. Word and Markdown keep the text, structure and links."""
    if document.format == format:
        return document
    if not document.is_page:
        cannot = f"cannot convert {document.format} to {format}"
        raise FalsetrailError(f"{document.name}: {cannot}; only web pages are converted")
    if format == "pdf":
        data = browser.print_to_pdf(_with_unbroken_emails(document))
    elif format == "docx":
        word, file = docx.Document(), io.BytesIO()
        word.core_properties.author = word.core_properties.comments = ""
        _WordWriter(word).write(_content(document), _Look())
        word.save(file)
        data = file.getvalue()
    else:
        converter = MarkdownConverter(heading_style="atx", table_infer_header=True, strip=["img"])
        data = (converter.convert_soup(_content(document)).strip() + "\n").encode()
    return Document(str(PurePosixPath(document.name).with_suffix(_SUFFIXES[format])), format, data)


def _with_unbroken_emails(document: Document) -> Document:
    """A narrow column would break one over two lines, and so act as a defence of its own."""
    page = document.page
    edits = (
        Edit(*match.span(), f'<nobr style="white-space:nowrap">{match[0]}</nobr>')
        for token in range(0, len(page.tokens), 2)
        for match in _EMAIL.finditer(page.source, *page.span(token))
    )
    return document.with_text(splice(page.source, edits))


def _content(document: Document) -> Tag:
    soup = BeautifulSoup(document.text, "lxml")
    for element in soup(["head", "script", "style", "template"]):
        element.decompose()
    return soup


class _Look(NamedTuple):
    style: str | None = None
    bold: bool = False
    italic: bool = False
    link: str | None = None
    preformatted: bool = False


class _WordWriter:
    """Writes headings, paragraphs, lists, tables, emphasis and links into a document or a cell."""

    def __init__(self, container: Any) -> None:
        self._container = container
        # A new cell comes with one empty paragraph.
        self._unused = list(container.paragraphs)
        self._paragraph: Any = None

    def write(self, element: Tag, look: _Look) -> None:
        for child in element.children:
            if type(child) is NavigableString:
                self._text(str(child), look)
            elif isinstance(child, Tag):
                self._element(child, look)

    def _element(self, element: Tag, look: _Look) -> None:
        name, target = element.name, element.get("href")
        if name == "br":
            self._text("\n", look._replace(preformatted=True))
        elif name != "table" or not self._table(element):
            inner = _Look(
                _STYLES.get(name, look.style),
                look.bold or name in ("b", "strong", "th", "dt"),
                look.italic or name in ("i", "em"),
                target if name == "a" and isinstance(target, str) else look.link,
                look.preformatted or name == "pre",
            )
            self._break_at(name)
            self.write(element, inner)
            self._break_at(name)

    def _break_at(self, name: str) -> None:
        if name in BLOCK_ELEMENTS:
            self._paragraph = None

    def _table(self, element: Tag) -> bool:
        """False for a table that Word cannot hold, which is then written as paragraphs."""
        own_rows = (row for row in element("tr") if row.find_parent("table") is element)
        rows = [row(["td", "th"], recursive=False) for row in own_rows]
        columns = max(map(len, rows), default=0)
        if not 0 < columns <= _MAX_COLUMNS:
            return False
        for caption in element("caption", recursive=False):
            self._element(caption, _Look(bold=True))
        self._unused, self._paragraph = [], None
        table = self._container.add_table(len(rows), columns)
        for row, cells in zip(table.rows, rows, strict=True):
            for place, cell in zip(row.cells, cells, strict=False):
                _WordWriter(place).write(cell, _Look(bold=cell.name == "th"))
        return True

    def _text(self, text: str, look: _Look) -> None:
        text = _CONTROLS.sub("", text if look.preformatted else re.sub(r"[ \t\r\n]+", " ", text))
        if self._paragraph is None:
            text = text.lstrip()
            if not text:
                return
            unused = self._unused
            self._paragraph = unused.pop() if unused else self._container.add_paragraph()
            if look.style:
                self._paragraph.style = look.style
        run = self._paragraph.add_run(text)
        run.bold, run.italic = look.bold or None, look.italic or None
        if look.link and re.match(r"(?i)(?:https?|mailto|tel):", look.link):
            target = _CONTROLS.sub("", look.link)
            relation = self._paragraph.part.relate_to(target, RELATIONSHIP_TYPE.HYPERLINK, True)
            link = OxmlElement("w:hyperlink", {qn("r:id"): relation})
            run.element.addprevious(link)
            link.append(run.element)
            run.underline = True
