"""What the formats share whose file is text: HTML, Markdown and the rest."""

from falsetrail.details import Details
from falsetrail.document import Document
from falsetrail.editing.spans import find_in_source
from falsetrail.errors import FalsetrailError

_SIGNATURES = {b"%PDF-": "a PDF", b"PK\x03\x04": "a Word file or a ZIP archive"}


def check_is_text(document: Document) -> None:
    for signature, actual in _SIGNATURES.items():
        if document.data.startswith(signature):
            raise FalsetrailError(f"{document.name}: is {actual}, despite its name. Rename it")
    if "\0" in document.text[:4096]:
        raise FalsetrailError(
            f"{document.name}: holds binary data, not text (or is UTF-16 without a byte-order mark)"
        )


def source_lines(document: Document, details: Details) -> dict[str, list[int]]:
    lines: dict[str, list[int]] = {}
    for category, values in details.items():
        line, position = 1, 0
        for hit in find_in_source(document.text, {category: values}):
            line += document.text.count("\n", position, hit.parts[0].start)
            position = hit.parts[0].start
            if line not in lines.setdefault(hit.value, [])[-1:]:
                lines[hit.value].append(line)
    return lines
