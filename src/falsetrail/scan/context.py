"""What a value stands in, where that makes it something else: a command, a URL, a code sample."""

import re
from collections.abc import Iterator
from functools import lru_cache

from phonenumbers import SUPPORTED_REGIONS

from falsetrail.scan import Category, Match, Regions, Sighting, Span
from falsetrail.scan.layers import Layer

COMMAND = "a command"
SAMPLE = "a code sample"
IDENTIFIER = "a web address or an identifier"
HANDLE = "a social handle, which gives the address away"
SIGNED = "signed text"
#: The doubt about an address that is most likely the author's of a library or a theme.
CREDIT = "in a licence, a library, or the comment or message of a script"
LOGIN = "written like a login or a social handle"
#: The end of a field that may have cut an address or a number short.
CUT_SHORT = re.compile(r'@[\w.-]{0,80}(?=["<\n]|\Z)|\+\d[\d ()-]{6,16}(?=["<\n]|\Z)')

_REACH = 200
_URL_CHAR = r"[\w/:.?&=%#@~+!*$-]"
_URL_START = re.compile(
    rf"(?:://|\bwww\.|\b(?:acct|tag|urn|did|doi|xmpp|sips?):|(?<![\w.@-])\.{{0,2}}/(?=\w)|"
    rf"\.[a-z]{{2,4}}/"
    rf"|\b10\.\d{{4,5}}/){_URL_CHAR}*\Z",
    re.ASCII,
)
_CONTACT_LINK = re.compile(r"(?i)\b(?:mailto|tel|sms|callto|fax):(?:[^\s\"'<>]*[,=]|/*)\Z")
_PATH_AFTER = re.compile(r"/[\w~](?![\w.+-]*@)|:[/~]|:[\w.-]+(?:/|\.git\b)|:\d{2,5}\b(?![ -]\d)")
_FILE_AFTER = re.compile(r"[\w-]*\.(?:html?|php|jpe?g|png|svg|webp|gif|pdf|vcf|json|md)\b")

#: These take user@host. In prose, too, what follows them is no mailbox.
_REMOTE_PROGRAMS = "ssh|scp|sftp|rsync|mosh|ssh-copy-id|autossh|sshfs|kinit|rlogin|systemctl"
_PROGRAMS = (
    "git|gpg2?|curl|wget|psql|mysql|docker|kubectl|npm|npx|yarn|pip|sudo|openssl|certbot|sendmail|"
    "export|echo|gcloud|aws|journalctl|keytool|svn|hg|cvs"
)
_ENGLISH = r"(?:to|me|us|at|or|and|the|is|for|from|with|by|on|via|please|contact|e?mail)\b(?![.=])"
_ARGUMENT = rf"(?!{_ENGLISH})\S*[^\s,:]\s+"
_LAST = r"""(?:\S*[=:/"']|["'][^"']*)?\Z"""
_COMMAND = re.compile(
    rf"(?<![\w./-])(?:{_REMOTE_PROGRAMS})\s+(?:{_ARGUMENT}){{0,8}}{_LAST}"
    rf"|(?:\A|[`|;&(]|\A\W*\w*[$%#>])\s*(?:{_PROGRAMS})\s+(?:{_ARGUMENT}){{0,8}}{_LAST}"
    rf"|\|\s*(?:mailx?|mutt)\s+(?:{_ARGUMENT}){{0,8}}{_LAST}"
    # Any program, where an option comes just before.
    rf"|\w\s+(?:--[a-z][a-z-]+[=\s]|-[a-zA-Z]{{1,2}}\s)\s*(?:{_ARGUMENT}){{0,3}}{_LAST}"
)
_CODE_SIGN = re.compile(r"""[={}\\`]|;\s*$|\w\(|\w\[|::|->|\$\w|^\s*(?:>>>|[$%] )|["'],?\s*$""")
_CONTACT_WORD = re.compile(
    r"(?i)\b(?:e-?mail|mail|contact|write|call|phone|tel|fax|mobile|address|office)\b"
    r"(?: (?:me|us|to|at|on))*\W*\Z"
)
# It ends, and within one element or string: anyone can write its first line into a comment.
_SIGNED = re.compile(
    r"-----BEGIN PGP SIGNED MESSAGE-----(?:(?!</\w|\", ?\"|-----BEGIN PGP SIGNED).)*?"
    r"-----END PGP SIGNATURE-----",
    re.DOTALL,
)

EXAMPLE = "written like an example"
#: The doubts that say that a text has made a value up.
MADE_UP = (EXAMPLE, f"in {SAMPLE}")
MAIL_WORD = (
    r"(?:e-?mail|mail|contact|kontakt|courriel|correo|邮箱|邮件|メール|почта|e-post|sähköposti|"
    r"correio|posta|이메일|電郵|郵箱)"
)

