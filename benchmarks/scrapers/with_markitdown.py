"""markitdown, which fetches the page itself."""

import json
import sys
from pathlib import Path

from markitdown import MarkItDown

job, converter = json.load(sys.stdin), MarkItDown()
texts = {url: converter.convert(url).markdown for url in job["urls"]}
Path(job["output"]).write_text(json.dumps([texts]), encoding="utf-8")
