"""Early releases of Python 3.11 match possessive and atomic groups wrongly (CPython gh-100061)."""

import ast
import re
from pathlib import Path

import pytest

import falsetrail

SOURCE = Path(falsetrail.__file__).parent
#: An escape or a class of characters, in which "+" is no quantifier.
ONE_CHARACTER = re.compile(r"\\.|\[\^?\]?(?:[^\]\\]|\\.)*\]", re.DOTALL)
#: TOML's fence and JavaScript's increment are the only other "++" in our strings.
NO_PATTERN = re.compile(r"\A\+\+\+\Z|[,;] [a-z]+\+\+\)")
REFUSED = re.compile(r"[*+?}]\+|\(\?>")


def strings(node):
    """Each string, with a dot for each field of an f-string: a pattern is often put together."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(each.value if isinstance(each, ast.Constant) else "." for each in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
        yield node.value if isinstance(node.value, str) else node.value.decode("latin-1")
    else:
        for child in ast.iter_child_nodes(node):
            yield from strings(child)


def refused_in(source):
    return [
        text
        for text in strings(ast.parse(source))
        if REFUSED.search(ONE_CHARACTER.sub(".", NO_PATTERN.sub("", text)))
    ]


@pytest.mark.parametrize(
    "source",
    ['r"(?:a|b)*+"', 'rb"\\d++"', '"a?+"', 'rf"{x}{{1,4}}+"', 'f"{x}*+"', '"(?>a)"', '"[^]]++"'],
)
def test_such_a_group_is_noticed(source):
    assert refused_in(source)


@pytest.mark.parametrize("source", ['r"\\++"', '"[*+]"', 'f"{x}+"', 'r"\\(?>"'])
def test_an_ordinary_pattern_passes(source):
    assert not refused_in(source)


def test_the_source_has_no_possessive_or_atomic_group():
    found = {str(path): refused_in(path.read_text("utf-8")) for path in SOURCE.rglob("*.py")}
    assert {path: texts for path, texts in found.items() if texts} == {}
