"""Write output so that a kill or a full disk leaves the old result or the new, never a mix."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from falsetrail.errors import FalsetrailError

#: Lists what we wrote, so that a later run replaces our files and nobody else's. It holds
#: digests of the names, because it is published with them and a name can be private.
MANIFEST = ".falsetrail.json"
_MANIFEST_FORMAT = 1
# File managers drop these into any folder that is opened.
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def write_atomically(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(data)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise FalsetrailError(f"{path}: cannot write: {error.strerror}") from error


@contextmanager
def staged_folder(target: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """A new folder to fill, which takes the place of `target` only if the block succeeds.

    Refuses a target that overlaps one of `inputs`, or holds a file that we did not write.
    """
    _check_target(target, inputs)
    final = target.resolve()
    stem = f".{final.name}.{secrets.token_hex(4)}"
    stage, old = final.with_name(f"{stem}.partial"), final.with_name(f"{stem}.old")
    try:
        stage.mkdir(parents=True)
        yield stage
        manifest = {"format": _MANIFEST_FORMAT, "files": sorted(map(_digest, _files(stage)))}
        (stage / MANIFEST).write_text(json.dumps(manifest) + "\n", encoding="utf-8")
        if final.exists():
            final.rename(old)
        stage.rename(final)
    except OSError as error:
        raise FalsetrailError(f"{target}: cannot write: {error.strerror}") from error
    finally:
        if old.exists() and not final.exists():
            old.rename(final)
        shutil.rmtree(stage, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)


def _check_target(target: Path, inputs: Iterable[Path]) -> None:
    final = target.resolve()
    for source in inputs:
        if final.is_relative_to(source.resolve()) or source.resolve().is_relative_to(final):
            raise FalsetrailError(f"{target}: overlaps the input {source}. Name another folder")
    if not final.exists():
        return
    if not final.is_dir():
        raise FalsetrailError(f"{target}: is a file; the output is a folder")
    if final == Path.cwd().resolve():
        raise FalsetrailError(f"{target}: is the current folder, which would be replaced")
    ours = _listed(final / MANIFEST)
    for name in _files(final):
        if _digest(name) not in ours and Path(name).name not in _LITTER:
            raise FalsetrailError(
                f"{target}: holds {name}, which falsetrail did not write. Name a new folder"
            )


def _listed(manifest: Path) -> set[str]:
    try:
        content = json.loads(manifest.read_bytes())
        return set(content["files"]) if content["format"] == _MANIFEST_FORMAT else set()
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _files(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        prefix = Path(parent).relative_to(folder).as_posix() + "/"
        links = [name for name in folders if Path(parent, name).is_symlink()]
        names = ((prefix + name).removeprefix("./") for name in files + links)
        yield from (name for name in names if name != MANIFEST)


def _digest(name: str) -> str:
    # Letters only, so that no scraper can take a digest for a phone number.
    digest = hashlib.sha256(os.fsencode(name)).digest()
    return "".join(chr(ord("a") + byte % 26) for byte in digest[:14])
