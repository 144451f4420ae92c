"""Each reader gets a value from where its kind of scraper does, on pages that are not ours."""

import pytest
from pages import DETAILS, EMAIL, html, page, read, shield

from falsetrail.reading import holds
from falsetrail.verification.scrape import readers_for

NAMES = ("text", "visible-markdown", "dom", "inner-text", "dom-snapshot", "flat-dom", "key-press")
JOINED = "['ines', 'quillby.test'].join('@')"
ROOT = "host.attachShadow({mode: 'closed'})"
PAGES = {
    "among hidden filler": (
        'ines<i hidden>x</i>@quill<b style="display: none">y</b>by.test',
        {"visible-markdown", "inner-text", "dom-snapshot", "flat-dom", "key-press"},
    ),
    "in a closed shadow root": (
        f"<p id=host></p><script>{ROOT}.append({JOINED})</script>",
        {"dom-snapshot", "flat-dom"},
    ),
    "in a link of a nested closed root": (
        f"<p id=host></p><script>host = {ROOT}.appendChild(document.createElement('p'));"
        f"{ROOT}.innerHTML = `<a href='mailto:${{{JOINED}}}'>Write</a>`</script>",
        {"dom-snapshot", "flat-dom"},
    ),
    "hidden in a closed root": (
        f"<p id=host hidden></p><script>{ROOT}.append({JOINED})</script>",
        {"flat-dom"},
    ),
    "after a real key press": (
        f"<script>onkeydown = (e) => e.isTrusted && document.body.append({JOINED})</script>",
        {"key-press"},
    ),
}


def getting(document, browser, category="email", value=EMAIL):
    views = read(document, browser, NAMES)
    return {name for name in NAMES if holds(views[name].text, category, [value])}


@pytest.mark.parametrize("where", PAGES)
def test_who_gets_a_value(browser, where):
    body, expected = PAGES[where]
    assert getting(page(html(body)), browser) == expected


def test_a_key_press_does_not_change_what_the_next_reader_gets(browser):
    document = page(html(PAGES["after a real key press"][0]))
    assert getting(document, browser) == getting(document, browser) == {"key-press"}


@pytest.mark.parametrize(
    ("level", "limits"),
    [("invisible", {"accessibility-tree", "print", "key-press"}), ("reveal", set())],
)
def test_a_page_falls_to_its_stated_limits_and_to_no_other_reader(browser, level, limits):
    views = read(
        shield(page(), level=level).document, browser, readers_for("html").keys() - {"ocr"}
    )
    for category, values in DETAILS.items():
        got = {name for name, view in views.items() if holds(view.text, category, values)}
        assert got == {*limits, "decode-markup", "decode-files", "press-reveal"}


def test_the_agents_snapshot_sees_a_runtime_that_ignores_automation(browser):
    copy = shield(page()).document
    careless = {n: d.replace(b"navigator.webdriver", b"!1") for n, d in copy.assets.items()}
    view = read(copy.with_data(copy.data, careless), browser, ["agent-snapshot"])["agent-snapshot"]
    assert EMAIL in view.text


@pytest.mark.parametrize(("level", "is_there"), [("invisible", True), ("reveal", False)])
def test_a_limit_the_laid_out_text_of_a_snapshot_is_what_is_drawn(browser, level, is_there):
    snapshot = browser.visit(
        shield(page(), level=level).document,
        lambda tab: tab.send("DOMSnapshot.captureSnapshot", computedStyles=[]),
    )
    assert (EMAIL in snapshot["strings"]) == is_there
