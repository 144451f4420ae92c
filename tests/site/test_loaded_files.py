import json

import pytest
from pages import html, write_site

from falsetrail.site.files import open_site

INDEX = json.dumps({"docs": [{"location": "a/", "text": "Words"}]})


@pytest.mark.parametrize(
    ("markup", "name", "content", "is_loaded"),
    [
        ('<script>fetch("people.json")</script>', "people.json", "[]", True),
        ('<script>fetch("/lab/data/people.json?v=2")</script>', "data/people.json", "[]", True),
        ('<script>fetch("/api/people")</script>', "api/people", "[]", True),
        ("<script>fetch(`/people/${id}.json`)</script>", "people/7.json", "{}", True),
        ('<script>d3.csv("rooms/" + id + ".csv")</script>', "rooms/7.csv", "a,b", True),
        ('<table data-url="people.json"></table><script></script>', "people.json", "[]", True),
        ('<script src="/lab/js/app.js"></script>', "deep.json", "[]", True),
        ("<script></script>", "about.txt", '1:"$Sreact.fragment"\n', True),
        ("<script></script>", "about/_payload.json", "[]", True),
        (
            '<script>fetch("index.json")</script>',
            "index.json",
            '[{"url":1,"body":2,"email":3}]',
            True,
        ),
        ('<script>fetch("search_index.json")</script>', "search_index.json", INDEX, False),
        ('<a href="resume.json">CV</a><script></script>', "resume.json", "{}", False),
        ("<script></script>", "robots.txt", "User-agent: *", False),
    ],
)
def test_which_data_a_page_loads(tmp_path, markup, name, content, is_loaded):
    scripts = {"js/app.js": 'import("./chunk.js")', "js/chunk.js": 'fetch("deep.json")'}
    site = open_site(write_site(tmp_path, {"index.html": html(markup), name: content, **scripts}))
    assert site.open(name).is_loaded == is_loaded


def test_a_page_leads_to_its_own_file_among_namesakes(tmp_path):
    files = {f"{who}/index.html": html('<script>fetch("card.json")</script>') for who in "ab"}
    site = open_site(write_site(tmp_path, files | {f"{who}/card.json": "{}" for who in "ab"}))
    assert site.loading.by_page["b/index.html"] == {"b/card.json"}


def test_a_source_file_that_only_a_search_index_lists_is_not_loaded(tmp_path):
    files = {
        "search.html": html('<script src="searchindex.js"></script>'),
        "searchindex.js": 'Search.setIndex({"filenames": ["visit.md"]})',
        "_sources/visit.md": "# Visit",
    }
    assert not open_site(write_site(tmp_path, files)).open("_sources/visit.md").is_loaded
