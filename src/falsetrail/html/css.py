"""What a stylesheet loads and selects.

Parsing a whole framework would take longer than protecting the site, so only the rules that
mention what is asked for are parsed.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import tinycss2
from tinycss2.ast import Node

_LINE_END = re.compile(r"\r\n?|[\n\f]")
_MAY_LOAD = re.compile(r"""url\((?!\s*["']?data:)|@import""", re.IGNORECASE)
_MAY_IMPORT = re.compile("@import", re.IGNORECASE)
_MAY_SELECT_LINKS = re.compile(r"href\s*[\^*$]=", re.IGNORECASE)
_MAY_DRAW = re.compile(r"attr\(", re.IGNORECASE)
_ABOUT_LAST = re.compile(r"(?:last|only|nth-last)-(?:child|of-type)")


#: A position in a stylesheet, and what was found there.
Placed = tuple[int, str]


class LastRule(NamedTuple):
    """The tags, ".classes" and "#ids" that a selector asks of a last child and its ancestors."""

    ancestors: frozenset[str]
    subject: frozenset[str]


@lru_cache(maxsize=64)
def urls(css: str) -> list[str]:
    nodes = (node for _, node in _nodes(css, _MAY_LOAD))
    return [*filter(None, map(_url, nodes)), *(url for _, url in imports(css))]


@lru_cache(maxsize=64)
def imports(css: str) -> list[Placed]:
    found, is_next = [], False
    for position, node in _nodes(css, _MAY_IMPORT):
        if is_next and (url := node.value if node.type == "string" else _url(node)):
            found.append((position, url))
        is_next = node.type == "at-keyword" and node.lower_value == "import"
    return found


@lru_cache(maxsize=64)
def link_selectors(css: str) -> list[Placed]:
    """Return each `[href^=...]`, `[href*=...]` and `[href$=...]`, as a regular expression."""
    found, forms = [], {"^=": "^{}", "*=": "{}", "$=": "{}$"}
    for position, node in _nodes(css, _MAY_SELECT_LINKS):
        if node.type == "[] block":
            parts = [str(getattr(each, "value", "")).lower() for each in _solid(node.content)]
            if len(parts) > 2 and parts[0] == "href" and parts[1] in forms and parts[2]:
                found.append((position, forms[parts[1]].format(re.escape(parts[2]))))
    return found


@lru_cache(maxsize=64)
def drawn_attributes(css: str) -> list[Placed]:
    """Return the name in each `attr(NAME)`."""
    found = []
    for position, node in _nodes(css, _MAY_DRAW):
        if node.type == "function" and node.lower_name == "attr":
            arguments = _solid(node.arguments)
            if [each.type for each in arguments] == ["ident"]:
                found.append((position, arguments[0].lower_value))
    return found


@lru_cache(maxsize=64)
def rules_about_last(css: str) -> frozenset[LastRule]:
    rules: set[LastRule] = set()
    for match in _ABOUT_LAST.finditer(css):
        before = css[max(match.start() - 200, 0) : match.start()]
        selector = before[max(map(before.rfind, "{},")) + 1 :]
        compounds, previous = [set[str]()], ""
        for node in tinycss2.parse_component_value_list(selector, skip_comments=True):
            if node.type == "whitespace" or node in (">", "+", "~"):
                compounds.append(set())
            elif node.type == "hash":
                compounds[-1].add(f"#{node.value}")
            elif node.type == "ident" and previous != ":":
                compounds[-1].add(f".{node.value}" if previous == "." else node.lower_value)
            previous = node.value if node.type == "literal" else ""
        rules.add(LastRule(frozenset().union(*compounds[:-1]), frozenset(compounds[-1])))
    return frozenset(rules)


def _url(node: Node) -> str:
    if node.type == "function" and node.lower_name == "url":
        return next((each.value for each in node.arguments if each.type == "string"), "")
    return str(node.value) if node.type == "url" else ""


def _solid(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in nodes if node.type != "whitespace"]


def _nodes(css: str, mention: re.Pattern[str]) -> Iterator[tuple[int, Node]]:
    """The nodes of the rules with such a mention, in order, each with its place in `css`."""
    end = 0
    while match := mention.search(css, end):
        start = max(css.rfind("}", end, match.start()) + 1, end)
        end = css.find("}", match.end()) + 1 or len(css)
        rule = css[start:end]
        lines = [0, *(each.end() for each in _LINE_END.finditer(rule))]
        pending = _solid(tinycss2.parse_component_value_list(rule, skip_comments=True))[::-1]
        while pending:
            node = pending.pop()
            yield start + lines[node.source_line - 1] + node.source_column - 1, node
            pending += _solid(getattr(node, "content", getattr(node, "arguments", [])))[::-1]
