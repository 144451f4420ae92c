"""Findings, and every kind of them with its weight, name, sentence and remedy.

This is the only place where one is worded. Words in braces are filled in by `Kind.found`. Several
kinds may share a name, which is what `[[accept]]` and JSON go by, and which never changes. A remedy
that says "list it under SETTING" or "accept this finding" is printed with the lines to paste.
"""

from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple, get_args

#: "failure": do not deploy. "unknown": a check came to no result. "warning": worth a look.
#: "limit": a scraper gets a value, as the level states. "note": always so, and changes no verdict.
Weight = Literal["failure", "unknown", "warning", "limit", "note"]


@dataclass(frozen=True)
class Finding:
    """One thing that an owner is told. The verdict is made of these.

    Example:
        >>> result = falsetrail.protect("site", "protected", verify=False)
        >>> [each.text for each in result.all_findings if each.weight == "unknown"]
        ['The copy was not verified.']
    """

    weight: Weight
    #: A word or two that stay the same across releases, by which the settings accept it.
    name: str
    #: A sentence without the file's name or any true value. Equal ones are printed once.
    text: str
    #: What to do about it, likewise. A command in it runs as written.
    remedy: str = ""
    #: The path from the site's root; "" where it is about the whole site.
    file: str = ""
    line: int | None = None
    #: The true value that it is about. The settings can accept it by this too.
    value: str = ""
    #: Particulars, which may quote the page. They are kept out of public logs, as `value` is.
    detail: str = ""
    #: The owner's reason, perhaps "", where the settings accept it. It then fails nothing.
    accepted: str | None = None

    @property
    def is_failure(self) -> bool:
        return self.weight == "failure" and self.accepted is None


class Kind(NamedTuple):
    weight: Weight
    name: str
    text: str
    remedy: str = ""

    def found(
        self,
        file: str = "",
        line: int | None = None,
        value: str = "",
        detail: str = "",
        **words: object,
    ) -> Finding:
        """Return a finding of this kind. `words` are printed in logs, so none is a true value."""
        name, text, remedy = (s.format_map(words) for s in (self.name, self.text, self.remedy))
        return Finding(self.weight, name, text, remedy, file, line, value, detail)


_failure, _unknown, _warning, _limit, _note = (partial(Kind, each) for each in get_args(Weight))

_PROTECT_AGAIN = "Protect the original again, as the last step before you deploy."
_KEEP_PUBLIC = 'mark the element around that contact data-falsetrail="public"'
_LOOK = f"Try the copy. If it works, accept this finding. If not, {_KEEP_PUBLIC}."
_SCRIPT = (
    "A script probably reads a contact as the page loads. Let it read when someone acts, or "
    f"{_KEEP_PUBLIC}."
)
_TRY = "Try that in the copy yourself. If it works, accept this finding."
_MEND = "Mend the cause above, and run this again."
_CORRECT = "Correct it, or drop it."
_SITE_URL = "Give the site's address with --site-url."
_UNREACHABLE = "A script may put it together. Write it in the page's text instead."
#: The remedy for a value that --also would protect.
GIVE_IT = "protect it with --also CATEGORY=VALUE"

# The run as a whole

NO_DETAILS = _warning(
    "nothing",
    "No details were found, so nothing is protected.",
    f"If there is one, {GIVE_IT}",
)
UNVERIFIED = _unknown(
    "unverified", "The copy was not verified.", "Run it again without --no-verify."
)
FEWER_GIVEN = _unknown(
    "given",
    "The copy was made with values or selectors that this run lacks.",
    "Give the same --also, --detail and --config as you gave protect.",
)
NOTICE = _note("notice", "{notice}")

# Files that were not read

UNREADABLE = _failure(
    "unreadable",
    "A file could not be read.",
    "Repair it. Or list it under guard, which keeps it for visitors alone.",
)
SERVER_CODE = _failure(
    "server code",
    "A server runs this file, so what it shows cannot be protected here.",
    "Put falsetrail serve before that server. If it shows no contact, accept this finding.",
)
UNREAD_USUAL = _note("unread", "Not read: {kinds}.")
UNREAD = _unknown("unread", UNREAD_USUAL.text, "Look into it, then accept this finding.")

# Contacts that stay plain

