"""The command line. Each command imports its work only when it runs, so `--help` is instant."""

from falsetrail.cli.app import main

__all__ = ["main"]
