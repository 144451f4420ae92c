"""Fuzz each pattern of the middleware with repeated pieces, in search of a cost that is not linear.

It prints the worst ratios of processor time for ten times the text. A linear pattern gives about 10
and a quadratic one 100. It exits 1 over 20, since the worst of thousands of tries has some noise.
"""

import gc
import random
import re
import sys
import time
from functools import partial
from statistics import median

from falsetrail.html.scripts import of_page
from falsetrail.serve import bodies, editor, kinds, messages, own_files, wordpress

_MODULES = (bodies, editor, kinds, messages, own_files, wordpress, of_page)
#: These are only ever tried at one place.
_ANCHORED = ("_ROOT", "_OFFICE", "_JSON", "MEDIA", "_HOST", "_CREDENTIAL", "_PLAIN_PART", "_NONCE")
_SIGNS = [*"<>\"'= /\\-:&1a\n", "<a ", '<a b="', "<!--", "<?", "class=", "<script ", "</"]
_SIZE, _TRIES = 3000, 150
#: Below this many seconds, the clock's noise decides the ratio.
_NOTICEABLE = 0.003


def _seconds(work, text, times=1):
    start = time.process_time()
    for _ in range(times):
        work(text)
    return (time.process_time() - start) / times


def _works():
    for module in _MODULES:
        for name, value in vars(module).items():
            for each in value if isinstance(value, tuple | list) else [value]:
                if isinstance(each, re.Pattern) and name != "_COULD_BE_A_CONTACT":
                    yield name, each.pattern, each.match if name in _ANCHORED else each.findall
    yield (
        "nonces",
        editor._NONCE.pattern + " token",
        partial(editor._without_nonces, mark="", nonces={}),
    )
    yield "marks", "data-falsetrail public", editor._has_open_mark


def _worst(pattern, work):
    chance, is_bytes = random.Random(0), isinstance(pattern, bytes)
    words = re.findall(r"[a-zA-Z][a-zA-Z-]+", re.sub(r"\\.", " ", str(pattern)))
    pieces = [_SIGNS, words or _SIGNS, [f"<{word} " for word in words] or _SIGNS]
    for _ in range(_TRIES):
        start, unit = (
            "".join(chance.choice(chance.choice(pieces)) for _ in range(chance.randint(1, 3)))
            for _ in range(2)
        )
        short, long = (start + unit * (size // len(unit)) for size in (_SIZE, 10 * _SIZE))
        short, long = (short.encode(), long.encode()) if is_bytes else (short, long)
        if _seconds(work, long) > _NOTICEABLE:
            ratios = [_seconds(work, long) / _seconds(work, short, 10) for _ in range(7)]
            yield median(ratios), start, unit


def main() -> None:
    gc.disable()
    rows = [(max(_worst(p, work), default=(0, "", "")), name) for name, p, work in _works()]
    for (ratio, start, unit), name in sorted(rows)[-6:]:
        print(f"{name}: {ratio:.1f} times, on {start!r} and then {unit!r} repeated")
    sys.exit(max(rows)[0][0] > 20)


if __name__ == "__main__":
    main()
