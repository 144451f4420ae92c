"""The files that one PATH stands for: a whole folder, or one file with its assets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.formats.opening import format_named_by, format_of, open_document
from falsetrail.limits import MAX_MARKUP_BYTES

#: Our own reports say this near their start. They hold the true details.
REPORT_MARK = '<meta name="generator" content="falsetrail report">'
# A repository holds every old version of every page.
_NEVER_PUBLISHED = (".git", ".hg", ".svn", "falsetrail.toml", ".falsetrail.json")


@dataclass(frozen=True)
class Site:
    root: Path
    #: Paths from the root. For a single file, that file is first.
    names: Sequence[str]
    is_folder: bool
    #: Entries that cannot be read safely, each as a message that names it.
    errors: Sequence[str] = ()
    #: Private files that were found and are no part of the site.
    private: Sequence[str] = ()

    def open(self, name: str) -> Document | None:
        """The file as a document; None for a picture, a font or another binary file."""
        path = self.root / name
        if format_named_by(name):
            return open_document(path, self.root)
        small = path.stat().st_size <= MAX_MARKUP_BYTES
        if small and b"\0" not in (start := _start_of(path)) and start.isascii():
            try:
                return open_document(path, self.root, "text")
            except FalsetrailError:
                return None
        return None


def open_site(path: Path, private: Sequence[Path | None] = ()) -> Site:
    """`private` names further files that must not be published."""
    if not path.is_dir():
        document = open_document(path)
        assets = format_of(document).assets(document)
        names = [name for name in sorted(assets) if Path(name).name not in _NEVER_PUBLISHED]
        return Site(path.parent, [document.name, *names], is_folder=False)
    secret = {each.resolve() for each in private if each}
    names, errors, skipped = [], list[str](), []
    for file in _walk(path, path.resolve(), (), errors):
        name = file.relative_to(path).as_posix()
        is_named = any(file.name == each.name for each in secret) and file.resolve() in secret
        if file.name in _NEVER_PUBLISHED or is_named or is_report(file):
            skipped.append(name)
        else:
            names.append(name)
    return Site(path, names, True, errors, skipped)


def is_excluded(name: str, patterns: Sequence[str]) -> bool:
    """A pattern that matches a folder covers all that is in it."""
    cleaned = (pattern.replace("\\", "/").removeprefix("./").strip("/") for pattern in patterns)
    return any(fnmatchcase(name, each) or fnmatchcase(name, f"{each}/*") for each in cleaned)


def _walk(folder: Path, root: Path, above: tuple[Path, ...], errors: list[str]) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        errors.append(f"{folder}: {error.strerror}")
        return
    above = (*above, folder.resolve())
    for entry in entries:
        if entry.name in _NEVER_PUBLISHED:
            yield entry
        elif entry.is_symlink() and not (entry.exists() and entry.resolve().is_relative_to(root)):
            errors.append(f"{entry}: a link that leads out of the folder or nowhere; not followed")
        elif entry.is_file():
            yield entry
        elif entry.is_dir() and entry.resolve() not in above:
            yield from _walk(entry, root, above, errors)
        else:
            errors.append(f"{entry}: not an ordinary file, or a link to a folder that it is in")


def _start_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(256)
    except OSError:
        return b"\0"


def is_report(path: Path) -> bool:
    return REPORT_MARK.encode() in _start_of(path)
