"""How a page leads people from a guarded file's own address to its original.

The `Table` says where the originals are. A page that names one of its files gets a script, which
points each link there at the visitor's first action.
"""

import html
import mimetypes
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from falsetrail.document import Document
from falsetrail.documents.cutting import Offer
from falsetrail.formats import format_named_by
from falsetrail.html import placement, policy
from falsetrail.html.output.markup import FOLDER, tag
from falsetrail.html.output.store import PLAIN, RUNTIMES, SCRIPTED, small_page
from falsetrail.html.output.values import css_escaped, decode, digest, encode
from falsetrail.html.output.words import language_of, words_for
from falsetrail.html.references import asset_urls, base_of, host_root, is_remote, resolve, to_root
from falsetrail.html.scripts.of_page import loads_html
from falsetrail.runtime import script_file
from falsetrail.scan import Edit, splice
from falsetrail.settings import Settings

#: The attribute of each element that may lead to a file. The runtime has the same list.
TARGETS = {
    "a": "href",
    "area": "href",
    "iframe": "src",
    "embed": "src",
    "object": "data",
    "form": "action",
}
_RUNTIME = re.compile(rf"""<script [^<>]*?{FOLDER}/v\d(?:-[a-z]+)?\.js[^<>]*></script>""")
_CODE_IN_ATTRIBUTES = re.compile(r"""\s(?:on\w+|data-[\w-]+|value|[:@][\w.-]+)=("[^"]*"|'[^']*')""")
_BEFORE_VALUE = re.compile(r"""[^=]*=\s*["']?""")
#: A site that was built for example.org/a/b/ has this many folders before its own.
_DEEPEST_ROOT = 2
#: 128 bits, so that nobody finds an original by trying addresses.
_DIGEST_LENGTH = 32
_NAME_LENGTH = 12
SCRIPT = re.compile(rf"{FOLDER}/documents-[a-p]{{{_NAME_LENGTH}}}\.js")
WAY = re.compile(rf"{FOLDER}/documents-[a-p]{{{_NAME_LENGTH}}}\.html")
#: The value of `data-falsetrail` on our tags. It is no format's number: they stand in any page.
_MARK = "to-originals"
#: No attribute of these has room for a value, so the twin test may leave them out.
TAG = re.compile(rf"""<script [^<>@]*?data-falsetrail=["']?{_MARK}\b[^<>@]*></script>""")
_HELD = re.compile(rf"""(?i:(href\s*=\s*["']?))[\w.:/~%-]*{WAY.pattern}#""")
_FILES = re.compile(rb'"files": "([a-p]+)", "waits": (true)?')


def digest_of(original: bytes) -> str:
    return digest(original, _DIGEST_LENGTH)


def script_tag(url: str, nonce: str | None = None, roots: str = "") -> str:
    marks = {"data-falsetrail": _MARK, "data-roots": roots or None, "nonce": nonce}
    return tag("script", {"src": url, **marks})


def as_it_was(source: str) -> str:
    """Return a page without those tags, and with each link to a moved file as it was written."""
    return _HELD.sub(r"\1", TAG.sub("", source)) if "/documents-" in source else source


@dataclass(frozen=True)
class Table:
    #: The digest of each guarded file's original, by the file's own path from the root.
    digests: Mapping[str, str] = field(default_factory=dict)
    #: Those that have no public copy, so that their own address is gone.
    moved: frozenset[str] = frozenset()
    #: Whether only a press on a link counts, as at the reveal level.
    waits: bool = False

    @classmethod
    def read(cls, scripts: Iterable[bytes]) -> "Table":
        """What these scripts of ours say. A damaged one says nothing."""
        digests, moved, waits = dict[str, str](), set[str](), False
        for found in filter(None, map(_FILES.search, scripts)):
            with suppress(ValueError, TypeError, AttributeError):
                files, gone = decode(found[1])
                digests |= {str(name): str(each) for name, each in files.items()}
                moved.update(gone)
                waits = bool(found[2])
        return cls(digests, frozenset(moved), waits)

    def __bool__(self) -> bool:
        return bool(self.digests)

    def second_address(self, name: str) -> str:
        return f"{FOLDER}/{self.digests[name]}/{posixpath.basename(name)}"

    @cached_property
    def script(self) -> bytes:
        files = encode([dict(sorted(self.digests.items())), sorted(self.moved)])
        return script_file("documents", files=files, waits=self.waits)

    @cached_property
    def script_name(self) -> str:
        """A changed original is a new name, so that no stale cache leads to one that is gone."""
        return f"{FOLDER}/documents-{digest(self.script, _NAME_LENGTH)}.js"

    def way(self, name: str) -> str:
        """The page that offers a file. Its public copy leads there, or else the links to it do."""
        return f"{FOLDER}/documents-{digest(name, _NAME_LENGTH)}.html"

    def files(self) -> dict[str, bytes]:
        """Return all that the pages load, by their path from the root."""
        files = {f"{FOLDER}/{name}": RUNTIMES[name] for name in (PLAIN, SCRIPTED)}
        for name in sorted(self.digests):
            files |= self._way_files(name)
        return files | {self.script_name: self.script}

    def _way_files(self, name: str) -> dict[str, bytes]:
        """That page has a link for the script to mend. Without scripts, it draws the address."""
        sheet = f"{FOLDER}/documents-{digest(self.second_address(name), _NAME_LENGTH)}.css"
        address = quote(self.second_address(name).partition("/")[2], errors="surrogateescape")
        includes = script_tag(PLAIN) + script_tag(f"../{self.script_name}")
        page = way_page(
            posixpath.basename(name),
            f"../{quote(name, errors='surrogateescape')}",
            f'<link rel="stylesheet" href="../{sheet}">{includes}',
            "Scripts are off, so the full file has no link. In your browser's address bar, type "
            "this in place of all after the last slash: ",
        )
        rules = (
            f'#address::after{{content:"{css_escaped(address)}";display:block;margin-top:1em;'
            "font:1.2em monospace;overflow-wrap:anywhere}\n"
            # The link would lead back to the public copy.
            "body:has(#address) #link{display:none}\n"
        )
        return {self.way(name): page, sheet: rules.encode()}


