"""Provoke each kind of finding, do as its remedy says, and see it go."""

import base64
import gzip
import io
import re
import shutil
import zipfile
from dataclasses import dataclass, field
from hashlib import md5
from pathlib import Path

import pytest
from cv_files import pdf_bytes, photo
from pages import EMAIL, html, static_host, write_site

import falsetrail
from falsetrail import catalogue

MAIL = f"<p>Email: {EMAIL}</p>"
HOME = {"index.html": html(MAIL)}
FEED = {"feed.xml": f"<a>{EMAIL}</a>"}
OTHER = "desk@quillby.test"
URL = {"site_url": "https://quillby.test/"}


@dataclass
class State:
    """A site and a way to run falsetrail on it. As a remedy, it is what changes."""

    #: None for a file that is deleted.
    files: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)
    #: Changes to the copy, before it is verified. Protecting again takes them away.
    damage: dict | None = None
    #: "write" protects without verifying.
    command: str = "write"
    #: Attributes to replace while it runs, for a fault that no file can cause.
    faults: dict = field(default_factory=dict)


def home(body, head=""):
    return {"index.html": html(body, head)}


def settings(text):
    return {"falsetrail.toml": text}


def accept(file, name):
    return State(settings(f'[[accept]]\nfile = "{file}"\nfinding = "{name}"'))


def zipped(text):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("README", text)
    return packed.getvalue()


def left(before, after):
    return State(home(MAIL + before)), State(home(MAIL + after))


def only_in_the_copy(script, body=""):
    """A site whose script misbehaves beside ours. Once the contact is public, ours is not there."""
    ours = 'document.querySelector("[data-falsetrail][src]")'
    rest = f"{body}<script>if ({ours}) {{ {script} }}</script>"
    public = MAIL.replace("<p>", '<p data-falsetrail="public">')
    return State(home(MAIL + rest), command="protect"), State(home(public + rest))


#: Stands for the address of a second server, which the test runs.
HOST = "http://other.host"
LINKED = {**home(f'{MAIL}<a href="cv.pdf">CV</a>'), "cv.pdf": pdf_bytes()}
COUNT = "n.textContent = m.textContent.includes('@') ? 'One address' : 'None'"
ASSEMBLES = "document.body.append('desk' + '@quillby.test')"
RUN_PAGE = "falsetrail.site.scripted_pages.as_drawn"
TRY_SCRIPTS = "falsetrail.html.scripts_first.need_of"
NOTE = "document.querySelector('ft-note')?.textContent ?? ''"


def reads_the_page(script):
    return home(f"<p id=m>Email: {EMAIL}</p><p id=n></p><script>{script}</script>")


def broken(*_, **__):
    raise falsetrail.UnavailableError("it is broken")


class Silent:
    name, revision, context_length, sees_images = "silent", "", 4000, False

    def count_tokens(self, text):
        return len(text) // 4

    def complete(self, prompts):
        return [falsetrail.Completion("", "error", "it is down") for _ in prompts]


def with_a_trace(page):
    return page.replace(
        b"</body>", b'<i data-m="%b"></i></body>' % base64.b64encode(EMAIL.encode())
    )


HIDE = {"hide": "career"}
CAREER = "<h2>Experience</h2><ul><li>Analyst at Fennel Analytics, 2019 to 2022</ul>"
CV = pdf_bytes("BT /F 11 Tf 30 160 Td (Analyst at Fennel Analytics) Tj ET")
SECRET = '<p data-falsetrail="hide">I keep bees on the roof.</p>'
DECODED = 'atob("SSBrZWVwIGJlZXMgb24gdGhlIHJvb2Yu")'
DRAWS_THE_EMAIL = (
    f"<script>document.body.append(atob('{base64.b64encode(EMAIL.encode()).decode()}'))</script>"
)
NOTHING_DRAWN = {RUN_PAGE: lambda document, _: document}
SPEECH_READER = "falsetrail.verification.readers.rendered.accessibility_tree"
COMPARE = "falsetrail.verification.opener.compare"
NAVIGATES = """<a id=n href="b.html">Next</a><script>n.onclick = () => {
  fetch(n.href).then((reply) => reply.text()).then((text) => {
    document.body.innerHTML = text + (text.includes("ft-v") ? "More" : "") });
  return false }</script>"""
