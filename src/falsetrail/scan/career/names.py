"""The employers, schools and jobs that a passage names, and the other places that repeat them."""

import re
import zlib
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from urllib.parse import unquote

from falsetrail.scan import Category, Span
from falsetrail.scan.career.sentences import folded, has_degree, vocabulary
from falsetrail.scan.spelling import CJK

_WORD = r"(?:St\.|[^\W\d_a-z](?:[\w'’&-]*\w)?)"
_JOINT = r"(?:of|for|the|&|de|del|der|des|di|do|da|du|la|für|van|zu|delle)"
_NAME = re.compile(rf"(?<![\w'’-]){_WORD}(?:\s+(?:{_JOINT}\s+){{0,2}}{_WORD}){{0,7}}")
_AFTER_AT = re.compile(
    r"(?:\b(?:at|joined|joining|founded|founders? of|(?:work\w*|employed) (?:for|by)|"
    r"bei|chez|presso|bij)|@)\s+(?:the\s+)?\Z"
)
_BETWEEN_PARTS = re.compile(r"\s*(?:[|·•–—;(),]|\s-\s)\s*")
#: A name that is these alone, as "The University", is anybody's.
_FILLER = re.compile(rf"\b(?:{_JOINT}|in|at|my|our|high|research|i)\b|\W")
_PLACE = re.compile(r",\s*[A-Z]{2}\b")
_DATE = re.compile(r"['’]?\b\d[\d./]+")
_LEGAL_SUFFIX = re.compile(
    r"(?i)(?:,? (?:& )?(?:inc|ltd|llc|llp|plc|corp|corporation|limited|co|gmbh|ag|kg|se|ab|oy|pty|"
    r"s\.?a\.?s?|s\.?r\.?l|s\.?p\.?a|[bn]\.?v|a/s|k\.k)\.?)+\Z"
)
_ACRONYM = r"[A-Z][A-Za-z&]{0,6}[A-Z]"
_DEFINED = re.compile(rf"(?<=\w)\.?\s*\(({_ACRONYM})\)|\b({_ACRONYM})\s*\((?:[Tt]he )?(?=[A-Z])")
_SHORTEST, _SHORTEST_FIRST_WORD = 3, 5

_TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+|[^\w\s]")
#: So many words in a row seldom repeat by chance. An excerpt in a feed has more.
_QUOTATION = 8

_LETTERS = re.compile(r"[^\W\d_]+")
_SHORTEST_SLUG, _MOST_WORDS = 4, 5


def organisations_in(sentence: str) -> Iterator[str]:
    """Yield the names that a sentence or a line gives as employers or schools."""
    words = vocabulary()
    for match in _NAME.finditer(sentence):
        name = _trimmed(match[0])
        if words.jobs.search(folded(name)) or has_degree(name):
            # "Professor of Geology" is a job, and "Secretary of the Geological Society" has a name.
            if (inner := re.search(r" of the (.+)", name)) and _is_of_a_kind(inner[1]):
                yield inner[1]
        elif _is_distinct(name) and (
            _is_of_a_kind(name)
            or _AFTER_AT.search(sentence, max(match.start() - 30, 0), match.start())
        ):
            yield name


def employers_in(lines: Sequence[str]) -> Iterator[str]:
    """Yield the names that stand by themselves beside a job, as in the entries of a CV."""
    cut = (_BETWEEN_PARTS.split(line) for line in lines if not _PLACE.search(line))
    parts = list(filter(None, (_trimmed(_DATE.sub("", part)) for each in cut for part in each)))
    is_job = [
        len(part.split()) < 7 and bool(vocabulary().jobs.search(folded(part))) for part in parts
    ]
    for index in (index for index, each in enumerate(is_job) if each):
        beside = (at for at in (index + 1, index - 1) if 0 <= at < len(parts) and not is_job[at])
        names = (parts[at] for at in beside if _NAME.fullmatch(parts[at]))
        yield from islice((n for n in names if _is_distinct(n) and not has_degree(n)), 1)


def short_forms(name: str, language: str = "en") -> Iterator[str]:
    """Yield an employer's name without its legal suffix, and its first word if that is no word."""
    if (bare := _LEGAL_SUFFIX.sub("", name)) != name and _is_distinct(bare):
        yield bare
    first, *others = bare.split() or [""]
    # A school is named for its town.
    is_employer = others and not vocabulary().schools.search(folded(name))
    is_name = len(first) >= _SHORTEST_FIRST_WORD and first.isalpha() and _is_distinct(first)
    is_word = (first.lower() in _words(each) for each in ("en", language))
    if is_employer and is_name and not any(is_word):
        yield first


def acronyms_in(text: str) -> Iterator[tuple[str, str]]:
    """Yield each acronym that a text defines, with the name that it stands for."""
    for match in _DEFINED.finditer(text):
        if match[1]:
            start = max(match.start() - 120, 0)
            names = [m for m in _NAME.finditer(text, start, match.start()) if m.end() == m.endpos]
        else:
            names = list(filter(None, [_NAME.match(text, match.end())]))
        for name in (_trimmed(each[0]) for each in names):
            if (acronym := match[1] or match[2])[0] == name[:1]:
                yield acronym, name


