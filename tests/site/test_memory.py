"""A second run redoes only what changed, and gives what a clean run gives."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from pages import EMAIL, html, read_site, write_site

import falsetrail
from falsetrail.reading import Check
from falsetrail.site.memory import cache_folder
from falsetrail.site.protector import Protector
from falsetrail.verification import pairs
from falsetrail.verification.opener import Opener

SHEET = '<link rel="stylesheet" href="site.css">'
SITE = {
    "index.html": html(head=SHEET),
    "team.html": html(f'<p><a href="mailto:{EMAIL}">Write</a> or ring 4155550142.</p>', SHEET),
    "news.html": html("<p>The bees swarmed.</p>"),
    "feed.xml": f"<rss><channel><managingEditor>{EMAIL}</managingEditor></channel></rss>",
    "site.css": "a { color: teal }",
}
CHANGES = {
    "a page's words": {"news.html": html("<p>The bees came back.</p>")},
    "a stylesheet": {"site.css": 'a[href^="mailto:"] { color: red }'},
    "a setting": {"falsetrail.toml": 'seed = 4\n[words]\nemail = "ask me"'},
    "a public page": {"falsetrail.toml": '[[public]]\npages = ["team.html"]'},
    "another page's contact": {"news.html": html("<p>Phone: +1 415 555 0142</p>")},
    "a file that was absent": {"_headers": "/*\n  Content-Security-Policy: default-src 'none'"},
    "a script that loads the feed": {"news.html": html('<script>fetch("feed.xml")</script>')},
}


@pytest.fixture
def site(tmp_path):
    return write_site(tmp_path / "site", SITE)


def counted_twins(monkeypatch):
    names, real = [], pairs.twin_test
    monkeypatch.setattr(pairs, "twin_test", lambda *a: names.append(a[0].name) or real(*a))
    return names


def counted(monkeypatch, owner, method):
    names, real = [], getattr(owner, method)

    def counting(self, document, *rest):
        names.append(document.name)
        return real(self, document, *rest)

    monkeypatch.setattr(owner, method, counting)
    return names


@pytest.fixture
def no_browser(monkeypatch):
    """The browser has a cache of its own, which tests/owner tries."""
    passed = (Check("picture", "desktop", "passed"),)
    monkeypatch.setattr(
        Opener,
        "open",
        lambda _, pair: falsetrail.VerifiedDocument(pair.name, {}, {}, checks=passed),
    )


@pytest.mark.parametrize("change", CHANGES)
def test_a_second_run_equals_a_clean_one(site, tmp_path, change, no_browser):
    out, clean = tmp_path / "out", tmp_path / "clean"
    first, first_files = falsetrail.protect(site, out), read_site(out)
    write_site(site, CHANGES[change])
    second = falsetrail.protect(site, out)
    assert (second, read_site(out)) != (first, first_files)
    assert replace(second, output=str(clean)) == falsetrail.protect(site, clean)
    assert read_site(out) == read_site(clean)


def test_only_the_changed_page_is_protected_and_proved_again(
    site, tmp_path, monkeypatch, no_browser
):
    falsetrail.protect(site, tmp_path / "out")
    write_site(site, {"team.html": SITE["team.html"].replace("Write", "Mail")})
    protected = counted(monkeypatch, Protector, "protect")
    proved = counted_twins(monkeypatch)
    assert falsetrail.protect(site, tmp_path / "out").passed
    assert protected == proved == ["team.html"]


def test_a_change_that_keeps_the_size_and_the_date_is_seen(site, tmp_path):
    falsetrail.protect(site, tmp_path / "out", verify=False)
    before = (site / "news.html").stat()
    write_site(site, {"news.html": SITE["news.html"].replace("bees", "ants")})
    os.utime(site / "news.html", ns=(before.st_atime_ns, before.st_mtime_ns))
    falsetrail.protect(site, tmp_path / "out", verify=False)
    assert b"ants" in read_site(tmp_path / "out")["news.html"]


def test_a_damaged_output_is_not_taken_over_and_does_not_pass(site, tmp_path, no_browser):
    out = tmp_path / "out"
    falsetrail.protect(site, out)
    sound = read_site(out)
    sheet = next(name for name in sound if name.startswith("falsetrail/") and "css" in name)
    write_site(out, {"team.html": SITE["team.html"], sheet: "p { color: red }"})
    assert not falsetrail.verify(site, out).passed
    assert falsetrail.protect(site, out).passed
    assert read_site(out) == sound


def test_a_damaged_memory_is_ignored_and_no_other_user_can_read_one(site, tmp_path):
    first = falsetrail.protect(site, tmp_path / "out", verify=False)
    (memory,) = (cache_folder() / "runs").iterdir()
    assert memory.parent.stat().st_mode & 0o077 == 0
    memory.write_bytes(memory.read_bytes()[:200])
    assert falsetrail.protect(site, tmp_path / "out", verify=False) == first


def test_a_file_whose_name_is_not_unicode_is_protected_each_time(site, tmp_path):
    name = os.fsdecode(b"caf\xe9.html")
    write_site(site, {name: html()})
    for _ in range(2):
        falsetrail.protect(site, tmp_path / "out", verify=False)
        assert EMAIL.encode() not in read_site(tmp_path / "out")[name]


def test_an_entry_that_other_code_wrote_is_a_miss(tmp_path):
    package = shutil.copytree(Path(falsetrail.__file__).parent, tmp_path / "falsetrail")

    def run(call):
        code = f"from falsetrail.site.memory import *; print({call})"
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)

    run("remember('runs', 'key', 7)")
    assert run("recall('runs', 'key', int)") == "7\n"
    with (package / "scan/phones.py").open("a") as file:
        file.write("# changed\n")
    assert run("recall('runs', 'key', int)") == "None\n"
