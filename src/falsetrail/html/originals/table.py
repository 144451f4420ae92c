"""Where the originals are, and the files and tags of ours that know it."""

import html
import posixpath
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote

from falsetrail.html.output.markup import FOLDER, tag
from falsetrail.html.output.store import PLAIN, RUNTIMES, SCRIPTED, small_page
from falsetrail.html.output.values import css_escaped, decode, digest, encode
from falsetrail.runtime import script_file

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
    lines = (
        tag("h1", {}, html.escape(title)),
        tag("p", {"id": "link"}, tag("a", marks, "Open the full file")),
        tag("noscript", {}, tag("p", {"id": "address"}, html.escape(without_scripts))),
    )
    return small_page(tag("title", {}, html.escape(title)), includes, "\n".join(lines))
