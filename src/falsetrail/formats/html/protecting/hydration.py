"""Values that a framework draws again from its own scripts.

Cloaking such a value hides nothing, since the bundle has it, and markup that differs from what
the framework expects makes it throw the page away or patch it wrongly. So it is left, and said.
"""

import re
from functools import lru_cache

from falsetrail.details import Category, Details, locate_all
from falsetrail.editing.result import Leftover
from falsetrail.formats.html.protecting.changes import Changes
from falsetrail.formats.html.references import local_assets
from falsetrail.markup.decoding import decode
from falsetrail.markup.escapes import undo_escapes

_FRAMEWORK = re.compile(
    rb"hydrat(?:e|ion)|createSSRApp|__NEXT_DATA__|__next_f|__NUXT__|__sveltekit|___gatsby"
)


def without_hydrated_values(changes: Changes, hide: Details) -> Details:
    """`hide`, less the values that the page's framework holds."""
    document, page = changes.document, changes.document.page
    inline = [
        token
        for token in page.find("script")
        if "ld+json" not in (page.attribute(token, "type") or "")
    ]
    urls = list(filter(None, (page.attribute(token, "src") for token in inline)))
    scripts = local_assets(document, urls) if urls else {}
    scripts[document.name] = "".join(page.tokens[token] for token in inline).encode()
    if not any(map(_is_framework, scripts.values())):
        return hide
    held: set[tuple[Category, str]] = set()
    for name, data in scripts.items():
        for category, value, _ in locate_all(undo_escapes(decode(data).text), hide):
            if (category, value) not in held:
                where = "an inline script" if name == document.name else f"the script {name}"
                place = f"the page, which a framework draws again from {where}"
                changes.left.append(Leftover(document.name, category, value, place))
            held.add((category, value))
    return {
        category: kept
        for category, values in hide.items()
        if (kept := [value for value in values if (category, value) not in held])
    }


@lru_cache(maxsize=32)
def _is_framework(script: bytes) -> bool:
    return bool(_FRAMEWORK.search(script))
