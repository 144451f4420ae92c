"""Find email addresses that we were not told, plain or spelled out.

The search starts from each "@", "at" or other sign, and looks a bounded way to both sides, so
it is linear.
"""

import re
from collections.abc import Iterator

from falsetrail.scan import Sighting, Span, context
from falsetrail.scan.context import MAIL_WORD, has_usual_ending, is_labelled
from falsetrail.scan.spelling import AT_SIGN, AT_WORDS, CJK, DOT_SIGN, RAISED, words

_AT = re.compile(AT_SIGN, re.IGNORECASE)
# The middle of every other at sign. Each pattern starts with a literal, which is sought fast.
_MIDDLES = {
    **{text: re.compile(re.escape(text)) for text in ("＠", "%40", "\\u0040", "(a)", "(A)")},
    **{
        word: re.compile(rf"{word}(?<![^\W_]{word})(?![^\W_])")
        for each in AT_WORDS
        for word in (each, each.upper())
    },
}
_PLAIN_AT, _WORD_AT = re.compile("@"), re.compile(r"(?<![^\W_])(?:at|At|AT)(?![^\W_])")
_UNUSUAL = "at a domain with an unusual ending"
_CHAR = rf"[^\W{CJK}{RAISED}]"
_DOT = rf"(?:[.．]|[^\S\n]*(?![.．。]){DOT_SIGN}[^\S\n]*|[^\S\n][.][^\S\n])"
_LOCAL_WORD = rf"(?:{_CHAR}|[+'’%-])+(?!{_CHAR}|[+'’%-])"
_GOES_ON = rf"(?![_-](?i:dot)[_-])(?:{_CHAR}|-)"
_LABEL = rf"(?:{_GOES_ON})+(?!{_GOES_ON})"
_LETTER = rf"[^\W\d_{CJK}{RAISED}]"
_ENDING = rf"(?:{_LETTER}{{24}}|{_LETTER}{{2,23}}(?!{_LETTER}))"
_LOCAL = re.compile(rf"(?<!{_CHAR})((?:{_LOCAL_WORD}{_DOT})*{_LOCAL_WORD})[^\S\n]{{0,3}}\Z", re.I)
#: Everyone knows how these end, so people leave that off.
_PROVIDER = r"(?:g|hot|proton)mail\b|icloud\b"
_DOMAIN = re.compile(rf"(?i)[^\S\n]{{0,3}}((?:{_LABEL}{_DOT})+{_ENDING}|{_PROVIDER})(?![\d_]|-\w)")
# A footnote's number, Markdown's underscores or a suffix ("-ra", in Hungarian) may follow.
_BEFORE_A_MARK = re.compile(
    rf"((?:{_LABEL}\.)+{_ENDING})(?=(?:\d{{1,2}}|_+|-{_LETTER}{{1,8}})(?![\w@]|[.-]\w))"
)
#: A symbol, or words in brackets, before what may be a domain. Punctuation is none.
_OTHER_SIGN = re.compile(
    r"[^\w\s.,;:/\\|)\]}>\"'`’‘“”«»=…?!，。、：；）】@＠–—\u200b-\u200f\ufe0f-](?:(?<![\[({<（【])\ufe0f?|"
    r"(?<=[\[({<（【]) ?[^\s\])}>）】]{1,14}(?: [^\W\d]{1,8}){0,3} ?[\])}>）】])"
    rf"(?=[^\S\n]{{0,3}}[a-z\d-]{{1,63}}(?:\.[a-z]|[^\S\n]?(?i:{DOT_SIGN})(?<!\.)))"
)
_SOURCE_FILES = (".py", ".sh", ".md", ".pl", ".rs", ".so")
_PLAIN_LINE = re.compile(
    r"[a-z0-9]+(?:\.[a-z0-9]+)*@(?:[a-z0-9]{1,40}\.){1,3}[a-z]{2,24}(?=\n)", re.ASCII
)
#: "jo/admin@" goes whole: a slash may be part of a name.
_BEFORE_A_SLASH = re.compile(r"(?<![^\s(])[a-z]+/\Z")
_ANY_DOT = re.compile(_DOT, re.IGNORECASE)
#: The authors of a paper: {ann, bo}@quillby.org.
_GROUP = re.compile(r"\{[\w.-]+(?: ?[,|] ?[\w.-]+)+\}\Z")
_BACKWARDS = re.compile(r"(?<![\w.@-])(?:gro|moc|ude|ten|vog|[a-z]{2})(?:\.[\w-]+)+@[\w.+-]*\w")
_CUE = re.compile(rf"(?i)(?:{MAIL_WORD}|\bwrite|\breach|schreib|écri)[^\n.]{{0,20}}\s*\Z")
_FILE_TYPES = frozenset(
    "png jpg jpeg gif svg webp avif js css html pdf json xml txt conf service socket timer target "
    "mount slice".split()
)
_NOBODY = re.compile(r"(?i)\b(?:no-?reply|do-?not-?reply)\b")
_MESSAGE = re.compile(r"(?i)\b(?:message-id|in-reply-to|references|content-id|cid)\W{1,4}\Z")
# Words that stand before "at some.site" in ordinary prose.
_PROSE = frozenset(
    "me us it them him her are is was available online here out up now work works worked working "
    "look found hosted published more blog live site page home mail email contact".split()
)
#: "The value at this point is" has the shape of an address, in words that are all prose.
_IN_PLAIN_WORDS = re.compile(r"[a-z\s]+\spoint\s+[a-z]+|[a-z]+\s+dot\s+(?:i[nst]|a[st]|to|by|so)")
_QUOTES = "'’-"
_REACH = 96


