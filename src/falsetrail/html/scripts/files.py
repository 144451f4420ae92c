"""Files that a script loads: which can hold escapes, and the maps and hashes that follow one.

React's server components, which Next publishes as .txt files, are rows of JSON, except that a long
text travels raw, after its length. No escape can stand there, so such a row is written as the JSON
string that React reads to the same value.
"""

import base64
import binascii
import hashlib
import json
import re
import string
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from falsetrail.document import Document
from falsetrail.html.scripts import segments
from falsetrail.scan import Details, splice
from falsetrail.scan.hits import Scan, hits_in
from falsetrail.scan.layers import spell_out
from falsetrail.scan.segments import Place

SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")
_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*["\[{\d-]|")')
_INLINE_MAP = re.compile(r"data:application/json[^,]*;base64,(.*)")

_START = re.compile(r'[0-9a-f]*:(?:[A-Z]{0,2}["\[{]|T[0-9a-f]+,|null\n)')
_COUNTED_ROW = re.compile(rb"([0-9a-f]+):([A-Za-z])([0-9a-f]+),")

_BASE64 = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_ESCAPE = re.compile(r"\\u[0-9a-f]{4}")
_GROWTH = len(r"\u0061") - 1
_MAPPINGS = re.compile(r'("mappings"\s*:\s*")([^"]*)')
_COLUMN = re.compile(r'("column"\s*:\s*)(\d+)')
# A segment's first number is its column, counted from the segment before it.
_FIRST_NUMBER = re.compile(r"[g-z0-9+/]*[A-Za-f]")
_MAP_URL = re.compile(r"^//[#@] sourceMappingURL=(\S+)", re.MULTILINE)

_HASH = re.compile(r"sha(?:256|384|512)-[\w+/-]{40,}=*")
HASH_IN_BYTES = re.compile(_HASH.pattern.encode())


def syntax_of(document: Document) -> segments.Syntax | None:
    """None for a file in which an escape would change the meaning, such as a CSV table."""
    name = document.name.lower()
    if name.endswith(SCRIPT_SUFFIXES):
        return segments.in_javascript
    if document._is_shown or name.endswith((".csv", ".tsv", ".yml", ".yaml", ".toml")):
        return None
    is_json = _JSON_START.match(document.text) or is_flight(document.text)
    return segments.in_json if is_json else None


def is_same_but_for_escapes(original: Document, copy: Document, details: Details) -> bool:
    """And for what follows from them: a map's positions, and the hashes of other files."""

    def meaning(text: str) -> str:
        if not original.is_loaded or syntax_of(original) is None:
            return text
        if original.name.lower().endswith(".map"):
            return _unshifted(text)
        return spell_out(_with_inline_map(with_texts_as_json(text, details), _unshifted))

    return without_hashes(meaning(original.text)) == without_hashes(meaning(copy.text))


def is_flight(text: str) -> bool:
    return bool(_START.match(text))


def with_texts_as_json(text: str, details: Details | None = None) -> str:
    """Those that hold one of the values, or all. Any other text is returned as it is."""
    if not is_flight(text):
        return text
    data, rows, position = text.encode(), [], 0
    while position < len(data):
        counted = _COUNTED_ROW.match(data, position)
        if counted:
            end = counted.end() + int(counted[3], 16)
        else:
            end = data.find(b"\n", position) + 1 or len(data)
        row = data[position:end]
        if counted and counted[2] == b"T":
            content = data[counted.end() : end].decode(errors="replace")
            if details is None or hits_in(content, details):
                # A leading "$" marks a reference, unless it is doubled.
                quoted = json.dumps(re.sub(r"\A\$", "$$", content), ensure_ascii=False)
                row = b"%b:%b\n" % (counted[1], quoted.encode())
        rows.append(row)
        position = end
    return b"".join(rows).decode(errors="replace")


# Source maps


def without_inline_map(script: str) -> str:
    """The map is protected with its script, so it is not to be reported as an attachment."""
    return _with_inline_map(script, lambda _: "")


def with_true_map(before: str, after: str, details: Details) -> str:
    """Return the escaped script with its inline source map escaped and shifted too."""

    def escaped(source_map: str) -> str:
        scan = Scan(segments.script_segments(source_map, segments.in_json, Place("needed")))
        return shift_map(splice(source_map, segments.escapes_of(scan.hits(details))), before, after)

    return _with_inline_map(after, escaped)


