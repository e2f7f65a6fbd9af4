"""pandas, on 20 MB of simulated journeys that a given cell loads."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.courses.sheet import Drawing, Question, Sheet

_ROWS = 440_000


def _write_journeys(folder: Path) -> None:
    rng = np.random.default_rng(0)
    columns = {
        "day": rng.choice(pd.date_range("2024-01-01", periods=366).strftime("%Y-%m-%d"), _ROWS),
        "station": rng.choice([f"Station {number}" for number in range(60)], _ROWS),
        "rider": rng.choice(["member", "casual"], _ROWS),
        "hour": rng.integers(0, 24, _ROWS),
        "minutes": rng.gamma(2, 9, _ROWS).round(2),
        "km": np.where(rng.random(_ROWS) < 0.02, np.nan, rng.gamma(2, 2, _ROWS).round(4)),
    }
    pd.DataFrame(columns).to_csv(folder / "journeys.csv", index=False)


SHEET = Sheet(
    "pandas, a 20 MB file",
    [
        "import numpy as np\nimport pandas as pd\nimport matplotlib.pyplot as plt",
        "journeys = pd.read_csv('journeys.csv')\njourneys.head()",
        Question(
            "share_missing(table, column)",
            "OUT = table[column].isna()\nreturn OUT.mean()",
            [("isna", "notna"), ("mean", "sum"), ("[column]", ".column")],
            "assert 0 <= share_missing(journeys, 'km') <= 1",
            "assert abs(share_missing(journeys, 'km') - 0.02) < 0.002",
        ),
        Question(
            "busiest(table, count)",
            "OUT = table['station'].value_counts()\nreturn list(OUT.head(count).index)",
            [("head", "tail"), ("head(count)", "head()"), (".index", "")],
            "assert len(busiest(journeys, 3)) == 3",
            "assert busiest(pd.DataFrame({'station': list('abbccc')}), 2) == ['c', 'b']",
        ),
        Question(
            "typical_minutes(table)",
            "OUT = table.groupby('hour')['minutes']\nreturn OUT.median()",
            [("median", "mean"), ("'minutes'", "'km'"), ("'hour'", "'rider'")],
            "by_hour = typical_minutes(journeys)\nassert len(by_hour) == 24",
            "assert by_hour.between(14.5, 15.7).all()",
        ),
        Drawing("hours", "typical_minutes(journeys).plot(ylabel='minutes', STYLE);"),
        Question(
            "long_rides(table, least)",
            "OUT = table[(table['minutes'] >= least) & (table['rider'] == 'member')]\nreturn len(OUT)",
            [(">=", ">"), (" & ", " | "), (" & ", " and ")],
            "assert long_rides(journeys, 60) > 0",
            "few = pd.DataFrame({'minutes': [5, 9, 9], 'rider': ['member', 'member', 'casual']})\n"
            "assert long_rides(few, 9) == 1",
        ),
    ],
    _write_journeys,
)
