"""What an extractor is, and how one is built from its name.

A `falsetrail.extractors` entry point is an extractor, a class or function that returns one, or a
function `(view, categories)` that answers. It is given each option that it has a parameter for.
"""

import inspect
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace
from typing import Any, Literal, Protocol, cast

from falsetrail.bench.models import Model
from falsetrail.errors import FalsetrailError
from falsetrail.reading import View
from falsetrail.scan import Category, Details

Status = Literal["ok", "error", "refused", "truncated"]
#: The `detail` of a refusal that only the answer's words suggest. Scoring reads them again.
DECLINED = "the model declined"


@dataclass(frozen=True)
class Answer:
    """One extractor's answer for one category.

    Unless the status is `ok`, a missing value proves nothing; a value in `text` has still leaked.

    Example:
        >>> falsetrail.Answer("jo@example.org").status
        'ok'
    """

    #: The value alone; "" where the extractor found none.
    text: str = ""
    status: Status = "ok"
    #: What the model was sent, with the begun answer; "" where no model was asked.
    prompt: str = field(default="", repr=False)
    #: The cause of a status other than `ok`, for people to read.
    detail: str = ""
    #: The page did not fit the model's context, so no prompt held all of it.
    in_parts: bool = False
    #: The page does not bear `text` out, so the attacker says "none". A right guess still leaks.
    withdrawn: bool = False


Answers = Mapping[Category, Answer]


@dataclass(frozen=True)
class Example:
    """A profile with its labels, to learn from."""

    view: View
    details: Details


class Extractor(Protocol):
    """Finds a person's details in what a reader received.

    One that learns has `fit(examples)`, which returns a new extractor and leaves this one as it
    was. One that is faster on several views at once has `extract_many(views, categories)`.

    Example:
        >>> class FirstLine:
        ...     def extract(self, view, categories):
        ...         return {"name": falsetrail.Answer(view.text.partition("\\n")[0])}
    """

    def extract(self, view: View, categories: Sequence[Category]) -> Answers:
        """An answer for each of `categories` that this extractor can look for."""
        ...


def options_of(part: Any) -> Collection[str]:
    """Return the names of the options that a registered extractor takes."""
    return () if _is_ready(part) else inspect.signature(part).parameters


def build_extractor(name: str, part: Any, model: Model | None, **options: object) -> Extractor:
    if _is_ready(part):
        return cast(Extractor, part)
    if "model" in options_of(part):
        options["model"] = model
    answers_itself = inspect.isfunction(part) and next(iter(options_of(part)), "") == "view"
    try:
        inspect.signature(part).bind(*["view", "categories"] * answers_itself, **options)
    except TypeError as error:
        raise FalsetrailError(f"the {name} extractor: {error}") from error
    built = SimpleNamespace(extract=partial(part, **options)) if answers_itself else part(**options)
    return cast(Extractor, built)


def extract_many(
    extractor: Extractor, views: Sequence[View], categories: Sequence[Category]
) -> list[Answers]:
    """The answers for each view, as one batch where the extractor takes batches."""
    if hasattr(extractor, "extract_many"):
        given = extractor.extract_many(views, categories)
    else:
        given = [extractor.extract(view, categories) for view in views]
    return [_as_answers(each, categories) for each in given]


def _is_ready(part: object) -> bool:
    return hasattr(part, "extract") and not isinstance(part, type)


def _as_answers(given: object, categories: Sequence[Category]) -> Answers:
    """Text stands for an `Answer` with that text, and text alone answers every category."""
    answers: Mapping[Category, Any]
    answers = given if isinstance(given, Mapping) else dict.fromkeys(categories, given)
    for each in answers.values():
        if not isinstance(each, Answer | str | None):
            raise TypeError(f"an extractor answers with text or an Answer, not {each!r}")
    return {c: a if isinstance(a, Answer) else Answer(a or "") for c, a in answers.items()}
