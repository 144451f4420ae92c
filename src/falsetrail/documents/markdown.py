"""Markdown as a format, read as a site generator does: front matter, then the rendered text."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress

from bs4 import BeautifulSoup, Comment

from falsetrail.document import Document
from falsetrail.documents.contents import Contents, gather, listing
from falsetrail.formats import FileFormat, check_is_text
from falsetrail.limits import MAX_MARKUP_BYTES
from falsetrail.plan import NotApplicable, Plan
from falsetrail.reading import FunctionReader, View
from falsetrail.scan.segments import Segment

_FRONT_MATTER = re.compile(
    r"\s*(?P<fence>---|\+\+\+)[ \t]*\n(?P<source>.*?)^(?:(?P=fence)|\.\.\.)[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
_LINE_ENDING_TAGS = re.compile(r"<(?=/?(?:br|p|div|li|t[dh]|d[dt]|h[1-6]|address)\b)", re.I)
# Real front matter has a few lines. Beyond this it is searched as plain text.
_LONGEST_PARSED = 50_000


class Markdown(FileFormat):
    suffixes = (".md", ".markdown")
    max_bytes = MAX_MARKUP_BYTES
    main_readers = ("source",)
    refusal = (
        "Markdown cannot be protected safely, because renderers drop or show what we would add. "
        "Build the site, and protect the built folder"
    )

    def check(self, document: Document) -> None:
        check_is_text(document)

    def segments(self, document: Document) -> Iterable[Segment]:
        return contents(document).segments()

    def protect(self, document: Document, plan: Plan) -> NotApplicable:
        return NotApplicable(self.refusal)


def contents(document: Document) -> Contents:
    from markdown_it import MarkdownIt

    properties, body = _split(document)
    markup = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(body)
    page = BeautifulSoup(_LINE_ENDING_TAGS.sub("\n<", markup), "lxml")
    properties += [("comment", str(node)) for node in page.descendants if isinstance(node, Comment)]
    links = []
    for tag in page.find_all(True):
        properties += [(key, str(tag[key])) for key in ("alt", "title") if tag.has_attr(key)]
        links += [str(tag[key]) for key in ("href", "src") if tag.has_attr(key)]
    lines = (line.strip() for line in page.get_text().split("\n"))
    return Contents("\n".join(filter(None, lines)), tuple(links), gather(properties))


def _split(document: Document) -> tuple[list[tuple[str, str]], str]:
    """Return the properties of the front matter, and the text after it."""
    import yaml

    text = re.sub(r"\r\n?", "\n", document.text.removeprefix("\ufeff"))
    match = _FRONT_MATTER.match(text)
    if not match:
        return [], text
    source = match["source"]
    properties = [("front matter", source)]
    if len(source) <= _LONGEST_PARSED:
        with suppress(yaml.YAMLError, ValueError, RecursionError):
            # BaseLoader keeps every value as text, so that +4930123 and 0123 are not numbers.
            is_toml = match["fence"] == "+++"
            data = tomllib.loads(source) if is_toml else yaml.load(source, yaml.BaseLoader)
            comments = [("comment", comment) for comment in re.findall(r"(?<!\S)#(.*)", source)]
            properties = [*_flattened("front matter", data, set()), *comments]
    return properties, text[match.end() :]


def _flattened(name: str, value: object, seen: set[int]) -> Iterator[tuple[str, str]]:
    if not isinstance(value, dict | list):
        yield name, "" if value is None else str(value)
    # YAML's aliases can repeat one list a billion times.
    elif id(value) not in seen:
        seen.add(id(value))
        for key, item in value.items() if isinstance(value, dict) else ((name, v) for v in value):
            yield from _flattened(str(key), item, seen)


MARKDOWN = Markdown()
# The `source` reader gets the file as it is written.
_KIND = ("markdown",)
TEXT = FunctionReader("static", _KIND, lambda file, _: View(contents(file).text))
LINKS = FunctionReader("static", _KIND, lambda file, _: View(contents(file).link_text()))
METADATA = FunctionReader("static", _KIND, lambda f, _: View(listing(contents(f).properties)))
