"""The compressed copies that a build puts beside its files. A server sends those in their place."""

import gzip
import io
import zlib
from pathlib import Path, PurePosixPath

from falsetrail.site.files import Site

_SUFFIXES = (".gz", ".br", ".zst")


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
    """Whether it unpacks to the very file beside it, so that what holds of one holds of both."""
    if not (plain := copied_name(name)) or not (root / plain).is_file():
        return False
    data = (root / plain).read_bytes()
    return _unpack(name, (root / name).read_bytes(), len(data) + 1) == data


def _compress(name: str, data: bytes) -> bytes:
    if name.endswith(".br"):
        import brotli

        # The last two of its eleven levels take thirty times as long.
        return bytes(brotli.compress(data, quality=9))
    if name.endswith(".zst"):
        import zstandard

        return zstandard.compress(data, level=12)
    return gzip.compress(data, mtime=0)


def _unpack(name: str, data: bytes, most: int) -> bytes | None:
    import brotli
    import zstandard

    try:
        if name.endswith(".br"):
            return bytes(brotli.Decompressor().process(data, output_buffer_limit=most))
        opener = zstandard.open if name.endswith(".zst") else gzip.open
        with opener(io.BytesIO(data), "rb") as file:
            return bytes(file.read(most))
    except (OSError, EOFError, zlib.error, brotli.error, zstandard.ZstdError):
        return None
