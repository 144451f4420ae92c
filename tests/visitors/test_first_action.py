"""A page looks as its original from the first paint, and the first press does what it would there.

scripts/test-slow also runs these in Firefox, and presses a link of each of the corpus's pages.
"""

import random
import re
import threading
from contextlib import contextmanager

import pytest
from cv_files import pdf_bytes
from pages import EMAIL, html, write_site
from visitors import browsers
from visitors.hosts import behind_middleware, files, hosting
from visitors.visiting import Visitor

import falsetrail

#: Notes where a click was about to lead, and stays.
FOLLOW = """void addEventListener("click", (event) => {
  (self.followed ||= []).push(event.target.closest("a")?.href ?? "nothing");
  event.preventDefault();
})"""
LINKS = f"""<p><a href="https://code.example/ines">Code</a>
<a href="https://mill.example/a.pdf">Paper</a>
<a href="mailto:{EMAIL}">Mail</a> <a href="more.html">More</a>
<a href="https://mill.example/">Last</a>"""
BY_SCHEME = """a[href^="http"]::after { content: " (out)" }
a[href^=mailto]::before { content: "@ " }
a[href*=".html"] { color: green }"""
BY_TARGET = 'a[href*="code.example"]::before { content: "{} " } a[href$=".PDF" i] { color: red }'
PROSE = (
    "<p>Tides have set my working hours for eleven years, and I have written each one down. " * 2
)
SHEET = '<link rel="stylesheet" href="site.css">'


@pytest.fixture(
    scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)]
)
def visitor(request, tmp_path_factory):
    start, profile = getattr(browsers, request.param), tmp_path_factory.mktemp("profile")
    with hosting(files(profile)) as proxy, start(int(proxy.split(":")[2]), profile) as browser:
        yield Visitor(browser, "")


def copies(folder, site, hide="all", headers=()):
    """The original, the static copy and the middleware's."""
    write_site(folder / "site", site)
    falsetrail.protect(folder / "site", folder / "out", verify=False, hide=hide)
    served = behind_middleware(folder / "site", f'hide = "{hide}"' * bool(hide), headers)
    return files(folder / "site", headers), files(folder / "out", headers), served


@contextmanager
def showing(visitor, app, path=""):
    with hosting(app) as url:
        visitor.browser.open(f"{url}/{path}")
        yield visitor.browser


def look_alike(visitor, original, *others):
    with showing(visitor, original):
        picture = visitor.sees()
    for app in others:
        with showing(visitor, app):
            yield visitor.sees_the_same(picture)


def middle(browser, element):
    return browser.evaluate(
        f"((box) => [box.x + box.width / 2, box.y + box.height / 2])({element}.getClientRects()[0])"
    )


def followed(visitor):
    return visitor.eventually(lambda: visitor.browser.evaluate("self.followed"))


def test_rules_that_go_by_a_links_target_apply_before_any_action(visitor, tmp_path):
    site = {"index.html": html(LINKS, SHEET), "site.css": BY_SCHEME + BY_TARGET}
    assert list(look_alike(visitor, *copies(tmp_path, site))) == [True, True]


def test_rules_that_go_by_a_links_scheme_apply_without_scripts(visitor, tmp_path):
    site = {"index.html": html(LINKS, SHEET), "site.css": BY_SCHEME}
    off = [("Content-Security-Policy", "script-src 'none'")]
    assert list(look_alike(visitor, *copies(tmp_path, site, headers=off)[:2])) == [True]


@pytest.mark.parametrize(
    "rule", ["letter { float: left; font-size: 3em }", "line { font-size: 2em }"]
)
def test_a_first_letter_and_a_first_line_keep_their_style(visitor, tmp_path, rule):
    site = {"index.html": html(PROSE, f"<style>p::first-{rule}</style>")}
    assert list(look_alike(visitor, *copies(tmp_path, site))) == [True, True]


@pytest.mark.parametrize("policy", ["", "script-src 'none'"], ids=["scripts", "no scripts"])
def test_a_line_with_a_superscript_stays_on_its_row_of_pixels(visitor, tmp_path, policy):
    # Each such line starts at another fraction of a pixel.
    rows = '<li>Gauge<sup>a</sup> at the <a href="more.html">harbour mouth</a>' * 9
    site, headers = {"index.html": html(f"<ol>{rows}</ol>")}, [("Content-Security-Policy", policy)]
    assert list(look_alike(visitor, *copies(tmp_path, site, headers=headers))) == [True, True]


def test_a_line_may_break_between_two_footnote_marks(visitor, tmp_path):
    site = {"index.html": html('<p style="width: 0">Tides<sup>[1]</sup><sup>[2]</sup></p>')}
    for app in copies(tmp_path, site)[:2]:
        with showing(visitor, app) as browser:
            assert browser.evaluate("document.querySelector('p').offsetHeight") > 36


