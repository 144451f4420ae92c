"""Feeds, JSON and documents; and what the log says of all that passes."""

import gzip
import json
import re
import threading
from urllib.parse import quote

import pytest
from cv_files import EMAIL as IN_THE_CV
from cv_files import PDF_EXTRACTORS, found, paragraph, pdf_bytes, read, word_bytes
from serve.live import EMAIL, PHONE, page
from serve.scripted import HTML, PAGE, UNDER_ONE, is_protected

from falsetrail.documents.pdf.contents import contents
from falsetrail.formats import load_document
from falsetrail.serve import editor, exchange

FEED = (
    '<?xml version="1.0"?><rss><channel><item><guid>7</guid><description><![CDATA[<p>Write to '
    f'<a href="mailto:{EMAIL}">{EMAIL}</a>. Phone: {PHONE}</p>]]></description>'
    "</item></channel></rss>"
)
DATA = json.dumps({"id": 7, "email": EMAIL, "about": f"Write to {EMAIL} today"})
CV = pdf_bytes()
PDF = {"Content-Type": "application/pdf", "ETag": '"v1"', "Content-Length": str(len(CV))}


def typed(kind, **more):
    return {"Content-Type": kind, **more}


# Feeds, plain text and JSON


@pytest.mark.parametrize(
    ("path", "kind", "body", "expected"),
    [
        ("/feed/", "application/rss+xml", FEED, '<a href="">[email address]</a>. Phone: [phone'),
        ("/humans.txt", "text/plain", f"Contact: {EMAIL}\n", "Contact: [email address]\n"),
        ("/about", "text/plain", f"\0Contact: {EMAIL}\n", "\0Contact: [email address]\n"),
    ],
)
def test_a_feed_or_text_loses_the_values(serve, path, kind, body, expected):
    reply = serve(body, typed(kind, ETag='"a"')).get(path, {"If-None-Match": '"a"'})
    assert expected in reply.text and EMAIL not in reply.text and reply.headers["ETag"] != '"a"'
    assert serve(body, typed(kind), feeds=False).get(path).text == body


def test_text_that_holds_no_value_or_needs_it_keeps_its_bytes(serve, caplog):
    plain = serve(b"<urlset>\xff</urlset>", typed("text/xml", ETag='"a"')).get("/sitemap.xml")
    assert (plain.body, plain.headers["ETag"]) == (b"<urlset>\xff</urlset>", '"a"')
    needed = f"Contact: mailto:{EMAIL}\n"
    assert serve(needed, typed("text/plain")).get("/.well-known/security.txt").text == needed
    assert "security.txt: a possible email stays plain" in caplog.text


@pytest.mark.parametrize("first", ["-----BEGIN PGP SIGNED MESSAGE-----", "ssh "])
@UNDER_ONE
def test_comments_in_a_feed_do_not_bear_on_the_entry_between_them(serve, first):
    last = "-----END PGP SIGNATURE-----"
    feed = FEED.replace("<item>", f"<item><title>{first}</title></item><item>")
    feed = feed.replace("</channel>", f"<item><title>{last}</title></item></channel>")
    assert EMAIL not in serve(feed, typed("application/atom+xml")).get("/feed").text


def test_json_is_cleared_only_on_the_paths_that_are_named(serve):
    site = serve(DATA, typed("application/json"), json=["api/people"])
    cleared = {"id": 7, "email": "", "about": "Write to [email address] today"}
    for path in ("/api/people/7", "/API//people/7", "/api/x/../people"):
        assert json.loads(site.get(path).body) == cleared
    assert site.get("/api/account").text == DATA
    assert json.loads(serve(DATA, HTML, json="api").get("/api").body) == cleared
    assert EMAIL not in serve(f"f({DATA})", typed("text/javascript"), json="api").get("/api").text


def test_an_application_can_mark_its_json_as_public_or_as_an_editors(serve):
    def reply(switch, **options):
        return serve(DATA, typed("application/json", Falsetrail=switch), **options).get("/").text

    assert EMAIL not in reply("on", json="api")
    assert reply("on") == reply("off", json="*") == DATA


# Documents