LEFT = _failure("left", "The {label} is left in {place}.", "{remedy}")
#: Places in a file that a script loads.
NOT_A_STRING = "a number or a pattern, where no escape can stand"
NOT_JSON = "data that a page loads, in a form without escapes"
SHOWN = "a file that a page shows as it is"
#: The place of a protected value that only the net found.
OUT_OF_REACH = "a form that falsetrail cannot edit"
_MOVE_IT = "Move it into the page's ordinary text."
#: By how the place of a LEFT finding ends. Other places bring their own remedy.
REMEDY_BY_PLACE = {
    NOT_A_STRING: "Write it as a string.",
    NOT_JSON: "Publish that data as JSON.",
    **dict.fromkeys((SHOWN, "a stylesheet", "a text field", "a formula"), _MOVE_IT),
    **dict.fromkeys(("the text of an inline SVG", "the text of a picture"), _MOVE_IT),
    "a tag": "Browsers take <...> for a tag. Write &lt; and &gt; around it.",
    "a drop-down list": "Show a name in the list, and write the contact beside it.",
    "preformatted text": "Use <pre> in place of <xmp>.",
    "a command": f"To hide it there too, {GIVE_IT}",
    "a redirect": "Replace the <meta> tag with a mail link.",
    "a web address or an identifier": "Take it out of that address. Form services offer an id.",
    "attribute of <form>": "Use a form service, or a mail link.",
    "attribute of <input>": "Leave the field empty, or keep the recipient at your form service.",
    OUT_OF_REACH: "Write it as plain text, with a space on either side.",
}
ANCHOR = _failure(
    "anchor",
    "An id spells the {label}, as happens in a heading.",
    "Give the heading an id of its own. In Markdown, end its line with {{#contact}}.",
)
LEFT_OUT = _warning(
    "left out",
    "Another {label} than those given stays plain.",
    "Use --also in place of --detail. If it is public, list it under keep.",
)
UNMATCHED = _warning("unmatched", "A given {label} matches nothing.", _CORRECT)
UNMATCHED_BESIDE_PLAIN = _failure(
    "unmatched",
    "A given {label} matches nothing, and another stands in plain text.",
    "Correct it, or use --also in place of --detail.",
)
POSSIBLE = _warning(
    "possible",
    "A possible {label} was not changed.",
    "If it is none, or public, list it under keep. If it is one: {remedy}",
)
UNLIKELY = _note(
    "possible",
    "These were left, as examples, other numbers, logins or a library's authors.",
    "If one is yours: {remedy}",
)
ON_DOUBT = _note(
    "doubt",
    "These may be no contacts, and were hidden anyway. People still get them.",
    'To leave one plain, put keep = ["VALUE"] in falsetrail.toml.',
)
PUBLIC = _limit(
    "public",
    "Scrapers get a contact in this place, which you leave public.",
    "If that is not meant, drop the mark, or its [[public]] or exclude entry.",
)
BUSINESS = _note(
    "business data",
    "These stay public, since the site's structured data gives them for an organisation.",
    f"To hide one anyway, {GIVE_IT}",
)
GRAVATAR = _warning(
    "gravatar",
    "A Gravatar's URL is a hash of a protected address, which confirms a guess.",
    "Put the picture on your own site.",
)
GUESSABLE = _warning(
    "guessable",
    "An email address can be guessed from the name and a domain in plain sight.",
    "Publish an address that is not made of the name.",
)

# Passages

HIDDEN = _note("hidden", "These passages are hidden. Search engines lose them too.")
MAY_BE_MISSED = _note(
    "missed",
    "A sentence about a career may have been missed.",
    "Read what scrapers now get, with --report FILE.html. Hide a name that is left with "
    '--also work=NAME, and a sentence with data-falsetrail="hide".',
)
ALL_HIDDEN = _note(
    "remainder",
    "Page addresses, file names, pictures, scripts and the tags stay.",
)
PASSAGE_PLAIN = _failure("passage", "Scrapers get a passage that is to be hidden.", _PROTECT_AGAIN)
PASSAGE_READ = _warning(
    "passage",
    "A script shows a hidden passage, so scrapers that run scripts get it.",
    "Write it in the page's HTML only.",
)
FRAMEWORK_TEXT = _warning(
    "framework",
    "A framework draws this page, and its scripts still hold the hidden passages.",
    "Move them out of the part that it draws.",
)
_RENAME = "Rename it or take it out. If you can live with it, accept this finding."
TEXT_LEFT = _warning("text left", "Text in {place} cannot be hidden.", _RENAME)
REMAINDER = _warning("remainder", "Scrapers can still read {what} in {place}.", _RENAME)
CAREER_IN_DOCUMENT = _warning(
    "remainder",
    "This document states what your pages hide.",
    "Link to it from a page, so that it is guarded, or do not publish it.",
)
CAREER_NOT_FOUND = _warning(
    "not found",
    "No {label} was found, so none is hidden.",
    "Leave it out of --hide, or give it with --also {category}=VALUE",
)
SELECTOR_UNMATCHED = UNMATCHED._replace(text="A selector under hide_elements matches nothing.")
CAREER_PLAIN = _warning(
    "career",
    "Your career is still plain text.",
    "Hide it with --hide career. Search engines then lose it too.",
)

