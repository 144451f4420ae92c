"""PDF, Word and Markdown files through the command line."""

import json
import subprocess
import sys

import pytest
from cv_files import EMAIL, PDF_EXTRACTORS, WORD_EXTRACTORS, found, full_word_file, pdf_bytes, read
from typer.testing import CliRunner

from falsetrail.cli import app
from falsetrail.formats import open_document

CASES = [
    *("pdf-material-dark", "pdf-moderncv-es", "pdf-rendercv", "pdf-twenty-seconds"),
    *("docx-poitl-two-column-zh", "docx-scorelia", "docx-word-academic-zh"),
    *("md-hendricks", "md-newton"),
]


def falsetrail(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--model=none"])


def protect_in_a_process(path):
    command = [sys.executable, "-m", "falsetrail", "protect", path, "-o", path.parent / "out"]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.fixture
def without_ocr(monkeypatch):
    """It takes seconds a page, and the readers' own tests run it."""
    monkeypatch.setattr("falsetrail.reading.ocr.is_installed", lambda: False)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_a_corpus_file_is_audited_and_protected(corpus, name, tmp_path, without_ocr):
    case = json.loads((corpus / name / "case.json").read_text(encoding="utf-8"))
    path, labels = corpus / name / case["document"], case["labels"]
    contacts = {key: [labels[key]] for key in ("email", "phone") if labels[key]}

    audit = falsetrail("audit", path, "--json", "--fail-on-leak")

    details = json.loads(audit.stdout)["documents"][0]["details"]
    assert audit.exit_code == 1
    assert found("; ".join(value for key in contacts for value in details[key]), contacts) == {
        *contacts
    }
    if path.suffix == ".md":
        return
    result = falsetrail("protect", path, "-o", tmp_path / "out")
    assert result.exit_code == 0, result.output
    protected = open_document(tmp_path / "out" / path.name)
    for reader in PDF_EXTRACTORS if protected.format == "pdf" else WORD_EXTRACTORS:
        text = read(reader, protected)
        assert "[email address]" in text and not found(text, contacts), reader


@pytest.mark.slow
def test_a_corpus_pdf_goes_through_every_reader_with_ocr_on(corpus, tmp_path):
    path = corpus / "pdf-material-dark" / "cv.pdf"
    result = falsetrail("protect", path, "-o", tmp_path / "out", "--level", "reveal", "--no-verify")
    assert result.exit_code == 0
    email = json.loads((path.parent / "case.json").read_text(encoding="utf-8"))["labels"]["email"]
    audit = falsetrail("audit", tmp_path / "out" / "cv.pdf", f"--detail=email={email}", "--json")
    exposure = json.loads(audit.stdout)["documents"][0]["exposure"]
    verdicts = {each["reader"]: each["verdict"] for each in exposure if each["category"] == "email"}
    assert verdicts.pop("pdf-ocr") == "exposed"
    assert set(verdicts.values()) <= {"absent", "decoy"}


def test_a_word_file_verifies_and_passes_the_gate(tmp_path, without_ocr):
    (tmp_path / "Mön CV.DOCX").write_bytes(full_word_file().data)
    result = falsetrail("protect", tmp_path / "Mön CV.DOCX", "-o", tmp_path / "out")
    assert result.exit_code == 0, result.output
    assert falsetrail("audit", tmp_path / "out", "--fail-on-leak").exit_code == 0


def test_protect_declines_markdown_and_points_to_the_built_site(tmp_path):
    (tmp_path / "cv.md").write_text(f"Mail {EMAIL}", encoding="utf-8")
    result = protect_in_a_process(tmp_path / "cv.md")
    assert result.returncode == 2
    assert "protect the built folder" in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_truncated_pdf_is_refused_by_name(tmp_path):
    (tmp_path / "cv.pdf").write_bytes(pdf_bytes()[:300])
    result = protect_in_a_process(tmp_path / "cv.pdf")
    assert result.returncode == 2
    assert result.stderr.endswith("cv.pdf: the file is truncated: its end is missing\n")
