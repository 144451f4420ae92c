"""Small pages and sites for the tests. Everyone in them is invented."""

import contextlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from falsetrail.bench.defenses.shield import Shield
from falsetrail.formats import load_document
from falsetrail.html import twin
from falsetrail.plan import Rules
from falsetrail.scan import CONTACT_CATEGORIES, contacts_of
from falsetrail.settings import Settings
from falsetrail.site.protector import Protector
from falsetrail.verification.comparing import pages
from falsetrail.verification.scrape import Scrape

EMAIL, PHONE, ADDRESS = "ines@quillby.test", "+1 415 555 0199", "7 Marram Road, Quillby, CA 00912"
DETAILS = {"email": [EMAIL], "phone": [PHONE], "address": [ADDRESS]}
CONTACTS = f"""<h1>Ines Varro</h1>
<p>Email: <a href="mailto:{EMAIL}?subject=Hi%20there">{EMAIL}</a></p>
<p>Phone: {PHONE}</p>
<p>{ADDRESS}</p>"""


def html(body=CONTACTS, head=""):
    return (
        f'<!doctype html>\n<html lang="en">\n<head><meta charset="utf-8"><title>Home</title>{head}'
        f"</head>\n<body>\n{body}\n</body>\n</html>\n"
    )


def page(source=None, name="index.html", **assets):
    source = html() if source is None else source
    document = load_document(name, source if isinstance(source, bytes) else source.encode())
    return document.with_data(document.data, {n: text.encode() for n, text in assets.items()})


def shield(document, details=DETAILS, seed=0, **options):
    """Protect as the benchmark's defence does, or with the owner's traps, site_url or words."""
    own = {name: options.pop(name) for name in ("traps", "site_url", "words") if name in options}
    defense = Shield(**{"fields": CONTACT_CATEGORIES, **options})
    if not own:
        return defense.apply(document, details, seed)
    given = contacts_of(details) if defense.hide else details
    settings = Settings(given, own.pop("traps", {}), seed=seed, **own)
    settings = settings.overridden(hide=defense.hide or None)
    protector = Protector(settings, defense.fields, defense.level, defense.prompt)
    return protector.protect(document, details)


def compare(original, protected, details, decoys, browser=None):
    return pages.compare(original, protected, details, decoys, browser)


def twin_test(original, protected, details, rules=None):
    return twin.twin_test(original, protected, details, rules or Rules())


def write_site(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def read_site(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@contextlib.contextmanager
def static_host(folder):
    """A plain file server on loopback. Yields its URL, and the paths that it was asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(getattr(self, "path", "?"))

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder)))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}", asked
    finally:
        server.shutdown()
        server.server_close()


def read(document, browser, names=None):
    """What these readers, or all, receive. None may fail."""
    scrape = Scrape(document, browser)
    assert scrape.run(scrape.readers if names is None else names).faults == {}
    return scrape.views
