"""A directory of 200 invented people, built with each of several published libraries."""

import random
import shutil
import subprocess
from typing import NamedTuple

from pages import html, write_site

_PACKAGES = (
    "datatables.net@3.1.6 simple-datatables@10.3.0 list.js@2.3.1 tabulator-tables@6.7.1 "
    "bootstrap@5.3.9 swup@4.10.0 @barba/core@2.10.3"
)
_SYLLABLES = "an bel cor da el fen gil ha is jo kel lu mar no os pel ru sa tov ul".split()


class Person(NamedTuple):
    name: str
    email: str
    phone: str


def _people():
    """Neither an address nor a number follows from a name, so each sort gives another order."""
    choices = random.Random(20)
    words = [a + b + c for a in _SYLLABLES for b in _SYLLABLES for c in _SYLLABLES]
    words = iter(choices.sample(words, 600))
    numbers = [f"+1 {area} 555 01{n:02}" for area in (212, 415) for n in range(100)]
    return [
        Person(f"{next(words)} {next(words)}".title(), f"{next(words)}@quillby.test", number)
        for number in choices.sample(numbers, 200)
    ]


PEOPLE = _people()
_LINK = '<a href="mailto:{0.email}">{0.email}</a>'
_ROWS = "".join(
    f"<tr><td class=name>{p.name}<td class=email>{_LINK.format(p)}<td class=phone>{p.phone}</tr>"
    for p in PEOPLE
)
_HEADINGS = "".join(
    f"<th class=sort data-sort={key}>{key.title()}</th>" for key in ("name", "email", "phone")
)
_TABLE = f"<table id=staff><thead><tr>{_HEADINGS}</thead><tbody class=list>{_ROWS}</tbody></table>"
_PART_OF_ONE = PEOPLE[150].email[:-10]


class Directory(NamedTuple):
    files: tuple[str, ...]
    body: str
    script: str
    #: What a person does, in order: ("click" or "hover", SELECTOR), or ("type", SELECTOR, TEXT).
    steps: tuple[tuple[str, ...], ...]


def _steps(page, email, phone, field):
    return (
        ("click", page),
        ("click", email),
        ("click", page),
        ("click", phone),
        ("type", field, _PART_OF_ONE),
    )


def _cards(people):
    return "".join(f"<p>{p.name}, {_LINK.format(p)}, {p.phone}</p>" for p in people)


_NAVIGATION = (
    "<nav>" + "".join(f'<a href="{n}.html" id=to{n}>{n}</a> ' for n in range(4)) + "</nav>"
)
_BROWSING = (("click", "#to1"), ("click", "#to3"), ("click", "#to1"), ("click", "#to0"))
DIRECTORIES = {
    "DataTables": Directory(
        ("datatables.net/js/dataTables.min.js",),
        _TABLE,
        'new DataTable("#staff")',
        _steps(".dt-paging-button.next", "th:nth-child(2)", "th:nth-child(3)", ".dt-search input"),
    ),
    "simple-datatables": Directory(
        ("simple-datatables/dist/umd/simple-datatables.js", "simple-datatables/dist/style.css"),
        _TABLE,
        'new simpleDatatables.DataTable("#staff")',
        _steps(
            ".datatable-pagination li:last-child button",
            "th:nth-child(2) button",
            "th:nth-child(3) button",
            ".datatable-input",
        ),
    ),
    "List.js": Directory(
        ("list.js/dist/list.min.js",),
        f"<div id=all><input class=search>{_TABLE}<ul class=pagination></ul></div>",
        'new List("all", { valueNames: ["name", "email", "phone"], page: 10, pagination: true })',
        _steps(".pagination li:nth-child(2) a", "th:nth-child(2)", "th:nth-child(3)", ".search"),
    ),
    "Tabulator": Directory(
        (
            "tabulator-tables/dist/js/tabulator.min.js",
            "tabulator-tables/dist/css/tabulator.min.css",
        ),
        _TABLE,
        """new Tabulator("#staff", { pagination: true, paginationSize: 10, columns: [
          { title: "Name" }, { title: "Email", formatter: "html", headerFilter: "input" },
          { title: "Phone" }] })""",
        _steps(
            "[data-page=next]",
            "[tabulator-field=email] .tabulator-col-title",
            "[tabulator-field=phone] .tabulator-col-title",
            ".tabulator-header-filter input",
        ),
    ),
    "Bootstrap tooltips": Directory(
        ("bootstrap/dist/js/bootstrap.bundle.min.js", "bootstrap/dist/css/bootstrap.min.css"),
        "".join(
            f'<p><button id=p{n} title="{p.email}, {p.phone}">{p.name}</button></p>'
            for n, p in enumerate(PEOPLE)
        ),
        """for (const each of document.querySelectorAll("[title]"))
          new bootstrap.Tooltip(each, { animation: false, placement: "right",
            trigger: "hover" })""",
        (
            ("hover", "#p2"),
            ("hover", "#p1"),
            ("click", "#p4"),
            ("hover", "#p2"),
            ("hover", "#p150"),
        ),
    ),
    "swup": Directory(
        ("swup/dist/Swup.umd.js",),
        _NAVIGATION + "<main id=swup>{}</main>",
        "new Swup({ animationSelector: false })",
        _BROWSING,
    ),
    "Barba": Directory(
        ("@barba/core/dist/barba.umd.js",),
        _NAVIGATION + "<div data-barba=wrapper><main data-barba=container>{}</main></div>",
        "barba.init()",
        _BROWSING,
    ),
}


def install(folder):
    """Return the folder of the libraries."""
    command = ["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", folder]
    subprocess.run([*command, *_PACKAGES.split()], check=True, capture_output=True)
    return folder / "node_modules"


def write_directory(directory, folder, modules):
    names = [name.rpartition("/")[2] for name in directory.files]
    head = "".join(
        f'<script src="{name}"></script>'
        if name.endswith(".js")
        else f'<link rel="stylesheet" href="{name}">'
        for name in names
    )
    script = f"<script>self.firstLoad = location.pathname; {directory.script}</script>"
    parts = {f"{n}.html": _cards(PEOPLE[50 * n : 50 * n + 50]) for n in range(4)}
    parts = (
        {**parts, "index.html": parts["0.html"]} if "{}" in directory.body else {"index.html": ""}
    )
    pages = {n: html(directory.body.replace("{}", p) + script, head) for n, p in parts.items()}
    write_site(folder, pages)
    for source, name in zip(directory.files, names, strict=True):
        shutil.copyfile(modules / source, folder / name)
    return folder
