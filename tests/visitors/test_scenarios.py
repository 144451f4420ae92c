"""What people do on a protected page, each as their first action.

They run in Chromium and Firefox; scripts/test-webkit runs them in WebKitGTK.
"""

import os

import pytest
from pages import ADDRESS, EMAIL, PHONE
from visitors import browsers
from visitors.visiting import DECOY, MAILTO, visiting

WITH_SCRIPTS = [
    ("normal", "index.html"),
    ("styles-off", "index.html"),
    ("strict", "index.html"),
    ("normal", "rtl.html"),
]


@pytest.fixture(scope="module", params=os.environ.get("TEST_BROWSERS", "chromium firefox").split())
def visitor(request, tmp_path_factory):
    with visiting(getattr(browsers, request.param), tmp_path_factory.mktemp("visit")) as visitor:
        yield visitor


def untouched(visitor, *where):
    """Open a protected page. Were the values in it already, no scenario would prove anything."""
    browser = visitor.open(*where)
    assert visitor.values_in_page() == []
    return browser


@pytest.mark.parametrize(
    ("policy", "page"),
    [*WITH_SCRIPTS, ("scripts-off", "index.html"), ("scripts-off", "rtl.html")],
)
def test_it_reads_as_the_original(visitor, policy, page):
    def looks_the_same():
        visitor.open("original", policy, page)
        original = visitor.sees()
        visitor.open("invisible", policy, page)
        return visitor.sees_the_same(original)

    # A new window may not be painted in full when it is first pictured.
    assert visitor.eventually(looks_the_same)


@pytest.mark.parametrize(("policy", "page"), WITH_SCRIPTS)
def test_a_drag_over_a_value_copies_it(visitor, policy, page):
    ends, copies = visitor.ends(PHONE, policy, page), []
    if page == "rtl.html":
        # Its groups of digits run right to left, and browsers differ in what such a drag takes.
        visitor.open("original", policy, page).drag(*ends)
        copies.append(visitor.copied())
    untouched(visitor, "invisible", policy, page).drag(*ends)
    assert visitor.copied() == (copies or [PHONE])[0] != "nothing was copied"


def test_a_drag_over_the_second_line_of_a_value_copies_that_line(visitor):
    ends = visitor.ends(ADDRESS, "normal", "narrow.html")
    visitor.open("original", "normal", "narrow.html").drag(*ends)
    line = visitor.copied()
    untouched(visitor, "invisible", "normal", "narrow.html").drag(*ends)
    assert visitor.copied() == line != ADDRESS
    assert ADDRESS.endswith(line)


def test_a_triple_click_copies_the_line(visitor):
    point = visitor.middle(ADDRESS)
    untouched(visitor).click(point, times=3)
    assert visitor.copied().strip() == ADDRESS


def test_select_all_copies_the_original_text(visitor):
    visitor.open("original").press("Control+a")
    original = visitor.copied()
    untouched(visitor).press("Control+a")
    assert visitor.copied().split() == original.split()
    assert all(value in original for value in (EMAIL, PHONE, ADDRESS))


@pytest.mark.parametrize(("policy", "page"), WITH_SCRIPTS)
def test_the_first_click_opens_the_true_target(visitor, policy, page):
    point = visitor.middle(EMAIL, policy, page)
    untouched(visitor, "invisible", policy, page).click(point)
    assert visitor.seen_by_site() == [MAILTO]


def test_the_first_tap_opens_the_true_target(visitor):
    point = visitor.middle(EMAIL)
    untouched(visitor).tap(point)
    assert visitor.seen_by_site() == [MAILTO]


def test_tab_and_enter_open_the_true_target(visitor):
    browser = untouched(visitor)
    browser.press("Tab")
    browser.press("Enter")
    assert visitor.seen_by_site() == [MAILTO]


def test_the_sites_own_button_gets_the_true_value(visitor):
    point = visitor.middle("Copy")
    untouched(visitor).click(point)
    assert visitor.seen_by_site() == [PHONE]


def test_find_gets_each_value_and_no_decoy(visitor):
    browser = untouched(visitor)
    # A driver cannot type into the browser's own bar. `find` is the search behind it.
    browser.press("Control+f")
    for text in (EMAIL, f"Phone: {PHONE} (mornings)", ADDRESS, DECOY):
        found = browser.evaluate(f"(getSelection().removeAllRanges(), find({text!r}))")
        assert found == (text != DECOY), text
    browser.press("Escape")


def test_mouse_moves_and_a_scripts_events_are_no_touch(visitor):
    points = [visitor.middle(each) for each in (EMAIL, PHONE, "Ines Varro")]
    browser = untouched(visitor)
    for point in points:
        browser.move(point)
    browser.evaluate("""[
      document.links[0].focus(), document.links[0].click(), document.links[0].blur(),
      ...["keydown", "pointerdown", "mousedown", "touchstart", "blur"].map(
        (type) => document.body.dispatchEvent(new Event(type, { bubbles: true })))]""")
    assert visitor.values_in_page() == []


def test_without_scripts_a_link_leads_to_a_page_that_draws_the_value(visitor):
    point = visitor.middle(EMAIL)
    browser = visitor.open("invisible", "scripts-off")
    start = browser.url()
    browser.click(point)
    assert visitor.eventually(lambda: browser.url() != start)
    assert visitor.eventually(lambda: visitor.is_drawn(EMAIL))
    assert not visitor.is_drawn(PHONE)


def test_without_scripts_and_styles_there_are_words_and_nothing_false(visitor):
    visitor.open("invisible", "both-off").press("Control+a")
    text = visitor.copied()
    assert DECOY not in text
    assert text.partition("Phone:")[2].partition("(mornings)")[0].strip()


@pytest.mark.parametrize("action", ["click", "tap", "keys"])
def test_at_level_reveal_only_the_control_shows_the_values(visitor, action):
    heading, control = visitor.middle("Ines Varro"), visitor.start_of(EMAIL)
    visitor.open("original")
    original = visitor.sees()
    browser = untouched(visitor, "reveal")
    if action == "keys":
        browser.press("Tab")
    else:
        getattr(browser, action)(heading)
    assert visitor.values_in_page() == []
    assert not visitor.sees_the_same(original)
    if action == "keys":
        browser.press("Enter")
    else:
        getattr(browser, action)(control)
    assert visitor.eventually(visitor.values_in_page) == [EMAIL, PHONE, ADDRESS]
    assert visitor.eventually(lambda: visitor.sees_the_same(original))
