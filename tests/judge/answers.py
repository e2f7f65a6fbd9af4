"""For each answer of the example assignment: a second right one, and wrong ones with their points and their words."""

RIGHT = {
    "by_firm": """
def by_firm(panel):
    firms = panel["firm"].unique()[::-1]
    peaks = [panel.loc[panel.firm == firm, "value"].max() for firm in firms]
    totals = [panel.loc[panel.firm == firm, "invest"].sum() for firm in firms]
    return pd.DataFrame({"peak_value": peaks, "firm": firms, "total_invest": totals}, index=firms)""",
    "plot_firm": """
def plot_firm(panel, firm):
    ax = panel.query("firm == @firm").set_index("year").sort_index()["invest"].plot(logy=True, marker="o", title=firm)
    ax.set_ylabel("Gross investment")
    plt.show()""",
    "growth_rate": """
class NotPositive(ValueError):
    pass
def growth_rate(first, last, years):
    if not all(each > 0 for each in (first, last, years)):
        raise NotPositive
    return np.exp((np.log(last) - np.log(first)) / years) - 1""",
    "a_peak": """
def a_peak(values):
    position = 0
    while position + 1 < len(values) and values[position + 1] > values[position]:
        position += 1
    return position""",
    "count_records": """
def count_records(values):
    return np.unique(np.maximum.accumulate(values)).size if values else 0""",
    "MovingAverage": """
class MovingAverage:
    def __init__(self, window):
        self._window, self._all = window, []
    @property
    def count(self):
        return len(self._all)
    def add(self, value):
        self._all += [value]
        return pd.Series(self._all).tail(self._window).mean()""",
    "audit_mean": """
def audit_mean(values, transform, rng, size=2):
    shuffled = values.copy()
    rng.shuffle(shuffled)
    return sum(map(transform, shuffled[:size])) / size""",
    "slope": """
def slope(x, y):
    return np.cov(x, y)[0, 1] / np.var(x, ddof=1)
for example in range(2):
    x = np.polyfit([0, 1], [0, example], 1)""",
    "fit_investment": """
import statsmodels.api as sm
def fit_investment(panel):
    return sm.GLM(panel.invest.to_numpy(), sm.add_constant(panel[["value", "capital"]].to_numpy())).fit()""",
    "main_direction": """
def main_direction(X):
    sizes, vectors = np.linalg.eig(pd.DataFrame(X).cov())
    return list(-vectors[:, sizes.argmax()])""",
    "interval": """
def interval(x, rng):
    means = sorted(x[rng.integers(0, len(x), (len(x), 500))].sum(axis=0) / len(x))
    return means[12], means[487]""",
    "typical_firm": "typical_firm = '(C)'",
    "narrower": "narrower = 'c and a'",
}

