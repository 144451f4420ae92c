"""The checks pass on our protection, and each can fail. All in a real browser."""

import re
from dataclasses import replace
from functools import partial

import pytest
from pages import CONTACTS, DETAILS, EMAIL, PHONE, compare, html, page, read, shield

from falsetrail.bench.defenses.injection import INJECTION
from falsetrail.reading import holds
from falsetrail.verification.scrape import readers_for

AWKWARD_STYLES = """
* { font-family: sans-serif; margin: 0 } .row { display: flex; gap: 40px; font-family: serif }
main span, p { display: inline-block } section:last-child { border: 3px solid red }
a[href^="mailto:"]::before { content: "Mail " } @media print { a::after { content: attr(href) } }
"""
AWKWARD = f"""<main><div class="row">Call {PHONE} now <b>or</b></div>
<p>Or <span>ines<em>@</em>quillby.test</span></p>
<a href="mailto:{EMAIL}" title="{EMAIL}" target="_blank">me</a></main>
<section><p>7 Marram Road<br>Quillby, <span>CA</span> 00912</p></section>"""


def failures(browser, original, defended, edit=lambda text: text):
    changed = defended.document.with_text(edit(defended.document.text))
    checks = compare(original, changed, DETAILS, defended.decoys, browser)
    return {check.name: check.reason for check in checks if check.outcome != "passed"}


def test_an_awkward_theme_looks_the_same_under_every_condition(browser):
    head = '<link rel="stylesheet" href="theme.css">'
    original = page(html(AWKWARD, head), **{"theme.css": AWKWARD_STYLES})
    defended = shield(original)
    assert failures(browser, original, defended) == {}
    rendered = read(defended.document, browser, ["dom", "inner-text", "aria-snapshot"])
    for view in rendered.values():
        assert not any(holds(view.text, category, DETAILS[category]) for category in DETAILS)
        assert defended.decoys["email"][0] in view.text


@pytest.mark.parametrize(
    "source", [f"<p>Call {PHONE}<p>{EMAIL}", f"<p>{EMAIL}<svg><g>", f"{EMAIL}<textarea>a"]
)
def test_unclosed_markup_does_not_show_the_prompt(browser, under, source):
    under("styles off")
    assert failures(browser, page(source), shield(page(source))) == {}


def test_our_script_runs_in_a_utf_16_page(browser):
    defended = shield(page(html().encode("utf-16")))
    text = read(defended.document, browser, ["inner-text"])["inner-text"].text
    assert EMAIL not in text
    assert f"of this person is {defended.decoys['email'][0]}" in text


def test_shifts_of_under_a_pixel_are_no_difference(browser, under):
    under("scripts off")
    emails = ["jo@jugjig.test", "peg@jay.test", "wilhelmina.v@quillby.test"]
    rows = "".join(f'<tr><td>Mail <a href="#">{each}</a>.<td>Room 4' for each in emails)
    original = page(html(f"<table border=1 align=center><tr><th>Who<th>Where{rows}</table>"))
    defended = shield(original, {"email": emails})
    checks = compare(original, defended.document, {"email": emails}, defended.decoys, browser)
    assert [check for check in checks if check.outcome != "passed"] == []


def test_a_visible_decoy_fails(browser, under):
    under("scripts off")
    shown = partial(re.sub, r' (hidden|inert|data-ft-note)=""', "")
    found = failures(browser, page(), shield(page()), shown)
    assert "picture" in found
    assert "people get the decoy" in found["copy"]
    assert "people get the decoy" in found["reader view"]
    assert "finds the decoy" in found["find"]


def test_a_spoken_decoy_fails_though_no_pixel_changes(browser, under):
    under("desktop")
    unseen = ' style="position:absolute;top:0;clip-path:inset(50%);user-select:none">'
    spoken = partial(re.sub, r' hidden="" inert[^>]*><ft-note hidden="">', f"{unseen}<ft-note>")
    found = failures(browser, page(), shield(page()), spoken)
    assert "picture" not in found
    assert "people get the decoy" in found["speech"]


def test_a_link_that_is_dead_without_scripts_fails(browser, under):
    under("scripts off")
    found = failures(browser, page(), shield(page()), lambda t: t.replace(".html#", "a.html#"))
    assert "does not show that value" in found["links"]


def test_the_papers_unseen_text_is_spoken_and_found(browser, under):
    under("desktop")
    found = failures(browser, page(), INJECTION.apply(page(), DETAILS, 0))
    assert {"speech", "find"} <= found.keys()


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("<p>Phone", '<p style="color:#666">Phone'),
        lambda text: text.replace("<p>Phone", '<p style="margin-left:3px">Phone'),
        lambda text: text.replace("<a ", '<a style="text-decoration:none" '),
        lambda text: text.replace("<h1", '<h1 style="background:#f2f2f2"'),
    ],
    ids=["colour", "shift", "underline", "tint"],
)
def test_a_small_change_fails(browser, under, edit):
    under("scripts off")
    assert list(failures(browser, page(), shield(page()), edit)) == ["picture"]


def test_a_new_tab_stop_fails(browser, under):
    under("scripts off")
    found = failures(
        browser, page(), shield(page()), lambda t: t.replace("<h1", '<h1 tabindex="0"')
    )
    assert "tab order" in found


def test_a_page_that_changes_by_itself_is_unknown_and_not_failed(browser, under):
    under("styles off")
    original = page(html(CONTACTS + "<script>document.write(crypto.randomUUID())</script>"))
    assert set(failures(browser, original, shield(original)).values()) == {
        "the page changes by itself"
    }


def test_reveal_stops_all_but_the_informed_readers(browser):
    views = read(shield(page(), level="reveal").document, browser)
    through = {n for n, v in views.items() if any(holds(v.text, c, DETAILS[c]) for c in DETAILS)}
    assert through == {"decode-files", "decode-markup", "press-reveal"}
    assert views.keys() == readers_for("html").keys()


@pytest.mark.parametrize("body", [CONTACTS, f"<details>{CONTACTS}</details>"], ids=["", "folded"])
def test_a_revealed_page_is_the_original_again(browser, under, body):
    under("desktop", "scripts off")
    assert failures(browser, page(html(body)), shield(page(html(body)), level="reveal")) == {}


@pytest.mark.slow
def test_a_counter_is_compared_once_it_has_stopped(browser, under):
    under("desktop")
    count = (
        "let i = 0; const t = setInterval(() => (n.innerText = ++i) < 9 || clearInterval(t), 170)"
    )
    original = page(html(f"{CONTACTS}<b id=n>0</b><script>{count}</script>"))
    assert failures(browser, original, shield(original)) == {}


@pytest.mark.slow
def test_a_search_may_stop_quoting_another_pages_contact(browser, under):
    under("desktop")
    search = "oninput = async () => { hits.innerText = await (await fetch('index.txt')).text() }"
    body = f'<input><p>{PHONE} <a href="mailto:{EMAIL}">Write</a><p id=hits></p>'
    original = page(html(f"{body}<script>{search}</script>"), **{"index.txt": EMAIL})
    defended = shield(original)
    copy = defended.document.with_data(defended.document.data, {"index.txt": b"[email address]"})
    assert failures(browser, original, replace(defended, document=copy)) == {}
