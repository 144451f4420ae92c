"""What `protect` finds in a site that scripts draw, and what it keeps true there."""

import base64
import gzip
import hashlib
import json
import re
from contextlib import nullcontext

import brotli
import pytest
import zstandard
from pages import ADDRESS, EMAIL, PHONE, html, read_site, write_site

import falsetrail
from falsetrail.formats import open_document
from falsetrail.html.scripts.of_page import hydration_of

APP = '<div id="app"></div><script src="app.js"></script>'


@pytest.fixture
def protect(tmp_path, monkeypatch, browser):
    monkeypatch.setattr("falsetrail.site.scripted_pages.Browser", lambda **_: nullcontext(browser))

    def run(files, **options):
        write_site(tmp_path / "site", files)
        result = falsetrail.protect(
            tmp_path / "site", tmp_path / "out", **{"verify": False, **options}
        )
        return result, read_site(tmp_path / "out")

    return run


def told(result):
    findings = (f for f in result.all_findings if f.weight != "note" and f.name != "unverified")
    return {(each.weight, each.name) for each in findings}


def pin(data, algorithm="sha384"):
    return f"{algorithm}-{base64.b64encode(hashlib.new(algorithm, data).digest()).decode()}"


def test_a_contact_that_only_running_the_page_shows_is_found(protect):
    code = base64.b64encode(ADDRESS.encode()).decode()
    script = f'app.innerText = ["ines", "quillby.test"].join("@") + "\\n" + atob("{code}")'
    result, out = protect({"index.html": html(APP), "app.js": script, "plain.html": html("Hi")})
    assert result.documents[0].details == {"email": [EMAIL], "address": [ADDRESS]}
    assert b"falsetrail/live/" in out["index.html"]
    assert (out["app.js"], out["plain.html"]) == (script.encode(), html("Hi").encode())


def test_a_library_s_author_is_not_the_owner(protect):
    library = (
        "/*! tinylib (c) Oda Brenn <oda@tinylib.test> */\n"
        'const about = {author: "oda@tinylib.test"};'
        'if (!about) throw Error("Tell oda@tinylib.test");'
    )
    result, out = protect({"index.html": html(APP), "app.js": f'{library}app.innerText="{EMAIL}"'})
    assert {v for each in result.documents for v in each.details["email"]} == {EMAIL}
    assert out["app.js"].startswith(library.encode()) and EMAIL.encode() not in out["app.js"]
    assert ("limit", "escaped") in told(result) and result.passed


def test_hashes_and_compressed_copies_are_kept_true(protect, under):
    under("desktop")
    chunk = f'app.innerText = "{EMAIL}"'.encode()
    loader = (
        "document.head.append(Object.assign(document.createElement('script'), "
        f"{{src: 'chunk.js', integrity: '{pin(chunk)}'}}))"
    ).encode()
    inline = f'document.title = "Call {PHONE}".slice(0, 4); self.tel = "tel:{PHONE}"'
    policy = f"script-src 'self' '{pin(inline.encode(), 'sha256')}'"
    body = f'<div id="app"></div><script src="app.js" integrity="{pin(loader)}"></script>'
    files = {
        "index.html": html(
            f"{body}<script>{inline}</script>",
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        ),
        "_headers": f"/*\n  Content-Security-Policy: {policy}\n",
        "app.js": loader,
        "chunk.js": chunk,
        "chunk.js.gz": gzip.compress(chunk),
        "chunk.js.br": brotli.compress(chunk),
        "app.js.zst": zstandard.compress(loader),
    }

    result, out = protect(files, verify=True)

    assert told(result) == {("limit", "escaped")}
    assert pin(out["chunk.js"]).encode() in out["app.js"] != loader
    assert pin(out["app.js"]).encode() in out["index.html"]
    escaped = re.search(rb"<script>(.*?)</script>", out["index.html"])[1]
    assert pin(escaped, "sha256").encode() in out["_headers"] and escaped != inline.encode()
    copies = gzip.decompress(out["chunk.js.gz"]), brotli.decompress(out["chunk.js.br"])
    assert copies == (out["chunk.js"],) * 2
    assert zstandard.decompress(out["app.js.zst"]) == out["app.js"]