_DOMAIN = re.compile(
    r"(?i)(?:\A|\.)(?:example\d?\.[a-z.]{2,6}|(?:my|your|some|any|other|the|sub)?[-.]?"
    r"(?:domain|dom|host|hostname|company|site|server|realm|where|isp)\d?(?:\.(?:co|ac|com|"
    r"org))?\.[a-z]+"
    r"|(?:foo|bar|baz|foobar|abc|xyz|x+|[a-c])\.(?:com|org|net|bar|example)|tld|invalid|local|"
    r"localhost|localdomain|domain)\Z"
)
_NAME = re.compile(
    r"(?i)(?:(?:my|some|any|other|new|old)?[._-]?(?:user|username|name|login|address|email|account)"
    r"|foo|bar|baz|you|someone|somebody|nobody|test|x+|local-?part|sender|recipient|"
    r"(?:first|given|vor)(?:name)?[._](?:last|family|sur|nach)(?:name)?|package|list|"
    # A pattern for the reader to fill in.
    r"(?:you[-_]|your[-_.]).*|your(?:name|e?mail|user|login|id|address).*|[a-z]+-?name|.*(?:xxx|"
    r"nnn).*|123\d*(?:-.*)?)\d?(?:\+.*)?"
)
_LABELLED = re.compile(rf"(?i)(?:\A|[\n|·•])\W*{MAIL_WORD}(?: (?:me|us)(?: at)?)?\W*\Z")
_INVITATION = re.compile(
    r"(?i)(?:(?:\A|[.!?\n]\s*|please |or )(?:write(?: to)?|e?-?mail|contact|ask)|"
    r"\b(?:me|us)(?: at| on| via)?|\bmy e?-?mail(?: address)? is)[\s:]*\Z"
)
_INTRODUCTION = re.compile(
    r"(?i)(?<![\w.@-])(?:examples?\b(?!\.\w)|e\.g\.|suppose|would be|for instance)"
)

_BROKEN_DOMAIN = re.compile(
    r"(@[\w.-]{0,80})[^\S\n]*\n[^\S\n]*([a-z\d.-][\w.-]{0,80})(?![\w.@/:-])"
)
# The start of a name stands on a line of its own, or after a label.
_BROKEN_NAME = re.compile(
    r"(?m)((?:^|: ?)[a-z][a-z\d._+-]{0,60})[^\S\n]*\n[^\S\n]*(?=([a-z\d._+-]{0,60})@[\w-]+\.)"
)
_BROKEN_NUMBER = re.compile(
    r"(\+\d[\d ().-]{0,11}|\(\d{3}\)(?: \d{3}-)?|\b\d{3}-(?:\d{3}-)?)[^\S\n]*\n[^\S\n]*(?=\d{2})"
)
#: A number with its country's code that has this many digits may be complete.
_COMPLETE = 9
#: An address wraps only in a column of fewer characters.
_NARROW = 45

#: Beside these and the countries', an ending is more often a typo or a name in code than a domain.
_COMMON_ENDINGS = frozenset(
    "com org net edu gov mil int info biz name pro dev app xyz online site tech email blog cloud "
    "design studio art shop page law eus cat gal scot wales berlin london nyc swiss coop museum "
    "aero social systems digital agency academy science institute example test uk eu su".split()
)


def signed_regions(text: str) -> Regions:
    found = _SIGNED.finditer(text) if "-----BEGIN" in text else ()
    return Regions(Span(*match.span()) for match in found)


def line_before(text: str, position: int) -> str:
    start = max(position - _REACH, 0)
    return text[max(start, text.rfind("\n", start, position) + 1) : position]


def line_after(text: str, position: int) -> str:
    return text[position : position + _REACH].partition("\n")[0]


def enclosure(text: str, category: Category, span: Span) -> str:
    """What would break if the value were taken out of this place; "" where nothing would."""
    before = line_before(text, span.start)
    if word := before.rpartition(" ")[2]:
        if _CONTACT_LINK.search(word):
            return ""
        if category == "email" and re.search(r"(?<!\w)@\Z", word[-2:]):
            return HANDLE
        if _URL_START.search(word):
            return IDENTIFIER
    if (_PATH_AFTER if category == "email" else _FILE_AFTER).match(text, span.end):
        return IDENTIFIER
    return COMMAND if " " in before.lstrip() and _COMMAND.search(before) else ""


def is_in_sample(text: str, span: Span, block: Span) -> bool:
    """Return whether a value in a monospace block stands in code, and not in a mere typeface."""
    before = text[max(block.start, span.start - _REACH) : span.start].rpartition("\n")[2]
    after = line_after(text, span.end)[: max(block.end - span.end, 0)]
    if _CODE_SIGN.search(before + after) or before.endswith(("'", '"')):
        return True
    if _CONTACT_WORD.search(before):
        return False
    # A line of settings has a keyword or two, where a person's has a name or a sentence.
    words = re.findall(r"[^\W\d_]+", re.sub(r"\S*@\S*", "", before))
    if words and len(words) < 4 and not (all(map(str.istitle, words)) and _is_name(words, before)):
        return True
    near = text[max(block.start, span.start - 600) : min(block.end, span.end + 600)]
    lines = [line for line in near.splitlines() if line.strip()]
    return 4 * sum(bool(_CODE_SIGN.search(line)) for line in lines) > len(lines)


