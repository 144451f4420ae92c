"""A dataset from a table of labels: which column holds what, and which values a cell holds."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from falsetrail.bench.datasets.dataset import Loader, inside, keyword, labelled, one_line
from falsetrail.bench.files import naming
from falsetrail.errors import FalsetrailError
from falsetrail.scan import CATEGORIES

#: For each field, the column or the columns that hold it.
Columns = Mapping[str, str | Sequence[str]]
_FIELDS = ("document", "id", *CATEGORIES)
_OTHER_NAMES = {
    "document": "file filename path page",
    "name": "fullname",
    "email": "emailaddress emails",
    "phone": "phonenumber telephone tel phones",
    "address": "mailingaddress streetaddress",
    "work": "workexperience",
}
_FIELD_OF = {name: f for f in _FIELDS for name in (f, *_OTHER_NAMES.get(f, "").split())}
_BETWEEN_VALUES = {"email": r"[;,\n]", "address": ";"}
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


def read_table(
    records: Mapping[str, object], folder: Path, columns: Columns, tell: Callable[[str], None]
) -> list[Loader]:
    """`records` are by their place in the table, and name their documents from `folder`."""
    rows = {place: _flattened(fields, place) for place, fields in records.items()}
    if not rows:
        raise FalsetrailError("holds no records")
    present = list(dict.fromkeys(column for row in rows.values() for column in row))
    chosen = _chosen(present, columns)
    if unused := [one for one in present if not any(one in each for each in chosen.values())]:
        tell(f"These columns are not used: {', '.join(unused)}")
    loaders: dict[str, Loader] = {}
    for place, row in rows.items():
        with naming(place):
            cells = {f: [row[c] for c in own if c in row] for f, own in chosen.items()}
            labels = {field: _values(own, field) for field, own in cells.items() if own}
            names = labels.pop("document", [])
            if not names or not all(isinstance(name, str) for name in names):
                raise FalsetrailError("names no document")
            usual_id = "-".join(inside(folder, names[0]).relative_to(folder).with_suffix("").parts)
            profile_id = one_line(str(next(iter(labels.pop("id", [])), usual_id)), "id")
            if profile_id in loaders:
                raise FalsetrailError(f"{profile_id!r} is given twice; add an id column")
            loaders[profile_id] = labelled(profile_id, folder, names, labels)
    return list(loaders.values())


def _flattened(fields: object, place: str) -> dict[str, Any]:
    """A record may keep its labels in an object of their own, as `case.json` does."""
    if not isinstance(fields, Mapping):
        raise FalsetrailError(f'{place}: expected a record, such as {{"document": "ada.html"}}')
    row = {str(key): value for key, value in fields.items()}
    inner = _flattened(row.pop("labels"), place) if isinstance(row.get("labels"), Mapping) else {}
    return row | inner


def _plain(column: str) -> str:
    return re.sub(r"[\W_]", "", keyword(column))


def _chosen(present: Sequence[str], columns: Columns) -> dict[str, list[str]]:
    chosen: dict[str, list[str]] = {}
    for typed, names in columns.items():
        if (field := _FIELD_OF.get(_plain(typed))) is None:
            raise FalsetrailError(f"unknown field {typed!r}; choose from {', '.join(_FIELDS)}")
        for name in [names] if isinstance(names, str) else names:
            found = [name] if name in present else [c for c in present if _plain(c) == _plain(name)]
            if not found:
                raise FalsetrailError(f"no column {name!r}; it has {', '.join(present)}")
            chosen.setdefault(field, []).extend(found)
    mapped, taken = set(chosen), {name for names in chosen.values() for name in names}
    for column in present:
        # "Email 2" is one more address.
        field = _FIELD_OF.get(_plain(column).rstrip("0123456789"))
        if field and field not in mapped and column not in taken:
            chosen.setdefault(field, []).append(column)
    for needed, example in ((("document",), "document"), (CATEGORIES, "email")):
        if not any(field in chosen for field in needed):
            raise FalsetrailError(
                f"no column gives the {example}; it has {', '.join(present)}. "
                f"Name one with --column {example}=COLUMN"
            )
    return chosen


def _values(cells: Iterable[Any], field: str) -> list[Any]:
    values: list[Any] = []
    for cell in cells:
        if isinstance(cell, str):
            text = re.sub(r",?\s*\n\s*", ", ", cell.strip()) if field == "address" else cell
            parts = re.split(_BETWEEN_VALUES.get(field, r"[;\n]"), text)
            values += filter(None, map(str.strip, parts))
        elif isinstance(cell, list | tuple):
            values += cell
        # pandas gives NaN for an empty cell.
        elif cell is not None and not (isinstance(cell, float) and math.isnan(cell)):
            values.append(cell)
    if field == "phone" and any(_ROUNDED_NUMBER.fullmatch(str(value)) for value in values):
        raise FalsetrailError(
            "the spreadsheet has rounded the phone number; "
            "format the column as text, and enter it again"
        )
    return values
