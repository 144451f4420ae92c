"""`protect` on a site with 100 papers of 20 pages, against pdftotext on the same files.

Each is a whole command, in processor time. Needs pdflatex and pdftotext. Ten of the papers give the
owner's address, and the target allows a second more for each of those.
"""

import os
import random
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import Cost, cost_of, slower

PAPERS, WITH_A_VALUE, PAGES = 100, 10, 20
EMAIL = "mira.voss@quillon.example"
_WORDS = (
    "soil water mole tunnel sample depth field season we measure the of a in that rises with and "
    "falls under each pressure grain model error layer root growth estimate between plots"
).split()
_PDFTOTEXT = """
import subprocess, sys
from pathlib import Path
for paper in Path(sys.argv[1]).glob("*.pdf"):
    subprocess.run(["pdftotext", paper, "-"], stdout=subprocess.DEVNULL, check=True)
"""


def _paper(number: int) -> str:
    """With links, formulas and a table of numbers on each page, as a real paper has."""
    chance = random.Random(number)

    def paragraph() -> str:
        sentences = (" ".join(chance.choices(_WORDS, k=18)).capitalize() for _ in range(6))
        return (
            ". ".join(sentences)
            + rf" $x_{{{chance.randrange(99)}}} + y^2 = z$~\ref{{s1}}."
            + "\n\n"
        )

    def page(index: int) -> str:
        rows = (" & ".join(f"{chance.uniform(0, 99):.2f}" for _ in range(5)) for _ in range(5))
        table = r"\begin{tabular}{rrrrr}\hline " + r"\\".join(rows) + r"\end{tabular}"
        text = "".join(paragraph() for _ in range(4))
        return rf"\section{{Plot {index}}}\label{{s{index}}}{text}{table}\newpage"

    author = rf"Mira Voss, \texttt{{{EMAIL}}}" if number < WITH_A_VALUE else "Mira Voss"
    body = "".join(map(page, range(1, PAGES + 1)))
    head = r"\documentclass{article}\usepackage{hyperref}"
    return rf"{head}\begin{{document}}{author}{body}\end{{document}}"


def write_site(site: Path) -> Path:
    site.mkdir()
    with TemporaryDirectory() as folder:
        # Twice for the first, whose labels then serve them all.
        for number in (0, *range(PAPERS)):
            Path(folder, "paper.tex").write_text(_paper(number), encoding="utf-8")
            command = ["pdflatex", "-interaction=batchmode", "paper.tex"]
            subprocess.run(command, cwd=folder, capture_output=True, check=True)
            shutil.copy(Path(folder, "paper.pdf"), site / f"paper-{number}.pdf")
    links = "".join(f'<li><a href="paper-{n}.pdf">Paper {n}</a>' for n in range(PAPERS))
    page = f"<!doctype html><title>Mira Voss</title><p>{EMAIL}</p><ul>{links}</ul>"
    (site / "index.html").write_text(page, encoding="utf-8")
    return site


def measure() -> list[dict]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        site = write_site(folder / "site")
        os.environ["FALSETRAIL_CACHE"] = str(folder / "cache")
        command = ["-m", "falsetrail", "protect", site, "-o", folder / "out"]
        baseline = cost_of("-c", _PDFTOTEXT, site, on_clock=False)
        first, second = (cost_of(*command, "--no-verify", on_clock=False) for _ in range(2))
        os.environ["FALSETRAIL_CACHE"] = str(folder / "other cache")
        verified, again = (cost_of(*command, on_clock=False) for _ in range(2))
    allowed = Cost(3 * baseline.seconds + WITH_A_VALUE, baseline.peak_mb)
    work = f"{PAPERS} papers of {PAGES} pages, {WITH_A_VALUE} with a value"
    limit = "3 x pdftotext, and 1 s for each of those"
    return [
        slower(f"`protect --no-verify`, {work}", limit, first, allowed, 1),
        slower("the same again, unchanged", "pdftotext", second, baseline, None),
        slower(f"`protect`, which verifies, {work}", limit, verified, allowed, 1),
        slower("the same again, unchanged", "pdftotext", again, baseline, None),
    ]
