"""What the readers of PDF and Word files share: reading a long file within bounds."""

import time
from collections.abc import Iterable
from itertools import islice

from falsetrail.document import Document
from falsetrail.limits import MAX_RENDER_SECONDS
from falsetrail.reading.ocr import recognise
from falsetrail.reading.protocol import View

#: OCR takes seconds a page, and a CV has its contacts on the first.
OCR_PAGES = 3
#: Of the later pages, only the pictures need it. Those of this many pages are read.
OCR_LATER_PAGES = 12


def read_by_eye(printed: Document) -> View:
    from falsetrail.formats.pdf import pages as pdf

    texts = [recognise(picture) for picture in pdf.pictures(printed, OCR_PAGES)]
    later = pdf.visible_texts(printed.data)[OCR_PAGES:]
    drawn = filter(None, (pdf.graphics(printed.data, OCR_PAGES + at) for at in range(len(later))))
    texts += [*later, *map(recognise, islice(drawn, OCR_LATER_PAGES))]
    return View("\n".join(texts), complete=next(drawn, None) is None)


def read_in_time(pages: Iterable[str], count: int) -> View:
    """The text of `count` pages, or of as many as a slow library gets through."""
    deadline = time.monotonic() + MAX_RENDER_SECONDS
    texts = []
    for text in pages:
        texts.append(text)
        if time.monotonic() > deadline:
            break
    return View("\n".join(texts), complete=len(texts) >= count)