# Pages that need the owner's decision

LEGAL_NOTICE = _warning(
    "legal notice",
    "This looks like a legal notice, whose contacts may have to be plain by law.",
    "To leave them, list it under [[public]].",
)
ERROR_PAGE = _warning(
    "error page",
    "Hosts show this page at any depth, where it would miss falsetrail's files.",
    _SITE_URL,
)
OTHER_BASE = _warning(
    "base", "The page's <base> may name a host without falsetrail's files.", _SITE_URL
)
POLICY = _warning(
    "policy",
    "A security policy would block falsetrail's files, so people would get no contacts.",
    "In that file, {changes}.",
)

# Documents and pictures

GUARDED = _note(
    "guarded",
    "Visitors get the original, and scrapers a copy without the contacts.",
    "A public repository shows the original, and so would a sitemap made afterwards.",
)
SINGLE_PAGE = GUARDED._replace(
    name="single page", text="Visitors get the original, and scrapers one page, since {cause}."
)
REDACTED = _note("redacted", "People too get words such as [email address].")
POSITION = _warning(
    "position",
    "This picture's metadata gives a GPS position.",
    "Publish the copy that protect writes.",
)
PICTURE_CLEARED = _note("picture", "This picture's metadata lost a position or a contact.")
RELATIVE_OFFER = _note(
    "site url", "The link in a public copy stops working once that is saved.", _SITE_URL
)
#: The place of a LEFT finding, and its remedy.
UNLINKED = "a document that no page links to"
LINK_IT = (
    "Link to it from a page, or delete it. If a link to it names the site's host, give --site-url. "
    "If a script puts its name together, list it under guard."
)
MOVED = _warning(
    "old address",
    "This file's old address is gone, so links from other sites no longer work.",
    "Point them at the page that links the file.",
)
GUARD_SHOWN = _failure(
    "guard",
    "A page shows this file, so it cannot be guarded.",
    "Take it out of guard, and the contact out of the file.",
)
GUARD_UNMATCHED = _warning(
    "guard", "An entry under guard matches no file that can be guarded.", _CORRECT
)
#: The remedy for a value in a file that falsetrail does not edit.
GUARD_IT = "To keep the file whole for visitors alone, list it under guard."
NO_ORIGINAL = _failure(
    "original", "Visitors would not get a guarded file's original.", _PROTECT_AGAIN
)

# The site's own scripts

ESCAPED = _limit(
    "escaped",
    "Scripts need a contact, so it stays in them as escapes, which a parser undoes.",
    'To leave no trace, write <span data-ft-contact="work"> in the source, and put '
    'values.work = "VALUE" in falsetrail.toml.',
)
SCRIPTS_FIRST = _limit(
    "scripts first",
    "The page's scripts need the contacts, so a scraper that reads it while it loads gets them.",
    "Let the script read the page when someone first types or clicks.",
)
SCRIPTS_LATE = _limit(
    "late script",
    "A script reads the contacts late, so for 3 seconds scrapers that run scripts get them.",
    "Start that script while the page loads.",
)
SCRIPTS_NOT_RUN = _warning(
    "scripts not run",
    "The page could not be run, so its scripts get the contacts in case they need them.",
    "Mend the cause above, or list it under scripts_first.",
)
REMOTE_SCRIPT = _note(
    "scripts not run",
    "Scripts on other hosts were not run, and may need the contacts.",
    "--remote-assets lets them load.",
)
NEEDS_SCRIPTS_FIRST = _warning(
    "needs scripts first",
    "The page's scripts need the contacts, as a search does.",
    'For the middleware or serve, put scripts_first = ["{page}"] in falsetrail.toml.',
)
SERVICE_WORKER = _warning(
    "service worker",
    "The site has a service worker. Offline, a page that was never visited shows no contacts.",
    "Have it cache the .js and .css files in falsetrail/, or run Workbox after protect. Then "
    "accept this finding.",
)
HYDRATION = _limit(
    "hydration",
    "It is not known when a framework has hydrated the page, so scrapers that run scripts get it.",
    "Move the contact outside the application.",
)
FEW_RENDERED = _note(
    "rendering",
    "Only {count} pages were run to find what their scripts draw.",
    f"If another one draws a contact, {GIVE_IT}",
)
NOT_RENDERED = _unknown(
    "rendering",
    "A page could not be run, so a contact that its scripts put together is missed.",
    "Give each that it shows with --also, then accept this finding.",
)
NAMED_VALUE = _failure(
    "named value",
    "An element names a value that the settings lack.",
    'Put values.NAME = "VALUE" in falsetrail.toml.',
)

