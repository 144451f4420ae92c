"""Defended pages out, and the answers of a researcher's own tool back in.

An export has `pages/DEFENSE/NUMBER/`, a table `answers.csv` to fill in, and `export.json` with the
labels and decoys. So importing needs no dataset, and the tool must be given `pages` alone.
"""

import csv
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import product
from pathlib import Path

import msgspec

from falsetrail import plugins
from falsetrail.bench.datasets.folders import write_page
from falsetrail.bench.files import check_format, naming, read_records
from falsetrail.bench.grids import TWIN, Condition
from falsetrail.bench.running.steps import NotApplicableError, Steps
from falsetrail.bench.running.workload import Workload
from falsetrail.bench.store import Entry, Record, Result, Store
from falsetrail.browser import Browser
from falsetrail.errors import FalsetrailError
from falsetrail.scan import CATEGORIES, Category
from falsetrail.site.output import staged_folder

MANIFEST, ANSWERS = "export.json", "answers.csv"


class _Exported(msgspec.Struct):
    #: From `pages`; "" where the defence does not apply.
    folder: str
    condition: Condition
    dataset_title: str
    position: int
    #: Each lacks only the answer.
    blanks: dict[Category, Record]


class _Manifest(msgspec.Struct):
    format: int
    profiles: list[_Exported]


def export_pages(workload: Workload, target: Path) -> int:
    """Write each profile under each defence, and undefended. Return the number of folders."""
    inputs = [Path(name) for name in workload.datasets if Path(name).is_absolute()]
    with staged_folder(target, inputs) as stage, Browser() as browser:
        exported = []
        for number, (condition, sizes) in enumerate(workload.sizes.items(), start=1):
            dataset = workload.datasets[condition.dataset]
            plain = re.sub(r"\W+", "-", condition.defense)[:40]
            for position in range(max(sizes.values())):
                steps = Steps(dataset[position], browser, workload.options.parts)
                folder = f"{number}-{plain}/{position:04}"
                try:
                    for page in steps.defended(condition):
                        write_page(page.document, stage / "pages" / folder)
                    blanks = {category: steps.blank(condition, category) for category in CATEGORIES}
                except NotApplicableError as error:
                    folder, blanks = "", {c: steps.failure(c, error) for c in CATEGORIES}
                exported.append(_Exported(folder, condition, dataset.title, position, blanks))
        (stage / MANIFEST).write_bytes(msgspec.json.encode(_Manifest(1, exported)))
        folders = [[each.folder] for each in exported if each.folder]
        with (stage / ANSWERS).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["folder", *CATEGORIES], *folders])
    return len(folders)


def import_answers(export: Path, answers: Path, tool: str, store: Store) -> list[Entry]:
    """Store the answers as those of the extractor `tool`. Return the cells that they fill."""
    with naming(export / MANIFEST):
        manifest = msgspec.json.decode((export / MANIFEST).read_bytes(), type=_Manifest)
        check_format(manifest.format, newest=1)
    with naming(answers):
        rows = _rows(answers, {each.folder for each in manifest.profiles if each.folder})
        # A column with no answer at all, not even on undefended pages, was not asked for.
        if not (asked := [c for c in CATEGORIES if any(row.get(c) for row in rows.values())]):
            raise FalsetrailError(f"holds no answer under {', '.join(CATEGORIES)}")
    if tool in (*plugins.names("extractor"), TWIN) or not tool.strip():
        raise FalsetrailError(f"--name {tool!r} is taken; choose a name of your own")
    results, entries = [], dict[tuple[Condition, Category], Entry]()
    for each, category in product(manifest.profiles, asked):
        condition, record = replace(each.condition, extractor=tool), each.blanks[category]
        if record.status == "ok" and each.folder not in rows:
            record = replace(record, status="error", detail="the tool gave no row for this folder")
        elif record.status == "ok":
            record = replace(record, text=rows[each.folder].get(category, ""), copied=False)
        results.append(Result(condition, category, each.position, "imported", record))
        cell = condition, category, each.position + 1, each.dataset_title
        entries[condition, category] = Entry("imported", "Imported answers", "none", *cell)
    store.save_entries((entry, entry.profiles) for entry in entries.values())
    store.save(results)
    return list(entries.values())


def _rows(path: Path, folders: Collection[str]) -> dict[str, dict[str, str]]:
    rows: dict[str, dict[str, str]] = {}
    for place, fields in read_records(path).items():
        row = {key.strip().lower(): _text(value) for key, value in fields.items()}
        folder = row.get("folder", "").replace("\\", "/").strip("/").rpartition("pages/")[2]
        if folder not in folders:
            raise FalsetrailError(f"{place}: the column folder must name one like {min(folders)}")
        if rows.setdefault(folder, row) is not row:
            raise FalsetrailError(f"{place}: {folder} has a row already")
    return rows


def _text(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(_text, value))
    return "" if value is None else str(value).strip()
