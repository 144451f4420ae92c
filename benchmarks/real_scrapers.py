"""What published scrapers get from the corpus's pages: the table of docs/scrapers.md.

Each scraper is installed once into an environment of its own, starts its browser with its own
flags, and reads the pages from a server on loopback. That server is also every process's proxy, and
forwards nothing.
"""

import argparse
import contextlib
import html
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from corpus_pages import scored_contacts
from measuring import CORPUS

import falsetrail
from falsetrail.browser.session import AS_A_PERSON, LEAN, installed_browser
from falsetrail.scan.known import contains
from falsetrail.site.memory import cache_folder


class Scraper(NamedTuple):
    #: One for each text that it returns from a page.
    rows: tuple[str, ...]
    packages: tuple[str, ...]
    script: str
    mode: str = ""
    #: Beside those that it gives its browser itself.
    flags: tuple[str, ...] = ()


_CRAWL4AI = partial(Scraper, packages=("crawl4ai==0.9.5",), script="with_crawl4ai.py")
_AGENT_TOOL = partial(Scraper, script="with_agent_tools.cjs")
SCRAPERS = {
    "crawl4ai": _CRAWL4AI(("Crawl4AI",)),
    "crawl4ai-flatten": _CRAWL4AI(
        ("Crawl4AI with `flatten_shadow_dom` and `simulate_user`",),
        mode="flatten",
    ),
    "browser-use": Scraper(
        ("browser-use: page state", "browser-use: Markdown extraction"),
        ("browser-use==0.13.14",),
        "with_browser_use.py",
    ),
    "html-to-markdown": Scraper(
        ("html-to-markdown",), ("html-to-markdown==3.21.2",), "with_html_to_markdown.py"
    ),
    "markitdown": Scraper(("markitdown",), ("markitdown==0.1.10",), "with_markitdown.py"),
    "readability": Scraper(
        ("Readability.js",), ("@mozilla/readability@0.6.0", "jsdom@26.1.0"), "with_readability.cjs"
    ),
    **{
        mode: _AGENT_TOOL((row,), (package,), mode=mode)
        for row, mode, package in (
            ("Playwright MCP", "playwright-mcp", "@playwright/mcp@0.0.86"),
            ("chrome-devtools-mcp", "chrome-devtools-mcp", "chrome-devtools-mcp@1.13.0"),
            ("agent-browser", "agent-browser", "agent-browser@0.41.2"),
        )
    },
}
SCRAPERS |= {
    f"{name}-hidden": SCRAPERS[name]._replace(
        rows=(f"{name}, automation hidden",), flags=(AS_A_PERSON,)
    )
    for name in ("chrome-devtools-mcp", "agent-browser")
}
COLUMNS = ("none", "invisible", "reveal")
_PROBE = (
    "<title>Probe</title><body><script>document.write('automated', navigator.webdriver)</script>"
)
_NO_CALLS_HOME = {
    "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1",
    # It starts a daemon, which must not outlive a run that fails.
    "AGENT_BROWSER_IDLE_TIMEOUT_MS": "60000",
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "BROWSER_USE_DISABLE_EXTENSIONS": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}
_RUN_SECONDS = 3600