# Two students' worth: (code, points, words in the explanation).
WRONG = {
    "by_firm": [
        (
            "def by_firm(panel):\n"
            "    return panel.groupby('firm').agg(total_invest=('invest', 'sum'), "
            "peak_value=('value', 'min')).reset_index()",
            0,
            "first differs at row 0, column 'peak_value'",
        ),
        (
            "def by_firm(panel):\n"
            "    return panel.groupby('firm').agg(total_invest=('invest', 'sum'), peak_value=('value', 'max'))",
            0,
            "lacks the column 'firm'",
        ),
    ],
    "plot_firm": [
        (
            "def plot_firm(panel, firm):\n"
            "    panel[panel.firm == firm].sort_values('year').plot('year', 'invest', ylabel='investment')",
            0,
            "The y scale of your plot should be log",
        ),
        (
            "def plot_firm(panel, firm):\n"
            "    panel[panel.firm == firm].plot('year', 'invest', ylabel='investment', logy=True)",
            0,
            "lines of your plot",
        ),
    ],
    "growth_rate": [
        (
            "def growth_rate(first, last, years):\n    return (last / first) ** (1 / years) - 1",
            0,
            "It raises ZeroDivisionError at `return (last / first) ** (1 / years) - 1`, where it "
            "should raise ValueError",
        ),
        (
            "def growth_rate(first, last, years):\n"
            "    if min(first, last, years) <= 0:\n        raise ValueError\n    return (last / first) ** (1 / years)",
            0,
            "one more than it should be",
        ),
    ],
    "a_peak": [
        ("def a_peak(values):\n    return max(values)", 0, "7 is not a position in the series"),
        ("def a_peak(values):\n    return int(np.argmin(values))", 0, "Position 0 has a higher neighbour"),
    ],
    "count_records": [
        (
            "def count_records(values):\n    return sum(all(v > w for w in values[:i]) for i, v in enumerate(values))",
            3,
            "right on the small cases, but too slow",
        ),
        (
            "def count_records(values):\n    return sum(i == 0 or v > max(values[:i]) for i, v in enumerate(values))",
            3,
            "right on the small cases, but too slow",
        ),
    ],
    "MovingAverage": [
        (
            "class MovingAverage:\n    seen = []\n    def __init__(self, window):\n"
            "        self.window, self.count = window, 0\n"
            "    def add(self, value):\n        self.seen.append(value)\n        self.count += 1\n"
            "        return np.mean(self.seen[-self.window:])",
            0,
            "something that all your objects share",
        ),
        (
            "class MovingAverage:\n    def __init__(self, window):\n        self.seen = deque(maxlen=window)\n"
            "    def add(self, value):\n        self.seen.append(value)\n        self.count = len(self.seen)\n"
            "        return np.mean(self.seen)",
            0,
            "The last line, `m.count`, has the wrong value",
        ),
    ],
    "audit_mean": [
        (
            "def audit_mean(values, transform, rng, size=2):\n"
            "    return transform(np.mean(rng.permutation(values)[:size]))",
            0,
            "transform=math.sqrt, rng=np.random.default_rng(1)",
        ),
        (
            "def audit_mean(values, transform, rng, size=2):\n"
            "    return np.mean([*map(transform, rng.permutation(values)[:2])])",
            0,
            "transform=lambda x: x + 1, rng=np.random.default_rng(2), size=3",
        ),
    ],
    "slope": [
        (
            "from numpy.linalg import solve as go\ndef normal(A, y):\n    return go(A.T @ A, A.T @ y)\n"
            "def slope(x, y):\n    return normal(np.c_[x, np.ones(len(x))], y)[0]",
            0,
            "It uses `np.linalg.solve`",
        ),
        (
            "def slope(x, y):\n    return sum((a - x.mean()) * b for a, b in zip(x, y)) / (len(x) * x.var())",
            0,
            "It uses a loop",
        ),
    ],
    "fit_investment": [
        ("def fit_investment(panel):\n    return smf.ols('invest ~ value + capital', panel)", 0, "has not been fitted"),
        (
            "def fit_investment(panel):\n    return smf.ols('invest ~ value + capital - 1', panel).fit()",
            0,
            "What your model predicts first differs",
        ),
    ],
    "main_direction": [
        ("def main_direction(X):\n    return np.linalg.svd(X)[2][0]", 0, "first differs at index [0]"),
        ("def main_direction(X):\n    return np.linalg.eigh(np.cov(X.T))[1]", 0, "but is an array of shape (2, 2)"),
    ],
    "interval": [
        (
            "def interval(x, rng):\n    return np.percentile(rng.choice(x, (500, len(x))).mean(axis=1), [5, 95])",
            0,
            "match a 90% interval",
        ),
        (
            "def interval(x, rng):\n    return np.percentile(rng.choice(x, (500, len(x))), [2.5, 97.5])",
            0,
            "always 20.4",
        ),
    ],
    "typical_firm": [
        ("typical_firm = 'a'", 0, "Two giant firms"),
        ("typical_firm = 'median'", 0, "not one of the options"),
    ],
    "narrower": [
        ("narrower = ['a']", 1, "you left out 1 that applies"),
        ("narrower = 'abcd'", 0, "(b), (d) do not apply"),
    ],
}
