"""Our readers and `verify` on the corpus's web pages: the second table of docs/scrapers.md.

Run: python benchmarks/corpus_pages.py readers|invisible|reveal [CASE...]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from measuring import CORPUS, scored_labels

import falsetrail
from falsetrail.bench.defenses.shield import Shield
from falsetrail.formats import open_document
from falsetrail.html.output.markup import without_names
from falsetrail.html.twin import twin_of
from falsetrail.reading import SCRAPER_TIERS, holds
from falsetrail.scan import CONTACT_CATEGORIES
from falsetrail.scan.addresses import is_street_address
from falsetrail.site.contacts import detect
from falsetrail.verification.scrape import Scrape, readers_for

LEVELS = ("invisible", "reveal")


def scored_contacts(case: Path) -> dict[str, str]:
    labels = {c: value for c, value in scored_labels(case).items() if c in CONTACT_CATEGORIES}
    if not is_street_address(labels.get("address") or ""):
        labels.pop("address", None)
    return labels


def readers(pages: list[Path]) -> None:
    """The labelled emails and phones that each reader gets; and whether it tells twins apart."""
    every = {name: each for name, each in readers_for("html").items() if name != "ocr"}
    scrapers = [name for name, each in every.items() if each.tier in SCRAPER_TIERS]
    got, traces, total = Counter(), Counter(), 0
    with falsetrail.Browser() as browser:
        for path in (each for each in pages if scored_contacts(each.parent)):
            labels = {c: v for c, v in scored_contacts(path.parent).items() if c != "address"}
            total += len(labels)
            page = open_document(path)
            details = detect(page, CONTACT_CATEGORIES)
            for level in ("none", *LEVELS):
                shield = Shield(level, CONTACT_CATEGORIES) if level in LEVELS else None
                copy = shield.apply(page, details, 0).document if shield else page
                views = Scrape(copy, browser).run(every).views
                for name, view in views.items():
                    got[name, level] += sum(holds(view.text, c, [v]) for c, v in labels.items())
                if not shield:
                    continue
                twin = shield.apply(*twin_of(page, details), 0).document
                for name, view in Scrape(twin, browser).run(scrapers).views.items():
                    if without_names(view.text) != without_names(views[name].text):
                        traces[name] += 1
                        print(f"{path.parent.name}, {level}: {name} tells the twins apart")
    print(f"\nOf {total}:\n\n| tier | reader | none | {' | '.join(LEVELS)} | twins told apart |")
    for name, reader in every.items():
        cells = [got[name, level] for level in ("none", *LEVELS)]
        cells.append(traces[name] if name in scrapers else "")
        print(f"| {reader.tier} | `{name}` | {' | '.join(map(str, cells))} |")


def verified(pages: list[Path], level: str) -> None:
    totals: Counter[str] = Counter()
    for page in pages:
        with tempfile.TemporaryDirectory() as folder:
            result = falsetrail.protect(page, Path(folder, "out"), level=level)
        totals["pages"] += 1
        totals["pages with contacts"] += bool(result.documents[0].details)
        totals["pages that pass"] += result.passed
        totals[f"verdict {result.verdict}"] += 1
        for document in result.verification.documents:
            totals.update(f"checks {check.outcome}" for check in document.checks)
        for each in (each for each in result.all_findings if each.weight != "note"):
            totals[f"{each.weight}: {each.name}"] += 1
            if each.weight in ("failure", "unknown"):
                print(f"{page.parent.name}: {each.weight}: {each.text} {each.detail}", flush=True)
    for name, number in sorted(totals.items()):
        print(f"{number:5} {name}")


if __name__ == "__main__":
    job, *only = sys.argv[1:] or [""]
    found = [p for p in sorted(CORPUS.glob("*/index.html")) if not only or p.parent.name in only]
    if job not in ("readers", *LEVELS) or not found:
        sys.exit(f"{__doc__}It needs the corpus at {CORPUS}.")
    readers(found) if job == "readers" else verified(found, job)
