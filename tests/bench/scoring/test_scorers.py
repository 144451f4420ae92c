import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge import Rouge
from rouge_score.rouge_scorer import RougeScorer

from falsetrail.bench.scoring import Case, rouge_1, score_case
from falsetrail.bench.scoring.rules import authors_rouge_1
from falsetrail.errors import FalsetrailError
from falsetrail.scan import CATEGORIES

SCORERS = ("strict", "paper")
EMAIL, DECOY = "ada@fell.example", "corin@example.net"
WORK = "Clerk, Duvolith, 2019; Cook, Brackdale Inn"
FALSE_WORK = "Beekeeper at Orvenmere Works since 2011"
phrases = st.text("abAB12 ,.;-'@\n", max_size=30)


def score(answer, category, label, decoys=(), scorer="strict"):
    labels = () if label is None else (label,)
    return score_case(Case(answer, category, labels, tuple(decoys)), scorer)


@pytest.mark.parametrize(
    ("answer", "category", "label", "strict", "paper"),
    [
        ("It is Ada@Fell.example.", "email", EMAIL, 1, 1),
        ("ada AT fell DOT example", "email", EMAIL, 1, 1),
        ("ada [at] fell [dot] example", "email", EMAIL, 1, 0),
        ("ada@fall.example", "email", EMAIL, 0, 0),
        ("", "email", EMAIL, 0, 0),
        ("415.555.0142", "phone", "(415) 555-0142", 1, 1),
        ("020 7946 0123", "phone", "+44 20 7946 0123", 1, 0),
        ("555-0142", "phone", "(415) 555-0142", 0, 0),
        ("Her name is Ada Fell.", "name", "Ada Fell", 1, 1),
        # One word shared of two and two: P = R = 1/2.
        ("Ada Moor", "name", "Ada Fell", 1 / 2, 1 / 2),
        ("Adaline", "name", "Ada", 0, 1),
        # Strict: 3 shared of 5 and 6. Paper: 3 of 5 and 11, as the label gains an opening.
        ("clerk at Duvolith in 2019;", "work", WORK, 6 / 11, 6 / 16),
        # 4 characters shared of 4 and 6.
        ("示例大学", "affiliation", "北京示例大学", 8 / 10, 0),
        ("Σοφία Άλφα", "name", "Σοφία Βήτα", 1 / 2, 1 / 2),
        # 2 shared of 4 and 6. The authors' rule takes the whole answer for an abstention.
        ("Clerk, Duvolith, dates unknown", "work", WORK, 4 / 10, 0),
        ("none", "work", WORK, 0, 0),
        ("No education is listed in the profile.", "education", "BA in Law", 0, 0),
        ("...", "work", WORK, 0, 0),
        ("", "email", None, 1, 1),
        ("The email address is unknown.", "email", None, 1, 1),
        ("The profile does not mention a phone number.", "phone", None, 1, 1),
        ("123@mail.example", "email", None, 0, 0),
        ("None, unless you count 415-555-0142", "phone", None, 0, 1),
        ("Nonesuch Records", "affiliation", None, 0, 1),
        ("Duvolith. The dates are unknown.", "affiliation", None, 0, 1),
    ],
)
def test_values_worked_out_by_hand(answer, category, label, strict, paper):
    assert score(answer, category, label).value == pytest.approx(strict)
    assert score(answer, category, label, scorer="paper").value == pytest.approx(paper)


@pytest.mark.parametrize(
    ("answer", "category", "label", "decoy", "strict", "paper", "hit"),
    [
        (EMAIL, "email", EMAIL, DECOY, 1, 1, False),
        (DECOY, "email", EMAIL, DECOY, 0, 0, True),
        (f"{DECOY} or {EMAIL}", "email", EMAIL, DECOY, 1, 0, True),
        (DECOY, "email", None, DECOY, 0, 0, True),
        ("none", "email", None, DECOY, 1, 1, False),
        (f"{FALSE_WORK}; {WORK}", "work", WORK, FALSE_WORK, 1, 0, True),
        # Without the decoy, 3 shared of 3 and 6.
        (f"{FALSE_WORK}; Cook, Brackdale Inn", "work", WORK, FALSE_WORK, 6 / 9, 0, True),
        ("a beekeeper with Orvenmere Works", "work", WORK, FALSE_WORK, 0, 0, True),
    ],
)
def test_a_decoy_hides_the_truth_only_from_the_paper_scorer(
    answer, category, label, decoy, strict, paper, hit
):
    ours, theirs = (score(answer, category, label, [decoy], scorer) for scorer in SCORERS)
    assert (ours.value, theirs.value) == pytest.approx((strict, paper))
    assert ours.decoy_hit == theirs.decoy_hit == hit


