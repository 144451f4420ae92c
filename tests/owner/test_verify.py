import shlex
import shutil
from pathlib import Path

import pytest
from pages import CONTACTS, EMAIL, html, page, shield, write_site

import falsetrail
from falsetrail.browser.tab import Look
from falsetrail.formats import open_document
from falsetrail.html.versions import plain
from falsetrail.verification.comparing.source import likeness
from falsetrail.verification.readers import rendered

pytestmark = pytest.mark.usefixtures("one_condition")


def protected_site(folder, files):
    falsetrail.protect(write_site(folder / "site", files), folder / "out", verify=False)
    return folder / "site", folder / "out"


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def person(number, extra=""):
    return html(f'<h1 id="p{number}">Person {number}</h1><p>Mail p{number}@quillby.test</p>{extra}')


def test_protect_verifies_and_an_unchanged_page_is_not_opened_again(cli, tmp_path):
    head = '<link rel="stylesheet" href="a.css"><link rel="stylesheet" href="https://cdn.example/b.css">'
    write_site(tmp_path, {"index.html": html(head=head), "a.css": "p { color: navy }"})
    outcome = cli("protect", "index.html", "-o", "out", "--verbose", "--prompt")
    assert outcome.status == 0
    assert (
        outcome.out.startswith("Safe to deploy.") and "stylesheets from other hosts" in outcome.out
    )
    assert "exposed > decoy" in outcome.out

    again = falsetrail.verify("index.html", "out/index.html")
    assert (again.documents[0].cached, again.verdict) == (True, "safe")
    for folder in (tmp_path, tmp_path / "out"):
        edit(folder / "a.css", "navy", "teal")
    assert not falsetrail.verify("index.html", "out").documents[0].cached


@pytest.mark.slow
def test_an_inconclusive_check_is_neither_called_safe_nor_remembered(tmp_path):
    clock = "<script>document.write(crypto.randomUUID())</script>"
    site, out = protected_site(tmp_path, {"index.html": html(CONTACTS + clock)})
    for _ in range(2):
        result = falsetrail.verify(site, out)
        assert (result.verdict, result.documents[0].cached) == ("deploy-knowing", False)
    assert {"picture", "speech"} <= {f.name for f in result.all_findings if f.weight == "unknown"}


@pytest.mark.parametrize(
    "checks", [[], [falsetrail.Check("picture", "desktop", "unknown", "lost")]]
)
def test_a_page_on_which_no_check_concluded_is_not_to_be_deployed(tmp_path, monkeypatch, checks):
    monkeypatch.setattr("falsetrail.verification.opener.compare", lambda *_: checks)
    if not checks:
        lost = falsetrail.Check("unchanged", "source", "unknown", "lost")
        monkeypatch.setattr("falsetrail.verification.pairs.undoes_to_original", lambda *_: lost)
        monkeypatch.setattr("falsetrail.verification.pairs.twin_test", lambda *_: lost)
    result = falsetrail.verify(*protected_site(tmp_path, {"index.html": html()}))
    assert [f.name for f in result.all_findings if f.is_failure] == ["unchecked"]


def test_a_scraper_that_cannot_run_stops_the_deploy(tmp_path, monkeypatch):
    monkeypatch.setattr("markdownify.markdownify", lambda *_, **__: 1 / 0)
    result = falsetrail.verify(*protected_site(tmp_path, {"index.html": html()}))
    assert (result.passed, result.verdict) == (False, "do-not-deploy")
    assert "markdownify: ZeroDivisionError" in str(result.documents[0].failures)


@pytest.mark.parametrize("function", [falsetrail.verify, falsetrail.protect])
def test_a_bad_level_is_refused(tmp_path, function):
    site, out = protected_site(tmp_path, {"feed.xml": f"<a>{EMAIL}</a>"})
    with pytest.raises(falsetrail.FalsetrailError, match="unknown level 'Reveal'"):
        function(site, out, level="Reveal")


def test_pages_of_one_layout_share_their_browser_checks(tmp_path):
    files = {f"{number}.html": person(number) for number in range(3)}
    files["styled.html"] = person(3, "<style>p { color: teal }</style>")
    site, out = protected_site(tmp_path, files)
    result = falsetrail.verify(site, out)
    assert result.verdict == "safe"
    assert [each.opened for each in result.documents] == [*["0.html"] * 3, "styled.html"]
    assert all(each.checks[1].name == "twin test" for each in result.documents)


def test_thorough_opens_every_page_and_runs_every_reader(tmp_path, monkeypatch):
    monkeypatch.setattr(rendered, "recognise", lambda picture: "")
    site, out = protected_site(tmp_path, {f"{number}.html": person(number) for number in range(2)})
    for each in falsetrail.verify(site, out, thorough=True).documents:
        assert each.opened == each.path
        assert "unknown" not in {exposure.verdict for exposure in each.after.exposure}


