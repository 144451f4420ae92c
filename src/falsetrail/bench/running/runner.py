"""Fill a store. Whatever it already holds is not done again."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from typing import Protocol

from falsetrail.bench.datasets import BUILT_IN
from falsetrail.bench.running.attackers import Attackers
from falsetrail.bench.running.jobs import Job, Workload
from falsetrail.bench.running.worker import Done, Worker
from falsetrail.bench.store.database import Store
from falsetrail.bench.store.locks import exclusive_use
from falsetrail.bench.store.queries import Ledger, StoredModel
from falsetrail.browser import Browser
from falsetrail.models import Model, ModelOptions, load_model


class Pool(Protocol):
    """Somewhere to carry out jobs."""

    def run(self, model: str | None, jobs: Iterable[Job]) -> Iterator[Done]:
        """The outcome of each job, in any order. Jobs are drawn only as they are needed."""
        ...


class Progress(Protocol):
    def advance(self) -> None: ...

    def note(self, message: str) -> None: ...


def open_model(spec: str, options: ModelOptions) -> Model:
    return load_model(spec, **asdict(options))


def is_endpoint(spec: str | None) -> bool:
    """An endpoint answers prompts one by one, from any thread. Other models get whole batches."""
    return (spec or "").startswith("openai:")


@contextmanager
def local_worker(
    spec: str | None, options: ModelOptions, ledger: Ledger
) -> Iterator[tuple[Worker, int]]:
    """A worker, and the number of jobs that it can usefully have under way."""
    with ExitStack() as stack:
        browser = stack.enter_context(Browser())
        if spec is None:
            yield Worker(None, browser), 1
            return
        in_flight = options.concurrency if is_endpoint(spec) else None
        stored = StoredModel(open_model(spec, options), ledger, in_flight)
        yield Worker(stack.enter_context(closing(stored)), browser), in_flight or 1


@dataclass(frozen=True)
class LocalPool:
    store: Store
    options: ModelOptions = field(default_factory=ModelOptions)

    def run(self, model: str | None, jobs: Iterable[Job]) -> Iterator[Done]:
        with local_worker(model, self.options, self.store) as (worker, at_once):
            yield from (
                map(worker.run, jobs) if at_once == 1 else _threaded(worker.run, jobs, at_once)
            )


def check(workload: Workload, options: ModelOptions) -> None:
    """Fail now, not hours into the run, on a model or a file of templates that will not load."""
    models = {spec: open_model(spec, options) for spec in workload.models if spec}
    with Browser() as browser:
        attackers = {spec: Attackers(model, browser) for spec, model in models.items()}
        for entry in workload.entries:
            if entry.condition.model:
                attackers[entry.condition.model].untrained(entry.condition)


def run(
    workload: Workload, store: Store, pool: Pool, progress: Progress, *, redo: bool = False
) -> set[str]:
    """Returns how to install each part that was missing. All else has then been run.

    With `redo`, finished pages are read again; a stored query is still not sent again.
    """
    sizes = {n: sys.maxsize if n in BUILT_IN else len(d) for n, d in workload.datasets.items()}
    store.save_entries((entry, sizes[entry.condition.dataset]) for entry in workload.entries)
    missing: set[str] = set()
    for model in workload.models:
        # Two runs take turns with one model, or each would pay for the queries of the other.
        with exclusive_use(store.folder, model, progress.note) if model else nullcontext():
            for done in pool.run(model, workload.jobs(model, None if redo else store)):
                store.save(done.results)
                missing |= done.missing
                progress.advance()
    return missing


def _threaded(work: Callable[[Job], Done], jobs: Iterable[Job], threads: int) -> Iterator[Done]:
    executor = ThreadPoolExecutor(threads)
    running: set[Future[Done]] = set()
    try:
        for job in jobs:
            running.add(executor.submit(work, job))
            if len(running) == threads:
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in finished)
        yield from (future.result() for future in as_completed(running))
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
