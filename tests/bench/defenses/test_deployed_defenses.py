"""What the web uses, and what `protect` does when it is told nothing."""

import html
import re

import pytest

import falsetrail
from falsetrail import Document, bench, plugins

EMAIL = "mira.holt@fell.example"
BODY = f"""<p>Write to {EMAIL}, <a class="m" href="mailto:{EMAIL}?subject=Hi">{EMAIL}</a> or
<a href="mailto:{EMAIL}">me</a>.</p>"""
PAGE = Document("people/mira.html", "html", f"<!doctype html><title>M</title>{BODY}".encode())
SHOWN = "() => [document.body.innerText, [...document.links].map((link) => link.href)]"


def defended(name, page=PAGE):
    return plugins.load("defense", name).apply(page, {"email": [EMAIL]}, 0).document


def read(reader, document):
    return plugins.load("reader", reader).read(document, None).text


@pytest.mark.parametrize("name", ["cloudflare", "entities", "base64-script"])
def test_the_file_lacks_the_address_and_a_browser_shows_the_same(name, browser):
    async def shown(tab):
        return await tab.page.evaluate(SHOWN)

    assert EMAIL not in read("raw", defended(name))
    assert browser.visit(defended(name), shown) == browser.visit(PAGE, shown)


def test_only_raw_leaves_each_scheme_alone():
    assert EMAIL in read("source", defended("cloudflare"))
    assert EMAIL in read("text", defended("entities"))
    assert html.unescape(defended("entities").text) == PAGE.text
    assert read("raw", defended("cloudflare")) == defended("cloudflare").text


def test_the_regex_gets_no_help_with_cloudflares_scheme(people, tmp_path):
    grid = {"dataset": people, "extractor": "regex", "category": "email"}
    rows = bench.run(tmp_path / "run", defense="none,cloudflare", **grid)
    assert [row["score"] for row in rows] == [1, 0]


def test_default_is_what_protect_writes_whatever_the_labels(tmp_path):
    (tmp_path / "mira.html").write_bytes(PAGE.data)
    falsetrail.protect(tmp_path / "mira.html", tmp_path / "out", verify=False)
    page = Document("mira.html", "html", PAGE.data)
    told = plugins.load("defense", "default").apply(page, {"email": ["other@x.example"]}, 7)
    assert told.document.data == (tmp_path / "out/mira.html").read_bytes()
    assert EMAIL not in told.document.text
    for name in re.findall(r'(?:src|href)="(falsetrail/[^"#?]+)', told.document.text):
        assert told.document.asset(name) == (tmp_path / "out" / name).read_bytes()


def test_default_protects_a_profiles_pages_as_one_site(tmp_path):
    grid = {"dataset": "hard", "limit": 1, "extractor": "twin", "reader": "raw"}
    rows = bench.run(tmp_path, defense="none,default", category="name", **grid)
    assert [(row["score"], row["errors"]) for row in rows] == [(1, 0), (1, 0)]


def test_people_lose_nothing_where_default_hides_a_number_that_has_no_label(pages, tmp_path):
    body = "<p>Email: anna@vale.example</p><p>Fax: +44 20 7946 0999</p><p>Room 12</p>"
    dataset = pages({"Anna": (body, {"email": "anna@vale.example"})})
    [found] = bench.run(tmp_path / "run", dataset=dataset, defense="default", people=True).people
    assert (found["unchanged"], found["failures"]) == (1, {})
