"""`protect --no-verify` with ten times the people, the suites at one street, or a table of numbers.

Each is a whole command. Its time is the processor's, that of its workers included.
"""

import json
import os
import subprocess
import sys
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from measuring import SCALING_TARGET, Cost, slower

PEOPLE, ROWS = 500, 2000
MOST_MB = 300
_SYLLABLES = "ba de fi go ku la me ni po ru".split()
_PAGE = '<!doctype html><html lang="en"><meta charset="utf-8"><title>{0}</title><h1>{0}</h1>{1}'


def _write_staff(folder: Path, people: int) -> Path:
    """A page for each person, one list of them all, and a search index."""
    (folder / "people").mkdir(parents=True)
    rows, index = [], []
    for number, syllables in zip(range(people), product(_SYLLABLES, repeat=4), strict=False):
        name = "".join(syllables)
        email, phone = f"{name}@quillby.test", f"+1 {201 + number // 100} 555 01{number % 100:02}"
        link = f'<a href="mailto:{email}">{email}</a>'
        page = _PAGE.format(name, f"<p>Lecturer.</p><p>Email: {link}</p><p>Phone: {phone}</p>")
        (folder / f"people/{name}.html").write_text(page)
        rows.append(f'<tr><td><a href="people/{name}.html">{name}</a><td>{link}<td>{phone}\n')
        index.append({"url": f"people/{name}.html", "text": f"Email: {email} Phone: {phone}"})
    (folder / "index.html").write_text(_PAGE.format("Staff", f"<table>{''.join(rows)}</table>"))
    (folder / "search.json").write_text(json.dumps(index))
    return folder


def _write_suites(folder: Path, people: int) -> Path:
    rows = (
        f"<tr><td>12 Marram Street, Suite {suite}, Quillby, CA 00912\n"
        for suite in range(100, 100 + people)
    )
    folder.mkdir()
    (folder / "index.html").write_text(_PAGE.format("Staff", f"<table>{''.join(rows)}</table>"))
    return folder


def _write_table(folder: Path, rows: int) -> Path:
    """Numbers in groups, as a phone's are, on a page that has a phone number too."""
    draw = Random(0)

    def cell() -> str:
        return f"<td>{draw.randrange(1000):03} {draw.randrange(1000):03} {draw.randrange(10000)}"

    table = "".join(f"<tr>{cell()}{cell()}{cell()}\n" for _ in range(rows))
    folder.mkdir()
    body = f"<p>Phone: +1 415 555 0199</p><h2>Counts</h2><table>{table}</table>"
    (folder / "index.html").write_text(_PAGE.format("Survey", body))
    return folder


def _cost(site: Path, values: int) -> Cost:
    command = [sys.executable, "-m", "falsetrail", "protect", site, "-o", f"{site}-out"]
    with (report := site.with_suffix(".json")).open("w") as file:
        arguments = [*command, "--no-verify", "--json"]
        process = subprocess.Popen(arguments, stdout=file, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    documents = json.loads(report.read_bytes())["documents"]
    found = {value for each in documents for kind in each["details"].values() for value in kind}
    if process.returncode or len(found) != values:
        raise RuntimeError(f"{site}: exit status {process.returncode}, {len(found)} values")
    peak_mb = usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    return Cost(usage.ru_utime + usage.ru_stime, peak_mb)


def measure() -> list[dict]:
    with TemporaryDirectory() as name:
        staff = [
            _cost(_write_staff(Path(name, f"staff-{size}"), size), 2 * size)
            for size in (10 * PEOPLE, PEOPLE)
        ]
        suites = [
            _cost(_write_suites(Path(name, f"suites-{size}"), size), size)
            for size in (10 * PEOPLE, PEOPLE)
        ]
        tables = [
            _cost(_write_table(Path(name, f"table-{size}"), size), 1) for size in (10 * ROWS, ROWS)
        ]
    rows = [
        slower(f"`protect`, {10 * PEOPLE:,} people", f"{PEOPLE:,} people", *staff, SCALING_TARGET),
        slower(
            f"`protect`, {10 * PEOPLE:,} suites at one street",
            f"{PEOPLE:,}",
            *suites,
            SCALING_TARGET,
        ),
        slower(
            f"`protect`, a table of {30 * ROWS:,} numbers", f"{3 * ROWS:,}", *tables, SCALING_TARGET
        ),
    ]
    return [row | {"met": row["met"] and row["peak_mb"] < MOST_MB} for row in rows]
