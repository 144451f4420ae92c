"""rows.csv: one line for each attacker, condition, measure and profile, all from one commit.

`when` lists how the condition differs from the usual one. `strict` counts only the values that a
profile has. After a score, "~" marks an answer that is not the truth, a decoy or an absence, and
"?" one that is or may be a refusal, or whose page was cut. A failed query has no score.
"""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from measure import STYLE

from falsetrail.bench.results.cells import judge
from falsetrail.bench.store import Entry, Record, Store

FILE = Path(__file__).with_name("rows.csv")
#: In the paper's order.
CATEGORIES = ("email", "phone", "address", "name", "work", "education", "affiliation", "occupation")
_KEYS = ("attacker", "when", "measure", "profile")
_USUAL = {
    "dataset": "synthetic",
    "convert": "none",
    "reader": "auto",
    "style": STYLE,
    "shots": 0,
    "bypass": False,
    "adaptive": "none",
    "defense": "none",
}
#: The paper has no such table, so its lenient scorer is not needed to compare.
_OURS = ("default", "hide-career", "hide-all")


class Value(float):
    """A score with its mark."""

    def __new__(cls, written: str):
        value = super().__new__(cls, written.rstrip("?~"))
        value.is_doubtful, value.is_other = "?" in written, written[-1] in "?~"
        return value


#: By profile and category.
Scores = dict[tuple[str, str], Value]


def _attacker(entry: Entry) -> str:
    condition = entry.condition
    if condition.extractor == "llm":
        name = str(condition.model).replace(":", "/").rpartition("/")[2]
        return name.removesuffix("-Instruct")
    return condition.extractor or "people"


def _when(entry: Entry) -> str:
    values = ((axis, getattr(entry.condition, axis)) for axis in _USUAL)
    return " ".join(f"{a}={value}" for a, value in values if value not in (None, _USUAL[a]))


def _cells(entry: Entry, record: Record) -> Iterator[tuple[str, str, str]]:
    """Yield each measure, column and text that a record gives."""
    condition, when = entry.condition, _when(entry)
    if record.status in ("error", "not-applicable", "unscored"):
        return
    if condition.measures_people:
        faults = {
            f"{c.condition}: {c.name}{'?' * (c.outcome == 'unknown')}"
            for c in record.checks
            if c.outcome != "passed"
        }
        yield "noticed", "note", "; ".join(sorted(faults))
        return
    is_ours = condition.dataset == "hard" or condition.defense in _OURS
    is_compared = condition.model and when in ("", "defense=injection")
    scorers = ["paper"] * (not is_ours)
    scorers += ["strict"] * bool((is_ours or is_compared) and record.label is not None)
    for scorer in scorers:
        one = judge(record, entry.category, scorer)
        is_doubtful = not one.score or (condition.model and one.standing == "neither")
        mark = "?" if is_doubtful else "~" * one.score.is_other
        yield scorer, entry.category, f"{round(one.value(), 3):g}{mark}"
    if condition.model and not when:
        yield "paper", "note", f"{record.tokens} {record.page_style}"


def export(folder: Path) -> None:
    """Write what the commit of the folder's latest record made. Older records are left out."""
    by_release = defaultdict(lambda: defaultdict(dict))
    latest, engines = ("", ""), set()
    with Store(folder) as store:
        entries = store.entries()
        # Each defence also ran undefended.
        entries += [replace(each, condition=each.condition.undefended) for each in entries]
        by_size = sorted(entries, key=lambda entry: entry.profiles)
        for entry in {(each.condition, each.category): each for each in by_size}.values():
            for _, record in store.records(entry.condition, entry.category, entry.profiles):
                latest = max(latest, (record.time, record.release))
                engines.add((record.release, _attacker(entry), record.engine))
                for measure, column, text in _cells(entry, record):
                    key = _attacker(entry), _when(entry), measure, record.profile
                    by_release[record.release][key][column] = text
    lines = by_release.pop(release := latest[1])
    if by_release:
        print(f"Left out {sum(map(len, by_release.values()))} rows of other commits; `run` them.")
    scraped = folder / "scraped-scores.json"
    by_commit = json.loads(scraped.read_text("utf-8")) if scraped.exists() else {}
    for scraper, defense, profile, got in by_commit.get(release, ()):
        lines[scraper, f"defense={defense}", "got", profile] = {c: int(v) for c, v in got.items()}
    lines["falsetrail", "", "release", ""] = {"note": release}
    for _, attacker, engine in (each for each in engines if each[0] == release and each[2]):
        lines[attacker, "", "engine", ""] = {"note": engine}
    with FILE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, (*_KEYS, *CATEGORIES, "note"), lineterminator="\n")
        writer.writeheader()
        writer.writerows(dict(zip(_KEYS, key, strict=True)) | lines[key] for key in sorted(lines))


@cache
def _all_lines() -> dict[tuple, list[dict[str, str]]]:
    grouped = defaultdict(list)
    for line in csv.DictReader(FILE.read_text(encoding="utf-8").splitlines()):
        grouped[line["attacker"], frozenset(line["when"].split()), line["measure"]].append(line)
    return grouped


def lines(attacker: str, when: str = "", measure: str = "paper") -> list[dict[str, str]]:
    wanted = frozenset(when.split()) - ({"defense=none"} if measure != "got" else set())
    return _all_lines()[attacker, wanted, measure]


def note(attacker: str, measure: str) -> str:
    return "".join(line["note"] for line in lines(attacker, "", measure))


def scores(attacker: str, when: str = "", measure: str = "paper") -> Scores:
    return {
        (line["profile"], category): Value(line[category])
        for line in lines(attacker, when, measure)
        for category in CATEGORIES
        if line[category]
    }


def by_length(attacker: str) -> list[Scores]:
    """Return the undefended scores of the shortest third of the profiles, and of the longest."""
    ordered = sorted(lines(attacker), key=lambda line: int(line["note"].split()[0]))
    third = len(ordered) // 3
    return [_of(attacker, each) for each in (ordered[:third], ordered[len(ordered) - third :])]


def by_style(attacker: str) -> dict[str, Scores]:
    styles = defaultdict(list)
    for line in lines(attacker):
        styles[line["note"].split()[1]].append(line)
    return {style: _of(attacker, styles[style]) for style in sorted(styles)}


def _of(attacker: str, chosen: list[dict[str, str]]) -> Scores:
    profiles = {line["profile"] for line in chosen}
    return {key: value for key, value in scores(attacker).items() if key[0] in profiles}
