"""A format that another package registers goes through audit, protect and verify."""

import json
import os
import subprocess
import sys
from pathlib import Path

from pages import EMAIL, write_site

PLUGIN = Path(__file__).with_name("toy")


def test_a_format_from_outside_is_audited_protected_and_verified(tmp_path):
    def run(command):
        done = subprocess.run(
            [sys.executable, "-m", "falsetrail", *command.split(), "--model", "none", "--json"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(PLUGIN)},
            capture_output=True,
            text=True,
        )
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout)

    def verdicts(reading):
        exposure = (each for each in reading["exposure"] if each["category"] == "email")
        return {each["reader"]: each["verdict"] for each in exposure}

    write_site(tmp_path, {"site/me.card": f"CARD\nDune botanist\nEmail: {EMAIL}"})

    status, audit = run("audit site --fail-on-leak")
    assert (status, audit["documents"][0]["details"]["email"]) == (1, [EMAIL])
    assert verdicts(audit["documents"][0]) == {"card-bytes": "exposed", "card-face": "exposed"}

    status, protection = run("protect site -o out")
    (card,) = protection["verification"]["documents"]
    assert (status, protection["passed"]) == (0, True)
    assert verdicts(card["after"]) == {"card-bytes": "absent", "card-face": "exposed"}

    copy = tmp_path / "out/me.card"
    copy.write_text(copy.read_text().replace("Dune", "Moor"))
    status, verification = run("verify site out")
    assert status == 1
    assert "the face has changed" in verification["documents"][0]["failures"][0]