def at_signs(text: str) -> Iterator[re.Match[str]]:
    """Yield each "@", "[at]" and the like."""
    middles = [each.span() for each in _PLAIN_AT.finditer(text)]
    middles += (span for span in words(text, b"at") if _WORD_AT.match(text, span[0]))
    for literal, pattern in _MIDDLES.items():
        # One character is sought far faster than several.
        if literal[0] in text and literal in text:
            middles += (each.span() for each in pattern.finditer(text))
    done = 0
    for start, end in sorted(middles):
        sign = _AT.search(text, max(start - 3, done), end + 3)
        if sign and sign.start() <= start < sign.end():
            done = sign.end()
            yield sign


def sight_emails(text: str) -> Iterator[Sighting]:
    for sign in at_signs(text):
        start, end = sign.span()
        if plain := _plain_sighting(text, start):
            yield plain
            continue
        domain = _domain_after(text, end)
        local = domain and _local_before(text, start)
        if domain and local and local[1].strip(_QUOTES + "_"):
            marks = _QUOTES + "_" * text.startswith("_", domain.end())
            name = _ANY_DOT.sub(".", local[1]).lstrip(marks).replace("’", "'")
            first = local.end(1) - len(local[1].lstrip(marks))
            joined = _BEFORE_A_SLASH.search(text, max(first - 24, 0), first)
            span = Span(joined.start() if joined else first, domain.end())
            email = f"{name}@{_without_next_word(_ANY_DOT.sub('.', domain[1]))}"
            doubt = _spelling_doubt(text, local, sign, domain)
            if doubt is not None and (other := _doubt(text, email, span)) is not None:
                yield Sighting("email", email, span, other or doubt)
        elif domain and (group := _GROUP.search(context.line_before(text, start))):
            span = Span(start - len(group[0]), domain.end())
            doubt = "" if has_usual_ending(domain[1]) else _UNUSUAL
            yield Sighting("email", text[slice(*span)], span, doubt)
        elif sign[0] == "@":
            yield from _written_backwards(text, start)
    yield from filter(None, (_with_other_sign(text, sign) for sign in _OTHER_SIGN.finditer(text)))


def _with_other_sign(text: str, sign: re.Match[str]) -> Sighting | None:
    """Any mark or bracketed word may stand for the "@". Only a label makes that sure."""
    if re.fullmatch(AT_SIGN, sign[0], re.IGNORECASE):
        return None
    domain = _domain_after(text, sign.end())
    local = domain and _local_before(text, sign.start())
    if not domain or not local or not has_usual_ending(host := _ANY_DOT.sub(".", domain[1])):
        return None
    name, span = _ANY_DOT.sub(".", local[1]), Span(local.start(1), domain.end())
    is_spaced, is_cued = local.end(1) < sign.start(), is_labelled(text, span.start)
    is_prose = (is_spaced and not name.islower()) or name.lower() in _PROSE or len(name) < 2
    # These also part the items of a footer, whose names have no dot, or are sites themselves.
    is_prose = is_prose or (sign[0] in "·•©®→" and ("." not in name or has_usual_ending(name)))
    is_code = host.endswith(_SOURCE_FILES) or re.match(r"[/(]\w|=", text[span.end : span.end + 2])
    if not is_cued and (is_prose or is_code or host.startswith("www.") or not host.islower()):
        return None
    doubt = _doubt(text, f"{name}@{host}", span)
    other = "" if is_cued else "written with another sign for the @"
    return None if doubt is None else Sighting("email", f"{name}@{host}", span, doubt or other)


def _plain_sighting(text: str, sign: int) -> Sighting | None:
    """A quick way for the commonest case: an address in lower case, on a line of its own."""
    start = text.rfind("\n", max(sign - _REACH, 0), sign) + 1
    if start and (line := _PLAIN_LINE.match(text, start)):
        email, span = line[0], Span(*line.span())
        if (doubt := _doubt(text, email, span)) is not None:
            return Sighting("email", email, span, doubt)
    return None


