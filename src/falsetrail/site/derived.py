"""Keep true what a build derived from files that we edit: maps, hashes and gzipped twins."""

import gzip
import io
import zlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import brotli

from falsetrail.document import Document
from falsetrail.errors import require
from falsetrail.html.references import resolve
from falsetrail.html.scripts import files as scripts
from falsetrail.html.scripts.of_page import inline_scripts
from falsetrail.html.versions import is_our_file
from falsetrail.site.files import Site

#: A page pins a runtime, which pins a chunk. Hashes cannot form a ring, so few rounds are needed.
_MOST_ROUNDS = 8

_SUFFIXES = (".gz", ".br", ".zst")
#: Netlify and Cloudflare Pages take headers from this file.
_HEADERS = "_headers"
_NOINDEX = b"\n/falsetrail/*\n  X-Robots-Tag: noindex\n"


def add_noindex(stage: Path) -> None:
    """Keep guarded originals out of search engines, where the site has a file for headers."""
    if (path := stage / _HEADERS).is_file() and _NOINDEX not in (data := path.read_bytes()):
        path.write_bytes(data + _NOINDEX)


def without_noindex(document: Document) -> Document:
    is_added = document.name == _HEADERS and document.data.endswith(_NOINDEX)
    return document.with_data(document.data.removesuffix(_NOINDEX)) if is_added else document


def keep_derived_files_true(site: Site, stage: Path) -> None:
    # The files of an earlier protection are not in the copy.
    names = [name for name in site.names if not is_our_file(name)]
    copy = Site(stage, names, site.is_folder)
    for name in _resized(site, copy, (n for n in names if n.endswith(scripts.SCRIPT_SUFFIXES))):
        _shift_source_map(site, copy, name)
    # Opening a PDF or a Word file is slow, and they pin nothing.
    texts = copy.documents(name for name in names if not name.lower().endswith((".pdf", ".docx")))
    pinning = {each.name: each.data for each in texts if scripts.HASH_IN_BYTES.search(each.data)}
    pending, hashes = _resized(site, copy, names if pinning else ()), dict[bytes, bytes]()
    for _ in range(_MOST_ROUNDS):
        for name in pending:
            if (before := site.open_if_good(name)) and (after := copy.open_if_good(name)):
                for old, new in zip(_pinned(before), _pinned(after), strict=False):
                    hashes |= scripts.changed_hashes(old, new)
        renewed = {n: scripts.with_hashes(data, hashes) for n, data in pinning.items() if pending}
        pending = [name for name, data in renewed.items() if data != (stage / name).read_bytes()]
        for name in pending:
            (stage / name).write_bytes(renewed[name])


def _resized(site: Site, copy: Site, names: Iterable[str]) -> list[str]:
    return [n for n in names if (site.root / n).stat().st_size != (copy.root / n).stat().st_size]


def _shift_source_map(site: Site, copy: Site, name: str) -> None:
    before, after = site.open_if_good(name), copy.open_if_good(name)
    if before is None or after is None:
        return
    # A "hidden" map is not named in the script, and lies beside it.
    url = scripts.map_url(before.text)
    names = (url and resolve(url[1], name), f"{name}.map")
    found = next((each for each in names if each and each in copy.names), None)
    if found and (source_map := copy.open_if_good(found)):
        shifted = scripts.shift_map(source_map.text, before.text, after.text)
        (copy.root / found).write_bytes(source_map.with_text(shifted).data)


def _pinned(document: Document) -> list[bytes]:
    return inline_scripts(document) if document.is_page else [document.data]


def compress_again(site: Site, stage: Path) -> None:
    """Make each copy anew whose file was changed."""
    names = set(site.names)
    for name in site.names:
        if (plain := copied_name(name)) in names:
            data = (stage / plain).read_bytes()
            if data != (site.root / plain).read_bytes():
                (stage / name).write_bytes(_compress(name, data))


def copied_name(name: str) -> str:
    """The file that one of this name would be a copy of; "" for none."""
    suffix = PurePosixPath(name).suffix
    return name.removesuffix(suffix) if suffix in _SUFFIXES else ""


def is_true_copy(root: Path, name: str) -> bool:
    """Return whether a compressed file unpacks to exactly the file beside it."""
    if not (plain := copied_name(name)) or not (root / plain).is_file():
        return False
    data = (root / plain).read_bytes()
    return _unpack(name, (root / name).read_bytes(), len(data) + 1) == data


def _compress(name: str, data: bytes) -> bytes:
    if name.endswith(".br"):
        # The last two of its eleven levels take thirty times as long.
        return bytes(brotli.compress(data, quality=9))
    if name.endswith(".zst"):
        return bytes(require("zstandard").compress(data, level=12))
    return gzip.compress(data, mtime=0)


def _unpack(name: str, data: bytes, most: int) -> bytes | None:
    # The install with no browser lacks this large library, so only its own files import it.
    library = require("zstandard") if name.endswith(".zst") else gzip
    try:
        if name.endswith(".br"):
            return bytes(brotli.Decompressor().process(data, output_buffer_limit=most))
        with library.open(io.BytesIO(data), "rb") as file:
            return bytes(file.read(most))
    except (OSError, EOFError, zlib.error, brotli.error, getattr(library, "ZstdError", OSError)):
        return None
