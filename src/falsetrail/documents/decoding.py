"""Bytes to text, and edits to the text back to bytes."""

from collections.abc import Iterable
from typing import NamedTuple

from bs4.dammit import EncodingDetector, UnicodeDammit


class Edit(NamedTuple):
    """Put `text` in place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes, name: str) -> Decoded:
    declared = EncodingDetector.find_declared_encoding(data, is_html=True)
    result = UnicodeDammit(data, user_encodings=["utf-8", declared or "utf-8", "windows-1252"])
    return Decoded(result.unicode_markup or "", result.original_encoding or "utf-8")


def splice(text: str, edits: Iterable[Edit]) -> str:
    parts: list[str] = []
    position = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        parts += (text[position : edit.start], edit.text)
        position = max(position, edit.end)
    return "".join(parts) + text[position:]
