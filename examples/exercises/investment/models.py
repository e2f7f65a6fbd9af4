import pandas as pd

from autograder import Exercise, predictions

exercise = Exercise("models", title="Grunfeld's investment equation")
panel = pd.read_csv(exercise.file("grunfeld.csv"))


@exercise.reference(probe=predictions(pd.DataFrame({"value": [500, 500, 2000], "capital": [50, 400, 400]})))
def fit_investment(panel):
    import statsmodels.api as sm

    return sm.OLS(panel["invest"], sm.add_constant(panel[["value", "capital"]])).fit()


fit_investment.examples((panel.query("firm == 'IBM' and year < 1941"),))


@fit_investment.cases("random samples of the rows")
def samples(rng):
    for size in (8, 40, 150):
        yield (panel.sample(size, random_state=rng),)
