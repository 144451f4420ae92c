"""PDF as a format. pdfium reads and draws the pages, and pypdf reads the objects around them."""

from falsetrail.documents import PagedFormat

PDF = PagedFormat(__name__, ".pdf", "pdfium", b"%PDF-")
