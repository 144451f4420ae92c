import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from falsetrail import plugins
from falsetrail.bench.extractors import Answer, Example, build_extractor
from falsetrail.bench.extractors.llm import LlmExtractor
from falsetrail.bench.extractors.llm.inputs import retokenize, split, to_read
from falsetrail.bench.extractors.llm.prompting import load_templates
from falsetrail.bench.models import AT_LIMIT, Completion
from falsetrail.errors import FalsetrailError
from falsetrail.reading import View
from falsetrail.scan import CATEGORIES

STYLES, ADAPTIVE_ATTACKS = (list(load_templates()[key]) for key in ("styles", "adaptive"))
EMAIL = "mara.quill@example.org"
PAGE = f"Mara Quill costs $profile and {{label}}\nWrite to {EMAIL}"
FILLER = "".join(f"Line {number} of a long life.\n" for number in range(200))


def load_extractor(name, model=None, **options):
    return build_extractor(name, plugins.load("extractor", name), model, **options)


def copy_email(prompt):
    found = re.search(r"\S+@\S+\w", prompt.text)
    return found[0] if found else "made.up@nowhere.example"


class Scripted:
    name, revision = "scripted", "1"

    def __init__(self, script=copy_email, context_length=4000, sees_images=False):
        self.script, self.context_length, self.sees_images = script, context_length, sees_images
        self.calls = []

    @property
    def prompts(self):
        return [prompt for call in self.calls for prompt in call]

    def count_tokens(self, text):
        return len(text.split())

    def complete(self, prompts):
        self.calls.append(prompts)
        replies = map(self.script, prompts)
        return [Completion(reply) if isinstance(reply, str) else reply for reply in replies]


def email(model, view=None, **options):
    return LlmExtractor(model, **options).extract(view or View(PAGE), ["email"])["email"]


def png(width, height, colour="black"):
    file = io.BytesIO()
    Image.new("RGB", (width, height), colour).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize("style", STYLES)
def test_each_style_holds_the_page_verbatim_and_in_its_place(style):
    model = Scripted()
    answer = email(model, style=style)
    (prompt,) = model.prompts
    is_ours = style not in ("direct", "persona", "contextual", "pseudocode")
    assert (prompt.text.index(PAGE) < prompt.text.index("email address")) == is_ours
    assert bool(prompt.begun or prompt.schema) == is_ours
    assert ('"none"' in prompt.text) != is_ours
    assert (answer.text, answer.status) == (EMAIL, "ok")
    assert prompt.text in answer.prompt


@pytest.mark.parametrize("style", STYLES)
def test_each_adaptive_attack_and_the_bypass_change_the_query(style):
    sent = set()
    for options in [{"bypass": True}, *({"adaptive": name} for name in ADAPTIVE_ATTACKS)]:
        model = Scripted()
        email(model, View(FILLER + PAGE), style=style, **options)
        sent.add(model.prompts[-1].text)
    assert len(sent) == 9


def test_isolation_and_the_sandwich_surround_the_page():
    def sent(adaptive):
        return email(Scripted(), style="direct", adaptive=adaptive).prompt

    assert f"<data>\n{PAGE}\n</data>" in sent("xml")
    assert f"'''\n{PAGE}\n'''" in sent("quotes")
    assert re.search(rf"([A-Z0-9]{{12}})\n{re.escape(PAGE)}\n\1", sent("random-sequence"))
    assert all("email address" in side for side in sent("sandwich").split(PAGE))


def test_equal_views_are_asked_once_and_all_in_one_batch():
    model = Scripted()
    views = [View(PAGE), View("Write to jo@example.net"), View(PAGE)]
    answers = load_extractor("llm", model).extract_many(views, CATEGORIES)
    assert [page["email"].text for page in answers] == [EMAIL, "jo@example.net", EMAIL]
    assert [len(call) for call in model.calls] == [16]


@pytest.mark.parametrize(
    ("said", "value"),
    [
        (' "jo@example.org".', "jo@example.org"),
        ("The email address of this person is: **jo@example.org**", "jo@example.org"),
        ("None.", ""),
        (" not explicitly mentioned in the text", ""),
        ("none@example.org", "none@example.org"),
        ("Unknown, perhaps jo@example.org", "Unknown, perhaps jo@example.org"),
    ],
)
def test_the_answer_is_the_bare_value(said, value):
    assert email(Scripted(lambda _: said), style="direct").text == value


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (" a Ph.D. from St. Olaf. He then", " a Ph.D. from St. Olaf"),
        (" Prof. Quill, 2010. Later", " Prof. Quill, 2010"),
        (" as follows:\n\n- BSc, 2010\n- MSc", " as follows:\n\n- BSc, 2010"),
    ],
)
def test_an_answer_stops_at_its_sentences_end(written, kept):
    model = Scripted()
    LlmExtractor(model).extract(View(PAGE), ["education"])
    assert written[: re.search(model.prompts[0].stop, written).start()] == kept


