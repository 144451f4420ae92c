"""Keep the site's rules about held attributes working: `a[href^="mailto:"]` and `attr()`.

A site's stylesheet is never rewritten: other pages pin its hash, and browsers cache it by name. A
page that needs it gets a widened copy, beside the original so that its URLs mean the same.
It goes by a link's scheme alone, which leaves no trace; the runtime's links.js sees to the rest.
"""

import base64
import hashlib
import re
from functools import lru_cache

from falsetrail.document import decode
from falsetrail.html import css
from falsetrail.html.output import markup
from falsetrail.html.output.markup import STARTS, kind_of
from falsetrail.html.output.values import digest
from falsetrail.html.page import Attribute
from falsetrail.html.protecting.changes import Changes, HeldAttribute
from falsetrail.html.references import base_of, resolve
from falsetrail.scan import Edit, splice

_SUFFIX = re.compile(r"""\.css(?=[?#"')\s;>])""")
#: What a rule sees in a link to a fallback page.
_WAYS = ("/falsetrail/\0.html#ft\0", "../")


def keep_styles(changes: Changes) -> list[Edit]:
    """Return the edits to the page, and note in `changes` which attributes its styles draw."""
    page, base = changes.document.page, base_of(changes.document)
    links = {kind_of(each.attribute.value) for each in changes.held if each.neutral is None}
    edits: list[Edit] = []
    for token in page.find("style") if changes.may_edit_scripts else ():
        start, end = page.content(token)
        found = _edits(changes, links, page.source[start:end], base, ())
        edits += (Edit(start + each.start, start + each.end, each.text) for each in found)
    for token in page.find("link"):
        attributes = {each.name: each for each in page.attributes(token)}
        href = attributes.get("href")
        if href and (copy := _copy(changes, links, resolve(href.value, base), ())):
            edits += _renamed(page.source, href.span.start, copy)
            if pinned := attributes.get("integrity"):
                changes.hold(token, _pinned(pinned, changes.assets[copy]))
    return edits


def _copy(
    changes: Changes, links: set[str], name: str | None, above: tuple[str, ...]
) -> str | None:
    """The name of the stylesheet's widened copy, if it needs one."""
    if not name or not name.endswith(".css") or name in above:
        return None
    decoded = _decoded(changes.document.asset(name) or b"")
    if not (edits := _edits(changes, links, decoded.text, name, (*above, name))):
        return None
    data = decoded.encode(splice(decoded.text, edits))
    copy = f"{name.removesuffix('.css')}{markup.COPY_MARK}{digest(data, 8)}.css"
    changes.assets[copy] = data
    return copy


_decoded = lru_cache(maxsize=32)(decode)


def _edits(
    changes: Changes, links: set[str], source: str, name: str, above: tuple[str, ...]
) -> list[Edit]:
    """Return the edits to one stylesheet. `links` are the kinds of the held links."""
    edits, hooks = [], css.hooks(source)
    for start, pattern in hooks.link_selectors if links else ():
        kinds = [kind for kind in STARTS if re.search(pattern, f"{STARTS[kind]}\0")]
        is_wrong = links.intersection(kinds) or any(re.search(pattern, way) for way in _WAYS)
        if is_wrong and (end := source.find("]", start) + 1):
            edits.append(Edit(start, end, markup.widened(source[start:end], kinds)))
    names = {each.attribute.name for each in changes.held} if hooks.drawn_attributes else ()
    for start, attribute in hooks.drawn_attributes:
        if attribute in names and (end := source.find(")", start) + 1):
            changes.drawn.add(attribute)
            edits.append(Edit(start, end, markup.preferring(source[start:end], attribute)))
    for position, url in hooks.imports:
        if copy := _copy(changes, links, resolve(url, name), above):
            edits += _renamed(source, position, copy)
    return edits


def _renamed(source: str, position: int, copy: str) -> list[Edit]:
    """Make the URL that starts at `position` name the copy."""
    suffix = _SUFFIX.search(source, position)
    mark = copy[copy.rindex(markup.COPY_MARK) : -len(".css")]
    return [Edit(suffix.start(), suffix.start(), mark)] if suffix else []


def _pinned(integrity: Attribute, data: bytes) -> HeldAttribute:
    hashed = base64.b64encode(hashlib.sha384(data).digest()).decode()
    return HeldAttribute(integrity, f"sha384-{hashed}", comes_back=False)
