"""The recipe for Pagefind, with the real tool."""

import gzip
import subprocess
import sys

from pages import EMAIL, html, write_site
from sites import left_in, protect


def index(folder):
    """The text that Pagefind shows people in its results."""
    command = [sys.executable, "-m", "pagefind", "--site", folder]
    subprocess.run(command, check=True, capture_output=True)
    fragments = (folder / "pagefind").rglob("*.pf_fragment")
    return "".join(gzip.decompress(each.read_bytes()).decode() for each in fragments)


def test_an_index_made_before_is_named_with_the_remedy(tmp_path):
    assert EMAIL in index(write_site(tmp_path / "site", {"index.html": html()}))
    result, _ = protect(tmp_path, {})
    assert {place for _, place in left_in(result)} == {"a Pagefind index"}
    assert all("afterwards" in left.remedy for each in result.documents for left in each.left)


def test_an_index_made_afterwards_has_no_value_and_no_decoy_on_every_deploy(tmp_path):
    for _ in range(2):
        result, _ = protect(tmp_path, {"index.html": html()})
        text = index(tmp_path / "out")
        assert result.passed
        assert "Ines Varro" in text
        assert not [
            word for word in ("@", "555", "Marram", "false") if word in text.split('"filters"')[0]
        ]
