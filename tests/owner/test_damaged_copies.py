"""One site passes. Each copy of it that is damaged in one way fails, for that reason."""

import base64
import gzip
import re
import shutil
from fnmatch import fnmatch

import pytest
from pages import CONTACTS, DETAILS, EMAIL, PHONE, compare, html, page, shield, write_site

import falsetrail
from falsetrail.verification import run

HEAD = '<link rel="stylesheet" href="site.css"><meta name="description" content="Dune botany">'
BODY = f'{CONTACTS}\n<p class="more"><a href="about.html">About</a> <img src="a.png" alt="Me"></p>'
FEED = f"<rss><channel><title>Dunes</title><description>Mail {EMAIL}</description></channel></rss>"
SITE = {
    "index.html": html(BODY, HEAD),
    "index.html.gz": gzip.compress(html(BODY, HEAD).encode()),
    "about.html": html("<p>No contact here.</p>"),
    "site.css": "p { color: navy }",
    "feed.xml": FEED,
    "notes.txt": f"Notes\nCall {PHONE} today\n",
    "a.png": b"\x89PNG\0",
    "old/page.html": html("<p>Archived</p>"),
    "falsetrail.toml": 'exclude = ["old"]',
}


def swap(pattern, old, new):
    def damage(_, out):
        (path,) = out.glob(pattern)
        text, count = re.subn(old, new, path.read_text(encoding="utf-8"), count=1)
        assert count
        path.write_text(text, encoding="utf-8")
        if path.name == "index.html":
            write(f"{path.name}.gz", gzip.compress(path.read_bytes()))(_, out)

    return damage


def with_the_prompt(damage):
    def both(site, out):
        falsetrail.protect(site, out, prompt=True, verify=False)
        damage(site, out)

    return both


def write(name, content):
    return lambda _, out: write_site(out, {name: content})


def remove(pattern):
    return lambda _, out: next(out.glob(pattern)).unlink()


def unprotect(name):
    return lambda site, out: shutil.copy(site / name, out / name)


def add(markup):
    return swap("index.html", "</body>", f"{markup}</body>")


