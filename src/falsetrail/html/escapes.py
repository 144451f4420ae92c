"""Two encodings of an address that are no ordinary escapes: ours in scripts, and Cloudflare's."""

import html
import re

from falsetrail.html.page import Page
from falsetrail.scan.edits import Edit, splice

#: The characters of a value that we write as `\\uXXXX` in a script or in its data.
OURS_TO_ESCAPE = r"@|(?![\U00010000-\U0010ffff])[^\W_]"
_FOUR_DIGIT_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|\\)")
# One escape alone may be the site's own, as in "ana\u0040example.org", which hides nothing.
_RUN_OF_ESCAPES = re.compile(r"(?:\\u[0-9a-f]{4}){2,}")
_CLOUDFLARE = re.compile(r"""(?:data-cfemail=["']?|email-protection#)((?:[0-9a-fA-F]{2}){2,})""")


def spell_out(source: str) -> str:
    """A script or its data without our escapes. It means the same, and so did the original."""

    def spelt(match: re.Match[str]) -> str:
        char = chr(int(match[1] or "0", 16))
        return char if re.match(OURS_TO_ESCAPE, char) else match[0]

    return _FOUR_DIGIT_ESCAPE.sub(spelt, source) if "\\u" in source else source


def without_our_escapes(source: str) -> str:
    """Return the text without the escaped values that scripts need."""
    return _RUN_OF_ESCAPES.sub(lambda run: run[0] if spell_out(run[0]) == run[0] else "x", source)


def undo_cloudflare(page: Page) -> str:
    """Return the page's source with the addresses that Cloudflare encoded made plain."""
    if "data-cfemail" not in page.source and "email-protection#" not in page.source:
        return page.source
    edits = []
    for token in range(1, len(page.tokens) - 2, 2):
        for attribute in page.attributes(token):
            match = _CLOUDFLARE.search(page.source, *attribute.span)
            if not match:
                continue
            key, *cipher = bytes.fromhex(match[1])
            plain = html.escape(bytes(byte ^ key for byte in cipher).decode(errors="replace"))
            if attribute.name == "href":
                edits.append(Edit(*attribute.span, f'href="mailto:{plain}"'))
            elif page.names[token + 2] == "/" + page.names[token]:
                edits.append(Edit(page.starts[token], page.starts[token + 3], plain))
    return splice(page.source, edits)