@pytest.mark.parametrize(
    "other",
    [
        person(1, "<script>init()</script>"),
        person(1, '<link rel="stylesheet" href="b.css">'),
        person(1).replace("<p>", '<p class="card">'),
        person(1).replace("<p>", '<p dir="rtl">'),
        person(1, '<a href="mailto:p1@quillby.test">Write</a>'),
        person(1, '<meta http-equiv="Content-Security-Policy" content="img-src *">'),
    ],
    ids=["script", "stylesheet", "class", "direction", "link", "policy"],
)
def test_what_could_fare_otherwise_in_a_browser_is_another_layout(other):
    def layout(source, number):
        original = page(source.replace("<title>", "<style>.card { color: red }</style><title>"))
        details = {"email": [f"p{number}@quillby.test"]}
        return likeness(original, shield(original, details).document, details, falsetrail.Rules())

    assert layout(person(0), 0) == layout(person(1, "<ul class=x><li>More</ul>"), 1)
    assert layout(person(0), 0) != layout(other, 1)


def test_a_leak_on_pages_of_one_layout_is_named_on_each_with_its_own_value(tmp_path):
    field = '\n<form action="/send/p{}@quillby.test"></form>'
    files = {f"{n}.html": person(n, field.format(n) * bool(n)) for n in range(3)}
    result = falsetrail.verify(*protected_site(tmp_path, files))
    assert [each.opened for each in result.documents] == ["0.html", "1.html", "1.html"]
    assert [(f.file, f.line, f.value) for f in result.all_findings if f.is_failure] == [
        ("1.html", 6, "p1@quillby.test"),
        ("2.html", 6, "p2@quillby.test"),
    ]


@pytest.mark.parametrize("flags", [[], ["--level", "reveal", "--prompt"]])
def test_the_next_step_protects_as_the_copy_was_protected(cli, tmp_path, flags):
    write_site(tmp_path / "site", {"index.html": html(), "feed.xml": f"<a>{EMAIL}</a>"})
    command = ["protect", "site", "-o", "out", *flags]
    cli(*command, "--no-verify")
    shutil.copy("site/feed.xml", "out")
    outcome = cli("verify", "site", "out", "--model", "none")
    assert shlex.split(outcome.out.partition("Next:")[2]) == ["falsetrail", *command]


def test_the_printed_next_step_and_the_printed_acceptance_each_work(cli, tmp_path):
    protected_site(tmp_path, {"feed.xml": f"<a>{EMAIL}</a>", "security.txt": f"Contact: {EMAIL}"})
    shutil.copy("site/feed.xml", "out")
    command = ("verify", "site", "out", "--model", "none")
    outcome = cli(*command)
    assert (outcome.status, outcome.out.partition("\n")[0]) == (1, "Do not deploy.")
    assert f"feed.xml, line 1: {EMAIL}" in outcome.out
    program, *arguments = shlex.split(outcome.out.partition("Next:")[2])
    assert (program, arguments) == ("falsetrail", ["protect", "site", "-o", "out"])
    cli(*arguments)

    outcome = cli(*command)
    assert (outcome.status, "feed.xml" in outcome.out) == (1, False)
    assert "Next:        do as it says above" in outcome.out
    Path("falsetrail.toml").write_text(outcome.out.partition("falsetrail.toml:")[2])
    outcome = cli(*command)
    assert (outcome.status, outcome.out.count("Accepted: ")) == (0, 1)


def test_an_owner_accepts_one_failed_check_and_no_other(tmp_path):
    accept = '[[accept]]\nfile = "a.png"\nfinding = "{}"\nwhy = "shrunk by the host"'
    site, out = protected_site(tmp_path, {"feed.xml": f"<a>{EMAIL}</a>", "a.png": b"\0\1"})
    write_site(out, {"a.png": b"\0"})
    for name, verdict in {"missing": "do-not-deploy", "unchanged": "deploy-knowing"}.items():
        write_site(site, {"falsetrail.toml": accept.format(name)})
        result = falsetrail.verify(site, out)
        assert result.verdict == verdict
    assert (result.passed, result.all_findings[0].accepted) == (True, "shrunk by the host")


def test_without_a_browser_nothing_is_called_verified(cli, tmp_path, monkeypatch):
    protected_site(tmp_path, {"index.html": html()})
    monkeypatch.setenv("FALSETRAIL_BROWSER", "no-such-browser")
    outcome = cli("verify", "site", "out", "--model", "none")
    assert (outcome.status, outcome.out) == (2, "")


@pytest.mark.parametrize(
    ("report", "cause"), [("out/r.html", "keep it out of"), ("site/index.html", "exists")]
)
def test_a_report_is_neither_published_nor_written_over_a_page(cli, tmp_path, report, cause):
    protected_site(tmp_path, {"index.html": html()})
    outcome = cli("verify", "site", "out", "--report", report)
    assert outcome.status == 2
    assert cause in outcome.err


