"""A page's text as a person reads it, and where each piece of it stands.

A text layer gives letter-spacing as spaces, narrow spaces as none, a footnote's mark or an icon as
part of a word, and an underscore that TeX draws as a rule as a gap. Such lines are mended from
their glyphs' places. That is slow, so only a line that may hold a contact is measured.
"""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix

from falsetrail.documents.cutting import Cutter
from falsetrail.documents.pdf.objects import MAX_FORM_DEPTH
from falsetrail.scan import Edit, Span, splice

Point = tuple[float, float]

#: Each part starts with a sign that is sought fast.
MAY_BE_A_CONTACT = re.compile(
    r"@|\+\d[\d ().-]{7}|[-. ]\d{3}[-. ]\d{4}\b| \d{4} \d{4}\b|el(?<=\b[Tt]el)[.:]|hone\b"
)
# A formula is spaced too, but has signs between its letters.
_SPACED = re.compile(r" [^\s=] (?:[\w.@_()-] ){4}(?:\S{1,2} )*\S")
_STREET = re.compile(r"\d(?<=[a-zA-Z]\d)\d{0,4} ?[A-Z][a-z]{2}")
_UNSPACED = re.compile(r"\s[^\s/]{22}")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|re|[eoa])\b")
#: Stands between a footnote's mark and its word. No contact goes on past it.
_DAGGER = "†"
_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
#: pdfium's signs for a hyphen that ends a line, and the codes of ligatures in TeX's bitmap fonts.
_TIDY = {
    **dict(zip(range(0x0B, 0x10), _LIGATURES, strict=True)),
    **dict(zip(range(0x1B, 0x20), _LIGATURES, strict=True)),
    **{0x02: "-\n", 0xFFFE: "-\n", 0x0D: ""},
}
_UNTIDY = re.compile(f"[{''.join(map(chr, _TIDY))}]")
_BLANK = " \t\r\n\xa0"
# As parts of the font's size.
_WORD_GAP, _NARROW_GAP, _RAISED, _SMALLER, _THIN = 0.17, 0.07, 0.2, 0.9, 0.15
_ASCENT, _DESCENT, _OVERHANG = 0.86, 0.26, 0.06


class Run(NamedTuple):
    """Glyphs on one baseline. In points from the lower left of the page as it is shown."""

    text: str
    #: The direction of writing. `start` and `end` are measured along it, and `baseline` across.
    direction: Point
    start: float
    end: float
    baseline: float
    size: float

    def point(self, along: float, above: float = 0) -> Point:
        (x, y), across = self.direction, self.baseline + above
        return along * x - across * y, along * y + across * x

    def corners(self) -> list[Point]:
        left, right = self.start - _OVERHANG * self.size, self.end + _OVERHANG * self.size
        low, high = -_DESCENT * self.size, _ASCENT * self.size
        return [self.point(*at) for at in ((left, low), (right, low), (right, high), (left, high))]

    def bounds(self) -> tuple[float, float, float, float]:
        across, up = zip(*self.corners(), strict=True)
        return min(across), min(up), max(across), max(up)

    def adjoins(self, other: "Run") -> bool:
        reach, gap = max(self.size, other.size), max(other.start - self.end, self.start - other.end)
        is_level = abs(other.baseline - self.baseline) < _RAISED * reach
        return self.direction == other.direction and is_level and gap < 1.5 * reach


def tidied(text: str) -> str:
    return _UNTIDY.sub(lambda sign: _TIDY[ord(sign[0])], text)


