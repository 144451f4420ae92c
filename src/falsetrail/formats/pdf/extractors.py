"""A PDF's text as the two common Python libraries extract it, page by page."""

import io
import logging
from collections.abc import Iterator

# Both log every oddity of a font, which is nothing that the owner can act on.
for _library in ("pypdf", "pdfminer"):
    logging.getLogger(_library).setLevel(logging.CRITICAL)


def pypdf_pages(data: bytes) -> Iterator[str]:
    from pypdf import PdfReader

    for page in PdfReader(io.BytesIO(data)).pages:
        yield page.extract_text()


def pdfminer_pages(data: bytes) -> Iterator[str]:
    from pdfminer.converter import TextConverter
    from pdfminer.layout import LAParams
    from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
    from pdfminer.pdfpage import PDFPage

    resources = PDFResourceManager()
    for page in PDFPage.get_pages(io.BytesIO(data)):
        text = io.StringIO()
        converter = TextConverter(resources, text, laparams=LAParams(detect_vertical=True))
        PDFPageInterpreter(resources, converter).process_page(page)
        yield text.getvalue().rstrip("\f")
