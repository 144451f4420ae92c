"""What an owner does: audit, protect and verify. Here are the arguments that they share."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain

from falsetrail.bench.models import Model, load_model
from falsetrail.scan.known import merge
from falsetrail.settings import Settings

GivenDetails = Mapping[str, str | Iterable[str]]
#: Called with a line that says what is being worked on.
Progress = Callable[[str], None]


def quiet(_: str) -> None:
    """Report no progress."""


def count_given(settings: Settings) -> int:
    """Return how many values and selectors the owner gave. A copy records no more of them."""
    return len(set(chain(settings.hide_elements, *merge(settings.details, settings.also).values())))


def as_model(model: str | Model | None) -> Model | None:
    if isinstance(model, str):
        return None if model == "none" else load_model(model)
    return model
