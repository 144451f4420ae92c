"""Protect Debian's documentation packages, and list every edit so that each can be judged.

    python benchmarks/real_pages.py FOLDER [PACKAGE...]

The packages are downloaded into FOLDER with apt-get, and unpacked there. An edit is one value in
one file. It is "for good" if visitors do not get the value back. The list, with a line around each,
goes to FOLDER/PACKAGE.tsv: it has real people's addresses, so keep it out of the repository.
"""

import argparse
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import falsetrail
from falsetrail.formats import text_of
from falsetrail.scan.known import locate
from falsetrail.site.files import open_site

PACKAGES = ("postgresql-doc-15", "apache2-doc", "git-doc", "postfix-doc", "exim4-doc-html")
_HEADINGS = ("package", "pages", "files changed", "edits", "for good", "distinct", "possible")


def _unpacked(folder: Path, package: str) -> Path:
    if not (site := folder / package).is_dir():
        subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "-x", next(folder.glob(f"{package}_*.deb")), site], check=True)
    # Links would count a page twice, or lead to other packages.
    for parent, folders, files in os.walk(site):
        for path in (Path(parent, name) for name in folders + files):
            if path.is_symlink():
                path.unlink()
    return site


def _edits(site: Path, output: Path, result: falsetrail.ProtectResult):
    """Each value that a changed file holds less often than it did, with its first line."""
    before, after = open_site(site), open_site(output)
    guarded = {each.file for each in result.all_findings if each.name == "guarded"}
    for each in (each for each in result.documents if each.details):
        original, copy = before.open(each.path), (output / each.path).read_bytes()
        if original and original.data != copy:
            text, given_back = text_of(original), text_of(after.open(each.path))
            stays = {left.value for left in each.left}
            for category, values in each.details.items():
                for value in values:
                    spelt = value.encode()
                    if value not in stays or copy.count(spelt) < original.data.count(spelt):
                        start, end = next(iter(locate(text, category, value)), (0, 0))
                        line = " ".join(text[max(start - 50, 0) : end + 30].split())
                        found, kept = (len(locate(t, category, value)) for t in (text, given_back))
                        is_lost = kept < found and each.path not in guarded
                        yield value, each.path, line, "for good" * is_lost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("packages", nargs="*", default=PACKAGES)
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    print(f"| {' | '.join(_HEADINGS)} |\n{'|---' * len(_HEADINGS)}|")
    for package in arguments.packages:
        site = _unpacked(arguments.folder, package)
        with TemporaryDirectory() as name:
            result = falsetrail.protect(site, Path(name, "out"), verify=False)
            edits = sorted(_edits(site, Path(name, "out"), result))
        listing = "".join("\t".join(edit) + "\n" for edit in edits)
        (arguments.folder / f"{package}.tsv").write_text(listing, encoding="utf-8")
        counts = (
            sum(each.path.endswith(".html") for each in result.account.files),
            len({edit[1] for edit in edits}),
            len(edits),
            sum(bool(edit[3]) for edit in edits),
            len({edit[0] for edit in edits}),
            len({each.value for each in result.account.possible}),
        )
        print(f"| {package} | {' | '.join(f'{count:,}' for count in counts)} |", flush=True)


if __name__ == "__main__":
    main()
