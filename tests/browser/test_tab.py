"""A page is shown as a static host would show it, and stays until it is acted on."""

import time

import pytest
from pages import html, page

from falsetrail.browser import Browser
from falsetrail.browser.server import Host
from falsetrail.browser.tab import Conditions


async def text_of(tab):
    await tab.settle()
    return await tab.page.evaluate("document.documentElement.textContent")


@pytest.mark.parametrize(
    ("head", "scripts"),
    [
        ('<meta http-equiv="refresh" content="0; url=new.html">', True),
        ('<meta http-equiv="refresh" content="0; url=https://elsewhere.example/">', False),
        ("<script>location.replace('new.html')</script>", True),
        ("<script>onload = () => setTimeout(() => location.reload())</script>", True),
    ],
)
def test_a_page_that_redirects_is_read_itself(browser, head, scripts):
    old = page(html("<p>Moved</p>", head), "old.html", **{"new.html": html("<p>Arrived</p>")})
    for _ in range(2):
        assert "Moved" in browser.visit(old, text_of, Conditions(scripts=scripts))


def test_what_a_page_fetches_is_drawn_before_it_is_read(browser):
    script = """<script>onload = async () => {
      const next = await (await fetch("a.txt")).text();
      document.body.append(await (await fetch(next)).text());
    }</script>"""
    fed = page(html(script), **{"a.txt": "b.txt", "b.txt": "Drawn late"})
    assert "Drawn late" in browser.visit(fed, lambda tab: tab.page.inner_text("body"))


def test_xhtml_is_parsed_as_xml(browser):
    source = '<html xmlns="http://www.w3.org/1999/xhtml"><body><p>A<br></p></body></html>'
    assert "error on line 1" in browser.visit(page(source, "a.xhtml"), text_of)


@pytest.mark.parametrize(
    ("prefix", "path", "status"),
    [
        ("", "/blog/a.css", 200),
        ("", "/about", 200),
        ("", "/team", 301),
        ("", "/team/", 200),
        ("", "/", 200),
        ("/blog/", "/blog/", 200),
        ("/blog/", "/blog/a.css", 200),
        ("/blog/", "/a.css", 404),
    ],
)
def test_paths_mean_what_they_do_on_a_static_host(prefix, path, status):
    host = Host(prefix)
    host.document = page(**dict.fromkeys(["a.css", "about.html", "team/index.html"], ""))
    assert host.reply(path).status == status


def test_the_sites_own_address_is_answered_from_its_files():
    script = (
        '<script src="https://quillby.example/blog/a.js"></script><script src="/b.js"></script>'
    )
    site = page(
        html(f'{script}<img src="lost.png">'),
        **{"a.js": "document.write(location.pathname)", "b.js": ""},
    )

    async def seen(tab):
        return await tab.page.inner_text("body"), tab.errors

    with Browser(site_url="https://quillby.example/blog/") as browser:
        text, (error,) = browser.visit(site, seen)
    assert text == "/blog/"
    assert error.endswith("404 (Not Found) (/b.js)")


def test_each_load_starts_at_the_same_time_of_day(browser):
    def start_of_a_load():
        started = "[+new Date(), Date.now()].map((now) => now - performance.now())"
        return browser.visit(page(), lambda tab: tab.page.evaluate(started))

    first = start_of_a_load()
    time.sleep(1)
    assert start_of_a_load() == pytest.approx(first, abs=500)


def test_a_picture_shows_no_motion_that_taking_it_started(browser):
    # To picture a long page, Chromium resizes the window. The loop stands for a busy machine.
    script = """<script>onresize = () => {
      const motion = document.body.animate({ paddingTop: ["0px", "600px"] }, 100);
      motion.startTime = document.timeline.currentTime;
      for (const end = Date.now() + 30; Date.now() < end; );
    }</script>"""
    long = page(html('<p style="height: 1500px">Anna Vale</p>', script))

    async def different_pictures(tab):
        return len({await tab.picture() for _ in range(10)})

    assert browser.visit(long, different_pictures) == 1
