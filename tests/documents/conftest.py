import pytest

from falsetrail import documents
from falsetrail.documents.pdf import contents as pdf
from falsetrail.documents.word import contents as word
from falsetrail.reading import ocr


@pytest.fixture
def without_ocr(monkeypatch):
    """As where the OCR extra is not installed. What was read either way is forgotten."""

    def forget():
        for read in (pdf.pictured_text, pdf.read_by_eye, word.pictured_text, documents._scanned):
            read.cache_clear()

    forget()
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    yield
    forget()