def to_original(site, address, mount=""):
    """What the touch does."""
    source = site.get(f"/_falsetrail/document.html?to={quote(address)}", mount=mount).text
    script = re.search(r'src="([^"]*documents.js[^"]*)', source)[1].removeprefix(mount)
    via = re.search(r'"via": "([^"]*)', site.get(script, mount=mount).text)[1]
    moved = site.get(f"/_falsetrail/{via}{quote(mount + address, safe='')}", mount=mount)
    assert moved.status == 302
    return moved.headers["Location"].removeprefix(mount)


@pytest.mark.parametrize("mount", ["", "/law"])
def test_a_pdf_has_its_public_copy_at_its_address_and_its_original_behind_a_token(
    serve, mount, clock
):
    site = serve(CV, {**PDF, "Cache-Control": "public, max-age=600"})
    public = site.get("/files/my%20cv.pdf?v=2", mount=mount)
    copy = load_document("cv.pdf", public.body)
    assert not any(found(read(reader, copy)) for reader in PDF_EXTRACTORS)
    way = f"http://site.example{mount}/_falsetrail/document.html?to=/files/my%2520cv.pdf"
    assert set(contents(copy).links) == {way} and public.headers["ETag"] != PDF["ETag"]
    address = to_original(site, "/files/my%20cv.pdf?v=2", mount)
    original = site.get(address, mount=mount)
    assert original.body == CV and original.headers["Cache-Control"].startswith("private")
    assert site.queries[-1] == "v=2" and "noindex" in original.headers["X-Robots-Tag"]
    for other in (address.replace("my%20", ""), address.replace("v=2", "v=3"), address[:-2]):
        assert site.get(other, mount=mount).body != CV
    clock[0] += 25 * 3600
    assert site.get(address, mount=mount).body == public.body


@pytest.mark.parametrize(
    ("body", "headers", "name"),
    [
        (word_bytes(paragraph(IN_THE_CV)), typed("application/octet-stream"), "cv.docx"),
        (f"BEGIN:VCARD\nEMAIL:{IN_THE_CV}\nEND:VCARD\n".encode(), typed("text/vcard"), "card"),
        (CV, typed("", **{"Content-Disposition": 'attachment; filename="CV.PDF"'}), "get?id=3"),
    ],
    ids=["word", "card", "download"],
)
@pytest.mark.parametrize("serve", ["asgi"], indirect=True)
def test_a_document_is_known_by_its_type_or_its_name(serve, body, headers, name):
    site = serve(body, headers)
    assert site.get(f"/{name}").body != body == site.get(to_original(site, f"/{name}")).body
    assert serve(body, headers, documents="in-place").get(f"/{name}").body == body


def test_the_applications_own_rules_hold_for_both(serve):
    def script(_, headers):
        if "authorization" in headers:
            return 200, PDF, [CV]
        return 403, HTML, [PAGE]

    site = serve(script)
    address, allowed = to_original(site, "/cv.pdf"), {"Authorization": "Basic x"}
    assert site.get("/cv.pdf", allowed).status == 200 and site.get(address, allowed).body == CV
    for each in ("/cv.pdf", address):
        assert site.get(each).status == 403 and is_protected(site.get(each))


@UNDER_ONE
def test_a_token_follows_the_applications_redirect_and_leads_to_no_other_host(serve):
    site = serve(b"", {**HTML, "Location": "files/cv.pdf"}, 302)
    there = site.get(to_original(site, "/cv")).headers["Location"]
    assert there.startswith("/files/cv.pdf?") and serve(CV, PDF).get(there).body == CV
    for target in ("//other.example/a", "https://other.example/", ""):
        assert site.get(f"/_falsetrail/document.html?to={quote(target)}").status == 404
    assert "\\" not in to_original(site, "/\\other.example")
    assert site.get("/_falsetrail/original?guess&to=/cv.pdf").status == 404


@UNDER_ONE
def test_only_a_page_that_names_a_document_gets_the_script(serve):
    linking = page('<a href="cv.pdf">CV</a>')
    source = serve(linking).get().text
    assert '<a href="cv.pdf">' in source and source.count("<script") == 2
    assert "documents.js" not in serve().get().text
    assert serve(linking, documents="in-place").get().text == linking


