"""How well an answer matches its label, and how sure a mean is. Importing this loads no model."""

from falsetrail.scoring.bertscore import DEFAULT_ENCODER, BertScorer
from falsetrail.scoring.intervals import Interval, interval
from falsetrail.scoring.scorers import SCORERS, Score, Scorer, metric_name, score

__all__ = [
    "DEFAULT_ENCODER",
    "SCORERS",
    "BertScorer",
    "Interval",
    "Score",
    "Scorer",
    "interval",
    "metric_name",
    "score",
]
