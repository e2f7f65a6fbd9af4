"""The derivation of `softmax-gradient`. It has a file of its own so that a notebook may leave it out."""

from autograder.judge.exercise import Exercise

exercise = Exercise("softmax-gradient", title="The softmax gradient")

steps = exercise.derivation(
    "gradient_steps",
    symbols={"n": range(3, 4), "z[n]": (-2, 2), "t[n]": "distribution", "j": "1..n", "q[n]": "exp(z) / sum(exp(z))"},
    start=r"-\sum_i t_i \ln q_i",
    stated="q_j - t_j",
    hints=[
        "The logarithm of the softmax is a difference, and one of its two terms is the same for every class.",
        "Only one term of a sum over the logits changes with z_j.",
        "Compare the fraction in your derivative with the definition of the softmax.",
    ],
)
steps.equal("loss", r"\ln(\sum_k e^{z_k}) - \sum_i t_i z_i", form="split logs", without="q")
steps.derivative("slope", r"\frac{e^{z_j}}{\sum_k e^{z_k}} - t_j", by="z_j", without="q")
steps.equal("short", "q_j - t_j", without=["z", "sum"])
steps.misconception(
    "inner_derivative_of_sum_forgotten",
    "slope",
    r"\frac{1}{\sum_k e^{z_k}} - t_j",
    "The chain rule is missing: the sum inside the logarithm has a derivative of its own.",
    "Write the sum out for two classes, and differentiate that.",
)
