"""The researcher's benchmark: a grid of attacks and defences, run into a store and scored.

The names in `__init__.pyi` are imported on first use, since `audit` borrows only the models and
the extractors.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
