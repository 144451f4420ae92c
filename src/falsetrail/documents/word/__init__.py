"""Word as a format. LibreOffice draws its pages, where that is needed."""

from falsetrail.documents import PagedFormat

WORD = PagedFormat(__name__, ".docx", "docx-xml")
