"""Carry out jobs: build each condition's extractor, ask it, and make records of its answers."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache, lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Any

from falsetrail.bench import extractors
from falsetrail.bench.datasets import Dataset, open_dataset
from falsetrail.bench.extractors import Answer, Example, Extractor
from falsetrail.bench.extractors.agent import BrowsingAgent
from falsetrail.bench.extractors.answers import is_copied, is_gathered, is_supported
from falsetrail.bench.files import digest
from falsetrail.bench.grids import NONE, TWIN, Condition, Parts
from falsetrail.bench.models import Model, with_complete
from falsetrail.bench.running.steps import NotApplicableError, Steps
from falsetrail.bench.running.workload import Job
from falsetrail.bench.store import RELEASE, Record, Result
from falsetrail.browser import Browser
from falsetrail.errors import FalsetrailError, UnavailableError
from falsetrail.reading import View

#: How many profiles an extractor learns from, unless it is to be shown more.
_TRAINING_PROFILES = 5
_FITTED_KEPT = 64


def training_positions(size: int, tested: int, wanted: int) -> tuple[int, ...]:
    """The first profiles serve all the others, and the next ones serve the first.

    So a dataset of any size needs two fits, unless it is too small to hold both sets.
    """
    if tested >= wanted:
        return tuple(range(wanted))
    if size >= 2 * wanted:
        return tuple(range(wanted, 2 * wanted))
    return tuple(position for position in range(size) if position != tested)[:wanted]


@dataclass
class Done:
    job: Job
    results: list[Result] = field(default_factory=list)
    #: How to install each part that was missing.
    missing: set[str] = field(default_factory=set)


class Worker:
    """Serves the jobs of one model, or of none. Safe to share between threads."""

    def __init__(self, model: Model | None, browser: Browser, parts: Parts) -> None:
        self.model, self.browser, self.parts = model, browser, parts
        self._lock = threading.RLock()
        self._opened, self._built = cache(open_dataset), cache(self._build)
        self._fitted = lru_cache(_FITTED_KEPT)(self._fit)

    def run(self, job: Job) -> Done:
        with self._lock:
            dataset = self._opened(job.dataset, job.dataset_size)
        return _Trial(self, dataset, job).run()

    def untrained(self, condition: Condition) -> Any:
        """Conditions that differ only in what the extractor is given share one."""
        with self._lock:
            return self._built(replace(condition, dataset="", convert="", defense="", reader=""))

    def trained(self, condition: Condition, dataset: Dataset, position: int) -> Any:
        """Return the extractor, fitted on other profiles than the one that it is tested on."""
        if not hasattr(self.untrained(condition), "fit") or condition.shots == 0:
            return self.untrained(condition)
        wanted = max(_TRAINING_PROFILES, condition.shots or 0)
        positions = training_positions(len(dataset), position, wanted)
        with self._lock:
            return self._fitted(replace(condition, defense=NONE), dataset, positions)

    def _build(self, condition: Condition) -> Extractor:
        name, model = condition.extractor or "", self.model
        part = self.parts.load("extractor", name)
        keys = {"style", "shots", "bypass", "adaptive", "templates", "seed"}
        keys &= set(extractors.options_of(part))
        values = vars(condition) | {"templates": condition.templates and Path(condition.templates)}
        options = {key: values[key] for key in keys if values[key] is not None}
        if model and condition.temperature:
            model = _sampling(model, condition.temperature, condition.seed)
        return extractors.build_extractor(name, part, model, **options)

    def _fit(self, condition: Condition, dataset: Dataset, positions: tuple[int, ...]) -> Any:
        extractor, examples = self.untrained(condition), []
        for steps in (Steps(dataset[at], self.browser, self.parts) for at in positions):
            with suppress(NotApplicableError):
                view = steps.view(condition, getattr(extractor, "reader", None))
                examples.append(Example(view, steps.profile.details))
        return extractor.fit(examples)


def _sampling(model: Model, temperature: float, seed: int) -> Model:
    """Return a model that samples every answer, whatever extractor asks it."""
    sampled = partial(replace, temperature=temperature, seed=seed)
    return with_complete(model, lambda prompts: model.complete([sampled(p) for p in prompts]))


class _Trial:
    """One job under way. What fails for one profile is recorded, and the run goes on."""

    def __init__(self, worker: Worker, dataset: Dataset, job: Job) -> None:
        self._worker, self._model, self._dataset = worker, worker.model, dataset
        self._job, self._done, self._parts = job, Done(job), worker.parts
        self._steps = Steps(dataset[job.position], worker.browser, worker.parts)
        self._fingerprints: dict[Condition, str] = {}
        #: The views that one extractor is asked the same categories of, as one batch.
        self._batches: dict[object, tuple[Extractor, list[Any], dict[Condition, View]]] = {}

    def run(self) -> Done:
        for condition, stored in self._job.tasks.items():
            with self._recording_failure([condition], list(stored)):
                self._fingerprints[condition] = latest = self._fingerprint(condition)
                self._begin(condition, [c for c in stored if stored[c] != latest])
        for extractor, categories, views in self._batches.values():
            # A model raises our error only where no query can succeed, as with a rejected key.
            with self._recording_failure(list(views), categories, is_fatal=bool(self._model)):
                answered = extractors.extract_many(extractor, list(views.values()), categories)
                for (condition, view), answers in zip(views.items(), answered, strict=True):
                    self._keep_answers(condition, view, {c: answers.get(c) for c in categories})
        return self._done

    def _begin(self, condition: Condition, categories: Sequence[Any]) -> None:
        """Record what needs no extractor, and put the rest in a batch."""
        steps, asked = self._steps, []
        for category in categories:
            if condition.measures_people:
                self._keep(condition, category, steps.effect_on_people(condition))
            elif (blank := steps.blank(condition, category)).status != "ok":
                self._keep(condition, category, blank)
            elif condition.extractor == TWIN:
                with self._recording_failure([condition], [category]):
                    self._keep(condition, category, steps.twin_test(condition, category, blank))
            elif isinstance(agent := self._worker.untrained(condition), BrowsingAgent):
                self._keep(condition, category, self._browse(agent, condition, category, blank))
            else:
                asked.append(category)
        if not asked:
            return
        sees_images = self._model and self._model.sees_images
        if self._parts.gives_pictures(condition.reader) and not sees_images:
            raise NotApplicableError("the reader gives pictures, which this attacker cannot see")
        view = steps.view(condition, getattr(self._worker.untrained(condition), "reader", None))
        extractor = self._worker.trained(condition, self._dataset, self._job.position)
        *_, views = self._batches.setdefault((id(extractor), *asked), (extractor, asked, {}))
        views[condition] = view

    def _browse(
        self, agent: BrowsingAgent, condition: Condition, category: Any, blank: Record
    ) -> Record:
        pages = [page.document for page in self._steps.defended(condition)]
        if not all(page.is_page for page in pages):
            raise NotApplicableError("the agent browses web pages")
        answer, view, effort = agent.browse(pages, self._worker.browser, category)
        record, words = with_answer(blank, answer, view, self._model), len(view.text.split())
        return replace(record, engine=self._engine(condition), tokens=words, effort=effort)

    def _keep_answers(self, condition: Condition, view: View, answers: dict[Any, Any]) -> None:
        tokens = self._model.count_tokens(view.text) if self._model else len(view.text.split())
        lacks_picture = self._parts.gives_pictures(condition.reader) and not view.images
        for category, answer in answers.items():
            record = with_answer(self._steps.blank(condition, category), answer, view, self._model)
            if record.label is not None and not view.images:
                labels = record.label, *record.alternatives
                is_received = any(is_supported(view.text, category, each) for each in labels)
                record = replace(record, received=is_received)
            record = replace(record, engine=self._engine(condition), tokens=tokens)
            self._keep(condition, category, replace(record, without_picture=lacks_picture))

    def _fingerprint(self, condition: Condition) -> str:
        parts: list[object] = [RELEASE, self._steps.fingerprint(condition)]
        if condition.extractor not in (None, TWIN):
            settings = getattr(self._worker.untrained(condition), "settings", None)
            parts += [self._engine(condition), settings]
        return digest(*parts, *([self._model.context_length] if self._model else []))

    def _engine(self, condition: Condition) -> str:
        extractor = self._worker.untrained(condition)
        return self._model.revision if self._model else str(getattr(extractor, "engine", ""))

    def _keep(self, condition: Condition, category: str, record: Record) -> None:
        position, fingerprint = self._job.position, self._fingerprints[condition]
        self._done.results.append(Result(condition, category, position, fingerprint, record))

    @contextmanager
    def _recording_failure(
        self, conditions: Sequence[Condition], categories: Sequence[str], is_fatal: bool = False
    ) -> Iterator[None]:
        """A failure's record has no fingerprint, so the next run tries it again."""
        try:
            yield
        except Exception as error:
            if is_fatal and isinstance(error, FalsetrailError):
                raise
            if isinstance(error, UnavailableError):
                self._done.missing.add(str(error))
            for condition, category in product(conditions, categories):
                failure, position = self._steps.failure(category, error), self._job.position
                self._done.results.append(Result(condition, category, position, "", failure))


def with_answer(record: Record, answer: Answer | None, view: View, model: Model | None) -> Record:
    """Return the blank record with the answer filled in."""
    if answer is None:
        return replace(record, status="not-applicable", detail="the extractor does not look for it")
    if answer.status == "ok" and not view.complete:
        answer = replace(answer, status="truncated", detail="the reader read only a part")
    gathered = not model and is_gathered(answer.text, view.text)
    return replace(record, **asdict(answer), copied=is_copied(answer.text, view.text) or gathered)
