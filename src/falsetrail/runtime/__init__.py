"""The scripts that run in a visitor's browser.

Their source is the ES modules beside this file. `npm run build` makes a bundle of each file in
`entries`, and the bundles are committed, so that users need no Node.
"""

from functools import cache
from importlib.resources import files


@cache
def bundle(name: str) -> str:
    return (files(__name__) / "bundles" / f"{name}.js").read_text(encoding="utf-8")
