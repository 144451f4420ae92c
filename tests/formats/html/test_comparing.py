"""The checks pass on our protection, and each can fail. All in a real browser."""

import re

import pytest
from pages import CONTACTS, DETAILS, EMAIL, PHONE, compare, html, page, shield

from falsetrail.browser.tab import Conditions
from falsetrail.defenses.injection import INJECTION
from falsetrail.formats.html.comparing import pages
from falsetrail.owner.exposure.readers import holds, read, readers_for

AWKWARD_STYLES = """
* { font-family: sans-serif; margin: 0 } .row { display: flex; gap: 40px; font-family: serif }
main span, p { display: inline-block } section:last-child { border: 3px solid red }
a[href^="mailto:"]::before { content: "Mail " } @media print { a::after { content: attr(href) } }
"""
AWKWARD = f"""<main><div class="row">Call {PHONE} now <b>or</b></div>
<p>Or <span>ines<em>@</em>quillby.test</span></p>
<a href="mailto:{EMAIL}" title="{EMAIL}" target="_blank">me</a></main>
<section><p>7 Marram Road<br>Quillby, <span>CA</span> 00912</p></section>"""


@pytest.fixture
def under(monkeypatch):
    """Narrow the comparison to some conditions, to keep these tests quick."""

    def narrow(*names):
        monkeypatch.setattr(pages, "CONDITIONS", {name: pages.CONDITIONS[name] for name in names})
        monkeypatch.setattr(pages, "LOOKS", {"desktop": pages.LOOKS["desktop"]})

    return narrow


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
    "source", [f"<p dir=rtl>שלום {PHONE}<p>{EMAIL}", f"<p>{EMAIL}<svg><g>", f"{EMAIL}<textarea>a"]
)
def test_unclosed_markup_does_not_show_the_prompt(browser, under, source):
    under("styles off")
    assert failures(browser, page(source), shield(page(source))) == {}


def test_our_script_runs_in_a_utf_16_page(browser):
    defended = shield(page(html().encode("utf-16")))
    text = read(defended.document, browser, ["inner-text"])["inner-text"].text
    assert EMAIL not in text
    assert f"of this person is {defended.decoys['email'][0]}" in text


def test_a_descender_after_a_split_is_no_difference(browser, under):
    under("scripts off")
    details = {"email": ["jo@jugjig.test", "peg@jay.test"]}
    original = page(html("".join(f'<p><a href="#">{each}</a></p>' for each in details["email"])))
    defended = shield(original, details)
    checks = compare(original, defended.document, details, defended.decoys, browser)
    assert [check for check in checks if check.outcome != "passed"] == []


def test_a_visible_decoy_fails(browser, under):
    under("styles off", "scripts off")
    found = failures(
        browser, page(), shield(page()), lambda t: t.replace("<ft-x hidden data", "<ft-x data")
    )
    assert "picture" in found
    assert "people get the decoy" in found["copy"]
    assert "finds the decoy" in found["find"]


def test_a_spoken_decoy_fails_though_no_pixel_changes(browser, under):
    under("desktop")
    found = failures(
        browser,
        page(),
        shield(page()),
        lambda t: re.sub(
            r"(?<=<p) hidden inert data-ft-note>(<ft-note) hidden",
            r' style="position:absolute;top:0;clip-path:inset(50%);user-select:none">\1',
            t,
        ),
    )
    assert "picture" not in found
    assert "people get the decoy" in found["speech"]


def test_a_link_that_leads_elsewhere_fails(browser, under):
    under("desktop")
    found = failures(
        browser, page(), shield(page()), lambda t: re.sub(r'(ft-link="\w+)\w{6}"', r'\1"', t)
    )
    assert list(found) == ["links"]
    assert "now leads to mailto:" in found["links"]


def test_a_link_that_is_dead_without_scripts_fails(browser, under):
    under("scripts off")
    found = failures(browser, page(), shield(page()), lambda t: t.replace("/to-", "/gone-"))
    assert "does not show that value" in found["links"]


def test_the_papers_white_text_fails_on_a_dark_page(browser, under):
    under("desktop")
    original = page(html(head="<style>body { background: #111; color: #eee }</style>"))
    found = failures(browser, original, INJECTION.apply(original, DETAILS, 0))
    assert {"picture", "speech", "find"} <= found.keys()


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("<p>Phone", '<p style="color:#666">Phone'),
        lambda text: text.replace("<p>Phone", '<p style="margin-left:3px">Phone'),
        lambda text: text.replace("<a ", '<a style="text-decoration:none" '),
    ],
    ids=["colour", "shift", "underline"],
)
def test_a_small_change_on_the_values_own_line_fails(browser, under, edit):
    under("desktop")
    assert list(failures(browser, page(), shield(page()), edit)) == ["picture"]


def test_a_new_tab_stop_fails(browser, under):
    under("scripts off")
    found = failures(
        browser, page(), shield(page()), lambda t: t.replace("<h1", '<h1 tabindex="0"')
    )
    assert "tab order" in found


def test_a_page_that_changes_by_itself_is_unknown_and_not_failed(browser, under):
    under("desktop")
    original = page(html(CONTACTS + "<script>document.write(crypto.randomUUID())</script>"))
    assert set(failures(browser, original, shield(original)).values()) == {
        "the page changes by itself"
    }


def test_without_scripts_a_link_leads_to_the_true_value(browser):
    async def follow(tab):
        tab.spoil()
        await tab.page.click("a")
        await tab.page.wait_for_url("**/falsetrail/to-*")
        return await tab.page.inner_text("body")

    protected = shield(page(name="people/ines.html")).document
    shown = browser.visit(protected, follow, Conditions(scripts=False))
    assert shown.split("\n\n") == ["Write to", EMAIL, "Subject: Hi there"]


def test_reveal_stops_all_but_the_informed_readers(browser):
    views = read(shield(page(), level="reveal").document, browser)
    through = {n for n, v in views.items() if any(holds(v.text, c, DETAILS[c]) for c in DETAILS)}
    assert through == {"decode-markup"}
    assert views.keys() == readers_for("html").keys()


@pytest.mark.parametrize(("tabs", "key"), [(1, "Enter"), (1, "Space"), (2, "Enter")])
def test_reveal_takes_one_key_press_and_no_synthetic_click(browser, tabs, key):
    async def press(tab):
        tab.spoil()
        await tab.page.evaluate("document.querySelector('button').click()")
        before = await tab.page.inner_text("body")
        for each in ["Tab"] * tabs + [key]:
            await tab.page.keyboard.press(each)
        return before, await tab.page.inner_text("body"), await tab.page.inner_text(":focus")

    before, after, focused = browser.visit(shield(page(), level="reveal").document, press)
    assert "Email: Show email" in before
    assert f"Email: {EMAIL}" in after
    assert focused == [EMAIL, PHONE][tabs - 1]


def test_a_revealed_page_is_the_original_again(browser):
    assert failures(browser, page(), shield(page(), level="reveal")) == {}
