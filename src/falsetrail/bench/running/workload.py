"""A run's cells and options, and its work cut into one job for each model and profile."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import asdict

from falsetrail.bench.datasets import BUILT_IN, Dataset, open_dataset
from falsetrail.bench.grids import Condition, Grid, ModelSpec, Parts, plan
from falsetrail.bench.models import Model, ModelOptions, load_model
from falsetrail.bench.store import Entry, Store
from falsetrail.errors import FalsetrailError


@dataclass(frozen=True)
class Options:
    """How a grid is carried out. None of these is part of a result."""

    parts: Parts
    #: As `ModelOptions` has them.
    concurrency: int = ModelOptions.concurrency
    timeout: float = ModelOptions.timeout
    trust_model: bool = False
    #: The most tokens to spend. The run stops there, and can be resumed.
    token_budget: int | None = None
    #: Ask again where an answer was refused, cut or evasive.
    retry: bool = False
    #: Read finished pages again. A stored query is still not sent again.
    redo: bool = False
    #: A running Ray cluster, as "auto" or HOST:PORT, and what each of its workers takes.
    ray: str | None = None
    ray_cpus: float = 1
    ray_gpus: float = 0

    def open_model(self, spec: ModelSpec) -> Model:
        own = asdict(spec) | {"extra": spec.extra and json.loads(spec.extra)}
        del own["name"], own["temperature"]
        own |= {key: getattr(self, key) for key in ("concurrency", "timeout", "trust_model")}
        given: Model | None = self.parts.given.get(("model", spec.name))
        return given or load_model(spec.name, **own)


OPTIONS = tuple(each.name for each in fields(Options))[1:]


class Job(NamedTuple):
    """A profile is defended and read once for all the conditions of a job."""

    dataset: str
    dataset_size: int
    position: int
    #: For each condition and category, the fingerprint of the store's record; None without one.
    tasks: dict[Condition, dict[str, str | None]]

    @property
    def queries(self) -> int:
        """The number of its answers that the store lacks."""
        return sum(stored is None for task in self.tasks.values() for stored in task.values())


class Workload:
    """The cells of some grids, with the undefended twin that each is compared with.

    `flags` are keys of a grid and fields of `Options`. One that is None is not given.
    """

    def __init__(self, grid_file: Path | None, flags: Mapping[str, Any]) -> None:
        flags, parts = {key: value for key, value in flags.items() if value is not None}, Parts()
        grids = plan(grid_file, {k: v for k, v in flags.items() if k not in OPTIONS}, parts)
        self.options = Options(parts, **{k: v for k, v in flags.items() if k in OPTIONS})
        self.datasets: dict[str, Dataset] = {}
        self.entries = [entry for name in grids for entry in self._entries(name, grids[name])]
        #: For each condition and category, the number of profiles that it is run on.
        self.sizes: dict[Condition, dict[str, int]] = {}
        for entry in self.entries:
            twins = [] if entry.condition.measures_people else [entry.condition.undefended]
            for condition in (*twins, entry.condition):
                sizes = self.sizes.setdefault(condition, {})
                sizes[entry.category] = max(entry.profiles, sizes.get(entry.category, 0))
        specs = {s for grid in grids.values() for r in grid.reader for s in grid.models(r, parts)}
        #: The conditions of each model. None has those that need no model.
        self.models: dict[ModelSpec | None, list[Condition]] = {}
        for condition in self.sizes:
            if len(own := [spec for spec in specs if spec.serves(condition)]) > 1:
                raise FalsetrailError(
                    f"{condition.model} is named twice with the same endpoint, temperature and "
                    "extra fields, so its rows could not be told apart; use two folders"
                )
            self.models.setdefault(own[0] if own else None, []).append(condition)
        used = [spec for spec in self.models if spec]
        if used and any(g.base_url for g in grids.values()) and not any(s.base_url for s in used):
            advice = "--base-url goes with openai:NAME"
            raise FalsetrailError(f"{used[0].name} runs on this machine; {advice}")

    def jobs(self, model: ModelSpec | None, store: Store | None = None) -> Iterator[Job]:
        """Made one at a time. With a store, each knows what is done already."""
        for name, dataset in self.datasets.items():
            wanted = {c: self.sizes[c] for c in self.models[model] if c.dataset == name}
            for position in range(max((max(s.values()) for s in wanted.values()), default=0)):
                tasks = {}
                for condition, sizes in wanted.items():
                    stored = store.fingerprints(condition, position) if store else {}
                    if task := {c: stored.get(c) for c, size in sizes.items() if position < size}:
                        tasks[condition] = task
                yield Job(name, len(dataset), position, tasks)

    def _entries(self, experiment: str, grid: Grid) -> Iterator[Entry]:
        for condition in grid.conditions(self.options.parts):
            # Opened whole, because examples come from beyond a small limit.
            dataset = self.datasets.get(name := condition.dataset) or open_dataset(name)
            if name in BUILT_IN and (grid.limit or 0) > len(dataset):
                dataset = open_dataset(name, grid.limit)
            self.datasets[name] = dataset
            size = min(len(dataset), grid.limit or len(dataset))
            for category in ("",) if grid.people else grid.category:
                cell = condition, category, size, dataset.title
                yield Entry(experiment, grid.title, grid.split, *cell)
