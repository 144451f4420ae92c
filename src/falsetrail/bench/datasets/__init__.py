"""Labelled profiles: the built-in fictional sets, folders of them, and their other formats."""

from falsetrail.bench.datasets.conversion import convert, is_convertible, is_web_page
from falsetrail.bench.datasets.dataset import Dataset, Profile
from falsetrail.bench.datasets.opening import BUILT_IN, open_dataset

__all__ = [
    "BUILT_IN",
    "Dataset",
    "Profile",
    "convert",
    "is_convertible",
    "is_web_page",
    "open_dataset",
]
