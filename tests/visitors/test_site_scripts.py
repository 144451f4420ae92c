"""A site's own scripts, of our own writing, through `protect` and through the middleware."""

import json
import re
from contextlib import nullcontext

import pytest
from pages import EMAIL, PHONE, html, read_site, write_site
from visitors import browsers
from visitors.hosts import behind_middleware, files, hosting

import falsetrail

PEOPLE = {"Ines": EMAIL, "Pavo": "lind@saltmill.test", "Odile": "a.ost@wexcombe.test"}
LIST = "<ul id=list>" + "".join(f"<li>{n}: {e}</li>" for n, e in PEOPLE.items()) + "</ul>"
LINK = f'<a id="mail" href="mailto:{EMAIL}">Write</a>'
GO = "<button id=go>Go</button><p id=out></p>"
#: Those whose scripts only move or copy what they read.
COPYING = {
    "clones, patched over the rows": LIST
    + """<script>const last = list.lastChild.cloneNode(true);
      const patch = (node, model) => node.nodeType == 3 ? node.data = model.data
        : [...model.childNodes].forEach((each, at) =>
          node.childNodes[at]?.nodeName == each.nodeName && patch(node.childNodes[at], each));
      go.onclick = () => patch(list.firstChild, last)</script>""",
    "a virtual DOM": LIST
    + """<script>const model = (node) => node.data ?? [...node.childNodes].map(model);
      const [first, , last] = model(list);
      const patch = (node, from, to) => typeof to == "string" ? from == to || (node.data = to)
        : to.forEach((each, at) => patch(node.childNodes[at], from[at], each));
      go.onclick = () => patch(list.firstChild, first, last)</script>""",
    **{
        f"{read}, drawn again": LIST
        + f"""<script>const rows = [...list.children].map((row) => row.{read});
          go.onclick = () => list.innerHTML = `<li>${{rows.reverse().join("<li>")}}`</script>"""
        for read in ("textContent", "innerText", "innerHTML")
    },
    "HTML, shown as text": f"<p id=card>{EMAIL}</p><script>const kept = card.innerHTML;"
    "go.onclick = () => out.textContent = go.title = kept</script>",
    "a tooltip": f"""<b id=who title="Call {PHONE}">Ines</b><script>const tip = who.title;
      who.title = ""; go.onclick = () => out.textContent = go.title = tip</script>""",
    "a test for mail links": LINK
    + """<script>for (const link of document.querySelectorAll("a[href^='mailto:']"))
      link.after(" (by mail)")</script>""",
    "handlers for the site's own links": LINK
    + """<script>const own = [...document.links].filter((link) => link.host == location.host);
      const targets = [...document.links].map((link) => link.href);
      go.onclick = () => out.textContent = own.length + targets</script>""",
    "a highlighter for the URL's words": LIST
    + """<script>const word = new URLSearchParams(location.search).get("highlight");
      onload = () => word && [...list.children].forEach((row) =>
        row.classList.toggle("lit", row.textContent.toLowerCase().includes(word)))</script>""",
    "a script that reads other text": LIST
    + "<script>go.onclick = () => out.textContent = go.textContent.toLowerCase()</script>",
}
_INDEX = """const index = [...list.children].map((row) => [row, row.textContent]);
  q.oninput = () => index.forEach(([row, text]) => row.hidden = !text.includes(q.value));
  go.onclick = () => (q.value = "lind@", q.oninput())"""
#: Those whose scripts need the characters.
EXAMINING = {
    "an index": f"<input id=q>{LIST}<script>{_INDEX}</script>",
    "an index that is made late": f"<input id=q>{LIST}<script>setTimeout(() => {{{_INDEX}}}, 200)"
    "</script>",
    "a sort at load": LIST
    + """<script>const key = (row) => row.lastChild.data?.slice(6) ?? "";
      list.append(...[...list.children].sort((a, b) => key(a) < key(b) ? -1 : 1))</script>""",
    "a copy button": LINK
    + """<script>const address = mail.href.slice(7);
      go.onclick = () => out.textContent = btoa(address)</script>""",
}
SHOWN = "[document.body.innerText, go.title, [...document.links].map((link) => link.href)]"


@pytest.fixture(scope="module")
def tab():
    with hosting(files(None)) as proxy, browsers.chromium(proxy.rpartition(":")[2], None) as chrome:
        yield chrome.page


