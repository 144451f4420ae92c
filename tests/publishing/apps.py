"""Real applications, built by the recipes in docs/publishing.md. Everyone in them is invented."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

GUIDE = Path(__file__).parents[2] / "docs" / "publishing.md"
SITES = Path(__file__).parent / "sites"
_QUIET = {"NEXT_TELEMETRY_DISABLED": "1", "ASTRO_TELEMETRY_DISABLED": "1", "CI": "1"}


class App(NamedTuple):
    #: The heading of its recipe.
    heading: str
    #: Its folders under sites/, each laid over the one before.
    layers: tuple[str, ...]


APPS = {
    "vite": App("Vite with React", ("vite",)),
    "next": App("Next", ("next",)),
    "next-element": App("Next", ("next", "next-element")),
    "nuxt": App("Nuxt", ("nuxt",)),
    "astro": App("Astro", ("astro",)),
    "staff": App("A list fed by JSON", ()),
}


def recipe(name):
    text = GUIDE.read_text(encoding="utf-8")
    commands = re.search(rf"### {APPS[name].heading}\n.*?```sh\n(.*?)```", text, re.DOTALL)[1]
    return [shlex.split(line) for line in commands.splitlines()]


def build(name, folder):
    """Run the recipe up to `falsetrail`, unless it ran in this folder before. Returns the rest."""
    *steps, protect = recipe(name)
    if (folder / protect[2]).is_dir():
        return protect[1:]
    for layer in APPS[name].layers:
        shutil.copytree(SITES / layer, folder, dirs_exist_ok=True)
    if name == "staff":
        write_staff_list(folder / protect[2])
    else:
        steps.insert(0, ["npm", "ci", "--ignore-scripts", "--no-audit", "--prefer-offline"])
    for program, *arguments in steps:
        done = subprocess.run(
            [shutil.which(program), *arguments],
            cwd=folder,
            env=os.environ | _QUIET,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stdout + done.stderr
    return protect[1:]


def staff(count=500):
    given = "Ada Bram Cleo Dov Edda Finn Greta Hugo Ilse Joss Kira Lev Mona Nils Orla Piet".split()
    stems = "Ald Bren Cor Dun Elm Farr Gil Holm Ing Jar Kel Lund Marl Nor Osk Pell".split()
    people = []
    for number in range(count):
        first, last = given[number % 16], stems[number // 16 % 16] + ("wick", "by")[number // 256]
        people.append(
            {
                "name": f"{first} {last}",
                "role": ("Lecturer", "Reader", "Technician")[number % 3],
                "email": f"{first}.{last}@quillon.example".lower(),
                "phone": f"+44 20 7946 0{number:03}",
            }
        )
    return people


def write_staff_list(folder):
    shutil.copytree(SITES / "staff", folder)
    (folder / "staff.json").write_text(json.dumps(staff(), indent=1), encoding="utf-8")
    return folder
