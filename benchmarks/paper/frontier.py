"""A frontier model's row: the batch files' requests in a form that is short to read, and back.

The eight requests about a page differ only in their last lines, so a file gives those once, and
each page once. Raw answers are kept in frontier/, a line a page. A page's id is a digest of its
text, so an answer never counts for a page that has changed since.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from measure import PLAN, STYLE

from falsetrail.bench.extractors.llm.prompting import load_templates
from falsetrail.bench.files import digest, naming, read_records
from falsetrail.errors import FalsetrailError
from falsetrail.scan import CATEGORIES

ANSWERS = Path(__file__).with_name("frontier")
_MOST_BYTES = 85_000
_HEADER = """# Requests, part {number}

Each page below stands for eight separate requests. Each has this system message:

    {system}

Its user message is the page, then one of these endings:

{endings}

Answer each request from its own page alone, as you would answer a user who sent only that. Use no
tool on the pages, and nothing that you saw on another page. Write `{number}.jsonl` before you open
the next part: a line a page, with its id and your eight replies, word for word, as strings.

    {example}
"""


def _bench(folder: Path, defense: str, *options: object) -> None:
    grid = f"--dataset hard --limit {PLAN['frontier']['size']} --model openai:frontier --style"
    command = [sys.executable, "-m", "falsetrail", "bench", "run", *grid.split(), STYLE]
    command += ["--defense", defense, "-o", folder, "--no-report", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise FalsetrailError(done.stderr)


def _requests(defense: str) -> tuple[dict[str, dict[str, dict]], dict[str, str]]:
    """Return the requests by page and category, and each category's ending."""
    with tempfile.TemporaryDirectory() as name:
        _bench(Path(name, "run"), defense, "--batch-out", target := Path(name, "requests.jsonl"))
        lines = [json.loads(line) for line in target.read_text("utf-8").split("\n") if line]
    questions = {c: each["question"] for c, each in load_templates()["categories"].items()}
    pages, endings = defaultdict(dict), {}
    for line in lines:
        page, _, ending = line["body"]["messages"][-1]["content"].rpartition("\n\n")
        (category,) = (c for c, question in questions.items() if ending.startswith(question))
        pages[page][category], endings[category] = line, ending
    return pages, endings


def _id(page: str) -> str:
    return digest(page)[:8]


def _raw_answers() -> dict[str, dict]:
    answers = {}
    for path in sorted(ANSWERS.glob("*.jsonl")):
        with naming(path):
            for place, line in read_records(path).items():
                if not all(isinstance(line.get(key), str) for key in ("page", *CATEGORIES)):
                    raise FalsetrailError(f"{place} needs a string for its page and each category")
                if answers.setdefault(line["page"], line) != line:
                    raise FalsetrailError(f"{place}: page {line['page']} has other answers already")
    return answers


def write_requests(output: Path) -> None:
    """Write the pages that have no answers yet. No file holds two defences, or names its own."""
    output.mkdir(parents=True)
    # Each defence's batch also holds the undefended pages.
    plain, endings = _requests("none")
    seen, number = set(_raw_answers()), len(list(ANSWERS.glob("*.jsonl")))
    system = next(iter(plain.values()))["name"]["body"]["messages"][0]["content"]
    example = json.dumps({"page": "ID", **dict.fromkeys(CATEGORIES, "...")})
    listed = "\n".join(f"- {c}: {json.dumps(endings[c])}" for c in CATEGORIES)
    for defense in PLAN["frontier"]["defenses"]:
        pages = plain if defense == "none" else _requests(defense)[0].keys() - plain.keys()
        parts = [""]
        for page in sorted((each for each in pages if _id(each) not in seen), key=_id):
            seen.add(_id(page))
            section = f"\n## Page {_id(page)}\n\n{page}\n"
            parts += [""] * (len((parts[-1] + section).encode()) > _MOST_BYTES)
            parts[-1] += section
        for part in filter(None, parts):
            number += 1
            fields = {"system": system, "endings": listed, "example": example}
            text = _HEADER.format(number=f"{number:02}", **fields) + part
            (output / f"{number:02}.md").write_text(text, encoding="utf-8")
            print(f"{output / f'{number:02}.md'}: {part.count('## Page ')} pages, {defense}")


def take_answers(folder: Path) -> None:
    """Give the raw answers to `bench run --batch-in`, as a provider's batch service would."""
    if not (answers := _raw_answers()):
        return
    defenses = ",".join(PLAN["frontier"]["defenses"])
    pages, _ = _requests(defenses)
    lines = [
        {"custom_id": request["custom_id"], "response": {"body": {"choices": [choice]}}}
        for page, requests in pages.items()
        if _id(page) in answers
        for category, request in requests.items()
        for choice in [{"message": {"content": answers[_id(page)][category]}}]
    ]
    print(f"frontier: {len(lines) // 8} of {len(pages)} pages have answers", file=sys.stderr)
    with tempfile.TemporaryDirectory() as name:
        batch = Path(name, "answers.jsonl")
        batch.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
        _bench(folder, defenses, "--batch-in", batch)