def _domain_after(text: str, sign: int) -> re.Match[str] | None:
    limit = sign + 2 * _REACH
    marked = _BEFORE_A_MARK.match(text, sign, limit) if text[sign - 1] == "@" else None
    return marked if marked and has_usual_ending(marked[1]) else _DOMAIN.match(text, sign, limit)


def _local_before(text: str, sign: int) -> re.Match[str] | None:
    start = max(sign - _REACH, 0)
    return _LOCAL.search(text, max(start, text.rfind("\n", start, sign)), sign)


def _without_next_word(domain: str) -> str:
    """Less what only lost its space, as in "quillby.orgPhone" and "quillby.org.Then"."""
    if domain.islower():
        return domain
    glued = re.fullmatch(r"([a-z\d.-]+\.([a-z]+))\.?[A-Z][a-z]+", domain)
    return glued[1] if glued and has_usual_ending(glued[2]) else domain


def _written_backwards(text: str, sign: int) -> Iterator[Sighting]:
    for match in _BACKWARDS.finditer(text, max(sign - _REACH, 0), sign + _REACH):
        if match.start() < sign < match.end() and match[0][-1].isalpha():
            doubt = f"{match[0][::-1]} written backwards"
            yield Sighting("email", match[0], Span(*match.span()), doubt)


def _doubt(text: str, email: str, span: Span) -> str | None:
    """None where it is no address at all."""
    name, _, domain = email.lower().rpartition("@")
    before = text[max(span.start - 40, 0) : span.start]
    is_handle = before.endswith("@") and not before[-2:-1].isalnum()
    if domain.rpartition(".")[2] in _FILE_TYPES or name == "git" or is_handle:
        return None
    if before.endswith("$"):
        return "written like a variable"
    if len(name) > 40 or sum(map(str.isdecimal, name)) > 11 or _MESSAGE.search(before[-16:]):
        return "written like the id of a message"
    if "reply" in name + domain and _NOBODY.search(email):
        return "an address that nobody reads"
    if has_usual_ending(domain) and not context.is_example(email):
        return ""
    if context.stands_alone(text, span) or context.is_offered(text, email, span):
        return ""
    if context.is_example(email):
        return context.EXAMPLE
    return "" if _CUE.search(before) else _UNUSUAL


def _spelling_doubt(
    text: str, local: re.Match[str], sign: re.Match[str], domain: re.Match[str]
) -> str | None:
    """Whether "john at doe.com" is an address, when "Engineer @ Acme.io" has the same shape."""
    spaced_before, spaced_after = local.end(1) < sign.start(), domain.start(1) > sign.end()
    if sign[0].lower() not in ("at", *AT_WORDS) and not (
        sign[0] == "@" and (spaced_before or spaced_after)
    ):
        # "look-at-me.html" and "created_at_utc.date" are names in code.
        is_joined = sign[0][0] in "-_*/\\=+#'\"" and not spaced_before
        return "joined like a name in code" if is_joined and sign[0].islower() else ""
    before, name = text[max(local.start() - 40, 0) : local.start()], local[1].lower()
    after = text[domain.end() : domain.end() + 40]
    if re.match(r"[/:]\w|\(", after) or domain[1].lower().startswith("www."):
        return None
    is_cued = bool(_CUE.search(before))
    is_alone = _is_set_apart(before, after)
    if sign[0] == "@" and spaced_before != spaced_after:
        is_likely = name not in _PROSE and local[1].islower() and has_usual_ending(domain[1])
        return (
            ("" if is_labelled(text, local.start()) else "parted by a space") if is_likely else None
        )
    if sign[0] == "at" and _IN_PLAIN_WORDS.fullmatch(domain[1]) and not (is_cued or is_alone):
        return None if " dot " not in domain[1] else "written like a sentence"
    if re.search(r"[\s\[({]", domain[1]):
        return "" if name not in _PROSE or name in ("me", "mail", "contact") else None
    if name in _PROSE:
        return "" if is_alone and local[1] in ("me", "mail", "contact") else None
    is_lower_case = local[1].islower() and domain[1].islower()
    if is_labelled(text, local.start()) or (is_lower_case and (is_alone or sign[0] == "AT")):
        return ""
    is_file = domain[1].endswith(_SOURCE_FILES)
    has_marks = is_lower_case and bool(re.search(r"[._\d]", name))
    if has_marks and (is_cued or "." in name) and has_usual_ending(domain[1]) and not is_file:
        return ""
    is_likely = is_cued or has_marks or (is_lower_case and has_usual_ending(domain[1]))
    return 'perhaps only the word "at"' if is_likely else None


def _is_set_apart(before: str, after: str) -> bool:
    return bool(
        re.search(r"(?:\A|[\n|·•:(<])\s*\Z", before) and re.match(r"\s*?(?:\Z|[\n|·•)>])", after)
    )
