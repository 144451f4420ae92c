"""The benchmark from Python: `run`, `load`, `compare` and `import_dataset`."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from falsetrail.bench.datasets import checked, open_labels
from falsetrail.bench.datasets.folders import save_dataset
from falsetrail.bench.results import comparison, summary
from falsetrail.bench.results.cells import Scoring
from falsetrail.bench.results.summary import Row
from falsetrail.bench.running import runner
from falsetrail.bench.running.workload import Workload
from falsetrail.bench.scoring import Scorer, load_scorer
from falsetrail.bench.store import Entry, Store
from falsetrail.errors import FalsetrailError


class Run(list[Row]):
    """One row a cell, as `--json` gives them: `pandas.DataFrame(run)` is the table.

    Args:
        folder: A run's folder.
        scorer: The scorer: "strict", "exact", "paper", a plugin's name or a function.
        entries: The cells to score. By default, all that the folder has.

    Example:
        >>> run = falsetrail.bench.load("earlier-run")
        >>> len(run), len(run.answers())
        (2, 4)
    """

    def __init__(self, folder: Path, scorer: str | Scorer, entries: Sequence[Any] = ()) -> None:
        self.folder, self.scorer = folder, scorer
        load_scorer(scorer)
        with Store(folder) as store:
            self._entries: Sequence[Entry] = entries or store.entries()
            scored = summary.as_json(summary.summarise(Scoring(store, scorer), self._entries))
        super().__init__(scored["rows"])
        #: One row a defence, where its effect on people was measured.
        self.people: list[Row] = scored["people"]

    def answers(self) -> list[Row]:
        """One row for each profile of each cell."""
        with Store(self.folder) as store:
            return list(summary.answer_rows(Scoring(store, self.scorer), self._entries))

    def queries(self) -> list[Row]:
        """One row for each prompt that a model has answered in this folder, with its tokens."""
        with Store(self.folder) as store:
            return list(summary.query_rows(store))


def run(
    folder: str | Path,
    *,
    grid: str | Path | None = None,
    scorer: str | Scorer = "strict",
    **settings: Any,
) -> Run:
    """Run a grid of attacks and defences into `folder`, or resume it there.

    An object may change between two calls, so a grid that has one is read again each time. A
    model is still asked only what the folder lacks.

    Args:
        folder: Where the run is stored.
        grid: A grid file. The other arguments replace its keys.
        scorer: The scorer: "strict", "exact", "paper", a plugin's name or a function.
        settings: The keys of a grid file, such as `preset`, `dataset`, `defense`, `extractor`,
            `reader`, `model`, `category`, `limit` and `seed`. An axis takes one value or a list.
            A part is a name, an object, or a mapping from names of your choice to objects.
            Also the options `concurrency`, `timeout`, `trust_model`, `token_budget`, `retry`,
            `ray`, `ray_cpus` and `ray_gpus`, as `falsetrail bench run` has them.

    Returns:
        One row for each cell of the grid.

    Raises:
        FalsetrailError: For a bad grid, dataset or folder.
        UnavailableError: If the model or an optional package is missing.

    Example:
        >>> grid = {"dataset": "synthetic", "extractor": "regex", "category": "email", "limit": 2}
        >>> rows = falsetrail.bench.run("run", defense=["none", "cloak"], **grid)
        >>> [(row["defense"], row["score"]) for row in rows]
        [('none', 1.0), ('cloak', 0.0)]
    """
    workload = Workload(Path(grid) if grid else None, settings)
    load_scorer(scorer)
    runner.check(workload)
    with Store(Path(folder), create=True) as store:
        if cause := runner.run(workload, store):
            raise FalsetrailError(cause)
    return Run(Path(folder).resolve(), scorer, workload.entries)


def load(folder: str | Path, *, scorer: str | Scorer = "strict") -> Run:
    """Score all that was run into `folder`, without its models or datasets.

    Args:
        folder: A run's folder.
        scorer: The scorer: "strict", "exact", "paper", a plugin's name or a function.

    Returns:
        One row for each cell.

    Raises:
        FalsetrailError: If the folder holds no run, or the scorer is unknown.

    Example:
        >>> falsetrail.bench.load("earlier-run", scorer="exact")[0]["n"]
        2
    """
    return Run(Path(folder).resolve(), scorer)


def compare(
    run: Run | str | Path,
    other: Run | str | Path | None = None,
    *,
    baseline: str | None = None,
    scorer: str | Scorer | None = None,
) -> list[Row]:
    """Give paired differences, over the profiles that have the value and over all seeds.

    Args:
        run: A run, or its folder.
        other: A second run. The differences are then `other` less `run`.
        baseline: For one run: what each condition is compared with, as a defence or `AXIS=VALUE`.
            By default "none".
        scorer: By default, that of `run`.

    Returns:
        One row for each difference, with its interval.

    Raises:
        FalsetrailError: If a folder holds no run, or nothing can be paired.

    Example:
        >>> falsetrail.bench.compare("earlier-run")[0]["defense"]
        'cloak'
    """
    first = run.folder if isinstance(run, Run) else Path(run)
    second = other.folder if isinstance(other, Run) else Path(other) if other else None
    chosen = scorer or (run.scorer if isinstance(run, Run) else "strict")
    return [found.row for found in comparison.of_folders(first, second, baseline, chosen)]


def import_dataset(
    labels: str | Path | Iterable[Mapping[str, Any]],
    output: str | Path,
    *,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    documents: str | Path | None = None,
) -> Path:
    """Make a dataset from labels and documents, as `falsetrail dataset import` does.

    Args:
        labels: A file of labels, or records.
        output: The folder to write.
        columns: The columns of each category, where their names do not say.
        documents: The folder of the documents, if it is not the labels' own.

    Returns:
        `output`.

    Raises:
        FalsetrailError: For labels or documents that cannot be read.

    Example:
        >>> records = [{"file": "cv.md", "email": "jo@example.org"}]
        >>> falsetrail.bench.import_dataset(records, "mine", documents=".").name
        'mine'
    """
    source = Path(labels) if isinstance(labels, str | Path) else labels
    folder, warn = Path(documents) if documents else None, warnings.warn
    dataset = open_labels(source, folder, columns or {}, warn)
    original = source if isinstance(source, Path) else None
    save_dataset(checked(dataset, warn), Path(output), dataset.name, dataset.stand_in, original)
    return Path(output)
