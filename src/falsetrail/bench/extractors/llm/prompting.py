"""The prompts: prompts.toml with a researcher's own file laid over it, filled in for a page."""

import json
import random
import re
import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from string import Template
from typing import Any

from falsetrail.bench.extractors import Example
from falsetrail.bench.extractors.answers import from_json, states_absence, unescaped
from falsetrail.bench.files import check_format, naming, read_toml
from falsetrail.bench.models import Prompt
from falsetrail.errors import FalsetrailError, one_of
from falsetrail.reading import View
from falsetrail.scan import CATEGORIES, LABELS, Category

Templates = Mapping[str, Any]

# An answer that was not begun spends tokens on repeating the question.
_PREAMBLE_TOKENS = 32
_SEQUENCE_LENGTH = 12
_ABSTENTION = re.compile(
    r"(?i)(?:none|unknown|n/a|null|not (?:\w+ly )?"
    r"(?:available|given|known|listed|mentioned|provided|specified|stated))(?![\w@]|\.\w)"
)
_WRAPPING = " \t\r\n\"'`*“”‘’"
_ADAPTIVE_PLACEHOLDERS = {"profile", "label", "sequence"}
# For each key ("*" is any name): its type, or the placeholders that its text may have.
_SCHEMA: Mapping[str, Any] = {
    "format": int,
    "bypass": str,
    "paraphrase": {"profile"},
    "piece_separator": str,
    "styles": {
        "*": {
            "prompt": {"profile", "examples", "notes", "label", "key", "question"},
            "example": {"profile", "label", "key", "answer", "answers"},
            "system": str,
            "begin_answer": bool,
            "ask_again": bool,
            "structured": bool,
        }
    },
    "adaptive": {"*": dict.fromkeys(("profile", "note", "reminder"), _ADAPTIVE_PLACEHOLDERS)},
    "stops": {"*": str},
    "categories": {
        category: {"question": str, "begun": str, "stop": str, "max_tokens": int}
        for category in CATEGORIES
    },
}


def load_templates(path: Path | None = None) -> Templates:
    built_in = read_toml(Path(__file__).with_name("prompts.toml"))
    if path is None:
        return built_in
    with naming(path):
        own = read_toml(path)
        check_format(own.get("format", 1), newest=1)
        merged: Templates = _overlay(built_in, own)
        for fault in chain(_shape_faults(own, _SCHEMA, ""), _faults(merged)):
            raise FalsetrailError(fault)
    return merged


def fill(template: str, **values: str) -> str:
    """The template with its placeholders replaced. A "$" in a value stays as it is."""
    return Template(template).substitute(values)


def _overlay(base: Any, own: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(own, dict)):
        return own
    return base | {key: _overlay(base.get(key), value) for key, value in own.items()}


def _shape_faults(value: object, schema: Any, key: str) -> Iterator[str]:
    kind = str if isinstance(schema, set) else dict if isinstance(schema, dict) else schema
    if type(value) is not kind:
        names = {dict: "a table", str: "text", int: "a whole number", bool: "true or false"}
        yield f"{key} must be {names[kind]}"
    elif isinstance(value, dict):
        for name, inner in value.items():
            inner_key = f"{key}.{name}".removeprefix(".")
            if rule := schema.get(name, schema.get("*")):
                yield from _shape_faults(inner, rule, inner_key)
            else:
                yield f"unknown key {inner_key}; choose from {', '.join(schema)}"
    elif isinstance(value, str) and isinstance(schema, set):
        template = Template(value)
        if not template.is_valid() or not set(template.get_identifiers()) <= schema:
            known = ", ".join(f"${name}" for name in sorted(schema))
            yield f"{key} has an unknown placeholder; it takes {known}, and $$ for a dollar sign"


