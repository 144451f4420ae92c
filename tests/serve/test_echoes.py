"""Nothing that a visitor sends lifts the protection."""

import html
import logging
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from serve.live import CONTACT, EMAIL, PHONE, page
from serve.scripted import HTML, UNDER_ONE, is_protected

from falsetrail.serve.messages import warn_once
from falsetrail.site.protector import Protector

STREET, OTHER = "14 Larkspur Road, Wexcombe WX1 2AB", "bram.oakes@wexcombe.example"
TRUE = (EMAIL, OTHER, "555 0142", "7946 0321", "Larkspur")
STAFF = f"""<ul><li><h2>Odile</h2>{CONTACT}<address>{STREET}</address></li>
<li><h2>Bram</h2><p>Ask {OTHER} about rooms.</p><p>Tel. 020 7946 0321</p></li></ul>
<script>document.title += "!"</script>"""
SIGNED = "-----BEGIN PGP SIGNED MESSAGE-----"
PIECES = [
    *("\0", "\U0010fffd", "\U0010fe41", "\ufeff", "\u202e", "\r", "\n", "%PDF-", "{", "[", "ssh "),
    *(SIGNED, "-----END PGP SIGNATURE-----", "'sha256-", "a@example.com b@example.org"),
    *("<", ">", '"', "'", "<!--", "-->", "<![CDATA[", "<?", "</", "<a title='", '<a href="', "<b "),
    *(f"<{name}>" for name in "svg math select textarea title script style xmp plaintext".split()),
    *(f"<{name}>" for name in "pre code template noscript iframe table button ft-note".split()),
    *(
        "</html>",
        "</body>",
        "<html amp>",
        '<input value="',
        "<div>" * 600,
        "<base href=//a.example>",
    ),
    *('<div data-falsetrail="public">', "<p data-falsetrail=x>", '<script data-falsetrail="99">'),
    *('<script data-falsetrail="3"></script><ft-v class="ft0" src="a.js">', "<p data-ft-note>"),
    *(
        '<meta http-equiv="Content-Security-Policy" content="default-src none">',
        "<meta charset=utf-16>",
    ),
]
ECHOES = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=5).map("".join)


def search_page(echo):
    return (
        f'<!doctype html><html lang="en"><head><title>Search: {echo}</title></head><body>'
        f'<form><input name="q" value="{echo}"></form><main><p>Results for {echo}</p>{STAFF}'
        f"<p>Nothing else matches {echo}</p></main></body></html>"
    )


@pytest.mark.parametrize("on_error", ["pass", "mask", "refuse"])
@UNDER_ONE
def test_a_page_that_echoes_any_text(serve, on_error, caplog):
    body = [""]
    site = serve(lambda *_: (200, HTML, [body[0].encode()]), on_error=on_error)

    @settings(max_examples=120, suppress_health_check=list(HealthCheck), deadline=None)
    @given(ECHOES, st.booleans(), st.booleans())
    @example("\0", True, False)
    @example("ssh <xmp>", False, False)
    @example(f"-----END PGP SIGNATURE----- {SIGNED}", True, False)
    def check(echo, is_escaped, is_once):
        shown = html.escape(echo) if is_escaped else echo
        body[0] = page(f"<p>{shown}</p>{STAFF}") if is_once else search_page(shown)
        warn_once.cache_clear()
        site.protected.memo.clear()
        caplog.clear()
        reply = site.get(f"/search?q={quote(echo)}")
        plain = [value for value in TRUE if value.encode() in reply.body]
        if is_escaped:
            assert reply.status == 200 and is_protected(reply) and not plain
            assert all(each.levelno < logging.ERROR for each in caplog.records)
        elif on_error == "pass":
            assert not plain or "/search" in caplog.text
        else:
            assert not plain and reply.status in ((200,) if on_error == "mask" else (200, 503))
        assert not any(value in caplog.text for value in TRUE)

    check()


POLICY = '<meta http-equiv="Content-Security-Policy" content="default-src \'none\'">'
UNPROTECTABLE = {
    "Content-Security-Policy": page(head=POLICY),
    "inline SVG": page(f"<svg>{CONTACT}"),
    "AMP page": page().replace("<html", "<html amp"),
    "KeyError": page(),
}


@pytest.mark.parametrize("cause", UNPROTECTABLE)
def test_what_cannot_be_protected_is_masked_or_refused(serve, cause, caplog, monkeypatch):
    masking, refusing = (serve(UNPROTECTABLE[cause], on_error=each) for each in ("mask", "refuse"))
    if cause == "KeyError":
        monkeypatch.setattr(Protector, "protect", lambda *_, **__: {}[EMAIL])
    masked = masking.get()
    assert (masked.status, masked.headers["Cache-Control"]) == (200, "no-store")
    assert "[email address]" in masked.text and "Phone: [phone number]" in masked.text
    assert EMAIL not in masked.text and PHONE not in masked.text
    assert refusing.get().status == 503
    assert [cause in each.getMessage() for each in caplog.records] == [True, True]


@UNDER_ONE
def test_a_mask_takes_only_what_could_not_be_drawn(serve):
    reply = serve(page(f"{CONTACT}<svg><text>{EMAIL}</text></svg>"), on_error="mask").get()
    assert is_protected(reply) and "<text>[email address]</text>" in reply.text


@pytest.mark.parametrize("on_error", ["mask", "refuse"])
@UNDER_ONE
def test_a_form_a_command_and_a_public_element_are_no_fault(serve, on_error):
    kept = (
        f'<input value="{EMAIL}"><textarea>{EMAIL}</textarea><pre>ssh {EMAIL}</pre>'
        '<div data-falsetrail="public">desk@wexcombe.example</div>'
    )
    reply = serve(page(f"{CONTACT}{kept}<code>left open"), on_error=on_error).get()
    assert reply.status == 200 and kept in reply.text and "<ft-v" in reply.text


def test_a_mask_takes_the_hidden_passages_too(serve):
    policy = """<meta http-equiv="Content-Security-Policy" content="style-src 'none'">"""
    reply = serve(page(f'{policy}<p data-falsetrail="hide">I advise Marram Ltd.<p>Bees.')).get()
    assert "Marram" not in reply.text and "Bees." in reply.text
