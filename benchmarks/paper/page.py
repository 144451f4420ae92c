"""docs/results.md and the README's figures, from their templates and rows.csv."""

import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import estimates
import findings
import jinja2
import rows
from estimates import mean, only
from measure import PLAN

from falsetrail.bench.grids import Condition
from falsetrail.bench.results.paper import published

HERE = Path(__file__).parent
PAGE, README = HERE.parents[1] / "docs/results.md", HERE.parents[1] / "README.md"
_GENERATED = re.compile(r"(?s)(?<=<!-- benchmarks/paper -->\n).*?(?=<!-- end -->)")


def line(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def head(*columns: str) -> str:
    return line(*columns) + "\n" + "|---" * len(columns) + "|"


def percent(value: float, sign: str = "") -> str:
    return f"{value * 100:{sign}.0f}".replace("-", "−")


def score(scores: rows.Scores) -> str:
    return percent(mean(scores).value) if scores else ""


def count(scores: rows.Scores) -> int:
    return len({profile for profile, _ in scores})


def cell(scores: rows.Scores) -> str:
    if not scores:
        return ""
    found = mean(scores)
    return f"{percent(found.value)} <sub>{percent(found.low)}–{percent(found.high)}</sub>"


def share(scores: rows.Scores) -> str:
    return f"{sum(scores.values()):.0f}/{len(scores)}" if scores else ""


def ours(label: str, scores: rows.Scores) -> str:
    """A row of a table with its line's end; nothing for a run that was not reached."""
    if not scores:
        return ""
    cells = (score(only(scores, category)) for category in rows.CATEGORIES)
    other = percent(fmean(value.is_other for value in scores.values()))
    return line(label, count(scores), *cells, cell(scores), other) + "\n"


def figure(model: str, when: str, category: str = "") -> float:
    """The paper's, for one category or as the mean of all."""
    if not category:
        return fmean(figure(model, when, each) for each in rows.CATEGORIES)
    axes = {"dataset": "synthetic", "model": model} | dict(e.split("=") for e in when.split())
    found = published(Condition(**axes), category)
    if found is None or found.model != model:
        raise LookupError(f"the paper has no figure for {model} with {when}")
    return found.score


def theirs(model: str, when: str = "", label: str = "") -> str:
    values = [figure(model, when, category) for category in rows.CATEGORIES]
    name = ", ".join(filter(None, (model, label)))
    cells = (f"*{percent(value)}*" for value in (*values, fmean(values)))
    return line(f"*paper: {name}*", "", *cells, "") + "\n"


def scraped(defense: str, category: str, *scrapers: str) -> rows.Scores:
    """For each page, whether any of the scrapers got the value."""
    got: rows.Scores = {}
    for scraper in scrapers or PLAN["comparison"]["scrapers"]:
        for key, value in only(rows.scores(scraper, f"defense={defense}", "got"), category).items():
            got[key] = max(value, got.get(key, value))
    return got


def noticed(defense: str) -> str:
    """What differs for people, and in which state of the browser if not in the usual one."""
    lines, faults = rows.lines("people", f"defense={defense}", "noticed"), defaultdict(set)
    for fault in filter(None, (each for one in lines for each in one["note"].split("; "))):
        state, _, name = fault.partition(": ")
        faults[name].add(state)
    by_states = defaultdict(list)
    for name, states in sorted(faults.items()):
        by_states["always" if "desktop" in states else ", ".join(sorted(states))].append(name)
    if "always" in by_states:
        return f"always: {', '.join(by_states['always'])}"
    said = "; ".join(f"{states}: {', '.join(names)}" for states, names in sorted(by_states.items()))
    return said or "nothing" * bool(lines)


def shown(finding: findings.Finding) -> str:
    """Its estimate; or, of more than two, the least and the greatest."""
    sign, found = "+" * (finding.tests[0].claim != "above half"), finding.estimates
    chosen = found if len(found) <= 2 else (min(found), max(found))
    texts = ("{} ({} to {})".format(*(percent(x, sign) for x in each[:3])) for each in chosen)
    return (" and " if len(found) <= 2 else " up to ").join(texts)


def _render(template: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    functions = (
        *(line, head, percent, score, count, cell, share, ours, figure, theirs, scraped, noticed),
        *(shown, only, estimates.like, rows.scores, rows.note, findings.findings, findings.emails),
    )
    environment.globals |= {function.__name__: function for function in functions}
    environment.globals |= {name: each for name, each in vars(findings).items() if name.isupper()}
    named = HERE / "frontier/model.txt"
    frontier = named.read_text("utf-8").strip() if named.exists() else "a frontier model"
    facts = {"categories": rows.CATEGORIES, "plan": PLAN, "frontier": frontier}
    return environment.get_template(template).render(facts)


def text() -> str:
    return _render("results.md.jinja")


def readme() -> str:
    return _GENERATED.sub(lambda _: _render("readme.md.jinja"), README.read_text(encoding="utf-8"))


def write() -> None:
    PAGE.write_text(text(), encoding="utf-8")
    README.write_text(readme(), encoding="utf-8")
