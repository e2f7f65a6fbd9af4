from itertools import accumulate

from autograder import Exercise

exercise = Exercise("speed", title="Counting records")


@exercise.reference()
def count_records(values: list[int]):
    return len(set(accumulate(values, max)))


count_records.examples(([3, 1, 4, 4, 5],), ([-2, -7],), ([],))


@count_records.cases("short series, with ties", weight=3)
def short(rng):
    yield from ((rng.integers(-4, 3, size),) for size in range(16))


@count_records.cases("long series", growth=1)
def long(rng):
    yield from ((rng.integers(-3, 5, size).cumsum(),) for size in (500, 30_000))
