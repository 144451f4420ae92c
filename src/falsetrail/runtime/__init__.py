"""The scripts that run in a visitor's browser.

Their source is the ES modules beside this file. `npm run build` makes a bundle of each file in
`entries`, and the bundles are committed, so that users need no Node.
"""

import json
from codecs import BOM_UTF8
from functools import cache
from importlib.resources import files


@cache
def bundle(name: str) -> str:
    return (files(__name__) / "bundles" / f"{name}.js").read_text(encoding="utf-8")


def script_file(*names: str, **settings: object) -> bytes:
    """Return a file to publish, made of these bundles. They read the `settings` as `site`."""
    code = "".join(map(bundle, names))
    code = f"((site) => {{{code}}})({json.dumps(settings)});\n" if settings else code
    # Without the mark it is read in the page's encoding, which may be UTF-16.
    return BOM_UTF8 + code.encode()
