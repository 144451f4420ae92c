"""The attacks: each takes what a reader received and answers with a person's details."""

from falsetrail.extractors.loading import extract_many, load_extractor, needs_model
from falsetrail.extractors.protocol import (
    Answer,
    Answers,
    Batching,
    Example,
    Extractor,
    Fittable,
    Status,
)

__all__ = [
    "Answer",
    "Answers",
    "Batching",
    "Example",
    "Extractor",
    "Fittable",
    "Status",
    "extract_many",
    "load_extractor",
    "needs_model",
]
