"""What each reader gets from a corpus's PDF and Word files, each protected by itself.

    python benchmarks/corpus_documents.py [CORPUS]

falsetrail is told no details. Each reader's text is searched for the corpus's own labels, so a
value that detection missed counts as exposed.
"""

import json
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import CORPUS, scored_labels

import falsetrail
from falsetrail import plugins
from falsetrail.browser import Browser
from falsetrail.document import Document
from falsetrail.formats import format_named_by, open_document
from falsetrail.scan import CONTACT_CATEGORIES, safety_net
from falsetrail.scan.known import contains
from falsetrail.scan.spelling import digits_of

MODES = ("in-place", "redacted")


def cases(corpus):
    """Each file with its scored contacts. An address without a number is a town, not a contact."""
    for file in sorted(corpus.glob("*/case.json")):
        case = json.loads(file.read_text(encoding="utf-8"))
        contacts = {
            key: value
            for key, value in scored_labels(file.parent).items()
            if key in CONTACT_CATEGORIES and (key != "address" or digits_of(value))
        }
        if format_named_by(case["document"]) in ("pdf", "docx"):
            yield file.parent / case["document"], contacts


def texts(document: Document):
    """The text of each reader of this format, and of poppler where it is installed."""
    for name in plugins.names("reader"):
        reader = plugins.load("reader", name)
        if document.format in reader.formats:
            yield name, reader.read(document, Browser()).text
    if document.format == "pdf" and shutil.which("pdftotext"):
        done = subprocess.run(["pdftotext", "-", "-"], input=document.data, capture_output=True)
        yield "pdftotext", done.stdout.decode()


def main(corpus: Path) -> None:
    counts, totals = defaultdict(Counter), Counter()
    for path, contacts in cases(corpus):
        totals.update(files=1, contacts=len(contacts))
        for mode in ("original", *MODES):
            with TemporaryDirectory() as folder:
                copy = path if mode == "original" else Path(folder, "out", path.name)
                if mode != "original":
                    result = falsetrail.protect(path, copy.parent, documents=mode)
                    totals[mode] += result.verdict == "safe"
                    for each in (each for each in result.all_findings if each.weight != "note"):
                        print(f"{path.parent.name}, {mode}: {each.text} {each.detail}")
                for name, text in texts(document := open_document(copy)):
                    got = sum(contains(text, key, value) for key, value in contacts.items())
                    # Any at all, true or false.
                    shaped = len(safety_net.catches(text)) * (mode != "original")
                    counts[document.format, name].update({mode: got, (mode, "any"): shaped})
    print(f"{totals['files']} files with {totals['contacts']} contacts")
    print("Safe to deploy:", ", ".join(f"{totals[mode]} {mode}" for mode in MODES))
    print("In brackets: anything with the shape of a contact\n")
    print(f"| format | reader | original | {' | '.join(MODES)} |\n|---|---|---|---|---|")
    for (kind, name), count in sorted(counts.items()):
        after = " | ".join(f"{count[mode]} ({count[mode, 'any']})" for mode in MODES)
        print(f"| {kind} | {name} | {count['original']} | {after} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else CORPUS)
