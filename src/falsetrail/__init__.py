"""Audit, protect and verify personal pages against scrapers.

The names in `__init__.pyi` are the public interface. They are imported on first use, so that the
command line starts at once.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
