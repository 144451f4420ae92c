"""What only a logged-in user gets is whole, and made-up credentials lift nothing."""

import io
import json

import pytest
from cv_files import pdf_bytes
from PIL import Image
from serve.live import CONTACT, EMAIL, PHONE, SECRET, page
from serve.scripted import HTML, PAGE, UNDER_ONE, Site, is_protected
from serve.test_other_replies import CV, DATA, FEED, to_original, typed

import falsetrail

OWN = "jonas.verrell@customers.example"
TABLE = f"name,email\nOdile,{EMAIL}\n".encode()
LOSSY = {
    "pdf": (CV, typed("application/pdf")),
    "card": (f"BEGIN:VCARD\nEMAIL:{EMAIL}\nEND:VCARD\n".encode(), typed("text/vcard")),
    "csv": (TABLE, typed("text/csv", **{"Content-Disposition": "attachment"})),
    "text": (f"Receipt for {EMAIL}".encode(), typed("text/plain")),
    "feed": (FEED.encode(), typed("application/rss+xml")),
    "json": (DATA.encode(), typed("application/json")),
    "masked page": (page(f"<svg><text>{EMAIL}</text></svg>{CONTACT}").encode(), HTML),
    "damaged": (CV[:-30], typed("application/pdf")),
    "large": (CV + b" " * 21_000_000, typed("application/pdf")),
}
LOGIN = {"Cookie": "session=true"}


def behind_a_login(body, headers, refusal=(302, {**HTML, "Location": "/login"}, [PAGE])):
    def script(_, asked):
        is_known = "true" in asked.get("cookie", "") + asked.get("x-api-key", "")
        return (200, headers, [body[:99], body[99:]]) if is_known else refusal

    return script


@pytest.mark.parametrize("kind", LOSSY)
def test_a_users_own_reply_is_whole_and_stays_out_of_shared_caches(serve, kind, caplog):
    body, headers = LOSSY[kind]
    cached = {"Cache-Control": "public, max-age=60", "CDN-Cache-Control": "max-age=60"}
    site = serve(behind_a_login(body, headers | cached | {"ETag": '"1"'}), json="*")
    for credentials in (LOGIN, {"X-Api-Key": "true"}):
        reply = site.get("/mine", credentials)
        assert (reply.status, reply.body == body, reply.headers["ETag"]) == (200, True, '"1"')
        assert reply.headers["Cache-Control"].startswith("private")
        assert "CDN-Cache-Control" not in reply.headers
    assert site.get("/mine", LOGIN, "HEAD")[::2] == (200, b"")
    assert all(record.levelname != "ERROR" for record in caplog.records)


@pytest.mark.parametrize("kind", LOSSY)
def test_made_up_credentials_get_what_a_stranger_gets(serve, kind):
    site = serve(*LOSSY[kind], json="*")
    public = site.get("/list").body
    assert public != LOSSY[kind][0] and EMAIL.encode() not in public
    assert site.get("/list", {"Cookie": "a=1", "Authorization": "Bearer x"}).body == public
    assert site.asked[-1] == ("GET", {"host": "site.example"})


@pytest.mark.parametrize("kind", ["pdf", "csv", "text", "json"])
def test_the_answer_to_a_post_is_whole_and_is_asked_for_once(serve, kind):
    body, headers = LOSSY[kind]
    site = serve(body, headers, json="api")
    assert site.get("/order", method="POST").body == body
    assert site.get("/api", LOGIN, "PATCH").body == body and len(site.asked) == 2
    assert (site.get("/api", method="POST").body == body) == (kind != "json")
    assert (
        serve(body, {**headers, "Falsetrail": "on"}, json="api").get("/", LOGIN, "POST").body
        != body
    )


def test_a_reply_with_only_a_doubtful_value_is_the_same_for_all_and_keeps_its_caching(serve):
    """No cache can give a stranger more than we would, since nobody's copy is edited."""
    body, cached = b"Ask on 7946 0999", typed("text/plain", **{"Cache-Control": "max-age=60"})
    site = serve(body, cached)
    for reply in (site.get("/notes", LOGIN), site.get("/notes")):
        assert (reply.body, reply.headers["Cache-Control"]) == (body, "max-age=60")
    assert "7946" not in serve(page(f"<p>{body.decode()}")).get().text


def test_a_post_to_a_public_file_does_not_lift_its_protection(serve):
    dated = typed("application/pdf", **{"Last-Modified": "Thu, 01 Jan 2026 00:00:00 GMT"})
    assert serve(CV, dated).get("/cv.pdf", method="POST").body != CV
    export = serve(lambda method, _: (200, dated, [CV]) if method == "POST" else (405, HTML, []))
    assert export.get("/export", method="POST").body == CV


def test_a_page_is_protected_for_everyone_with_no_second_request(serve):
    site = serve(behind_a_login(PAGE, HTML))
    assert is_protected(site.get("/", LOGIN)) and len(site.asked) == 1