def installed(scraper: Scraper, environments: Path) -> tuple[str, dict[str, str]]:
    """The program that runs the scraper's script, and the variables that it needs."""
    folder = environments / re.sub(r"[^\w.]+", "-", scraper.packages[0]).strip("-")
    if scraper.script.endswith(".cjs"):
        found = "node", {"NODE_PATH": str(folder / "node_modules")}
        steps = [["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder]]
    else:
        found = str(folder / "bin" / "python"), {}
        uv = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
        steps = [
            [uv, "venv", "-q", "--allow-existing", "--python", sys.executable, folder],
            [uv, "pip", "install", "-q", "--python", found[0]],
        ]
    if not (folder / "ready").exists():
        print(f"Installing {' '.join(scraper.packages)}", file=sys.stderr)
        steps[-1] += scraper.packages
        for step in steps:
            subprocess.run(step, check=True)
        (folder / "ready").touch()
    return found


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        """A request for another host finds no file here."""


@contextlib.contextmanager
def serving(folder: Path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def chromium(proxy: str, folder: Path, more: tuple[str, ...]) -> Path:
    """A program for a scraper to start: the installed browser, kept off the network."""
    flags = [
        *("--disable-gpu", "--disable-quic", "--disable-background-networking", LEAN, *more),
        *(f"--proxy-server={proxy}", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]
    program = folder / "chromium"
    program.write_text(
        f'#!/bin/sh\nexec {shlex.quote(installed_browser())} "$@" {shlex.join(flags)}\n'
    )
    program.chmod(0o755)
    return program


def scrape(scraper: Scraper, urls: list[str], site: str, environments: Path) -> list[dict]:
    """For each of the scraper's rows, the text by URL."""
    program, variables = installed(scraper, environments)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        home = Path(temporary)
        job = {"urls": urls, "mode": scraper.mode, "output": str(home / "texts.json")}
        job["browser"] = str(chromium(site, home, scraper.flags))
        variables |= {"HOME": str(home), "PATH": os.environ["PATH"], "no_proxy": "127.0.0.1"}
        done = subprocess.run(
            [program, Path(__file__).resolve().with_name("scrapers") / scraper.script],
            input=json.dumps(job),
            env=variables | _NO_CALLS_HOME | {"http_proxy": site, "https_proxy": site},
            cwd=home,
            capture_output=True,
            text=True,
            timeout=_RUN_SECONDS,
        )
        if done.returncode:
            sys.exit(f"{scraper.script} failed:\n{done.stderr[-3000:]}")
        return json.loads(Path(job["output"]).read_text(encoding="utf-8"))


def holds(text: str, category: str, value: str) -> bool:
    """In any spelling that falsetrail knows; or, owing it nothing, with any marks in between."""
    loosely = r"[\W_]{0,8}".join(map(re.escape, re.findall(r"[^\W_]|@", value)))
    plain = unquote(html.unescape(text))
    return bool(re.search(loosely, plain, re.IGNORECASE)) or contains(text, category, value)


def counts(categories: Counter) -> str:
    return f"{categories['email'] + categories['phone']} + {categories['address']}"


def cell(texts: dict[str, str], folder: str, labels: dict[str, dict], name: str) -> str:
    """A page that a scraper failed on proves nothing, so it is shown and never counted as safe."""
    got, failed = Counter(), 0
    for case, contacts in labels.items():
        if not (text := texts.get(f"{folder}/{case}/index.html")):
            failed += 1
            print(f"{name}: read nothing from {case}", file=sys.stderr)
            continue
        for category in (c for c, value in contacts.items() if holds(text, c, value)):
            got[category] += 1
            if not folder.endswith("/none"):
                print(f"{name}: got the {category} of {case}", file=sys.stderr)
    return counts(got) + (f" ({failed} pages not read)" if failed else "")


def publish(cases: list[str], folder: Path, columns: list[str]) -> None:
    """A folder for each column. As an owner would: falsetrail is told nothing of the labels."""
    (folder / "probe.html").write_text(_PROBE)
    for case in cases:
        shutil.copytree(CORPUS / case, folder / "none" / case, copy_function=shutil.copyfile)
        for level in set(columns) - {"none"}:
            (folder / level).mkdir(exist_ok=True)
            page = CORPUS / case / "index.html"
            falsetrail.protect(page, folder / level / case, level=level, verify=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(SCRAPERS)}")
    parser.add_argument("--columns", nargs="+", choices=COLUMNS, default=COLUMNS)
    parser.add_argument("--case", default="*", metavar="GLOB", help="only these corpus pages")
    parser.add_argument("--environments", type=Path, default=cache_folder() / "scrapers")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save what each scraper read")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(SCRAPERS):
        parser.error(f"no scraper named {', '.join(sorted(unknown))}")
    cases = sorted(page.parent for page in CORPUS.glob(f"{arguments.case}/index.html"))
    labels = {case.name: contacts for case in cases if (contacts := scored_contacts(case))}
    if not labels:
        sys.exit(f"The benchmark needs the corpus at {CORPUS}.")
    total = counts(Counter(category for contacts in labels.values() for category in contacts))
    print(f"Emails and phones + street addresses, of {total} on {len(labels)} pages\n")
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as site:
        publish(list(labels), Path(folder), columns := arguments.columns)
        print(f"| scraper | declares automation | {' | '.join(columns)} |")
        print(f"|---|---{'|---' * len(columns)}|")
        probe = f"{site}/probe.html"
        urls = [f"{site}/{defence}/{case}/index.html" for defence in columns for case in labels]
        for name in arguments.names or SCRAPERS:
            rows = scrape(SCRAPERS[name], [probe, *urls], site, arguments.environments.resolve())
            for row, texts in zip(SCRAPERS[name].rows, rows, strict=True):
                cells = [cell(texts, f"{site}/{d}", labels, f"{row}, {d}") for d in columns]
                said = re.search("automated(true|false)", texts.get(probe, ""))
                print(f"| {row} | {said[1] if said else ''} | {' | '.join(cells)} |", flush=True)
            if arguments.keep:
                arguments.keep.mkdir(parents=True, exist_ok=True)
                (arguments.keep / f"{name}.json").write_text(json.dumps(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
