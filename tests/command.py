"""Run the command line in this process, as a user's shell would see it."""

import json
import sys
from typing import NamedTuple

from falsetrail.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def runner(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["falsetrail", *map(str, arguments)])
        try:
            main()
        except SystemExit as ended:
            return Outcome(ended.code, *capsys.readouterr())
        raise AssertionError("the command line always exits")

    return run