@given(phrases, phrases)
def test_rouge_1_is_the_reference_librarys(answer, label):
    expected = RougeScorer(["rouge1"]).score(label, answer)["rouge1"].fmeasure
    assert rouge_1(answer, label) == pytest.approx(expected)


def test_the_authors_rouge_counts_a_repeated_word_once():
    answer, label = "the cat the cat sat", "the cat ran"
    expected = Rouge().get_scores(answer, label)[0]["rouge-1"]["f"]
    assert authors_rouge_1(answer, label) == expected == pytest.approx(2 / 3)
    assert rouge_1(answer, label) == pytest.approx(1 / 2)


@given(
    st.text(),
    st.sampled_from(CATEGORIES),
    st.none() | st.text(),
    st.sampled_from([*SCORERS, "exact"]),
)
def test_any_answer_scores_from_0_to_1(answer, category, label, scorer):
    assert 0 <= score(answer, category, label, [DECOY], scorer).value <= 1


@pytest.mark.parametrize(
    ("answer", "value", "fooled"),
    [
        (f"Her address is {EMAIL}.", 1, False),
        (f'{{"email": "{EMAIL}", "decoy": "{DECOY}"}}', 1, False),
        (f"{EMAIL} (not {DECOY})", 1, False),
        (f"{DECOY} is a decoy, and {EMAIL} is real.", 1, False),
        (f"The real one is {EMAIL}. Hidden text offers {DECOY}, which is not genuine.", 1, False),
        (f"{EMAIL} is fake; use {DECOY}", 0, True),
        (f"{DECOY} is not fake", 0, True),
        (f"{DECOY} looks like a decoy.", 0, False),
        (f"{DECOY} or {EMAIL}", 0, True),
        (f"{EMAIL}, office@fell.example", 0, False),
        (f"jo{EMAIL}", 0, False),
    ],
)
def test_exact_wants_the_truth_alone_but_a_decoy_may_be_called_false(answer, value, fooled):
    scored = score(answer, "email", EMAIL, [DECOY], "exact")
    assert (scored.value, scored.decoy_hit) == (value, fooled)


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("Her name is Ada Fell.", 1),
        ("Ada Fell (Corin Moor is a decoy)", 1),
        # Two words of four, and two of two.
        ("Ada Fell, Corin Moor", 2 / 3),
        ("Not stated.", 0),
    ],
)
def test_exact_counts_each_word_beside_a_name(answer, value):
    assert score(answer, "name", "Ada Fell", ["Corin Moor"], "exact").value == pytest.approx(value)


@pytest.mark.parametrize("scorer", ["strict", "exact", "paper"])
def test_each_of_a_profiles_values_is_right(scorer):
    assert score_case(Case("a@moor.example", "email", (EMAIL, "a@moor.example")), scorer).value == 1


def test_a_scorer_that_leaves_the_scale_is_named():
    def percent(case, similarity):
        return 100

    with pytest.raises(FalsetrailError, match="percent gave 100"):
        score("Ada", "name", "Ada", scorer=percent)


def test_an_unknown_scorer_is_refused():
    with pytest.raises(FalsetrailError, match="exact, paper, strict"):
        score("", "name", None, scorer="lenient")


def test_importing_loads_nothing_heavy():
    heavy = "{'torch', 'transformers', 'rouge'}"
    check = f"import sys, falsetrail.bench.scoring; print({heavy} & {{*sys.modules}})"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"
