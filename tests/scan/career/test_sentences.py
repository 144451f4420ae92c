import pytest

from falsetrail.scan.career.names import (
    Mentions,
    Slugs,
    acronyms_in,
    employers_in,
    organisations_in,
    short_forms,
)
from falsetrail.scan.career.sentences import career_in, heading_of


@pytest.mark.parametrize(
    ("heading", "category"),
    [
        ("Work Experience", "work"),
        ("Berufserfahrung", "work"),
        ("Expérience professionnelle", "work"),
        ("Formación académica", "education"),
        ("教育背景", "education"),
        ("2. EDUCATION", "education"),
    ],
)
def test_a_section_is_known_by_its_heading(heading, category):
    assert category in heading_of(heading)


@pytest.mark.parametrize("heading", ["News", "Publications", "How bees work in a long winter"])
def test_other_headings_announce_no_career(heading):
    assert not heading_of(heading)


@pytest.mark.parametrize(
    "sentence",
    [
        "I am a hydrologist at the Quillby Institute.",
        "She holds a PhD in geology.",
        "Ines Varro works for Marramworks.",
        "Varro is a surveyor.",
        "Marramworks hired me straight out of school.",
        "I run a small shop with my sister.",
        "She retired from the navy in 2004.",
        "I did my undergrad in Quillby.",
        "Ines Varro (born 4 May 1971) is a Portuguese sculptor, known for iron gates.",
        "Tom Ferrick FRSE (1902–1988)[2] was a chemist whose dyes are still made in the north.",
        "Worked as a nurse on the night ward for six long years before the move north.",
        "Soy ingeniera en una planta de agua.",
        "Before that he worked for Marram Ltd.",
        "Ich bin Professorin an der Universität Quillby.",
    ],
)
def test_only_the_sentence_that_states_a_career_is_found(sentence):
    text = f"The bees swarmed in May. {sentence} The corer is mended."
    assert [text[start:end] for (start, end), _ in career_in(text)] == [sentence]


@pytest.mark.parametrize(
    "sentence",
    [
        "The second file serves as a template for the rest.",
        "Without a licence the pump works for an hour.",
        "The new owner of the table.",
        "A lock is taken by the manager process.",
        "I think it works as it should.",
        "All rows are read at once.",
        "I run the tests at night.",
        "Marram (released 2005) is a load balancer and process manager.",
    ],
)
def test_a_sentence_about_no_person_states_no_career(sentence):
    assert not list(career_in(sentence))


@pytest.mark.parametrize(
    ("name", "language", "forms"),
    [
        ("Tessvold Marine Pumps, Inc", "en", ["Tessvold Marine Pumps", "Tessvold"]),
        ("Northern Pumps GmbH & Co. KG", "en", ["Northern Pumps"]),
        ("Städtische Werke", "de", []),
        ("Tessvold University", "en", []),
    ],
)
def test_an_employer_has_shorter_names(name, language, forms):
    assert list(short_forms(name, language)) == forms


def test_an_acronym_is_defined_before_or_after_its_name():
    text = "At the Quillby Tide Institute (QTI) and at MSO (the Marram Survey Office), in May (UK)."
    assert list(acronyms_in(text)) == [
        ("QTI", "Quillby Tide Institute"),
        ("MSO", "Marram Survey Office"),
    ]


def test_a_title_keeps_the_name():
    title = "Ines Varro | Senior Architect"
    assert [title[start:end] for (start, end), _ in career_in(title)] == ["Senior Architect"]


def test_employers_and_schools_are_named():
    sentence = "I studied at the University of Quillby, and then worked at Marramworks."
    assert list(organisations_in(sentence)) == ["University of Quillby", "Marramworks"]
    assert list(employers_in(["Senior Engineer", "Velmor", "2019 - 2021"])) == ["Velmor"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Back at QUILLBY\n  institute.", ["QUILLBY\n  institute"]),
        ("Shell, and a shell.", ["Shell"]),
        ("Shellfish at shell.example/Shell and jo@Shell.example", []),
        ("曾在清岚大学任教", ["清岚大学"]),
    ],
)
def test_a_mention_is_whole_and_no_part_of_an_address(text, found):
    names = dict.fromkeys(["Quillby Institute", "Shell", "清岚大学"], "affiliation")
    assert [text[start:end] for (start, end), _ in Mentions(names).find(text)] == found


def test_a_quotation_is_found_though_it_is_cut_short():
    passage = "I led the survey of the northern marshes for five wet and windy years."
    text = "News: the survey of the northern marshes for five wet... One of the years."
    spans = [span for span, _ in Mentions({}, [passage]).find(text)]
    assert text[spans[0].start : spans[-1].end] == "the survey of the northern marshes for five wet"


def test_a_name_is_found_in_an_address():
    slugs = Slugs({"Inés Varro": "name", "University of Quillby": "education"})
    assert set(slugs.find("https://geo.quillby.example/~ivarro/")) == {
        "Inés Varro",
        "University of Quillby",
    }
    assert not list(slugs.find("img/varrow-university.png"))
