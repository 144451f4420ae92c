"""What a protection is asked to do."""

from dataclasses import dataclass
from typing import Literal

from falsetrail.details import Category, Details
from falsetrail.details.decoys import invent_decoys

Level = Literal["invisible", "reveal"]


@dataclass(frozen=True)
class Plan:
    """What the owner's protection is to do to one document, whatever its format."""

    #: The values to take away from scrapers.
    hide: Details
    #: One false value for each category in play.
    decoys: Details
    #: The hidden prompt; "" for none.
    prompt: str
    level: Level
    seed: int
    #: The categories whose decoy is the owner's own, and so stands for every value.
    trapped: tuple[Category, ...] = ()


def decoy_for(category: Category, value: str, plan: Plan) -> str:
    """The plan's decoy for a page's main value; for any other, the one of its own person."""
    values = plan.hide[category]
    if category in plan.decoys and (value == values[0] or category in plan.trapped):
        return plan.decoys[category][0]
    return invent_decoys({category: [value, *values]}, [category], plan.seed)[category][0]
