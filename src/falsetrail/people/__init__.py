"""Whether a person would notice a defence. `verify` and the benchmark share these checks."""

from falsetrail.browser import Browser
from falsetrail.details import Details
from falsetrail.documents import Document
from falsetrail.people.check import Check

__all__ = ["Check", "compare"]


def compare(
    original: Document, defended: Document, details: Details, decoys: Details, browser: Browser
) -> list[Check]:
    """Every check that applies to the format; plain text files have none."""
    if original.format == "html":
        from falsetrail.people.pages import compare_pages

        return compare_pages(original, defended, details, decoys, browser)
    if original.format in ("pdf", "docx"):
        from falsetrail.people.documents import compare_documents

        return compare_documents(original, defended, details, decoys)
    return []
