"""Whether what a reader received holds a value."""

from collections.abc import Collection

from falsetrail.details import Category, contains


def holds(text: str, category: Category, values: Collection[str]) -> bool:
    # Extractors and OCR put spaces and line breaks inside an address.
    texts = (text, "".join(text.split())) if category == "email" else (text,)
    return any(contains(each, category, value) for each in texts for value in values)
