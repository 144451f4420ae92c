"""What protection costs a visitor and an owner: restoring, layout shifts, and `protect` itself.

Restoring is in processor time, which a busy machine changes less than it does the clock's.
"""

import argparse
import contextlib
import resource
import shutil
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from corpus_pages import scored_contacts
from measuring import CORPUS
from playwright.sync_api import sync_playwright
from sites import DETAILS, FLAGS, write_site

import falsetrail
from falsetrail.browser.finding import installed_browser
from falsetrail.browser.session import LEAN

PEOPLE, PAGES = 1000, 1000
_REPEATS = 7
_LATE_SECONDS = 0.5
_ROW = (
    '<tr><td>Person {0}<td><a href="mailto:p{0}@quillby.test">p{0}@quillby.test</a>'
    "<td>Phone: +1 {1} 555 01{2:02}"
)
_AREAS = (212, 213, 312, 313, 412, 415, 512, 612, 617, 718)
_SHIFTS = """() => new Promise((done) => {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type: "layout-shift", buffered: true });
  done(observer.takeRecords().reduce((sum, shift) => sum + shift.value, 0));
})"""
_PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class _Files(SimpleHTTPRequestHandler):
    """Our files come late, so that the page is painted without them if it can be."""

    def do_GET(self):
        if "/falsetrail/" in self.path:
            time.sleep(_LATE_SECONDS * (2 if self.path.endswith(".js") else 1))
        super().do_GET()

    def log_message(self, *_):
        """A request for another host finds no file here."""


@contextlib.contextmanager
def _visiting(folder: Path):
    """A function that shows a page of the folder, and returns the tab."""
    handler = partial(_Files, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        flags = [f"--proxy-server={site}", "--disable-gpu", LEAN]
        browser = playwright.chromium.launch(executable_path=installed_browser(), args=flags)
        tab = browser.new_page()
        tab.set_default_timeout(120_000)

        def show(path):
            tab.goto(f"{site}/{path}")
            tab.evaluate(_PAINTED)
            return tab

        yield show
        browser.close()
        server.shutdown()


def _first_key(tab) -> tuple[float, float]:
    """Milliseconds of script, and of all the main thread's work up to the next frame."""
    devtools = tab.context.new_cdp_session(tab)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent():
        metrics = {
            m["name"]: m["value"] for m in devtools.send("Performance.getMetrics")["metrics"]
        }
        return metrics["ScriptDuration"], metrics["TaskDuration"]

    before = spent()
    tab.keyboard.press("a")
    tab.evaluate(_PAINTED)
    times = tuple(1000 * (new - old) for old, new in zip(before, spent(), strict=True))
    devtools.detach()
    assert tab.locator("a[href^='mailto:p']").count() == PEOPLE
    return times


def restoring(folder: Path, earlier: str | None = None) -> None:
    rows = "".join(_ROW.format(n, _AREAS[n // 100], n % 100) for n in range(PEOPLE))
    (folder / "staff").mkdir()
    (folder / "staff/index.html").write_text(f"<!doctype html><title>Staff</title><table>{rows}")
    (page,) = falsetrail.protect(folder / "staff", folder / "out", verify=False).documents
    assert [len(page.details[each]) for each in ("email", "phone")] == [PEOPLE, PEOPLE]
    copies = {"original": "staff", "protected": "out"}
    if earlier:
        command = [earlier, "protect", folder / "staff", "-o", folder / "earlier", "--no-verify"]
        subprocess.run(command, capture_output=True, check=True)
        copies["protected by the earlier release"] = "earlier"
    with _visiting(folder) as show:
        rounds = [[_first_key(show(f"{c}/")) for c in copies.values()] for _ in range(_REPEATS)]
    for label, runs in zip(copies, zip(*rounds, strict=True), strict=True):
        script, frame = map(median, zip(*runs, strict=True))
        print(
            f"First key press, {PEOPLE:,} people, {label}: {script:.0f} ms of script, "
            f"{frame:.0f} ms with style, layout and paint"
        )


def shifting(folder: Path) -> None:
    cases = [page.parent for page in sorted(CORPUS.glob("*/index.html"))]
    cases = [case for case in cases if scored_contacts(case)]
    shifted = 0
    with _visiting(folder) as show:
        for case in cases:
            shutil.copytree(case, folder / case.name, copy_function=shutil.copyfile)
            falsetrail.protect(case / "index.html", folder / f"{case.name}-out", verify=False)
            old, new = (show(f"{case.name}{end}/").evaluate(_SHIFTS) for end in ("", "-out"))
            if new > old:
                shifted += 1
                print(f"{case.name}: layout shift {new:.4f}, and {old:.4f} unprotected")
    print(
        f"Pages that shift more than their original, with our files late: {shifted} of {len(cases)}"
    )


def protecting(folder: Path, earlier: str) -> None:
    site = write_site(folder / "site", PAGES)

    def seconds(program, flags) -> tuple[float, float]:
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        command = [program, "protect", site, "-o", folder / "out", "--no-verify", *flags]
        subprocess.run(command, capture_output=True)
        after, wall = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - start
        email = DETAILS["email"].encode()
        assert sum(email not in p.read_bytes() for p in folder.glob("out/*/page-*.html")) == PAGES
        shutil.rmtree(folder / "out")
        return wall, sum(after[:2]) - sum(before[:2])

    ours = Path(sys.executable).with_name("falsetrail")
    for contacts, flags in {"given": FLAGS, "detected": []}.items():
        runs = [(seconds(ours, flags), seconds(earlier, flags)) for _ in range(3)]
        for index, clock in enumerate(("wall", "processor")):
            new, old = (median(run[side][index] for run in runs) for side in (0, 1))
            print(
                f"`protect`, {PAGES:,} pages, contacts {contacts}, {clock} time: "
                f"{new:.1f} / {old:.1f} s, {new / old:.2f}x"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="restoring, shifting, protecting")
    parser.add_argument("--earlier", metavar="PROGRAM", help="the falsetrail to time against")
    arguments = parser.parse_args()
    measures = {"restoring": partial(restoring, earlier=arguments.earlier), "shifting": shifting}
    if arguments.earlier:
        measures["protecting"] = partial(protecting, earlier=arguments.earlier)
    if set(arguments.names) - set(measures):
        parser.error("choose from restoring, shifting and, with --earlier, protecting")
    for name in arguments.names or measures:
        with TemporaryDirectory() as folder:
            measures[name](Path(folder))


if __name__ == "__main__":
    main()
