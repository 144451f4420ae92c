"""Real builds of sites that scripts draw. scripts/test-apps runs those that are skipped here."""

import contextlib
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from pages import read_site
from publishing.apps import APPS, build, staff
from typer.testing import CliRunner

from falsetrail.cli import app
from falsetrail.formats import open_document
from falsetrail.scan.known import locate_all
from falsetrail.scan.layers import undo_escapes
from falsetrail.site.derived import copied_name, is_true_copy

#: A folder to keep the builds in. With it, all of them are made.
BUILDS = os.environ.get("FALSETRAIL_BUILDS")
ALWAYS = ("vite",)
MIRA, INES, TOMAS = (f"{name}@quillon.example" for name in ("mira.voss", "ines.okafor", "tomas"))
CONTACTS = {
    "email": [MIRA, INES, TOMAS, "orders@quillon.example", "press.office@quillon.example"],
    "phone": ["+44 20 7946 0321", "+44 20 7946 0455", "+44 20 7946 0718"],
    "address": ["27 Tanners Row, Ludwick LW1 4QD"],
}
STAFF = {category: [person[category] for person in staff()] for category in ("email", "phone")}


@pytest.fixture(scope="module", params=APPS)
def built(request, tmp_path_factory):
    name = request.param
    if not BUILDS and name not in ALWAYS:
        pytest.skip("scripts/test-apps builds it")
    if not shutil.which("npm") and APPS[name].layers:
        pytest.skip("npm is not installed")
    folder = Path(BUILDS, name) if BUILDS else tmp_path_factory.mktemp(name)
    folder.mkdir(parents=True, exist_ok=True)
    return name, folder, build(name, folder)


def test_an_application_is_protected_and_works(built, browser, under, monkeypatch):
    """One test for each, so that parallel workers do not build it twice."""
    name, folder, command = built
    contacts = STAFF if name == "staff" else CONTACTS

    # On a busy machine, 500 rows or a router's prefetching outlast the usual limit.
    monkeypatch.setattr("falsetrail.limits.MAX_RENDER_SECONDS", 120)
    if not BUILDS:
        under("desktop")

    with contextlib.chdir(folder):
        result = CliRunner().invoke(app, [*command, "--json"])

    report = json.loads(result.stdout)
    findings = {(f["weight"], f["name"]) for f in report["findings"] if f["weight"] != "note"}
    limits = set() if name == "next-element" else {("limit", "escaped")}
    others = [f for f in report["findings"] if f["weight"] not in ("note", "limit")]
    assert (result.exit_code, findings) == (0, limits), json.dumps(others[:9], indent=1)
    check_files(folder / "protected", contacts, leaves_no_trace=name == "next-element")
    if name == "next-element":
        assert twin_checks(report) == {("twin test", "passed")}
    home = open_document(folder / "protected" / "index.html")
    browser.visit(home, use_the_list if name == "staff" else use_the_portfolio)
    if name == "astro":
        browser.visit(home, scroll_to_the_island)
    if name in ("astro", "nuxt"):
        browser.visit(home, follow_the_named_link)


def twin_checks(report):
    if isinstance(report, dict) and str(report.get("name")).startswith("twin"):
        return {(report["name"], report["outcome"])}
    parts = report.values() if isinstance(report, dict) else report
    return set().union(*map(twin_checks, parts)) if isinstance(report, dict | list) else set()


def check_files(folder, contacts, leaves_no_trace):
    for name, data in read_site(folder).items():
        if copied_name(name):
            assert is_true_copy(folder, name), name
            continue
        text = data.decode()
        assert not locate_all(undo_escapes(text) if leaves_no_trace else text, contacts), name


async def scraped(tab, contacts=CONTACTS):
    """What the page's text and its DOM give away, but for the escapes in its scripts."""
    source = await tab.page.evaluate("document.documentElement.outerHTML + document.body.innerText")
    return {match.value for match in locate_all(re.sub(r"\\u\w{4}", "x", source), contacts)}


async def spoken(tab, value):
    """Wait until a screen reader would get the value, which is drawn and in no text."""
    for _ in range(200):
        tree = await tab.send("Accessibility.getFullAXTree")
        is_spoken = any(value in node.get("name", {}).get("value", "") for node in tree["nodes"])
        if is_spoken and not await scraped(tab, STAFF if value in STAFF["email"] else CONTACTS):
            return
        await tab.page.wait_for_timeout(100)
    pytest.fail(f"{value} is not drawn, or the page gives away {await scraped(tab)}")


async def go_untouched(tab, link):
    """As a scraper navigates: a script's click is no touch. The mark shows that no page loaded."""
    await tab.page.evaluate("self.mark = true")
    await tab.page.get_by_role("link", name=link, exact=True).evaluate("link => link.click()")
    await tab.page.get_by_role("heading", name=link.replace("Home", "Mira Voss")).wait_for(
        timeout=30_000
    )
    assert await tab.page.evaluate("self.mark")


async def copied(tab, button):
    await button.click()
    await tab.page.get_by_text("Copied").wait_for(timeout=30_000)
    return await tab.page.evaluate("navigator.clipboard.readText()")


async def use_the_portfolio(tab):
    tab.spoil()
    await spoken(tab, MIRA)
    await go_untouched(tab, "Team")
    await spoken(tab, TOMAS)
    await go_untouched(tab, "Home")
    await spoken(tab, MIRA)

    assert await copied(tab, tab.page.get_by_role("button", name="Copy").first) == MIRA
    assert await tab.page.locator("main a").first.get_attribute("href") == f"mailto:{MIRA}"
    await tab.page.get_by_role("link", name="Team").click()
    await tab.page.wait_for_function(
        "document.querySelector('li a') && !document.querySelector('astro-island[ssr]')",
        timeout=30_000,
    )
    await tab.page.get_by_label("Filter").press_sequentially("tomas")
    await tab.page.get_by_text("Ines").wait_for(state="detached", timeout=30_000)
    assert await tab.page.inner_text("li a") == TOMAS
    assert tab.errors == []


async def use_the_list(tab):
    tab.spoil()
    last = staff()[-1]
    await spoken(tab, last["email"])

    await tab.page.get_by_label("Filter").press_sequentially(last["phone"][-5:])

    assert await copied(tab, tab.page.get_by_role("button")) == last["email"]
    assert tab.errors == []


async def scroll_to_the_island(tab):
    tab.spoil()
    await spoken(tab, "orders@quillon.example")
    assert await tab.page.locator("footer astro-island[ssr]").count() == 1
    await tab.page.evaluate("scrollTo(0, 9999)")
    await tab.page.wait_for_selector("footer ft-v", state="attached", timeout=30_000)
    await spoken(tab, "orders@quillon.example")
    assert tab.errors == []


async def follow_the_named_link(tab):
    tab.spoil()
    await spoken(tab, MIRA)
    await go_untouched(tab, "Press")
    await spoken(tab, "press.office@quillon.example")
    await tab.page.keyboard.press("Shift")
    link = tab.page.locator("[data-ft-contact]")
    assert await link.get_attribute("href") == "mailto:press.office@quillon.example"
    assert await link.inner_text() == "press.office@quillon.example"
    assert tab.errors == []
