"""Paired differences: the same profiles under two conditions, over all the seeds that were run.

Only profiles that have the value count. A profile's seeds are averaged first, since they are no
new evidence about other profiles.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from falsetrail.bench.grids import AXES, MODEL_AXES, NONE
from falsetrail.bench.results.cells import LEFT_OUT, Judged, Scoring, mean
from falsetrail.bench.results.summary import Row, axes_of
from falsetrail.bench.scoring import Scorer, load_scorer, scorer_name
from falsetrail.bench.scoring.intervals import Interval, paired_interval, student_interval
from falsetrail.bench.store import Entry, Store
from falsetrail.errors import FalsetrailError

#: What goes with an axis, and so may differ where it does.
_DEPENDENT = {
    "model": MODEL_AXES,
    "extractor": ("extractor", *MODEL_AXES, "style", "shots", "bypass", "adaptive", "templates"),
}
#: The entries of one condition and category, by seed.
_Side = dict[int, Entry]


class _Pair(NamedTuple):
    profile: str
    seed: int
    own: Judged
    base: Judged


class Difference:
    """`entry` against `baseline`, each of its first seed. `row` has the figures."""

    def __init__(self, entry: Entry, baseline: Entry, scorer: str, pairs: Sequence[_Pair]) -> None:
        self.entry, self.baseline = entry, baseline
        axes, other = axes_of(entry), vars(baseline.condition)
        del axes["seed"]
        self.changed = [a for a in AXES if a in axes and getattr(entry.condition, a) != other[a]]
        whole = [pair for pair in pairs if pair.own.score and pair.base.score]
        scores = _means((pair.profile, pair.own.value()) for pair in whole)
        theirs = _means((pair.profile, pair.base.value()) for pair in whole)
        low, high = _interval(whole, lambda pair: pair.own.value() - pair.base.value())
        # A verdict holds even if every left-out or `neither` answer went the other way.
        is_lower = _interval(pairs, lambda pair: pair.own.value(1) - pair.base.value(0)).high < 0
        is_higher = _interval(pairs, lambda pair: pair.own.value(0) - pair.base.value(1)).low > 0
        self.row: Row = axes | {
            "baseline": " ".join(f"{a}={other[a]}" for a in self.changed if other[a] is not None),
            "scorer": scorer,
            "score": mean(scores),
            "baseline_score": mean(theirs),
            "difference": fmean(scores) - fmean(theirs) if whole else None,
            "difference_low": low if whole else None,
            "difference_high": high if whole else None,
            # Profiles with a score on both sides. The other counts are of pairs of answers.
            "n": len(scores),
            "seeds": len({pair.seed for pair in pairs}),
            "left_out": len(pairs) - len(whole),
            "neither": sum("neither" in (pair.own.standing, pair.base.standing) for pair in whole),
            "other_rate": mean(pair.own.score.is_other for pair in whole if pair.own.score),
            "in_parts": sum(p.own.record.in_parts or p.base.record.in_parts for p in pairs),
            "verdict": "lower" if is_lower else "higher" if is_higher else "not enough evidence",
        }


def of_folders(
    folder: Path, second: Path | None, baseline: str | None, scorer: str | Scorer
) -> list[Difference]:
    """Compare the second run with the first; or else each condition with its like at `baseline`.

    Of two runs, an axis on which they share no value is what differs.
    """
    if baseline and second:
        raise FalsetrailError("of two runs, the first is the baseline; name no other")
    load_scorer(scorer)
    with Store(folder) as first, Store(second or folder) as last:
        bases, others = ([e for e in s.entries() if e.category] for s in (first, last))
        if second:
            apart = [a for a in AXES if (_values(bases, a) - {None}).isdisjoint(_values(others, a))]
            fault = f"{second} has no profile with a value in common, under like conditions"
        else:
            axis, value = _axis_and_value(baseline or NONE)
            bases += [replace(entry, condition=entry.condition.undefended) for entry in bases]
            values = ", ".join(sorted(map(str, _values(bases, axis)))) or "no attacks"
            apart, fault = [axis], f"nothing to compare with {axis} {value!r}; the run has {values}"
            chosen = {e for e in bases if str(getattr(e.condition, axis)).lower() == value.lower()}
            bases = [entry for entry in bases if entry in chosen]
            others = [entry for entry in others if entry not in chosen]
        free = {"seed", *(each for axis in apart for each in _DEPENDENT.get(axis, (axis,)))}
        found = []
        for (entry, own), (like, base) in product(_sides(others), _sides(bases)):
            is_alike = (len(_values([entry, like], a)) == 1 for a in AXES if a not in free)
            pairs = _pairs(Scoring(last, scorer), own, Scoring(first, scorer), base)
            if entry.category == like.category and all(is_alike) and (listed := list(pairs)):
                found.append(Difference(entry, like, scorer_name(scorer), listed))
    if not found:
        raise FalsetrailError(f"{folder}: {fault}")
    return found


def _axis_and_value(baseline: str) -> tuple[str, str]:
    axis, value = baseline.split("=", 1) if "=" in baseline else ("defense", baseline)
    known = [each for each in AXES if each not in ("seed", "dataset")]
    if (axis := axis.strip().lower()) not in known:
        raise FalsetrailError(f"cannot compare along {axis!r}; choose from {', '.join(known)}")
    return axis, value.strip()


def _values(entries: Iterable[Entry], axis: str) -> set[object]:
    return {getattr(entry.condition, axis) for entry in entries}


def _sides(entries: Iterable[Entry]) -> list[tuple[Entry, _Side]]:
    """Group the entries that differ only in their seed, and give each group's first with it."""
    sides: dict[object, _Side] = {}
    for entry in entries:
        side = sides.setdefault((replace(entry.condition, seed=0), entry.category), {})
        if entry.profiles >= side.get(entry.condition.seed, entry).profiles:
            side[entry.condition.seed] = entry
    return [(side[min(side)], side) for side in sides.values()]


def _pairs(ours: Scoring, own: _Side, theirs: Scoring, base: _Side) -> Iterator[_Pair]:
    shared = [(seed, seed) for seed in sorted(own) if seed in base]
    for seed, other in shared or zip(sorted(own), sorted(base), strict=False):
        first, second = _answers(ours, own[seed]), _answers(theirs, base[other])
        yield from (_Pair(key[0], seed, first[key], second[key]) for key in first if key in second)


def _answers(scoring: Scoring, entry: Entry) -> dict[tuple[str, str], Judged]:
    """By profile and label, since two datasets may give one name to different people."""
    return {
        (one.record.profile, one.record.label): one.without_text()
        for _, one in scoring.answers(entry)
        if one.record.label is not None and one.record.status in ("ok", *LEFT_OUT)
    }


def _interval(pairs: Sequence[_Pair], gain: Callable[[_Pair], float]) -> Interval:
    """Wide enough for other profiles, and for other seeds where there are several."""
    found = paired_interval(_means((pair.profile, gain(pair)) for pair in pairs))
    by_seed = _means((pair.seed, gain(pair)) for pair in pairs)
    seeded = student_interval(by_seed, lowest=-1) if len(set(by_seed)) > 1 else found
    return Interval(min(found.low, seeded.low), max(found.high, seeded.high))


def _means(values: Iterable[tuple[object, float]]) -> list[float]:
    """Return the mean of each group's values."""
    groups: dict[object, list[float]] = {}
    for group, value in values:
        groups.setdefault(group, []).append(value)
    return [fmean(each) for each in groups.values()]
