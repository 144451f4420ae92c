"""What must hold of any bytes in a file. Each target raises where it does not.

`§` stands for the email address and `¶` for the phone number, so that a mutation moves a value
about and seldom destroys it.
"""

import json
from functools import partial

from pages import EMAIL, PHONE, shield, twin_test

from falsetrail import Defended, FalsetrailError
from falsetrail.documents.contents import parse_xml
from falsetrail.formats import lines_of, load_document
from falsetrail.html.versions import plain
from falsetrail.site.contacts import detect
from falsetrail.verification.scrape import readers_for

DETAILS = {"email": [EMAIL], "phone": [PHONE]}


def _protected(name, data, level="invisible"):
    """The document and its defence; None for a file that is refused with a message."""
    filled = data.replace("§".encode(), EMAIL.encode()).replace("¶".encode(), PHONE.encode())
    try:
        document = load_document(name, filled)
        detect(document)
        lines_of(document, DETAILS)
        return document, shield(document, DETAILS, level=level)
    except FalsetrailError:
        return None


def html(data):
    result = _protected("index.html", data, "reveal" if len(data) % 2 else "invisible")
    if result and isinstance(defended := result[1], Defended):
        original = result[0]
        assert "".join(original.page.tokens) == original.text
        plain(defended.document)
        shown = readers_for("html")["text"].read(defended.document, None).text
        assert defended.left or EMAIL not in shown.split(), "a value is left, and not reported"
        twin = twin_test(original, defended.document, DETAILS)
        assert defended.left or twin.outcome == "passed", twin


def markdown(data):
    if result := _protected("cv.md", data):
        for reader in readers_for("markdown").values():
            reader.read(result[0], None)


def _data_file(name, parse, data):
    result = _protected(name, data)
    if result and isinstance(defended := result[1], Defended):
        try:
            parse(result[0].data)
        except (ValueError, RecursionError):
            return
        parse(defended.document.data)


TARGETS = {
    "html": html,
    "markdown": markdown,
    "xml": partial(_data_file, "feed.xml", parse_xml),
    "json": partial(_data_file, "people.json", json.loads),
}
SEEDS = {
    "html": [
        '<!doctype html><html lang=de><head><meta charset=utf-8><title>§</title><base href="/a/">'
        '<meta name="description" content="§"></head><body><p>Mail <a href="mailto:§?cc=x">§</a>'
        '<br>Tel. <a href=tel:¶ title="¶">¶</a></p></body></html>',
        "<table><tr><td>§<td><b>¶</table><select><option>§</select><textarea>§</textarea>"
        "<svg><text>§</text><![CDATA[ § ]]></svg><template><p>§</template><!-- § -->&#64;&amp",
        '<script type="application/ld+json">{"email": "§"}</script><style>a[href^="mailto:"]{}'
        "</style><noscript> § </noscript><button>¶</button><pre>\r\n§</pre><img alt='§' src=a.png>",
    ],
    "markdown": [
        "---\nname: Ines Varro\ncontact: &a {email: §, phone: '¶'}\nb: [*a]\n---\n# Ines Varro\n"
        "[Mail](mailto:§) <§> `§`\n\n| a | b |\n|---|---|\n| ¶ | <b>§</b> |\n\n[x]: tel:¶\n",
        '+++\nemail = "§"\nborn = 1990-01-02\n+++\n> 1. Phone: ¶\n\n```\n§\n```\n<!-- § -->',
    ],
    "xml": [
        '<?xml version="1.0" encoding="utf-8"?><feed xmlns="urn:a"><author a="§"><email>§</email>'
        "</author><c><![CDATA[<p>¶</p>]]></c><d>&lt;a href=&quot;mailto:§&quot;&gt;</d></feed>",
    ],
    "json": ['{"email": "§", "§": [1.5e3, null, "Call ¶\\n\\u0040\\"§\\""], "n": 14155550199}'],
}
