"""vCards and calendars: their lines as programs read them, and their public copies."""

import binascii
import quopri
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from falsetrail.document import Document
from falsetrail.documents.cutting import CannotCut, Cutter, Offer
from falsetrail.reading import Check

# A line goes on after a break and a blank; in quoted-printable also after "=" and a break.
_LINE = re.compile(
    r"(?i:[^\r\n:]*QUOTED-PRINTABLE)(?:=\r?\n|\r?\n[ \t]|[^\r\n])*[\r\n]*"
    r"|(?:\r?\n[ \t]|[^\r\n])+[\r\n]*|[\r\n]+"
)
_PARTS = re.compile(r'(?:([\w-]+)\.)?([\w-]+)((?:;(?:"[^"]*"|[^":])*)?):(.*)', re.DOTALL)
#: People read these, so words can stand in them. Any other property goes whole.
_PROSE = ("NOTE", "DESCRIPTION", "SUMMARY", "LOCATION", "COMMENT", "FN", "TITLE", "X-WR-CALNAME")
#: Their ids and dates look like addresses and numbers, so only a known value counts in them.
_TECHNICAL = re.compile(
    r"UID|RELATED-TO|PRODID|DT.*|TZ.*|.*DATE|BDAY|REV|CREATED|LAST-.*|RECURR.*|RRULE"
)
#: What is packed in these is not read, so they are left out.
_BINARY = ("PHOTO", "LOGO", "SOUND", "KEY", "ATTACH")
_NOTES = {"VCARD": "NOTE", **dict.fromkeys(("VEVENT", "VTODO", "VJOURNAL"), "DESCRIPTION")}
_SINGLE_PAGE = "-//falsetrail//in place of a document//EN"
_MOST_OCTETS = 75


class Line(NamedTuple):
    source: str
    group: str
    name: str
    parameters: str
    #: As people read it: unfolded and unescaped, with commas between an address's parts.
    value: str

    @property
    def text(self) -> str:
        return f"{self.parameters}\n;\n{self.value}".replace("\\n", "\n").replace("^n", "\n")


def lines_of(source: str) -> Iterator[Line]:
    for written in _LINE.findall(source):
        is_quoted = "QUOTED-PRINTABLE" in written.partition(":")[0].upper()
        unfolded = re.sub(r"=\r?\n" * is_quoted + "|" * is_quoted + r"\r?\n[ \t]", "", written)
        if not (parts := _PARTS.fullmatch(unfolded.rstrip("\r\n"))):
            yield Line(written, "", "", "", unfolded)
            continue
        group, name, parameters, value = parts.groups("")
        value = _decoded(value, parameters.upper(), name.upper())
        if name.upper() == "ADR":
            value = re.sub(r"(?<!\\);+", ", ", value).strip(", ")
        value = re.sub(r"\\(.)", lambda sign: "\n" if sign[1] in "nN" else sign[1], value)
        yield Line(written, group.lower(), name.upper(), parameters, value)


def _decoded(value: str, parameters: str, name: str) -> str:
    charset, data = re.search(r"CHARSET=\"?([\w-]+)", parameters), value.encode(errors="replace")
    with suppress(LookupError, ValueError):
        if "QUOTED-PRINTABLE" in parameters:
            return quopri.decodestring(data).decode(charset[1] if charset else "utf-8", "replace")
        if re.search(r"BASE64|ENCODING=B\b", parameters):
            data = b"" if name in _BINARY else binascii.a2b_base64(data + b"==")
            return data.decode(charset[1] if charset else "utf-8", "replace")
    return value


def card_text(source: str) -> str:
    return "\n;\n".join(line.text for line in lines_of(source))


def cut_out(document: Document, cutter: Cutter, offer: Offer) -> bytes:
    """Clear the values, and say so in each card's or event's note. Other lines stay as is."""
    end = "\r\n" if "\r\n" in document.text else "\n"
    # What is open, each with its lines so far.
    stack: list[list[Line]] = [[]]
    for line in lines_of(document.text):
        if line.name == "BEGIN":
            stack.append([])
        stack[-1].append(line)
        if line.name == "END" and len(stack) > 1:
            inner = _cleared(stack.pop(), cutter, offer, end)
            stack[-1].append(Line(inner, "", "", "", ""))
    text = "".join(_cleared(lines, cutter, offer, end) for lines in stack)
    if cutter.is_in(card_text(text)):
        raise CannotCut("a value runs over several of its fields")
    return document.decoded.encode(text)


