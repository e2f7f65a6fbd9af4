"""The derivation of `unigram`. It has a file of its own so that a notebook may leave it out."""

from autograder.judge.exercise import Exercise

exercise = Exercise("unigram", title="A unigram model")

steps = exercise.derivation(
    "smoothing_steps",
    symbols={"N": (200, 900), "V": range(20, 90), "k": (0.1, 2), "c": (0, 60), "c_w": "c", "lambda": (0, 1)},
    start="(c + k)/(N + k*V) = lambda*c/N + (1 - lambda)/V",
    hints=[
        "The weight is the same for every word. So what multiplies c must be the same on both sides.",
        "In each equation, clear the denominators first and then gather the terms that hold the unknown.",
    ],
)
steps.solve("weight", "N/(N + k*V)", unknown="lambda", without=["c", "c_w"])
steps.solve("tokens", "9*k*V", unknown="N", equals="9/10")
steps.solve("unmoved", "N/V", unknown="c", start="(c + k)/(N + k*V) = c/N")
steps.misconception(
    "weight_of_the_uniform_part",
    "weight",
    "k*V/(N + k*V)",
    "That is 1 − λ, the weight of the uniform model.",
    "Without smoothing, at k = 0, how much weight should the counts get?",
)
