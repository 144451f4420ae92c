"""A file with its text and the files that it loads, as every stage receives it."""

import hashlib
import logging
import os
import posixpath
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from io import FileIO
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar, cast

from bs4.dammit import UnicodeDammit
from w3lib.encoding import html_body_declared_encoding

from falsetrail.errors import FalsetrailError
from falsetrail.html.page import Page
from falsetrail.limits import MB

#: Nearly every page asks for the same few stylesheets and scripts. Pictures are not kept.
_KEPT_SUFFIXES = (".css", ".js", ".mjs", "_headers")
_MOST_KEPT_BYTES = 64 * MB

# Whoever edits a file learns of bytes that do not decode; a mere search need not print it.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)

#: "html", "pdf", "docx", "markdown", a plugin's, or "text": a feed, a search index, a script.
Format = str
P = ParamSpec("P")
T = TypeVar("T")


class Assets:
    """Reads the files of a site's folder, which must not change meanwhile."""

    def __init__(self, root: Path) -> None:
        self.root = root
        #: The names that were read, or looked for. A result depends on just these files.
        self.asked: set[str] = set()
        self._real_root = root.resolve()
        self._kept: dict[str, bytes | None] = {}
        self._room = _MOST_KEPT_BYTES
        self._digests: dict[str, bytes] = {}

    def read(self, name: str) -> bytes | None:
        """Return the file at this path from the root; None if it is absent or leads outside."""
        self.asked.add(name)
        if name in self._kept:
            return self._kept[name]
        with self._open(name) as file:
            data = file.read() if file else None
        if self._room > 0 and (data is None or name.endswith(_KEPT_SUFFIXES)):
            self._kept[name] = data
            self._room -= len(name) + len(data or b"")
        return data

    def digest(self, name: str) -> bytes:
        """Return a digest of what `read` would; b"" for None."""
        if name not in self._digests:
            with self._open(name) as file:
                self._digests[name] = hashlib.file_digest(file, "sha256").digest() if file else b""
        return self._digests[name]

    def _open(self, name: str) -> AbstractContextManager[FileIO | None]:
        with suppress(OSError, ValueError):
            path = Path(os.path.realpath(self._real_root / name))
            if path.parts[: len(self._real_root.parts)] == self._real_root.parts and path.is_file():
                return path.open("rb", buffering=0)
        return nullcontext()


class Decoded(NamedTuple):
    """A file's text, with what it takes to write it back in the same encoding.

    Example:
        >>> page = falsetrail.Document("index.html", "html", b"<p>jo@example.org</p>")
        >>> page.decoded.encoding, page.decoded.encode("é")
        ('utf-8', b'\\xc3\\xa9')
    """

    text: str
    encoding: str
    byte_order_mark: bytes

    def encode(self, text: str) -> bytes:
        """`text` as this file would store it."""
        return self.byte_order_mark + text.encode(self.encoding, "xmlcharrefreplace")


def decode(data: bytes) -> Decoded:
    if not data:
        return Decoded("", "utf-8", b"")
    declared = html_body_declared_encoding(data) or "utf-8"
    result = UnicodeDammit(data, user_encodings=["utf-8", declared, "windows-1252"])
    mark = data[: len(data) - len(result.detector.markup)]
    return Decoded(result.unicode_markup or "", result.original_encoding or "utf-8", mark)


class Origin(Protocol):
    """The server of a deployed page, which the page may fetch from while it is shown.

    Example:
        >>> page = falsetrail.Document("index.html", "html", b"<p>jo@example.org</p>")
        >>> page.origin is None  # Only a page that `audit` fetched has one.
        True
    """

    #: The page's own.
    url: str
    #: The requests that the page made in vain, each with the reason.
    blocked: dict[str, str]

    def owns(self, url: str) -> bool: ...

    def answer(self, url: str, accept: str = ...) -> tuple[str, bytes] | str:
        """The content and its type; else why there is none, or "" for a file that is not there."""
        ...


@dataclass(frozen=True)
class Document:
    """A file with its assets. It is never changed in place: a defence returns a new one.

    Example:
        >>> page = falsetrail.Document("index.html", "html", b"<p>jo@example.org</p>")
        >>> page.with_text(page.text.replace("@", " at ")).data
        b'<p>jo at example.org</p>'
    """

    #: The path from the site's root, with "/" on every system.
    name: str
    format: Format
    data: bytes = field(repr=False)
    #: The folder that assets are read from. Nothing outside it is ever read.
    root: Path | None = None
    #: Assets held in memory, by their path from the root. They win over the folder's.
    assets: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    #: Whether it is a script of its site, or data that one loads. No value may be taken from it.
    is_loaded: bool = False
    origin: Origin | None = field(default=None, repr=False, compare=False)
    #: Whether a page shows it as it is, in a frame or through a script. No escape may stand in it.
    _is_shown: bool = field(default=False, repr=False)
    #: The view of `root` that the documents of one site share.
    _folder: Assets | None = field(default=None, repr=False, compare=False, kw_only=True)

    @cached_property
    def decoded(self) -> Decoded:
        return decode(self.data)

    @property
    def text(self) -> str:
        """The source of a text format, with its line ends as they are."""
        return self.decoded.text

    @cached_property
    def page(self) -> Page:
        """The markup of an HTML document."""
        return Page(self.text, self.name)

    @cached_property
    def _analysis(self) -> dict[object, tuple[object, Any]]:
        """What `once_per_document` has worked out from it."""
        return {}

    @property
    def is_page(self) -> bool:
        return self.format == "html"

    def line(self, position: int) -> int:
        """Return the number of the line on which a position of `text` is."""
        return bisect_right(self._line_starts, position) + 1

    @cached_property
    def _line_starts(self) -> list[int]:
        return [match.end() for match in re.finditer(r"\r\n?|\n", self.text)]

    def with_text(self, text: str, assets: Mapping[str, bytes] | None = None) -> "Document":
        """Return the document with another source, in its own encoding."""
        if self.decoded.encode(self.text) != self.data:
            raise FalsetrailError(
                f"{self.name}: some bytes are not valid {self.decoded.encoding}, so an edit "
                "would change them. Save the file as UTF-8"
            )
        return self.with_data(self.decoded.encode(text), assets)

    def with_data(self, data: bytes, assets: Mapping[str, bytes] | None = None) -> "Document":
        return replace(self, data=data, assets={**self.assets, **(assets or {})})

    def asset(self, name: str) -> bytes | None:
        """The file at this path from the root; None where it is absent or leads outside."""
        name = posixpath.normpath(name)
        if name == self.name:
            return self.data
        if name in self.assets:
            return self.assets[name]
        if self.root is None:
            return None
        if self._folder and self._folder.root == self.root:
            return self._folder.read(name)
        return Assets(self.root).read(name)


def once_per_document(
    work: Callable[Concatenate[Document, P], T],
) -> Callable[Concatenate[Document, P], T]:
    """Keep a function's last result on the document, for the next call with equal arguments.

    A document never changes, so the result stays true, and is freed with it. Callers share the
    result and must not change it.
    """

    @wraps(work)
    def remembered(document: Document, /, *args: P.args, **kwargs: P.kwargs) -> T:
        last = document._analysis.get(work)
        if last is None or last[0] != (args, kwargs):
            last = document._analysis[work] = (args, kwargs), work(document, *args, **kwargs)
        return cast(T, last[1])

    return remembered
