"""Detection and protection on the shared corpus's web pages: the figures of docs/pages.md.

Run: python benchmarks/corpus_pages.py [invisible|reveal] [CASE...]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from measuring import CORPUS, scored_labels

import falsetrail
from falsetrail.details import CONTACT_CATEGORIES, contains
from falsetrail.details.addresses import is_street_address
from falsetrail.formats.detecting import detect
from falsetrail.formats.opening import open_document


def scored_contacts(case: Path) -> dict[str, str]:
    labels = {c: value for c, value in scored_labels(case).items() if c in CONTACT_CATEGORIES}
    if not is_street_address(labels.get("address") or ""):
        labels.pop("address", None)
    return labels


def main(level: str = "invisible", *only: str) -> None:
    totals: Counter[str] = Counter()
    for page in sorted(CORPUS.glob("*/index.html")):
        if only and page.parent.name not in only:
            continue
        labels, found = scored_contacts(page.parent), detect(open_document(page))
        for category, label in labels.items():
            totals[f"{category}: scored"] += 1
            is_found = any(contains(label, category, value) for value in found.get(category, ()))
            totals[f"{category}: detected"] += is_found
        if page.parent.name.startswith("bio-"):
            totals["phones taken from biographies"] += len(found.get("phone", ()))
        with tempfile.TemporaryDirectory() as folder:
            result = falsetrail.protect(page, Path(folder, "out"), level=level)
        totals["pages"] += 1
        totals["pages with contacts"] += bool(result.documents[0].details)
        totals["pages that pass verify"] += result.passed
        for document in result.verification.documents:
            totals.update(f"checks {check.outcome}" for check in document.checks)
            for each in document.after.exposure:
                if each.category in ("email", "phone"):
                    totals[f"reader {each.tier} {each.reader}: {each.verdict}"] += 1
            for line in document.failures + tuple(
                n for n in document.notices if "Not checked" in n
            ):
                print(f"{page.parent.name}: {line}", flush=True)
    for name, number in sorted(totals.items()):
        print(f"{number:5} {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
