"""What a page's own scripts are likely to do with text that we hold."""

import re
from functools import lru_cache

from falsetrail import catalogue
from falsetrail.document import Document
from falsetrail.finding import Finding
from falsetrail.formats.html.analysis import once_per_page
from falsetrail.formats.html.protecting.changes import Changes
from falsetrail.formats.html.references import local_assets, text_of_asset

_FETCHES = re.compile(r"\bfetch\s*\(|XMLHttpRequest|\.(?:ajax|get|load)\(\s*[\"'`{]")
_INSERTS = re.compile(
    r"(?:inn|out)erHTML|insertAdjacentHTML|DOMParser|ContextualFragment|setHTML|\.(?:html|load)\("
)
_NAVIGATORS = re.compile(r"htmx|turbo|unpoly|swup|barba|pjax|instantclick|alpine-ajax", re.I)
_HIGHLIGHTERS = re.compile(r"highlight|hljs|prism|prettify|shiki", re.IGNORECASE)
_INDEXERS = re.compile(r"datatables?\b|\bnew List\(|list(?:\.min)?\.js|tablesorter", re.IGNORECASE)
_READS_TEXT = re.compile(r"\.(?:textContent|innerText)\b(?!\s*=[^=])|\.text\(\)")
_ON_ACTION = re.compile(r"click|input|key(?:down|up|press)|submit|change|copy|pointer|mouse", re.I)
_ON_LOAD = re.compile(r"DOMContentLoaded|onload|[\"']load[\"']")


def loads_html(document: Document) -> bool:
    """Whether the page may show another page's markup without a navigation."""
    return any(map(_loads_html, _scripts(document)))


@lru_cache(maxsize=64)
def _loads_html(script: str) -> bool:
    return bool(_NAVIGATORS.search(script) or (_FETCHES.search(script) and _INSERTS.search(script)))


def early_readers(changes: Changes) -> list[Finding]:
    """Such a script gets the neutral words, and if it redraws them, people keep them."""
    document, page = changes.document, changes.document.page
    if not changes.texts or not (scripts := _scripts(document)):
        return []
    around = {page.names[token] for token in changes.holders}
    ids = {page.attribute(t, "id") for t in changes.holders if "id" in page.tokens[t].lower()}
    for script in scripts:
        highlights, indexes, words = _habits(script)
        if highlights and around & {"code", "pre"}:
            who = "A syntax highlighter"
        elif indexes and around & {"td", "li"}:
            who = "A table or list script"
        elif not words.isdisjoint(ids):
            who = "A script"
        else:
            continue
        return [catalogue.EARLY_READER.found(document.name, who=who)]
    return []


@lru_cache(maxsize=64)
def _habits(script: str) -> tuple[bool, bool, frozenset[str | None]]:
    """Whether it highlights, whether it indexes, and the names that it reads text by at load."""
    early = _READS_TEXT.search(script) and (
        _ON_LOAD.search(script) or not _ON_ACTION.search(script)
    )
    words = frozenset(re.findall(r"""(?:ById\(["']|["']#)([\w-]+)""", script) if early else ())
    return bool(_HIGHLIGHTERS.search(script)), bool(_INDEXERS.search(script)), words


@once_per_page
def _scripts(document: Document) -> list[str]:
    """Each script's tag, which for a remote one is all that we know, and the local files."""
    page = document.page
    tokens = [t for t in page.find("script") if "json" not in (page.attribute(t, "type") or "")]
    urls = list(filter(None, (page.attribute(token, "src") for token in tokens)))
    files = local_assets(document, urls) if urls else {}
    return [*(page.tokens[t] for t in tokens), *map(text_of_asset, files.values())]
