"""Terminal and HTML output, and the plain words that both use."""

import sys
import unicodedata


def printable(text: str) -> str:
    """One line, without the control characters that could move the cursor or reorder text."""
    visible = (" " if unicodedata.category(char) in ("Cc", "Cf", "Cs") else char for char in text)
    return " ".join("".join(visible).split())


def tell(message: str) -> None:
    """Print to standard error. A message may quote a page or an endpoint, which must stay text."""
    print(printable(message), file=sys.stderr)
