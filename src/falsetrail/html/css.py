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
_MAY_HAVE_HOOKS = re.compile(r"@import|href\s*[\^*$]=|attr\(", re.IGNORECASE)
_AS_PATTERN = {"^=": "^{}", "*=": "{}", "$=": "{}$"}
_ABOUT_LAST = re.compile(r"(?:last|only|nth-last)-(?:child|of-type)")


#: The tags, ".classes" and "#ids" that a selector asks of the ancestors, and of a last child.
LastRule = tuple[frozenset[str], frozenset[str]]


class Hooks(NamedTuple):
    """What of a stylesheet bears on the attributes that we hold, each with its position."""

    imports: list[tuple[int, str]]
    #: Each `[href^=...]`, `[href*=...]` and `[href$=...]`, as a regular expression.
    link_selectors: list[tuple[int, str]]
    #: The name in each `attr(NAME)`.
    drawn_attributes: list[tuple[int, str]]


@lru_cache(maxsize=64)
def hooks(css: str) -> Hooks:
    found, is_imported = Hooks([], [], []), False
    for position, node in _nodes(css, _MAY_HAVE_HOOKS):
        if is_imported and (url := node.value if node.type == "string" else _url(node)):
            found.imports.append((position, url))
        elif node.type == "[] block":
            parts = [str(getattr(each, "value", "")).lower() for each in _solid(node.content)]
            if len(parts) > 2 and parts[0] == "href" and parts[1] in _AS_PATTERN and parts[2]:
                pattern = _AS_PATTERN[parts[1]].format(re.escape(parts[2]))
                found.link_selectors.append((position, pattern))
        elif node.type == "function" and node.lower_name == "attr":
            arguments = _solid(node.arguments)
            if [each.type for each in arguments] == ["ident"]:
                found.drawn_attributes.append((position, arguments[0].lower_value))
        is_imported = node.type == "at-keyword" and node.lower_value == "import"
    return found


@lru_cache(maxsize=64)
def urls(css: str) -> list[str]:
    nodes = (node for _, node in _nodes(css, _MAY_LOAD))
    return [*filter(None, map(_url, nodes)), *(url for _, url in hooks(css).imports)]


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
        rules.add((frozenset().union(*compounds[:-1]), frozenset(compounds[-1])))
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
