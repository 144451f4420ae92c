import base64
import bz2
import gzip
import hashlib
import io
import tarfile
import zipfile

import pikepdf
import pytest
from cv_files import pdf_bytes
from pages import EMAIL, html
from PIL import Image
from sites import findings, left_in, protect

from falsetrail.site import containers

TEXT = f"Write to {EMAIL} soon. " * 9
PAGE = {"index.html": html(f"<p>{EMAIL}</p>")}


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tarred(name, data):
    file, info = io.BytesIO(), tarfile.TarInfo(name)
    info.size = len(data)
    with tarfile.open(fileobj=file, mode="w:xz") as archive:
        archive.addfile(info, io.BytesIO(data))
    return file.getvalue()


def picture(kind):
    Image.new("RGB", (4, 4)).save(file := io.BytesIO(), kind)
    return file.getvalue()


def pdf_with(name, data):
    def attach(pdf):
        pdf.attachments[name] = pikepdf.AttachedFileSpec(pdf, data)

    return pdf_bytes("", "BT /F 9 Tf 9 9 Td (Notes) Tj ET", edit=attach)


SPLIT = "<text:p>ines@<text:span>quillby</text:span>.test</text:p>"
PDF = pdf_bytes(f"BT /F 9 Tf 9 99 Td ({EMAIL}) Tj ET")
HIDING_PLACES = {
    "cv.odt": (zipped({"content.xml": SPLIT}), "an office file"),
    "book.epub": (zipped({"a.xhtml": TEXT.replace("@", "&#64;")}), "an office file"),
    "old.doc": (b"\xd0\xcf\x11\xe0\0\0" + TEXT.encode("utf-16-le"), "an office file"),
    "all.zip": (zipped({"in.zip": zipped({"cv.pdf": PDF})}), "an archive"),
    "names.zip": (zipped({f"{EMAIL}/a": ""}), "an archive"),
    "all.tar.xz": (tarred("a.txt", TEXT.encode()), "an archive"),
    "log.gz": (gzip.compress(TEXT.encode()), "an archive"),
    "fast.bz2": (bz2.compress(TEXT.encode() * 9, compresslevel=1), "an archive"),
    "notes.pdf": (pdf_with("cv.odt", zipped({"content.xml": TEXT})), "an attached file"),
    "a.css": (
        f"a{{b:url(data:image/svg+xml;base64,{base64.b64encode(TEXT.encode()).decode()})}}",
        "a data: URL",
    ),
    "frame.html": (f'<iframe srcdoc="{EMAIL.replace("@", "&amp;#64;")}"></iframe>', "the srcdoc"),
    f"keys/{EMAIL}.txt": ("a key", "a file's name"),
}


def test_a_value_is_named_wherever_it_cannot_be_reached(tmp_path):
    result, output = protect(tmp_path, PAGE | {n: data for n, (data, _) in HIDING_PLACES.items()})
    places = dict(left_in(result))
    assert {
        name: places.get(name, "")[: len(start)] for name, (_, start) in HIDING_PLACES.items()
    } == {name: start for name, (_, start) in HIDING_PLACES.items()}
    assert not result.passed
    assert result.account.counts == {"changed": 1, "clean": 0, "left": len(places), "unread": 0}
    assert output["cv.odt"] == HIDING_PLACES["cv.odt"][0]


def test_a_contact_that_only_an_archive_holds_is_possible(tmp_path):
    result, _ = protect(tmp_path, {"index.html": "<p>Hi", "cv.odt": zipped({"content.xml": SPLIT})})
    assert [(each.file, each.value) for each in result.account.possible] == [("cv.odt", EMAIL)]


def test_what_is_not_read_is_summed_up_by_kind(tmp_path):
    files = {
        **{f"{number}.png": picture("PNG") for number in range(3)},
        "a.woff2": b"wOF2\0\0",
        "cut.zip": zipped({"a": TEXT})[:-30],
        "fine.zip": zipped({"a": "nothing"}),
        "old/a.html": "Hello",
        "falsetrail.toml": 'exclude = ["old"]',
    }
    result, _ = protect(tmp_path, PAGE | files)
    note, damaged = findings(result, "unread")
    assert "exclude (1); fonts (1); pictures, of which only the metadata was read (3)" in note.text
    assert (damaged.file, damaged.weight) == ("cut.zip", "unknown")
    assert result.account.counts == {"changed": 1, "clean": 1, "left": 0, "unread": 6}


@pytest.mark.parametrize(
    "limit", ["MAX_FILE_BYTES", "MAX_UNPACKED_BYTES", "MAX_MEMBERS", "MAX_NESTING"]
)
def test_past_a_limit_an_archive_is_not_read(monkeypatch, limit):
    archive = zipped({f"{number}.gz": gzip.compress(b"a" * 9000) for number in range(3)})
    assert not any(part.unread for part in containers.parts_of("a.zip", archive))
    monkeypatch.setattr(containers, limit, 1000 if "BYTES" in limit else 1)
    assert containers.TOO_LARGE in {part.unread for part in containers.parts_of("a.zip", archive)}


@pytest.mark.parametrize("kind", ["md5", "sha256"])
def test_a_gravatar_of_a_protected_address_is_mentioned(tmp_path, kind):
    hashes = (hashlib.new(kind, each.encode()).hexdigest() for each in (EMAIL, "bo@quillby.test"))
    pictures = "".join(f'\n<img src="https://gravatar.com/avatar/{each}?s=80">' for each in hashes)
    result, _ = protect(tmp_path, PAGE | {"post.html": pictures})
    assert [(f.file, f.line, f.value) for f in findings(result, "gravatar")] == [
        ("post.html", 2, EMAIL)
    ]
