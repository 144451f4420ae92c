"""Read the three layouts of a dataset's folder, and write ours.

Ours is `dataset.json` and a folder for each profile, with its document and `case.json`. The case
layout is the same without `dataset.json`. The authors' is `labels.json` beside `NAME.html` files.
All the labels are checked on opening, so that a fault stops a run before it costs anything.
"""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from falsetrail.bench.datasets import dataset
from falsetrail.bench.datasets.dataset import Dataset, Loader, Profile, inside, one_line
from falsetrail.bench.files import check_format, naming, read_as, read_object
from falsetrail.document import Document
from falsetrail.errors import FalsetrailError
from falsetrail.html.references import files_shown_with
from falsetrail.scan import CATEGORIES
from falsetrail.site.output import staged_folder

_MANIFEST, _CASE, _AUTHORS_LABELS = "dataset.json", "case.json", "labels.json"
#: The second adds several pages to a profile, and several values to a label.
_FORMAT = 2


class _Manifest(msgspec.Struct):
    name: str
    profiles: list[str]
    stand_in: bool | None = None


class _Case(msgspec.Struct):
    document: str
    labels: Any
    style: str | None = None
    unscored: list[str] | None = None
    other_pages: tuple[str, ...] = ()


def open_folder(folder: Path) -> Dataset:
    # Absolute, so that a worker process with another working folder finds it.
    folder = folder.resolve()
    with naming(folder):
        names = sorted(path.name for path in folder.iterdir())
        manifest = _Manifest(folder.name, [n for n in names if (folder / n / _CASE).exists()])
    if _MANIFEST in names:
        manifest = _read_manifest(folder)
    if _AUTHORS_LABELS in names and _MANIFEST not in names:
        loaders = _read_authors_labels(folder, names)
    else:
        loaders = [_read_case(folder, name) for name in manifest.profiles]
    if not loaders:
        raise FalsetrailError(
            f"{folder}: no profiles. Expected folders that each hold a {_CASE}, "
            f"or a {_AUTHORS_LABELS} beside NAME.html files"
        )
    return Dataset(manifest.name or folder.name, loaders, bool(manifest.stand_in))


def _read_manifest(folder: Path) -> _Manifest:
    with naming(folder / _MANIFEST):
        content = read_object(inside(folder, _MANIFEST))
        check_format(content.get("format"), _FORMAT)
        manifest = read_as(_Manifest, content)
        if len(set(manifest.profiles)) < len(manifest.profiles):
            raise FalsetrailError('"profiles" names a folder twice')
        return msgspec.structs.replace(manifest, name=one_line(manifest.name, "name"))


def _read_case(folder: Path, name: str) -> Loader:
    with naming(folder):
        path = inside(folder, f"{name}/{_CASE}")
        if path.parent != folder / name or path.parent.name != name:
            raise FalsetrailError(f"{name!r} is not the name of one of its folders")
    with naming(path):
        case = read_as(_Case, read_object(path))
        style = dataset.keyword(one_line(case.style or "", "style")) or None
        pages = (each.strip() for each in (case.document, *case.other_pages))
        return dataset.labelled(name, path.parent, pages, case.labels, case.unscored or (), style)


def _read_authors_labels(folder: Path, names: Sequence[str]) -> list[Loader]:
    # macOS stores the accents of a file name apart from their letters, which `one_line` undoes.
    pages = {
        one_line(Path(name).stem, "file name"): name
        for name in names
        if name.lower().endswith((".html", ".htm"))
    }
    loaders: dict[str, Loader] = {}
    with naming(folder / _AUTHORS_LABELS):
        for key, labels in read_object(inside(folder, _AUTHORS_LABELS)).items():
            with naming(repr(key)):
                if (name := one_line(key, "name")) in loaders:
                    raise FalsetrailError("is given twice")
                if name not in pages:
                    raise FalsetrailError(f"there is no file {key + '.html'!r} beside it")
                loaders[name] = dataset.labelled(name, folder, [pages[name]], labels)
    return [loaders[name] for name in sorted(loaders)]


def save_dataset(
    profiles: Iterable[Profile],
    target: Path,
    name: str,
    stand_in: bool = False,
    source: Path | None = None,
) -> None:
    """Write the profiles. `target` is checked before the first one is asked for.

    From a `source` folder, a profile keeps its credit: its licence and its case's other fields.
    """
    name = one_line(name, "dataset's name") or target.name
    with staged_folder(target, [source] if source else []) as stage:
        ids, version = [], 1
        for profile in profiles:
            _save_profile(profile, stage, source)
            ids.append(profile.id)
            if profile.pages[1:] or profile.alternatives:
                version = 2
        manifest = {"format": version, "name": name, "stand_in": stand_in, "profiles": ids}
        _write_json(stage / _MANIFEST, manifest)


def _save_profile(profile: Profile, stage: Path, source: Path | None) -> None:
    folder, (first, *others) = stage / profile.id, (page.name for page in profile.pages)
    if folder.parent != stage or profile.id in ("..", _MANIFEST) or folder.exists():
        raise FalsetrailError(f"{first}: {profile.id!r} cannot name a folder. Rename it")
    case = {}
    if source and (source / profile.id / _CASE).is_file():
        _write_all(dict(_whole_folder(source / profile.id)), folder)
        case = read_object(source / profile.id / _CASE)
    for page in profile.pages:
        write_page(page, folder)
    several = {category: profile.details[category] for category in profile.alternatives}
    case |= {
        "document": first,
        "style": profile.style,
        "labels": {c: several.get(c) or profile.labels.get(c) for c in CATEGORIES},
        "unscored": [category for category in CATEGORIES if category in profile.unscored],
    }
    _write_json(folder / _CASE, case | ({"other_pages": others} if others else {}))


def _whole_folder(folder: Path) -> Iterator[tuple[str, bytes]]:
    root = folder.resolve()
    for path in sorted(root.rglob("*")):
        if path.is_file() and path.resolve().is_relative_to(root):
            yield path.relative_to(root).as_posix(), path.read_bytes()


def write_page(page: Document, folder: Path) -> None:
    """Write a document into `folder`, with all the files that it needs."""
    _write_all({**files_shown_with(page), **page.assets, page.name: page.data}, folder)


def _write_all(files: Mapping[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        # A page can name its own asset by a path that leaves the folder and comes back.
        if (path := folder / name).resolve().is_relative_to(folder.resolve()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)


def _write_json(path: Path, content: Mapping[str, object]) -> None:
    path.write_bytes((json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode())
