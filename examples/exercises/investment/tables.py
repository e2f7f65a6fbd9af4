import pandas as pd

from autograder import Exercise, same_table

exercise = Exercise("tables", title="Summarising the firms")
panel = pd.read_csv(exercise.file("grunfeld.csv"))


@exercise.reference(compare=same_table(index=False, row_order=False, column_order=False))
def by_firm(panel):
    rows = [(firm, sum(part["invest"]), max(part["value"])) for firm, part in panel.groupby("firm")]
    return pd.DataFrame(rows, columns=["firm", "total_invest", "peak_value"])


by_firm.examples((panel.query("year < 1938 and firm in ['IBM', 'Chrysler']"),))


@by_firm.cases("random samples of the rows")
def samples(rng):
    for size in (3, 8, 60, 220):
        yield (panel.sample(size, random_state=rng),)
