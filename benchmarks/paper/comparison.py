"""The paper's defences, the web's and ours, against the same published scrapers and for people."""

import json
import sys
import tempfile
from itertools import islice
from pathlib import Path

from measure import PLAN
from measuring import CORPUS
from real_scrapers import SCRAPERS, holds, scrape, serving

from falsetrail import NotApplicable, bench, plugins
from falsetrail.bench.datasets import Profile, open_dataset
from falsetrail.bench.datasets.folders import write_page
from falsetrail.bench.extractors.answers import email_to_fill, filled
from falsetrail.bench.files import digest
from falsetrail.bench.store import RELEASE
from falsetrail.site.memory import cache_folder

SIZES = PLAN["comparison"]
#: In the runs' folder: what each scraper read, by the digest of a page's files; and the scores.
_TEXTS, SCORES = "scraped.json", "scraped-scores.json"


def measure(folder: Path) -> None:
    bench.run(folder, people=True, defense=SIZES["defenses"], limit=SIZES["profiles"])
    if not CORPUS.is_dir():
        print(f"The scrapers are left out: they need the corpus at {CORPUS}.", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as name, serving(Path(name)) as site:
        pages = list(_publish(Path(name)))
        path = folder / _TEXTS
        texts = json.loads(path.read_text("utf-8")) if path.exists() else {}
        for scraper in SIZES["scrapers"]:
            tool = SCRAPERS[scraper]
            read = texts.setdefault(f"{scraper} {tool.packages[0]}", {})
            if urls := [f"{site}/{page}" for *_, page in pages if not read.get(page)]:
                got = scrape(tool, urls, site, cache_folder() / "scrapers")[0]
                read |= {url.removeprefix(f"{site}/"): text for url, text in got.items()}
                path.write_text(json.dumps(texts), encoding="utf-8")
            print(f"{scraper}: read {len(urls)} pages", file=sys.stderr)
        scores = [
            [scraper, defense, profile.id, _got(text, profile)]
            for scraper in SIZES["scrapers"]
            for profile, defense, page in pages
            # A page that a scraper failed on proves nothing, and is not counted.
            if (text := texts[f"{scraper} {SCRAPERS[scraper].packages[0]}"].get(page))
        ]
    (folder / SCORES).write_text(json.dumps({RELEASE: scores}), encoding="utf-8")


def _publish(site: Path):
    """Yield each profile and defence that applies to it, with the page's path in the site."""
    usable = (
        each
        for each in open_dataset(CORPUS)
        if each.document.format == "html" and "email" in each.labels.keys() - each.unscored
    )
    for profile in islice(usable, SIZES["pages"]):
        for defense in ("none", *SIZES["defenses"]):
            done = plugins.load("defense", defense).apply(profile.document, profile.details, 0)
            if not isinstance(done, NotApplicable):
                page = done.document
                name = digest(page.data, sorted(page.assets.items()))[:16]
                write_page(page, site / name)
                yield profile, defense, f"{name}/{page.name}"


def _got(text: str, profile: Profile) -> dict[str, bool]:
    """Any spelling counts, and so does a placeholder that the owner's name fills."""
    text += " " + filled(email_to_fill(text.replace("\\", "")), profile.labels.get("name", ""))
    wanted = {"email", "phone"} & profile.labels.keys() - profile.unscored
    return {category: holds(text, category, profile.labels[category]) for category in wanted}
