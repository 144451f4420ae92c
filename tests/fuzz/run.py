"""Fuzz one parser with atheris, guided by coverage. Other arguments go to libFuzzer.

.venv/bin/uv pip install --python .venv/bin/python atheris
.venv/bin/python tests/fuzz/run.py html -max_total_time=600
"""

import sys
import tempfile
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))

with atheris.instrument_imports(include=["falsetrail"]):
    from fuzz.targets import SEEDS, TARGETS

    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"Name one of {', '.join(TARGETS)}.")
    name = sys.argv.pop(1)
    # Formats import their parts on first use, and only these imports are instrumented.
    for seed in SEEDS[name]:
        TARGETS[name](seed.encode())

with tempfile.TemporaryDirectory() as corpus:
    for number, seed in enumerate(SEEDS[name]):
        Path(corpus, str(number)).write_text(seed, encoding="utf-8")
    atheris.Setup([*sys.argv, "-timeout=10", "-max_len=2000", corpus], TARGETS[name])
    atheris.Fuzz()