@pytest.mark.parametrize("own", [OWN, "user0@customers.example"])
def test_a_list_with_more_than_strangers_get_is_whole_unless_the_cookie_added_it(serve, own):
    def script(_, asked):
        cookie = asked.get("cookie", "")
        more = own if "true" in cookie else cookie.partition("=")[2]
        return 200, typed("application/json"), [json.dumps([EMAIL, more]).encode()]

    site = serve(script, json="*")
    assert json.loads(site.get("/", LOGIN).body) == [EMAIL, own]
    assert EMAIL not in site.get("/", {"Cookie": f"name={own}"}).text


def test_an_application_that_fails_without_a_login_or_is_busy(serve):
    def script(_, asked):
        return 200, typed("text/plain"), [f"{asked['cookie']} {EMAIL}".encode()]

    assert EMAIL in serve(script).get("/", LOGIN).text
    with pytest.raises(KeyError):
        serve(script).get("/")
    busy = behind_a_login(*LOSSY["text"], refusal=(429, HTML, [b"Slow down"]))
    assert serve(busy).get("/", LOGIN).status == 503


def test_a_login_that_the_server_checked_needs_no_second_request():
    def app(environ, start_response):
        start_response("200 OK", [("Content-Type", "text/plain")])
        return [EMAIL.encode()]

    site, protected = Site("wsgi", None), falsetrail.wsgi(app, secret=SECRET)
    site.protected = lambda environ, start: protected(environ | {"REMOTE_USER": "jo"}, start)
    assert site.get().text == EMAIL


@pytest.mark.parametrize("header", ["X-Accel-Redirect", "X-Sendfile"])
def test_a_file_that_the_server_in_front_sends(serve, header, caplog):
    sent = {**HTML, header: "/protected/cv.pdf"}
    site = serve(b"", sent)
    masked = site.get("/get/7")
    assert masked.body.startswith(b"%PDF") and masked.headers["Content-Type"] == "application/pdf"
    assert header not in masked.headers and "X-Accel-Redirect" in caplog.text
    assert site.get(to_original(site, "/get/7")).headers[header] == sent[header]
    assert serve(behind_a_login(b"", sent)).get("/", LOGIN).headers[header] == sent[header]
    assert header in serve(b"", {**HTML, header: "/protected/me.jpg"}).get().headers
    page_sent = serve(b"", {**HTML, header: "/protected/staff.html"})
    assert page_sent.get("/staff").headers["Location"].endswith("document.html?to=/staff")
    assert header in page_sent.get(to_original(page_sent, "/staff")).headers


# WordPress


def test_wordpress_other_addresses_of_the_api_are_the_named_path(serve):
    site = serve(DATA, typed("application/json"), json="wp-json")
    for path in ("/?rest_route=/wp/v2/pages", "/?rest.route=/wp", "/index.php/wp-json/wp"):
        assert EMAIL not in site.get(path).text
    assert EMAIL not in site.get("/wp-json/wp?_method=get", {"Cookie": "a=1"}, "POST").text


def test_admin_ajax_is_public_unless_wordpress_knows_the_visitor(serve):
    def script(_, asked):
        is_check = site.queries[-1] == "action=rest-nonce"
        is_refused = is_check and "true" not in asked["cookie"]
        return 400 if is_refused else 200, HTML, [b"0" if is_check else PAGE]

    site, path = serve(script), "/wp-admin/admin-ajax.php?action=staff"
    assert is_protected(site.get(path)) and is_protected(site.get(path, {"Cookie": "a=1"}, "POST"))
    assert site.get(path, LOGIN, "POST").body == PAGE
    assert [method for method, _ in site.asked].count("POST") == 2


@UNDER_ONE
def test_the_picture_of_a_pdfs_first_page_is_drawn_from_the_public_copy(serve):
    Image.new("RGB", (90, 60), "red").save(picture := io.BytesIO(), "JPEG")

    def asked_with(pdf):
        answers = [(typed("image/jpeg"), picture.getvalue()), (typed("application/pdf"), pdf)]
        site = serve(lambda *_: (200, answers[0][0], [answers.pop(0)[1]]))
        return site.get("/wp-content/uploads/2026/cv-pdf-90x60.jpg").body

    redrawn = Image.open(io.BytesIO(asked_with(CV)))
    assert (redrawn.size, redrawn.format, redrawn.getpixel((89, 59))) == (
        (90, 60),
        "JPEG",
        (255,) * 3,
    )
    assert asked_with(pdf_bytes("")) == picture.getvalue()


# Forms


@UNDER_ONE
def test_a_mask_keeps_all_that_a_form_submits(serve):
    form = (
        f'<input type="hidden" name="a" value="Odile <{EMAIL}>"><input name=b value={EMAIL}>'
        f"<select name=c><option>{EMAIL}</option><option value='{PHONE}'>Odile</select>"
        f'<textarea name=d><p>{EMAIL}</p></textarea><button name=e value="{EMAIL}">Go</button>'
    )
    blocked = {**HTML, "Content-Security-Policy": "default-src 'none'"}
    for headers in (blocked, HTML):
        source = serve(page(f"{CONTACT}<form>{form}</form>"), headers).get().text
        assert form in source and EMAIL not in source.replace(form, "")
