"""The terminal, the HTML report and JSON say the same of a site with several faults."""

import datetime
import io
import zipfile

import lxml.html
import pytest
from pages import html, write_site

from falsetrail.browser.tab import Look
from falsetrail.document import Document

OWN, PRESS, PACKED = "ines.varro@quillby.example", "press@quillby.example", "+44 20 7946 0123"
HOME = (
    f'<h1>Ines Varro</h1><a href="https://quillby.example/">Lab</a><p>Email: {OWN}<p>Tel. {PACKED}'
)


@pytest.fixture
def site(tmp_path):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("README", f"Ring {PACKED}")
    files = {
        "index.html": f"<!doctype html><meta charset=utf-8><title>Lab</title>{HOME}",
        "site.css": f'.a::after {{ content: "{PRESS}" }}',
    }
    (write_site(tmp_path / "site", files) / "data.zip").write_bytes(packed.getvalue())
    return tmp_path / "site"


def check_report(path, out, findings, browser):
    report = lxml.html.parse(path).getroot()
    header = " ".join(report.find(".//header").text_content().split())
    assert out.partition("\n")[0] in header
    assert {"left", "guessable"} <= {each["name"] for each in findings}
    for each in (each for each in findings if each["weight"] != "note"):
        for text in (each["text"], each["file"], each["value"], each["remedy"]):
            assert text in out and text in header
    assert f'[[accept]] file = "data.zip" finding = "{PACKED}"' in header
    assert "falsetrail protect site -o" in header
    assert str(datetime.date.today().year) in report.findtext(".//title")
    assert {link[1:] for link in report.xpath("//a/@href")} <= set(report.xpath("//@id"))
    rows = report.xpath("//table[.//th='Value']/tbody/tr")
    assert {"yes", "data.zip"} <= set(
        next(row.text_content().split()[4:] for row in rows if PACKED in row.text_content())
    )

    async def clipped(tab):
        await tab.display(Look(size=(375, 700)))
        return await tab.page.evaluate("""() => {
          for (const each of document.querySelectorAll("details")) each.open = true;
          return [...document.querySelectorAll("main *:not(thead, thead *)")]
            .filter((each) => each.getBoundingClientRect().right > innerWidth).length }""")

    assert browser.visit(Document("report.html", "html", path.read_bytes()), clipped) == 0


@pytest.mark.slow
def test_after_an_audit(cli, site, browser):
    out = cli("audit", "site", "--model", "none", "--report", "report.html").out
    findings = cli("audit", "site", "--model", "none", "--json").json["findings"]
    check_report(site.parent / "report.html", out, findings, browser)


def test_after_verifying(cli, site, browser, one_condition):
    cli("protect", "site", "-o", "out", "--no-verify")
    out = cli("verify", "site", "out", "--model", "none", "--report", "report.html").out
    findings = cli("verify", "site", "out", "--model", "none", "--json").json["findings"]
    check_report(site.parent / "report.html", out, findings, browser)
    assert [each["file"] for each in findings].count("data.zip") == 1
    assert f"Protected:   {OWN} (in 1 file)" in out and "Stopped:" not in out


def test_the_first_ten_values_are_listed_and_the_rest_counted(cli, tmp_path):
    rows = "".join(f"<p>lab{number}@quillby.test" for number in range(13))
    write_site(tmp_path / "site", {"index.html": html(rows)})
    out = cli("protect", "site", "-o", "out", "--no-verify").out
    assert "lab9@quillby.test; and 3 more" in out


def test_an_audit_marks_only_what_leaks_and_its_gate_honours_accept(cli, tmp_path, browser):
    write_site(tmp_path / "site", {"index.html": html(f"<p>{OWN}<select><option>{PRESS}</select>")})
    cli("protect", "site", "-o", "out", "--no-verify")
    gate = ("audit", "out", "--model", "none", "--fail-on-leak", "--json")
    refused = cli(*gate)
    assert (refused.status, refused.json["documents"][0]["leaking"]) == (1, {"email": [PRESS]})
    accept = f'[[accept]]\nfile = "index.html"\nfinding = "{PRESS}"\nwhy = "a role"'
    (tmp_path / "falsetrail.toml").write_text(accept)
    passed = cli(*gate)
    assert (passed.status, [f["accepted"] for f in passed.json["findings"]]) == (0, ["a role"])


def test_an_archive_that_was_swapped_in_the_copy_is_told_once(cli, site, tmp_path):
    write_site(
        tmp_path / "small", {"feed.xml": f"<a>Tel. {PACKED}</a>", "data.zip": b"PK\5\6" + bytes(18)}
    )
    cli("protect", "small", "-o", "out", "--no-verify")
    (tmp_path / "out/data.zip").write_bytes((site / "data.zip").read_bytes())
    (finding,) = cli("verify", "small", "out", "--model", "none", "--json").json["findings"]
    assert (finding["value"], finding["remedy"][:26]) == (PACKED, "Protect the original again")


def test_the_next_step_repeats_no_given_value_in_a_public_log(cli, site):
    given = ("--also", "address=Rose Cottage")
    out = cli("protect", "site", "-o", "out", "--no-verify", "--hide-values", *given).out
    assert "Next:" in out and "Rose" not in out
