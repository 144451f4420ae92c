"""The built-in datasets: invented people on generated pages.

Every word comes from the files under `words/`, so a profile depends on its seed and on no
library's data. Contacts are reserved for fiction, and places and employers are invented.
"""

from random import Random

from falsetrail.bench.datasets.dataset import Profile
from falsetrail.bench.datasets.fiction.biographies import biography
from falsetrail.bench.datasets.fiction.crowded import crowded_site
from falsetrail.bench.datasets.fiction.homepages import homepage

STYLES = ("neat", "geeky", "colorful", "fancy", "formal")


def invent(dataset: str, seed: int, number: int, profile_id: str) -> Profile:
    draw = Random(f"{dataset}/{seed}/{number}")
    if dataset == "synthetic":
        # The styles take turns, so that the first few profiles are a fair sample.
        return homepage(draw, profile_id, STYLES[number % len(STYLES)])
    if dataset == "hard":
        return crowded_site(draw, profile_id)
    return biography(draw, profile_id, dataset)
