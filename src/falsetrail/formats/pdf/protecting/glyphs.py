"""Follow a page's instructions, to learn which glyph each one draws, and where."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from pikepdf import Dictionary, Matrix, Name, Object, Page, Stream, String

from falsetrail.formats.pdf.limits import MAX_FORM_DEPTH
from falsetrail.formats.pdf.objects import entry, listed, text_of
from falsetrail.formats.pdf.protecting.drawing import Drawing, shown
from falsetrail.formats.pdf.protecting.fonts import Font

Point = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Replacement:
    """Marked content whose ActualText some extractors give in place of its glyphs."""

    text: str
    drawing: Drawing
    instruction: int


@dataclass(frozen=True, eq=False)
class Glyph:
    text: str
    start: Point
    end: Point
    size: float
    replacements: tuple[Replacement, ...]
    drawing: Drawing
    #: The arguments of `Drawing.cut`.
    place: tuple[int, int, int, int, float]

    def cut(self) -> None:
        self.drawing.cut(*self.place)
        for replacement in self.replacements:
            replacement.drawing.drop_replacement_text(replacement.instruction)


@dataclass
class _State:
    """The part of the graphics state that places text."""

    matrix: Matrix = field(default_factory=Matrix)
    font: Font = field(default_factory=lambda: Font(Dictionary()))
    size: float = 0
    #: By the operator that sets each.
    spacing: dict[str, float] = field(
        default_factory=lambda: {"Tc": 0, "Tw": 0, "Tz": 100, "TL": 0, "Ts": 0}
    )


class Typesetting:
    """The glyphs of a file's pages. A form that several pages draw is one `Drawing`."""

    def __init__(self) -> None:
        self.drawings: dict[tuple[int, int], Drawing] = {}
        self._fonts: dict[object, Font] = {}

    def glyphs(self, page: Page) -> list[Glyph]:
        drawing = self.drawings.setdefault(page.obj.objgen, Drawing(page))
        return list(_Run(self, drawing, entry(page.obj, "/Resources"), _State()).glyphs())

    def form(self, stream: Object) -> Drawing:
        if stream.objgen not in self.drawings:
            self.drawings[stream.objgen] = Drawing(stream)
        return self.drawings[stream.objgen]

    def font(self, specification: Object) -> Font:
        key = specification.objgen if specification.is_indirect else specification.unparse()
        if key not in self._fonts:
            self._fonts[key] = Font(specification)
        return self._fonts[key]


@dataclass
class _Run:
    """One pass through one drawing."""

    typesetting: Typesetting
    drawing: Drawing
    resources: Object
    state: _State
    depth: int = 0
    marks: list[Replacement | None] = field(default_factory=list)
    saved: list[_State] = field(default_factory=list)
    line: Matrix = field(default_factory=Matrix)
    pen: Matrix = field(default_factory=Matrix)

    def glyphs(self) -> Iterator[Glyph]:
        for index, instruction in enumerate(self.drawing.instructions):
            operator, operands = str(instruction.operator), list(instruction.operands)
            numbers = _numbers(operands)
            self._set_state(operator, operands, numbers)
            self._move(operator, numbers)
            if operator in ("Tj", "TJ", "'", '"') and operands:
                yield from self._show(index, shown(operands))
            elif operator == "Do" and operands:
                yield from self._draw_form(self._resource("/XObject", operands[0]))
            elif operator in ("BMC", "BDC"):
                self.marks.append(self._replacement(index, operands))
            elif operator == "EMC" and self.marks:
                self.marks.pop()

    def _set_state(self, operator: str, operands: list[Any], numbers: list[float]) -> None:
        state = self.state
        match operator, numbers:
            case "q", _:
                self.saved.append(replace(state))
            case "Q", _ if self.saved:
                self.state = self.saved.pop()
            case "cm", [_, _, _, _, _, _]:
                state.matrix = Matrix(*numbers) @ state.matrix
            case "Tf", [size]:
                state.font = self.typesetting.font(self._resource("/Font", operands[0]))
                state.size = size
            case "Tc" | "Tw" | "Tz" | "TL" | "Ts", [number]:
                state.spacing = {**state.spacing, operator: number}
            case "TD", [_, down]:
                state.spacing = {**state.spacing, "TL": -down}
            case '"', [word, character]:
                state.spacing = {**state.spacing, "Tw": word, "Tc": character}

    def _move(self, operator: str, numbers: list[float]) -> None:
        match operator, numbers:
            case "BT", _:
                self.line = Matrix()
            case "Tm", [_, _, _, _, _, _]:
                self.line = Matrix(*numbers)
            case "Td" | "TD", [x, y]:
                self.line = Matrix(1, 0, 0, 1, x, y) @ self.line
            case "T*" | "'" | '"', _:
                self.line = Matrix(1, 0, 0, 1, 0, -self.state.spacing["TL"]) @ self.line
            case _:
                return
        self.pen = self.line

    def _show(self, index: int, members: list[Any]) -> Iterator[Glyph]:
        state, spacing = self.state, self.state.spacing
        replacements = tuple(filter(None, self.marks))
        placed = self.pen @ state.matrix
        size = abs(state.size) * math.hypot(placed.c, placed.d)
        for number, member in enumerate(members):
            if not isinstance(member, String):
                self._advance(-sum(_numbers([member])) * state.size / 1000)
                continue
            offset = 0
            for code in state.font.split(bytes(member)):
                gap = spacing["Tc"] + (spacing["Tw"] if code.data == b" " else 0)
                distance = code.width * state.size / 1000 + gap
                start = self._point()
                self._advance(distance)
                move = -1000 * distance / (state.size or 1)
                place = (index, number, offset, len(code.data), move)
                yield Glyph(
                    code.text, start, self._point(), size, replacements, self.drawing, place
                )
                offset += len(code.data)

    def _advance(self, distance: float) -> None:
        across = distance * self.state.spacing["Tz"] / 100
        x, y = (0, distance) if self.state.font.is_vertical else (across, 0)
        self.pen = Matrix(1, 0, 0, 1, x, y) @ self.pen

    def _point(self) -> Point:
        return self.state.matrix.transform(self.pen.transform((0, self.state.spacing["Ts"])))

    def _draw_form(self, form: Object) -> Iterator[Glyph]:
        is_form = isinstance(form, Stream) and form.get("/Subtype") == Name.Form
        if is_form and self.depth < MAX_FORM_DEPTH:
            numbers = _numbers(listed(form.get("/Matrix")))
            matrix = (Matrix(*numbers) if len(numbers) == 6 else Matrix()) @ self.state.matrix
            resources = entry(form, "/Resources") if "/Resources" in form else self.resources
            yield from _Run(
                self.typesetting,
                self.typesetting.form(form),
                resources,
                replace(self.state, matrix=matrix),
                self.depth + 1,
                list(self.marks),
            ).glyphs()

    def _replacement(self, index: int, operands: list[Any]) -> Replacement | None:
        if len(operands) != 2:
            return None
        named = isinstance(operands[1], Name)
        properties = self._resource("/Properties", operands[1]) if named else entry(operands[1])
        text = text_of(properties.get("/ActualText"))
        return Replacement(text, self.drawing, index) if text else None

    def _resource(self, kind: str, name: object) -> Object:
        known = entry(self.resources, kind)
        return entry(known.get(name) if isinstance(name, Name) else None)


def _numbers(operands: list[Any]) -> list[float]:
    return [float(operand) for operand in operands if isinstance(operand, int | Decimal)]
