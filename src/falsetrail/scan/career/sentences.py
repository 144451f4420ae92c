"""Which headings, lines and sentences state a career, by their words alone."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise

from falsetrail.scan import Category, Span, parse_category, stripped
from falsetrail.scan.spelling import CJK, without_accents

Categories = frozenset[Category]
#: A list of posts names the employers and the jobs too.
WORK: Categories = frozenset(("work", "affiliation", "occupation"))
_LONGEST_HEADING, _LONGEST_CAPTION = 5, 12

_SENTENCE_END = re.compile(r"""[.!?]["”’)]?(?:\[\w{1,3}\])*\s+(?=["“(]?[^\W\d_a-z])|[。！？]""")
_ABBREVIATION = re.compile(
    r"(?:\b[A-Z]|\b(?:Dr|Prof|Mr|Mrs|Ms|St|Jr|Sr|Ph|Sc|Eng|Dipl|Ing|Univ|Dept|Mt|vs|No))\Z"
)
#: Between the parts of a title or a caption: "Jo Bell | Architect".
_BETWEEN_PARTS = re.compile(r"\s+[|·•–—/-]\s+|,\s+|:\s+")
# Without dots, "MA" and "MS" are a state and a program too. So these need what follows a degree.
_SHORT_DEGREE = re.compile(
    r"\b(?:Ph\. ?D|D\.Phil|[BM]\. ?(?:A|S|Sc|Eng|Ed|Tech|Phil|F\.A|B\.A)\b\.?|[JM]\.D\.|LL\.[BM]"
    r"|(?:[BM][AS]|MD|JD|Master|Licence)(?= (?:in|from|at|of|en|de)\b|, [A-Z][a-z]| \(Hons))"
)
_IS_A = re.compile(
    r"\b(?:am|'m|is|was|as|became|become|been|bin|ist|war|als|suis|est|soy|es|sou|sono|ben)\b"
    r"(?: (?!of\b|by\b|to\b|for\b|with\b|from\b|in\b|on\b|that\b)[\w'.&/,-]+){0,6} ?\Z"
)
#: An everyday word is a job only right after the verb: not in "is to update the head".
_IS_A_BARE = re.compile(
    r"\b(?:am|'m|is|was|as|became|been) (?:(?:now|currently|also) )?(?:(?:an?|the) )?"
    r"(?:(?!the |an? |to |not )[\w'-]+ ){0,2}\Z"
)
#: A job that no list has is still known by "I am a ...er at".
_IS_A_DOER = re.compile(
    r"\b(?:i am|i'm|i was|s?he is|s?he was|works? as) (?:now |currently |also )?an? "
    r"(?:[\w-]+ ){0,3}\w{3,}(?:er|or|ist|ian|ant|ent|eer)\b"
    r"|\b(?:am|'m|is|was) (?:now |currently )?(?:an?|the) "
    r"(?:[\w-]+ ){0,3}\w{3,}(?:er|or|ist|ian|ant) at\b"
)
_AT = re.compile(r"(?: (?:of|in|for) [\w ,&-]{1,50}?)?,? (?:at|@|bei|chez|presso|bij) ")
_RANK = re.compile(
    r"\b(?:senior|junior|research|teaching|lab|team|tech|technical|graduate|visiting|phd|ph\.d\.?|"
    r"postdoctoral|doctoral|managing|executive|group|product|project|master's) \Z"
)
_NO_SUBJECT = re.compile(r"(?!(?:the|this|our|your|every|any)\b)[\w /&-]*")
_AFTER_A_NOUN = re.compile(r"\s?[^\w\s'-]| (?:of|in|and|for|with|de|fur|-) ")
_WITH_NAME = re.compile(
    r"\b(?:[Jj]oin(?:ed|ing)|(?:[Cc]o-?)?[Ff]ounded|(?:am|'m|’m|is|was|now|[Cc]urrently|"
    r"[Pp]reviously|[Ff]ormerly|based|teach(?:es)?|taught|find me|years?) (?:at|with)"
    r"|(?:(?:[Cc]urrently|[Nn]ow) \w+ing|I (?:build|write|design|make))(?: \w+){1,3} (?:at|for)|"
    r"[Ee]x(?=-[A-Z]))[ -](?:the )?[A-Z]"
)
#: Pronouns, and the verbs that stand without one in their language.
_PERSON = re.compile(
    r"(?<![\w./<-])(?:i(?! is\b)|my|he|his|him|she|her|ich|mein\w*|je|j'\w+|ik|soy|sou|sono|"
    r"trabaj[oe]|trabalh(?:o|ei)|lavoro|estudi[eo]|estud(?:ei|ou))(?![\w/.>-])"
    rf"|[{CJK}가-힣]"
)
#: "Mira has worked at", or with no subject as in a summary: "Worked at".
_SOMEONE_DOES = re.compile(
    r"(?:\A|\b(?!(?:Th(?:e|is|at|ese|ere|ey)|It|Which|What|You|We|Each|One)\b)[A-Z][^\W\d_A-Z]+ )"
    # Letters after the name, or the dates with which a biography opens.
    r"(?:(?:[A-Z]{3,5} ){0,3}\([^()]{0,120}(?:born |\d{4}\W{0,2}[–-])[^()]{4,60}\)\S{0,9} )?"
    r"(?i:(?:(?:ha[sd]|is|was|been|later|then|also|now|currently|previously|formerly) ){0,3}"
    r"(?:worked|served|studied|graduated|joined|founded|taught|trained|interned|practi[sc]ed|spent|"
    r"appointed|hired|educated|employed|enrolled|arbeite\w+|studier\w+|travaill\w+|"
    r"trabaj\w+|trabalh\w+|lavor\w+|werkte?|"
    r"(?:work|stud|teach|serv)\w* (?:\w+ ){0,3}?(?:(?:at|for) (?:the )?(?-i:[A-Z][a-z])|as an? )|"
    r"(?<=\S )(?:(?:is|was|became|works as) (?:an?|the)|ist|war|est|es) ))"
)
#: A title under a name has no article, no verb's object and no code.
_NO_TITLE = re.compile(
    r"\A(?:[a-z].*[.;:]\Z|[\w-]+-[\w-]+-\w+\Z|(?:The|This|For|If|When|To|See)\b)"
    r"|\b(?:by|from|to|and) the [a-z]|(?<!ork)(?<!ing) as |[_=<>{}$\"]|\w\(|--\w"
)
_YEARS = re.compile(
    r"\b(?:1[5-9]|20)\d\d ?(?:[-–—]+|to|bis|a) ?(?:\w+\.? )?(?:\d{2,4}|present|now|heute|today)\b"
    r"|\b(?:since|seit|depuis|desde) (?:\w+ )?(?:19|20)\d\d\b"
)


class Vocabulary:
    """The lists of words.toml, as patterns for a text that `folded` returned."""

    def __init__(self) -> None:
        table = tomllib.loads((files("falsetrail.scan.career") / "words.toml").read_text("utf-8"))
        words, other, phrases = table["words"], table["other"], table["phrases"].items()
        self.headings = {parse_category(c): _any_of(each) for c, each in table["headings"].items()}
        self.labels = {parse_category(c): _any_of(each) for c, each in table["labels"].items()}
        self.phrases = {parse_category(c): re.compile(each, re.VERBOSE) for c, each in phrases}
        self.not_a_career = _any_of(other["unless"])
        self.other_headings = _any_of(other["headings"])
        endings = "|".join(_entries(words["job_endings"]))
        self.jobs = re.compile(rf"{_any_of(words['jobs']).pattern}|\b\w{{2,20}}(?:{endings})\b")
        self.vague_jobs, self.degrees = _any_of(words["vague_jobs"]), _any_of(words["degrees"])
        self.schools, self.employers = _any_of(words["schools"]), _any_of(words["employers"])
        self.months = _any_of(words["months"])


vocabulary = cache(Vocabulary)


def folded(text: str) -> str:
    """Return the text in lower case, without accents, and with single spaces."""
    return " ".join(without_accents(text).lower().replace("’", "'").split())


def _entries(listed: str) -> list[str]:
    return sorted(map(folded, listed.split(",")), key=len, reverse=True)


def _any_of(listed: str) -> re.Pattern[str]:
    """Chinese and Japanese have no spaces, so their entries need no word's edge."""
    entries = _entries(listed)
    unspaced = [each for each in entries if re.match(f"[{CJK}]", each)]
    spaced = (re.escape(each).replace(r"\*", r"\w*") for each in entries if each not in unspaced)
    return re.compile("|".join([rf"\b(?:{'|'.join(spaced)})\b", *unspaced]))


