"""The MkDocs plugin: `mkdocs build` and `mkdocs gh-deploy` end with the protected site."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from mkdocs.config import base, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority

import falsetrail
from falsetrail.errors import FalsetrailError
from falsetrail.plan import parse_level
from falsetrail.report.owner.terminal import Screen
from falsetrail.settings import FILE_NAME
from falsetrail.site.output import MANIFEST


class Options(base.Config):  # type: ignore[no-untyped-call]
    level = config_options.Choice(("invisible", "reveal"), default="invisible")
    fields = config_options.Type(str, default="contact")
    prompt = config_options.Optional(config_options.Type(bool))
    verify = config_options.Type(bool, default=True)
    remote_assets = config_options.Type(bool, default=False)


class Plugin(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    _is_preview = False

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._is_preview = command == "serve"

    # After the plugins that write a search index or a feed, or minify.
    @event_priority(-1000)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        if self._is_preview:
            return
        site, settings = Path(config.site_dir), Path(config.config_file_path).with_name(FILE_NAME)
        # The log of a build service may be public.
        screen = Screen(hide_values=bool(os.environ.get("CI")), settings=settings)
        with TemporaryDirectory() as folder:
            try:
                result = falsetrail.protect(
                    site,
                    Path(folder, "site"),
                    config=settings if settings.is_file() else None,
                    site_url=config.site_url,
                    level=parse_level(self.config.level),
                    fields=self.config.fields,
                    prompt=self.config.prompt,
                    verify=self.config.verify,
                    remote_assets=self.config.remote_assets,
                )
            except FalsetrailError as error:
                raise PluginError(f"falsetrail: {screen.safe(str(error))}") from error
            _replace(site, Path(result.output))
        screen.verdict(result)
        if not result.passed:
            raise PluginError("falsetrail: do not deploy this site; the reasons are above.")


def _replace(site: Path, protected: Path) -> None:
    """Put the copy in the site's place. As with MkDocs, hidden entries such as .git stay."""
    for entry in (each for each in site.iterdir() if not each.name.startswith(".")):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    shutil.copytree(protected, site, ignore=shutil.ignore_patterns(MANIFEST), dirs_exist_ok=True)
