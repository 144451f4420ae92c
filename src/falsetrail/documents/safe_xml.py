"""Parse the XML inside a document without expanding an entity or fetching anything."""

from lxml import etree

Element = etree._Element


def parse_xml(data: bytes) -> Element:
    """The root element. Raises ValueError for bad XML, and for any that declares a DTD."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        is_deep = "depth" in error.msg
        raise ValueError(
            "it is nested deeper than 256 elements" if is_deep else error.msg
        ) from error
    if root.getroottree().docinfo.doctype:
        raise ValueError("it declares a DTD, whose entities falsetrail does not expand")
    return root


def local_name(name: object) -> str:
    """A tag or an attribute's name without its namespace."""
    return str(name).rpartition("}")[2]
