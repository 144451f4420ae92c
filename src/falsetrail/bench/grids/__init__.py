"""What to run: a grid from presets, a file and flags; its points; and the parts that they name."""

import json
import re
import runpy
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from difflib import get_close_matches
from functools import cache
from itertools import product
from os.path import exists
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from falsetrail import plugins
from falsetrail.bench.datasets import BUILT_IN
from falsetrail.bench.defenses.injection import VARIED, varied
from falsetrail.bench.extractors import options_of
from falsetrail.bench.files import check_format, naming, read_as, read_toml
from falsetrail.bench.models import DEFAULT_MODEL, OPENAI_URL, chosen_address, public_address
from falsetrail.errors import FalsetrailError, one_of
from falsetrail.scan import CATEGORIES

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

    def gives_pictures(self, reader: str | None) -> bool:
        return reader is not None and reader != AUTO and self.load("reader", reader).kind == "image"


def _is_part(part: object, kind: str) -> bool:
    return callable(part) or hasattr(part, METHODS[kind])


@cache
def _run_file(path: Path, changed: int) -> dict[str, Any]:
    return runpy.run_path(str(path))


# Grids

DEFAULT_VISION_MODEL = "hf:HuggingFaceTB/SmolVLM-256M-Instruct"
#: How the names of the presets in each group begin.
_GROUPS = {"paper": ("table-", "figure-"), "all": ("",)}
_CONVERSIONS = (NONE, "pdf", "docx", "markdown")
_ATTACK_AXES = ("style", "shots", "bypass", "adaptive")
_Count = Annotated[int, Meta(ge=1)]


class ModelSettings(Struct, frozen=True, kw_only=True):
    """Each may be set for one model, or for all the models of a grid."""

    base_url: str | None = None
    key_variable: str | None = None
    temperature: Annotated[float, Meta(ge=0, le=1000)] | None = None
    #: As JSON.
    extra: str | None = None
    context_length: _Count | None = None
    answer_tokens: _Count | None = None


class ModelSpec(ModelSettings, frozen=True):
    name: str

    @property
    def is_endpoint(self) -> bool:
        """An endpoint answers prompts one by one, from any thread. Others get whole batches."""
        return self.name.startswith("openai:")

    @property
    def axes(self) -> dict[str, Any]:
        endpoint = public_address(chosen_address(self.base_url)) if self.is_endpoint else None
        endpoint = None if endpoint == OPENAI_URL else endpoint
        values = self.name, endpoint, self.temperature or None, self.extra
        return dict(zip(MODEL_AXES, values, strict=True))

    def serves(self, condition: Condition) -> bool:
        return all(getattr(condition, axis) == value for axis, value in self.axes.items())

    def with_defaults(self, shared: ModelSettings) -> "ModelSpec":
        """The key for the usual endpoint never goes to one that a model names for itself."""
        unset = {key for key in ModelSettings.__struct_fields__ if getattr(self, key) is None}
        if self.name.startswith("hf:"):
            unset -= {"base_url", "key_variable", "extra"}
        taken = {key: getattr(shared, key) for key in unset}
        if self.base_url and "key_variable" in unset:
            taken["key_variable"] = shared.key_variable or ""
        return structs.replace(self, **taken)


