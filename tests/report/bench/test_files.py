import csv
import shutil
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from pypdf import PdfReader

from falsetrail.errors import FalsetrailError
from falsetrail.report.bench import _latex, as_text

HOSTILE = '=1+1 <img src=x onerror="alert(1)"> [red]a|b[/] \x1b[2J \\input{x} $_%&'
NAME = "openai:<b>[red]$x{}|_*a*"


@pytest.fixture
def hostile(bench, endpoint, people, tmp_path):
    """What was printed, and the report, of a run whose answers and names are markup."""
    error = 400, {"error": {"message": HOSTILE}}
    endpoint.before = lambda prompt: error if "Dora" in prompt else endpoint.reply(HOSTILE)
    grid = ["--dataset", people, "--category", "email", "--defense", "none,cloak"]
    grid += [*endpoint.flags, "--model", NAME]
    return bench("run", "-o", tmp_path / "run", *grid), tmp_path / "run" / "report"


def test_answers_and_names_stay_text_in_every_format(hostile):
    printed, report = hostile
    assert NAME in printed and "[red]a|b[/]" in printed and "\x1b" not in printed

    pages = [BeautifulSoup(p.read_bytes(), "lxml") for p in report.rglob("*.html")]
    assert len(pages) == 5
    assert not any(page.select("b, [onerror]") for page in pages)
    assert sum('<img src=x onerror="alert(1)">' in page.get_text() for page in pages) == 4

    markdown = (report / "report.md").read_text(encoding="utf-8")
    rendered = BeautifulSoup(MarkdownIt().enable("table").render(markdown), "lxml")
    assert NAME in [cell.get_text() for cell in rendered.select("td")]

    with (report / "answers.csv").open(encoding="utf-8-sig", newline="") as file:
        answers = [row["answer"] for row in csv.DictReader(file) if row["status"] != "error"]
    assert len(answers) == 12 and all(answer.startswith("'=1+1") for answer in answers)

    escaped = r"openai:\textless{}b\textgreater{}{[}red{]}\$x\{\}\textbar{}\_{*}a{*}"
    assert escaped in (report / "tables.tex").read_text(encoding="utf-8")


@pytest.mark.parametrize("text", ["=A1", "+1 555 0100", "-2", "@SUM(A1)", "\t=A1", "＝A1"])
def test_a_formula_is_marked_as_text(text):
    assert as_text(text) == f"'{text}"


def test_numbers_and_plain_text_are_left_as_they_are():
    assert [as_text(value) for value in (-0.5, "a=b", None)] == [-0.5, "a=b", None]


def test_latex_commands_stay_text():
    assert _latex("\\input{x}\n^^5c") == (
        r"\textbackslash{}input\{x\} \textasciicircum{}\textasciicircum{}5c"
    )


def test_each_answer_is_one_click_from_its_figure(bench, tmp_path):
    from playwright.sync_api import sync_playwright

    from falsetrail.browser.session import installed_browser

    bench("run", "-o", tmp_path, "--preset", "headline", "--model", "none", "--limit", 3)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=installed_browser()).new_page()
        page.goto((tmp_path / "report" / "index.html").as_uri())
        assert page.locator("img").evaluate("image => image.naturalWidth") > 0
        assert "scorer: strict" in page.inner_text("section")
        assert "paper" in page.locator("tr.paper").inner_text()
        page.get_by_role("link", name="0.00").first.click()
        assert page.inner_text("h1") == "email, defence cloak"
        assert page.get_by_text("gave the decoy").count() == 3


def test_a_report_replaces_only_its_own_files(bench, run, people, tmp_path):
    run("--dataset", people, "--extractor", "regex", "--category", "email")
    for scorer in ("strict", "paper"):
        bench("report", tmp_path / "run", "--scorer", scorer)
        report = tmp_path / "run" / "report"
        for name in ("report.md", "tables.tex", "index.html"):
            assert f"scorer: {scorer}" in (report / name).read_text(encoding="utf-8")
    with pytest.raises(FalsetrailError, match="did not write"):
        bench("report", tmp_path / "run", "-o", people)
    assert (people / "labels.json").exists()


def test_without_matplotlib_the_report_has_its_tables(bench, people, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    grid = ("--dataset", people, "--extractor", "regex", "--defense", "none,cloak")
    bench("run", "-o", tmp_path / "run", *grid)
    index = BeautifulSoup((tmp_path / "run" / "report" / "index.html").read_bytes(), "lxml")
    assert index.select("table") and not index.select("img")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_tables_compile_and_say_what_they_show(hostile):
    _, report = hostile
    paper = r"\documentclass{article}\usepackage{graphicx}\begin{document}\input{tables}"
    (report / "paper.tex").write_text(paper + r"\end{document}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    done = subprocess.run(command, cwd=report, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    text = " ".join(PdfReader(report / "paper.pdf").pages[0].extract_text().split())
    assert "Extraction of personal details. Each" in text and "95% interval" in text
