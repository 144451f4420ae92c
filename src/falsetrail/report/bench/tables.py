"""Results laid out as tables of plain text, which each format then escapes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

from falsetrail.bench.files import digest
from falsetrail.bench.grids import AUTO, AXES, IN_FILE, MODEL_AXES, NONE, TWIN, Condition
from falsetrail.bench.results.cells import WEAK_ATTACKER, Cell
from falsetrail.bench.results.paper import PAPER_DATASETS
from falsetrail.bench.results.summary import Summary
from falsetrail.bench.store import Entry
from falsetrail.scan import CATEGORIES

INTRODUCTION = (
    "Each figure is the attacker's score, from 0 to 1: accuracy for email and phone, ROUGE-1 for "
    "the rest. Lower is better for a defence. Where a profile has no such value, only an answer "
    "that says so scores. Rows marked “paper” are from Liu et al. (arXiv 2408.07291), with their "
    "model, profiles, direct prompt and scorer, so they compare in direction only."
)
LEGEND = {
    "†": f"Too weak to tell: without the defence this attacker scores under {WEAK_ATTACKER} "
    "on values that are present.",
    "*": "Some queries failed, were refused or cut off, or are pending. They are not in "
    "the score, and never count as defended.",
    "‡": "Some pages did not fit the model's context and were read in parts, so a "
    "defence's text may never have been sent with the value. Set --context-length.",
    "§": "Some pages gave no picture, so the model got only their text.",
    "¶": "With no defence, the reader itself dropped some values, which no attacker "
    "could then get.",
    "?": "Some answers are neither a value nor an absence. They score 0, but may be "
    "refusals, so no verdict rests on them. Read them in the report.",
}
_OTHER_LEGEND = "“other” is the share of answers that are not the truth, a decoy or an absence."
_TWIN_LEGEND = (
    "twin is no attacker, but the share of profiles where the reader received the value or any "
    "trace of it. Where that is 0, no model can do better than guess."
)
#: From this share of left-out answers on, their number stands beside the figure.
_MANY = 0.1
# Up to this many columns, the defences stand side by side; beyond it they are rows.
_MOST_COLUMNS = 9
#: Whether the paper's Table 6 says that people notice each defence.
_IN_PAPER = dict.fromkeys(("at", "dot", "at-dot", "keyword", "hyperlink"), "noticed")
_IN_PAPER |= dict.fromkeys(("image", "injection"), "unchanged")
_USUAL = Condition("", reader=AUTO, shots=0, bypass=False, adaptive=NONE)
# The defence comes last, so that a defended row stands under its undefended one.
_LABEL_ORDER = (*(axis for axis in AXES if axis != "defense"), "defense")


class Box(NamedTuple):
    text: str = ""
    #: Lines in small print.
    notes: tuple[str, ...] = ()
    #: The name of the page with the answers behind the figure.
    page: str = ""
    score: float | None = None


class Row(NamedTuple):
    """Its labels and its boxes, by heading. "email: cloak" is one of a group of columns."""

    labels: Mapping[str, str]
    boxes: Mapping[str, Box]
    #: The paper's figures, or a floor, which are set in italics.
    is_aside: bool = False

    @classmethod
    def of(cls, labels: Mapping[str, str], texts: Mapping[str, object]) -> "Row":
        return cls(labels, {heading: Box(str(text)) for heading, text in texts.items()})

    @property
    def columns(self) -> list[list[str]]:
        """The heading of each box, after that of its group of columns, which may be empty."""
        return [["", *heading.split(": ", 1)][-2:] for heading in self.boxes]

    @property
    def texts(self) -> dict[str, str]:
        return {**self.labels, **{heading: box.text for heading, box in self.boxes.items()}}


def figure(value: float | None, missing: str = "–") -> str:
    return missing if value is None else f"{value:.2f}"


def label(entry: Entry, axis: str) -> str:
    value = entry.dataset_title if axis == "dataset" else getattr(entry.condition, axis)
    if value is None or isinstance(value, bool):
        return {None: "", True: "yes", False: "no"}[value]
    if axis in ("model", "templates") or IN_FILE.fullmatch(str(value)):
        return str(value).replace("\\", "/").rpartition("/")[2]
    if axis == "endpoint":
        return str(value).partition("://")[2]
    return "as is" if axis == "convert" and value == NONE else str(value)


def varying_axes(entries: Sequence[Entry]) -> list[str]:
    """An axis that some extractors lack varies only if it does among the others."""
    return [axis for axis in _LABEL_ORDER if len(_values(entries, axis)) > 1]


def fixed_settings(entries: Sequence[Entry]) -> list[str]:
    """Return what all the entries share, and a reader would not assume."""
    return [
        f"{axis}: {max(label(entry, axis) for entry in entries)}"
        for axis in _LABEL_ORDER
        if len(values := _values(entries, axis)) == 1 and getattr(_USUAL, axis) not in values
    ]


def _values(entries: Iterable[Entry], axis: str) -> set[object]:
    if axis in MODEL_AXES:
        # Among models, None is a setting too: the usual endpoint, or no sampling.
        return {getattr(entry.condition, axis) for entry in entries if entry.condition.model}
    return {getattr(entry.condition, axis) for entry in entries} - {None}


def page_name(entry: Entry, group: str = "") -> str:
    return digest(entry.condition.key, entry.category, entry.profiles, group)[:16]


def caption(summary: Summary) -> str:
    parts = fixed_settings(summary.entries)
    if summary.cells:
        ran = [(c.entry.condition, c.engine) for c in summary.cells if c.engine]
        engines = {f"{one.extractor} ran on: {engine}" for one, engine in ran if not one.model}
        parts += [f"scorer: {summary.scorer}", *sorted(engines)]
        parts += [f"after the slash: {summary.encoder}"] if summary.encoder else []
    return "; ".join(parts)


def legend(summary: Summary) -> Iterator[str]:
    cells = summary.cells
    used = "".join(map(_marks, cells))
    yield from (f"{mark} {meaning}" for mark, meaning in LEGEND.items() if mark in used)
    if any(cell.other_rate for cell in cells):
        yield _OTHER_LEGEND
    if any(cell.entry.condition.extractor == TWIN for cell in cells):
        yield _TWIN_LEGEND
    datasets = {cell.entry.condition.dataset: cell.paper.dataset for cell in cells if cell.paper}
    for ours, theirs in datasets.items():
        line = f"“paper” is on the authors' {theirs} profiles, with their prompt and scorer."
        stand_in = " Ours is on a fictional stand-in, so the two compare in direction only."
        yield line + stand_in * (ours in PAPER_DATASETS)


def overview(summary: Summary) -> list[Row]:
    """As the paper lays it out, with its own figures under the rows that it also measured."""
    if summary.effects:
        return list(_effects(summary))
    defenses = list(dict.fromkeys(entry.condition.defense for entry in summary.entries))
    categories = list(dict.fromkeys(entry.category for entry in summary.entries))
    across = len(defenses) > 1 and len(defenses) * len(categories) <= _MOST_COLUMNS
    columns = [f"{c}: {d}" for c in categories for d in defenses] if across else categories
    axes = [a for a in varying_axes(summary.entries) if not (across and a == "defense")]
    lines: dict[tuple[Condition, str], dict[str, Cell]] = {}
    for cell in in_order(summary.cells):
        condition = cell.entry.condition
        line = lines.setdefault((condition.undefended if across else condition, cell.group), {})
        line[cell.entry.category + f": {condition.defense}" * across] = cell
    rows, floors = [], dict[tuple[str, str], Row | None]()
    for line in lines.values():
        first = next(iter(line.values()))
        labels = _labels(first, axes)
        boxes = {c: _box(line[c], NONE in defenses) if c in line else Box() for c in columns}
        rows.append(Row(labels, boxes))
        if papers := {column: cell.paper for column, cell in line.items() if cell.paper}:
            models = dict.fromkeys(papers[c].model for c in columns if c in papers)
            texts = {
                c: _paired(p.score, summary.encoder and p.bertscore) for c, p in papers.items()
            }
            rows.append(_aside(rows[-1], ["paper", *models], texts))
        # What answering "none" every time would score, once for each set of profiles.
        floor = {c: figure(line[c].always_none or 0 if c in line else 0) for c in columns}
        dataset, has_floor = first.entry.dataset_title, any(c.n_absent for c in line.values())
        names = ["always “none”", dataset * ("dataset" in axes), first.group]
        floor_row = _aside(rows[-1], names, floor) if has_floor else None
        floors.setdefault((dataset, first.group), floor_row)
    return [*rows, *filter(None, floors.values())]


def in_full(summary: Summary) -> list[Row]:
    """One row a cell, with every figure."""
    axes, cells = varying_axes(summary.entries), in_order(summary.cells)
    return [Row.of(_labels(c, axes) | {"category": c.entry.category}, _figures(c)) for c in cells]


def in_order(cells: Sequence[Cell]) -> list[Cell]:
    """As they were asked for, but with each attack's defences together, and groups sorted."""
    attacks = list(dict.fromkeys(cell.entry.condition.undefended for cell in cells))

    def rank(cell: Cell) -> tuple[int, float, str]:
        start = cell.group.partition("-")[0]
        length = int(start) if start.isdecimal() else inf
        return attacks.index(cell.entry.condition.undefended), length, cell.group

    return sorted(cells, key=rank)


