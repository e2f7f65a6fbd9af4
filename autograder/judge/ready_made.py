"""The comparers and probes that an author imports from `autograder`. A comparer needs brackets only for options."""

from typing import Any

from autograder.judge.arguments import as_array
from autograder.student.comparers import UpToLabels, UpToScale, UpToSign
from autograder.student.distributions import SameDistribution
from autograder.student.fitted import Estimates, Predictions
from autograder.student.orders import AnyOrder, SameTable
from autograder.student.plots import SamePlot

any_order = AnyOrder
up_to_sign = UpToSign
up_to_scale = UpToScale
up_to_labels = UpToLabels
same_table = SameTable
same_distribution = SameDistribution
same_plot = SamePlot


def predictions(rows: Any, probabilities: bool = False) -> Predictions:
    """What a fitted model predicts for these rows."""
    return Predictions(as_array(rows), probabilities)


def estimates(*names: str) -> Estimates:
    """A fitted model's coefficients with these names."""
    return Estimates(list(names))
