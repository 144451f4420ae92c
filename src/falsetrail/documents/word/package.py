"""A Word file as its parts and their relationships: opened within the limits, and packed again."""

import io
import posixpath
import zipfile
import zlib
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.oxml import CT_Relationships, CT_Types
from lxml.builder import ElementMaker
from lxml.etree import tostring

from falsetrail.document import Document
from falsetrail.documents.contents import Element, parse_xml, refuse
from falsetrail.errors import FalsetrailError
from falsetrail.limits import MAX_MARKUP_BYTES, MAX_UNPACKED_BYTES, MB

SCHEMAS = "http://schemas.openxmlformats.org"
W = f"{{{SCHEMAS}/wordprocessingml/2006/main}}"
RELATED = f"{SCHEMAS}/officeDocument/2006/relationships"
CORE, _TYPES = "docProps/core.xml", "[Content_Types].xml"
#: A long report with a picture on every page has a few hundred.
MAX_PARTS = 5000
#: Opening and closing tags. A page of a CV has a few thousand.
MAX_XML_TAGS = 500_000
_PACKINGS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}
_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "is encrypted. Save a copy without a password"
_DC = "http://purl.org/dc/elements/1.1/"


class Link(NamedTuple):
    """A relationship of one part."""

    id: str
    type: str
    #: The name of a part, or an external URL.
    target: str
    is_external: bool = False

    @property
    def kind(self) -> str:
        return self.type.rpartition("/")[2]


@dataclass
class Package:
    main: str = "word/document.xml"
    #: Every part's bytes as they were read, in the file's order.
    parts: dict[str, bytes] = field(default_factory=dict)
    #: The XML parts, to read or to edit in place.
    trees: dict[str, Element] = field(default_factory=dict)
    #: Each part's content type.
    types: dict[str, str] = field(default_factory=dict)
    #: By the part that they start from; "" is the file itself.
    links: dict[str, list[Link]] = field(default_factory=dict)

    @property
    def body(self) -> Element:
        return next(self.trees[self.main].iter(f"{W}body"))

    def stories(self) -> dict[str, Element]:
        """Return the parts with paragraphs: the body, then headers, footers, notes and comments."""
        names = sorted(self.trees, key=lambda name: (name != self.main, name))
        return {n: self.trees[n] for n in names if self.trees[n].find(f".//{W}p") is not None}

    def relate(self, source: str, kind: str, target: str) -> str:
        """Add a relationship to a part or, as a "hyperlink", to a URL. Return its id."""
        taken = {link.id for link in self.links.setdefault(source, [])}
        new = next(each for n in count(1) if (each := f"rId{n}") not in taken)
        self.links[source].append(Link(new, f"{RELATED}/{kind}", target, kind == "hyperlink"))
        return new

    def describe(self, properties: dict[str, str]) -> None:
        """Give a new file its core properties, such as "title", and its way to the main part."""
        own = f"{SCHEMAS}/package/2006/metadata/core-properties"
        make = ElementMaker(namespace=own, nsmap={"cp": own, "dc": _DC})
        tags = {"keywords": "keywords", "lastModifiedBy": "lastModifiedBy"}
        stated = (make(tags.get(k, f"{{{_DC}}}{k}"), v) for k, v in properties.items() if v)
        self.trees[CORE] = make.coreProperties(*stated)
        self.types[CORE] = CONTENT_TYPE.OPC_CORE_PROPERTIES
        self.links[""] = [Link("core", RELATIONSHIP_TYPE.CORE_PROPERTIES, CORE)]
        self.relate("", "officeDocument", self.main)

    def save(self) -> bytes:
        """Return the file, with the same bytes on every system and day."""
        listing = CT_Types.new()  # type: ignore[no-untyped-call]
        listing.add_default("rels", CONTENT_TYPE.OPC_RELATIONSHIPS)
        listing.add_default("xml", CONTENT_TYPE.XML)
        for name, kind in self.types.items():
            listing.add_override(f"/{name}", kind)
        trees = {**self.trees, _TYPES: listing}
        for source, links in self.links.items():
            folder, name = posixpath.split(source)
            trees[posixpath.join(folder, "_rels", f"{name}.rels")] = root = CT_Relationships.new()
            for key, kind, target, is_external in links:
                target = target if is_external else posixpath.relpath(f"/{target}", f"/{folder}")
                root.add_rel(key, kind, target, is_external)
        texts = {n: tostring(root, encoding="UTF-8", standalone=True) for n, root in trees.items()}
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, data in ({_TYPES: b""} | self.parts | texts).items():
                (info := zipfile.ZipInfo(name)).create_system = 0
                archive.writestr(info, data, zipfile.ZIP_DEFLATED)
        return file.getvalue()


