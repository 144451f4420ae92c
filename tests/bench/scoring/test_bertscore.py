import pytest

from falsetrail.bench.scoring import Case
from falsetrail.bench.scoring.bertscore import BertScorer
from falsetrail.errors import FalsetrailError

ENCODER = "FacebookAI/roberta-base"
PAIRS = [
    ("Senior engineer at Duvolith since 2019", "Engineer, Duvolith, 2019–present"),
    ("a painter", "Professor of Ecology"),
    ("4 Ulverwick Row", "4 Ulverwick Row, Brackdale, ZY1 2QX"),
    ("Inés", "Inés"),
]


def case(answer, category, label, decoys=()):
    return Case(answer, category, (label,) if label else (), tuple(decoys))


def test_rules_settle_an_answer_without_an_encoder(tmp_path):
    cases = [
        ("ada@fell.example", "email", "ada@fell.example", ()),
        ("bo@fell.example", "email", "ada@fell.example", ()),
        ("She is Ada Fell", "name", "Ada Fell", ()),
        ("", "work", "Clerk", ()),
        ("none", "occupation", None, ()),
    ]
    cases = [case(*each) for each in cases]
    missing = BertScorer(str(tmp_path))
    assert missing.score(cases) == missing.score(cases, "paper") == [1, 0, 1, 0, 1]


@pytest.mark.model
@pytest.mark.slow
def test_a_missing_encoder_is_named(tmp_path):
    with pytest.raises(FalsetrailError, match="not a model folder"):
        BertScorer(str(tmp_path)).score([case("Cook", "work", "Clerk")])


def test_the_description_says_whether_scores_are_rescaled():
    assert BertScorer("roberta-large").description == "roberta-large, layer 17, rescaled"
    assert BertScorer("other").description == "other, last layer, not rescaled"


@pytest.mark.model
@pytest.mark.slow
def test_scores_are_the_reference_librarys():
    import bert_score

    baseline = bert_score.__path__[0] + "/rescale_baseline/en/roberta-base.tsv"
    reference = bert_score.BERTScorer(
        ENCODER, num_layers=10, lang="en", rescale_with_baseline=True, baseline_path=baseline
    )
    expected = reference.score(*map(list, zip(*PAIRS, strict=True)))[2].tolist()
    scorer = BertScorer(ENCODER)
    assert scorer.similarities(PAIRS) == pytest.approx(expected, abs=1e-4)
    cases = [case(answer, "work", label) for answer, label in PAIRS]
    assert scorer.score(cases) == pytest.approx(expected, abs=1e-4)
    fooled = case(
        "Beekeeper with Orvenmere Works",
        "work",
        PAIRS[0][1],
        ["Beekeeper at Orvenmere Works"],
    )
    assert scorer.score([fooled], "paper") == [0]
