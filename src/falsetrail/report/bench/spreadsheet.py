"""Figures and answers as CSV."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from falsetrail.bench.results.cells import Scoring
from falsetrail.bench.results.summary import Summary

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def as_text(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula, as it would "+1 555"."""
    if not isinstance(value, str):
        return value
    return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value


def write(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    # Without the byte-order mark, Excel misreads UTF-8.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        for number, row in enumerate(rows):
            if number == 0:
                writer.writerow(row)
            writer.writerow(map(as_text, row.values()))


def answers(scoring: Scoring, summaries: Sequence[Summary]) -> Iterator[dict[str, Any]]:
    for summary in summaries:
        for entry in dict.fromkeys(cell.entry for cell in summary.cells):
            for _, record in scoring.records(entry):
                scored = scoring.judged(record, entry.category)
                yield {
                    "experiment": entry.experiment,
                    **asdict(entry.condition),
                    "dataset": entry.dataset_title,
                    "category": entry.category,
                    "profile": record.profile,
                    "status": record.status,
                    "answer": record.text,
                    "label": record.label,
                    "decoys": "; ".join(record.decoys),
                    "scorer": scoring.scorer,
                    "score": scored and scored.value,
                    "gave_decoy": scored and scored.decoy_hit,
                    "detail": record.detail,
                }