@lru_cache(maxsize=1024)
def heading_of(text: str, *, is_label: bool = False) -> Categories:
    """Return the categories that a heading announces. A label, as in "Role:", may be vaguer."""
    words, heading = vocabulary(), re.sub(r"[\W\d_]+", " ", folded(text)).strip()
    heading = re.sub(r" edit(?: source)?\Z", "", heading)
    is_code = re.search(r"\A-+\w|[=<>{}$]|\w[._]\w+[._A-Z]", text)
    if is_code or len(heading.split()) > _LONGEST_HEADING or words.not_a_career.search(heading):
        return frozenset()
    found = [c for c, pattern in words.headings.items() if pattern.search(heading)]
    if is_label and not found:
        found = [c for c, pattern in words.labels.items() if pattern.fullmatch(heading)]
    return frozenset(found).union(WORK if "work" in found else ())


def is_other_heading(text: str) -> bool:
    """Return whether a heading opens another usual section, such as "News"."""
    heading = folded(text)
    return len(heading.split()) <= 3 and bool(vocabulary().other_headings.search(heading))


def career_in(text: str) -> Iterator[tuple[Span, Categories]]:
    """Yield the sentences of one paragraph or line that state a career, or the parts of a title."""
    for start, end in sentences(text):
        sentence = text[start:end]
        is_caption = _is_caption(sentence)
        if found := _stated_in(sentence, is_caption):
            skipped = _leading_others(sentence) if is_caption else 0
            yield Span(start + skipped, end), found