def _with_inline_map(script: str, edit: Callable[[str], str]) -> str:
    url = "sourceMappingURL=data:" in script and map_url(script)
    if url and (code := _INLINE_MAP.match(script, *url.span(1))):
        with suppress(binascii.Error, UnicodeDecodeError):
            edited = base64.b64encode(edit(base64.b64decode(code[1]).decode()).encode())
            return script[: code.start(1)] + edited.decode() + script[code.end(1) :]
    return script


def map_url(script: str) -> re.Match[str] | None:
    """The comment that names the script's map; its group 1 is the URL."""
    return next(reversed(list(_MAP_URL.finditer(script))), None)


def shift_map(source_map: str, before: str, after: str) -> str:
    """The map of the script `after`, from that of `before`. All its other bytes stay."""
    grown = {
        number: list(_escaped_columns(old, new))
        for number, (old, new) in enumerate(zip(before.split("\n"), after.split("\n"), strict=True))
        if len(old) != len(new)
    }
    try:
        sections = json.loads(source_map).get("sections", [{"offset": {"line": 0, "column": 0}}])
        offsets = [(each["offset"]["line"], each["offset"]["column"]) for each in sections]
    except (ValueError, AttributeError, KeyError, TypeError):
        return source_map  # No debugger could read it before, either.
    for_mappings, for_columns = iter(offsets), iter(offsets)

    def mappings(match: re.Match[str]) -> str:
        first_line, first_column = next(for_mappings, (0, 0))
        lines = match[2].replace("\\/", "/").split(";")
        for index, line in enumerate(lines):
            if line and (columns := grown.get(first_line + index)):
                lines[index] = _shift_line(line, 0 if index else first_column, columns)
        return match[1] + ";".join(lines)

    def column(match: re.Match[str]) -> str:
        line, start = next(for_columns, (-1, int(match[2])))
        return f"{match[1]}{start + _GROWTH * bisect_left(grown.get(line, []), start)}"

    return _COLUMN.sub(column, _MAPPINGS.sub(mappings, source_map))


def _unshifted(source_map: str) -> str:
    """Return all of a map that `shift_map` leaves alone, without our escapes."""
    return spell_out(_COLUMN.sub(r"\1", _MAPPINGS.sub(r"\1", source_map)))


def _escaped_columns(old: str, new: str) -> Iterator[int]:
    """The columns of `old`, in UTF-16 units as maps count, that became an escape in `new`."""
    growth = done = column = 0
    for match in _ESCAPE.finditer(new):
        position = match.start() - growth
        if old[position : position + 1] != "\\":
            growth += _GROWTH
            column += len(old[done:position].encode("utf-16-le")) // 2
            done = position
            yield column


def _shift_line(line: str, column: int, escaped: list[int]) -> str:
    segments, passed = line.split(","), bisect_left(escaped, column)
    for index, segment in enumerate(segments):
        if first := _FIRST_NUMBER.match(segment):
            step = _decode(first[0])
            column += step
            if more := bisect_left(escaped, column) - passed:
                segments[index] = _encode(step + _GROWTH * more) + segment[first.end() :]
                passed += more
    return ",".join(segments)


def _decode(digits: str) -> int:
    bits = sum((_BASE64.index(digit) & 31) << 5 * place for place, digit in enumerate(digits))
    return -(bits >> 1) if bits & 1 else bits >> 1


def _encode(number: int) -> str:
    bits, digits = abs(number) << 1 | (number < 0), ""
    while bits > 31:
        digits += _BASE64[bits & 31 | 32]
        bits >>= 5
    return digits + _BASE64[bits]


# Hashes


def changed_hashes(before: bytes, after: bytes) -> dict[bytes, bytes]:
    """The new hash for each old one. It is as long, so putting it in moves nothing."""
    algorithms = ("sha256", "sha384", "sha512") if before != after else ()
    return {_hash(name, before): _hash(name, after) for name in algorithms}


def with_hashes(data: bytes, changed: Mapping[bytes, bytes]) -> bytes:
    return HASH_IN_BYTES.sub(lambda match: changed.get(match[0], match[0]), data)


def without_hashes(text: str) -> str:
    """A wrong hash shows in the browser, which refuses the file."""
    return _HASH.sub("", text) if "sha" in text else text


def _hash(algorithm: str, data: bytes) -> bytes:
    return b"%b-%b" % (algorithm.encode(), base64.b64encode(hashlib.new(algorithm, data).digest()))
