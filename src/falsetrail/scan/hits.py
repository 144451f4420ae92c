"""The one scan of a file: the contacts that it holds, where they are, and what is done with each.

segments -> sightings (by form) + matches (known values) -> hits -> decisions
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, groupby
from operator import attrgetter, itemgetter
from typing import Literal, NamedTuple

from falsetrail.scan import Category, Details, Key, Match, Sighting, Span, context, values_of
from falsetrail.scan.addresses import sight_addresses, stated_address
from falsetrail.scan.emails import sight_emails
from falsetrail.scan.known import Sought, indexed, is_whole, key_of, merge, overlapping
from falsetrail.scan.layers import Layer
from falsetrail.scan.phones import UNLABELLED, sight_phones
from falsetrail.scan.segments import (
    GAP,
    METADATA,
    Field,
    Place,
    PlaceKind,
    Segment,
    Spot,
    Statements,
)
from falsetrail.scan.sources import everywhere, source_segments
from falsetrail.scan.spelling import visible

#: "given": the owner named it. "sure": by its form or a label, in some file of the site.
Certainty = Literal["given", "sure", "doubtful"]
#: "hold": take it out, and give it back to people. "clear": take it out for good.
#: "escape": spell it so that scripts read it and patterns do not.
Action = Literal["hold", "clear", "escape", "leave"]

#: The two rules of every default. Where people lose nothing, hide on any doubt. Where they would
#: lose something, change only what is certain.
_DECISIONS: Mapping[PlaceKind, Mapping[Certainty, Action]] = {
    "text": {"given": "hold", "sure": "hold", "doubtful": "hold"},
    "code": {"given": "hold", "sure": "hold", "doubtful": "leave"},
    "command": {"given": "hold", "sure": "leave", "doubtful": "leave"},
    "metadata": {"given": "clear", "sure": "clear", "doubtful": "leave"},
    "script": {"given": "escape", "sure": "escape", "doubtful": "leave"},
    "needed": {"given": "leave", "sure": "leave", "doubtful": "leave"},
    "public": {"given": "leave", "sure": "leave", "doubtful": "leave"},
}
_PLAIN_FORMS: dict[Category, re.Pattern[str]] = {
    "email": re.compile(r"\w[\w.+-]*@(?:[a-z\d-]+\.)+[a-z]{2,24}"),
    "phone": re.compile(r"\+[1-9](?!(\d)\1+\Z)\d{6,14}"),
}
_LONGEST_VALUE = 300
#: A text with this many made-up addresses is a manual, whose others may be made up too.
_MANY_EXAMPLES = 2


class Hit(NamedTuple):
    """A value at one spot of a file."""

    category: Category
    value: str
    certainty: Certainty
    spot: Spot

    @property
    def action(self) -> Action:
        return _DECISIONS[self.spot.place.kind][self.certainty]

    @property
    def is_public(self) -> bool:
        return self.spot.place.kind == "public"

    @property
    def stays_on_doubt(self) -> bool:
        return self.certainty == "doubtful" and self.action == "leave"

    def placed(self, place: Place) -> "Hit":
        return self._replace(spot=replace(self.spot, place=place))


class _Found(NamedTuple):
    segment: int
    span: Span
    key: Key
    #: False for a part of a longer address or number, which is not edited.
    is_whole: bool = True
    #: True of a number that only its form gives: "55 50 17 7" may be scores, and not 555 0177.
    is_doubted: bool = False


class Scan:
    """One file's segments, and what has been found in them so far."""

    def __init__(self, segments: Iterable[Segment]) -> None:
        self.segments = list(segments)
        self._searches: list[tuple[Sought, list[_Found]]] = []
        self._spots: dict[tuple[int, Span, Category], Sequence[Spot]] = {}

    @cached_property
    def sighted(self) -> list[Sighting]:
        """What has a contact's form or is called a detail, whether or not anyone told us of it."""
        ordered = sorted(self._by_form(), key=attrgetter("segment", "span"))
        found = list(map(self._in_its_place, ordered))
        made_up = {each.value for each in found if each.doubt in context.MADE_UP}
        return [self._among(each, made_up) for each in found]

    def recall(self, sighted: Iterable[Sighting]) -> None:
        """Take over what an earlier scan of the same file sighted."""
        if "sighted" not in vars(self):
            self.sighted = list(sighted)

    def hits(
        self,
        *sought: Details,
        certainty: Callable[[Key], Certainty] = lambda _: "given",
        whole: bool = True,
    ) -> list[Hit]:
        """Return each occurrence of these values, in order. Those that overlap become one.

        What is to be edited must be `whole`: no part of a longer address or number.
        """
        values, found, hits = dict[Key, str](), list[_Found](), list[Hit]()
        for each in map(indexed, sought):
            own = [entry for entry in self._found(each) if entry.is_whole or not whole]
            found += own
            values |= {entry.key: each.by_key[entry.key] for entry in own}
        for index, inside in groupby(sorted(found, key=itemgetter(0)), itemgetter(0)):
            for span, group in overlapping(inside):
                # The first value that is not doubtful stands for all, or else the first.
                rated = [(e.key, certainty(e.key)) for e in group if not e.is_doubted]
                sure = [each for each in rated if each[1] != "doubtful"]
                key, how_sure = sure[0] if sure else (group[0].key, "doubtful")
                for spot in self._spots_of(index, Match(key[0], values[key], span)):
                    hits.append(Hit(key[0], values[key], how_sure, spot))
        return hits

    def inside_others(self, sought: Details) -> set[str]:
        """Return the values that are also a part of a longer address or number that stays."""
        found = self._found(sought := indexed(sought))
        ends = {(each.segment, each.span.end) for each in found if each.is_whole}
        return {sought.by_key[e.key] for e in found if (e.segment, e.span.end) not in ends}

    def _by_form(self) -> Iterator[Sighting]:
        """All fields are searched as one text, since a search has a fixed cost."""
        fields: list[tuple[int, Field]] = []
        texts: list[str] = []
        for index, segment in enumerate(self.segments):
            for field in () if segment.is_foreign else segment.fields():
                text = segment.text[field.span.start : field.span.end]
                stated = list(_stated(field.label, text)) if field.label else []
                yield from (_within(index, field, each, 0) for each in stated)
                if not stated:
                    fields.append((index, field))
                    texts.append(text)
        text = GAP.join(texts)
        starts = list(accumulate((len(each) + len(GAP) for each in texts), initial=0))
        phones = list(sight_phones(text))
        # A sure phone number holds no house number and no postcode, and ends an address.
        rest = _blanked(text, [each.span for each in phones if not each.doubt], "|")
        for each in chain(sight_emails(text), phones, sight_addresses(rest.replace("\xa0", " "))):
            number = bisect_right(starts, each.span.start) - 1
            index, field = fields[number]
            is_inside = each.span.end <= starts[number + 1] - len(GAP)
            if is_inside and field.only in (None, each.category):
                yield _within(index, field, each, starts[number])

    def _in_its_place(self, found: Sighting) -> Sighting:
        spots = self._spots_of(found.segment, Match(*found[:3]))
        doubt = min((spot.place.doubt for spot in spots), key=len, default="")
        is_by_form = found.doubt and found.category != "email"
        return found._replace(doubt=doubt) if doubt and not is_by_form else found

    def _among(self, found: Sighting, made_up: set[str]) -> Sighting:
        """What a file makes up elsewhere casts doubt on a value that nothing else vouches for."""
        segment, is_manual = self.segments[found.segment], len(made_up) >= _MANY_EXAMPLES
        if found.doubt or found.category != "email":
            return found
        is_monospace = bool(segment.monospace.around(found.span.start))
        is_example = is_manual and context.is_example(found.value)
        if is_monospace and (found.value in made_up or is_example):
            return found._replace(doubt=f"in {context.SAMPLE}")
        is_doubted = is_monospace or found.value in made_up
        if context.is_reserved_for_a_manual(segment.text, found, is_manual, is_doubted):
            return found._replace(doubt=context.EXAMPLE)
        return found

    def _spots_of(self, index: int, match: Match) -> Sequence[Spot]:
        key = index, match.span, match.category
        if key not in self._spots:
            self._spots[key] = self.segments[index].spots(match)
        return self._spots[key]

    def _found(self, sought: Sought) -> list[_Found]:
        """A file is searched for its site's values and then for its own: each only once."""
        earlier = [each for each, _ in self._searches]
        if not any(each is sought for each in earlier):
            new = sought
            if earlier:
                unsought = (k for k in sought.by_key if not any(k in e.by_key for e in earlier))
                new = indexed(values_of((key[0], sought.by_key[key]) for key in unsought))
            if new:
                self._searches.append((new, list(self._search(new))))
        return [e for _, found in self._searches for e in found if e.key in sought.by_key]

    def _search(self, sought: Sought) -> Iterator[_Found]:
        located: dict[int, list[Span]] = {}
        for category, value, span, doubt, index in self.sighted:
            if (key := key_of(category, value)) in sought.by_key:
                is_doubted = category == "phone" and doubt == UNLABELLED
                yield _Found(index, span, key, is_doubted=is_doubted)
                if category in _PLAIN_FORMS and not is_doubted:
                    located.setdefault(index, []).append(span)
        for index, segment in enumerate(self.segments):
            if isinstance(segment, Statements):
                continue
            # What is located already is not read twice.
            text = _blanked(segment.text, located.get(index, []), ";")
            for match in sought.matches(text):
                whole = is_whole(segment.text, match, segment.edges)
                yield _Found(index, match.span, key_of(match.category, match.value), whole)
            for match in sought.cut_short(text, segment.ends()):
                yield _Found(index, match.span, key_of(match.category, match.value))