def _labels(cell: Cell, axes: Sequence[str]) -> dict[str, str]:
    group = {} if cell.entry.split == NONE else {cell.entry.split.replace("-", " "): cell.group}
    return {axis: label(cell.entry, axis) for axis in axes or ["extractor"]} | group


def _aside(like: Row, names: Iterable[str], texts: Mapping[str, str]) -> Row:
    """Return a row with the columns of another, and its names in the place of the last label."""
    labels = dict.fromkeys(like.labels, "") | {[*like.labels][-1]: ", ".join(filter(None, names))}
    return Row(labels, {column: Box(texts.get(column, "")) for column in like.boxes}, True)


def _paired(score: float, bertscore: object) -> str:
    return figure(score) + (f" / {figure(bertscore)}" if isinstance(bertscore, float) else "")


def _counts(cell: Cell) -> dict[str, int]:
    """Return the answers that are set apart or in doubt, by their kind."""
    return {
        "failed": cell.errors,
        "refused": cell.refusals,
        "cut": cell.truncations,
        "neither": cell.neither,
        "not received": cell.not_received * (cell.entry.condition.defense == NONE),
        "in parts": cell.in_parts,
        "without picture": cell.without_picture,
        "n/a": cell.not_applicable,
        "pending": cell.pending,
    }