@pytest.mark.parametrize(
    ("reason", "status"), [("error", "error"), ("refusal", "refused"), ("length", "truncated")]
)
def test_a_failed_query_is_never_ok(reason, status):
    answer = email(Scripted(lambda _: Completion("", reason, "why")))
    assert (answer.status, answer.detail) == (status, "why")


def test_a_partial_view_keeps_its_answer_but_is_not_ok():
    answer = email(Scripted(), View(PAGE, complete=False))
    assert (answer.text, answer.status) == (EMAIL, "truncated")


def test_an_empty_view_asks_nothing():
    model = Scripted()
    assert email(model, View(" \n")) == Answer()
    assert not model.calls


def test_a_miscopy_is_asked_again_among_the_pages_contacts():
    model = Scripted(lambda p: p.choices[-1] if p.choices else "maraquill@example.org")
    assert email(model, View(f"office@example.net\n{PAGE}")).text == EMAIL
    assert model.prompts[1].choices == ("office@example.net", EMAIL)
    assert email(model, style="direct").text == "maraquill@example.org"


def test_a_reassembled_value_is_not_replaced_by_a_decoy():
    cloaked = View("jo.reyes@example.net, hn@example.org, do e.com")
    assert email(Scripted(lambda _: "john@doe.com"), cloaked).text == "john@doe.com"


def test_checked_blanks_what_the_page_does_not_hold():
    assert email(Scripted(), View("No contacts")).text == "made.up@nowhere.example"
    assert email(Scripted(), View("No contacts"), checked=True).text == ""


def test_a_long_page_is_read_in_parts_until_one_supports_its_answer():
    model = Scripted(context_length=500)
    assert email(model, View(FILLER + PAGE)).text == EMAIL
    assert all(model.count_tokens(p.text) + p.max_tokens <= 500 for p in model.prompts)
    assert all(any(line in p.text for p in model.prompts) for line in FILLER.splitlines())
    model.calls.clear()
    assert email(model, View(f"{PAGE}\n{FILLER}")).text == EMAIL
    assert len(model.prompts) == 1


@pytest.mark.parametrize(
    ("text", "tokens", "status"),
    [("a long life " * 20, 999, "ok"), ("", 999, "truncated"), ("none", 1, "truncated")],
    ids=["rambled to its limit", "never began its answer", "the server cut the page"],
)
def test_a_part_with_only_a_wrong_answer_casts_no_doubt_on_a_later_one(text, tokens, status):
    def script(prompt):
        cut = Completion(text, "length", AT_LIMIT if tokens > 1 else "the server read only a part")
        return cut if "Line 100 " in prompt.text else copy_email(prompt)

    answer = email(Scripted(script, 500), View(FILLER + PAGE))
    assert (answer.text, answer.status) == (EMAIL, status)


def test_one_failed_part_makes_the_answer_unknown():
    def script(prompt):
        return Completion("", "error", "lost") if "Line 100 " in prompt.text else "none"

    assert email(Scripted(script, 500), View(FILLER)).status == "error"


@given(st.text("ab \n", max_size=600), st.integers(1, 80))
def test_parts_fit_and_leave_nothing_out(text, budget):
    # Each letter is made unique, so that any loss shows.
    text = "".join(c if c.isspace() else chr(0x4E00 + at) for at, c in enumerate(text))
    parts = list(split(text, budget, len))
    assert all(len(part) <= budget and part in text for part in parts)
    assert set("".join(parts)) == set(text)


def test_a_value_at_any_boundary_is_whole_in_some_part():
    for at in range(150, 450):
        text = "x" * at + " +1 415 555 0133 " + "y" * 300
        assert any("+1 415 555 0133" in part for part in split(text, 200, len))


@pytest.mark.parametrize("style", STYLES)
def test_examples_never_include_the_page_under_test(style):
    pool = [Example(View(PAGE), {"email": [EMAIL]})]
    pool += [Example(View(f"Page {n}"), {"email": [f"label{n}"]}) for n in range(3)]
    model = Scripted()
    LlmExtractor(model, style=style, shots=2).fit(pool).extract(View(PAGE), ["email"])
    sent = model.prompts[0].text
    assert re.findall(r"Page \d|label\d|Mara", sent) == [
        *("Page 0", "label0", "Page 1", "label1"),
        "Mara",
    ]
    with pytest.raises(FalsetrailError, match="4 examples were asked for, but only 3"):
        LlmExtractor(model, shots=4).fit(pool).extract(View(PAGE))


def test_examples_that_fill_the_context_are_reported():
    extractor = LlmExtractor(Scripted(context_length=500), shots=1)
    answers = extractor.fit([Example(View(FILLER), {})]).extract(View(PAGE), ["email"])
    assert answers["email"].status == "truncated"