def ranged(data, headers):
    def script(_, asked):
        if asked.get("if-none-match") == headers["ETag"]:
            return 304, {"ETag": headers["ETag"]}, []
        if "range" in asked:
            part = {"Content-Range": f"bytes 0-99/{len(data)}", "Content-Length": "100"}
            return 206, headers | part, [data[:100]]
        return 200, headers | {"Content-Length": str(len(data))}, [data]

    return script


def test_a_range_or_a_condition_gets_no_part_of_the_original(serve):
    site = serve(ranged(CV, PDF))
    public = site.get("/cv.pdf").body
    for headers in ({"Range": "bytes=0-99"}, {"If-None-Match": PDF["ETag"]}):
        assert site.get("/cv.pdf", headers)[::2] == (200, public)
    assert site.get("/cv.pdf", method="HEAD").headers["Content-Length"] == str(len(public))
    assert site.get(to_original(site, "/cv.pdf"), {"Range": "bytes=0-99"})[::2] == (206, CV[:100])


def test_a_document_without_a_value_keeps_its_bytes_and_ranges_and_is_fetched_whole_once(serve):
    talk = pdf_bytes("")
    site = serve(ranged(talk, PDF))
    for _ in range(3):
        assert site.get("/talk.pdf", {"Range": "bytes=0-99"})[::2] == (206, talk[:100])
    assert ["range" in headers for _, headers in site.asked] == [True, False, True, True, True]
    assert (site.get("/talk.pdf").body, site.get("/talk.pdf").headers["ETag"]) == (talk, '"v1"')


def test_each_version_is_worked_on_once_and_off_the_event_loop(serve, monkeypatch):
    bodies, threads, real = [CV, CV, CV + b"\n"], [], editor.public_copy
    site = serve(lambda *_: (200, typed("application/pdf"), [bodies.pop(0)]))

    def counted(*given):
        threads.append(threading.current_thread())
        return real(*given)

    monkeypatch.setattr(editor, "public_copy", counted)
    for number in range(3):
        site.get(f"/cv.pdf?{number}")
    assert len(threads) == 2
    assert (threads[0] is threading.main_thread()) == (site.kind == "wsgi")


@pytest.mark.parametrize("body", [CV[:-30], CV + b" " * 21_000_000], ids=["damaged", "large"])
def test_a_document_that_cannot_be_read_follows_on_error(serve, body, caplog):
    passed, masked, refused = (
        serve(body, typed("application/pdf"), on_error=each).get("/cv.pdf")
        for each in ("pass", "mask", "refuse")
    )
    assert passed.body == body and refused.status == 503
    assert "/_falsetrail/document.html" in read("pypdf", load_document("cv.pdf", masked.body))
    assert len(re.findall("truncated|larger than 20 MB", caplog.text)) == 3


def test_too_many_documents_at_once_wait_and_are_never_passed(serve, monkeypatch):
    site = serve(CV, PDF)
    monkeypatch.setattr(exchange, "_MOST_HELD_BYTES", len(CV) - 1)
    assert site.get("/cv.pdf").status == 503
    monkeypatch.setattr(exchange, "_MOST_HELD_BYTES", len(CV))
    assert [site.get("/cv.pdf").status for _ in range(2)] == [200, 200]


# The log

PASSING = {
    "it is JSON, and the setting json": ("/api", DATA, typed("application/json")),
    "its type is text/yaml": (
        "/a",
        gzip.compress(EMAIL.encode()),
        typed("text/yaml", **{"Content-Encoding": "gzip"}),
    ),
    "neither gzip nor deflate": ("/b", b"?", typed("text/yaml", **{"Content-Encoding": "br"})),
    "passes unread": ("/c.odt", b"PK", typed("application/vnd.oasis.opendocument.text")),
    "no Content-Type": ("/d", PAGE, {}),
    "it is a download": ("/e", PAGE, {**HTML, "Content-Disposition": "attachment"}),
    "under an admin path": ("/admin/", PAGE, HTML),
    "does not name its path": ("/f", DATA, HTML),
    "a possible email stays plain": ("/g", page(f"<pre>git config user.email {EMAIL}</pre>"), HTML),
}