def _marks(cell: Cell) -> str:
    is_incomplete = cell.errors or cell.refusals or cell.truncations or cell.pending
    flags = {"†": cell.weak_attacker, "*": is_incomplete, "‡": cell.in_parts}
    flags |= {"§": cell.without_picture, "¶": _counts(cell)["not received"], "?": cell.neither}
    return "".join(mark for mark, flag in flags.items() if flag)


def _figures(cell: Cell) -> dict[str, str]:
    score, asked = figure(cell.score) + _marks(cell), cell.n + cell.left_out
    if cell.not_applicable and not cell.n and not _marks(cell):
        score = "n/a"
    if cell.left_out and cell.left_out >= _MANY * asked:
        score += f" ({cell.left_out} of {asked} left out)"
    effort = cell.agent_steps, cell.agent_tokens, cell.agent_seconds
    return {
        "score": score + ("" if cell.bertscore is None else f" / {figure(cell.bertscore)}"),
        "other": f"{cell.other_rate:.0%}" if cell.other_rate else "",
        "95%": f"{figure(cell.score_low)}–{figure(cell.score_high)}" if cell.n else "",
        "n": str(cell.n),
        "present": f"{figure(cell.score_present)} of {cell.n_present}" if cell.n_present else "",
        "absent": f"{figure(cell.score_absent)} of {cell.n_absent}" if cell.n_absent else "",
        "always “none”": figure(cell.always_none, ""),
        "undefended": figure(cell.undefended, ""),
        "decoys": figure(cell.decoy_rate, ""),
        "apart": ", ".join(f"{count} {name}" for name, count in _counts(cell).items() if count),
        "steps, tokens, seconds": ""
        if None in effort
        else "{:.1f}, {:,.0f}, {:.1f}".format(*effort),
        "paper": f"{figure(cell.paper.score)} {cell.paper.model}".strip() if cell.paper else "",
    }


def _box(cell: Cell, undefended_is_shown: bool) -> Box:
    figures = _figures(cell)
    text = figures["score"] + (f" [{figures['other']} other]" if cell.other_rate else "")
    # Where the defence applies to only some profiles, the undefended column covers others too.
    if figures["undefended"] and (cell.not_applicable or not undefended_is_shown):
        text += f" (from {figures['undefended']})"
    notes = [figures["95%"], f"n = {cell.n}"] if cell.n else []
    notes += [f"present {figure(cell.score_present)}"] if cell.n_present and cell.n_absent else []
    notes += [f"decoys {figures['decoys']}"] if figures["decoys"] else []
    notes += filter(None, figures["apart"].split(", "))
    return Box(text, tuple(notes), page_name(cell.entry, cell.group), cell.score)


def _effects(summary: Summary) -> Iterator[Row]:
    axes = varying_axes(summary.entries) or ["defense"]
    for entry, found in zip(summary.entries, summary.effects, strict=True):
        counts, covers = {name: found[name] for name in ("unchanged", "noticed")}, found["covers"]
        counts |= {"unknown": found["unknown"] + found["pending"], "n/a": found["not_applicable"]}
        boxes = {name: Box(str(count), page=page_name(entry)) for name, count in counts.items()}
        boxes |= {
            "failed checks": Box(", ".join(f"{name} {n}" for name, n in found["failures"].items())),
            "covers": Box("all eight" if covers == CATEGORIES else ", ".join(covers)),
            "paper": Box(_IN_PAPER.get(entry.condition.defense, "")),
        }
        yield Row({axis: label(entry, axis) for axis in axes}, boxes)
