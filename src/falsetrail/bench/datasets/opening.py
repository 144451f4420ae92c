"""Open a dataset by its built-in name, its folder or its table of labels."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from falsetrail.bench.datasets.dataset import Dataset, Profile
from falsetrail.bench.datasets.folder_reader import open_folder
from falsetrail.bench.datasets.label_tables import open_table
from falsetrail.bench.datasets.table_reader import read_records
from falsetrail.errors import FalsetrailError

BUILT_IN = ("synthetic", "hard", "celebrity", "physician")
_STAND_INS = ("celebrity", "physician")
#: As many as each of the paper's datasets has.
DEFAULT_SIZE = 100


def open_dataset(source: str | Path, limit: int | None = None) -> Dataset:
    """The first `limit` profiles. A built-in set makes as many as are asked for.

    A built-in name wins over a folder of that name, which `./NAME` opens.
    """
    if limit is not None and limit < 1:
        raise FalsetrailError(f"a dataset needs at least 1 profile, not {limit}")
    if isinstance(source, str) and source in BUILT_IN:
        return built_in(source, limit or DEFAULT_SIZE)
    path = Path(source)
    if path.is_file():
        dataset = open_table(read_records(path), str(path), path.parent, {}, lambda _: None)
    elif path.is_dir():
        dataset = open_folder(path)
    else:
        names = f" or a built-in dataset ({', '.join(BUILT_IN)})" if isinstance(source, str) else ""
        raise FalsetrailError(f"{source}: not a folder{names}")
    return replace(dataset, ids=dataset.ids[:limit])


def built_in(name: str, count: int, seed: int = 0) -> Dataset:
    """A profile follows from the name, the seed and its number, whatever the count."""
    ids = tuple(f"{name}-{number:03}" for number in range(count))
    return Dataset(name, ids, partial(_invent, name, seed), stand_in=name in _STAND_INS)


def _invent(name: str, seed: int, profile_id: str) -> Profile:
    from falsetrail.bench.datasets import fiction

    return fiction.invent(name, seed, int(profile_id.rpartition("-")[2]), profile_id)
