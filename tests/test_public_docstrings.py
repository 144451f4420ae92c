"""Each public function and class documents itself, and its example runs."""

import doctest
import inspect
import secrets

import pytest
from pages import html, write_site

import falsetrail

PUBLIC = {
    f"{module.__name__}.{name}": thing
    for module in (falsetrail, falsetrail.bench)
    for name in module.__all__
    if inspect.isfunction(thing := getattr(module, name)) or inspect.isclass(thing)
    if thing.__module__.startswith("falsetrail")
}
FILES = {
    "site/index.html": html("<p>Email: jo@example.org</p>"),
    "feeds/feed.xml": "<rss><channel><webMaster>jo@example.org</webMaster></channel></rss>",
    "cv.md": "# Jo Bell\n\nEmail: jo@example.org\n",
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(write_site(tmp_path, FILES))
    text = inspect.getdoc(PUBLIC[name])
    if "earlier-run" in text:
        grid = {"dataset": "synthetic", "extractor": "regex", "category": "email", "limit": 2}
        falsetrail.bench.run("earlier-run", defense=["none", "cloak"], **grid)
    names = {"falsetrail": falsetrail, "secrets": secrets}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


@pytest.mark.parametrize("name", PUBLIC)
def test_each_argument_the_result_and_the_errors_are_documented(name):
    thing, text = PUBLIC[name], inspect.getdoc(PUBLIC[name])
    if inspect.isfunction(thing):
        assert all(section in text for section in ("Args:", "Returns:", "Raises:"))
    if "Args:" in text:
        assert [p for p in inspect.signature(thing).parameters if f"\n    {p}: " not in text] == []