def test_the_limit_does_not_excuse_a_page_that_lost_its_shield(protect, under, tmp_path):
    under("styles off")
    _, out = protect({"index.html": html(f'<p id=p></p><script>p.innerText="{EMAIL}"</script>')})
    bare = re.sub(rb"<script [^>]*falsetrail/live[^>]*></script>", b"", out["index.html"])
    (tmp_path / "out" / "index.html").write_bytes(bare)
    assert not falsetrail.verify(tmp_path / "site", tmp_path / "out").passed


def test_a_router_s_page_loads_the_shield_from_where_it_loads_its_own_script(protect):
    body = '<script type="module" src="/lab/assets/app.js"></script>'
    _, out = protect({"index.html": html(body), "assets/app.js": f'show("{EMAIL}")'})
    assert b'src="/lab/falsetrail/live/' in out["index.html"]


def test_a_page_that_computes_which_file_to_fetch_gets_the_shield(protect):
    script = "<script>onclick = () => fetch(`people/${location.hash.slice(1)}.json`)</script>"
    files = {"index.html": html("Words " * 99 + script), "people/1.json": json.dumps([EMAIL])}
    _, out = protect(files)
    assert b"falsetrail/live/" in out["index.html"] and json.loads(out["people/1.json"]) == [EMAIL]


@pytest.mark.parametrize(
    "code", ["<script>show('{}')</script>", """<p data-to='["{}"]'><script>show()</script>"""]
)
def test_of_pages_that_differ_only_in_their_data_the_one_with_a_value_is_shielded(protect, code):
    pages = {"a.html": "", "b.html": "", "c.html": EMAIL}
    _, out = protect(
        {name: html(code.format(to)) for name, to in pages.items()}, also={"email": EMAIL}
    )
    assert [name for name in pages if b"falsetrail/live" in out[name]] == ["c.html"]


def test_protecting_the_copy_again_changes_nothing(protect, tmp_path):
    _, out = protect({"index.html": html(f"{APP}<p>{EMAIL}</p>"), "app.js": f'show("{EMAIL}")'})
    falsetrail.protect(tmp_path / "out", tmp_path / "again", verify=False)
    assert read_site(tmp_path / "again") == out


def test_named_values_leave_no_trace_in_the_page_and_an_unknown_name_fails(protect):
    def named(value, name="work"):
        page = html(f'<a data-ft-contact="{name}">[email address]</a>')
        return protect({"index.html": page, "falsetrail.toml": f'[values]\nwork = "{value}"'})

    (result, first), (_, second) = named(EMAIL), named("someone.else@another.test")
    assert result.documents[0].details == {"email": [EMAIL]} and told(result) == set()
    pages = [re.sub(rb"live/[a-p]{12}", b"", out["index.html"]) for out in (first, second)]
    assert pages[0] == pages[1] and first["index.html"] != second["index.html"]
    assert ("failure", "named value") in told(named(EMAIL, "home")[0])


def test_values_that_no_element_names_are_not_published(protect):
    _, out = protect({"index.html": html("Hi"), "falsetrail.toml": f'[values]\nwork = "{EMAIL}"'})
    assert set(out) == {"index.html", ".falsetrail.json"}


@pytest.mark.parametrize(
    "table", ["values = 3", "[values]\nwork = 3", '[values]\n"../a" = "a@b.test"']
)
def test_a_bad_table_of_values_is_refused(protect, table):
    with pytest.raises(falsetrail.FalsetrailError, match=r"falsetrail.toml: .*[`[]values"):
        protect({"index.html": html("Hi"), "falsetrail.toml": table})


@pytest.mark.parametrize(
    ("body", "script", "hydration"),
    [
        ("<p id=a>Hi</p>", '(0,r.hydrateRoot)(document.getElementById("a"),x)', ('[id="a"]', True)),
        ("<p>Hi</p>", "r.hydrateRoot(document,x)", (":root", True)),
        ("<p id=a>Hi</p>", 'hydrate(x,document.querySelector("#a"))', ('[id="a"]', False)),
        ("<p id=a></p>Hi", 'r.hydrateRoot(document.getElementById("a"),x)', None),
        ("<p id=a>Hi</p>", 'e.hydrateRoot=function(){};document.getElementById("a")', None),
        ("<p>Next has __NEXT_DATA__, self.__next_f and data-hk=1</p>", "", None),
    ],
)
def test_only_markup_that_is_hydrated_is_given_back_early(tmp_path, body, script, hydration):
    write_site(
        tmp_path, {"index.html": html(f'{body}<script src="a.js"></script>'), "a.js": script}
    )
    assert hydration_of(open_document(tmp_path / "index.html")) == hydration
