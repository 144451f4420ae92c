"""html-to-markdown, which drops hidden nodes."""

import json
import sys
from pathlib import Path
from urllib.request import urlopen

from html_to_markdown import convert

job = json.load(sys.stdin)
texts = {url: convert(urlopen(url).read().decode(errors="replace")).content for url in job["urls"]}
Path(job["output"]).write_text(json.dumps([texts]), encoding="utf-8")
