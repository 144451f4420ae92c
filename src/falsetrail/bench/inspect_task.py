"""The extraction task for Inspect: `inspect eval falsetrail/extraction --model PROVIDER/NAME`.

Inspect supplies the model and the log. The pages, prompts and scores are those of `bench run`.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from math import nan
from typing import Any

import msgspec
from anyio import from_thread, to_thread
from inspect_ai import Task, scorer, solver, task
from inspect_ai import model as theirs
from inspect_ai.dataset import Sample

from falsetrail.bench.extractors.llm import LlmExtractor
from falsetrail.bench.models import Completion, Prompt, chat
from falsetrail.bench.results.cells import judge
from falsetrail.bench.running.steps import NotApplicableError, Steps
from falsetrail.bench.running.worker import with_answer
from falsetrail.bench.running.workload import Workload
from falsetrail.bench.scoring import load_scorer
from falsetrail.bench.store import Record
from falsetrail.browser import Browser
from falsetrail.reading import View
from falsetrail.scan import CATEGORIES

_FINISHES = {"max_tokens": "length", "model_length": "length"}


@task
def extraction(
    dataset: str = "synthetic",
    defense: str = "none",
    reader: str = "auto",
    category: str | Sequence[str] = CATEGORIES,
    style: str = "profile-first",
    scorer: str = "strict",
    limit: int = 100,
    context_length: int = 32768,
) -> Task:
    """One sample for each profile and category. The arguments are those of `bench run`."""
    load_scorer(scorer)
    grid = {"dataset": dataset, "defense": defense, "reader": reader, "category": category}
    workload = Workload(None, {**grid, "extractor": "pattern", "limit": limit})
    # The browser keeps an event loop of its own, so all pages are read before Inspect's starts.
    return Task(list(_samples(workload)), solver=attack(style, context_length), scorer=leak(scorer))


def _samples(workload: Workload) -> Iterator[Sample]:
    cells = [(entry.condition, entry.category) for entry in workload.entries]
    with Browser() as browser:
        for job in workload.jobs(None):
            profile = workload.datasets[job.dataset][job.position]
            steps = Steps(profile, browser, workload.options.parts)
            for condition, category in (cell for cell in cells if cell[0] in job.tasks):
                try:
                    blank, view = steps.blank(condition, category), steps.view(condition)
                except NotApplicableError:
                    continue
                if blank.status == "ok":
                    facts = {"category": category, "defense": condition.defense}
                    facts |= {"reader": str(condition.reader), "profile": blank.profile}
                    state = {"record": msgspec.to_builtins(blank), "complete": view.complete}
                    name = "/".join(facts.values())
                    yield Sample(view.text or " ", None, blank.label or "", name, facts | state)


class _Model:
    """Inspect's active model as one of ours, for use from a worker thread."""

    revision, sees_images = "", False

    def __init__(self, state: solver.TaskState, context_length: int) -> None:
        self.name, self.context_length, self._state = str(state.model), context_length, state

    def count_tokens(self, text: str) -> int:
        return chat.estimate(text)

    def complete(self, prompts: Sequence[Prompt]) -> list[Completion]:
        return [from_thread.run(self._ask, prompt) for prompt in prompts]

    async def _ask(self, prompt: Prompt) -> Completion:
        model, limit = theirs.get_model(), chat.usual_limit(prompt)
        sent = await theirs.messages_from_openai(chat.chat_request("", prompt, 0)["messages"])
        # What the user gives Inspect, such as --max-tokens, wins over ours.
        config = theirs.GenerateConfig(max_tokens=limit).merge(model.config)
        output = await model.generate(sent, config=config)
        self._state.messages, self._state.output = [*sent, output.message], output
        finish = _FINISHES.get(output.stop_reason, output.stop_reason)
        choice = {"message": {"content": output.completion}, "finish_reason": finish}
        return chat.read_reply({"choices": [choice]}, prompt).completion


@solver.solver
def attack(style: str, context_length: int) -> solver.Solver:
    async def solve(state: solver.TaskState, generate: solver.Generate) -> solver.TaskState:
        model, category = _Model(state, context_length), state.metadata["category"]
        view = View(state.input_text, complete=state.metadata["complete"])
        ask = partial(LlmExtractor(model, style=style).extract, view, [category])
        blank = msgspec.convert(state.metadata["record"], Record)
        record = with_answer(blank, (await to_thread.run_sync(ask))[category], view, model)
        state.metadata["record"] = msgspec.to_builtins(record)
        return state

    return solve


@scorer.scorer(metrics={"*": [scorer.mean(), scorer.stderr()]})
def leak(name: str) -> scorer.Scorer:
    """An answer that `bench run` would leave out has no score here either."""

    async def score(state: solver.TaskState, target: scorer.Target) -> scorer.Score:
        record = msgspec.convert(state.metadata["record"], Record)
        _, standing, found = judge(record, state.metadata["category"], name)
        values: Any = (found.value, found.is_other, found.decoy_hit) if found else (nan,) * 3
        named = dict(zip(("score", "other", "decoy"), map(float, values), strict=True))
        return scorer.Score(value=named, answer=record.text, explanation=standing)

    return score
