"""Text from pages and models, made safe for a terminal."""

import unicodedata


def printable(text: str) -> str:
    """One line, without the control characters that could move the cursor or reorder text."""
    visible = (" " if unicodedata.category(char) in ("Cc", "Cf", "Cs") else char for char in text)
    return " ".join("".join(visible).split())