@pytest.fixture(autouse=True)
def borrowed_browser(monkeypatch, browser):
    monkeypatch.setattr("falsetrail.site.scripted_pages.Browser", lambda **_: nullcontext(browser))


def protected(folder, site, **options):
    write_site(folder / "site", site)
    result = falsetrail.protect(folder / "site", folder / "out", verify=False, **options)
    return {(each.name, each.file) for each in result.findings}


def after_go(tab, app, wait=0):
    with hosting(app) as url:
        tab.goto(f"{url}/")
        tab.wait_for_timeout(wait)
        tab.click("#go")
        return tab.evaluate(SHOWN)


def heard(tab):
    tree = tab.context.new_cdp_session(tab).send("Accessibility.getFullAXTree")["nodes"]
    return " ".join(each["name"]["value"] for each in tree if "name" in each)


def first_in_ci(cases, count):
    """Each takes several page loads, so scripts/test-slow runs the rest."""
    return [pytest.param(c, marks=[pytest.mark.slow] * (i >= count)) for i, c in enumerate(cases)]


@pytest.mark.parametrize("case", first_in_ci(COPYING, 2))
def test_a_script_that_copies_needs_nothing_more(tab, tmp_path, case):
    assert protected(tmp_path, {"index.html": html(GO + COPYING[case])}) == set()
    original = after_go(tab, files(tmp_path / "site"))
    assert after_go(tab, files(tmp_path / "out")) == original
    assert after_go(tab, behind_middleware(tmp_path / "site")) == original


@pytest.mark.parametrize("case", first_in_ci(EXAMINING, 1))
def test_a_script_that_needs_the_characters_runs_first(tab, tmp_path, case):
    site = {"index.html": html(GO + EXAMINING[case]), "other.html": html(EMAIL)}
    wait = 400 * ("late" in case)
    assert protected(tmp_path, site) == {("late script" if wait else "scripts first", "index.html")}
    original = after_go(tab, files(tmp_path / "site"), wait)
    assert after_go(tab, behind_middleware(tmp_path / "site"), wait) != original
    assert after_go(tab, files(tmp_path / "out"), wait) == original
    if not wait:
        named = behind_middleware(tmp_path / "site", 'scripts_first = ["index.html"]')
        assert after_go(tab, named) == original


@pytest.mark.parametrize(
    "read",
    ['new URLSearchParams(location.search).get("who")', "location.search.match(/q=([^&]*)/)?.[1]"],
)
@pytest.mark.slow
def test_a_filter_that_only_the_url_sets_runs_first(tab, tmp_path, read):
    script = f"""const text = {read};
      if (text) for (const row of list.children)
        row.hidden = !row.innerHTML.includes(unescape(text))"""
    site = {"index.html": html(f"{LIST}<script>{script}</script>")}
    assert protected(tmp_path, site) == {("scripts first", "index.html")}
    with hosting(files(tmp_path / "out")) as url:
        tab.goto(f"{url}/?who=lind&q=lind")
        assert [row.is_visible() for row in tab.locator("li").all()] == [False, True, False]


@pytest.mark.slow
def test_once_the_scripts_have_run_the_values_are_hidden_again(tmp_path, one_condition):
    protected(tmp_path, {"index.html": html(GO + LINK + EXAMINING["an index"])})
    result = falsetrail.verify(tmp_path / "site", tmp_path / "out")
    assert result.passed
    assert [each.name for each in result.all_findings if each.weight == "limit"] == [
        "scripts first"
    ]


@pytest.mark.slow
def test_one_page_of_each_kind_is_run(tmp_path, monkeypatch, browser):
    visited, visit = set(), browser.visit
    monkeypatch.setattr(browser, "visit", lambda d, *a: visited.add(d.name) or visit(d, *a))
    script = '<script src="/site.js"></script>'
    site = {f"{n}.html": html(f"<h1>Page {n}</h1><footer>{EMAIL}</footer>{script}") for n in "abc"}
    site |= {"quiet.html": html(f"{LIST}<script>document.body.className = 'js'</script>")}
    site |= {"staff.html": html(f"<input id=q>{GO}{LIST}{script}")}
    site |= {"site.js": f"if (self.list) {{{_INDEX}}}"}
    assert protected(tmp_path, site) == {("scripts first", "staff.html")}
    assert visited == {"a.html", "staff.html"}