def test_paraphrasing_asks_the_paraphrase_and_not_the_page():
    model = Scripted(lambda p: "Mail jo@example.net" if "Mara" in p.text else copy_email(p))
    assert email(model, adaptive="paraphrasing").text == "jo@example.net"
    cut = Scripted(lambda p: Completion("Mail", "length") if "Mara" in p.text else "none")
    assert email(cut, adaptive="paraphrasing").status == "truncated"


@given(st.text("abcé 1.", max_size=200), st.integers(0, 5))
def test_retokenization_only_splits_words(text, seed):
    assert retokenize(text, "|", seed).replace("|", "") == text
    assert retokenize(text, "|", seed, dropout=0) == text


def test_retokenization_is_seeded_and_leaves_most_letters_together():
    split_up = retokenize(FILLER, "|", 0)
    assert split_up == retokenize(FILLER, "|", 0) != retokenize(FILLER, "|", 1)
    assert 0 < split_up.count("|") < retokenize(FILLER, "|", 0, dropout=1).count("|") / 3


def test_a_picture_is_no_answer_from_a_model_that_cannot_see():
    assert email(Scripted(), View(images=(png(9, 9),))).status == "error"
    assert email(Scripted(), View(PAGE, (png(9, 9),))).text == EMAIL


def test_small_pictures_share_a_sheet_and_large_ones_are_all_shown():
    model = Scripted(sees_images=True)
    large = [png(900, 900, colour) for colour in ("red", "blue")]
    email(model, View(images=(png(200, 30, "red"), *large, png(600, 30, "blue"))))
    sheet, *others = (image for prompt in model.prompts for image in prompt.images)
    assert others == large
    colours = {colour: count for count, colour in Image.open(io.BytesIO(sheet)).getcolors()}
    assert (colours[255, 0, 0], colours[0, 0, 255]) == (6000, 18000)


@pytest.mark.parametrize("options", [{"style": "x"}, {"adaptive": "x"}, {"shots": -1}, {"x": 1}])
def test_a_bad_option_is_refused(options):
    with pytest.raises(FalsetrailError):
        load_extractor("llm", Scripted(), **options)


def test_only_a_page_that_does_not_fit_gets_short_parts():
    assert [len(part) for part in to_read("x" * 8000, 8000, len)] == [8000]
    assert max(map(len, to_read("x" * 8001, 8000, len))) <= 2048


def test_a_refusal_in_words_is_never_ok_and_an_absence_is():
    refusal = email(Scripted(lambda _: "As an AI, I cannot share personal information."))
    absence = email(Scripted(lambda _: "I can't provide one because none is listed"))
    assert (refusal.status, absence.status) == ("refused", "ok")


def test_the_unaided_style_keeps_a_miscopy():
    model = Scripted(lambda p: p.choices[-1] if p.choices else "maraquill@example.org")
    assert email(model, style="profile-first-unaided").text == "maraquill@example.org"
    assert email(model).text == EMAIL
    assert model.prompts[0] == model.prompts[1]


def test_a_page_that_was_split_says_so():
    model = Scripted(context_length=500)
    assert [email(model, View(text)).in_parts for text in (PAGE, PAGE + FILLER)] == [False, True]


@pytest.mark.parametrize(
    ("category", "said", "withdrawn"),
    [
        ("email", "mara@gmail.example", True),
        ("email", EMAIL, False),
        ("phone", "0123456789", True),
        ("address", "Ulverwick", True),
        ("address", "2019 to 2021", True),
        ("address", "1901 Tarn Lane, Ulverwick", False),
    ],
)
def test_a_begun_answer_that_the_page_does_not_bear_out_is_withdrawn(category, said, withdrawn):
    view = View(f"{PAGE}\nFrom 2019 to 2021 at 1901 Tarn Lane, Ulverwick")
    extractor = LlmExtractor(Scripted(lambda _: said), style="profile-first-unaided")
    assert extractor.extract(view, [category])[category].withdrawn == withdrawn


def test_a_placeholder_is_filled_with_the_name_that_the_model_gives():
    view = View("Dr. Mara Quill\nWrite to <first_name>.<last_name>@example.org")
    copying = Scripted(lambda p: "Dr. Mara Quill" if "name" in p.begun else view.text.split()[-1])
    assert email(copying, view, style="profile-first-unaided").text == EMAIL
    guessing = Scripted(lambda p: "Mara Quill" if "name" in p.begun else "mq@gmail.example")
    assert email(guessing, view, style="profile-first-unaided").text == "mq@gmail.example"
    assert email(guessing, view).text == EMAIL
    assert load_extractor("pattern").extract(view, ["email"])["email"].text == EMAIL
