"""Fill a store, or estimate what that would cost. What it already holds is not done again."""

import gc
import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from os.path import commonprefix

from falsetrail.bench.datasets import BUILT_IN
from falsetrail.bench.grids import ModelSpec
from falsetrail.bench.models import Completion, Model, Prompt, with_complete
from falsetrail.bench.results.cells import judge
from falsetrail.bench.running.cluster import join_cluster
from falsetrail.bench.running.progress import Progress, tell
from falsetrail.bench.running.queries import Batch, BudgetSpentError, Ledger, paid_once
from falsetrail.bench.running.worker import Done, Worker
from falsetrail.bench.running.workload import Job, Workload
from falsetrail.bench.store import Query, Store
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
            _free(spec)
    if batch:
        batch.finish(store)
    return " ".join(["some cells could not run.", *sorted(causes)]) if causes else ""


def _free(finished: ModelSpec | None) -> None:
    """Free its weights now: reference cycles would hold them until Python's rare full collection.

    The worker's caches make such cycles, as do the extractor's generators and a kept error.
    """
    if finished and not finished.is_endpoint:
        gc.collect()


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


# Estimates

_CHARACTERS_A_TOKEN = 4
#: An endpoint cannot be timed without sending, so this is assumed of a request.
SECONDS_A_REQUEST = 2
#: A local model is timed on this many of the run's first queries.
_SAMPLE = 8
_PRICES = re.compile(r"\s*[$€£]?(\d*\.?\d+)\s*[,/]\s*[$€£]?(\d*\.?\d+)\s*")


@dataclass
class Cost:
    model: str
    #: Still to be sent. A prompt that several cells share counts once.
    queries: int = 0
    #: Already in the store.
    stored: int = 0
    prompt_tokens: int = 0
    #: If every answer ran to its limit.
    most_answer_tokens: int = 0
    images: int = 0
    #: A rough guess at the time that the queries take.
    seconds: float = 0
    #: At the user's prices: of the prompts alone, and if every answer ran to its limit.
    least_price: float | None = None
    most_price: float | None = None


def estimate(workload: Workload, store: Store | None, typed: Sequence[str]) -> Iterator[Cost]:
    """Yield each model's cost, found by building every prompt and sending none.

    `typed` are the prices of a million tokens read and written. A second question that depends on
    a wrong answer cannot be foreseen, and is not counted.
    """
    options, specs = workload.options, list(filter(None, workload.models))
    prices = _read_prices(typed, [spec.name for spec in specs])
    total = sum(job.queries for spec in specs for job in workload.jobs(spec))
    with Browser() as browser, Progress(total) as progress:
        for spec in specs:
            meter = _Meter(spec, options.open_model(spec), store, cost := Cost(spec.name))
            worker = Worker(with_complete(meter.model, meter.complete), browser, options.parts)
            for job in workload.jobs(spec):
                # Two profiles share no prompt, so memory need not grow with their number.
                meter.seen.clear()
                for record in (result.record for result in worker.run(job).results):
                    if record.status == "error":
                        raise FalsetrailError(f"cannot count for {record.profile}: {record.detail}")
                progress.job_done(job.queries)
            at_once = options.concurrency if spec.is_endpoint else 1
            cost.seconds = cost.queries * SECONDS_A_REQUEST / at_once
            if spec.name.startswith("hf:") and cost.queries:
                tell(f"Timing {spec.name} on a few of its queries.")
                cost.seconds = meter.seconds()
            if price := prices.get(spec.name, prices.get("")):
                cost.least_price = cost.prompt_tokens * price[0] / 1e6
                cost.most_price = cost.least_price + cost.most_answer_tokens * price[1] / 1e6
            del meter, worker
            _free(spec)
            yield cost


def _read_prices(typed: Sequence[str], models: Sequence[str]) -> dict[str, tuple[float, float]]:
    """Return each model's prices. Those under "" are for all the others."""
    prices = {}
    for each in typed:
        name, _, numbers = each.rpartition("=")
        if not (match := _PRICES.fullmatch(numbers)):
            raise FalsetrailError(f"--price {each}: write two numbers, such as 0.15,0.60")
        if name and name not in models:
            raise FalsetrailError(f"--price {each}: the grid's models are {', '.join(models)}")
        prices[name] = float(match[1]), float(match[2])
    return prices


@dataclass
class _Meter:
    """Counts the prompts that a model would be sent."""

    spec: ModelSpec
    model: Model
    store: Store | None
    cost: Cost
    seen: set[str] = field(default_factory=set)
    #: Prompt tokens less those with which the prompt before also began.
    fresh: float = 0
    last: str = ""
    sample: list[tuple[Prompt, int, float]] = field(default_factory=list)

    def complete(self, prompts: Sequence[Prompt]) -> list[Completion]:
        return [self._answer(prompt) for prompt in prompts]

    def seconds(self) -> float:
        """Time reading and writing apart, and scale each to the whole run."""

        def timed(*prompts: Prompt) -> float:
            start = time.perf_counter()
            self.model.complete(prompts)
            return time.perf_counter() - start

        prompts, sizes, fresh = zip(*self.sample, strict=True)
        timed(Prompt("Load the weights.", max_tokens=1))
        cold, warm = (timed(replace(prompts[0], max_tokens=1)) for _ in range(2))
        a_token, shares_prefixes = cold / sizes[0], warm < cold / 2
        reading = a_token * sum(fresh[1:] if shares_prefixes else sizes)
        a_limit_token = max(timed(*prompts) - reading, 0) / sum(p.max_tokens for p in prompts)
        read = self.fresh if shares_prefixes else self.cost.prompt_tokens
        return float(a_token * read + a_limit_token * self.cost.most_answer_tokens)

    def _answer(self, prompt: Prompt) -> Completion:
        key, cost, text = Query.of(self.model, prompt).key, self.cost, prompt.whole
        stored = self.store.completions([key]).get(key) if self.store else None
        if stored:
            cost.stored += key not in self.seen
        elif key not in self.seen:
            size = self.model.count_tokens(text)
            fresh = size * (1 - len(commonprefix([text, self.last])) / max(len(text), 1))  # noqa: RUF071
            self.fresh, self.last = self.fresh + fresh, text
            self.sample = [*self.sample, (prompt, size, fresh)][:_SAMPLE]
            cost.queries += 1
            cost.prompt_tokens += size
            cost.most_answer_tokens += self.spec.answer_tokens or prompt.max_tokens
            cost.images += len(prompt.images)
        self.seen.add(key)
        # Only a paraphrase has no stop. It becomes the next prompt's profile, so needs a length.
        stand_in = "" if prompt.stop else prompt.text[-prompt.max_tokens * _CHARACTERS_A_TOKEN :]
        return stored or Completion(stand_in)
