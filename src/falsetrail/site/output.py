"""Write output so that a kill or a full disk leaves the old result or the new, never a mix."""

import glob
import hashlib
import os
import secrets
import shutil
import stat
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout

from falsetrail.errors import FalsetrailError
from falsetrail.site.files import Site

#: Lists what we wrote, so that a later run replaces our files and nobody else's. It holds
#: digests of the names, because it is published with them and a name can be private.
MANIFEST = ".falsetrail.json"
_LOCK = "lock"
# Pagefind is run on the output, and writes its index anew each time.
_SEARCH_INDEX = "pagefind-entry.json"
# File managers drop these into any folder that is opened.
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


class Options(msgspec.Struct, omit_defaults=True):
    """The options that made a copy, where they were not the defaults. None holds a true value."""

    fields: str | None = None
    level: Literal["invisible", "reveal"] | None = None
    prompt: bool | None = None
    hide: str | None = None
    documents: str | None = None
    site_url: str | None = None
    #: How many values and selectors the owner gave.
    given: int = 0


class _Manifest(msgspec.Struct):
    format: Literal[1]
    files: list[str]
    options: Options = msgspec.field(default_factory=Options)


def options_of(copy: Path) -> Options:
    """Return the options that made this folder, or the one that this file is in."""
    return _manifest(copy if copy.is_dir() else copy.parent).options


def _manifest(folder: Path) -> _Manifest:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Manifest)
    except (OSError, ValueError, msgspec.DecodeError):
        return _Manifest(1, [])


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
def staged_folder(
    target: Path,
    inputs: Iterable[Path] = (),
    options: Options | None = None,
    *,
    is_build: bool = False,
) -> Iterator[Path]:
    """Yield a new folder, which replaces `target` unless the block fails or deletes it.

    Refuses a target that overlaps one of `inputs`, or holds a file that we did not write, unless
    the caller has made sure that it `is_build` output.
    """
    if not is_build:
        check_target(target, inputs)
    final = target.resolve()
    work = final.with_name(f".{final.name}.{secrets.token_hex(4)}.partial")
    stage = work / "new"
    try:
        work.mkdir(parents=True)
        with FileLock(work / _LOCK):
            stage.mkdir()
            _clear_abandoned(final)
            old = final.stat() if final.exists() else None
            # At once, so that the files inherit the group where the old folder passed it on.
            _keep_access(stage, old, stat.S_IRWXU)
            yield stage
            if not stage.exists():
                return
            manifest = _Manifest(1, sorted(map(_digest, _files(stage))), options or Options())
            (stage / MANIFEST).write_bytes(msgspec.json.encode(manifest) + b"\n")
            if final.exists():
                final.rename(work / "old")
            stage.rename(final)
            _keep_access(final, old)
    except OSError as error:
        raise FalsetrailError(_cannot(error, target, work)) from error
    finally:
        _clear(work, final)


def _keep_access(folder: Path, old: os.stat_result | None, extra: int = 0) -> None:
    """A web server often reads the output through the folder's group."""
    if old is None:
        return
    if hasattr(os, "chown") and folder.stat().st_gid != old.st_gid:
        try:
            os.chown(folder, -1, old.st_gid)
        except PermissionError as error:
            raise OSError(error.errno, f"you are not in its group, {old.st_gid}") from error
    folder.chmod(stat.S_IMODE(old.st_mode) | extra)


def _cannot(error: OSError, target: Path, work: Path) -> str:
    path = Path(os.fsdecode(error.filename)) if error.filename else work / "new"
    if not isinstance(error, PermissionError) or work in path.parents:
        return f"{target}: cannot write: {error.strerror}"
    if path == work:
        return (
            f"{work.parent}: cannot write: {error.strerror}. {target} is replaced as a whole, "
            "which needs permission to write in the folder around it. Name another output, "
            "and copy from there"
        )
    return f"{path.parent if path in work.parents else path}: {error.strerror}"


def _clear_abandoned(final: Path) -> None:
    """What a killed run left. A run that is alive holds its lock."""
    pattern = f".{glob.escape(final.name)}.{'[0-9a-f]' * 8}."
    for work in final.parent.glob(f"{pattern}partial"):
        with suppress(Timeout, OSError):
            with FileLock(work / _LOCK, timeout=0):
                pass
            _clear(work, final)


def _clear(work: Path, final: Path) -> None:
    if (work / "old").is_dir() and (work / "new").is_dir() and not final.exists():
        (work / "old").rename(final)
    shutil.rmtree(work, ignore_errors=True)


def keep_modes(site: Site, stage: Path) -> None:
    """Copy the permissions and empty folders. Each folder stays writable, to be replaced."""
    for name in site.folders:
        (stage / name).mkdir(exist_ok=True)
    for name in (*site.names, *site.folders):
        with suppress(FileNotFoundError):
            mode = (site.root / name).stat().st_mode
            (stage / name).chmod(stat.S_IMODE(mode) | (stat.S_IRWXU if stat.S_ISDIR(mode) else 0))


def check_target(target: Path, inputs: Iterable[Path]) -> None:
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
    ours = set(_manifest(final).files)
    indexes = tuple(f"{each.parent.name}/" for each in final.glob(f"*/{_SEARCH_INDEX}") if ours)
    for name in (name for name in _files(final) if not name.startswith(indexes)):
        if _digest(name) not in ours and Path(name).name not in _LITTER:
            raise FalsetrailError(
                f"{target}: holds {name}, which falsetrail did not write. Name a new folder"
            )


def check_build(site: Site, path: Path) -> None:
    """Refuse to replace what may be sources, or holds a file that the copy would lack."""
    private = [name for name in site.private if name != MANIFEST]
    if not site.is_folder or Path.cwd().resolve().is_relative_to(path.resolve()):
        cause = "is no folder, or is the one that you are in"
    elif _is_tracked(path):
        cause = "git tracks its files, so they are sources"
    elif private:
        cause = f"holds {private[0]}, which must not be published and would be lost"
    else:
        return
    raise FalsetrailError(f"{path}: {cause}. --in-place is for a build's output; use -o DIR")


def _is_tracked(folder: Path) -> bool:
    command = ["git", "-C", str(folder), "ls-files"]
    return bool(shutil.which("git") and subprocess.run(command, capture_output=True).stdout)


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