BAKERY = f'{{"@type": "Bakery", "email": "{EMAIL}"}}'
AGAIN = State()
CASES = {
    "NO_DETAILS": (
        State(home("<p>Room B, desk four")),
        State(options={"also": {"address": "Room B, desk four"}}),
    ),
    "UNVERIFIED": (State(FEED), State(command="protect")),
    "UNREADABLE": (
        State({**HOME, "cv.pdf": b"%PDF-1.4 cut"}),
        State(settings('guard = ["cv.pdf"]')),
    ),
    "POSITION": (
        State({**FEED, "me.jpg": photo()}, damage={"me.jpg": photo()}),
        AGAIN,
    ),
    "UNREAD": (State({**HOME, "a.bin": b"\0\1\2"}), accept("a.bin", "unread")),
    "LEFT: a tag": left(f"<{EMAIL}>", f"&lt;{EMAIL}&gt;"),
    "LEFT: a stylesheet": (
        State({**HOME, "a.css": f'p::after {{ content: "{OTHER}" }}'}),
        State({"a.css": "", **home(f"{MAIL}<p>{OTHER}")}),
    ),
    "LEFT: a drop-down list": left(
        f"<select><option>{EMAIL}</select>", "<select><option>Ines</select>"
    ),
    "LEFT: a text field": left(f"<textarea>{EMAIL}</textarea>", "<textarea></textarea>"),
    "LEFT: the text of an inline SVG": left(f"<svg><text>{EMAIL}</text></svg>", f"<p>{EMAIL}"),
    "LEFT: the text of a picture": (
        State({**HOME, "a.svg": f"<svg><text>{EMAIL}</text></svg>"}),
        State({"a.svg": "<svg/>"}),
    ),
    "LEFT: a formula": left(f"<math><mtext>{EMAIL}</mtext></math>", f"<p>{EMAIL}"),
    "LEFT: preformatted text": left(f"<xmp>{EMAIL}</xmp>", f"<pre>{EMAIL}</pre>"),
    "LEFT: a command": (
        State(home(f"{MAIL}<pre>gpg --search-keys {EMAIL}</pre>")),
        State(options={"also": {"email": EMAIL}}),
    ),
    "LEFT: a redirect": (
        State(home("", f'<meta http-equiv=refresh content="0; url=mailto:{EMAIL}">')),
        State(home(f'<a href="mailto:{EMAIL}">Write</a>')),
    ),
    "LEFT: attribute of <form>": left(
        f'<form action="mailto:{EMAIL}"></form>', f'<a href="mailto:{EMAIL}">Write</a>'
    ),
    "LEFT: a web address or an identifier": left(
        f'<form action="/to/{EMAIL}"></form>', '<form action="/to/x7"></form>'
    ),
    f"LEFT: {catalogue.NOT_A_STRING}": tuple(
        State(home(f'<p>{EMAIL}<script src="a.js"></script>') | {"a.js": f"const to = {to};"})
        for to in (f"/{EMAIL}/", f'"{EMAIL}"')
    ),
    f"LEFT: {catalogue.NOT_JSON}": tuple(
        State(home(f'<p>{EMAIL}<script>fetch("{name}")</script>') | data)
        for name, data in (
            ("a.yml", {"a.yml": f"to: {EMAIL}"}),
            ("a.json", {"a.yml": "", "a.json": f'{{"to": "{EMAIL}"}}'}),
        )
    ),
    f"LEFT: {catalogue.SHOWN}": (
        State(home(f'<p>{EMAIL}<iframe src="a.txt"></iframe>') | {"a.txt": EMAIL}),
        State(home(f"<p>{EMAIL}")),
    ),
    "LEFT: attribute of <input>": left(
        f'<input type=hidden value="{EMAIL}">', "<input type=hidden>"
    ),
    "LEFT: a form that falsetrail cannot edit": left(f"<p>{EMAIL}2019", f"<p>{EMAIL} 2019"),
    "LEFT: an archive": (
        State({**HOME, "a.zip": zipped(EMAIL)}),
        State({"a.zip": zipped("Hello")}),
    ),
    "LEFT: a file's name": (
        State({**HOME, f"{EMAIL}.txt": "a"}),
        State({f"{EMAIL}.txt": None, "key.txt": "a"}),
    ),
    "LEFT: would block falsetrail's files": tuple(
        State(
            home(MAIL, f'<meta http-equiv="Content-Security-Policy" content="script-src {source}">')
        )
        for source in ("'none'", "'self'")
    ),
    "ANCHOR": left(f'<h2 id="inesquillbytest">{EMAIL}</h2>', f'<h2 id="contact">{EMAIL}</h2>'),
    "LEFT_OUT": (
        State(home(f"{MAIL}<p>{OTHER}"), {"details": {"email": EMAIL}}),
        State(options={"details": None, "also": {"email": EMAIL}}),
    ),
    "UNMATCHED": (State(HOME, {"also": {"email": OTHER}}), State(options={"also": None})),
    "UNMATCHED_BESIDE_PLAIN": (
        State(HOME, {"details": {"email": OTHER}}),
        State(options={"details": {"email": EMAIL}}),
    ),
    "POSSIBLE: confirmed": (
        State(home(f"<pre>gpg --search-keys {OTHER}</pre>")),
        State(options={"also": {"email": OTHER}}),
    ),
    "POSSIBLE: dismissed": (
        State(home(f"<pre>gpg --search-keys {OTHER}</pre>")),
        State(settings(f'keep = ["{OTHER}"]')),
    ),
    "UNLIKELY": (
        State(home("", '<meta name="description" content="020 7946 0123 or so">')),
        State(options={"also": {"phone": "020 7946 0123"}}),
    ),
    "ON_DOUBT": (
        State(home("<p>020 7946 0123 or so")),
        State(settings('keep = ["020 7946 0123"]')),
    ),
    "PUBLIC": (State(home(f'{MAIL}<p data-falsetrail="public">{EMAIL}')), State(HOME)),
    "SERVER_CODE": (State({**HOME, "a.php": "<?php echo 1;"}), accept("a.php", "server code")),
    "POSSIBLE: in an archive": (
        State({**HOME, "a.zip": zipped(OTHER)}),
        State(settings(f'keep = ["{OTHER}"]')),
    ),
    "UNLIKELY: a credit": (
        State(home(f"{MAIL}<!-- Copyright {OTHER} -->")),
        State(options={"also": {"email": OTHER}}),
    ),
    "UNLIKELY: a login": (
        State(home(f"{MAIL}<p>@{OTHER}")),
        State(options={"also": {"email": OTHER}}),
    ),
    "GRAVATAR": left(
        f'<img src="//gravatar.com/avatar/{md5(EMAIL.encode()).hexdigest()}">', '<img src="me.png">'
    ),
    "GUESSABLE": (
        State(home(f"<h1>Ines Varro</h1>{MAIL}"), URL, command="protect"),
        State(home(f"<h1>Ines Varro</h1><p>Email: {OTHER}")),
    ),
    "LEGAL_NOTICE": (
        State({"impressum.html": html(MAIL)}),
        State(settings('[[public]]\npages = ["impressum.html"]')),
    ),
    "BUSINESS": (
        State(
            home(
                MAIL,
                f'<script type="application/ld+json">{BAKERY}</script>',
            )
        ),
        State(options={"also": {"email": EMAIL}}),
    ),
    "ERROR_PAGE": (State({"404.html": html(MAIL)}), State(options=URL)),
    "OTHER_BASE": (
        State(home(MAIL, '<base href="https://cdn.quillby.example/">')),
        State(options=URL),
    ),
    "POLICY": (
        State({**HOME, "_headers": "/*\n  Integrity-Policy: blocked-destinations=(script)"}),
        State({"_headers": "/*\n  Integrity-Policy: blocked-destinations=()"}),
    ),
    "ESCAPED": (
        State(home(f'<p id=m></p><script>m.textContent = "{EMAIL}"</script>'), command="protect"),
        State(
            {
                **home('<span data-ft-contact="work">mail</span>'),
                **settings(f'[values]\nwork = "{EMAIL}"'),
            }
        ),
    ),
    "NAMED_VALUE": (
        State(home('<span data-ft-contact="work">mail</span>')),
        State(settings(f'[values]\nwork = "{EMAIL}"')),
    ),
    "MISSING": (State({**FEED, "a.txt": "a"}, damage={"a.txt": None}), AGAIN),
    "OUR_FILE_MISSING": (State(HOME, damage={"falsetrail": None}), AGAIN),
    "STALE": (
        State(
            {**FEED, "feed.xml.gz": gzip.compress(FEED["feed.xml"].encode())},
            damage={"feed.xml.gz": gzip.compress(b"<a/>")},
        ),
        AGAIN,
    ),
    "PRIVATE": (State(FEED, damage=settings("seed = 1")), AGAIN),
    "UNPROTECTED": (State(FEED, damage=FEED), AGAIN),
    "LEAK_IN_STRAY": (State(FEED, damage={"old.txt": EMAIL}), AGAIN),
    "CHANGED": (State({**FEED, "a.txt": "a"}, damage={"a.txt": "b"}), AGAIN),
    "LOST_PICTURE": (
        State(home(f'<img src="a.svg" alt="Mail {EMAIL}">'), command="protect"),
        State({"a.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'}),
    ),
    "ABSENT_THEME": (
        State(home(MAIL, '<link rel=stylesheet href="a.css">'), command="protect"),
        State({"a.css": "p {}"}),
    ),
    "RELATIVE_OFFER": (State(LINKED), State(options=URL)),
    "LEFT: a document that no page links to": (
        State({**HOME, "cv.pdf": pdf_bytes()}),
        State(LINKED),
    ),
    "GUARD_UNMATCHED": (State({**HOME, **settings('guard = ["a.zip"]')}), State(settings(""))),
    "GUARD_SHOWN": (
        State(
            {**home(f'{MAIL}<img src="a.png">'), "a.png": b"\0", **settings('guard = ["a.png"]')}
        ),
        State(settings("")),
    ),
    "NO_ORIGINAL": (State(LINKED, damage={"falsetrail/*/cv.pdf": lambda data: data + b" "}), AGAIN),
    "SCRIPTS_FIRST": (
        State(reads_the_page(COUNT), command="protect"),
        State(reads_the_page(f"addEventListener('input', () => {{ {COUNT} }})")),
    ),
    "SCRIPTS_LATE": (
        State(
            reads_the_page(f"onload = () => setTimeout(() => {{ {COUNT} }}, 400)"),
            command="protect",
        ),
        State(reads_the_page(COUNT)),
    ),
    "REMOTE_SCRIPT": (
        State(
            {**home(f'{MAIL}<script src="{HOST}/site/a.js"></script>'), "a.js": ""},
            command="protect",
        ),
        State(options={"remote_assets": True}),
    ),
    "SERVICE_WORKER": (
        State(home(f"{MAIL}<script>navigator.serviceWorker?.register('w.js')</script>")),
        accept("*", "service worker"),
    ),
    "HYDRATION": (
        State(home(f'<div data-hk="0">{MAIL}</div><script>0</script>'), command="protect"),
        State({**home('<div data-hk="0"></div><script>0</script>'), "mail.html": html(MAIL)}),
    ),
    "TWIN_TEST": (State(HOME, damage={"index.html": with_a_trace}), AGAIN),
    "CHECK_UNKNOWN": (
        State(
            home(f"{MAIL}<script>document.write(crypto.randomUUID())</script>"), command="protect"
        ),
        State(
            settings(
                "".join(f'[[accept]]\nfile = "*"\nfinding = "{n}"\n' for n in catalogue.SYMPTOMS)
            )
        ),
    ),
    "REMOTE_THEME": (
        State(
            {**home(MAIL, f'<link rel=stylesheet href="{HOST}/site/a.css">'), "a.css": "p {}"},
            command="protect",
        ),
        State(options={"remote_assets": True}),
    ),
    "SCRAPER_NOT_RUN": (
        State(HOME, command="protect", faults={"trafilatura.extract": broken}),
        AGAIN,
    ),
    "reader view": (
        State(
            home(f"{MAIL}<p id=n></p><script>onload = () => {{ n.innerText = {NOTE} }}</script>"),
            {"prompt": True},
            command="protect",
        ),
        State(options={"prompt": False}),
    ),
    "NOT_RENDERED": (
        State(home(f"{MAIL}<script>{ASSEMBLES}</script>"), faults={RUN_PAGE: broken}),
        accept("index.html", "rendering"),
    ),
    "SCRIPTS_NOT_RUN": (
        State(reads_the_page(COUNT), faults={TRY_SCRIPTS: broken}),
        State(settings('scripts_first = ["index.html"]')),
    ),
    "MOVED": (
        State(
            {
                **home(f'{MAIL}<a href="a.zip">Data</a>'),
                "a.zip": zipped(EMAIL),
                **settings('guard = ["a.zip"]'),
            }
        ),
        State(settings('guard = ["a.zip"]\n[[accept]]\nfile = "a.zip"\nfinding = "old address"')),
    ),
    "UNREADABLE: in an audit": (
        State({**FEED, "cv.pdf": b"%PDF-1.4 cut"}, command="audit"),
        State(settings('exclude = ["cv.pdf"]')),
    ),
    "BLOCKED": (
        State(
            {**home(f'{MAIL}<script src="{HOST}/site/a.js"></script>'), "a.js": ""},
            command="audit URL",
        ),
        State(options={"remote_assets": True}),
    ),
    "CAREER_PLAIN": (State(home(CAREER + MAIL), {"fields": "all"}), State(options=HIDE)),
    "CAREER_NOT_FOUND": (
        State(home("<p>Mudlarks Inc"), {"hide": "work"}),
        State(options={"also": {"work": "Mudlarks Inc"}}),
    ),
    "SELECTOR_UNMATCHED": (
        State({**HOME, **settings('hide_elements = [".cv"]')}),
        State(settings('hide_elements = ["p"]')),
    ),
    "REMAINDER": (
        State({**home(CAREER), "fennel-analytics.txt": "a"}, HIDE),
        State({"fennel-analytics.txt": None, "notes.txt": "a"}),
    ),
    "TEXT_LEFT": (
        State(home("<p>Hello<select><option>One</select>"), {"hide": "all"}),
        accept("index.html", "text left"),
    ),
    "CAREER_IN_DOCUMENT": (State({**home(CAREER), "cv.pdf": CV}, HIDE), State({"cv.pdf": None})),
    "FRAMEWORK_TEXT": (
        State(home(f'<div id="__nuxt">{SECRET}</div><script src="a.js"></script>')),
        State(
            {
                **home('<div id="__nuxt">Hello</div><script src="a.js"></script>'),
                "cv.html": html(SECRET),
            }
        ),
    ),
    "PASSAGE_READ": (
        State(home(f"{SECRET}<script>document.body.append({DECODED})</script>"), command="protect"),
        State(home(SECRET)),
    ),
    "PASSAGE_PLAIN": (State(home(SECRET), damage=home(SECRET)), AGAIN),
    "LEAK": (
        State(home(MAIL + DRAWS_THE_EMAIL), command="protect", faults=NOTHING_DRAWN),
        State(HOME),
    ),
    "READER_NOT_RUN": (
        State(HOME, {"level": "reveal"}, command="protect", faults={SPEECH_READER: broken}),
        AGAIN,
    ),
    "NO_ANSWER": (
        State(HOME, {"model": Silent()}, command="protect"),
        State(options={"model": "none"}),
    ),
    "navigation": (
        State({**home(MAIL + NAVIGATES), "b.html": html(MAIL)}, command="protect"),
        accept("index.html", "navigation"),
    ),
    "picture": only_in_the_copy("document.body.style.background = 'red'"),
    "speech": only_in_the_copy("b.ariaLabel = 'Other'", "<button id=b>Go</button>"),
    "copy": only_in_the_copy("b.style.userSelect = 'none'", "<p id=b>Words</p>"),
    "find": only_in_the_copy("window.find = () => false"),
    "links": only_in_the_copy("b.href = '/other'", '<a id=b href="/one">One</a>'),
    "tab order": only_in_the_copy("b.disabled = true", "<button id=b>Go</button>"),
    "console": only_in_the_copy("console.error('broken')"),
    "restored": only_in_the_copy("b.id = 'c'", "<p id=b>Words</p>"),
    "controls": only_in_the_copy("b.onclick = () => open('/x')", "<button id=b>Copy</button>"),
}
KINDS = {
    **{name: each for name, each in vars(catalogue).items() if isinstance(each, catalogue.Kind)},
    **catalogue.SYMPTOMS,
}


def with_host(data, host):
    return data.replace(HOST, host) if isinstance(data, str) else data


def findings(folder, state):
    with static_host(folder) as (host, _), pytest.MonkeyPatch.context() as patch:
        for name, value in state.faults.items():
            patch.setattr(name, value)
        return run(folder, state, host)


def run(folder, state, host):
    site, out = folder / "site", folder / "out"
    for each in (site, out):
        shutil.rmtree(each, ignore_errors=True)
    files = {name: data for name, data in state.files.items() if data is not None}
    write_site(site, {name: with_host(data, host) for name, data in files.items()})
    if state.command == "audit":
        return falsetrail.audit(site, **state.options).all_findings
    if state.command == "audit URL":
        with static_host(site) as (url, _):
            return falsetrail.audit(f"{url}/", **state.options).findings
    result = falsetrail.protect(site, out, verify=state.command == "protect", **state.options)
    if state.damage is None:
        return result.all_findings
    for name, data in state.damage.items():
        if callable(data):
            for path in out.glob(name):
                path.write_bytes(data(path.read_bytes()))
        elif data is not None:
            write_site(out, {name: data})
        else:
            (shutil.rmtree if (out / name).is_dir() else Path.unlink)(out / name)
    return falsetrail.verify(site, out).all_findings


def is_of(finding, case):
    name, _, place = case.partition(": ")
    kind = KINDS[name]
    text, remedy = (re.sub(r"\\{\w+\\}", ".*", re.escape(each)) for each in kind[2:])
    return (
        finding.accepted is None
        and finding.weight == ("unknown" if place == "in an audit" else kind.weight)
        and kind.name in (finding.name, "{check}")
        and re.fullmatch(text, finding.text)
        and re.match(remedy[:40].rstrip("\\"), finding.remedy)
        and (name != "LEFT" or place in finding.text)
    )


def needs_a_browser(state):
    pages = any(name.endswith((".html", ".pdf")) for name in state.files)
    scripts = any("<script" in str(text) for text in state.files.values())
    return scripts or (pages and (state.command != "write" or state.damage is not None))


@pytest.mark.parametrize(
    "case",
    [pytest.param(c, marks=[pytest.mark.slow] * needs_a_browser(CASES[c][0])) for c in CASES],
)
def test_the_remedy_makes_the_finding_go(case, tmp_path, under):
    under("desktop")
    first, remedy = CASES[case]
    found = findings(tmp_path, first)
    assert any(is_of(each, case) for each in found), found
    mended = State(
        first.files | remedy.files,
        first.options | remedy.options,
        None if first.damage is None else {},
        first.command if remedy.command == "write" else remedy.command,
    )
    found = findings(tmp_path, mended)
    assert [each for each in found if each.is_failure or is_of(each, case)] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "outcome", "name"),
    [("CHECK_FAILED", "failed", "margins"), ("UNCHECKED", "unknown", "unchecked")],
)
def test_accepting_a_check_settles_it(tmp_path, one_browser, case, outcome, name):
    faults = {COMPARE: lambda *_: [falsetrail.Check("margins", "desktop", outcome, "too wide")]}
    state = State(HOME, command="protect", faults=faults)
    assert any(is_of(each, case) for each in findings(tmp_path, state))
    state.files = HOME | accept("index.html", name).files
    assert not any(each.is_failure for each in findings(tmp_path, state))