# The files of the copy

MISSING = _failure("missing", "The file is missing from the copy.", _PROTECT_AGAIN)
OUR_FILE_MISSING = MISSING._replace(text="The copy lacks one of falsetrail's own files.")
STALE = _failure("stale", "This compressed copy is of another file.", _PROTECT_AGAIN)
PRIVATE = _failure("private", "This file holds the true details.", "Delete it in the copy.")
ADDED = _note("added", "Only the copy has this file.")

# What scrapers get

UNPROTECTED = _failure("unprotected", "Scrapers still get a contact.", _PROTECT_AGAIN)
LEAK_IN_STRAY = UNPROTECTED._replace(
    name="added", remedy="Only the copy has this file: delete it, or put it in the original."
)
LEAK = UNPROTECTED._replace(name="leak", remedy=_UNREACHABLE)
EXPOSED = _failure("leak", "Scrapers get a contact.", "Publish a protected copy.")
#: The names of the findings which say that scrapers get a value.
LEAKS = "left,left out,public,unprotected,leak,added,level,escaped,hydration,late script".split(",")
TRACE = _failure("trace", "Not safe: {reason}.", _PROTECT_AGAIN)
TRACE_UNKNOWN = _unknown(
    "trace", "Not tested for a trace: {reason}.", "Run falsetrail verify ORIGINAL COPY."
)
SCRAPER_NOT_RUN = _failure("reader", "One of the scrapers could not be run.", _MEND)
READER_NOT_RUN = _unknown("reader", "It is not known what one of the readers gets.", _MEND)
NO_ANSWER = _unknown(
    "model", "The language model gave no answer.", "Try again, or use --model none."
)
BLOCKED = _unknown(
    "blocked",
    "The page asked for something that was blocked.",
    "--remote-assets lets scripts load. For the rest, save the page and audit that file.",
)

# What people get

CHANGED = _failure("unchanged", "The copy differs in more than its contacts.", _PROTECT_AGAIN)
TWIN_TEST = _failure("twin test", "The page keeps a trace of a true value.", _PROTECT_AGAIN)
#: The checks in a browser or a viewer. Damage to a file's source may fail these too.
SYMPTOMS = {
    name: _failure(name, text, remedy)
    for name, text, remedy in (
        ("picture", "The copy looks different.", _LOOK),
        ("speech", "A screen reader says something else.", _LOOK),
        ("copy", "Copying gives other text.", _LOOK),
        ("find", "Find-in-page gives other results.", _LOOK),
        ("links", "A link no longer leads where it did.", _LOOK),
        ("tab order", "The Tab key stops at other places.", _LOOK),
        ("reader view", "Reader view shows a false contact.", "Protect with --no-prompt."),
        ("console", "The browser reports a new error.", _LOOK),
        ("restored", "After a visitor's first action, the page is not the original.", _SCRIPT),
        ("controls", "A button or a filter no longer works as it did.", _SCRIPT),
        ("navigation", "A page that is loaded in place shows other text.", _LOOK),
    )
}
#: By the name of the check that failed.
FAILED_CHECKS = {kind.name: kind for kind in (CHANGED, TWIN_TEST, NO_ORIGINAL)} | SYMPTOMS
CHECK_FAILED = _failure("{check}", "The check “{check}” failed.", _LOOK)
CHECK_UNKNOWN = _unknown("{check}", "The check “{check}” was inconclusive.", _TRY)
UNCHECKED = _failure("unchecked", "No check of what people get came to a result.", _TRY)
NO_READER_VIEW = _note("reader view", "Not run: {reason}.")
REMOTE_THEME = _note(
    "theme",
    "Pages were compared without their stylesheets from other hosts.",
    "--remote-assets lets them load.",
)
LOST_PICTURE = _warning(
    "lost picture",
    "A picture is missing, so people read its description, with neutral words until they act.",
    "Add the picture.",
)
ABSENT_THEME = _unknown(
    "theme",
    "A stylesheet is not in the folder, so the real theme went unchecked.",
    "Protect the whole folder that you deploy, with --site-url. Or mend the link.",
)
