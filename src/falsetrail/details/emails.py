"""Find email addresses that we were not told, plain or spelled out.

The search starts from each "@" or "at" and looks a bounded way to both sides, so it is linear.
"""

import re

from falsetrail.details.spelling import AT_SIGN, DOT_SIGN, ZERO_WIDTH

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_CHAR = rf"[^\W{_CJK}]"
_DOT = rf"(?:[.．]|[^\S\n]*+(?![.．。]){DOT_SIGN}[^\S\n]*+|[^\S\n][.][^\S\n])"
_LOCAL_WORD = rf"(?:{_CHAR}|[+'%-])++"
_LABEL = rf"(?:{_CHAR}|-)++"
_AT = re.compile(AT_SIGN, re.IGNORECASE)
_LOCAL = re.compile(rf"(?<!{_CHAR})((?:{_LOCAL_WORD}{_DOT})*+{_LOCAL_WORD})[^\S\n]{{0,3}}\Z", re.I)
_DOMAIN = re.compile(rf"[^\S\n]{{0,3}}((?:{_LABEL}{_DOT})+[^\W\d_{_CJK}]{{2,24}}+)(?![\d-])", re.I)
_ANY_DOT = re.compile(_DOT, re.IGNORECASE)
_INVISIBLE = re.compile(f"[{ZERO_WIDTH}]")
_CUE = re.compile(r"(?:e-?mail|mail|contact|courriel|correo|邮箱)[^\n.]{0,20}\s*\Z", re.IGNORECASE)
_FILE_TYPES = ("png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "js", "css", "html", "pdf")
# Words that stand before "at some.site" in ordinary prose.
_PROSE = frozenset(
    "me us it them him her are is was available online here out up now work works worked working "
    "look found hosted published more blog live site page home mail email contact".split()
)
_REACH = 96


def find_emails(text: str) -> list[str]:
    """Each address once, as a mail program wants it, in the order met."""
    text = _INVISIBLE.sub("", text)
    found: dict[str, str] = {}
    for sign in _AT.finditer(text):
        domain = _DOMAIN.match(text, sign.end(), sign.end() + 2 * _REACH)
        local = domain and _LOCAL.search(text, max(sign.start() - _REACH, 0), sign.start())
        if domain and local and _is_address(text, local, sign, domain):
            email = f"{_ANY_DOT.sub('.', local[1]).lstrip(_QUOTES)}@{_ANY_DOT.sub('.', domain[1])}"
            found.setdefault(email.casefold(), email)
    return list(found.values())


_QUOTES = "'-"


def _is_address(
    text: str, local: re.Match[str], sign: re.Match[str], domain: re.Match[str]
) -> bool:
    before, after = text[max(local.start() - 40, 0) : local.start()], text[domain.end() :][:40]
    is_handle_or_url = before.endswith(("@", "//")) or re.match(r"[/:]\w", after)
    if domain[1].lower().rpartition(".")[2] in _FILE_TYPES or not local[1].strip(_QUOTES):
        return False
    spaced_before, spaced_after = local.end(1) < sign.start(), domain.start(1) > sign.end()
    if sign[0].lower() != "at" and not (sign[0] == "@" and (spaced_before or spaced_after)):
        return not before.endswith(("@", "//")) and local[1] != "git"
    # "john at doe.com" and "Engineer @ Acme.io" have one shape; the first needs some other sign.
    if is_handle_or_url or domain[1].lower().startswith("www."):
        return False
    if sign[0] == "@" and spaced_before != spaced_after:
        return bool(_CUE.search(before)) and local[1].lower() not in _PROSE
    if re.search(r"[\s\[({]", domain[1]):
        return local[1].lower() not in _PROSE or local[1].lower() in ("me", "mail", "contact")
    if local[1].lower() in _PROSE:
        return _stands_alone(before, after) and local[1] in ("me", "mail", "contact")
    is_lower_case = local[1].islower() and domain[1].islower()
    return bool(
        _CUE.search(before)
        or (sign[0] == "AT" and is_lower_case)
        or (is_lower_case and (re.search(r"[._\d]", local[1]) or _stands_alone(before, after)))
    )


def _stands_alone(before: str, after: str) -> bool:
    return bool(
        re.search(r"(?:\A|[\n|·•:(<])\s*\Z", before) and re.match(r"\s*?(?:\Z|[\n|·•)>])", after)
    )
