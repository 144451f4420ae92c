"""Files with their assets: how each format is opened, limited and saved."""

from falsetrail.documents.document import Document, Format
from falsetrail.documents.opening import load_document, open_document

__all__ = ["Document", "Format", "load_document", "open_document"]
