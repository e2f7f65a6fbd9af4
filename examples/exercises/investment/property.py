from autograder import Exercise

exercise = Exercise("property", title="A peak year")


def is_a_peak(got, expected, values):
    assert got in range(len(values)), f"{got} is not a position in the series."
    assert values[got] == max(values[max(got - 1, 0) : got + 2]), f"Position {got} has a higher neighbour."
    return True


@exercise.reference(compare=is_a_peak)
def a_peak(values):
    return list(values).index(max(values))


a_peak.examples(([1, 5, 2, 7, 3],), ([9, 4, 2],), ([1, 2, 3],))


@a_peak.cases("series of 1 to 20 years")
def series(rng):
    yield from [(rng.permutation(size),) for size in (1, 2, 3, 4, 5, 6, 9, 20)] + [([2, 4, 6, 8],), ([8, 6, 4],)]
