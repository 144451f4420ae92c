"""Open a dataset: by a built-in name, or from a folder, a table of labels or its records."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from falsetrail.bench.datasets.dataset import Dataset, Profile
from falsetrail.bench.datasets.fiction import STYLES, biographies, crowded, homepages
from falsetrail.bench.datasets.folders import open_folder
from falsetrail.bench.datasets.tables import Columns, read_table
from falsetrail.bench.extractors.answers import is_supported
from falsetrail.bench.files import naming, read_records
from falsetrail.errors import FalsetrailError
from falsetrail.formats import text_of
from falsetrail.scan import CONTACT_CATEGORIES
from falsetrail.scan.known import contains

__all__ = ["Dataset", "Profile"]

BUILT_IN = ("synthetic", "hard", "celebrity", "physician")
#: As many as each of the paper's datasets has.
_USUAL_SIZE = 100


def open_dataset(source: str | Path, limit: int | None = None) -> Dataset:
    """Return the first `limit` profiles. A built-in set makes as many as are asked for.

    A built-in name wins over a folder of that name, which `./NAME` opens.
    """
    if isinstance(source, str) and source in BUILT_IN:
        return built_in(source, limit or _USUAL_SIZE)
    dataset = open_labels(Path(source), None, {}, lambda _: None)
    return replace(dataset, loaders=dataset.loaders[:limit])


def built_in(name: str, count: int, seed: int = 0) -> Dataset:
    """A profile follows from the name, the seed and its number, whatever the count."""
    loaders = [partial(_invent, name, seed, number) for number in range(count)]
    return Dataset(name, loaders, stand_in=name in ("celebrity", "physician"))


def _invent(name: str, seed: int, number: int) -> Profile:
    draw, profile_id = Random(f"{name}/{seed}/{number}"), f"{name}-{number:03}"
    if name == "synthetic":
        # The styles take turns, so that the first few profiles are a fair sample.
        return homepages.homepage(draw, profile_id, STYLES[number % len(STYLES)])
    if name == "hard":
        return crowded.crowded_site(draw, profile_id)
    return biographies.biography(draw, profile_id, name)


def open_labels(
    source: Path | Iterable[Mapping[str, object]],
    documents: Path | None,
    columns: Columns,
    tell: Callable[[str], None],
) -> Dataset:
    """Open a dataset's folder, a table of labels, or the records of one."""
    if not isinstance(source, Path):
        records = {f"record {number}": one for number, one in enumerate(source, start=1)}
        return Dataset("", read_table(records, (documents or Path()).resolve(), columns, tell))
    with naming(source):
        if source.is_file():
            folder = (documents or source.parent).resolve()
            return Dataset(source.stem, read_table(read_records(source), folder, columns, tell))
        if not source.is_dir():
            raise FalsetrailError(f"not a folder or a built-in dataset ({', '.join(BUILT_IN)})")
        if columns or documents:
            raise FalsetrailError("a folder has no columns, and holds its own documents")
    return open_folder(source)


def checked(profiles: Iterable[Profile], tell: Callable[[str], None]) -> Iterator[Profile]:
    """Warn of each label that is not in its page: any defence would seem to protect it."""
    for profile in profiles:
        text = "\n".join(text_of(page) for page in profile.pages)
        scored = (c for c in profile.details if c not in profile.unscored)
        for category, value in ((c, value) for c in scored for value in profile.details[c]):
            is_reworded = category not in CONTACT_CATEGORIES and is_supported(text, category, value)
            if not is_reworded and not contains(text, category, value):
                tell(f"Warning: {profile.id}: the {category} {value!r} is not in its page")
        yield profile
