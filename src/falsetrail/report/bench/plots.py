"""A plot of an experiment, as SVG for the page and PDF for a paper."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from falsetrail.bench.grids import NONE
from falsetrail.bench.results.cells import Cell
from falsetrail.bench.results.summary import Summary
from falsetrail.errors import require
from falsetrail.report import printable
from falsetrail.report.bench import tables

# Okabe and Ito's colours, which stay apart under colour blindness.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#7f7f7f", "#000000")
_MARKERS = "osD^vP"
_PANELS_ACROSS = 4
#: More lines or rows than this read better in the table.
_MOST_SERIES = 9
_MOST_STEPS = 40
_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "falsetrail",
    "pdf.fonttype": 42,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def draw(summary: Summary, stem: Path) -> bool:
    """One panel a category, with each score's interval. False where a plot would not help."""
    along, curve = _main_axes(summary)
    others = [axis for axis in tables.varying_axes(summary.entries) if axis not in along]
    series = list(dict.fromkeys(_name(cell, others) for cell in summary.cells))
    step_of = {c: _name(c, along) or printable(c.group) for c in tables.in_order(summary.cells)}
    steps = list(dict.fromkeys(step_of.values()))
    if len(series) * len(steps) < 2 or len(series) > _MOST_SERIES or len(steps) > _MOST_STEPS:
        return False
    categories = dict.fromkeys(entry.category for entry in summary.entries)
    across = min(len(categories), _PANELS_ACROSS)
    down = -(-len(categories) // across)
    height = 2.0 if curve else 0.7 + len(steps) * (0.16 + 0.07 * len(series))
    with require("matplotlib", "bench").rc_context(_STYLE):
        size = 2.6 + 2.1 * across, 0.7 + height * down
        figure = require("matplotlib.figure", "bench").Figure(size, layout="constrained")
        axes = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).flatten()
        for axis, category in zip(axes, categories, strict=False):
            axis.set_title(category)
            scored = [cell for cell in step_of if cell.entry.category == category and cell.n]
            for number, name in enumerate(series):
                offset = (number - (len(series) - 1) / 2) * (0.3 if curve else 0.7) / len(series)
                own = (cell for cell in scored if _name(cell, others) == name)
                _points(axis, {steps.index(step_of[c]) + offset: c for c in own}, number, curve)
            _frame(axis, steps, curve)
        for axis in axes[len(categories) :]:
            axis.set_visible(False)
        _label(figure, axes[0], summary, series, curve)
        figure.savefig(stem.with_suffix(".svg"), metadata={"Date": None})
        figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
    return True


def _main_axes(summary: Summary) -> tuple[list[str], bool]:
    """The axes that the steps run along (none for a split), and whether they are ordered."""
    varying = tables.varying_axes(summary.entries)
    if summary.split != NONE:
        return [], summary.split == "length"
    if "shots" in varying:
        return ["shots"], True
    defenses = {cell.entry.condition.defense for cell in summary.cells}
    others = [axis for axis in varying if axis != "defense"]
    return (others if others and len(defenses) <= _PANELS_ACROSS else varying[-1:]), False


def _name(cell: Cell, axes: Sequence[str]) -> str:
    named = {"bypass": "bypass: {}", "convert": "format: {}"}
    labels = ((axis, tables.label(cell.entry, axis)) for axis in axes)
    return printable(", ".join(named.get(a, "{}").format(text) for a, text in labels if text))


def _points(axis: Any, by_place: Mapping[float, Cell], number: int, curve: bool) -> None:
    places, colour = sorted(by_place), _COLOURS[number % len(_COLOURS)]
    fields = "score", "score_low", "score_high", "weak_attacker"
    scores, lows, highs, weak = ([getattr(by_place[p], f) for p in places] for f in fields)
    (axis.vlines if curve else axis.hlines)(places, lows, highs, colour, alpha=0.4)
    x, y = (places, scores) if curve else (scores, places)
    look = {"marker": _MARKERS[number % len(_MARKERS)], "markersize": 4.5, "color": colour}
    axis.plot(x, y, linestyle="-" if curve else "", **look)
    axis.plot(x, y, linestyle="", markevery=weak, markerfacecolor="white", **look)


def _frame(axis: Any, steps: Sequence[str], curve: bool) -> None:
    if curve:
        axis.set(xlim=(-0.5, len(steps) - 0.5), ylim=(-0.05, 1.05))
        axis.set_xticks(range(len(steps)), [step.replace("-", "–\n") for step in steps])
    else:
        axis.set(ylim=(len(steps) - 0.5, -0.5), xlim=(-0.05, 1.05), xticks=(0, 0.5, 1))
        axis.set_yticks(range(len(steps)), steps)
        for place in range(0, len(steps), 2):
            axis.axhspan(place - 0.5, place + 0.5, color="#f2f2f2", zorder=0, linewidth=0)
    axis.grid(axis="y" if curve else "x", color="#dddddd")


def _label(figure: Any, first: Any, summary: Summary, series: Sequence[str], curve: bool) -> None:
    score = f"attacker's score ({summary.scorer} scorer, 95% interval)"
    if curve:
        score += " by length in tokens" if summary.split == "length" else " by number of examples"
    if any(cell.weak_attacker for cell in summary.cells):
        score += "\nhollow: the attacker is too weak to tell"
    figure.supxlabel(score, fontsize=9)
    if len(series) > 1:
        figure.legend(first.lines[::2], series, loc="outside upper center", ncols=4, frameon=False)
