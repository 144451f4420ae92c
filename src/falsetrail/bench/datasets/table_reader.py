"""The records of a CSV, JSON Lines or JSON file, as programs and spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from falsetrail.bench.datasets.label_files import parse_json, read_text
from falsetrail.errors import FalsetrailError

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".json")
_DELIMITERS = ",;\t"
_SAMPLE_ROWS = 20
# Excel's hint, and the two ways of telling a spreadsheet that "+1 555" is text.
_SEPARATOR_LINE = re.compile(r"sep=(.)\r?\n", re.IGNORECASE)
_AS_TEXT = re.compile(r"""'(?=[=+@\d-])(.*)|="(.*)\"""", re.DOTALL)


class TableRecord(NamedTuple):
    #: Its place, for a message.
    where: str
    fields: object


def read_records(path: Path) -> list[TableRecord]:
    suffix = path.suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise FalsetrailError(f"{path}: not a folder, CSV, JSON Lines or JSON; save a sheet as CSV")
    text = read_text(path)
    if suffix == ".json":
        records = parse_json(text, str(path))
        if not isinstance(records, list):
            raise FalsetrailError(f"{path}: expected a list of records, in [ ]; or name its folder")
        return [TableRecord(f"{path}: record {n}", one) for n, one in enumerate(records, start=1)]
    if suffix in (".jsonl", ".ndjson"):
        lines = (
            (f"{path}: line {n}", line) for n, line in enumerate(io.StringIO(text, None), start=1)
        )
        return [TableRecord(at, parse_json(line, at)) for at, line in lines if line.strip()]
    try:
        return list(_rows(text, path))
    except csv.Error as error:
        raise FalsetrailError(
            f"{path}: not valid CSV, perhaps for a stray quote: {error}"
        ) from error


def _rows(text: str, path: Path) -> Iterator[TableRecord]:
    hint = _SEPARATOR_LINE.match(text)
    text = text[hint.end() :] if hint else text
    delimiter = hint[1] if hint else max(_DELIMITERS, key=lambda each: _regularity(text, each))
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows = ((n, row) for n, row in enumerate(reader, start=1) if _filled(row))
    # A title above the columns' names fills few cells.
    fullest = max(map(_filled, _first_rows(text, delimiter)), default=0)
    columns = next(
        ([name.strip() for name in row] for _, row in rows if 2 * _filled(row) > fullest), []
    )
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise FalsetrailError(f"{path}: two columns are named {repeated[0]!r}")
    for number, row in rows:
        where = f"{path}: row {number}"
        if len(row) < len(columns) and reader.line_num > text.count("\n") > 0:
            raise FalsetrailError(f"{where} breaks off; the file may be cut short")
        if any(map(str.strip, row[len(columns) :])):
            raise FalsetrailError(
                f"{where} has {len(row)} cells for {len(columns)} columns; "
                f"a cell that holds {delimiter!r} needs quotes"
            )
        # Excel leaves out the empty cells at the end of some rows.
        cells = zip_longest(columns, map(_unmarked, row), fillvalue="")
        yield TableRecord(where, {name: cell for name, cell in cells if name})


def _first_rows(text: str, delimiter: str) -> list[list[str]]:
    return list(
        islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), _SAMPLE_ROWS)
    )


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many rows it cuts into one number of cells, and that number."""
    widths = Counter(len(row) for row in _first_rows(text, delimiter) if len(row) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 0))


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _unmarked(cell: str) -> str:
    marked = _AS_TEXT.fullmatch(cell.strip())
    return marked[1] or marked[2] if marked else cell
