"""Results in the terminal. Names and causes are printed as text, never as markup."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from falsetrail.bench.grids import AXES
from falsetrail.bench.results.comparison import Difference
from falsetrail.bench.results.summary import Summary, as_json, usage_rows
from falsetrail.bench.running.progress import duration
from falsetrail.bench.running.runner import SECONDS_A_REQUEST, Cost
from falsetrail.bench.store import Store
from falsetrail.report import printable
from falsetrail.report.bench import tables
from falsetrail.report.bench.tables import Row, figure, label

# An experiment of more cells is printed as an overview; the report has the rest.
_MOST_CELLS_IN_FULL = 32
_WIDEST = 400


def show(summaries: Sequence[Summary], store: Store, is_json: bool) -> None:
    if is_json:
        _print_json(**as_json(summaries), usage=usage_rows(store))
        return
    for summary in summaries:
        small = 0 < len(summary.cells) <= _MOST_CELLS_IN_FULL
        _say(summary.title, "bold")
        _say(tables.caption(summary), "dim")
        _print(tables.in_full(summary) if small else tables.overview(summary))
        causes = dict.fromkeys(f"Failed: {cell.cause}" for cell in summary.cells if cell.cause)
        for line in (*tables.legend(summary), *list(causes)[:3], ""):
            _say(line)
    for row in usage_rows(store):
        tokens = f"{row['prompt_tokens']:,} tokens read and {row['answer_tokens']:,} written"
        line = f"{row['model']} has answered {row['queries']:,} queries in this folder"
        if row["uncounted"] < row["queries"]:
            line += f": {'at least ' * bool(row['uncounted'])}{tokens}"
        _say(f"{line}.", "dim")


def show_differences(differences: Sequence[Difference], is_json: bool) -> None:
    if is_json:
        _print_json(rows=[found.row for found in differences])
        return
    entries, rows = [found.entry for found in differences], []
    shown = {*tables.varying_axes(entries), *(a for found in differences for a in found.changed)}
    for found, row in ((each, each.row) for each in differences):
        marks = {"*": row["left_out"], "‡": row["in_parts"], "?": row["neither"]}
        bounds = row["difference_low"], row["difference_high"]
        texts = {
            "score": figure(row["score"]) + "".join(mark for mark in marks if marks[mark]),
            "other": f"{row['other_rate']:.0%}" if row["other_rate"] else "",
            "against": " ".join(filter(None, (label(found.baseline, a) for a in found.changed))),
            "its score": figure(row["baseline_score"]),
            "difference": f"{row['difference']:+.2f}" if row["n"] else "",
            "95%": "{:+.2f} to {:+.2f}".format(*bounds) if row["n"] else "",
            "n": row["n"],
            "seeds": row["seeds"],
            "the score is": row["verdict"],
        }
        labels = {axis: label(found.entry, axis) for axis in AXES if axis in shown - {"seed"}}
        rows.append(Row.of(labels | {"category": row["category"]}, texts))
    _say("The attacker's score on the same profiles, where they have the value", "bold")
    _say("; ".join([*tables.fixed_settings(entries), f"scorer: {row['scorer']}"]), "dim")
    _print(rows)
    for mark, meaning in tables.LEGEND.items():
        if any(mark in each.texts["score"] for each in rows):
            _say(f"{mark} {meaning}")


def show_costs(costs: Sequence[Cost], is_json: bool) -> None:
    if is_json:
        _print_json(models=[asdict(cost) for cost in costs])
    elif not costs:
        _say("This grid asks no model.")
    else:
        _print([_cost_row(cost) for cost in costs])
        if any(not cost.model.startswith("hf:") for cost in costs):
            _say(f"An endpoint's time assumes {SECONDS_A_REQUEST} s a request.", "dim")


def _cost_row(cost: Cost) -> Row:
    numbers = {"queries": cost.queries, "stored": cost.stored, "prompt tokens": cost.prompt_tokens}
    numbers |= {"answer tokens at most": cost.most_answer_tokens, "images": cost.images}
    price = "" if cost.least_price is None else f"{cost.least_price:,.4f} to {cost.most_price:,.4f}"
    texts = {heading: f"{number:,}" for heading, number in numbers.items()}
    texts |= {"time": f"about {duration(cost.seconds)}", "price": price}
    return Row.of({"model": cost.model}, texts)


def _print_json(**content: object) -> None:
    print(json.dumps({"format": 1, **content}, indent=2))


def _say(text: str, style: str = "") -> None:
    Console().print(Text(printable(text), style), soft_wrap=True)


def _print(rows: Sequence[Row]) -> None:
    used = [heading for heading in rows[0].texts if any(row.texts[heading] for row in rows)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for heading in used:
        table.add_column(Text(heading.replace(": ", "\n", 1)), no_wrap=True)
    for row in rows:
        texts = (Text(printable(row.texts[heading])) for heading in used)
        table.add_row(*texts, style="dim" if row.is_aside else None)
    # A narrow terminal wraps the lines; Rich would cut the figures instead.
    Console(width=_WIDEST).print(table)