def jobs_in(text: str) -> Iterator[str]:
    """Yield the jobs that a sentence or a line names, with the word before where it is a title."""
    words = vocabulary()
    for match in re.finditer(r"(?=\b((?:[^\W\d_a-z]\w+ )?)(\w+))\w", text):
        if words.jobs.fullmatch(job := folded(match[2])):
            if match[1] and match[2][0].isupper():
                yield match[1] + match[2]
            if not words.vague_jobs.fullmatch(job):
                yield from (match[2].lower(), match[2].capitalize(), match[2])


def other_career(text: str) -> str:
    """Return the text with another job for each job, and another word for each proper name."""

    def other(match: re.Match[str]) -> str:
        word, words = match[0], vocabulary()
        if words.jobs.fullmatch(folded(word)):
            job = "engineer" if folded(word) == "architect" else "architect"
            return job.capitalize() if word[0].isupper() else job
        is_proper = word[0].isupper() and own_part(folded(word)) and not has_degree(word)
        return "Velmorthorpe" if is_proper else word

    return re.sub(r"[^\W\d_]{3,}", other, text)


@cache
def _words(language: str) -> Container[str]:
    from spellchecker import SpellChecker

    is_known = language in SpellChecker.languages()
    return SpellChecker(language).word_frequency.dictionary if is_known else ()


def _trimmed(name: str) -> str:
    bare = re.sub(r"\A(?:The|At|In|From|Since)\s+(?:the\s+)?|['’]s\Z", "", name)
    words = bare.strip(" .").split()
    while words and vocabulary().months.fullmatch(folded(words[-1]).rstrip(".")):
        words.pop()
    return " ".join(words)


def _is_distinct(name: str) -> bool:
    return len(name) >= _SHORTEST and bool(own_part(folded(name)))


def _is_of_a_kind(name: str) -> bool:
    plain, words = folded(name), vocabulary()
    return bool(words.schools.search(plain) or words.employers.search(plain))


def own_part(plain: str) -> str:
    """Return the letters that set a folded name apart: "velmor" of "university of velmor"."""
    words = vocabulary()
    return _FILLER.sub("", words.schools.sub("", words.employers.sub("", plain)))


class Mentions:
    """Finds whole mentions of some names. One in a URL, a path or a file's name is none.

    With `passages`, it finds quotations from those too.
    """

    def __init__(
        self, names: Mapping[str, Category] | None = None, passages: Iterable[str] = ()
    ) -> None:
        self.names = dict(names or {})
        self._by_first_token: dict[str, list[tuple[list[str], str]]] = {}
        self._quotations: set[int] = set()
        short = []
        for passage in passages:
            self._quotations.update(_digests(tokens := _tokens(passage)))
            short += [passage] * (len(tokens) < _QUOTATION and any(map(str.isalpha, passage)))
        for name in sorted({*self.names, *short}, key=lambda name: (-len(name), name)):
            if tokens := _tokens(name):
                self._by_first_token.setdefault(tokens[0], []).append((tokens, name))

    def __bool__(self) -> bool:
        return bool(self._by_first_token or self._quotations)

    def find(self, text: str) -> Iterator[tuple[Span, str]]:
        """Yield each place with its name, or with "" for a quotation. They may overlap."""
        found = list(_TOKEN.finditer(text)) if self else []
        tokens = [_plain(each[0]) for each in found]
        for at, token in enumerate(tokens):
            for wanted, name in self._by_first_token.get(token, ()):
                if tokens[at : at + len(wanted)] == wanted:
                    span = Span(found[at].start(), found[at + len(wanted) - 1].end())
                    # One word alone may be an ordinary word in lower case, as "Shell" is.
                    is_same = len(wanted) > 1 or found[at][0] in (name, name.upper())
                    if is_same and _is_whole(text, span):
                        yield span, name
                        break
        for at, digest in enumerate(_digests(tokens) if self._quotations else ()):
            if digest in self._quotations:
                yield Span(found[at].start(), found[at + _QUOTATION - 1].end()), ""


def _tokens(text: str) -> list[str]:
    return list(map(_plain, _TOKEN.findall(text)))


def _plain(token: str) -> str:
    return "'" if token == "’" else token.lower()


def _digests(tokens: Sequence[str]) -> Iterator[int]:
    for at in range(len(tokens) - _QUOTATION + 1):
        data = " ".join(tokens[at : at + _QUOTATION]).encode(errors="surrogatepass")
        yield zlib.crc32(data) << 32 | zlib.adler32(data)


def _is_whole(text: str, span: Span) -> bool:
    before, after = text[max(span.start - 2, 0) : span.start], text[span.end : span.end + 2]
    in_a_path = re.search(r"[\w/][/.@=#]\Z|(?:\A|[\"'(])[/#]\Z", before)
    return not in_a_path and not re.match(r"[./@][a-z]", after)


class Slugs:
    """Finds names in URLs and in the names of files, where they lose spaces and capitals."""

    def __init__(self, names: Mapping[str, Category]) -> None:
        self._names: dict[str, str] = {}
        for name, category in names.items():
            words = _LETTERS.findall(folded(name))
            forms = ["".join(words), own_part(folded(name))]
            if category == "name" and words:
                forms += (words[-1], words[0] + words[-1], words[0][0] + words[-1])
            self._names |= {form: name for form in forms if len(form) >= _SHORTEST_SLUG}

    def find(self, address: str) -> Iterator[str]:
        words = _LETTERS.findall(folded(unquote(address))) if self._names else []
        for start in range(len(words)):
            for end in range(start + 1, min(start + _MOST_WORDS, len(words)) + 1):
                if name := self._names.get("".join(words[start:end])):
                    yield name