@pytest.mark.parametrize("cause", PASSING)
def test_what_passes_with_a_contact_is_logged_once_for_its_path(serve, cause, caplog):
    path, body, headers = PASSING[cause]
    if not headers and serve().kind == "wsgi":
        pytest.skip("wsgiref.validate refuses such an application")
    site = serve(body, {**headers, "Content-Length": str(len(body))})
    for _ in range(2):
        assert site.get(path).body == (body.encode() if isinstance(body, str) else body)
    (record,) = caplog.records
    assert record.getMessage().startswith(f"{path}: ") and cause in record.getMessage()
    assert "wexcombe" not in caplog.text


def test_what_holds_no_contact_or_is_an_editors_is_not_logged(serve, caplog):
    serve('{"id": 7}', typed("application/json")).get("/api")
    serve(EMAIL, typed("image/png")).get("/me.png")
    serve().get("/admin/", {"Cookie": "session=1"})
    serve().get()
    assert caplog.records == []


# What a reply is


@pytest.mark.parametrize("kind", ["application/force-download", "text/html", "image/png"])
@pytest.mark.parametrize("body", [CV, word_bytes(paragraph(IN_THE_CV))], ids=["pdf", "word"])
def test_a_document_is_known_by_its_first_bytes_under_any_type(serve, body, kind):
    site = serve(lambda *_: (200, typed(kind), [body[:1], body[1:40], body[40:]]))
    public = site.get("/get").body
    assert public != body and public[:4] == body[:4]
    assert site.get(to_original(site, "/get")).body == body


def test_a_range_gets_no_part_of_a_document_under_an_odd_type(serve):
    odd = {**PDF, "Content-Type": "binary/octet-stream"}
    assert serve(ranged(CV, odd)).get("/get", {"Range": "bytes=0-99"}).status == 200
    archive = b"7z" * 500
    assert serve(ranged(archive, odd)).get("/get", {"Range": "bytes=0-99"})[::2] == (
        206,
        archive[:100],
    )


@pytest.mark.parametrize(
    ("start", "is_feed"),
    [
        ("<rss>", True),
        ('\ufeff<?xml version="1.0"?><!-- a > b --><a:feed xmlns:a="a">', True),
        ('<rdf:RDF xmlns="http://purl.org/rss/1.0/">', True),
        ('<d:multistatus xmlns:d="DAV:"><rss>', False),
        ("<!-- <rss> --><Invoice>", False),
    ],
)
def test_xml_is_a_feed_only_if_its_root_says_so(serve, start, is_feed):
    body = f"{start}<p>Write to {EMAIL}</p>".encode()
    site = serve(lambda *_: (200, typed("application/xml"), [body[:3], body[3:]]))
    assert (EMAIL not in site.get("/a.xml").text) == is_feed


def test_a_public_table_is_guarded(serve):
    table = f"name,email\nOdile,{EMAIL}\n".encode()
    site = serve(table, typed("text/csv", **{"Content-Disposition": 'attachment; filename="a"'}))
    assert "Odile" in site.get("/export").text and EMAIL not in site.get("/export").text
    assert site.get(to_original(site, "/export")).body == table


@UNDER_ONE
def test_a_phone_that_json_holds_as_a_number_goes(serve):
    kept = {"hotel": 4155550177, "phone_id": 4155550142, "time": 1800000000, "a": '"tel": 7'}
    phones = {
        "phone": 4155550142,
        "workTel": 442079460321,
        "mobile_numbers": [7700900123],
        "b": 2025550100,
    }
    body = json.dumps(kept | phones)
    site = serve(body, typed("application/json"), json="*", also={"phone": "202 555 0100"})
    gone = {"phone": None, "workTel": None, "mobile_numbers": [None], "b": None}
    assert json.loads(site.get("/").body) == kept | gone


@UNDER_ONE
def test_a_key_in_json_says_nothing_of_what_follows_its_object(serve):
    """Nuxt's payloads are such lists, and end with the time of the build."""
    body = json.dumps([{"id": 1}, EMAIL, {"phone": 3}, 1798782148682])
    data = json.loads(serve(body, typed("application/json"), json="*").get("/").body)
    assert data[1] != EMAIL and data[2:] == [{"phone": 3}, 1798782148682]
