"""Protect a small site in this process, without verifying it."""

from pages import read_site, write_site

import falsetrail


def protect(folder, files, **options):
    result = falsetrail.protect(
        write_site(folder / "site", files), folder / "out", verify=False, **options
    )
    return result, read_site(folder / "out")


def left_in(result):
    return {(left.file, left.place) for each in result.documents for left in each.left}


def findings(result, name):
    return [each for each in result.account.findings if each.name == name]
