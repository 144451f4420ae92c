"""Build twenty public themes of five site generators for an invented owner, and protect each.

    python benchmarks/real_themes.py FOLDER [THEME...]

The generators and themes are installed into FOLDER, from PyPI, npm and Debian. A site passes if
`protect` exits with 0. Each finding is printed, so that its remedy can be tried.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

NAME, EMAIL, PHONE = "Ines Varro", "soil.lab@quillby.example", "+44 20 7946 0123"
CONTACT = (
    f"Write to [{EMAIL}](mailto:{EMAIL}), or ring {PHONE}.\n\n"
    "Post goes to 7 Marram Road, Quillby, QB1 2ZZ.\n"
)
PROSE = "I study how water moves through soils, and teach field methods.\n\n"
THEMES = {
    "mkdocs": "mkdocs readthedocs material terminal flatly cinder",
    "sphinx": "alabaster classic furo sphinx_rtd_theme pydata_sphinx_theme sphinx_book_theme",
    "pelican": "notmyidea simple",
    "jekyll": "minima",
    "hexo": "landscape next fluid butterfly keep",
}
_FROM_PYPI = (
    "mkdocs<2 mkdocs-material mkdocs-terminal mkdocs-bootswatch mkdocs-cinder sphinx myst-parser "
    "furo sphinx-rtd-theme pydata-sphinx-theme sphinx-book-theme pelican[markdown]"
)
_FROM_NPM = (
    "hexo@7 hexo-generator-index hexo-generator-archive hexo-generator-feed hexo-renderer-ejs "
    "hexo-renderer-marked hexo-renderer-pug hexo-renderer-stylus moment-timezone"
)


def _run(folder: Path, *command: object) -> None:
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command}: {done.stderr[-2000:]}")


def _write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def _install(tools: Path) -> None:
    tools.mkdir(parents=True)
    uv = Path(sys.executable).with_name("uv")
    _run(tools, uv, "venv", "--python", sys.executable, "venv")
    _run(tools, uv, "pip", "install", "--python", "venv/bin/python", *_FROM_PYPI.split())
    _write(tools, {"package.json": '{"private": true, "hexo": {"version": "7"}}'})
    themes = (f"hexo-theme-{each}" for each in THEMES["hexo"].split())
    _run(tools, "npm", "install", "--ignore-scripts", *_FROM_NPM.split(), *themes)
    _run(tools, "apt-get", "download", "jekyll-theme-minima")
    _run(tools, "dpkg-deb", "-x", next(tools.glob("*.deb")), "minima")


def mkdocs(folder: Path, tools: Path, theme: str) -> None:
    config = {"site_name": NAME, "theme": theme, "copyright": f"{NAME}, {EMAIL}"}
    config["extra"] = {"social": [{"icon": "material/email", "link": f"mailto:{EMAIL}"}]}
    pages = {"docs/index.md": f"# {NAME}\n\n{PROSE}", "docs/contact.md": f"# Contact\n\n{CONTACT}"}
    _write(folder, {"mkdocs.yml": json.dumps(config), **pages})
    _run(folder, tools / "venv/bin/mkdocs", "build", "-d", "built")


def sphinx(folder: Path, tools: Path, theme: str) -> None:
    config = f"project = author = {NAME!r}\nhtml_theme = {theme!r}\nextensions = ['myst_parser']\n"
    home = f"# {NAME}\n\n{PROSE}```{{toctree}}\ncontact\n```\n"
    pages = {"docs/index.md": home, "docs/contact.md": f"# Contact\n\n{CONTACT}"}
    _write(folder, {"docs/conf.py": config, **pages})
    _run(folder, tools / "venv/bin/sphinx-build", "-M", "html", "docs", "_build")
    (folder / "_build/html").rename(folder / "built")


def pelican(folder: Path, tools: Path, theme: str) -> None:
    social = [("Mail", f"mailto:{EMAIL}")]
    config = f"AUTHOR = SITENAME = {NAME!r}\nTHEME = {theme!r}\nSOCIAL = {social}\n"
    post = f"Title: Visiting\nDate: 2024-05-01\n\n{PROSE}{CONTACT}"
    _write(folder, {"pelicanconf.py": f"{config}TIMEZONE = 'UTC'\n", "content/visiting.md": post})
    _run(folder, tools / "venv/bin/pelican", "content", "-o", "built")


def jekyll(folder: Path, tools: Path, theme: str) -> None:
    _run(folder, "cp", "-r", f"{next((tools / theme).rglob('_layouts')).parent}/.", "source")
    config = {"title": NAME, "author": NAME, "email": EMAIL, "plugins": ["jekyll-feed"]}
    files = {
        "source/_config.yml": json.dumps(config),
        "source/index.md": f"---\nlayout: home\n---\n{PROSE}",
        "source/_posts/2024-05-01-visiting.md": f"---\nlayout: post\n---\n{CONTACT}",
    }
    head = folder / "source/_includes/head.html"
    # Its SEO plugin is a package of its own.
    head.write_text(head.read_text().replace("{%- seo -%}", "<title>{{ site.title }}</title>"))
    _write(folder, files)
    _run(folder, "jekyll", "build", "-s", "source", "-d", "built")


def hexo(folder: Path, tools: Path, theme: str) -> None:
    config = {"title": NAME, "author": NAME, "email": EMAIL, "theme": theme, "public_dir": "built"}
    post = f"---\ntitle: Visiting\ndate: 2024-05-01\n---\n{PROSE}{CONTACT}"
    files = {"_config.yml": json.dumps(config), "source/_posts/visiting.md": post}
    _write(folder, {**files, "package.json": (tools / "package.json").read_text()})
    (folder / "node_modules").symlink_to(tools / "node_modules")
    _run(folder, "node_modules/.bin/hexo", "generate")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("themes", nargs="*")
    arguments = parser.parse_args()
    if not (tools := arguments.folder / "tools").exists():
        _install(tools)
    for build in (mkdocs, sphinx, pelican, jekyll, hexo):
        for theme in THEMES[build.__name__].split():
            if arguments.themes and theme not in arguments.themes:
                continue
            if not ((folder := arguments.folder / theme) / "built").exists():
                folder.mkdir(exist_ok=True)
                build(folder, tools, theme)
            command = [sys.executable, "-m", "falsetrail", "protect", "built", "-o", "protected"]
            done = subprocess.run([*command, "--json"], cwd=folder, capture_output=True, text=True)
            result = json.loads(done.stdout or "{}")
            print(f"{build.__name__} {theme}: exit {done.returncode}, {result.get('verdict')}")
            for each in (f for f in result.get("findings", ()) if f["weight"] != "note"):
                about = f"{each['value']} {each['detail']}".strip()[:200]
                print(f"    {each['weight']}, {each['name']}: {each['file']} {about}", flush=True)


if __name__ == "__main__":
    main()
