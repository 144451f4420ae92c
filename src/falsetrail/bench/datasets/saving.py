"""Write profiles as a folder in our layout: all of them, or nothing."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from falsetrail.bench.datasets.dataset import Profile
from falsetrail.bench.datasets.folders import CASE, FORMAT, MANIFEST
from falsetrail.bench.datasets.label_files import read_object
from falsetrail.details import CATEGORIES
from falsetrail.documents import Document
from falsetrail.documents.saving import staged_folder
from falsetrail.errors import FalsetrailError

_STYLE_REFERENCE = re.compile(r"""(?:url\(\s*+["']?|@import\s++["'])([^"'()]++)""")


def save_dataset(
    profiles: Iterable[Profile],
    target: Path,
    name: str,
    *,
    stand_in: bool = False,
    source: Path | None = None,
) -> int:
    """The number of profiles written. `target` is checked before the first one is asked for.

    From a `source` folder, each profile keeps its credit: its licence and its case's other fields.
    """
    if not name.strip() or not name.isprintable():
        raise FalsetrailError(f"a dataset's name must be one line of text, not {name!r}")
    with staged_folder(target, [source] if source else []) as stage:
        ids = []
        for profile in profiles:
            _save_profile(profile, stage, source)
            ids.append(profile.id)
        manifest = {"format": FORMAT, "name": name, "stand_in": stand_in, "profiles": ids}
        _write(stage / MANIFEST, _json(manifest))
    return len(ids)


def _save_profile(profile: Profile, stage: Path, source: Path | None) -> None:
    folder, document = stage / profile.id, profile.document
    if folder.parent != stage or profile.id in ("..", MANIFEST) or folder.exists():
        raise FalsetrailError(f"{document.name}: {profile.id!r} cannot name a folder. Rename it")
    original = source / profile.id if source and (source / profile.id / CASE).is_file() else None
    for name, data in _whole_folder(original) if original else _referenced(document):
        _write(folder / name, data)
    _write(folder / document.name, document.data)
    case = {
        **(read_object(original / CASE) if original else {}),
        "document": document.name,
        "style": profile.style,
        "labels": {category: profile.labels.get(category) for category in CATEGORIES},
        "unscored": [category for category in CATEGORIES if category in profile.unscored],
    }
    _write(folder / CASE, _json(case))


def _whole_folder(folder: Path) -> Iterator[tuple[str, bytes]]:
    root = folder.resolve()
    for path in sorted(root.rglob("*")):
        if path.is_file() and path.resolve().is_relative_to(root):
            yield path.relative_to(root).as_posix(), path.read_bytes()


def _referenced(document: Document) -> Iterator[tuple[str, bytes]]:
    """The pictures, scripts and styles that a page loads, and what its styles load in turn."""
    if document.format != "html":
        return
    page = document.page
    loaded = [page.attribute(token, "href") for token in page.find("link")]
    loaded += (page.attribute(token, "src") for token in page.find("img", "script", "source"))
    loaded += _STYLE_REFERENCE.findall(document.text)
    pending = [(document.name, reference) for reference in loaded if reference]
    seen = {document.name}
    while pending:
        parent, reference = pending.pop()
        path = unquote(re.split("[?#]", reference.strip())[0]).replace("\\", "/")
        name = posixpath.normpath(posixpath.join(posixpath.dirname(parent), path)).lstrip("/")
        if name in seen or name.startswith("../") or ":" in name:
            continue
        seen.add(name)
        if (data := document.asset(name)) is not None:
            yield name, data
            if name.endswith(".css"):
                found = _STYLE_REFERENCE.findall(data.decode(errors="replace"))
                pending += ((name, each) for each in found)


def _json(content: Mapping[str, object]) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode()


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
