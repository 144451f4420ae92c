"""Fill a store. Whatever it already holds is not done again."""

import json
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from functools import partial

from falsetrail.bench.datasets import BUILT_IN
from falsetrail.bench.grids.grid import ModelSpec
from falsetrail.bench.results.cells import judge
from falsetrail.bench.running.batch_files import Batch
from falsetrail.bench.running.cluster import join_cluster
from falsetrail.bench.running.progress import Progress, tell
from falsetrail.bench.running.queries import BudgetSpentError, Ledger, paid_once
from falsetrail.bench.running.worker import Done, Worker
from falsetrail.bench.running.workload import Job, Workload
from falsetrail.bench.store import Store
from falsetrail.browser import Browser
from falsetrail.errors import FalsetrailError

_ASKED_AGAIN = ("refused", "truncated", "neither")
#: From this many queries on, a run says at once how many it has.
_LONG_RUN = 200


def check(workload: Workload) -> None:
    """Fail now, not hours into the run, on a model or a file of templates that will not load."""
    options = workload.options
    if options.token_budget is not None and options.token_budget < 1:
        raise FalsetrailError(f"the budget of tokens must be above 0, not {options.token_budget}")
    for spec in filter(None, workload.models):
        worker = Worker(options.open_model(spec), Browser(), options.parts)
        for condition in workload.models[spec]:
            worker.untrained(condition)


def run(workload: Workload, store: Store, batch: Batch | None = None) -> str:
    """Return why some cells could not run, and what to do; "" where all did.

    With a `batch`, nothing is sent.
    """
    options, causes = workload.options, set[str]()
    # An object that a program gave may have changed since its records were made.
    jobs = partial(workload.jobs, store=None if options.redo or options.parts.given else store)

    def here(spec: ModelSpec | None, todo: Iterable[Job]) -> Iterator[Done]:
        in_flight = options.concurrency if spec and spec.is_endpoint and not batch else 0
        with ExitStack() as own:
            browser, threads = own.enter_context(Browser()), ThreadPoolExecutor(in_flight or 1)
            model = options.open_model(spec) if spec else None
            if spec and model:
                model = batch.standing_in_for(model) if batch else model
                paid = paid_once(model, spec, ledger, in_flight, progress.answered)
                model = own.enter_context(paid)
            own.callback(threads.shutdown, wait=False, cancel_futures=True)
            work = Worker(model, browser, options.parts).run
            yield from threads.map(work, todo) if in_flight > 1 else map(work, todo)

    with ExitStack() as stack:
        ledger = stack.enter_context(Ledger(store.folder, options.token_budget))
        on_cluster = options.ray and stack.enter_context(join_cluster(options, store.folder))
        if options.retry:
            tell(f"Asking again for {_forget_unfinished(workload, store)} answers.")
        sizes = {n: sys.maxsize if n in BUILT_IN else len(d) for n, d in workload.datasets.items()}
        store.save_entries((entry, sizes[entry.condition.dataset]) for entry in workload.entries)
        total = sum(job.queries for spec in workload.models for job in jobs(spec))
        if total >= _LONG_RUN and any(workload.models) and not batch:
            tell(f"{total:,} queries to go. A run that is stopped can be resumed.")
        progress = stack.enter_context(Progress(total))
        for spec in workload.models:
            try:
                # Two runs take turns with one model, or each would pay for the other's queries.
                with store.turn(spec.name, tell) if spec else nullcontext():
                    for done in (on_cluster or here)(spec, jobs(spec)):
                        store.save(done.results)
                        causes |= done.missing
                        progress.job_done(done.job.queries)
            except BudgetSpentError:
                causes.add("The budget of tokens is spent: run again to go on from here.")
    if batch:
        batch.finish(store)
    return " ".join(["some cells could not run.", *sorted(causes)]) if causes else ""


def _forget_unfinished(workload: Workload, store: Store) -> int:
    """Have refused, cut and evasive answers asked again. Return their number."""
    places, prompts, engines = [], set(), set()
    for condition in (each for each in workload.sizes if each.model):
        for category, profiles in workload.sizes[condition].items():
            for position, record in store.records(condition, category, profiles):
                if {judge(record, category, "strict").standing, record.status} & {*_ASKED_AGAIN}:
                    places.append((condition.key, position, category))
                    prompts.add(record.prompt)
                    engines.add((condition.model, record.engine))
    keys = []
    for key, query, completion, *_ in store.queries():
        sent = json.loads(query.prompt)
        shown = "\n\n".join(filter(None, (sent["system"], sent["text"], sent["begun"])))
        # A record keeps one prompt, but a paraphrase or another part may be what failed.
        has_failed = shown in prompts or completion.stop_reason != "stop"
        if has_failed and key == query.key and (query.model, query.revision) in engines:
            keys.append(key)
    store.forget(places, keys)
    return len(places)
