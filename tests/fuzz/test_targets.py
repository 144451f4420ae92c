"""A short, seeded run of each fuzz target. run.py makes the long ones."""

import random

import pytest
from fuzz.targets import SEEDS, TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_holds_on_splices_of_its_seeds(name):
    seeds, chance = [each.encode() for each in SEEDS[name]], random.Random(0)
    for _ in range(150):
        data, other = chance.choice(seeds), chance.choice(seeds)
        at, start = chance.randrange(len(data)), chance.randrange(len(other))
        piece = other[start : start + chance.randrange(30)]
        TARGETS[name](data[:at] + piece + data[at + chance.randrange(10) :])
