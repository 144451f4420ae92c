"""The researcher's benchmark: a grid of attacks and defences, run into a store and scored."""

from falsetrail.bench.interface import Row, Run, compare, import_dataset, load, run
from falsetrail.scoring import Case, Scorer

__all__ = ["Case", "Row", "Run", "Scorer", "compare", "import_dataset", "load", "run"]