@pytest.mark.slow
def test_a_second_run_starts_no_browser(tmp_path, monkeypatch):
    joined = "<script>out.textContent = 'desk' + '@' + 'quillby.test'</script>"
    site = {"index.html": html(GO + EXAMINING["an index"] + joined)}
    first, written = protected(tmp_path, site), read_site(tmp_path / "out")
    monkeypatch.setattr("falsetrail.browser.Browser.visit", None)
    assert (protected(tmp_path, site), read_site(tmp_path / "out")) == (first, written)


def test_without_a_browser_people_come_first(tmp_path, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setenv("FALSETRAIL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("FALSETRAIL_BROWSER", "no-such-browser")
    found = protected(tmp_path, {"index.html": html(GO + COPYING["innerHTML, drawn again"])})
    assert found >= {("scripts first", "index.html"), ("scripts not run", "index.html")}


@pytest.mark.slow
def test_a_directory_whose_library_is_on_another_host_runs_first(tmp_path):
    scripts = '<script src="https://cdn.test/table.js"></script><script>new Table("#list")</script>'
    site = {"staff.html": html(LIST + PHONE + scripts), "index.html": html(EMAIL + scripts)}
    assert protected(tmp_path, site) == {("scripts first", "staff.html"), ("scripts not run", "")}


@pytest.mark.parametrize(
    ("case", "settings", "is_told"),
    [
        (EXAMINING["an index"], "", True),
        (EXAMINING["an index"], 'scripts_first = ["index.html"]', False),
        (COPYING["textContent, drawn again"], "", False),
    ],
    ids=["needed", "named", "not needed"],
)
@pytest.mark.slow
def test_an_audit_says_when_a_live_page_needs_scripts_first(tmp_path, case, settings, is_told):
    site = write_site(tmp_path / "site", {"index.html": html(GO + case)})
    with hosting(behind_middleware(site, settings)) as url:
        findings = falsetrail.audit(f"{url}/").documents[0].findings
    remedies = [each.remedy for each in findings if each.name == "needs scripts first"]
    assert ['scripts_first = ["index.html"]' in each for each in remedies] == [True] * is_told


@pytest.mark.parametrize(
    "site",
    [
        {"index.html": html(f'{EMAIL}<script src="/app.js"></script>')},
        {"index.html": html(f'{EMAIL}<script src="app.js"></script>', '<base href="/">')},
        {"index.html": html(f"{EMAIL}<script></script>"), "_redirects": "/*  /index.html  200"},
    ],
    ids=["from the root", "under a base", "rewritten"],
)
def test_an_app_shows_the_value_on_a_deep_route(tab, tmp_path, site):
    protected(tmp_path, {**site, "app.js": ""})
    with hosting(files(tmp_path / "out")) as url:
        tab.goto(f"{url}/people/ines/")
        assert EMAIL in heard(tab)


@pytest.mark.slow
def test_a_page_that_its_worker_keeps_shows_the_value_offline(tab, tmp_path):
    worker = """oninstall = (e) => e.waitUntil(caches.open("v1").then((cache) => cache.add("/")));
      onfetch = (e) => e.respondWith(caches.match(e.request).then((r) => r ?? fetch(e.request)))"""
    page = html(f'{EMAIL}<script>navigator.serviceWorker.register("sw.js")</script>')
    assert protected(tmp_path, {"index.html": page, "sw.js": worker}) == {("service worker", "")}
    for app in (files(tmp_path / "out"), behind_middleware(tmp_path / "site")):
        with hosting(app) as url:
            tab.goto(f"{url}/")
            for _ in range(100):
                if tab.evaluate("async () => (await (await caches.open('v1')).keys()).length") > 3:
                    break
                tab.wait_for_timeout(50)
        tab.reload()
        assert EMAIL in heard(tab)


@pytest.mark.parametrize("policy", ["", "script-src 'none'"])
def test_an_attribute_that_a_stylesheet_draws_is_shown(tab, tmp_path, policy):
    body = f'<p data-at="{EMAIL}">Mail: <b data-at="none given"></b></p>'
    style = '<link rel="stylesheet" href="site.css">'
    site = {
        "index.html": html(body, style),
        "site.css": "p::before,b::after{content:attr(data-at)}",
    }
    protected(tmp_path, site)
    with hosting(files(tmp_path / "out", [("Content-Security-Policy", policy)])) as url:
        tab.goto(f"{url}/")
        assert re.findall(f"{EMAIL}|none given", heard(tab))[:1] == [EMAIL]
        assert "none given" in heard(tab)
        assert policy or EMAIL not in tab.content() + tab.locator("body").aria_snapshot()


@pytest.mark.parametrize(
    ("name", "shows"),
    [
        ("hours.txt", '<iframe src="hours.txt"></iframe>'),
        ("hours.json", '<object data="hours.json"></object>'),
        ("hours.json", "<script>fetch('hours.json').then((r) => r.text()).then(show)</script>"),
    ],
)
@pytest.mark.slow
def test_a_file_that_a_page_shows_as_it_is_keeps_its_value_and_is_named(tmp_path, name, shows):
    text = json.dumps({"email": EMAIL})
    write_site(tmp_path / "site", {"index.html": html(EMAIL + shows), name: text})
    result = falsetrail.protect(tmp_path / "site", tmp_path / "out", verify=False)
    assert read_site(tmp_path / "out")[name].decode() == text
    assert [(each.file, each.value) for d in result.documents for each in d.left] == [(name, EMAIL)]


_FETCH = """trustedTypes.createPolicy("default", { createHTML: (markup) => markup });
  fetch("card.html").then((r) => r.text()).then((text) => out.innerHTML = text)"""


@pytest.mark.parametrize("level", ["invisible", "reveal"])
@pytest.mark.slow
def test_one_press_shows_a_fetched_fragment_under_trusted_types(tab, tmp_path, level):
    script = f"{_FETCH}; self.office = {{ phone: '{PHONE}' }}; go.after(office.phone)"
    site = {"index.html": html(f'{GO}<script src="app.js"></script>'), "app.js": script}
    protected(tmp_path, {**site, "card.html": f"<b>{EMAIL}</b>"}, level=level)
    policy = "require-trusted-types-for 'script'; trusted-types default"
    with hosting(files(tmp_path / "out", [("Content-Security-Policy", policy)])) as url:
        tab.goto(f"{url}/")
        tab.wait_for_selector("#out ft-v:not([class])", state="attached")
        assert EMAIL not in tab.content() and PHONE not in tab.content()
        tab.click("#out a" if level == "reveal" else "#go")
        assert EMAIL in tab.inner_text("#out") and PHONE in tab.inner_text("body")


def test_a_link_that_is_copied_on_a_page_in_another_encoding_gets_its_target(tab, tmp_path):
    script = "<script>onload = () => setTimeout(() => self.kept = mail.href, 50)</script>"
    page = html(f"{GO}{LINK}{script}").replace("utf-8", "windows-1252")
    protected(tmp_path, {"index.html": page})
    with hosting(files(tmp_path / "out")) as url:
        tab.goto(f"{url}/")
        tab.wait_for_function("self.kept")
        tab.click("#go")
        tab.evaluate("out.textContent = kept")
        assert tab.inner_text("#out") == f"mailto:{EMAIL}"


@pytest.mark.slow
def test_a_fragment_has_its_values_in_the_line_after_it_is_inserted(tab, tmp_path):
    script = """fetch("card.html").then((r) => r.text()).then((text) => go.onclick = () => {
      out.innerHTML = text; go.title = out.querySelector("a").href + out.textContent.length })"""
    card = f'<a href="mailto:{EMAIL}">{EMAIL}</a>'
    site = {"index.html": html(f"{GO}{card}<script>{script}</script>"), "card.html": card}
    protected(tmp_path, site, prompt=False)
    assert after_go(tab, files(tmp_path / "out"), 300) == after_go(
        tab, files(tmp_path / "site"), 300
    )


def test_markup_from_an_earlier_visit_leads_to_its_value_and_shows_no_other(tab, tmp_path):
    script = """<script>const kept = sessionStorage.kept;
      if (kept) out.innerHTML = kept; else sessionStorage.kept = card.innerHTML</script>"""
    site = {f"{n}.html": html(f"<p id=card>{e}</p>{GO}{script}") for n, e in PEOPLE.items()}
    protected(tmp_path, site)
    with hosting(files(tmp_path / "out")) as url:
        tab.goto(f"{url}/Ines.html")
        tab.goto(f"{url}/Pavo.html")
        tab.click("#go")
        assert "[email address]" in tab.inner_text("#out")
        tab.click("#out a")
        tab.wait_for_url("**/falsetrail/**")
        tab.wait_for_load_state()
        assert EMAIL in heard(tab)
