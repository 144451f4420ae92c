"""From a name to an extractor.

A `falsetrail.extractors` entry point is a class or function that returns an extractor. It is
called with keyword arguments only, and is given a model if it has a parameter named `model`.
"""

import inspect
from collections.abc import Callable, Sequence

from falsetrail import plugins
from falsetrail.details import Category
from falsetrail.errors import FalsetrailError
from falsetrail.extractors.protocol import Answers, Batching, Extractor
from falsetrail.models import Model
from falsetrail.reading import View


def load_extractor(name: str, model: Model | None = None, **options: object) -> Extractor:
    return build_extractor(name, plugins.load("extractor", name), model, **options)


def build_extractor(
    name: str, build: Callable[..., Extractor], model: Model | None, **options: object
) -> Extractor:
    if "model" in inspect.signature(build).parameters:
        if model is None:
            raise FalsetrailError(f"the {name} extractor needs a model; name one with --model")
        options["model"] = model
    try:
        inspect.signature(build).bind(**options)
    except TypeError as error:
        raise FalsetrailError(f"the {name} extractor: {error}") from error
    return build(**options)


def extract_many(
    extractor: Extractor, views: Sequence[View], categories: Sequence[Category]
) -> list[Answers]:
    """The answers for each view, as one batch where the extractor takes batches."""
    if isinstance(extractor, Batching):
        return extractor.extract_many(views, categories)
    return [extractor.extract(view, categories) for view in views]
