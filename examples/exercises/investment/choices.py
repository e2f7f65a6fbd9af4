from autograder import Exercise

exercise = Exercise("choices", title="Reading the results")

exercise.choice("typical_firm", right=["b", "c"], wrong={"a": "Two giant firms pull the mean far above most firms."})
exercise.select_all(
    "narrower",
    right=["a", "c"],
    wrong={
        "b": "More resamples steady the ends of the interval, and do not bring them closer.",
        "d": "A higher level of confidence takes in more of the distribution, so it widens the interval.",
    },
)
