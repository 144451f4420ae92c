"""Rewrite the reference's `--help` text, the list of findings, and, unless --text, the picture."""

import base64
import html
import sys
from pathlib import Path

from falsetrail.bench.defenses.shield import Shield
from falsetrail.browser import Browser
from falsetrail.formats import load_document, open_document
from falsetrail.scan import CONTACT_CATEGORIES
from falsetrail.site.contacts import detect
from falsetrail.verification.readers.static import TEXT

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from manual import COMMANDS_HEADING, FINDINGS, REFERENCE, ROOT, findings_text, help_text

_SHEET = """<!doctype html><meta charset="utf-8"><style>
body {{ margin: 0; font: 17px/1.4 sans-serif; color: #1b1f24 }}
table {{ width: 1100px; table-layout: fixed; border-spacing: 12px }}
td {{ padding: 10px 14px; border: 1px solid #d5dae0; border-radius: 8px; vertical-align: top }}
th:first-child {{ width: 80px; text-align: right }} img {{ display: block; max-width: 100% }}
p {{ margin: 4px 0; font: 14px monospace; white-space: nowrap; overflow: hidden;
  text-overflow: ellipsis; color: #57606a }}
.before b {{ color: #b3202c }} .after b {{ color: #146c37 }}
</style><table><tr><th><th>Before<th>After <code>falsetrail protect</code>
<tr><th>People see<td>{}<td>{}
<tr><th>Scrapers read<td class=before>{}<td class=after>{}</table>"""
_NEUTRAL = {"email": ["[email address]"], "phone": ["[phone number]"], "address": ["[address]"]}


def _picture(browser, document, selector):
    return browser.visit(document, lambda tab: tab.page.locator(selector).screenshot())


def _seen(browser, document):
    encoded = base64.b64encode(_picture(browser, document, "ul")).decode()
    return f'<img src="data:image/png;base64,{encoded}">'


def _read(browser, document, values):
    text = html.escape(TEXT.read(document, browser).text)
    for category in CONTACT_CATEGORIES:
        text = text.replace(values[category][0], f"<b>{values[category][0]}</b>")
    return "".join(
        f"<p>{line}"
        for line in text.partition("Contact\n")[2].partition("Correction:")[0].splitlines()
    )


def main():
    prose = REFERENCE.read_text(encoding="utf-8").partition(COMMANDS_HEADING)[0]
    REFERENCE.write_text(prose + COMMANDS_HEADING + help_text(), encoding="utf-8")
    FINDINGS.write_text(findings_text(), encoding="utf-8")
    if "--text" in sys.argv:
        return
    page = open_document(ROOT / "src/falsetrail/cli/demo_site/index.html")
    details = detect(page, CONTACT_CATEGORIES)
    defended = Shield(fields=CONTACT_CATEGORIES).apply(page, details, 0)
    with Browser() as browser:
        sheet = _SHEET.format(
            _seen(browser, page),
            _seen(browser, defended.document),
            _read(browser, page, details),
            _read(browser, defended.document, _NEUTRAL),
        )
        picture = _picture(browser, load_document("sheet.html", sheet.encode()), "table")
    (ROOT / "docs/before-after.png").write_bytes(picture)


if __name__ == "__main__":
    main()
