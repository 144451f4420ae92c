"""Escapes change no meaning, as Node and Python's own parser judge it."""

import base64
import json
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pages import DETAILS, EMAIL, PHONE, html, page, shield

from falsetrail.document import Document
from falsetrail.documents.text import TEXT
from falsetrail.html.scripts.files import is_same_but_for_escapes, shift_map
from falsetrail.plan import Plan
from falsetrail.scan.known import locate_all
from falsetrail.scan.layers import undo_escapes

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")


def escape_file(document, details):
    return TEXT.protect(document, Plan(details, {}, "", "invisible", 0))


def loaded(name, text):
    return Document(name, "text", text.encode(), is_loaded=True)


def node(script):
    done = subprocess.run(["node"], input=script, capture_output=True, encoding="utf-8", check=True)
    return json.loads(done.stdout)


@needs_node
def test_a_script_computes_the_same():
    script = rf"""const half = 6 / 2, quote = /["']/, é = "😀"; // by {EMAIL}
    const tag = (parts) => parts[0];
    console.log(JSON.stringify([
      "{EMAIL}", 'tel:{PHONE}', `${{half}} {EMAIL}`, tag`{EMAIL}`, "\n{EMAIL}\t", {{"{EMAIL}": 1}},
      JSON.parse('{{"to": "{EMAIL}"}}'), "mailto:ines%40quillby.test", "ines\u0040quillby.test",
      "<b>ines</b>@quillby.test", ["7 Marram Road", "Quillby, CA 00912"],
    ]))"""

    defended = escape_file(loaded("app.js", script), DETAILS)

    assert defended.left == () and not locate_all(defended.document.text, DETAILS)
    assert node(defended.document.text) == node(script)
    assert escape_file(defended.document, DETAILS).document.data == defended.document.data


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("app.js", f"\nconst own = /{EMAIL}/"),
        ("app.js", f"\nString.raw`{EMAIL}`"),
        ("staff.json", '{"phone":\n14155550199}'),
        ("staff.csv", f'"name","email"\n"Ines","{EMAIL}"'),
    ],
)
def test_what_no_escape_can_stand_in_is_left_whole_and_reported(name, text):
    defended = escape_file(loaded(name, text), DETAILS)
    assert (defended.document.text, [each.line for each in defended.left]) == (text, [2])


@settings(max_examples=60)
@given(st.text(), st.text(), st.booleans())
def test_json_parses_to_the_same(before, after, ascii_only):
    data = {EMAIL: [f"{before} {EMAIL} {after}", PHONE, before]}
    original = loaded("staff.json", json.dumps(data, ensure_ascii=ascii_only))
    protected = escape_file(original, DETAILS).document
    assert json.loads(protected.text) == data and not locate_all(protected.text, DETAILS)
    assert is_same_but_for_escapes(original, protected, DETAILS)


def test_a_blanked_file_is_not_the_same():
    original = loaded("staff.json", json.dumps([EMAIL]))
    assert not is_same_but_for_escapes(original, loaded("staff.json", '[""]'), DETAILS)


def test_a_counted_row_of_a_payload_becomes_a_string_and_the_others_keep_their_bytes():
    text = f'$5 "é"\nWrite to {EMAIL}'
    rows = f'1:"$Sreact.fragment"\n2:T3,a\nb3:T{len(text.encode()):x},{text}a:["$3"]\n'
    first, _, rest = escape_file(loaded("a.txt", rows), DETAILS).document.text.partition("3:")
    string, last = rest.splitlines()
    assert (first, last) == ('1:"$Sreact.fragment"\n2:T3,a\nb', 'a:["$3"]')
    assert json.loads(string) == f"${text}" and EMAIL not in string


def test_a_value_is_escaped_where_a_payload_is_cut_and_where_its_rows_meet():
    pushes = ["1:T9,To ines@qui", f'llby.test.a:[\\"{EMAIL}\\"]']
    body = "".join(f'<script>self.__next_f.push([1,"{each}"])</script>' for each in pushes)
    protected = shield(page(html(body)), prompt=False).document.text
    assert "ines" not in protected and "llby" not in protected
    assert undo_escapes(protected) == html(body)


def test_inline_data_and_handlers_are_escaped_and_never_blanked():
    data = json.dumps({"to": EMAIL})
    body = (
        f'<script type="application/json">{data}</script>'
        f"""<b data-page="{data.replace('"', "&quot;")}" onclick="copy('{EMAIL}')">Copy</b>"""
    )
    defended = shield(page(html(body)), prompt=False)
    assert defended.left == () and not locate_all(defended.document.text, DETAILS)
    assert undo_escapes(defended.document.text) == undo_escapes(html(body))


#: Line 2 has `a`, `b` and `c` at columns 0, 40 and 80, and each comes from a line of its own.
SCRIPT = "x;\n" + f'a("😀 {EMAIL}")'.ljust(39) + f'b("{PHONE}")'.ljust(40) + "c()"
PLAIN_MAP = {"version": 3, "sources": ["s.js"], "names": [], "mappings": ";AAAA,wCACA,wCACA"}
SECTIONS = [
    {"offset": {"line": 1, "column": 0}, "map": PLAIN_MAP | {"mappings": "AAAA"}},
    {"offset": {"line": 1, "column": 40}, "map": PLAIN_MAP | {"mappings": "AACA,wCACA"}},
]


def starts(script, source_map):
    """Where Node's own reader says that the sources of a, b and c begin, less where they do."""
    return node(f"""const map = new (require("module").SourceMap)({source_map});
    const line = {json.dumps(script)}.split("\\n")[1];
    console.log(JSON.stringify(["a(", "b(", "c("].map((call) => {{
      const entry = map.findEntry(1, line.indexOf(call));
      return [entry.originalLine, entry.generatedColumn - line.indexOf(call)];
    }})))""")


@needs_node
@pytest.mark.parametrize("source_map", [PLAIN_MAP, {"version": 3, "sections": SECTIONS}])
def test_a_source_map_still_points_at_each_call(source_map):
    after, text = escape_file(loaded("a.js", SCRIPT), DETAILS).document.text, json.dumps(source_map)
    assert starts(after, text) != [[0, 0], [1, 0], [2, 0]]
    assert starts(after, shift_map(text, SCRIPT, after)) == [[0, 0], [1, 0], [2, 0]]


@needs_node
def test_an_inline_source_map_is_escaped_and_shifted():
    code = base64.b64encode(json.dumps(PLAIN_MAP | {"sourcesContent": [EMAIL]}).encode()).decode()
    original = loaded("a.js", f"{SCRIPT}\n//# sourceMappingURL=data:application/json;base64,{code}")
    protected = escape_file(original, DETAILS).document
    source_map = base64.b64decode(protected.text.rpartition(",")[2]).decode()
    assert EMAIL not in source_map and json.loads(source_map)["sourcesContent"] == [EMAIL]
    assert starts(protected.text, source_map) == [[0, 0], [1, 0], [2, 0]]
    assert is_same_but_for_escapes(original, protected, DETAILS)
