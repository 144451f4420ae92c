"""Whatever a script does to the DOM, before the touch or after it, no value is in a wrong place.

The same seeded operations run on the original and on the copy. They choose among the site's own
elements, and patch as libraries do, node by node.
"""

import os
import random

import pytest
from pages import html, write_site
from visitors import browsers
from visitors.hosts import files, hosting

import falsetrail

SEEDS = range(int(os.environ.get("TEST_SEEDS", "25")))
_ROWS = [
    "<li><b>Person {0}</b> p{0}@quillby.test</li>",
    '<li><b>Person {0}</b> <a href="mailto:p{0}@quillby.test">p{0}@quillby.test</a> (desk)</li>',
    '<li title="Call +1 415 555 010{0}"><b>Person {0}</b> Phone: +1 415 555 010{0}</li>',
]
_SCRIPT = """
const rows = () => [...list.children], kept = [];
const patch = (node, model) => {
  if (node.nodeName != model.nodeName) return node.replaceWith(model.cloneNode(true));
  if (node.nodeType == 3) return void (node.data == model.data || (node.data = model.data));
  for (const name of node.getAttributeNames())
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  for (const name of model.getAttributeNames()) node.setAttribute(name, model.getAttribute(name));
  const [have, want] = [node, model].map((each) => [...each.childNodes]);
  want.forEach((each, at) => have[at] ? patch(have[at], each) : node.append(each.cloneNode(true)));
  have.slice(want.length).forEach((each) => each.remove());
};
const operations = {
  clone: (one, other) => other.after(one.cloneNode(true)),
  move: (one, other) => one == other || other.before(one),
  text: (one, other) => other.textContent = one.textContent,
  html: (one, other) => other.innerHTML = one.innerHTML,
  all: () => list.innerHTML += "",
  attribute: (one, other) => other.title = one.title
    || one.querySelector("a[href]:not([rel])")?.href || one.textContent,
  patch: (one, other) => one == other || patch(other, one),
  normalize: (one) => one.normalize(),
  keep: (one) => kept.push([one.textContent, one.innerHTML, one.cloneNode(true)]),
  keptText: (_, other) => kept.length && (other.textContent = kept[0][0]),
  keptHtml: (_, other) => kept.length && (other.innerHTML = kept.at(-1)[1]),
  keptClone: (_, other) => kept.length && other.after(kept[0][2].cloneNode(true)),
  keptPatch: (_, other) => kept.length && patch(other, kept.at(-1)[2]),
};
self.run = async (steps) => {
  for (const [name, one, other, pauses] of steps) {
    operations[name](rows()[one % rows().length], rows()[other % rows().length]);
    if (pauses) await null;
  }
};
self.shown = () => rows().map((row) =>
  [row.textContent, row.title, [...row.querySelectorAll("a[href]")].map((link) => link.href)]);
"""
_NAMES = (
    "clone move text html all attribute patch patch normalize keep keep keptText keptHtml "
    "keptClone keptPatch"
).split()


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("operations")
    rows = "".join(_ROWS[number % 3].format(number) for number in range(6))
    page = html(f"<ul id=list>{rows}</ul><script>{_SCRIPT}</script>")
    write_site(folder / "original", {"index.html": page})
    falsetrail.protect(folder / "original", folder / "copy", verify=False)
    assert "v3-scripted.js" in (folder / "copy/index.html").read_text()
    with hosting(files(folder)) as url, browsers.chromium(url.rpartition(":")[2], None) as chrome:
        yield lambda name: (chrome.open(f"{url}/{name}/"), chrome.page)[1]


def _steps(choices):
    return [
        (
            choices.choice(_NAMES),
            choices.randrange(99),
            choices.randrange(99),
            choices.random() < 0.7,
        )
        for _ in range(choices.randrange(1, 12))
    ]


def _drawn(tab):
    """The text of each row as it is laid out, generated content included."""
    devtools = tab.context.new_cdp_session(tab)
    nodes = {n["nodeId"]: n for n in devtools.send("Accessibility.getFullAXTree")["nodes"]}
    devtools.detach()

    def text(node):
        if node["role"]["value"] == "StaticText":
            return node["name"]["value"]
        return "".join(text(nodes[each]) for each in node.get("childIds", ()) if each in nodes)

    (rows,) = (node for node in nodes.values() if node["role"]["value"] == "list")
    return ["".join(text(nodes[each]).split()) for each in rows["childIds"]]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_copy_shows_what_the_original_shows(visit, seed):
    choices = random.Random(seed)
    before, after = _steps(choices), _steps(choices)

    def outcome(tab):
        tab.evaluate("run", before)
        drawn, is_plain = _drawn(tab), "@quillby" in tab.content() or "555 01" in tab.content()
        tab.keyboard.press("Shift")
        touched = tab.evaluate("shown()")
        tab.evaluate("run", after)
        return is_plain, drawn, touched, tab.evaluate("shown()")

    (_, *original), (is_plain, *copy) = outcome(visit("original")), outcome(visit("copy"))
    assert copy == original, (before, after)
    assert not is_plain
