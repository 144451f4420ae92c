"""Take the small install's metadata from the full one's, so that the two cannot drift apart."""

import re
import tomllib
from pathlib import Path

from hatchling.metadata.plugin.interface import MetadataHookInterface


class FromTheFullInstall(MetadataHookInterface):
    def update(self, metadata: dict) -> None:
        source = Path(self.root).parent / "pyproject.toml"
        full = tomllib.loads(source.read_text(encoding="utf-8"))["project"]
        by_name = {re.match(r"[\w.-]+", each)[0]: each for each in full["dependencies"]}
        swap = self.config["swap"]
        metadata.update({key: full[key] for key in metadata["dynamic"] if key != "version"})
        metadata["dependencies"] = [
            *(by_name[name].replace(name, swap.get(name, name)) for name in self.config["keep"]),
            *full["optional-dependencies"]["serve"],
        ]