def sentences(text: str) -> Iterator[Span]:
    """Yield each sentence, without the space around it."""
    ends = (
        each.end()
        for each in _SENTENCE_END.finditer(text)
        if not _ABBREVIATION.search(text, max(each.start() - 5, 0), each.start())
    )
    spans = (stripped(text, *edges) for edges in pairwise((0, *ends, len(text))))
    return (span for span in spans if span.start < span.end)


def has_a_person(text: str) -> bool:
    return bool(_PERSON.search(folded(text)))


def has_degree(text: str) -> bool:
    return bool(_SHORT_DEGREE.search(text) or vocabulary().degrees.search(folded(text)))


def _is_caption(text: str) -> bool:
    """Whether it is a line such as "Senior architect, Bell & Co", and no sentence."""
    words = folded(text).split()
    is_sentence = _PERSON.search(" ".join(words)) or not {"is", "was", "are"}.isdisjoint(words)
    return len(words) <= _LONGEST_CAPTION and not is_sentence


def _stated_in(text: str, is_caption: bool) -> Categories:
    words, plain = vocabulary(), folded(text)
    found: set[Category] = {c for c, pattern in words.phrases.items() if pattern.search(plain)}
    if has_degree(text):
        found.add("education")
    if _WITH_NAME.search(text):
        found.add("work")
    if _IS_A_DOER.search(plain) or _names_a_job(plain, is_caption):
        found.add("occupation")
    is_dated, is_personal = _YEARS.search(plain), _PERSON.search(plain)
    # "The value serves as the default" has the words of a career, and nobody whose it could be.
    if found and not (is_personal or is_dated or _has_someone(text, plain, is_caption)):
        return frozenset()
    if found or is_personal or is_caption:
        if _names_one(words.schools, text):
            found.update(("affiliation", "education"))
        elif (found or is_personal or is_dated) and _names_one(words.employers, text):
            found.add("affiliation")
    if "occupation" in found and (is_dated or _AT.search(plain)):
        found.add("work")
    return frozenset(found).union(WORK if "work" in found else ())


def _has_someone(text: str, plain: str, is_caption: bool) -> bool:
    """Whether a sentence with no pronoun is about a person all the same."""
    words = vocabulary()
    if _SOMEONE_DOES.search(text) or _SHORT_DEGREE.search(text) or _names_one(words.schools, text):
        return True
    jobs = [job for job in words.jobs.finditer(plain) if not words.vague_jobs.fullmatch(job[0])]
    if jobs and (_names_one(words.employers, text) or re.search(r"(?:\bat|@) [A-Z][a-z]", text)):
        return True
    is_summary = any(job.start() < 40 and plain.startswith(" with ", job.end()) for job in jobs)
    is_title = is_summary or (is_caption and (_names_a_job(plain, True) or has_degree(text)))
    return is_title and not _NO_TITLE.search(text)


def _names_a_job(plain: str, is_caption: bool) -> bool:
    words = vocabulary()
    for job in words.jobs.finditer(plain):
        before, rest = plain[max(job.start() - 80, 0) : job.start()], plain[job.end() :]
        is_vague = words.vague_jobs.fullmatch(job[0]) and not (
            _RANK.search(before) or re.match(" of (?!the |an? |this |your )", rest)
        )
        is_made_one = _IS_A_BARE if words.vague_jobs.fullmatch(job[0]) else _IS_A
        if _AT.match(rest) or is_made_one.search(before):
            return True
        # A summary leaves out "I am": "Product manager with five years in ...".
        opens = (
            len(before.split()) < 5 and _NO_SUBJECT.fullmatch(before) and rest.startswith(" with ")
        )
        ends_the_noun = not rest or _AFTER_A_NOUN.match(rest)
        if not is_vague and (opens or (ends_the_noun and (is_caption or _YEARS.search(plain)))):
            return True
    return False


def _names_one(kinds: re.Pattern[str], text: str) -> bool:
    """Whether a word such as "University" stands with a capital, beside more of a name."""
    capitalised = re.findall(r"[^\W\d_a-z]\w+", text)
    return len(capitalised) > 1 and any(kinds.fullmatch(folded(word)) for word in capitalised)


def _leading_others(caption: str) -> int:
    """How much of "Jo Bell | Architect" comes before the career. The name is to stay."""
    if first := _BETWEEN_PARTS.search(caption):
        head = caption[: first.start()]
        is_plain = not _stated_in(head, True) and not _names_one(vocabulary().employers, head)
        if is_plain and not re.search(r"\d", head):
            return first.end()
    return 0