def test_the_report_opens_in_a_browser(cli, tmp_path, browser):
    hostile = "&lt;/pre&gt;&lt;img src=x onerror=alert(1)&gt;"
    write_site(tmp_path / "site", {"index.html": html(f"{CONTACTS}<p>{hostile}</p>")})
    falsetrail.protect(tmp_path / "site", tmp_path / "out", prompt=True, verify=False)
    assert cli("verify", "site", "out", "--model", "none", "--report", "report.html").status == 0
    facts = """() => ({
      first: document.querySelector("h1").textContent,
      pictures: [...document.images].map((image) => [image.naturalHeight > 99, !!image.alt]),
      marks: [...new Set([...document.querySelectorAll("mark")].map((mark) => mark.className))],
      text: document.body.textContent,
      overflows: document.documentElement.scrollWidth > innerWidth,
      background: getComputedStyle(document.body).backgroundColor,
      requests: performance.getEntriesByType("resource").length,
    })"""

    async def on_a_dark_phone(tab):
        await tab.display(Look(size=(375, 700), colours="dark"))
        await tab.page.click("summary")
        seen = await tab.page.evaluate(facts)
        await tab.display(Look())
        return seen

    seen = browser.visit(open_document(tmp_path / "report.html"), on_a_dark_phone)
    assert seen.pop("first") == "Safe to deploy."
    assert "</pre><img src=x onerror=alert(1)>" in seen.pop("text")
    assert seen == {
        "pictures": [[True, True]] * 2,
        "marks": ["exposed", "decoy"],
        "overflows": False,
        "background": "rgb(20, 23, 27)",
        "requests": 0,
    }


def test_the_shortest_page_of_a_layout_is_the_one_that_is_opened(tmp_path):
    files = {"long.html": person(0, "<p>The bees swarmed.</p>"), "short.html": person(1)}
    result = falsetrail.verify(*protected_site(tmp_path, files))
    assert [(each.path, each.opened) for each in result.documents] == [
        ("long.html", "short.html"),
        ("short.html", "short.html"),
    ]


@pytest.mark.parametrize(
    ("style", "told"),
    [("", {"lost picture"}), ("[data-ft-held] { margin: 9px }", {"lost picture", "picture"})],
)
def test_a_picture_that_the_original_lacks_too_is_named_and_hides_no_other_change(
    tmp_path, under, style, told
):
    under("scripts off")
    picture = f'<img src="me.jpg" alt="Write to {EMAIL}">'
    with_sources = f'<picture><source srcset="me.webp 2x">{picture}</picture>'
    body = f"<style>{style}</style><p>{picture} Dunes {with_sources}"
    result = falsetrail.verify(*protected_site(tmp_path, {"index.html": html(body)}))
    assert {each.name for each in result.all_findings if each.weight != "note"} == told
    assert result.passed == (not style)


def test_whatever_stands_for_the_at_sign_is_copied_without_scripts_as_before(tmp_path, under):
    under("scripts off")
    signs = ("#", " [snail] ", '<img src="at.svg" alt="@">', '<i class="fa fa-at"></i>')
    body = "".join(f"<p>Email: ines{n}{sign}quillby.org</p>" for n, sign in enumerate(signs))
    files = {"index.html": html(body), "at.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>'}
    (document,) = falsetrail.verify(*protected_site(tmp_path, files)).documents
    assert len(document.details["email"]) == len(signs)
    assert [each.reason for each in document.checks if each.name == "copy"] == [""]


def test_our_own_strict_policy_takes_no_remote_picture_from_the_page(tmp_path, under):
    under("strict CSP")
    body = f'<p><img src="https://cdn.example/me.jpg" alt="Write to {EMAIL}"> Dunes'
    assert (
        falsetrail.verify(*protected_site(tmp_path, {"index.html": html(body)})).verdict == "safe"
    )


def test_a_value_that_only_its_form_gave_is_left_out_of_both_copies_without_scripts(
    tmp_path, under
):
    under("scripts off")
    body = "<p>Int32(80877102) cancels.<p>7 Marram Road<p>Post: 7 Marram Road, Quillby QB1 2ZZ"
    (document,) = falsetrail.verify(*protected_site(tmp_path, {"index.html": html(body)})).documents
    assert document.details["phone"]
    assert [each.reason for each in document.checks if each.name == "copy"] == [""]


def test_a_line_does_not_break_before_a_value_inside_a_word(tmp_path, under):
    under("scripts off")
    leads = ("https://lists.test/git/", "https://", "Jo/", "Desk|", "Hi!")
    body = "".join(f'<p style="width:9em">{lead}{EMAIL}/</p>' for lead in leads)
    site, out = protected_site(tmp_path, {"index.html": html(body)})
    assert (out / "index.html").read_text().count("[email address]") >= len(leads)
    result = falsetrail.verify(site, out)
    assert result.passed, result.all_findings
    (way,) = (out / "falsetrail").glob("*.html")
    assert "/" + EMAIL not in plain(open_document(way, out)).page.text
