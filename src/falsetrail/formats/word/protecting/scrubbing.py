"""Clear the values from everything in a Word file that is not on the page."""

import re

from falsetrail.details import Details
from falsetrail.editing.values import holds_value, without_values
from falsetrail.formats.word.contents import is_data_part, stories, wordy_attributes
from falsetrail.formats.word.package import Package, W, detach, target_of
from falsetrail.formats.word.text import fields, unlink, unwrap
from falsetrail.markup.safe_xml import Element

_RELATED = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
# Word keeps the result of these until asked. It fills the others in again from the properties.
_LASTING_FIELD = re.compile(r"\s*(HYPERLINK|TOC)\b", re.IGNORECASE)


def remove_links(package: Package, hide: Details) -> bool:
    """Turn each link and field that holds a value into its text. Returns whether a link went."""
    removed = False
    for source, link in package.relationships():
        if link.get("TargetMode") != "External" or not holds_value(link.get("Target", ""), hide):
            continue
        if link.get("Type", "").endswith("/hyperlink"):
            removed = True
            detach(link)
            if source in package.trees:
                _unlink_uses(package.trees[source], link.get("Id"))
        else:
            link.set("Target", "removed")
    for root in stories(package):
        removed |= _unlink_fields(root, hide)
        for shape in root.findall(".//*[@href]"):
            if holds_value(shape.get("href", ""), hide):
                removed = True
                del shape.attrib["href"]
    return removed


def clear_properties(package: Package, hide: Details) -> None:
    for name, root in package.trees.items():
        for element in root.iter("{*}*") if is_data_part(name) else ():
            if holds_value(element.text or "", hide):
                element.text = without_values(element.text or "", hide) or None
        for element, key, _ in wordy_attributes(root):
            element.set(key, without_values(element.get(key, ""), hide))
        for deletion in root.iter(f"{W}del"):
            texts = list(deletion.iter(f"{W}delText"))
            if holds_value("".join(text.text or "" for text in texts), hide):
                for text in texts:
                    text.text = None
    for source, link in package.relationships():
        # The preview shows the first page, often as a drawing that still has its text.
        if link.get("Type", "").endswith("/thumbnail"):
            package.remove(target_of(source, link))
            detach(link)


def _unlink_uses(root: Element, identifier: str | None) -> None:
    for user in [each for each in root.iter("{*}*") if each.get(_RELATED) == identifier]:
        if user.tag == f"{W}hyperlink":
            unwrap(user)
        else:
            detach(user)


def _unlink_fields(root: Element, hide: Details) -> bool:
    removed = False
    for field in list(fields(root)):
        result = "".join(text.text or "" for text in field.result)
        is_lasting = bool(_LASTING_FIELD.match(field.instruction))
        if holds_value(field.instruction, hide) or (not is_lasting and holds_value(result, hide)):
            unlink(field)
            removed |= is_lasting
    return removed
