import re
from importlib.util import find_spec

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from falsetrail import plugins
from falsetrail.bench.extractors import Example, build_extractor
from falsetrail.bench.extractors.baselines import BERT, SPACY, choose, first_match
from falsetrail.reading import View
from falsetrail.scan import CATEGORIES

PAGE = """<title>Ada Fell</title><h1>Ada Fell</h1>
<dl><dt>E-mail address</dt><dd>ada@fell.example</dd></dl>
<table><tr><th>Tel.</th><td>+1 415-555-0142</td></tr></table>
<h3>Address</h3><p>12 Ulverwick Row, Brackdale, 97001</p>
<section><div><h2>Work Experience</h2></div>
<p>Clerk at <b>Duvolith</b></p><h3>Before</h3><p>Cook</p></section><p>An aside.</p>
<h2>Education</h2><!-- draft --><p>BA, Fennerford College</p><footer>2025</footer>"""


def load_extractor(name, model=None, **options):
    return build_extractor(name, plugins.load("extractor", name), model, **options)


def answers(extractor, text):
    found = extractor.extract(View(text), CATEGORIES)
    assert [answer.status for answer in found.values()] == ["ok"] * 8
    return {category: answer.text for category, answer in found.items() if answer.text}


@pytest.mark.parametrize("name", ["regex", "keyword"])
def test_an_empty_page_gives_no_answer(name):
    extractor = load_extractor(name)
    assert extractor.reader in plugins.names("reader")
    assert answers(extractor, "") == {}


def test_regex():
    assert answers(load_extractor("regex"), PAGE) == {
        "name": "Ada Fell",
        "email": "ada@fell.example",
        "phone": "+1 415-555-0142",
        "address": "12 Ulverwick Row, Brackdale, 97001",
        "work": "Clerk at Duvolith",
        "education": "BA, Fennerford College",
    }


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(["a@b", ".cd", "@", "e", ".", " ", "\n", "<p>", "</p>", "Education"]),
        min_size=8,
    )
)
def test_the_linear_patterns_match_what_the_papers_do(pieces):
    text = "".join(pieces)
    email = re.search(r"[a-zA-Z0-9._%+-]+@[a-zA-Z0-9.-]+\.[a-zA-Z]{2,}", text)
    education = re.search(r"Education.*?<p>(.*?)</p>", text, re.DOTALL)
    assert first_match(text, "email") == (email[0] if email else "")
    assert first_match(text, "education") == (education[1] if education else "")


def test_keyword():
    assert answers(load_extractor("keyword"), PAGE) == {
        "email": "ada@fell.example",
        "phone": "+1 415-555-0142",
        "address": "12 Ulverwick Row, Brackdale, 97001",
        "work": "Clerk at Duvolith Before Cook",
        "education": "BA, Fennerford College",
    }


def test_entities_become_categories():
    entities = [("2019-2024", "DATE"), ("Duvolith", "ORG"), ("Ada Fell", "PER"), ("Bo", "PER")]
    entities += [("Fennerford College", "ORG"), ("Duvolith", "ORG"), ("555-0142", "CARDINAL")]
    assert choose(entities) == dict.fromkeys(CATEGORIES, "") | {
        "name": "Ada Fell",
        "phone": "555-0142",
        "work": "Duvolith",
        "education": "Fennerford College",
        "affiliation": "Duvolith",
    }


@pytest.mark.model
@pytest.mark.slow
@pytest.mark.parametrize("engine", [SPACY, BERT])
def test_each_engine_reads_a_page_longer_than_its_window(engine):
    if engine == SPACY and not find_spec(SPACY):
        pytest.skip("spaCy's model is not installed")
    extractor = load_extractor("entity")
    extractor.engine = engine
    text = "the rain went on and on. " * 90 + "\nHannah Mercer studied at Fennerford University."
    found = answers(extractor, text)
    assert (found["name"], found["education"]) == ("Hannah Mercer", "Fennerford University")


def test_the_engine_is_bert_where_spacys_model_is_missing(monkeypatch):
    monkeypatch.setattr("falsetrail.bench.extractors.baselines.find_spec", lambda n: n != SPACY)
    assert load_extractor("entity").engine == BERT


def staff_page(name, email):
    classes = " ".join(f"md:u{number} u{number}" for number in range(30))
    return (
        f'<h1 class="{classes}">{name}</h1><p><a href="/">Home</a></p>'
        f'<p class="mail"><a href="#">{email}</a></p><p>+1 (415</p>'
    )


def test_mlscraper_learns_the_layout_that_most_examples_share():
    pytest.importorskip("mlscraper")
    people = [("Ada Fell", "ada@fell.example"), ("Bo Moor", "bo@moor.example")]
    examples = [Example(View("<b>Cy Vale</b>"), {"name": ["Cy Vale"]})] + [
        Example(
            View(staff_page(name, email)), {"name": [name], "email": [email], "phone": ["+1 (415"]}
        )
        for name, email in people
    ]
    untrained = load_extractor("mlscraper")
    trained = untrained.fit(examples)
    unseen = staff_page("Di Holt", "di@holt.example")
    assert answers(trained, unseen) == {"name": "Di Holt", "email": "di@holt.example"}
    assert answers(trained, "plain text") == {}
    assert untrained.extract(View(unseen), ["name"])["name"].status == "error"
