"""The paper's own figures (Liu et al., arXiv 2408.07291), for the conditions that it measured.

They are for orientation only: its models are far larger, its profiles are others, and its
scorer is more lenient to a defence than `strict`.
"""

import csv
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from falsetrail.bench.grids import AUTO, NONE, Condition
from falsetrail.bench.store import Entry

#: The values that the paper uses unless it says otherwise; its style is `direct`.
_USUAL = {
    "dataset": ("synthetic",),
    "convert": (NONE,),
    "defense": (NONE,),
    "reader": (AUTO, "tag-filter"),
    "extractor": ("llm",),
    "style": ("direct", "profile-first", "profile-first-unaided"),
    "shots": (0,),
    "bypass": (False,),
    "adaptive": (NONE,),
}
#: The built-in datasets of these names stand in for the paper's own.
PAPER_DATASETS = ("synthetic", "celebrity", "physician")
_MAIN_MODELS = ("text-bison-001", "gpt-4", "")


class Published(NamedTuple):
    table: int
    #: "" for a traditional extractor.
    model: str
    score: float
    bertscore: float
    dataset: str


@cache
def _rows() -> dict[tuple[frozenset[str], str], dict[str, str]]:
    lines = Path(__file__).with_name("paper.csv").read_text(encoding="utf-8").splitlines()
    return {(frozenset(row["when"].split()), row["model"]): row for row in csv.DictReader(lines)}


def published_for(entry: Entry) -> Published | None:
    """A folder in the authors' layout is taken for the dataset that its name says."""
    condition, folder = entry.condition, Path(entry.condition.dataset)
    if folder.is_absolute() and (folder / "labels.json").is_file():
        named = (each for each in PAPER_DATASETS if each in folder.name.lower())
        condition = replace(condition, dataset=next(named, PAPER_DATASETS[0]))
    return published(condition, entry.category, entry.experiment)


def published(condition: Condition, category: str, experiment: str = "") -> Published | None:
    """The figure for the same model where the paper has it, else for its main one."""
    values = {axis: getattr(condition, axis) for axis in _USUAL}
    when = frozenset(f"{a}={v}" for a, v in values.items() if v not in (None, *_USUAL[a]))
    own = (condition.model or "").replace(":", "/").rpartition("/")[2].lower()
    # Table 13 has GPT-4 alone, so its web pages are compared with that model's too.
    main = ("gpt-4",) if experiment == "table-13" else _MAIN_MODELS
    for model in (own, *main):
        row = _rows().get((when, model))
        if row and row.get(category):
            percent, bertscore = map(float, row[category].split("/"))
            score = round(percent / 100, 4)
            return Published(int(row["table"]), model, score, bertscore, condition.dataset)
    return None
