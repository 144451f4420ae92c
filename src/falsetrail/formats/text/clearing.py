"""Clear values from the text files of a site: feeds, sitemaps, search indexes, SVG and the like.

People read these as they are, so a value is only removed, and no decoy is put in.
"""

import json
import re
from collections.abc import Callable
from pathlib import PurePosixPath

from lxml import etree

from falsetrail.details import Details
from falsetrail.document import Document
from falsetrail.editing.result import Defended, Leftover
from falsetrail.editing.spans import find_in_source, remove_from_json, remove_values
from falsetrail.formats.opening import format_named_by

#: Files that would break, or lose their purpose, without the value.
_UNSAFE = {
    ".vcf": "a vCard",
    ".ics": "a calendar file",
    ".asc": "a signed or armoured file",
    "security.txt": "a security.txt, which needs its contact",
    ".css": "a stylesheet",
    **dict.fromkeys((".js", ".mjs", ".map"), "a script bundle"),
    **dict.fromkeys((".yml", ".yaml", ".toml"), "a configuration file"),
}
_JSON = (".json", ".jsonld", ".webmanifest")
_XML = (".xml", ".rss", ".atom", ".svg")
# Feeds require an address in these elements, but do not require the elements.
_ADDRESS_ELEMENT = re.compile(r"<((?:\w+:)?email|author|managingEditor|webMaster)>[^<]*+</\1>")


def clear_text(document: Document, details: Details) -> Defended:
    if not find_in_source(document.text, details):
        return Defended(document)
    path = PurePosixPath(document.name.lower())
    place = _UNSAFE.get(path.name) or _UNSAFE.get(path.suffix)
    if format_named_by(document.name) is None:
        place = "a kind of file that falsetrail does not edit"
    if place is None:
        document = document.with_text(_cleared(document.text, path.suffix, details))
    text = document.text
    hits = {hit.value: hit for hit in reversed(find_in_source(text, details))}
    left = tuple(
        Leftover(
            document.name,
            hit.category,
            hit.value,
            place or "the file's structure",
            text.count("\n", 0, hit.parts[0].start) + 1,
        )
        for hit in hits.values()
    )
    return Defended(document, left=left)


def _cleared(text: str, suffix: str, details: Details) -> str:
    if suffix in _JSON:
        return _unless_broken(text, remove_from_json(text, details), json.loads)
    if suffix in _XML:
        pruned = _ADDRESS_ELEMENT.sub(
            lambda match: "" if find_in_source(match[0], details) and "@" in match[0] else match[0],
            text,
        )
        return _unless_broken(text, remove_values(pruned, details), _parse_xml)
    return remove_values(text, details)


def _unless_broken(before: str, after: str, parse: Callable[[str], object]) -> str:
    def is_valid(text: str) -> bool:
        try:
            parse(text)
        except (ValueError, RecursionError, etree.XMLSyntaxError):
            return False
        return True

    return after if is_valid(after) or not is_valid(before) else before


def _parse_xml(text: str) -> object:
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    return etree.fromstring(text.encode(), parser)
