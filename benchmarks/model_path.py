"""Eight answers for a corpus page: the fast path against one `generate` call a question.

Both use the same model, number type, prompts and stop rules. Each runs in a process of its own,
whose peak memory is then its own. Loading the model is not timed.
"""

import argparse
import json
import multiprocessing
import resource
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from statistics import mean
from unittest.mock import patch

from measuring import CORPUS, Cost, faster

from falsetrail.bench.datasets import Profile, open_dataset
from falsetrail.bench.extractors.llm import LlmExtractor
from falsetrail.bench.models import DEFAULT_MODEL, Prompt, load_model
from falsetrail.bench.scoring import Case, score_case
from falsetrail.browser import Browser
from falsetrail.reading import View
from falsetrail.scan import CATEGORIES
from falsetrail.verification.readers.static import TEXT

PAGES = 4
TARGET = 5
# A biography is many contexts long, and its baseline alone would take an hour.
_LONGEST_PAGE = 10_000
#: What to replace, and with what, to turn one speed-up off.
_SWITCHES = {
    "fast-path": ("falsetrail.bench.models.local.tree_decoder.supports", lambda config: False),
    "drafts": ("falsetrail.bench.models.local.tree_decoder.draft", lambda prompt, answer: []),
    "packing": (
        "falsetrail.bench.models.local.pack_weights",
        lambda network, device: None,
    ),
}


def _pages(count: int) -> list[tuple[Profile, View]]:
    """Evenly spread from the shortest page to the longest."""
    with Browser() as browser:
        profiles = (p for p in open_dataset(CORPUS) if p.document.format == "html")
        pages = [(profile, TEXT.read(profile.document, browser)) for profile in profiles]
    pages = [page for page in pages if len(page[1].text) <= _LONGEST_PAGE]
    pages.sort(key=lambda page: len(page[1].text))
    count = min(count, len(pages))
    return [pages[(2 * index + 1) * len(pages) // (2 * count)] for index in range(count)]


def _timed(function, seconds: Counter, name: str):
    def timed(*arguments):
        start = time.perf_counter()
        result = function(*arguments)
        seconds[name] += time.perf_counter() - start
        return result

    return timed


def _peak_mb() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def _answer(spec: str, views: list[View], without: str | None) -> dict:
    from falsetrail.bench.models.local.tree_decoder import TreeDecoder

    if without:
        patch(*_SWITCHES[without]).start()
    model = load_model(spec)
    model.complete([Prompt("Warm up.", max_tokens=4)])
    phases = Counter()
    TreeDecoder._prefill = _timed(TreeDecoder._prefill, phases, "prefill")
    TreeDecoder._decode = _timed(TreeDecoder._decode, phases, "decoding")
    extractor = LlmExtractor(model)
    start = time.perf_counter()
    answers = [extractor.extract(view, CATEGORIES) for view in views]
    seconds = time.perf_counter() - start
    return {
        "seconds": seconds,
        "shares": {name: spent / seconds for name, spent in phases.items()},
        "texts": [{category: a.text for category, a in page.items()} for page in answers],
        "tokens": [model.count_tokens(view.text) for view in views],
        "peak_mb": _peak_mb(),
    }


def _run(spec: str, views: list[View], without: str | None) -> dict:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_answer, spec, views, without).result()


def _accuracy(profiles: list[Profile], texts: list[dict]) -> float:
    """The mean strict score over the values that the pages have."""
    return mean(
        score_case(Case(answers[category], category, (label,)), "strict").value
        for profile, answers in zip(profiles, texts, strict=True)
        for category, label in profile.labels.items()
        if category not in profile.unscored
    )


def measure(
    pages: int = PAGES, model: str = DEFAULT_MODEL, without: str = "fast-path"
) -> list[dict]:
    profiles, views = map(list, zip(*_pages(pages), strict=True))
    baseline, fast = _run(model, views, without), _run(model, views, None)
    is_main = without == "fast-path"
    row = faster(
        f"eight answers for each of {len(views)} corpus pages",
        "one `generate` call a question" if is_main else f"without {without}",
        *(Cost(run["seconds"], run["peak_mb"]) for run in (fast, baseline)),
        TARGET if is_main else None,
    )
    return [
        row
        | {
            "agreement": mean(
                float(ours[category] == theirs[category])
                for ours, theirs in zip(fast["texts"], baseline["texts"], strict=True)
                for category in CATEGORIES
            ),
            "accuracy": _accuracy(profiles, fast["texts"]),
            "baseline_accuracy": _accuracy(profiles, baseline["texts"]),
            "time_shares": fast["shares"] | {"other": 1 - sum(fast["shares"].values())},
            "model": model,
            "page_tokens": fast["tokens"],
        }
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=PAGES)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--without", choices=_SWITCHES, default="fast-path")
    print(json.dumps(measure(**vars(parser.parse_args())), indent=2))