OURS = "falsetrail/" + "?" * 16
#: The damage, the file that must be named, and the finding.
IN_THE_SOURCE = {
    "a page is lost": (remove("about.html"), "about.html", "missing"),
    "a picture is lost": (remove("a.png"), "a.png", "missing"),
    "a picture is another": (write("a.png", b"\x89PNG\1"), "a.png", "unchanged"),
    "a stylesheet is edited": (swap("site.css", "navy", "teal"), "site.css", "unchanged"),
    "an excluded page is edited": (swap("old/page.html", "Arch", ""), "old/page.html", "unchanged"),
    "a plain page is edited": (swap("about.html", "No ", "A "), "about.html", "unchanged"),
    "a feed is other text": (write("feed.xml", "<rss>Hello</rss>"), "feed.xml", "unchanged"),
    "a feed is cut short": (swap("feed.xml", "</channel>.*", ""), "feed.xml", "unchanged"),
    "a feed gives a false address": (
        write("feed.xml", FEED.replace(EMAIL, "ada@example.net")),
        "feed.xml",
        "unchanged",
    ),
    "a feed is unprotected": (unprotect("feed.xml"), "feed.xml", "unprotected"),
    "a text file is emptied": (write("notes.txt", ""), "notes.txt", "unchanged"),
    "a text file is unprotected": (unprotect("notes.txt"), "notes.txt", "unprotected"),
    "a compressed copy is stale": (unprotect("index.html.gz"), "index.html.gz", "stale"),
    "a compressed copy is corrupt": (write("index.html.gz", "x"), "index.html.gz", "stale"),
    "a backup is added": (write("feed.old.xml", FEED), "feed.old.xml", "added"),
    "an old page is added, compressed": (
        write("about.old.gz", SITE["index.html.gz"]),
        "about.old.gz",
        "left",
    ),
    "the settings are published": (unprotect("falsetrail.toml"), "falsetrail.toml", "private"),
    "a word is changed": (swap("index.html", "Varro", "Varra"), "index.html", "unchanged"),
    "a paragraph is lost": (swap("index.html", '<p class="more".*', ""), "index.html", "unchanged"),
    "another link is changed": (swap("index.html", "about", "other"), "index.html", "unchanged"),
    "a description is cleared": (swap("index.html", "Dune botany", ""), "index.html", "unchanged"),
    "a script is added": (add("<script>track()</script>"), "index.html", "unchanged"),
    "a link's mark is lost": (
        swap("index.html", r' data-ft-held="\d+"', ""),
        "index.html",
        "unchanged",
    ),
    "a value's number is another's": (
        swap("index.html", 'class="ft1"', 'class="ft2"'),
        "index.html",
        "unchanged",
    ),
    "the value is in a comment": (add(f"<!-- {EMAIL} -->"), "index.html", "unprotected"),
    "the value is in base64": (
        add(f'<i data-m="{base64.b64encode(EMAIL.encode()).decode()}"></i>'),
        "index.html",
        "twin test",
    ),
    "the value is in our markup": (
        swap("index.html", "</ft-v>", f"{EMAIL[::-1]}</ft-v>"),
        "index.html",
        "twin test",
    ),
    "the fallback page spells the value": (
        swap(f"{OURS}-*.html", "</body>", f"{EMAIL}</body>"),
        "index.html",
        "twin test",
    ),
}
#: The damage, the condition that shows it, and the finding on the home page.
IN_THE_BROWSER = {
    "the page is unprotected": (unprotect("index.html"), "styles off", "unprotected"),
    "a link is never restored": (
        swap("falsetrail/v3.js", r"\.setAttribute\((\w+),(\w+)\)\}", r".hasAttribute(\1)}"),
        "styles off",
        "links",
    ),
    "a touch leaves the prompt": (
        with_the_prompt(swap("falsetrail/v3.js", r'"data-ft-note"', '"data-ft-other"')),
        "desktop",
        "restored",
    ),
    "another digit is drawn": (
        swap(f"{OURS}.css", r"\\39\\39", r"\\39\\38"),
        "scripts off",
        "speech",
    ),
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    falsetrail.protect(write_site(folder / "site", SITE), folder / "out", verify=False)
    return folder


def failures(made, tmp_path, damage):
    out = shutil.copytree(made / "out", tmp_path / "out")
    damage(made / "site", out)
    result = falsetrail.verify(made / "site", out)
    assert (result.verdict, result.passed, result.errors) == ("do-not-deploy", False, ())
    return {(each.file, each.name) for each in result.all_findings if each.is_failure}


def test_the_undamaged_copy_is_safe(made, one_browser):
    result = falsetrail.verify(made / "site", made / "out")
    assert (result.verdict, result.compared) == ("safe", 8), result.all_findings


@pytest.mark.parametrize("name", ["v3.js", "v3-scripted.js", "[a-p]*.js", "*.css", "*.html"])
def test_a_copy_that_lacks_one_of_our_files_says_just_that(made, tmp_path, one_condition, name):
    ((file, finding),) = failures(made, tmp_path, remove(f"falsetrail/{name}"))
    assert (fnmatch(file, f"falsetrail/{name}"), finding) == (True, "missing")


@pytest.mark.parametrize("case", IN_THE_SOURCE)
def test_damage_in_the_source_fails(made, tmp_path, monkeypatch, one_condition, case):
    # The home page is then opened once for all the cases, or not at all where it has failed.
    monkeypatch.setenv("FALSETRAIL_CACHE", str(made / "cache"))
    monkeypatch.setattr(run, "_MOST_FAILED_OPENED", 0)
    damage, *expected = IN_THE_SOURCE[case]
    assert tuple(expected) in failures(made, tmp_path, damage)


@pytest.mark.parametrize("case", IN_THE_BROWSER)
@pytest.mark.slow
def test_damage_that_takes_a_browser_to_see_fails(made, tmp_path, under, case):
    damage, condition, name = IN_THE_BROWSER[case]
    under(condition)
    assert ("index.html", name) in failures(made, tmp_path, damage)


ROWS = f"<ul><li>{EMAIL}</li><li>{PHONE}</li></ul><input><button>Copy</button>"
SCRIPT = """<script>
const rows = [...document.querySelectorAll("li")], early = rows.map((row) => row.textContent);
const text = (at) => %s;
document.querySelector("input").oninput = ({ target }) =>
  rows.forEach((row, at) => (row.hidden = !text(at).includes(target.value)));
document.querySelector("button").onclick = () => navigator.clipboard.writeText(text(0));
</script>"""
XHTML = f'<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{CONTACTS}</body></html>'


def test_sites_with_scripts_a_redirect_and_xhtml_pass(tmp_path, under):
    under("desktop")
    files = {
        "staff.html": html(ROWS + SCRIPT % "rows[at].textContent"),
        "old.html": html(head='<meta http-equiv="refresh" content="0; url=staff.html">'),
        "strict.xhtml": XHTML,
    }
    result = falsetrail.protect(write_site(tmp_path / "site", files), tmp_path / "out")
    assert [each for each in result.all_findings if each.weight != "note"] == []


@pytest.mark.parametrize(("without", "fault"), [("", "[email address]"), ("Copy", "no contact")])
@pytest.mark.slow
def test_a_button_or_a_filter_that_read_too_early_fails(browser, under, without, fault):
    under("desktop")
    rows = ROWS.replace("<button>", "<button hidden>") if without else ROWS
    original = page(html(rows + SCRIPT % "early[at]"))
    checks = compare(original, shield(original).document, DETAILS, {}, browser)
    (failed,) = (check for check in checks if check.outcome != "passed")
    assert (failed.name, fault in failed.reason) == ("controls", True)


@pytest.mark.slow
def test_xhtml_that_is_no_longer_well_formed_fails(tmp_path, one_condition):
    site, out = write_site(tmp_path / "site", {"a.xhtml": XHTML}), tmp_path / "out"
    falsetrail.protect(site, out, prompt=True, verify=False)
    swap("a.xhtml", ' hidden=""', " hidden")(site, out)
    assert "picture" in {f.name for f in falsetrail.verify(site, out).all_findings if f.is_failure}


@pytest.mark.slow
def test_a_page_that_loads_another_in_place_fails_without_our_script(tmp_path, under):
    under("desktop")
    script = """<a href="mail.html">Mail</a><script>document.links[0].onclick = () => {
      fetch("mail.html").then((r) => r.text()).then((text) => {
        document.body.innerHTML = text.split("<body>")[1]; });
      return false;
    }</script>"""
    files = {"index.html": html(script), "mail.html": html()}
    site, out = write_site(tmp_path / "site", files), tmp_path / "out"
    falsetrail.protect(site, out, verify=False)
    unprotect("index.html")(site, out)
    found = falsetrail.verify(site, out).all_findings
    assert [(f.file, f.name) for f in found if f.is_failure] == [("index.html", "navigation")]
