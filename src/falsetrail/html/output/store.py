"""Where a page's values are put: for a static site, in files beside it."""

import html
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol
from urllib.parse import quote

from falsetrail.html.output import markup
from falsetrail.html.output.markup import FOLDER, Spot, tag
from falsetrail.html.output.values import PASSAGE, Held, ValueSet, digest
from falsetrail.html.output.words import Words
from falsetrail.runtime import script_file

PLAIN, SCRIPTED, FIRST = "v3.js", "v3-scripted.js", "v3-first.js"
RUNTIMES = {
    PLAIN: script_file("core"),
    SCRIPTED: script_file("core", "scripted"),
    FIRST: script_file("core", "scripted", "first"),
}

_HEAD = (
    '<meta charset="utf-8">\n'
    '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
    '<meta name="color-scheme" content="light dark">\n'
    '<meta name="robots" content="noindex">\n'
)


class Stored(NamedTuple):
    #: One for each place in the set.
    spots: Sequence[Spot]
    #: The tags that load the stylesheets, and those that load the values or the runtime.
    styles: str
    scripts: str
    #: The files to add to the site, by their path from the root.
    files: Mapping[str, bytes]


class Store(Protocol):
    def put(self, values: ValueSet, title: str, words: Words) -> Stored: ...

    def has_room_for(self, texts: Sequence[str]) -> bool:
        """Whether the attributes of one tag can be held."""
        return True

    def runtime(self, name: str) -> Stored: ...


@dataclass(frozen=True)
class Files(Store):
    #: The page that the fallback page links back to, by its path from the root.
    page: str
    #: The URL of the site's root as the head sees it, and as the body does, after any <base>.
    head_root: str
    body_root: str
    #: What the page's policy asks of a "script" and of a "style".
    nonces: Mapping[str, str] = field(default_factory=dict)
    #: The site's name, which is the same for all its pages; "" if it is not known.
    site: str = ""

    def put(self, values: ValueSet, title: str, words: Words) -> Stored:
        """Pages with the same values share all their files."""
        name, folder = values.name, f"{self.body_root}{FOLDER}/"
        kinds = [(held.label, len(held.values)) for held in values.held]
        way = f"{name}-{digest(f'{words.language} {kinds}', 8)}.html"
        drawn = values.for_fallback()
        sets = {name: values, drawn.name: drawn}
        files = {f"{n}.js": each.script(n) for n, each in sets.items()}
        files |= {f"{n}.css": each.stylesheet(n) for n, each in sets.items()}
        if any(held.label for held in values.held):
            back = posixpath.join("..", quote(self.page, errors="surrogateescape"))
            tags = "".join([*includes(drawn.name, "", {}, words), markup.script_tag(PLAIN)])
            origin = Origin(self.site, "../", title, back)
            files[way] = fallback_page(drawn, drawn.name, tags, origin, words)
        anchors = (_anchor(first, held) for first, held in drawn.places if held.label)
        ways = (held.label and f"{folder}{way}#{next(anchors)}" for held in values.held)
        spots = [Spot(f"{folder}{name}.js", first, next(ways)) for first, _ in values.places]
        loading = includes(f"{self.head_root}{FOLDER}/{name}", "", self.nonces, words)
        return Stored(spots, *loading, {f"{FOLDER}/{file}": data for file, data in files.items()})

    def runtime(self, name: str) -> Stored:
        script = markup.script_tag(f"{self.head_root}{FOLDER}/{name}", self.nonces.get("script"))
        # The fallback page loads the one, and a plain page may come to ask for the other.
        return Stored([], "", script, {f"{FOLDER}/{n}": RUNTIMES[n] for n in (PLAIN, SCRIPTED)})


def includes(url: str, query: str, nonces: Mapping[str, str], words: Words) -> tuple[str, str]:
    """Return the tags that load a set's stylesheet and its script. `url` has no suffix."""
    script = markup.script_tag(f"{url}.js{query}", nonces.get("script"), words.table["show"])
    return markup.stylesheet_tag(f"{url}.css{query}", nonces.get("style")), script


class Origin(NamedTuple):
    """The site and the page that a visitor came from. URLs are as the fallback page sees them."""

    site: str
    home: str
    title: str
    url: str


def _anchor(first: int, held: Held) -> str:
    return f"ft{first + len(held.values) - 1}"


def small_page(title: str, tags: str, body: str, language: str = 'lang="en"') -> bytes:
    """Return a page of our own. `title` is an element. A site's search is not to list it."""
    return (
        f"<!doctype html>\n<html {language}>\n<head>\n{_HEAD}{title}\n{tags}\n</head>\n"
        f"<body data-pagefind-ignore>\n{body}\n</body>\n</html>\n"
    ).encode(errors="xmlcharrefreplace")


def fallback_page(values: ValueSet, name: str, tags: str, origin: Origin, words: Words) -> bytes:
    """What is true of one page alone has a line of its own, for `shared_by` to drop."""
    text = partial(html.escape, quote=False)
    places = [(first, held) for first, held in values.places if held.label]
    kinds = ", ".join(dict.fromkeys(words.table[held.label] for _, held in places))
    heading = text(origin.site) or f"\n{text(origin.title and f'{origin.title}:')}\n{text(kinds)}\n"
    back = (tag("a", {"href": url}, text(words.table["back"])) for url in (origin.url, origin.home))
    lines = [
        tag("h1", {}, heading),
        *(_way(Spot(f"{name}.js", first, ""), held, words) for first, held in places),
        tag("p", {}, tag("small", {}, text(words.table["help"]))),
        # The stylesheet shows the second only where the first is dropped.
        *(tag("p", {"data-ft-back": ""}, link) for link in dict.fromkeys(back)),
    ]
    title = tag("title", {"data-ft-label": words.table["show"]}, text(kinds))
    direction = "rtl" if words.language in ("ar", "fa", "he") else "ltr"
    language = f'lang="{words.language}" dir="{direction}"'
    return small_page(title, tags, "\n".join(lines), language)


def is_fallback(name: str) -> bool:
    return bool(re.search(rf"(?:^|/){FOLDER}/[a-p]{{16}}-[a-p]{{8}}\.html$", name))


def shared_by(one: bytes, other: bytes) -> bytes:
    """Return the fallback page for two pages with the same values."""
    lines = set(other.split(b"\n"))
    return b"\n".join(line for line in one.split(b"\n") if line in lines)


def _way(spot: Spot, held: Held, words: Words) -> str:
    neutral = markup.neutral_words(words.neutral(held.label), None, None)
    content = tag("bdi", {}, markup.text_holder(spot, len(held.values) - 1, neutral))
    if not isinstance(held.values[0], str):
        content = f"<a{markup.attribute_marks(spot)}>{content}</a>"
    name = _anchor(spot.first, held)
    way = tag("p", {"id": name, "data-ft-way": PASSAGE * (held.label == PASSAGE)}, content)
    whose = tag("p", {"data-ft-whose": name}, tag("q", {}, html.escape(held.whose, quote=False)))
    return f"{way}\n{whose}" if held.whose else way
