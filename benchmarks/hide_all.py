"""What published scrapers get from the corpus's pages under `--hide all`, in all eight categories.

A label counts if a scraper's text has any part of it, such as one employer. It is "named" if the
page's verdict has a finding about that value, or if it is only in addresses, of which every verdict
says that they stay.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import CORPUS, scored_labels
from real_scrapers import SCRAPERS, holds, scrape, serving

import falsetrail
from falsetrail.scan import CONTACT_CATEGORIES
from falsetrail.site.memory import cache_folder

_ADDRESS = re.compile(r"(?:https?:|(?<=[\s(\"=]))[./]*[/#][^\s\"]+")


def _spaced(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", text.casefold())) + " "


def _parts_in(text: str, category: str, label: str) -> list[str]:
    if category in CONTACT_CATEGORIES:
        return [_spaced(label)] * holds(text, category, label)
    parts = map(_spaced, re.split(r"[;,()]| at ", label))
    return [p for p in parts if len(p) > 5 and not re.search(r"\d\d", p) and p in _spaced(text)]


def _is_named(part: str, findings: list[falsetrail.Finding]) -> bool:
    told = [each for each in findings if each.weight != "note"]
    values = (_spaced(each.value) for each in told if each.value)
    return any(value in part or part in value for value in values)


def _publish(folder: Path, verify: bool) -> dict[Path, list[falsetrail.Finding]]:
    findings = {}
    for case in sorted(CORPUS.iterdir()):
        if json.loads((case / "case.json").read_bytes())["document"] != "index.html":
            continue
        shutil.copytree(case, folder / "none" / case.name, copy_function=shutil.copyfile)
        (folder / "all").mkdir(exist_ok=True)
        output = folder / "all" / case.name
        result = falsetrail.protect(case / "index.html", output, hide="all", verify=verify)
        findings[case] = result.all_findings
        for document in result.verification.documents if result.verification else ():
            others = [each for each in document.checks if each.outcome != "passed"]
            print(f"{case.name}: {len(document.checks) - len(others)} checks passed", *others)
    return findings


def _cell(texts: dict[str, str], folder: str, findings: dict[Path, list]) -> str:
    got = unnamed = unread = 0
    for case, found in findings.items():
        unread += (text := texts.get(f"{folder}/{case.name}/index.html")) is None
        for category, label in scored_labels(case).items():
            got += bool(_parts_in(text or "", category, label))
            parts = _parts_in(_ADDRESS.sub(" ; ", text or ""), category, label)
            if folder.endswith("all") and (new := [p for p in parts if not _is_named(p, found)]):
                unnamed += 1
                print(f"{case.name}, {category}: {new}", file=sys.stderr)
    named = f", {got - unnamed} of them named" * (bool(got) and folder.endswith("all"))
    return f"{got}{named}" + f" ({unread} pages not read)" * bool(unread)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(SCRAPERS)}")
    parser.add_argument("--verify", action="store_true", help="also check what people get")
    parser.add_argument("--environments", type=Path, default=cache_folder() / "scrapers")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as site:
        findings = _publish(Path(folder), arguments.verify)
        total = sum(len(scored_labels(case)) for case in findings)
        print(f"Of {total} labels on {len(findings)} pages\n")
        print("| scraper | unprotected | `--hide all` |\n|---|---|---|")
        urls = [f"{site}/{d}/{case.name}/index.html" for d in ("none", "all") for case in findings]
        for name in arguments.names or SCRAPERS:
            rows = scrape(SCRAPERS[name], urls, site, arguments.environments.resolve())
            for row, texts in zip(SCRAPERS[name].rows, rows, strict=True):
                cells = [_cell(texts, f"{site}/{each}", findings) for each in ("none", "all")]
                print(f"| {row} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