def names(result):
    return {(each.name, each.weight) for each in result.findings if each.weight != "note"}


@pytest.mark.slow
def test_protecting_ends_an_accepted_leak(tmp_path):
    site = write_site(tmp_path / "site", HOME | accept("index.html", EMAIL).files)
    assert [each.text for each in falsetrail.audit(site).findings] == [catalogue.EXPOSED.text]
    falsetrail.protect(site, tmp_path / "out", verify=False)
    assert not names(falsetrail.audit(tmp_path / "out", config=site / "falsetrail.toml"))


@pytest.mark.slow
def test_protecting_again_ends_a_trace(tmp_path):
    site, page = write_site(tmp_path / "site", HOME), tmp_path / "out/index.html"
    falsetrail.protect(site, page.parent, verify=False)
    # With no original, only a trace inside our own markup can be told from the owner's.
    trace = b'<ft-w data-m="%b"' % base64.b64encode(EMAIL.encode())
    page.write_bytes(page.read_bytes().replace(b"<ft-w", trace, 1))
    assert ("trace", "failure") in names(falsetrail.audit(page.parent))
    falsetrail.protect(site, page.parent, verify=False)
    assert ("trace", "failure") not in names(falsetrail.audit(tmp_path / "out"))


@pytest.mark.slow
def test_verify_says_why_a_trace_is_unknown(tmp_path, one_condition):
    site, page = write_site(tmp_path / "site", HOME), tmp_path / "out/index.html"
    falsetrail.protect(site, page.parent, verify=False)
    page.write_text(page.read_text().replace('aria-hidden="true"', "aria-hidden=true"))
    assert ("trace", "unknown") in names(falsetrail.audit(page.parent))
    told = falsetrail.verify(site, page.parent).all_findings
    assert any("protect the site last" in each.detail for each in told)
    assert not any(each.name == "trace" for each in told)