def single_page(name: str, title: str, offer: Offer) -> bytes:
    note = f"{offer.sentence} {offer.url}"
    if name.lower().endswith(".vcf"):
        kind, lines = "VCARD", [("VERSION", "3.0"), ("FN", title), ("N", title), ("NOTE", note)]
        lines += [("PRODID", _SINGLE_PAGE)]
    else:
        kind, lines = "VCALENDAR", [("VERSION", "2.0"), ("PRODID", _SINGLE_PAGE)]
        lines += [("BEGIN", "VJOURNAL"), ("UID", title), ("DTSTAMP", "19700101T000000Z")]
        lines += [("SUMMARY", title), ("DESCRIPTION", note), ("END", "VJOURNAL")]
    every = [("BEGIN", kind), *lines, ("END", kind)]
    return "".join(_written(key, text, "\r\n") for key, text in every).encode()


def compare(original: Document, copy: Document, cutter: Cutter) -> list[Check]:
    kept = {line.source for line in lines_of(copy.text)}
    if any(line.startswith(f"PRODID:{_SINGLE_PAGE}") for line in kept):
        return [Check.of("text", "source", "")]
    gone = [
        line.name
        for line in lines_of(original.text)
        if not (line.source in kept or line.group or line.name in _NOTES.values())
        and not _kinds_in(line, cutter)
    ]
    fault = f"its line {gone[0]} is gone or changed" if gone else ""
    is_left = cutter.is_in(card_text(copy.text))
    return [Check.of("text", "source", "a value is still in it" if is_left else fault)]


def _kinds_in(line: Line, cutter: Cutter) -> list[str]:
    """Return the kind of each value that a line holds, or "" for what may hold any."""
    if line.name in _BINARY and re.search(r"(?i)base64|encoding=b\b|:data:", line.source[:200]):
        return [""]
    if line.name == "GEO" and "address" in cutter.doubted:
        return ["address"]
    cutter = replace(cutter, doubted=()) if _TECHNICAL.fullmatch(line.name) else cutter
    return [cut.kind for cut in cutter.cuts(line.text)] if line.value else []


def _cleared(lines: list[Line], cutter: Cutter, offer: Offer, end: str) -> str:
    """Return the source of one card, event or the like, without its values."""
    holding = [line for line in lines if _kinds_in(line, cutter)]
    if not holding:
        return "".join(line.source for line in lines)
    note_name = _NOTES.get(lines[0].value.strip().upper(), "") if lines[0].name == "BEGIN" else ""
    # Apple's cards give a property its label in another line of the same group.
    groups = {line.group for line in holding if line.group and line.name not in _PROSE}
    kept, note, gone = [], list[str](), dict[str, None]()
    for line in lines:
        if line.name == note_name and note_name:
            note.append(cutter.cleared(line.value, offer))
        elif line not in holding:
            kept += [] if line.group in groups else [line.source]
        elif line.name in _PROSE:
            kept.append(_written(line.name, cutter.cleared(line.value, offer), end))
        elif line.name == "UID":
            # It must be there, and differ from that of each other event.
            rest = "".join(each.value for each in lines if each.name in ("DTSTART", "FN"))
            kept.append(_written("UID", cutter.cleared(f"{line.value} {rest}", offer), end))
        else:
            gone |= dict.fromkeys(filter(None, _kinds_in(line, cutter)))
    if note_name:
        note.append(" ".join([*map(offer.neutral, gone), offer.sentence, offer.url]).strip())
        # A calendar's properties come before what is inside the event, such as an alarm.
        at = next((i for i, each in enumerate(kept) if i and each.upper().startswith("BEGIN:")), -1)
        kept.insert(at, _written(note_name, "\n".join(note), end))
    return "".join(kept)


def _written(name: str, text: str, end: str) -> str:
    escaped = re.sub(r"\r\n?|\n", r"\\n", re.sub(r"[\\;,]", r"\\\g<0>", text))
    rows = [""]
    for char in f"{name}:{escaped}":
        if len(f"{rows[-1]}{char}".encode()) > _MOST_OCTETS:
            rows.append(" ")
        rows[-1] += char
    return end.join([*rows, ""])
