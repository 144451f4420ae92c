"""`falsetrail --help` against importing Typer alone."""

from measuring import cost_of, slower

_REPEATS = 21


def measure() -> list[dict]:
    ours = cost_of("-m", "falsetrail", "--help", repeats=_REPEATS)
    theirs = cost_of("-c", "import typer", repeats=_REPEATS)
    return [slower("`falsetrail --help`", '`python -c "import typer"`', ours, theirs, 2)]
