from .interface import Run, compare, import_dataset, load, run
from .results.summary import Row
from .scoring import Case, Scorer

__all__ = ["Case", "Row", "Run", "Scorer", "compare", "import_dataset", "load", "run"]
