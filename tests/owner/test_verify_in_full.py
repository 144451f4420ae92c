"""The other tests of `verify` narrow its conditions, to be quick. This one narrows nothing."""

from pages import html, write_site

import falsetrail


def test_a_page_passes_under_all_four_conditions(tmp_path, one_browser):
    site = write_site(tmp_path / "site", {"index.html": html()})
    result = falsetrail.protect(site, tmp_path / "out")
    (page,) = result.verification.documents
    assert result.verdict == "safe"
    assert {check.outcome for check in page.checks} == {"passed"}
    for name in ("picture", "speech"):
        conditions = {check.condition for check in page.checks if check.name == name}
        assert conditions >= {"desktop", "scripts off", "styles off", "strict CSP"}
