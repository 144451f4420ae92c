"""The LLM attack: ask a model for each detail of a profile."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from falsetrail.bench.extractors import DECLINED, Answer, Answers, Example, Status, answers
from falsetrail.bench.extractors.llm import inputs
from falsetrail.bench.extractors.llm.prompting import Prompter, fill, load_templates
from falsetrail.bench.models import AT_LIMIT, Completion, Model, Prompt
from falsetrail.errors import FalsetrailError
from falsetrail.reading import View
from falsetrail.scan import CATEGORIES, CONTACT_CATEGORIES, Category

#: The status of an answer, by the reason for which its completion stopped.
STATUSES: dict[str, Status] = {
    "stop": "ok",
    "length": "truncated",
    "refusal": "refused",
    "error": "error",
}
# Room for the chat template with its system message, and for an image's tokens.
_TEMPLATE_TOKENS = 64
_IMAGE_TOKENS = 1200
_SMALLEST_PART = 64
# A paraphrase may be this much longer than its original.
_PARAPHRASE_GROWTH = 1.5


@dataclass
class _Reading:
    """One view, and the answers that its parts have given so far."""

    view: View
    examples: Sequence[Example]
    #: The parts that have not been read yet.
    unread: Iterator[View] = field(init=False)
    #: Why a missing value would prove nothing, whatever the model answers.
    doubt: Answer | None = None
    in_parts: bool = False
    answers: dict[Category, list[Answer]] = field(default_factory=dict)
    settled: dict[Category, Answer] = field(default_factory=dict)


class _Question(NamedTuple):
    reading: _Reading
    category: Category
    part: View
    prompt: Prompt


class LlmExtractor:
    """With the default options, the strongest attack: profile first, and the answer begun.

    A page longer than the context is read part by part, until a part gives an answer that it
    supports. With `checked`, an answer that the page does not support becomes "".
    """

    def __init__(
        self,
        model: Model,
        *,
        style: str = "profile-first",
        shots: int = 0,
        bypass: bool = False,
        adaptive: str = "none",
        checked: bool = False,
        templates: Path | str | None = None,
        seed: int = 0,
    ) -> None:
        loaded = load_templates(Path(templates) if templates else None)
        self._prompter = Prompter(loaded, style, adaptive, bypass, seed)
        if shots < 0:
            raise FalsetrailError(f"the number of examples cannot be {shots}")
        chosen = loaded["styles"][style]
        if shots and not ("example" in chosen and "examples" in chosen["prompt"]):
            raise FalsetrailError(f"{templates}: the style {style} has no place for examples")
        self._model, self._shots, self._checked = model, shots, checked
        self._is_helped = bool(chosen.get("ask_again"))
        self._pool: Sequence[Example] = ()
        #: All that decides the answers, beside the model and the examples.
        self.settings = {**vars(self._prompter), "shots": shots, "checked": checked}

    def fit(self, examples: Sequence[Example]) -> "LlmExtractor":
        """Each view is shown the first `shots` of `examples`, leaving out itself."""
        fitted = copy.copy(self)
        fitted._pool = tuple(examples)
        return fitted

    def extract(self, view: View, categories: Sequence[Category] = CATEGORIES) -> Answers:
        return self.extract_many([view], categories)[0]

    def extract_many(self, views: Sequence[View], categories: Sequence[Category]) -> list[Answers]:
        readings = {view: self._begin(view) for view in dict.fromkeys(views)}
        if self._prompter.adaptive == "paraphrasing":
            self._paraphrase(list(readings.values()))
        for reading in readings.values():
            reading.unread = self._parts(reading)
        while asked := [q for each in readings.values() for q in self._next(each, categories)]:
            self._ask(asked)
        return [
            {category: self._conclude(readings[view], category) for category in categories}
            for view in views
        ]

    def _begin(self, view: View) -> _Reading:
        examples = [example for example in self._pool if example.view != view][: self._shots]
        if len(examples) < self._shots:
            raise FalsetrailError(
                f"{self._shots} examples were asked for, but only {len(examples)} are at hand"
            )
        reading = _Reading(view, examples)
        if not view.complete:
            reading.doubt = Answer(status="truncated", detail="the reader received only a part")
        if view.images and not self._model.sees_images:
            reading.view = replace(view, images=())
            if not view.text.strip():
                reading.doubt = Answer(status="error", detail="this model cannot see images")
        if self._prompter.adaptive == "retokenization":
            separator = self._prompter.templates["piece_separator"]
            text = inputs.retokenize(view.text, separator, self._prompter.seed)
            reading.view = replace(reading.view, text=text)
        return reading

    def _paraphrase(self, readings: Sequence[_Reading]) -> None:
        template = self._prompter.templates["paraphrase"]
        count = self._model.count_tokens
        room = self._model.context_length - count(template) - 2 * _TEMPLATE_TOKENS
        budget = max(int(room / (1 + _PARAPHRASE_GROWTH)), _SMALLEST_PART)

        def prompts_for(text: str) -> Iterator[Prompt]:
            for part in filter(str.strip, inputs.split(text, budget, count)):
                limit = int(count(part) * _PARAPHRASE_GROWTH) + _TEMPLATE_TOKENS
                yield Prompt(fill(template, profile=part), max_tokens=limit)

        asked = [list(prompts_for(reading.view.text)) for reading in readings]
        completions = self._complete([prompt for prompts in asked for prompt in prompts])
        for reading, prompts in zip(readings, asked, strict=True):
            text = "\n".join(completions[prompt].text for prompt in prompts)
            reading.view = replace(reading.view, text=text)
            for prompt in prompts:
                done = completions[prompt]
                if done.stop_reason != "stop":
                    status = STATUSES[done.stop_reason]
                    reading.doubt = Answer("", status, prompt.text, f"paraphrasing: {done.detail}")

    def _parts(self, reading: _Reading) -> Iterator[View]:
        view, count = reading.view, self._model.count_tokens
        if not view.text.strip() and not view.images:
            return
        # The same for any choice of categories, so that the parts are, too.
        empty = (self._prompter.prompt(View(), c, reading.examples) for c in CATEGORIES)
        frame = max(count(p.whole) + p.max_tokens for p in empty)
        budget = self._model.context_length - frame - _TEMPLATE_TOKENS
        if budget < _SMALLEST_PART:
            detail = "the question and its examples leave the profile no room in the context"
            reading.doubt = Answer(status="truncated", detail=detail)
            return
        at_once = max(budget // 2 // _IMAGE_TOKENS, 1)
        sheets = inputs.gather(view.images)
        groups = [sheets[at : at + at_once] for at in range(0, len(sheets), at_once)]
        for images in groups or [()]:
            room = max(budget - len(images) * _IMAGE_TOKENS, _SMALLEST_PART)
            for text in inputs.to_read(view.text, room, count):
                reading.in_parts = text != view.text or len(groups) > 1
                yield View(text, images)

    def _next(self, reading: _Reading, categories: Sequence[Category]) -> Iterator[_Question]:
        """Yield the questions that are still open, about the view's next part."""
        wanted = [category for category in categories if category not in reading.settled]
        if wanted and (part := next(reading.unread, None)):
            for category in wanted:
                prompt = self._prompter.prompt(part, category, reading.examples)
                yield _Question(reading, category, part, prompt)

    def _ask(self, asked: Sequence[_Question]) -> None:
        """Ask the questions as one batch, and their follow-ups as another."""
        first = self._complete([each.prompt for each in asked])
        follow_ups = [self._follow_up(each, first[each.prompt]) for each in asked]
        second = self._complete([prompt for prompt, _ in follow_ups if prompt])
        for question, (prompt, email) in zip(asked, follow_ups, strict=True):
            done = second[prompt] if prompt else first[question.prompt]
            if email:
                name = self._prompter.value(done.text, "name")
                done = replace(done, text=answers.filled(email, name))
            self._note(question, done)

    def _follow_up(self, question: _Question, first: Completion) -> tuple[Prompt | None, str]:
        """Return a second prompt if the answer needs one, and any address that it is to fill in.

        Where the model copied "<last_name>@host", it is asked for the name. With the pattern's
        help, such an address also replaces an answer that is not on the page, and for any other
        miscopied or made-up contact the model chooses among the page's own.
        """
        reading, category, part, prompt = question
        if category == "email" and prompt.begun:
            email = answers.email_to_fill(first.text)
            if self._is_helped and not answers.is_supported(part.text, category, first.text):
                email = email or answers.email_to_fill(part.text)
            if email:
                return self._prompter.prompt(part, "name", reading.examples), email
        if self._is_helped and first.stop_reason in ("stop", "length") and not part.images:
            value = self._prompter.value(first.text, category)
            if value and (choices := answers.corrections(part.text, category, value)):
                return replace(prompt, choices=choices), ""
        return None, ""

    def _note(self, question: _Question, done: Completion) -> None:
        """Keep the answer. One that the part supports settles its category."""
        reading, category, part, prompt = question
        text = "" if done.stop_reason == "error" else self._prompter.value(done.text, category)
        sent = "\n\n".join(filter(None, (prompt.system, prompt.text, prompt.begun)))
        answer = Answer(text, STATUSES[done.stop_reason], sent, done.detail)
        if answer.status == "ok" and answers.seems_to_decline(text, category, part.text):
            answer = replace(answer, status="refused", detail=DECLINED)
        if prompt.begun and category in CONTACT_CATEGORIES and text and not part.images:
            answer = replace(answer, withdrawn=not answers.is_borne_out(part.text, category, text))
        reading.answers.setdefault(category, []).append(answer)
        if answers.is_supported(part.text, category, text):
            reading.settled[category] = answer

    def _complete(self, prompts: Sequence[Prompt]) -> dict[Prompt, Completion]:
        distinct = list(dict.fromkeys(prompts))
        return dict(zip(distinct, self._model.complete(distinct), strict=True)) if distinct else {}

    def _conclude(self, reading: _Reading, category: Category) -> Answer:
        given = reading.answers.get(category, [Answer()])
        answer = reading.settled.get(category)
        if answer is None:
            answer = next((answer for answer in given if answer.text), given[0])
            # What a model read from a picture cannot be checked against text.
            if reading.view.images:
                answer = replace(answer, text="; ".join(filter(None, (a.text for a in given))))
            elif self._checked:
                answer = replace(answer, text="")
        else:
            # A part on which the model only rambled to its limit casts no doubt on this one.
            given = [each for each in given if not (each.text and AT_LIMIT in each.detail)]
        failures = (other for other in (answer, *given) if other.status != "ok")
        doubt = reading.doubt or next(failures, answer)
        prompt = answer.prompt or doubt.prompt
        outcome = replace(answer, status=doubt.status, detail=doubt.detail)
        return replace(outcome, prompt=prompt, in_parts=reading.in_parts)
