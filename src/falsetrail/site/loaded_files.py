"""Which of a site's files its scripts load. People see what is in those, so none may be blanked.

In doubt a file counts as loaded: its values are then escaped, where they would have been removed.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from falsetrail.formats import format_named_by, recognised, start_of
from falsetrail.html.originals import may_be_a_page
from falsetrail.html.scripts.files import SCRIPT_SUFFIXES, is_flight
from falsetrail.html.versions import is_our_file
from falsetrail.limits import MAX_MARKUP_BYTES

_DATA = "json|jsonl|ndjson|geojson|txt|rsc|data|csv|tsv|xml|ya?ml|toml|md"
_IS_DATA = re.compile(rf"\.(?:{_DATA})$|(?:^|/)[^./]+$", re.IGNORECASE)
_VALUE = rb"""=(?:"[^"]*"|'[^']*'|[^\s>]+)"""
#: The parts of a page that may name a file for a script. Each pattern starts with a literal, which
#: is sought fast, and is for the page in lower case.
_IN_PAGE = tuple(
    map(
        re.compile,
        (
            rb"<script\b(?![^>]*?(?:ld\+json|data-falsetrail))[^<]*(?:<(?!/script)[^<]*)*",
            rb"<link\b[^>]*?preload[^>]*",
            rb"data-(?<=\sdata-)[\w-]+" + _VALUE,
            rb"-(?:(?<=[\w-]-)(?:url|get)|(?<=\sx-)(?:data|init))" + _VALUE,
            rb"onload(?<=\sonload)" + _VALUE,
        ),
    )
)
#: An element that names a value gets a script of ours.
_HAS_SCRIPTS = re.compile(rb"<script|data-ft-(?:contact|href)", re.IGNORECASE)
_NAMED = re.compile(
    rf"(?<![\w./@~%-])([\w./@~%-]{{1,300}}\.(?:[mc]?js|{_DATA}))(?![\w-])"
    r"""|["'`]((?:\.{0,2}/)?[\w-]+(?:/[\w-]+)+|\.?/[\w-]+)[?"'`]"""
    r"""|\bfetch\(\s*["'`]([\w-]+)[?"'`]""".encode()
)
_FRAMED = re.compile(
    rb"""<(?i:iframe|frame|embed|object)\b[^<>]*\s(?i:src|data)=["']?"""
    + rf"([\w./@~%-]+\.(?:{_DATA}))(?![\w.-])".encode()
)
_AS_TEXT, _AS_DATA = re.compile(rb"\.text\(\)|responseText"), re.compile(rb"\.json\(\)|JSON")
# As in `people/${id}.json` and "people/" + id + ".json".
_COMPUTED = re.compile(rf"""(?:\}}|[+,]\s*["'`])[\w/-]*\.({_DATA})[?"'`]""".encode())
_FOLDER = re.compile(rb"""["'`](?:\.{0,2}/)?((?:[\w-]+/)+)(?:\$\{|["'`]\s*\+)""")
_PAYLOAD = re.compile(r"(?:^|/)(?:_payload|page-data|__data)\.json$|(?:^|/)_next/data/|\.data$")
_INDEX_NAME = re.compile(r"(?:search|index|lunr|fuse)[^/]*\.(?:json|xml)$", re.IGNORECASE)
_INDEX_SCRIPT = re.compile(r"(?:^|/)searchindex\.js$")
_INDEX_FIELDS = (
    re.compile(rb'"(?:url|location|(?:rel)?permalink|href|uri|link)"\s*:|<url>', re.IGNORECASE),
    re.compile(rb'"(?:text|contents?|body|excerpt|summary|plain)"\s*:|<content', re.IGNORECASE),
)
_CONTACT_FIELD = re.compile(rb'"(?:e-?mail|phone|tel)"\s*:', re.IGNORECASE)


@dataclass(frozen=True)
class Loading:
    #: Every script, with its source map, and the data that a script may ask for.
    files: frozenset[str] = frozenset()
    #: For each page with a script, those that it is seen to lead to by their names.
    by_page: Mapping[str, frozenset[str]] = field(default_factory=dict)
    #: Those of `files` that people read as they are, in a frame or put into a page as text.
    shown: frozenset[str] = frozenset()


def loading_of(root: Path, names: Sequence[str]) -> Loading:
    finder = _Finder(root, [name for name in names if not is_our_file(name)])
    by_page = {}
    for name in finder.pages:
        source = finder.read(name)
        finder.note_frames(source, name)
        code = _code_in(source)
        if _HAS_SCRIPTS.search(code):
            by_page[name] = finder.reached(frozenset(finder.named_in(code, name)))
    loaded = {name for files in set(by_page.values()) for name in files}
    # A bundler may compute the names of its chunks, so every script is taken to run.
    loaded |= finder.reached(frozenset(n for n in finder.loadable if n.endswith(SCRIPT_SUFFIXES)))
    loaded |= {name for name in names if name.endswith(".map")}
    if by_page:
        loaded.update(filter(finder.may_be_asked_for, finder.loadable))
    return Loading(frozenset(loaded | finder.shown), by_page, frozenset(finder.shown))