def _is_name(words: list[str], before: str) -> bool:
    return len(words) > 1 or before.rstrip().endswith((":", "<", "(", ",", "-", "–"))


def stands_alone(text: str, span: Span) -> bool:
    """Return whether it is alone on a line, in a cell, or between bullets or wide gaps."""
    before, after = line_before(text, span.start)[-40:], line_after(text, span.end)[:40]
    return bool(
        re.search(r"(?:\A|[|·•\t]|\s\s)[^\w]*\Z", before)
        and re.match(r"[\s.]*?(?:\Z|[|·•\t]|(?<!\.)\s\s)", after)
    )


@lru_cache(maxsize=256)
def is_example(email: str) -> bool:
    name, _, domain = email.rpartition("@")
    return bool(_NAME.fullmatch(name) or _DOMAIN.search(domain))


def is_labelled(text: str, start: int) -> bool:
    return bool(_LABELLED.search(text[max(start - 40, 0) : start]))


def is_offered(text: str, email: str, span: Span) -> bool:
    """Whether the text labels the address, or asks the reader to write to it."""
    is_invited = _INVITATION.search(text[max(span.start - 40, 0) : span.start])
    is_somebodys = not _NAME.fullmatch(email.rpartition("@")[0])
    return is_labelled(text, span.start) or (bool(is_invited) and is_somebodys)


def has_usual_ending(domain: str) -> bool:
    ending = domain.rpartition(".")[2].lower()
    return ending in _COMMON_ENDINGS or not ending.isascii() or ending.upper() in SUPPORTED_REGIONS


def is_code(text: str, found: Match, monospace: Regions, samples: Regions) -> bool:
    """Return whether a value is in code. Monospace alone may be only a typeface."""
    if not (block := monospace.around(found.span.start)):
        return False
    value = found.value
    if found.category == "email" and (is_example(value) or not has_usual_ending(value)):
        is_sample = samples.around(block.start) or is_in_sample(text, found.span, block)
        return bool(is_sample) or not is_offered(text, value, found.span)
    if marked := samples.around(found.span.start):
        low, high = max(marked.start, found.span.start - 99), min(marked.end, found.span.end + 99)
        if text[low:high].strip() != text[slice(*found.span)]:
            return True
    return is_in_sample(text, found.span, block)


def is_reserved_for_a_manual(text: str, found: Sighting, is_manual: bool, is_doubted: bool) -> bool:
    """Return whether an address at .example or .test is one that the text makes up."""
    value, span = found.value, found.span
    if not value.endswith((".example", ".test")):
        return False
    if (not is_doubted and stands_alone(text, span)) or is_offered(text, value, span):
        return False
    return is_manual or bool(_INTRODUCTION.search(text, max(span.start - 160, 0), span.start))


def wraps(text: str) -> Iterator[tuple[Span, str]]:
    """Yield each line break that a narrow column put inside a contact, with what belongs there."""
    for match in _BROKEN_NAME.finditer(text) if "@" in text else ():
        if _is_broken_name(match):
            yield Span(match.end(1), match.end()), ""
    for match in _BROKEN_DOMAIN.finditer(text):
        if _is_broken_domain(*match.groups()):
            yield Span(match.end(1), match.start(2)), ""
    for match in _BROKEN_NUMBER.finditer(text):
        if sum(map(str.isdecimal, start := match[1].rstrip())) < _COMPLETE:
            yield Span(match.start() + len(start), match.end()), "" if start[-1] == "-" else " "


def unwrapped(text: str) -> str:
    return Layer.without(text, wraps(text)).text


def _is_broken_domain(first: str, second: str) -> bool:
    is_complete = "." in first.rstrip(".") and has_usual_ending(first.rstrip("."))
    # "ox.ac" and "uni.edu" are complete, yet ".uk" and "au" can be nothing else.
    goes_on = second[0] == "." or (
        first[-1] == "." and re.fullmatch(r"[a-z]{2}(\.[a-z]{2})?", second)
    )
    whole = (first + second).rstrip(".")
    return bool(goes_on or not is_complete) and "." in whole and has_usual_ending(whole)


def _is_broken_name(match: re.Match[str]) -> bool:
    first, second = match.groups()
    is_site = "." in first.rstrip(".") and has_usual_ending(first.rstrip("."))
    is_joined = not second or (re.search("[._-]", first) and not is_site and first != "e-mail")
    # "...in the archive.\nann@" is the last word of a paragraph, where the line before is long.
    earlier = match.string[max(match.start() - _NARROW, 0) : max(match.start() - 1, 0)]
    ends_prose = (
        first[0] != ":" and first[-1] == "." and "\n" not in earlier and match.start() > _NARROW
    )
    return bool(is_joined) and not ends_prose