def way_page(title: str, url: str, includes: str, without_scripts: str) -> bytes:
    """A page that offers one file."""
    marks: dict[str, str | None] = {"href": url, "rel": "nofollow", "data-ft-document": ""}
    link = tag("p", {"id": "link"}, tag("a", marks, "Open the full file"))
    notice = tag("noscript", {}, tag("p", {"id": "address"}, html.escape(without_scripts)))
    heading, title = (tag(name, {}, html.escape(title)) for name in ("h1", "title"))
    return small_page(title, includes, f"{heading}\n{link}\n{notice}")


# Which guarded files a page leads to


class Link(NamedTuple):
    token: int
    #: The file's path from the site's root.
    name: str
    #: The site's root as the link spells it; "" for a relative link.
    root: str


def may_be_a_page(name: str) -> bool:
    kind, media_type = format_named_by(name), mimetypes.guess_type(name)[0] or ""
    return kind == "html" or (kind is None and not re.match("image|font|audio|video", media_type))


@lru_cache(maxsize=8)
def mention_of(names: frozenset[str]) -> re.Pattern[bytes]:
    """A pattern for any of these files' own names, in the ways that markup and scripts spell it."""
    spellings = ("".join(map(_spellings, posixpath.basename(name))) for name in sorted(names))
    return re.compile(f"(?:{'|'.join(spellings)})(?![\\w-])".encode(errors="surrogateescape"))


def _spellings(char: str) -> str:
    """Programs differ in which signs they escape, and in the case of the digits."""
    if re.match(r"(?a)[\w.-]", char):
        return re.escape(char)
    escaped = "".join(f"%{byte:02x}" for byte in char.encode(errors="surrogateescape"))
    return f"(?:{re.escape(char)}|(?i:{escaped}|\\\\u{ord(char):04x})|&#?\\w+;)"


def links_to(page: Document, names: Collection[str], site_url: str) -> Iterator[Link]:
    base, roots = base_of(page), own_roots(page, site_url)
    for token in page.page.find(*TARGETS):
        url = page.page.attribute(token, TARGETS[page.page.names[token]]) or ""
        for name, root in _meanings(url.strip(), base, roots, site_url):
            if name in names:
                yield Link(token, name, root)
            if name in names or page.asset(name) is not None if root else True:
                break


def own_roots(page: Document, site_url: str) -> list[str]:
    """The site's addresses, as far as the settings, a CNAME file or the page itself say."""
    if urlsplit(site_url).netloc:
        return [site_url]
    hosts = (page.asset("CNAME") or b"").decode(errors="replace").split()
    roots = [f"https://{host}/" for host in hosts[:1]]
    for token in page.page.find("link", "meta", "base"):
        said = {name: value.strip() for name, value, _ in page.page.attributes(token)}
        is_own = said.get("rel", "").lower() == "canonical" or said.get("property") == "og:url"
        url = said.get("href", said.get("content", ""))
        if is_own and (found := re.match(r"(?i)https?://[\w.:-]+(?:/[\w./~%-]*|$)", url)):
            path = re.sub(r"(?:(?:^|/)index)?\.html?$", "", quote(page.name, errors="replace"))
            whole = re.sub(r"(?:/index)?\.html?$|/$", "", found[0])
            if whole.endswith(path):
                roots.append(whole.removesuffix(path).rstrip("/") + "/")
    return roots


