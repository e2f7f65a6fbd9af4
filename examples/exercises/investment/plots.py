import matplotlib.pyplot as plt
import pandas as pd

from autograder import Exercise, same_plot

exercise = Exercise("plots", title="One firm over time")
panel = pd.read_csv(exercise.file("grunfeld.csv"))


@exercise.reference(compare=same_plot)
def plot_firm(panel, firm):
    _, ax = plt.subplots(subplot_kw={"xlabel": "year", "ylabel": "investment", "yscale": "log"})
    ax.plot("year", "invest", data=panel[panel["firm"] == firm].sort_values("year"))


plot_firm.examples((panel.query("year < 1940 and firm in ['IBM', 'Chrysler']").sample(frac=1, random_state=3), "IBM"))


@plot_firm.cases("rows in any order")
def shuffled(rng):
    for firm in ("Goodyear", "US Steel"):
        yield panel.sample(frac=1, random_state=rng), firm
