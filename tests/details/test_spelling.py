import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsetrail.details import contains, locate, merge


def found(text, category, value):
    return [text[start:end] for start, end in locate(text, category, value)]


@pytest.mark.parametrize(
    "spelling",
    [
        "Jo.Lin@Quillby.test",
        "jo.lin AT quillby DOT test",
        "jo [dot] lin [at] quillby [dot] test",
        "jo.lin(at)quillby.test",
        "jo.lin {at} quillby . test",
        "jo.lin＠quillby．test",
        "jo.lin%40quillby.test",
        "jo.\u200blin@quill\u00adby.test",
    ],
)
def test_an_email_is_found_in_any_common_spelling(spelling):
    assert found(f"Write to {spelling}, please", "email", "jo.lin@quillby.test") == [spelling]


@pytest.mark.parametrize("value", ["+44 20 7946 0123", "020 7946 0123", "+44 (0)20 7946 0123"])
@pytest.mark.parametrize(
    "spelling",
    ["+442079460123", "(020) 7946\u00a00123", "0044 20 7946\u20110123", "+44 (0)20.7946.0123"],
)
def test_a_phone_is_found_whole_with_or_without_its_country(value, spelling):
    assert found(f"Call {spelling} today", "phone", value) == [spelling]


def test_a_phone_does_not_swallow_the_postcode_before_it():
    assert found("CO 80810 · (317) 555-0168", "phone", "317-555-0168") == ["(317) 555-0168"]


def test_a_short_number_is_not_found_inside_a_longer_one():
    assert not contains("order 9955501423", "phone", "555 0142")


def test_digits_of_other_scripts_are_digits():
    assert contains("٠١٢٣٤٥٦٧٨٩", "phone", "0123456789")


def test_an_address_is_found_by_its_street_line_and_covers_what_follows():
    value = "7 Marram Road, Quillby, CA 00912"
    assert found("at 7 Marram Rd.\nQuillby or", "address", value) == ["7 Marram Rd.\nQuillby"]
    assert not contains("Quillby, CA 00912", "address", value)
    assert not contains("17 Marram Road", "address", value)


def test_accents_may_be_composed_separate_or_left_off():
    assert all(contains(text, "name", "Zoë Núñez") for text in ("Zoe\u0308 Núñez", "ZOE NUNEZ"))


def test_merging_keeps_one_spelling_of_a_value():
    merged = merge({"phone": ["(415) 555-0199"]}, {"phone": ["+1 415 555 0199", "415-555-0100"]})
    assert merged == {"phone": ["(415) 555-0199", "415-555-0100"]}


@given(st.from_regex(r"\+?\d{1,3} ?\(?\d{1,4}\)?[ .-]?\d{2,4}[ .-]?\d{2,5}", fullmatch=True))
def test_every_phone_is_found_in_its_own_spelling(value):
    assert contains(f"Fax: {value}.", "phone", value)


@pytest.mark.parametrize(
    ("category", "value"), [("email", "Jo.a@b.test"), ("phone", "+44 20 7946 0123")]
)
@given(
    parts=st.lists(
        st.sampled_from(["jo", ".A", " dot a", "@", " AT ", "b.test", "020 ", "7946", "-0123", "x"])
    )
)
def test_the_quick_answer_for_a_short_text_is_the_searchs(category, value, parts):
    for text in ("".join(parts), "".join([*parts, value.lower()])):
        assert contains(text, category, value) == bool(locate(text, category, value))
