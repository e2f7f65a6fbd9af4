"""Bayes' rule for a test with two kinds of error."""

from fractions import Fraction

from autograder.judge.exercise import Cases, Exercise, Rng

base_rate = Exercise("base-rate", title="Base rates")


@base_rate.reference(
    atol=1e-14,
    hints=[
        "A message can be flagged in two ways: it is spam and is caught, or it is genuine and raises a false alarm.",
        "Specificity is the chance that a genuine message is not flagged. What is the chance that it is?",
        "Of all the flagged messages, what share came by the first way?",
    ],
)
def posterior(prior: float, sensitivity: float, specificity: float) -> Fraction:
    # Fill in the exact two-by-two table from its margins, and read off the flagged column.
    spam, caught = Fraction(prior), Fraction(prior) * Fraction(sensitivity)
    unflagged = spam - caught + (1 - spam) * Fraction(specificity)
    return caught / (1 - unflagged)


posterior.examples(
    (0.1, 0.9, 0.8),
    (0.02, 0.95, 0.99),
    (0.5, 0.75, 0.5),
    (0.25, 0.5, 1.0),
    (0.0, 0.9, 0.8),
    (1.0, 0.5, 0.75),
    (0.2, 1.0, 0.0),
)


def _draw(rng: Rng) -> list[float]:
    return [round(rng.uniform(low, high), 3) for low, high in ((0.02, 0.98), (0.55, 0.99), (0.55, 0.99))]


@posterior.cases("ordinary filters", weight=2)
def ordinary(rng: Rng) -> Cases:
    for _ in range(8):
        yield tuple(_draw(rng))
    yield tuple(rng.uniform(0.05, 0.45, size=3).round(2))


@posterior.cases("very rare events")
def rare(rng: Rng) -> Cases:
    for prior in (1e-3, 1e-4, 1e-5, 1e-6):
        yield prior, *_draw(rng)[1:]
    yield 1e-6, _draw(rng)[1], 0.9999


@posterior.cases("probabilities of 0 and 1")
def certainties(rng: Rng) -> Cases:
    for place in range(3):
        for end in (0.0, 1.0):
            yield tuple(end if i == place else value for i, value in enumerate(_draw(rng)))
    yield _draw(rng)[0], 1.0, 1.0


@posterior.misconception(try_next="Set the prior to 0, so that there is no spam at all. What can a flag mean?")
def returns_sensitivity(prior: float, sensitivity: float, specificity: float) -> float:
    """You return the chance of a flag given spam. The question is the other way round: spam given a flag."""
    return sensitivity


@posterior.misconception(try_next="Set the prior to 1, so that everything is spam. What must the answer be?")
def not_normalised(prior: float, sensitivity: float, specificity: float) -> float:
    """You return the share of all messages that are spam and flagged, not the share of the flagged messages."""
    return prior * sensitivity


@posterior.misconception(try_next="With specificity 1, how many genuine messages are flagged?")
def specificity_as_false_alarm_rate(prior: float, sensitivity: float, specificity: float) -> float:
    """You use specificity as the rate of false alarms, but it is the rate at which genuine messages pass."""
    return prior * sensitivity / (prior * sensitivity + (1 - prior) * specificity)


@posterior.misconception(try_next="Make spam a thousand times rarer. Should a flag be just as convincing?")
def prior_ignored(prior: float, sensitivity: float, specificity: float) -> float:
    """Your values ignore the base rate: they are right only if half of all messages are spam."""
    return sensitivity / (sensitivity + 1 - specificity)


@posterior.misconception(try_next="Set the prior to 1. Can there be any false alarms?")
def false_alarms_not_weighted(prior: float, sensitivity: float, specificity: float) -> float:
    """You apply the false-alarm rate to all messages, but only the genuine ones can raise a false alarm."""
    return prior * sensitivity / (prior * sensitivity + 1 - specificity)


@posterior.misconception(try_next="Set the sensitivity to 1. Does that stop genuine messages from being flagged?")
def miss_rate_as_false_alarm_rate(prior: float, sensitivity: float, specificity: float) -> float:
    """You use the rate of missed spam as the rate of false alarms. A filter's two kinds of error are separate."""
    return prior * sensitivity / (prior * sensitivity + (1 - prior) * (1 - sensitivity))


base_rate.choice(
    "when_false_alarms_dominate",
    right="c",
    wrong={
        "a": (
            "rare_means_mostly_false",
            "At a prior of 2%, false alarms are 98 of 288 flags, or 34%. Spam must be rarer before they dominate.",
        ),
        "b": (
            "compares_prior_with_miss_rate",
            "Missed spam is not a false alarm. Compare the spam that is caught with the genuine mail that is flagged.",
        ),
        "d": (
            "base_rate_neglect",
            "A small share of a large group can outnumber most of a tiny one. Lower the prior to 0.001 and count.",
        ),
    },
)
