import shutil
from pathlib import Path

import pytest
from pages import CONTACTS, EMAIL, PHONE, html, read_site, write_site

import falsetrail
from falsetrail.browser.tab import Look
from falsetrail.formats.opening import open_document

pytestmark = pytest.mark.usefixtures("one_condition")
FIXTURES = Path(__file__).parents[1] / "fixtures"


def protected_site(folder, files):
    falsetrail.protect(write_site(folder / "site", files), folder / "out", verify=False)
    return folder / "site", folder / "out"


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_protect_verifies_and_an_unchanged_page_is_not_verified_again(cli, tmp_path):
    head = '<link rel="stylesheet" href="a.css"><link rel="stylesheet" href="https://cdn.example/b.css">'
    write_site(tmp_path, {"index.html": html(head=head), "a.css": "p { color: navy }"})
    outcome = cli("protect", "index.html", "-o", "out")
    assert outcome.status == 0
    assert "exposed > decoy" in outcome.out
    assert "the real theme went unchecked" in outcome.out
    assert "Still getting a true contact detail: accessibility-tree, ocr" in outcome.out

    assert falsetrail.verify("index.html", "out/index.html").documents[0].cached
    edit(tmp_path / "out/a.css", "navy", "teal")
    assert not falsetrail.verify("index.html", "out").documents[0].cached


def test_a_leftover_href_fails_with_its_line(cli, tmp_path):
    body = f'{CONTACTS}\n<a href="/">Home</a>'
    site, out = protected_site(tmp_path, {"index.html": html(body)})
    for folder in (site, out):
        edit(folder / "index.html", 'href="/"', f'href="mailto:{EMAIL}"')
    outcome = cli("verify", "site/index.html", "out/index.html", "--model", "none", "--json")
    (failure,) = outcome.json["documents"][0]["failures"]
    assert outcome.status == 1
    assert failure.startswith("the email address still reaches markdownify, source, tag-filter")
    assert failure.endswith("see line 9")


def test_a_missing_script_a_lost_file_and_a_leaking_feed_fail(tmp_path):
    files = {"index.html": html(), "a.png": b"\0", "feed.xml": f"<a>{EMAIL}</a>"}
    site, out = protected_site(tmp_path, files)
    (out / "falsetrail/v1.js").unlink()
    (out / "a.png").unlink()
    shutil.copy(site / "feed.xml", out)
    failures = {each.path: str(each.failures) for each in falsetrail.verify(site, out).documents}
    assert "is missing from the copy" in failures["a.png"]
    assert "still reaches source" in failures["feed.xml"]
    assert "inner-text" in failures["index.html"]


def test_a_file_that_only_the_copy_has_is_searched_too(tmp_path):
    site, out = protected_site(tmp_path, {"feed.xml": f"<a>{EMAIL}</a>"})
    write_site(out, {"notes.txt": EMAIL})
    failed = [each.path for each in falsetrail.verify(site, out).documents if each.failures]
    assert failed == ["notes.txt"]


def test_without_a_browser_nothing_is_called_verified(cli, tmp_path, monkeypatch):
    protected_site(tmp_path, {"index.html": html()})
    monkeypatch.setenv("FALSETRAIL_BROWSER", "no-such-browser")
    outcome = cli("verify", "site", "out", "--model", "none")
    assert (outcome.status, outcome.out) == (2, "")


def test_what_format_1_stored_still_opens(tmp_path):
    stored = shutil.copytree(FIXTURES / "format-1", tmp_path / "stored")
    (page,) = falsetrail.verify(stored / "site", stored / "protected").documents
    assert page.failures == ()
    assert page.details == {"email": [EMAIL], "phone": [PHONE]}
    assert page.decoys["email"] == ["trap@example.org"]
    # The output folder is known for ours, and its pages can be protected anew.
    falsetrail.protect(stored / "protected", tmp_path / "again", level="reveal", verify=False)
    assert b"<ft-v>" not in read_site(tmp_path / "again")["index.html"]
    assert falsetrail.protect(stored / "site", stored / "protected", verify=False).passed


@pytest.mark.parametrize(
    ("report", "cause"), [("out/r.html", "keep it out of"), ("site/index.html", "exists")]
)
def test_a_report_is_neither_published_nor_written_over_a_page(cli, tmp_path, report, cause):
    protected_site(tmp_path, {"index.html": html()})
    outcome = cli("verify", "site", "out", "--report", report)
    assert outcome.status == 2
    assert cause in outcome.err


def test_the_report_opens_in_a_browser(cli, tmp_path, browser):
    hostile = "&lt;/pre&gt;&lt;img src=x onerror=alert(1)&gt;"
    protected_site(tmp_path, {"index.html": html(f"{CONTACTS}<p>{hostile}</p>")})
    assert cli("verify", "site", "out", "--model", "none", "--report", "report.html").status == 0
    facts = """() => ({
      first: document.querySelector("h1").textContent,
      pictures: [...document.images].map((image) => [image.naturalHeight, Boolean(image.alt)]),
      marks: [...new Set([...document.querySelectorAll("mark")].map((mark) => mark.className))],
      text: document.body.textContent,
      overflows: document.documentElement.scrollWidth > innerWidth,
      background: getComputedStyle(document.body).backgroundColor,
      requests: performance.getEntriesByType("resource").length,
    })"""

    async def on_a_dark_phone(tab):
        await tab.display(Look(size=(375, 700), colours="dark"))
        await tab.page.click("summary")
        seen = await tab.page.evaluate(facts)
        await tab.display(Look())
        return seen

    seen = browser.visit(open_document(tmp_path / "report.html"), on_a_dark_phone)
    assert seen.pop("first").startswith("Verified")
    assert "</pre><img src=x onerror=alert(1)>" in seen.pop("text")
    assert seen == {
        "pictures": [[800, True]] * 2,
        "marks": ["exposed", "decoy"],
        "overflows": False,
        "background": "rgb(20, 23, 27)",
        "requests": 0,
    }