def sight(text: str) -> list[Sighting]:
    """Return what has the form of a contact in a plain text."""
    return Scan([Segment(visible(text))]).sighted


def find_contacts(text: str, category: Category) -> list[str]:
    """Return each sure contact of a plain text once, in the first of its spellings."""
    sure = [each.value for each in sight(text) if each.category == category and not each.doubt]
    return merge({category: sure}).get(category, [])


def hits_in(source: str, details: Details, *, whole: bool = True) -> list[Hit]:
    """Return the known values in a piece of source, behind its escapes and split by any tags."""
    scan = Scan(source_segments(source, everywhere(METADATA)))
    scan.sighted = []
    return sorted(scan.hits(details, whole=whole), key=lambda hit: hit.spot.parts)


def _stated(category: Category, text: str) -> Iterator[Sighting]:
    """For text that markup calls a detail: it is sure if it has the form."""
    value, start = text.strip(), len(text) - len(text.lstrip())
    whole = Span(start, start + len(value))
    if category in _PLAIN_FORMS and _PLAIN_FORMS[category].fullmatch(value):
        yield Sighting(category, value, whole)
    elif category in _PLAIN_FORMS:
        label, finder = (
            ("Email: ", sight_emails) if category == "email" else ("Tel: ", sight_phones)
        )
        for each in finder(label + text):
            span = Span(max(each.span.start - len(label), 0), each.span.end - len(label))
            yield each._replace(span=span, doubt="" if category == "email" else each.doubt)
    elif category == "address" and len(value) <= _LONGEST_VALUE:
        yield from stated_address(value, whole)
    elif 0 < len(value) <= _LONGEST_VALUE:
        yield Sighting(category, value, whole)


def _within(segment: int, field: Field, found: Sighting, start: int) -> Sighting:
    """Move a sighting from a text in which its field is at `start` to the field's segment."""
    shift = field.span.start - start
    span = Span(found.span.start + shift, found.span.end + shift)
    return Sighting(found.category, found.value, span, field.doubt or found.doubt, segment)


def _blanked(text: str, spans: list[Span], filler: str) -> str:
    return Layer.without(text, ((span, filler * (span.end - span.start)) for span in spans)).text