def open_package(document: Document) -> Package:
    """Raises FalsetrailError for a file that is misnamed, damaged, locked or past a limit."""
    package = Package(parts=_unzipped(document))
    for name in filter(_is_xml, package.parts):
        try:
            package.trees[name] = root = parse_xml(package.parts[name] or b"<empty/>")
        except ValueError as error:
            raise FalsetrailError(f"{document.name}: {name} cannot be read: {error}") from error
        if name.endswith(".rels"):
            folder, file = posixpath.split(name)
            source = posixpath.join(posixpath.dirname(folder), file.removesuffix(".rels"))
            package.links[source] = [_link(source, e) for e in root.findall("{*}Relationship")]
    mains = [link.target for link in package.links.get("", ()) if link.kind == "officeDocument"]
    bodies = [n for n in mains if n in package.trees and package.trees[n].findall("{*}body")]
    package.main = next((n for n in bodies if package.trees[n].findall(f"{W}body")), "")
    faults = {
        "is damaged: a main part is missing": mains and {*mains, _TYPES} - package.trees.keys(),
        "is another kind of archive": not bodies,
        "is Strict Open XML. Save it as a Word Document": not package.main,
    }
    refuse(document, "the Word file", faults)
    stated = {
        (each.get("PartName") or each.get("Extension", "")).lower(): each.get("ContentType", "")
        for each in package.trees[_TYPES].iter("{*}*")
    }
    for name in (n for n in package.parts if n != _TYPES and not n.endswith((".rels", "/"))):
        by_suffix = stated.get(name.rpartition(".")[2].lower()) or "application/octet-stream"
        package.types[name] = stated.get(f"/{name}".lower()) or by_suffix
    return package


def _unzipped(document: Document) -> dict[str, bytes]:
    data, is_old = document.data, document.data.startswith(_OLE_MAGIC)
    faults: dict[str, object] = {
        "is empty": not data,
        _ENCRYPTED: is_old and "EncryptedPackage".encode("utf-16-le") in data,
        "is encrypted or in the old .doc format. Save it as .docx": is_old,
        "is named as a Word file, but is not one": not data.startswith(b"PK"),
    }
    refuse(document, "the file", faults)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries, past = archive.infolist(), "more than the limit of"
            size = sum(info.file_size for info in entries)
            markup = sum(info.file_size for info in entries if _is_xml(info.filename))
            packings = {info.compress_type for info in entries} - _PACKINGS
            faults = {
                f"has {past} {MAX_PARTS} parts": len(entries) > MAX_PARTS,
                _ENCRYPTED: any(info.flag_bits & 1 for info in entries),
                "is packed in a way that Word does not open": packings,
                f"unpacks to {past} {MAX_UNPACKED_BYTES // MB} MB": size > MAX_UNPACKED_BYTES,
                f"has {past} {MAX_MARKUP_BYTES // MB} MB of markup": markup > MAX_MARKUP_BYTES,
            }
            refuse(document, "the Word file", faults)
            # Reading no more than the stated size stops an archive that lies about it.
            parts = {each.filename: archive.open(each).read(each.file_size + 1) for each in entries}
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        cause = f"the Word file is truncated or damaged ({error})"
        raise FalsetrailError(f"{document.name}: {cause}") from error
    tags = sum(part.count(b"<") for name, part in parts.items() if _is_xml(name))
    refuse(document, "the Word file", {f"has {past} {MAX_XML_TAGS:,} tags": tags > MAX_XML_TAGS})
    return parts


def _link(source: str, element: Element) -> Link:
    target, is_external = element.get("Target", ""), element.get("TargetMode") == "External"
    name = posixpath.normpath(posixpath.join("/", posixpath.dirname(source), target)).lstrip("/")
    key, kind = element.get("Id", ""), element.get("Type", "")
    return Link(key, kind, target if is_external else name, is_external)


def _is_xml(name: str) -> bool:
    return name.lower().endswith((".xml", ".rels"))
