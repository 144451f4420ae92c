"""Write profiles as a folder in our layout: all of them, or nothing."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from falsetrail.bench.datasets.dataset import Profile
from falsetrail.bench.datasets.folder_reader import CASE, FORMAT, MANIFEST
from falsetrail.bench.datasets.label_files import one_line, read_object
from falsetrail.details import CATEGORIES
from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.formats.opening import format_of
from falsetrail.site.output import staged_folder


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
    name = one_line(name, "the dataset's name") or target.name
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
    for name, data in _whole_folder(original) if original else _assets(document):
        # A page can name its own asset by a path that leaves the folder and comes back.
        if (folder / name).resolve().is_relative_to(folder.resolve()):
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


def _assets(document: Document) -> Iterable[tuple[str, bytes]]:
    return format_of(document).assets(document).items()


def _json(content: Mapping[str, object]) -> bytes:
    return (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode()


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