def _meanings(url: str, base: str, roots: list[str], site_url: str) -> Iterator[tuple[str, str]]:
    """Each file that a URL may mean, the likeliest first, with the root that it then spells."""
    if is_remote(url):
        bare = re.sub(r"(?i)^(?:https?:)?//(?:www\.)?", "", url)
        for root in roots:
            if bare.lower().startswith(start := re.sub(r"^.*?//(?:www\.)?", "", root.lower())):
                yield resolve(bare[len(start) :], "") or "", root
    elif url.startswith("/"):
        paths = [urlsplit(each).path for each in (site_url, *roots) if each]
        slashes = [slash.end() for slash in re.finditer("/", url)][: _DEEPEST_ROOT + 1]
        for root in paths or [url[:end] for end in slashes]:
            if url.startswith(root):
                yield resolve(url[len(root) :], "") or "", root
    elif name := resolve(url, base):
        yield name, ""


def named_by_scripts(page: Document, names: Collection[str]) -> set[str]:
    """The files that its inline scripts, handlers and data attributes name."""
    scripts = map(page.page.raw_text, page.page.find("script"))
    code = [*scripts, *_CODE_IN_ATTRIBUTES.findall(page.text)]
    # Structured data names files for search engines, not for people.
    for_people = "\n".join(each for each in code if '"@context"' not in each)
    return named_in(for_people.encode(errors="replace"), names)


def named_in(code: bytes, names: Collection[str]) -> set[str]:
    """A name at the end of a path or a string. That of a file elsewhere on the web is not."""
    found = set()
    for name in names if mention_of(frozenset(names)).search(code) else ():
        for mention in mention_of(frozenset([name])).finditer(code):
            lead = code[max(mention.start() - 200, 0) : mention.start()]
            before = re.split(rb"""["'`(\s]""", lead)[-1]
            if before[-1:] in (b"", b"/") and b"//" not in before.replace(b"\\", b""):
                found.add(name)
    return found


def shown_files(page: Document) -> set[str]:
    """The files that the page loads by itself, such as its pictures."""
    base = base_of(page)
    return {name for url in asset_urls(page) if (name := resolve(url, base))}


def offer_of(page: Document, name: str, settings: Settings) -> Offer:
    """For the public copy of the file `name`, which this page links to."""
    roots = own_roots(page, settings.site_url)
    url = (roots[0] if roots else to_root(name) or "./") + Table().way(name)
    return Offer(url, words_for(language_of(page.page), settings.words).table)


def may_lead(page: Document, table: Table) -> bool:
    """Whether it names a guarded file, or may come to show another page that does."""
    source = page.text.encode(errors="replace")
    return bool(mention_of(frozenset(table.digests)).search(source)) or loads_html(page)


def with_way(original: Document, protected: Document, table: Table, site_url: str) -> Document:
    """`protected`, with the script. Its markup is not parsed again unless a link must be held."""
    if (text := as_it_was(protected.text)) != protected.text:
        protected = protected.with_text(text)
    links = list(links_to(original, table.digests, site_url))
    if any(link.name in table.moved for link in links):
        protected = _with_held_links(protected, table, site_url)
    if not policy.can_run_scripts(original, site_url):
        return protected
    roots = dict.fromkeys([*(k.root for k in links if k.root), *own_roots(original, site_url)])
    nonce = policy.page_permission(original, site_url).nonces.get("script")
    root = urlsplit(site_url).path or host_root(original) or to_root(original.name)
    runtime = f"{root}{FOLDER}/{PLAIN}"
    return with_script(protected, runtime, root + table.script_name, nonce, " ".join(roots))


def with_script(
    page: Document, runtime: str, script: str, nonce: str | None, roots: str = ""
) -> Document:
    """Add our script after the page's runtime, or with the one at the URL `runtime`."""
    own, added = _RUNTIME.search(page.text), script_tag(script, nonce, roots)
    at = own.end() if own else placement.head_position(page.page)
    both = added if own else script_tag(runtime, nonce) + added
    return page.with_text(splice(page.text, [Edit(at, at, both)]))


def _with_held_links(page: Document, table: Table, site_url: str) -> Document:
    """A link keeps its form, and its old target after a "#": styles select links by both."""
    edits = []
    for link in links_to(page, table.moved, site_url):
        root = link.root or to_root(base_of(page))
        for name, _, span in page.page.attributes(link.token):
            if name == "href" and (before := _BEFORE_VALUE.match(page.text, *span)):
                edits.append(Edit(before.end(), before.end(), f"{root}{table.way(link.name)}#"))
                break
    return page.with_text(splice(page.text, edits))