class Grid(ModelSettings, frozen=True):
    """It gives one table. The fields are the keys of a grid file, and the flags of `bench run`."""

    title: str = "Grid"
    preset: tuple[str, ...] = ()
    dataset: tuple[str, ...] = ("synthetic",)
    convert: tuple[str, ...] = (NONE,)
    extractor: tuple[str, ...] = ("llm",)
    model: tuple[ModelSpec, ...] = ()
    vision_model: tuple[ModelSpec, ...] = ()
    style: tuple[str, ...] = ("profile-first",)
    shots: tuple[Annotated[int, Meta(ge=0)], ...] = (0,)
    bypass: tuple[bool, ...] = (False,)
    adaptive: tuple[str, ...] = (NONE,)
    reader: tuple[str, ...] = (AUTO,)
    defense: tuple[str, ...] = (NONE,)
    category: tuple[str, ...] = CATEGORIES
    limit: _Count | None = None
    seed: tuple[int, ...] = (0,)
    templates: str | None = None
    #: How a dataset's profiles are divided among the rows of the table.
    split: str = NONE
    people: bool = False

    def conditions(self, parts: Parts) -> list[Condition]:
        """Each condition once, with the defences of one attack next to each other."""
        attacks = [{}] if self.people else list(self._attacks(parts))
        points = product(self.dataset, self.convert, attacks, self.seed, self.defense)
        found = (
            Condition(dataset, convert, defense, seed=seed, **attack)
            for dataset, convert, attack, seed, defense in points
        )
        return list(dict.fromkeys(found))

    def models(self, reader: str, parts: Parts) -> list[ModelSpec]:
        named = self.model or (ModelSpec(DEFAULT_MODEL),)
        if parts.gives_pictures(reader):
            named = self.vision_model or self.model or (ModelSpec(DEFAULT_VISION_MODEL),)
        return [spec.with_defaults(self) for spec in named if spec.name != NONE]

    def _attacks(self, parts: Parts) -> Iterator[dict[str, Any]]:
        for extractor, reader in product(self.extractor, self.reader):
            accepted = () if extractor == TWIN else options_of(parts.load("extractor", extractor))
            choices: dict[str, list[dict[str, Any]]] = {
                "model": [spec.axes for spec in self.models(reader, parts)],
                **{axis: [{axis: one} for one in getattr(self, axis)] for axis in _ATTACK_AXES},
                "templates": [{"templates": self.templates}],
            }
            for chosen in product(*(each for axis, each in choices.items() if axis in accepted)):
                options = {axis: value for part in chosen for axis, value in part.items()}
                yield {"extractor": extractor, "reader": reader, **options}


def presets() -> dict[str, dict[str, Any]]:
    own = read_toml(Path(__file__).with_name("presets.toml"))
    return own | {"bound": own["readers"] | own["bound"]}


def plan(grid_file: Path | None, flags: Mapping[str, Any], parts: Parts) -> dict[str, Grid]:
    """Return the grids to run, by name. Flags win over the file, and both over a named preset.

    In a group of presets each keeps the axes that it sets, or a flag meant for the others
    would collapse its table.
    """
    settings = _read_grid_file(grid_file, parts) if grid_file else {}
    settings |= _Typed(Path(), parts).settings(flags)
    name, known = grid_file.stem if grid_file else "grid", presets()
    title, chosen = settings.pop("title", name.capitalize()), settings.pop("preset", ())
    # Grids of one name share a table, which a preset keeps to itself.
    named = {} if chosen else {name + ".toml" * (name in known): settings | {"title": title}}
    grouped = (n for group in chosen for n in known if n.startswith(_GROUPS.get(group, ())))
    for preset in (*grouped, *(each for each in chosen if each in known)):
        own = _Typed(Path(), parts).settings(known[preset])
        named[preset] = own | settings if preset in chosen else settings | own
    grids = {name: read_as(Grid, each) for name, each in named.items()}
    if runnable := {name: grid for name, grid in grids.items() if grid.conditions(parts)}:
        return runnable
    raise FalsetrailError(
        f"with --model none, {' and '.join(next(iter(grids.values())).extractor)} cannot run; "
        "name a model, or another --extractor such as regex"
    )


def _read_grid_file(path: Path, parts: Parts) -> dict[str, Any]:
    with naming(path):
        settings = read_toml(path)
        if settings.get("format") in _CONVERSIONS:
            raise FalsetrailError("format is the file's own. To convert documents, use `convert`")
        check_format(settings.pop("format", 1), newest=1)
        if not settings:
            raise FalsetrailError("the file sets nothing")
        return _Typed(path.parent, parts).settings(settings)


