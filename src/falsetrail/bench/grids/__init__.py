"""What to run: one point of a grid, and the parts that its names stand for."""

import json
import re
import runpy
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from falsetrail import plugins
from falsetrail.bench.defenses.injection import VARIED, varied
from falsetrail.errors import FalsetrailError

#: The reader that suits the extractor and the document's format.
AUTO = "auto"
NONE = "none"
#: In place of an extractor: the twin test, which bounds what any of them could get.
TWIN = "twin"
#: Together, these tell one model from another.
MODEL_AXES = ("model", "endpoint", "temperature", "extra")
#: The method that makes an object a part of each kind.
METHODS = {"defense": "apply", "extractor": "extract", "reader": "read"}
#: A part that needs no package: an object in a file of Python.
IN_FILE = re.compile(r"(.+\.py):(\w+)")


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

    @property
    def undefended(self) -> "Condition":
        return replace(self, defense=NONE)

    @property
    def measures_people(self) -> bool:
        return self.extractor is None


AXES = tuple(field.name for field in fields(Condition))


@dataclass(frozen=True)
class Parts:
    """The installed parts, and the objects that a program has handed over."""

    given: dict[tuple[str, str], Any] = field(default_factory=dict)

    def add(self, kind: Any, given: Any) -> list[str]:
        """Take an object, or a mapping from names to objects. Return the names."""
        usual = getattr(given, "name", None) or getattr(given, "__name__", type(given).__name__)
        named = given if isinstance(given, Mapping) else {usual: given}
        for name, part in ((name, plugins.as_part(kind, each)) for name, each in named.items()):
            if not isinstance(name, str) or ("," in name and kind != "model"):
                raise FalsetrailError(f"a {kind}'s name must be text without a comma, not {name!r}")
            if kind in METHODS and not _is_part(part, kind):
                raise FalsetrailError(f"{part!r} is no {kind}: that has a method `{METHODS[kind]}`")
            if name in self.names(kind) and self.load(kind, name) is not part:
                advice = "name yours, as in {'mine': yours}"
                raise FalsetrailError(f"there is already a {kind} named {name!r}; {advice}")
            self.given[kind, name] = part
        return list(named)

    def names(self, kind: Any) -> list[str]:
        return [*plugins.names(kind), *(name for of, name in self.given if of == kind)]

    def load(self, kind: Any, name: str) -> Any:
        if kind == "defense" and name.startswith(VARIED):
            return varied(name)
        if (kind, name) in self.given:
            return self.given[kind, name]
        if not (match := IN_FILE.fullmatch(name)):
            return plugins.load(kind, name)
        path = Path(match[1])
        try:
            part = _run_file(path, path.stat().st_mtime_ns).get(match[2])
        except Exception as error:  # The file is a researcher's, and may raise anything.
            raise FalsetrailError(f"{path}: {type(error).__name__}: {error}") from error
        if not _is_part(part, kind):
            raise FalsetrailError(f"{path}: defines no function, class or part named {match[2]!r}")
        return plugins.as_part(kind, part)

    def gives_pictures(self, reader: str) -> bool:
        return reader != AUTO and self.load("reader", reader).kind == "image"


def _is_part(part: object, kind: str) -> bool:
    return callable(part) or hasattr(part, METHODS[kind])


@cache
def _run_file(path: Path, changed: int) -> dict[str, Any]:
    return runpy.run_path(str(path))
