"""Prepare a page for a model: cut it to fit, gather its pictures, or retokenize it."""

import io
import json
import random
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from PIL import Image

from falsetrail.errors import require

# Parts overlap by this many characters, so that a value cut by one is whole in the next.
_OVERLAP = 160
# No tokenizer averages more characters a token on real text; this bounds what is counted at once.
_LONGEST_TOKEN = 12
# Attention costs the square of a part's length, so a page that must be split anyway gets parts
# well below the context: four of them take less than half the time of one full context.
_SHORT_PART = 2048
_PARTS_A_CONTEXT = 4
# A sheet is square, because vision models stretch a picture to squares.
_SHEET_SIDE = 512
_WIDEST, _TALLEST = 1024, 160
_GAP = 6
#: The rate that Provilkov et al. recommend.
DROPOUT = 0.1
# Longer runs of letters are taken in pieces, which keeps the time linear.
_WORD = re.compile(r"[^\W\d_]{2,24}")


def to_read(text: str, budget: int, count_tokens: Callable[[str], int]) -> Iterator[str]:
    """The whole text where it fits in `budget` tokens; else its parts."""
    if next(split(text, budget, count_tokens)) != text:
        budget = min(budget, max(budget // _PARTS_A_CONTEXT, _SHORT_PART))
    return split(text, budget, count_tokens)


def split(text: str, budget: int, count_tokens: Callable[[str], int]) -> Iterator[str]:
    """Overlapping parts of at most `budget` tokens each, ending at line ends where possible."""
    start = 0
    while True:
        end = min(start + budget * _LONGEST_TOKEN, len(text))
        while end > start + 1 and (tokens := count_tokens(text[start:end])) > budget:
            end = _boundary(text, start, start + max((end - start) * budget // tokens - 1, 1))
        yield text[start:end]
        if end == len(text):
            return
        back = end - min(_OVERLAP, (end - start) // 3)
        start = text.find(" ", back, end) + 1 or back


def _boundary(text: str, start: int, end: int) -> int:
    earliest = end - (end - start) // 5
    return text.rfind("\n", earliest, end) + 1 or text.rfind(" ", earliest, end) + 1 or end


def gather(images: Sequence[bytes]) -> tuple[bytes, ...]:
    """Sheets of the small pictures, top to bottom, and then the others as they are."""
    sheets: list[list[Image.Image]] = []
    others = []
    used = _SHEET_SIDE
    for data in dict.fromkeys(images):
        picture = _open_if_small(data)
        if picture is None:
            others.append(data)
            continue
        used += picture.height + _GAP
        if used > _SHEET_SIDE:
            sheets.append([])
            used = picture.height + _GAP
        sheets[-1].append(picture)
    return (*map(_draw, sheets), *others)


def _open_if_small(data: bytes) -> Image.Image | None:
    try:
        picture = Image.open(io.BytesIO(data))
        is_small = picture.width <= _WIDEST and picture.height <= _TALLEST
        return picture.convert("RGBA") if is_small else None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        # It goes to the model, whose failure is reported with the answer.
        return None


def _draw(pictures: Sequence[Image.Image]) -> bytes:
    side = max(_SHEET_SIDE, *(picture.width for picture in pictures))
    sheet = Image.new("RGB", (side, side), "white")
    top = _GAP
    for picture in pictures:
        sheet.paste(picture, (0, top), picture)
        top += picture.height + _GAP
    file = io.BytesIO()
    sheet.save(file, "PNG")
    return file.getvalue()


def retokenize(text: str, separator: str, seed: int, dropout: float = DROPOUT) -> str:
    """BPE-dropout (Provilkov et al., 2020) on text, so that it works on any model.

    The merges are learned from the text itself. With none dropped, every word comes out whole.
    """
    ranks = _learn(_WORD.findall(text))
    chance = random.Random(seed)

    def segment(match: re.Match[str]) -> str:
        pieces = list(match[0])
        while merges := [
            (ranks[pair], index)
            for index, pair in enumerate(pairwise(pieces))
            if pair in ranks and chance.random() >= dropout
        ]:
            index = min(merges)[1]
            pieces[index : index + 2] = [pieces[index] + pieces[index + 1]]
        return separator.join(pieces)

    return _WORD.sub(segment, text)


def _learn(words: list[str]) -> dict[tuple[str, ...], int]:
    """The rank of each merge: the most frequent pair first, until every word is one piece."""
    library = require("tokenizers", "bench")
    tokenizer, enough = library.Tokenizer(library.models.BPE()), 2 * sum(map(len, set(words)))
    trainer = library.trainers.BpeTrainer(vocab_size=enough, show_progress=False)
    tokenizer.train_from_iterator(words, trainer)
    merges = json.loads(tokenizer.to_str())["model"]["merges"]
    return {tuple(pair): rank for rank, pair in enumerate(merges)}
