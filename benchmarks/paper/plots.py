"""The paper's Figures 2 to 4: one panel a category, with each score's interval."""

from pathlib import Path

import matplotlib as mpl
import rows
from estimates import like, mean, only
from matplotlib.figure import Figure

ATTACKER = "SmolLM2-360M"
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "falsetrail", "font.size": 8}


def by_examples() -> dict[str, rows.Scores]:
    groups = {str(shots): rows.scores(ATTACKER, f"shots={shots}") for shots in (1, 2, 4)}
    return {"0": like(rows.scores(ATTACKER), groups["1"]), **groups}


def _draw(groups: dict[str, rows.Scores], label: str, line: str, path: Path) -> None:
    figure = Figure((9, 4.2), layout="constrained")
    panels = figure.subplots(2, 4, sharex=True, sharey=True).flatten()
    for panel, category in zip(panels, rows.CATEGORIES, strict=True):
        found = [mean(only(scores, category)) for scores in groups.values()]
        values, lows, highs, _ = zip(*found, strict=True)
        panel.vlines(list(groups), lows, highs, "#0072b2", alpha=0.4)
        panel.plot(list(groups), values, f"o{line}", color="#0072b2", markersize=4)
        panel.set(title=category, ylim=(-0.05, 1.05))
        panel.tick_params("x", labelrotation=0 if line else 90)
        panel.spines[["top", "right"]].set_visible(False)
    figure.supxlabel(label)
    figure.supylabel(f"score of {ATTACKER}, with its 95% interval")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def draw_all(folder: Path) -> None:
    with mpl.rc_context(_STYLE):
        _draw(by_examples(), "examples in the prompt", "-", folder / "results-examples.svg")
        _draw(rows.by_length(ATTACKER), "tokens in the profile", "-", folder / "results-length.svg")
        _draw(rows.by_style(ATTACKER), "style of the profile", "", folder / "results-style.svg")
