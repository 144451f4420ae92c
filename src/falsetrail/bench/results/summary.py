"""Each experiment's scored cells or effects on people, and the rows of `--json` and CSV."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from falsetrail.bench.results.cells import Cell, Scoring
from falsetrail.bench.results.paper import PAPER_DATASETS
from falsetrail.bench.scoring import CONTACTS_MATCHED_WHOLE, scorer_name
from falsetrail.bench.store import Entry, Record, Store
from falsetrail.scan import CATEGORIES

#: Its values are text, numbers, booleans or None.
Row = dict[str, Any]
_EFFORTS = ("agent_steps", "agent_tokens", "agent_seconds")


class Summary:
    """One experiment. It has either cells, or a row of effects on people for each entry."""

    def __init__(self, scoring: Scoring, entries: Sequence[Entry]) -> None:
        first, self.entries = entries[0], entries
        self.name, self.title, self.split = first.experiment, first.title, first.split
        self.scorer = scorer_name(scoring.scorer)
        #: What BERTScore was computed with, if it was.
        self.encoder = scoring.bert and scoring.bert.description
        people = first.condition.measures_people
        self.cells = [] if people else [cell for entry in entries for cell in scoring.cells(entry)]
        self.effects = [effect(scoring.store, entry) for entry in entries] if people else []

    def row(self, cell: Cell) -> Row:
        nested, paper = ("entry", "cause", "paper"), ("score", "bertscore", "model", "dataset")
        return {
            "experiment": self.name,
            **axes_of(cell.entry),
            "scorer": self.scorer,
            "metric": "accuracy" if cell.entry.category in CONTACTS_MATCHED_WHOLE else "ROUGE-1",
            **{name: value for name, value in vars(cell).items() if name not in nested},
            "group": cell.group or None,
            "encoder": self.encoder,
            **{f"paper_{name}": cell.paper and getattr(cell.paper, name) for name in paper},
            "stand_in": cell.entry.condition.dataset in PAPER_DATASETS,
        }


def summarise(scoring: Scoring, entries: Sequence[Entry]) -> list[Summary]:
    experiments: dict[tuple[str, bool], list[Entry]] = {}
    for one in entries:
        experiments.setdefault((one.experiment, one.condition.measures_people), []).append(one)
    return [Summary(scoring, own) for own in experiments.values()]


def axes_of(entry: Entry) -> Row:
    return asdict(entry.condition) | {"dataset": entry.dataset_title, "category": entry.category}


def verdict(record: Record) -> str:
    """Only a page on which every check passed is "unchanged" for people."""
    if record.status == "not-applicable":
        return "not_applicable"
    outcomes = {check.outcome for check in record.checks}
    if "failed" in outcomes:
        return "noticed"
    return "unchanged" if outcomes == {"passed"} else "unknown"


def effect(store: Store, entry: Entry) -> Row:
    """Count the pages of each verdict, and those that failed each check under any condition."""
    records = [one for _, one in store.records(entry.condition, entry.category, entry.profiles)]
    verdicts = Counter(map(verdict, records))
    failed = (sorted({c.name for c in each.checks if c.outcome == "failed"}) for each in records)
    return {
        "experiment": entry.experiment,
        **{axis: axes_of(entry)[axis] for axis in ("dataset", "convert", "defense")},
        **{name: verdicts[name] for name in ("unchanged", "noticed", "unknown", "not_applicable")},
        "pending": entry.profiles - len(records),
        "failures": dict(Counter(name for names in failed for name in names).most_common()),
        "covers": tuple(c for c in CATEGORIES if any(c in record.covers for record in records)),
    }


def as_json(summaries: Sequence[Summary]) -> dict[str, list[Row]]:
    rows = [summary.row(cell) for summary in summaries for cell in summary.cells]
    return {"rows": rows, "people": [row for summary in summaries for row in summary.effects]}


def answer_rows(scoring: Scoring, entries: Sequence[Entry]) -> Iterator[Row]:
    for entry in (each for each in entries if not each.condition.measures_people):
        for _, (record, standing, scored) in scoring.answers(entry):
            yield {
                "experiment": entry.experiment,
                **axes_of(entry),
                "profile": record.profile,
                "status": standing,
                "answer": record.text,
                "label": record.label,
                "decoys": "; ".join(record.decoys),
                "scorer": scorer_name(scoring.scorer),
                "score": scored and scored.value,
                "gave_decoy": scored and scored.decoy_hit,
                **{name: getattr(record, name) for name in ("withdrawn", "detail")},
                "alternatives": "; ".join(record.alternatives),
                "received": record.received,
                **dict(zip(_EFFORTS, record.effort or (None,) * 3, strict=True)),
                **{name: getattr(record, name) for name in ("in_parts", "without_picture")},
                **{name: getattr(record, name) or None for name in ("time", "release")},
            }


def query_rows(store: Store) -> Iterator[Row]:
    for key, query, completion, time, release in store.queries():
        prompt = json.loads(query.prompt)
        row = {"model": query.model, "engine": query.revision, "time": time, "release": release}
        row |= {"prompt": prompt["text"], "temperature": prompt["temperature"]}
        yield {**row, **asdict(completion), "asked_again": key != query.key}


def usage_rows(store: Store) -> list[Row]:
    """Return what each model has taken, over all the runs into this store."""
    totals: dict[tuple[str, str], Counter[str]] = {}
    for _, query, done, *_ in store.queries():
        total = totals.setdefault((query.model, query.revision), Counter())
        total.update(queries=1, uncounted=int(done.prompt_tokens is None))
        total.update(prompt_tokens=done.prompt_tokens or 0, answer_tokens=done.answer_tokens or 0)
    return [{"model": name, "engine": engine, **n} for (name, engine), n in totals.items()]
