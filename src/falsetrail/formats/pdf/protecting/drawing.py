"""The instructions of a page or a form, from which single glyphs can be taken out."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import pikepdf
from pikepdf import Array, ContentStreamInstruction, Dictionary, Object, Operator, Page, String

from falsetrail.details import Details
from falsetrail.formats.pdf.objects import content_streams
from falsetrail.formats.pdf.protecting.scrubbing import clear_entries


class Drawing:
    def __init__(self, holder: Page | Object) -> None:
        self.holder = holder
        self.instructions = parse(holder)
        # By instruction, then by string and byte: the glyph's length, and the move it made.
        self._cuts: dict[int, dict[tuple[int, int], tuple[int, float]]] = defaultdict(dict)
        self.is_changed = False

    def cut(self, instruction: int, string: int, start: int, length: int, move: float) -> None:
        """Replace one glyph by a move of its own width, so that no other glyph shifts."""
        self._cuts[instruction][string, start] = length, move
        self.is_changed = True

    def drop_replacement_text(self, instruction: int) -> None:
        tag, properties = self.instructions[instruction].operands
        if isinstance(properties, Dictionary) and "/ActualText" in properties:
            del properties["/ActualText"]
            self._replace(instruction, tag, properties)

    def clear_properties(self, hide: Details) -> None:
        """Marked content can carry a value as its alt text or replacement text."""
        for index, instruction in enumerate(self.instructions):
            if str(instruction.operator) in ("BDC", "DP") and len(instruction.operands) == 2:
                tag, properties = instruction.operands
                if isinstance(properties, Dictionary) and clear_entries(properties, hide):
                    self._replace(index, tag, properties)

    def write(self, pdf: pikepdf.Pdf) -> None:
        data = pikepdf.unparse_content_stream(list(self._edited()))
        if isinstance(self.holder, Page):
            self.holder.obj.Contents = pdf.make_stream(data)
        else:
            self.holder.write(data)

    def _replace(self, index: int, *operands: Object) -> None:
        self.instructions[index] = ContentStreamInstruction(
            operands, self.instructions[index].operator
        )
        self.is_changed = True

    def _edited(self) -> Iterator[Any]:
        for index, instruction in enumerate(self.instructions):
            if index not in self._cuts:
                yield instruction
                continue
            operands, operator = list(instruction.operands), str(instruction.operator)
            if operator == '"':
                yield operands[:1], Operator("Tw")
                yield operands[1:2], Operator("Tc")
            if operator in ("'", '"'):
                yield [], Operator("T*")
            yield [Array(_without(shown(operands), self._cuts[index]))], Operator("TJ")


def parse(holder: Page | Object, operators: str = "") -> list[Any]:
    """The instructions with these operators; by default, all."""
    if isinstance(holder, Page) and not content_streams(holder):
        return []
    try:
        return pikepdf.parse_content_stream(holder, operators)
    except (TypeError, IndexError) as error:
        raise pikepdf.PdfError("a page's instructions cannot be read") from error


def shown(operands: list[Any]) -> list[Any]:
    """The strings and the moves of any of the four instructions that show text."""
    return list(operands[-1]) if isinstance(operands[-1], Array) else operands[-1:]


def _without(members: list[Any], cuts: dict[tuple[int, int], tuple[int, float]]) -> list[Any]:
    kept: list[Any] = []

    def move(distance: float) -> None:
        # One move for a whole value: the widths of its letters would spell it.
        if kept and isinstance(kept[-1], float):
            distance += kept.pop()
        kept.append(round(distance, 4))

    for number, member in enumerate(members):
        if not isinstance(member, String):
            move(float(member) if isinstance(member, int | Decimal) else 0.0)
            continue
        data, position = bytes(member), 0
        for start in [start for start in range(len(data)) if (number, start) in cuts]:
            if start > position:
                kept.append(String(data[position:start]))
            length, distance = cuts[number, start]
            move(float(distance))
            position = start + length
        if position < len(data):
            kept.append(String(data[position:]))
    return kept
