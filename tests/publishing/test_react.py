import shutil
import subprocess

import pytest
from cv_files import EMAIL, PHONE
from typer.testing import CliRunner

from falsetrail.cli.app import app
from falsetrail.formats.opening import open_document


async def use(tab):
    await tab.page.wait_for_selector("html[data-hydrated]", timeout=20_000)
    await tab.page.click("button")
    await tab.page.get_by_text("Likes: 1").wait_for(timeout=20_000)
    link = await tab.page.get_attribute("main a", "href")
    return await tab.page.evaluate("hydrationErrors"), link, await tab.page.inner_text("main a")


def test_a_hydrated_page_keeps_working_and_its_bundle_is_reported(sources, browser):
    npm = shutil.which("npm") or pytest.skip("npm is not installed")
    site = sources("react")
    for command in ("ci --ignore-scripts --no-audit --prefer-offline", "run build"):
        subprocess.run([npm, *command.split()], cwd=site, check=True, capture_output=True)

    result = CliRunner().invoke(app, ["protect", str(site / "built"), "-o", str(site / "out")])

    said = " ".join(result.stdout.split())
    assert result.exit_code == 1
    assert "bundle.js" in said
    assert f"{EMAIL} is left in a script bundle" in said
    assert "Verified" not in said
    assert "people would notice" not in said
    page = open_document(site / "out" / "index.html")
    assert PHONE not in page.text
    assert browser.visit(page, use) == ([], f"mailto:{EMAIL}", EMAIL)
