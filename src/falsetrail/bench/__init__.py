"""The researcher's benchmark: a grid of attacks and defences, run into a store and scored.

Its names are imported on first use, since `audit` borrows only the models and the extractors.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from falsetrail.bench.interface import Row, Run, compare, import_dataset, load, run
    from falsetrail.bench.scoring import Case, Scorer

__all__ = ["Case", "Row", "Run", "Scorer", "compare", "import_dataset", "load", "run"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.interface"), name)
