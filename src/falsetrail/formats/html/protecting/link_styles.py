"""Keep rules such as `a[href^="mailto:"]` matching a link whose target is held.

A site's stylesheet is never rewritten: other pages pin its hash, and browsers cache it by name. A
page that needs it gets a widened copy, beside the original so that its URLs mean the same.
"""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import tinycss2
from tinycss2.ast import Node

from falsetrail.formats.html.protecting.changes import Changes, HeldAttribute
from falsetrail.formats.html.protecting.holding import SCHEMES
from falsetrail.formats.html.references import base_of, resolve
from falsetrail.formats.html.v2 import markup
from falsetrail.formats.html.v2.values import digest
from falsetrail.markup.decoding import Edit, decode, splice
from falsetrail.markup.page import Attribute

# Parsing is slow, and few stylesheets have any of this.
_MAY_MATTER = re.compile(r"""href\s*+[\^*]=\s*+["']?(?:mail|tel|sms)|@import""", re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|[\n\f]")
_SUFFIX = re.compile(r"\.css(?![^?#\"')\s;])")


def keep_link_styles(changes: Changes) -> list[Edit]:
    page, base = changes.document.page, base_of(changes.document)
    edits: list[Edit] = []
    for token in page.find("style"):
        start, end = page.content(token)
        found = _edits(changes, page.source[start:end], base, ())
        edits += (Edit(start + each.start, start + each.end, each.text) for each in found)
    for token in page.find("link"):
        attributes = {each.name: each for each in page.attributes(token)}
        href = attributes.get("href")
        if href and (copy := _copy(changes, resolve(href.value, base), ())):
            edits += _renamed(page.source, href.span.start, copy)
            if pinned := attributes.get("integrity"):
                changes.hold(token, _pinned(pinned, changes.assets[copy]))
    return edits


def _copy(changes: Changes, name: str | None, above: tuple[str, ...]) -> str | None:
    """The name of the stylesheet's widened copy, if it needs one."""
    if not name or not name.endswith(".css") or name in above:
        return None
    decoded = _decoded(changes.document.asset(name) or b"")
    if not (edits := _edits(changes, decoded.text, name, (*above, name))):
        return None
    data = decoded.encode(splice(decoded.text, edits))
    copy = f"{name.removesuffix('.css')}{markup.COPY_MARK}{digest(data, 8)}.css"
    changes.assets[copy] = data
    return copy


_decoded = lru_cache(maxsize=32)(decode)


def _edits(changes: Changes, css: str, name: str, above: tuple[str, ...]) -> list[Edit]:
    selectors, imports = _parsed(css)
    edits = list(selectors)
    for position, url in imports:
        if copy := _copy(changes, resolve(url, name), above):
            edits += _renamed(css, position, copy)
    return edits


def _renamed(source: str, position: int, copy: str) -> list[Edit]:
    """Make the URL that starts at `position` name the copy."""
    suffix = _SUFFIX.search(source, position) or re.compile(r"\.css").search(source, position)
    mark = copy[copy.rindex(markup.COPY_MARK) : -len(".css")]
    return [Edit(suffix.start(), suffix.start(), mark)] if suffix else []


def _pinned(integrity: Attribute, data: bytes) -> HeldAttribute:
    hashed = base64.b64encode(hashlib.sha384(data).digest()).decode()
    return HeldAttribute(integrity, f"sha384-{hashed}", comes_back=False)


@lru_cache(maxsize=64)
def _parsed(css: str) -> tuple[list[Edit], list[tuple[int, str]]]:
    """The edits that widen its selectors, and the place and URL of each import."""
    if not _MAY_MATTER.search(css):
        return [], []
    lines = [0, *(match.end() for match in _LINE_END.finditer(css))]
    edits, imports, is_import = [], [], False
    for node in _walk(tinycss2.parse_component_value_list(css, skip_comments=True)):
        start = lines[node.source_line - 1] + node.source_column - 1
        if node.type == "[] block" and (scheme := _selected_scheme(node)):
            end = css.find("]", start) + 1 or len(css)
            edits.append(Edit(start, end, markup.widened(css[start:end], scheme)))
        elif node.type in ("string", "url") and is_import:
            imports.append((start, node.value))
        if node.type not in ("whitespace", "function"):
            is_import = node.type == "at-keyword" and node.lower_value == "import"
    return edits, imports


def _walk(nodes: Iterable[Node]) -> Iterator[Node]:
    pending = list(nodes)[::-1]
    while pending:
        yield (node := pending.pop())
        pending += getattr(node, "content", getattr(node, "arguments", []))[::-1]


def _selected_scheme(block: Node) -> str:
    parts = [str(getattr(n, "value", "")).lower() for n in block.content if n.type != "whitespace"]
    if len(parts) < 3 or parts[0] != "href" or parts[1] not in ("^=", "*=") or len(parts[2]) < 3:
        return ""
    return next((scheme for scheme in SCHEMES if f"{scheme}:".startswith(parts[2])), "")
