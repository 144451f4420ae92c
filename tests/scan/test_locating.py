import pytest
from hypothesis import given
from hypothesis import strategies as st

from falsetrail.scan.known import contains, is_whole, locate, locate_all, merge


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
        "jo.lin@quill\nby.test",
        "jo.lin@quill-\n  by.test",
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
    ("typed", "written"),
    [
        ("7 marram road quillby qb12zz", "7 Marram Rd,\nQuillby QB1 2ZZ"),
        ("7 Marram Road Quillby QB1 2ZZ", "7 Marram Road, Quillby"),
        ("7 B N. Marram Ave", "7b North Marram Avenue"),
        ("Duenenstr. 14 00912 Quillbach", "Dünenstraße 14"),
        ("Dünen Strasse 14 a, Quillbach", "Dünenstr. 14a, Quillbach"),
        ("Calle del Barron 21", "Calle del Barrón, 21"),
        ("Dune Trust, 7 Marram Road", "7 Marram Road"),
    ],
)
def test_an_address_matches_however_it_is_typed(typed, written):
    assert found(f"Visit {written}; or write", "address", typed) == [written]


ANN = {
    "email": ["ann@quillby.test"],
    "phone": ["(202) 555-0142"],
    "address": ["7 Marram St", "Ulmenweg 14"],
}


@pytest.mark.parametrize(
    "text",
    [
        "joann@quillby.test",
        "jo.ann@quillby.test",
        "ann@quillby.test.example",
        "ann@quillby.testing",
        "0.92025550142871",
        "20255.50142",
        "9-202-555-01429",
        "Neuulmenweg 14",
        "Ulmenweg 14b",
    ],
)
def test_a_part_of_a_longer_value_is_not_whole(text):
    assert locate_all(f"See {text} here", ANN, whole=True) == []


@pytest.mark.parametrize(
    "text",
    [
        "ann@quillby.test.",
        "ann@quillby.testPhone",
        "邮箱ann@quillby.test电话",
        "80810(202) 555-0142",
        "Phone202-555-0142Email",
        "202-555-0142/43",
        "Ulmenweg 14Quillbach",
    ],
)
def test_a_value_that_only_lost_its_space_is_whole(text):
    assert len(locate_all(text, ANN, whole=True)) == 1


def test_an_edge_ends_a_word():
    glued = "Emailann@quillby.test"
    assert is_whole(glued, *locate_all(glued, ANN), edges={5})


PEOPLE = {
    "email": ["ann@quillby.test", "jo.ann@quillby.test", "dot@point.test"],
    "phone": ["+44 20 7946 0123", "+44 20 7946 0124", "555 0142"],
    "address": ["7 Marram Road", "7 Kiln Lane"],
}
SCRAPS = ["jo", ".", " dot ", "ann", "@", " AT ", "quillby.test", "020 7946 012", "3", "4", " "]


@given(st.lists(st.sampled_from(SCRAPS + [v for values in PEOPLE.values() for v in values])))
def test_one_pass_covers_what_each_value_alone_is_found_in(parts):
    text = " ".join(parts)
    alone = [span for c, values in PEOPLE.items() for v in values for span in locate(text, c, v)]
    together = [match.span for match in locate_all(text, PEOPLE)]
    assert {span.end for span in together} <= {span.end for span in alone}
    assert all(any(start < one.end <= end for start, end in together) for one in alone)


def test_each_of_many_suites_at_one_street_is_told_apart():
    values = [f"12 Marram Street, Suite {n}, Quillby, CA 00912" for n in range(100, 140)]
    values += [f"Room {n}, 12 Marram Street, Quillby" for n in range(200, 240)]
    text = "\n".join(values).replace("Suite", "Ste.") + "\nat 12 Marram St today"
    found = locate_all(text, {"address": values}, whole=True)
    assert [each.value for each in found[:-1]] == values
    assert [text[slice(*each.span)] for each in found] == [*text.split("\n")[:-1], "12 Marram St"]


@pytest.mark.parametrize(
    ("category", "value", "written"),
    [
        ("email", "zoë@quillby.test", "Z\u200bOE [at] quillby.test"),
        ("phone", "+44 20 7946 0123", "020 7946" + " " * 300 + "0123"),
        ("phone", "+44 20 7946 0123", "٠٢٠ ٧٩٤٦ ٠١٢٣"),
        ("address", "Dünenstraße 14", "DUENENSTR. 14"),
    ],
)
def test_a_value_is_found_in_the_middle_of_long_prose(category, value, written):
    prose = "Nothing to see in these words. " * 20
    (found,) = locate_all(f"{prose}{written} {prose}", {category: [value]})
    assert found.span == (len(prose), len(prose) + len(written))


@pytest.mark.parametrize("extension", [" ext. 12", ";ext=12", " x12", " int. 12", " (poste 12)"])
def test_a_number_that_is_given_with_its_extension_is_found_without(extension):
    given = f"+44 20 7946 0123{extension}"
    assert found("Ring 020 7946 0123.", "phone", given) == ["020 7946 0123"]