@pytest.mark.parametrize("action", ["click", "tap"])
def test_a_press_acts_on_what_was_under_it_though_the_page_moves(visitor, tmp_path, action):
    # No rule of ours can foresee this one, which makes room once the title is back.
    style = '<style>[title="Ines"] { display: inline-block; width: 3em }</style>'
    site = {"index.html": html(LINKS.replace("<p>", '<p><i title="Ines"></i>'), style)}
    with showing(visitor, copies(tmp_path, site)[1]) as browser:
        browser.evaluate(FOLLOW)
        getattr(browser, action)(before := middle(browser, "document.querySelectorAll('p > a')[1]"))
        assert followed(visitor) == ["https://mill.example/a.pdf"]
        assert middle(browser, "document.querySelector('[href$=pdf]')")[0] > before[0] + 40


@pytest.mark.parametrize("copy", [1, 2], ids=["static", "served"])
def test_a_click_while_the_page_loads_gets_the_original(visitor, tmp_path, copy):
    body = (
        '<a href="cv.pdf" style="display: block; height: 60px">CV</a><script src="w.js"></script>'
    )
    site = {"index.html": html(body), "cv.pdf": pdf_bytes(), "w.js": "", "w.html": html("")}
    app, released = copies(tmp_path, site, hide=None)[copy], threading.Event()

    def slow(environ, start_response):
        if environ["PATH_INFO"] == "/w.js":
            released.wait(60)
        return app(environ, start_response)

    # In a frame, since a driver waits for the page itself to load.
    with showing(visitor, slow, "w.html") as browser:
        browser.evaluate("void (document.body.innerHTML = '<iframe src=/></iframe>')")
        frame = "frames[0].document"
        assert visitor.eventually(lambda: browser.evaluate(f"{frame}.links.length"))
        browser.evaluate(f"frames[0].eval({FOLLOW!r})")
        browser.click((60, 50))
        (target,) = visitor.eventually(lambda: browser.evaluate("frames[0].followed"))
        state = browser.evaluate(f"[{frame}.readyState, {frame}.links[0].getAttribute('href')]")
        released.set()
    assert "falsetrail/" in target
    # A relative link stays one, or it would gain an outside-link arrow.
    assert state[0] == "loading" and re.match("_?falsetrail/", state[1])


def test_a_mail_link_comes_back_where_the_host_drops_html_from_links(visitor, tmp_path):
    app = copies(tmp_path, {"index.html": html(LINKS)}, hide=None)[1]
    page = tmp_path / "out/index.html"
    page.write_text(re.sub(r'href="(falsetrail/[\w-]+)\.html', r'href="/\1', page.read_text()))
    with showing(visitor, app) as browser:
        browser.evaluate(FOLLOW)
        browser.click(middle(browser, "document.links[2]"))
        assert followed(visitor) == [f"mailto:{EMAIL}"]


def test_a_tab_is_named_for_the_site_until_its_title_is_back(visitor, tmp_path):
    for app in copies(tmp_path, {"index.html": html(PROSE)})[1:]:
        with showing(visitor, app) as browser:
            assert browser.evaluate("document.title").startswith("127.0.0.1")
            browser.press("Escape")
            assert visitor.eventually(lambda: browser.evaluate("document.title") == "Home")


# The links that can be pressed, each with how far to scroll and where it then is.
_PLACES = """(wanted) =>
 [...document.querySelectorAll("a[href]:not(ft-v a)")].flatMap((link, at) => {
  if (wanted != null ? at != wanted : at > 400) return [];
  link.scrollIntoView({ block: "center", behavior: "instant" });
  const box = link.getClientRects()[0];
  if (!box) return [];
  const point = [box.x + box.width / 2, box.y + box.height / 2];
  return document.elementFromPoint(...point)?.closest("a") == link ? [[at, point]] : [];
})"""


@pytest.mark.parametrize("visitor", ["chromium"], indirect=True)
@pytest.mark.parametrize(
    ("pages", "hide"),
    [
        ("plain-academic", "all"),
        *(pytest.param("*", hide, marks=pytest.mark.slow) for hide in (None, "all")),
    ],
)
def test_a_random_link_of_a_corpus_page_opens_what_it_did(visitor, corpus, tmp_path, pages, hide):
    def press(app, action, link):
        with hosting(app) as url:
            browser.open(f"{url}/index.html")
            browser.evaluate(FOLLOW.replace("})", "}, true)"))
            browser.evaluate("document.getAnimations().forEach((each) => each.cancel())")
            places = browser.page.evaluate(_PLACES, link)
            if not places:
                return None, None
            link, _ = chosen.choice(places) if link is None else places[0]
            getattr(browser, action)(browser.page.evaluate(_PLACES, link)[0][1])
            return link, followed(visitor)[0].replace(url, "")

    browser, pressed, wrong = visitor.browser, 0, []
    browser.page.set_default_timeout(180_000)
    for page in (every := sorted(corpus.glob(f"{pages}/index.html"))):
        out, chosen = tmp_path / page.parent.name, random.Random(page.parent.name)
        falsetrail.protect(page, out, verify=False, hide=hide)
        for action in ("click", "tap"):
            link, target = press(files(page.parent), action, None)
            pressed += link is not None
            if link is not None and (got := press(files(out), action, link)[1]) != target:
                wrong.append((page.parent.name, action, target, got))
    assert pressed > len(every) and wrong == []