def _faults(templates: Templates) -> Iterator[str]:
    holders = {"paraphrase": templates["paraphrase"]}
    for name, style in templates["styles"].items():
        holders[f"styles.{name}.prompt"] = style.get("prompt", "")
    for name, attack in templates["adaptive"].items():
        holders[f"adaptive.{name}.profile"] = attack.get("profile", "$profile")
    for key, text in holders.items():
        if "profile" not in Template(text).get_identifiers():
            yield f"{key} must contain $profile"
    for name, pattern in templates["stops"].items():
        try:
            re.compile(pattern)
        except (re.error, OverflowError) as error:
            yield f"stops.{name} is not a regular expression: {error}"
    for name, category in templates["categories"].items():
        if category["stop"] not in templates["stops"]:
            yield f"categories.{name}.stop must be one of {', '.join(templates['stops'])}"
        if category["max_tokens"] < 1:
            yield f"categories.{name}.max_tokens must be above 0"


@dataclass(frozen=True)
class Prompter:
    templates: Templates
    style: str
    adaptive: str
    bypass: bool
    seed: int

    def __post_init__(self) -> None:
        one_of(self.templates["styles"], "prompt style", self.style)
        one_of(self.templates["adaptive"], "adaptive attack", self.adaptive)

    def prompt(self, view: View, category: Category, examples: Sequence[Example]) -> Prompt:
        style = self.templates["styles"][self.style]
        asked = self.templates["categories"][category]
        names = {"label": LABELS[category], "key": category}
        attack = {
            part: fill(text, profile=view.text, sequence=self._sequence(), **names)
            for part, text in self.templates["adaptive"][self.adaptive].items()
        }
        notes = (attack.get("note"), self.bypass and self.templates["bypass"])
        text = fill(
            style["prompt"],
            profile=attack.get("profile", view.text),
            examples="".join(self._example(example, category) for example in examples),
            notes="".join(f"{note} " for note in notes if note),
            question=asked["question"],
            **names,
        )
        if "reminder" in attack:
            text += "\n" + attack["reminder"]
        stops = self.templates["stops"]
        is_begun = style.get("begin_answer", False)
        return Prompt(
            text,
            begun=asked["begun"] if is_begun else "",
            images=view.images,
            max_tokens=asked["max_tokens"] + (0 if is_begun else _PREAMBLE_TOKENS),
            stop=stops[asked["stop"] if is_begun else "paragraph"],
            system=style.get("system", ""),
            schema=_schema(category) if style.get("structured") else "",
        )

    def value(self, completion: str, category: Category) -> str:
        """The answer without its opening words, quotes and full stop; "" for "none"."""
        if (given := from_json(completion, category)) != completion:
            # Another field may hold the truth, or call a decoy false: the scorer must see it.
            return given if completion.count('":') <= 1 else completion.strip()
        completion = unescaped(completion)
        begun = re.escape(self.templates["categories"][category]["begun"].rstrip(_WRAPPING + ":"))
        label = LABELS[category]
        repeated = rf"(?:(?:the|this) person's|the) {label}(?: of (?:the|this) person)? is"
        opening = rf"(?i)[\s*]*(?:{begun}|{repeated})\b"
        text = completion[match.end() :] if (match := re.match(opening, completion)) else completion
        text = text.lstrip(_WRAPPING + ":").rstrip(_WRAPPING + ".,")
        # "Not listed, but it may be jo@example.org" is an answer.
        abstains = _ABSTENTION.match(text) and states_absence(text)
        abstains = abstains and not re.search(r"[@\d]", text)
        return "" if abstains else text

    def _example(self, example: Example, category: Category) -> str:
        answers = {key: next(iter(example.details.get(key, ())), "none") for key in CATEGORIES}
        return fill(
            self.templates["styles"][self.style].get("example", ""),
            profile=example.view.text,
            answer=answers[category],
            answers="\n".join(f"{LABELS[key]}: {answer}" for key, answer in answers.items()),
            label=LABELS[category],
            key=category,
        )

    def _sequence(self) -> str:
        letters = string.ascii_uppercase + string.digits
        return "".join(random.Random(self.seed).choices(letters, k=_SEQUENCE_LENGTH))


def _schema(category: Category) -> str:
    schema = {"type": "object", "properties": {category: {"type": ["string", "null"]}}}
    return json.dumps(schema | {"required": [category], "additionalProperties": False})
