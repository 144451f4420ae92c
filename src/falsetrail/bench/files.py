"""Read the files that researchers give: TOML, JSON, and tables as spreadsheets save them.

A fault is raised without its place. The caller adds that with `naming`.
"""

import csv
import hashlib
import io
import json
import re
import sqlite3
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from falsetrail.document import decode
from falsetrail.errors import FalsetrailError
from falsetrail.limits import MAX_FILE_BYTES, MB

T = TypeVar("T")
#: What to say of each kind of fault.
_FAULTS: dict[type[Exception], str] = {
    OSError: "{0.strerror}",
    RecursionError: "nested too deeply",
    json.JSONDecodeError: "not valid JSON: {0}",
    UnicodeEncodeError: "not valid JSON: it escapes half of a character",
    tomllib.TOMLDecodeError: "not valid TOML: {0}",
    UnicodeDecodeError: "not UTF-8, as TOML must be. Save it as UTF-8",
    csv.Error: "not valid CSV, perhaps for a stray quote: {0}",
    **dict.fromkeys((FalsetrailError, ValueError, msgspec.DecodeError, sqlite3.Error), "{0}"),
}
_TYPES = {"int": "a whole number", "float": "a number", "bool": "true or false", "str": "text"}
_TYPES |= {"array": "a list", "object": "a table of keys and values"}
_DELIMITERS = ",;\t"
_SAMPLE_ROWS = 20
# Excel's hint, and the two ways of telling a spreadsheet that "+1 555" is text.
_SEPARATOR_LINE = re.compile(r"sep=(.)\r?\n", re.IGNORECASE)
_AS_TEXT = re.compile(r"""'(?=[=+@\d-])(.*)|="(.*)\"""", re.DOTALL)


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Turn a fault in reading or writing into one message, which begins with its place."""
    try:
        yield
    except tuple(_FAULTS) as error:
        cause = next(text for kind, text in _FAULTS.items() if isinstance(error, kind))
        raise FalsetrailError(f"{place}: {cause.format(error)}") from error


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def read_as(kind: type[T], content: object) -> T:
    """Return the content as this type, or say in plain words which key is wrong."""
    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError as error:
        cause, _, key = str(error).replace("Expected", "must be").partition(" - at `$")
        cause = re.sub(r"`(\w+)( \| null)?`", lambda name: _TYPES.get(name[1], name[0]), cause)
        raise FalsetrailError(f"{key.strip('.`')} {cause}".strip()) from error


def check_format(version: object, newest: int) -> None:
    if version not in range(1, newest + 1):
        known = f"up to {newest}{', without quotes' * isinstance(version, str)}"
        raise FalsetrailError(f"format is {version!r}, but this release reads {known}")


def read_text(path: Path) -> str:
    return decode(_not_too_large(path).read_bytes()).text


def read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(_not_too_large(path).read_text("utf-8-sig"))


def read_object(path: Path) -> dict[str, Any]:
    return read_as(dict[str, Any], _parse_json(read_text(path)))


def read_records(path: Path) -> dict[str, Mapping[str, Any]]:
    """Return the records of a CSV, JSON Lines or JSON file by their place, such as "row 2"."""
    suffix, records = path.suffix.lower(), dict[str, Mapping[str, Any]]()
    if suffix in (".csv", ".tsv", ".txt"):
        return dict(_rows(read_text(path)))
    if suffix not in (".json", ".jsonl", ".ndjson"):
        raise FalsetrailError("not a folder, CSV, JSON Lines or JSON; save a sheet as CSV")
    if (text := read_text(path)).lstrip().startswith("["):
        listed = read_as(list[dict[str, Any]], _parse_json(text))
        return {f"record {number}": one for number, one in enumerate(listed, start=1)}
    if suffix == ".json":
        raise FalsetrailError("expected a list of records, in [ ]; or name its folder")
    for place, line in lines_of(text):
        with naming(place):
            records[place] = read_as(dict[str, Any], _parse_json(line))
    return records


def lines_of(text: str) -> Iterator[tuple[str, str]]:
    """Yield each line that is not blank, after its place."""
    lines = enumerate(io.StringIO(text, newline=None), start=1)
    return ((f"line {number}", line) for number, line in lines if line.strip())


def _not_too_large(path: Path) -> Path:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise FalsetrailError(f"larger than the limit of {MAX_FILE_BYTES // MB} MB")
    return path


def _parse_json(text: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if repeated := [key for key, n in Counter(key for key, _ in pairs).items() if n > 1]:
            raise FalsetrailError(f"{repeated[0]!r} is given twice")
        return dict(pairs)

    content = json.loads(text, object_pairs_hook=without_repeats)
    # JSON can escape half a character, which nothing could later print or store.
    json.dumps(content, ensure_ascii=False).encode()
    return content


def _rows(text: str) -> Iterator[tuple[str, dict[str, str]]]:
    hint = _SEPARATOR_LINE.match(text)
    text = text[hint.end() :] if hint else text
    delimiter = hint[1] if hint else max(_DELIMITERS, key=lambda each: _regularity(text, each))
    file = io.StringIO(text, newline="")
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = ((n, row) for n, row in enumerate(reader, start=1) if _filled(row))
    # A title above the columns' names fills few cells.
    fullest = max(map(_filled, _first_rows(text, delimiter)), default=0)
    columns = [name.strip() for name in next((r for _, r in rows if 2 * _filled(r) > fullest), [])]
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise FalsetrailError(f"two columns are named {repeated[0]!r}")
    for number, row in rows:
        if len(row) < len(columns) and reader.line_num > text.count("\n") > 0:
            raise FalsetrailError(f"row {number} breaks off; the file may be cut short")
        if _filled(row[len(columns) :]):
            raise FalsetrailError(
                f"row {number} has {len(row)} cells for {len(columns)} columns; "
                f"a cell that holds {delimiter!r} needs quotes"
            )
        # Excel leaves out the empty cells at the end of some rows.
        cells = zip_longest(columns, map(_unmarked, row), fillvalue="")
        yield f"row {number}", {name: cell for name, cell in cells if name}


def _first_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter), _SAMPLE_ROWS)


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """Return how many rows the delimiter cuts into one number of cells, and that number."""
    widths = Counter(len(row) for row in _first_rows(text, delimiter) if len(row) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 0))


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _unmarked(cell: str) -> str:
    marked = _AS_TEXT.fullmatch(cell.strip())
    return marked[1] or marked[2] if marked else cell
