"""One point of a grid: everything that decides an answer, but the profile and the category."""

import json
from dataclasses import asdict, dataclass, fields, replace

#: The reader that suits the extractor and the document's format.
AUTO = "auto"
NONE = "none"
#: In place of an extractor: the twin test, which bounds what any of them could get.
TWIN = "twin"
#: Together, these tell one model from another.
MODEL_AXES = ("model", "endpoint", "temperature", "extra")


@dataclass(frozen=True)
class Condition:
    """An option that the extractor does not take is None, so that it runs once for all of them."""

    dataset: str
    #: The format that pages are converted to before they are defended.
    convert: str = NONE
    defense: str = NONE
    #: None, with `extractor`, where the defence's effect on people is measured instead.
    reader: str | None = None
    extractor: str | None = None
    model: str | None = None
    style: str | None = None
    shots: int | None = None
    bypass: bool | None = None
    adaptive: str | None = None
    templates: str | None = None
    seed: int = 0
    #: The address of an `openai:` model's server, unless that is OpenAI's own.
    endpoint: str | None = None
    #: None for 0.
    temperature: float | None = None
    #: More fields of each request, as JSON.
    extra: str | None = None

    @property
    def key(self) -> str:
        """Leaves out what is None, so that a later release can add an axis and keep these keys."""
        return json.dumps({k: v for k, v in asdict(self).items() if v is not None}, sort_keys=True)

    @classmethod
    def from_key(cls, key: str) -> "Condition":
        return cls(**json.loads(key))

    @property
    def undefended(self) -> "Condition":
        return replace(self, defense=NONE)

    @property
    def measures_people(self) -> bool:
        return self.extractor is None


AXES = tuple(field.name for field in fields(Condition))