class Lines:
    """The text of one open page. `shown` turns its coordinates into those of a `Run`."""

    def __init__(self, page: Any, shown: PdfMatrix) -> None:
        self._page, self._shown, self._layer = page, shown, page.get_textpage()
        self._raw: str = self._layer.get_text_range()
        self._edits = list(self._mends())
        self.text = tidied(splice(self._raw, self._edits))

    def runs(self, span: Span) -> list[Run]:
        """Return a stretch of the text as it is laid out: one run, unless it breaks or jumps."""
        runs: list[Run] = []
        for at in range(*span):
            char, position = self.text[at], self._positions[at]
            if position is None:
                if runs and char != _DAGGER:
                    runs[-1] = runs[-1]._replace(text=runs[-1].text + char)
            elif runs and (last := runs[-1]).adjoins(glyph := self._glyph(position)):
                # A PDF has right-to-left text in the order in which it is seen.
                is_before = glyph.end <= last.start + 1 and _is_leftward(char)
                runs[-1] = last._replace(
                    text=char + last.text if is_before else last.text + char,
                    start=min(last.start, glyph.start),
                    end=max(last.end, glyph.end),
                    size=max(last.size, glyph.size),
                )
            else:
                runs.append(self._glyph(position)._replace(text=char))
        return runs

    def cut_by(self, cutter: Cutter) -> list[Run]:
        return [run for cut in cutter.cuts(self.text) for run in self.runs(cut.span)]

    def words(self, span: Span | None = None) -> Iterator[Run]:
        """Yield the runs of each word. Its last ends with a space if one follows it."""
        for word in re.compile(r"\S+").finditer(self.text, *span or ()):
            runs = self.runs(Span(*word.span()))
            space = " " * self.text[word.end() : word.end() + 1].isspace()
            yield from (*runs[:-1], *(last._replace(text=last.text + space) for last in runs[-1:]))

    @cached_property
    def _positions(self) -> list[int | None]:
        """For each character of the text, where its glyph is in pdfium's own."""
        letters: list[tuple[str, int | None]] = [(char, at) for at, char in enumerate(self._raw)]
        for edit in reversed(self._edits):
            letters[edit.start : edit.end] = [(char, None) for char in edit.text]
        return [at if each.strip() else None for char, at in letters for each in tidied(char)]

    def _mends(self) -> Iterator[Edit]:
        text = self._raw
        signs = (_SPACED, MAY_BE_A_CONTACT, _STREET, _UNSPACED)
        hints = (hint.end() - 1 for each in signs for hint in each.finditer(text))
        for start in sorted({text.rfind("\n", 0, hint) + 1 for hint in hints}):
            line = text[start : (text.find("\n", start) + 1) or len(text)]
            places = [start + at for at, char in enumerate(line) if char not in _BLANK]
            glyphs = [self._glyph(at) for at in places]
            spacing, icons = _letter_spacing(line, glyphs), self._icons(places)
            rooms = [other.start - one.end for one, other in pairwise(glyphs)]
            # Letter-spacing that is too slight for pdfium to notice is in every gap.
            usual = median(rooms) if rooms and _UNSPACED.search(f" {line}") else math.inf
            for (at, one), (following, other) in pairwise(zip(places, glyphs, strict=True)):
                gap = between = text[at + 1 : following]
                room = other.start - one.end
                if _is_mark(other, one) and not _ORDINAL.match(text, following):
                    between = gap + _DAGGER
                elif not gap and _is_mark(one, other):
                    between = _DAGGER
                elif gap and "@" in line and (rules := self._rules_between(one, other)):
                    between = "_" * rules
                elif spacing and room < spacing + _WORD_GAP * one.size:
                    between = ""
                elif at in icons or following in icons or room - usual > _NARROW_GAP * one.size:
                    between = gap or " "
                if between != gap:
                    yield Edit(at + 1, following, between)

    def _icons(self, places: list[int]) -> set[int]:
        """Return the letters that stand before a word or a number in a font of their own."""
        objects = (raw.FPDFText_GetTextObject(self._layer, self._index(at)) for at in places)
        fonts = [bytes(raw.FPDFTextObj_GetFont(each)) for each in objects]
        return {
            at
            for at, before, own, after in zip(places, [b"", *fonts], fonts, fonts[1:], strict=False)
            if before != own != after and re.match(r"[a-zA-Z\d][\w+(]", self._raw[at : at + 2])
            if not self._raw[at - 1 : at].isalnum() or not self._raw[at + 1].isalpha()
        }

    def _index(self, position: int) -> int:
        units = len(self._raw[:position].encode("utf-16-le")) // 2 if self._is_wide else position
        return int(raw.FPDFText_GetCharIndexFromTextIndex(self._layer, units))

    @cached_property
    def _is_wide(self) -> bool:
        return max(self._raw, default="") > "\uffff"

    def _glyph(self, position: int) -> Run:
        layer, index, shown = self._layer.raw, self._index(position), self._shown
        box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetLooseCharBox(layer, index, box)
        raw.FPDFText_GetMatrix(layer, index, matrix)
        raw.FPDFText_GetCharOrigin(layer, index, x, y)
        a, b = matrix.a * shown.a + matrix.b * shown.c, matrix.a * shown.b + matrix.b * shown.d
        angle = round(math.atan2(b, a), 3)
        across, up = round(math.cos(angle), 3), round(math.sin(angle), 3)
        origin = shown.on_point(x.value, y.value)
        left, low, right, high = shown.on_rect(box.left, box.bottom, box.right, box.top)
        ends = [u * across + v * up for u in (left, right) for v in (low, high)]
        size = abs(raw.FPDFText_GetFontSize(layer, index) * math.hypot(matrix.c, matrix.d))
        # A bitmap font may state any size.
        extent = high - low if abs(across) > abs(up) else right - left
        size = size if size > extent / 3 else extent or 1
        start, baseline = origin[0] * across + origin[1] * up, origin[1] * across - origin[0] * up
        # Ink that overhangs would tell which letter a gap began with.
        start = start if abs(start - min(ends)) < _THIN * size else min(ends)
        return Run("", (across, up), start, max(ends), baseline, size)

    def _rules_between(self, one: Run, other: Run) -> int:
        slack = _THIN * one.size
        return sum(
            abs(low - one.baseline) < 2 * slack and high - low < slack + 1
            for left, low, right, high in self._rules
            if one.end - slack < left and right < other.start + slack
        )

    @cached_property
    def _rules(self) -> list[tuple[float, ...]]:
        """The bounds of each path that is as small as a letter."""
        found = []
        for path in self._page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=MAX_FORM_DEPTH):
            bounds, holder = path.get_bounds(), path.container
            while holder is not None:
                bounds, holder = holder.get_matrix().on_rect(*bounds), holder.container
            found.append(self._shown.on_rect(*bounds))
        return [each for each in found if each[2] - each[0] < 30 and each[3] - each[1] < 5]


def _letter_spacing(line: str, glyphs: list[Run]) -> float:
    """Return the usual gap in the line's longest run of single letters; 0 for a row of a table."""
    run = max(_SPACED.finditer(f" {line}"), key=lambda run: len(run[0]), default=None)
    if not run or not re.search(r"[^\W\d]|[+@]", line):
        return 0
    skipped = len(line[: run.start()].replace(" ", ""))
    spaced = glyphs[skipped : skipped + len(run[0].replace(" ", ""))]
    if len(spaced) < 2:
        return 0
    usual = median(other.start - one.end for one, other in pairwise(spaced))
    return usual if 0 < usual < spaced[0].size else 0


def _is_leftward(char: str) -> bool:
    return unicodedata.bidirectional(char) in ("R", "AL")


def _is_mark(mark: Run, beside: Run) -> bool:
    rise = mark.baseline - beside.baseline
    return _RAISED * beside.size < rise < beside.size and mark.size < _SMALLER * beside.size