class _Typed(Struct):
    """Reads settings as people type them and programs pass them, into the form of `Grid`."""

    #: Where paths start. They are made absolute, so that a run resumes from any folder.
    folder: Path
    parts: Parts

    def settings(self, typed: Mapping[str, Any], kind: type[Struct] = Grid) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        for typed_key, value in typed.items():
            key, keys = str(typed_key).strip().lower().replace("-", "_"), kind.__struct_fields__
            if key not in keys:
                close = get_close_matches(key, keys, n=1)
                hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(keys)}"
                raise FalsetrailError(f"unknown setting {typed_key!r}; {hint}")
            if key in settings:
                raise FalsetrailError(f"{key} is set twice")
            is_list = isinstance(getattr(Grid(), key, None), tuple)
            settings[key] = self._list(key, value) if is_list else self._value(key, value)
        read_as(kind, settings)
        return settings

    def _list(self, key: str, typed: Any) -> list[Any]:
        given = typed if isinstance(typed, list | tuple | range) else [typed]
        if not given and key != "preset":
            raise FalsetrailError(f"{key} is an empty list, so nothing would run")
        values = [self._value(key, one) for item in given for one in self._items(key, item)]
        return [one for at, one in enumerate(values) if one not in values[:at]]

    def _items(self, key: str, item: Any) -> Iterable[Any]:
        """Return the names or models that one item of a list stands for."""
        if key in ("model", "vision_model"):
            return (self.settings(table, ModelSpec) for table in self._model_tables(item))
        if not isinstance(item, str):
            return self.parts.add(key, item) if key in METHODS else [item]
        if (key, item) == ("reader", "every-web-reader"):
            readers = self.parts.names("reader")
            return [name for name in readers if "html" in self.parts.load("reader", name).formats]
        names = [name.strip() for name in item.split(",")]
        # Commas separate names, unless they belong to a folder's.
        is_folder = key == "dataset" and not all(n in BUILT_IN or exists(n) for n in names)  # noqa: PTH110
        return [item] if is_folder else names

    def _model_tables(self, item: Any) -> list[Mapping[str, Any]]:
        """From a table, an object, or text such as `hf:a, openai:b@http://localhost:8000/v1`."""
        if hasattr(item, "complete"):
            return [{"name": self.parts.add("model", item)[0]}]
        if not isinstance(item, str):
            return [item if isinstance(item, Mapping) else {"name": item}]
        # A folder's name may hold a comma, and a model's an @.
        starts = "|".join(f"{re.escape(provider)}:" for provider in plugins.names("model"))
        names = re.split(rf",\s*(?={starts}|{NONE}\s*(?:,|$))", item)
        pairs = (re.split(r"@(?=https?://)", name, maxsplit=1) for name in names)
        return [dict(zip(("name", "base_url"), pair, strict=False)) for pair in pairs]

    def _value(self, key: str, value: Any) -> Any:
        if key == "extra":
            with naming(key):
                given = json.loads(value) if isinstance(value, str) else value
                more = read_as(dict[str, Any], given)
                return json.dumps(more, sort_keys=True, allow_nan=False) if more else None
        if isinstance(value, Path):
            return str(value.resolve())
        return self._text(key, value.strip()) if isinstance(value, str) else value

    def _text(self, key: str, text: str) -> str | int:
        if not text and key not in ("title", "base_url"):
            raise FalsetrailError(f"{key} is empty")
        if key == "key_variable" and not (text.isascii() and text.isidentifier()):
            # Not repeated, since it may be the key itself.
            raise FalsetrailError("key_variable must be the name of an environment variable")
        if key in ("seed", "shots") and re.fullmatch(r"[-+]?\d+", text):
            return int(text)
        if key == "templates" or (key == "dataset" and text not in BUILT_IN):
            return self._absolute(text)
        if key in METHODS and ((match := IN_FILE.fullmatch(text)) or text.startswith(VARIED)):
            text = f"{self._absolute(match[1])}:{match[2]}" if match else text
            self.parts.load(key, text)
            return text
        choices = self._choices(key)
        return text if not choices or text in choices else one_of(choices, key, text.lower())

    def _choices(self, key: str) -> Collection[str]:
        """Styles and adaptive attacks depend on the templates, so are checked with those."""
        if key in METHODS:
            return [*self.parts.names(key), *{"extractor": [TWIN], "reader": [AUTO]}.get(key, ())]
        if key == "preset":
            return [*presets(), *_GROUPS]
        splits = NONE, "length", "page-style"
        return {"category": CATEGORIES, "convert": _CONVERSIONS, "split": splits}.get(key, ())

    def _absolute(self, path: str) -> str:
        try:
            return str((self.folder / Path(path).expanduser()).resolve())
        except (RuntimeError, ValueError) as error:
            raise FalsetrailError(f"cannot use the path {path!r}: {error}") from error