def _code_in(page: bytes) -> bytes:
    lower = page.lower()
    if b"<script" not in lower and b"data-ft-" not in lower:
        return b""
    spans = (match.span() for pattern in _IN_PAGE for match in pattern.finditer(lower))
    return b"\n".join(page[start:end] for start, end in spans)


class _Finder:
    def __init__(self, root: Path, names: Sequence[str]) -> None:
        self._root = root
        self.pages = [name for name in names if may_be_a_page(name) and self._is_page(name)]
        self.loadable = {n for n in names if n.endswith(SCRIPT_SUFFIXES) or _IS_DATA.search(n)}
        self._by_last_part = defaultdict(list)
        for name in self.loadable:
            self._by_last_part[posixpath.basename(name)].append(name)
        self.shown: set[str] = set()
        self._computed: set[str] = set()
        self._folders: set[str] = set()
        self.reached = cache(self._reached)
        self._paths_in = lru_cache(maxsize=64)(self._noted_paths)
        self._loads = cache(self._named_by_script)
        self._is_search_index = cache(self._looks_like_a_search_index)

    def read(self, name: str, size: int = MAX_MARKUP_BYTES) -> bytes:
        return start_of(self._root / name, size)

    def _is_page(self, name: str) -> bool:
        return (format_named_by(name) or recognised(self.read(name, 4096))) == "html"

    def note_frames(self, source: bytes, page: str) -> None:
        for path in _FRAMED.findall(source):
            self.shown.update(self._files_at(path.decode(), page))

    def named_in(self, code: bytes, referrer: str) -> Iterator[str]:
        for path in self._paths_in(code):
            files = [n for n in self._files_at(path, referrer) if not self._is_search_index(n)]
            if path.endswith(".json") and _AS_TEXT.search(code) and not _AS_DATA.search(code):
                self.shown.update(files)
            yield from files

    def _noted_paths(self, code: bytes) -> set[str]:
        """Also notes what it computes names from. The pages of one layout have the same code."""
        self._computed.update(f".{suffix.decode()}" for suffix in _COMPUTED.findall(code))
        self._folders.update(f"/{folder.decode()}" for folder in _FOLDER.findall(code))
        return {b"".join(groups).decode() for groups in _NAMED.findall(code)}

    def may_be_asked_for(self, name: str) -> bool:
        """Whether a script computes names like this one, or a router fetches it."""
        suffix = posixpath.splitext(name)[1]
        if _PAYLOAD.search(name):
            return True
        if suffix in (".txt", ".rsc") and is_flight(self.read(name, 200).decode("latin-1")):
            return True
        is_in_folder = any(folder in f"/{name}" for folder in self._folders)
        is_computed = suffix in self._computed and (suffix == ".json" or is_in_folder)
        is_data = is_in_folder and suffix in ("", ".json")
        return (is_computed or is_data) and not self._is_search_index(name)

    def _files_at(self, path: str, referrer: str) -> Iterable[str]:
        """A script's URLs count from itself, from the page, or from a path that the host adds."""
        namesakes = self._by_last_part.get(posixpath.basename(path), [])
        if len(namesakes) < 2 and "." in posixpath.basename(path):
            return namesakes
        near = posixpath.normpath(posixpath.join(posixpath.dirname(referrer), path))
        parts = path.lstrip("./").split("/")
        guesses = [near, *("/".join(parts[skipped:]) for skipped in range(3))]
        found = next((guess for guess in guesses if guess in self.loadable), None)
        return [found] if found else [n for n in namesakes if n.endswith("/" + "/".join(parts))]

    def _reached(self, first: frozenset[str]) -> frozenset[str]:
        found, pending = set(first), list(first)
        while pending:
            pending += (new := self._loads(pending.pop()) - found)
            found |= new
        return frozenset(found)

    def _named_by_script(self, name: str) -> frozenset[str]:
        # Sphinx's index is a script that lists each page's source file, and loads none.
        is_script = name.endswith(SCRIPT_SUFFIXES) and not _INDEX_SCRIPT.search(name)
        return frozenset(self.named_in(self.read(name), name) if is_script else ())

    def _looks_like_a_search_index(self, name: str) -> bool:
        """It repeats the pages' text, which is protected where it stands, so it can do without."""
        if not _INDEX_NAME.search(name):
            return False
        data = self.read(name)
        return all(each.search(data) for each in _INDEX_FIELDS) and not _CONTACT_FIELD.search(data)
