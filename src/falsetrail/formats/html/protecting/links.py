"""Keep mail and phone links working without their target in the page."""

import hashlib
import html
import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote

from falsetrail.document import Document
from falsetrail.formats.html.protecting.changes import Changes
from falsetrail.formats.html.references import base_of
from falsetrail.formats.html.v1 import markup
from falsetrail.markup.decoding import Edit
from falsetrail.markup.page import Attribute

_INVITATIONS = {"mailto": "Write to", "tel": "Call", "sms": "Send a message to"}
_FALLBACK_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="robots" content="noindex">
<title>Contact</title>
</head>
<body>
<h1>{heading}</h1>
{lines}
</body>
</html>
"""
# One that is already widened is followed by a comma and our attribute.
_SCHEME_SELECTOR = re.compile(
    r"""\[\s*+href\s*+[\^*]=\s*+["']?(mailto|tel|sms):?["']?(?:\s++i)?\s*+\](?!,\[data-ft-kind)""",
    re.IGNORECASE,
)


def to_root(name: str) -> str:
    """The relative URL of the site's root, so that the site works under any sub-path."""
    return "../" * name.count("/")


def reroute_link(changes: Changes, href: Attribute) -> None:
    target = href.value.strip()
    scheme = target.partition(":")[0].lower()
    digest = hashlib.sha256(target.encode()).digest()[:6]
    name = f"{markup.FOLDER}/to-{markup.letters(digest)}.html"
    changes.fallbacks[name] = _fallback_page(target, scheme)
    url = to_root(base_of(changes.document)) + name
    kind = scheme if scheme in _INVITATIONS else ""
    changes.edits.append(Edit(*href.span, markup.rerouted_link(target, url, kind)))


def _fallback_page(target: str, scheme: str) -> str:
    if scheme in _INVITATIONS:
        recipient, _, query = target.partition(":")[2].partition("?")
        fields = parse_qsl(query.replace("+", "%2B"))
        lines = [unquote(recipient), *(f"{key.capitalize()}: {text}" for key, text in fields)]
    else:
        lines = [unquote(target)]
    return _FALLBACK_PAGE.format(
        heading=_INVITATIONS.get(scheme, "This link leads to"),
        lines="\n".join(f"<p>{html.escape(line, quote=False)}</p>" for line in lines),
    )


def keep_link_styles(changes: Changes, stylesheets: dict[str, bytes]) -> None:
    """Widen selectors such as `a[href^="mailto:"]`, in place, to match the rerouted links too."""
    page = changes.document.page
    for token in page.find("style"):
        matches = _SCHEME_SELECTOR.finditer(page.source, *page.content(token))
        changes.edits += (Edit(*match.span(), _widen(match)) for match in matches)
    for name, data in stylesheets.items():
        if (widened := _widened_stylesheet(name, data)) != data:
            changes.assets[name] = widened


@lru_cache(maxsize=32)
def _widened_stylesheet(name: str, data: bytes) -> bytes:
    stylesheet = Document(name, "text", data)
    text, count = _SCHEME_SELECTOR.subn(_widen, stylesheet.text)
    return stylesheet.with_text(text).data if count else data


def _widen(selector: re.Match[str]) -> str:
    # :is() keeps the rule's specificity, and its place in the cascade.
    return f":is({selector[0]},[data-ft-kind={selector[1].lower()}])"