@pytest.mark.slow
def test_scripts_first_ends_a_served_pages_need(tmp_path):
    site = write_site(tmp_path / "site", reads_the_page(COUNT))
    with static_host(tmp_path) as (url, _):
        assert ("needs scripts first", "warning") in names(falsetrail.audit(f"{url}/site/"))
        write_site(site, settings('scripts_first = ["index.html"]'))
        falsetrail.protect(site, tmp_path / "out", verify=False)
        assert ("needs scripts first", "warning") not in names(falsetrail.audit(f"{url}/out/"))


@pytest.mark.slow
def test_a_contact_in_the_pages_text_is_within_reach(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(RUN_PAGE, NOTHING_DRAWN[RUN_PAGE])
    for body, is_told in ((DRAWS_THE_EMAIL, True), (MAIL, False)):
        write_site(tmp_path / "site", home(body))
        out = " ".join(cli("audit", "site", "--model", "none").out.split())
        assert (catalogue.LEAK.remedy in out) == is_told


#: Each has a test of its own, above or in test_in_place.py.
TRIED_APART = {
    *("CHECK_FAILED", "UNCHECKED", "EXPOSED", "TRACE", "TRACE_UNKNOWN"),
    *("NEEDS_SCRIPTS_FIRST", "FEWER_GIVEN"),
}
#: These notes give a caution, change no verdict, and stay whatever the owner does.
STAYING = {"GUARDED", "SINGLE_PAGE", "FEW_RENDERED", "MAY_BE_MISSED"}


def test_each_kind_with_a_remedy_is_tried():
    tried = {case.partition(": ")[0] for case in CASES} | TRIED_APART
    assert {name for name, kind in KINDS.items() if kind.remedy} - tried == STAYING
    assert {KINDS[name].weight for name in STAYING} == {"note"}


def test_each_failure_has_a_remedy():
    assert [
        name for name, kind in KINDS.items() if kind.weight == "failure" and not kind.remedy
    ] == []


def test_each_place_with_a_remedy_of_its_own_is_tried():
    assert {f"LEFT: {place}" for place in catalogue.REMEDY_BY_PLACE} <= CASES.keys()


@pytest.mark.slow
@pytest.mark.parametrize(("options", "told"), [({}, ["base"]), (URL, [])])
def test_a_page_under_another_hosts_base_works(tmp_path, under, options, told):
    under("desktop", "scripts off")
    link = f'<a href="mailto:{OTHER}">Write</a>'
    state = State(home(link, '<base href="https://cdn.example/">'), options, command="protect")
    assert [each.name for each in findings(tmp_path, state) if each.weight != "note"] == told
    assert ("https://quillby.test/" in (tmp_path / "out/index.html").read_text()) == bool(options)
