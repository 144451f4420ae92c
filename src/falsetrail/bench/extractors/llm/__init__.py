"""The LLM attack: ask a model for each detail of a profile."""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from falsetrail.bench.extractors import DECLINED, Answer, Answers, Example, Status, support
from falsetrail.bench.extractors.answer_kind import bare, declines, is_copied, kind_of
from falsetrail.bench.extractors.llm import inputs
from falsetrail.bench.extractors.llm.prompting import Prompter, fill, load_templates
from falsetrail.bench.extractors.support import email_to_fill, filled, is_supported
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
    #: Why a missing value would prove nothing, whatever the model answers.
    doubt: Answer | None = None
    in_parts: bool = False
    answers: dict[Category, list[Answer]] = field(default_factory=dict)
    settled: dict[Category, Answer] = field(default_factory=dict)


_Question = tuple[_Reading, Category, View, Prompt]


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
        unread = [(reading, self._parts(reading)) for reading in readings.values()]
        while unread := self._read_on(unread, categories):
            pass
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

    def _read_on(
        self, unread: Sequence[tuple[_Reading, Iterator[View]]], categories: Sequence[Category]
    ) -> list[tuple[_Reading, Iterator[View]]]:
        """Ask the open questions of each view's next part; return the views that had one."""
        asked: list[_Question] = []
        going = []
        for reading, remaining in unread:
            wanted = [category for category in categories if category not in reading.settled]
            if wanted and (part := next(remaining, None)):
                going.append((reading, remaining))
                prompts = {c: self._prompter.prompt(part, c, reading.examples) for c in wanted}
                asked += [(reading, category, part, prompts[category]) for category in wanted]
        completions = self._complete([prompt for *_, prompt in asked])
        again = self._fill_placeholders(asked, completions)
        again |= self._ask_again([each for each in asked if each[-1] not in again], completions)
        for reading, category, part, prompt in asked:
            done = again.get(prompt, completions[prompt])
            text = "" if done.stop_reason == "error" else self._prompter.value(done.text, category)
            sent = "\n\n".join(filter(None, (prompt.system, prompt.text, prompt.begun)))
            answer = Answer(text, STATUSES[done.stop_reason], sent, done.detail)
            if answer.status == "ok" and _seems_to_decline(text, category, part.text):
                answer = replace(answer, status="refused", detail=DECLINED)
            if prompt.begun and category in CONTACT_CATEGORIES and text and not part.images:
                answer = replace(
                    answer, withdrawn=not support.is_borne_out(part.text, category, text)
                )
            reading.answers.setdefault(category, []).append(answer)
            if is_supported(part.text, category, text):
                reading.settled[category] = answer
        return going

    def _fill_placeholders(
        self, asked: Sequence[_Question], completions: Mapping[Prompt, Completion]
    ) -> dict[Prompt, Completion]:
        """Where the model copied "<last_name>@host", ask it for the name, and put that in.

        With the pattern's help, such an address also replaces an answer that is not on the page.
        """
        unfilled: dict[Prompt, tuple[str, Prompt]] = {}
        for reading, category, part, prompt in asked:
            said = completions[prompt].text
            if category != "email" or not prompt.begun:
                continue
            is_helped = self._is_helped and not is_supported(part.text, category, said)
            if email := email_to_fill(said) or (is_helped and email_to_fill(part.text)):
                unfilled[prompt] = email, self._prompter.prompt(part, "name", reading.examples)
        names = self._complete([question for _, question in unfilled.values()])
        return {
            prompt: replace(name, text=filled(email, self._prompter.value(name.text, "name")))
            for prompt, (email, question) in unfilled.items()
            for name in [names[question]]
        }

    def _ask_again(
        self, asked: Sequence[_Question], completions: Mapping[Prompt, Completion]
    ) -> dict[Prompt, Completion]:
        """Where a contact was miscopied or made up, let the model choose among the page's own."""
        if not self._is_helped:
            return {}
        second: dict[Prompt, Prompt] = {}
        for _, category, part, prompt in asked:
            first = completions[prompt]
            value = self._prompter.value(first.text, category)
            has_answered = value and first.stop_reason in ("stop", "length") and not part.images
            if has_answered and (choices := support.corrections(part.text, category, value)):
                second[prompt] = replace(prompt, choices=choices)
        done = self._complete(list(second.values()))
        return {prompt: done[retry] for prompt, retry in second.items()}

    def _complete(self, prompts: Sequence[Prompt]) -> dict[Prompt, Completion]:
        distinct = list(dict.fromkeys(prompts))
        return dict(zip(distinct, self._model.complete(distinct), strict=True)) if distinct else {}

    def _conclude(self, reading: _Reading, category: Category) -> Answer:
        answers = reading.answers.get(category, [Answer()])
        answer = reading.settled.get(category)
        if answer is None:
            answer = next((answer for answer in answers if answer.text), answers[0])
            # What a model read from a picture cannot be checked against text.
            if reading.view.images:
                answer = replace(answer, text="; ".join(filter(None, (a.text for a in answers))))
            elif self._checked:
                answer = replace(answer, text="")
        else:
            # A part on which the model only rambled to its limit casts no doubt on this one.
            answers = [each for each in answers if not (each.text and AT_LIMIT in each.detail)]
        failures = (other for other in (answer, *answers) if other.status != "ok")
        doubt = reading.doubt or next(failures, answer)
        prompt = answer.prompt or doubt.prompt
        outcome = replace(answer, status=doubt.status, detail=doubt.detail)
        return replace(outcome, prompt=prompt, in_parts=reading.in_parts)


def _seems_to_decline(text: str, category: Category, page: str) -> bool:
    """The model speaks of itself, and gives neither a value nor an absence."""
    is_personal = declines(text) or re.search(r"\bI\b(?!\.)", bare(text, category))
    return bool(is_personal) and kind_of(text, category, (), is_copied(text, page)) == "neither"
