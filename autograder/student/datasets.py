"""The files that ship with the kit: public cases, the real series and the text corpus."""

import json
import sys
from functools import cache
from pathlib import Path

import numpy as np

from .values import Array

KIT_DATA = Path("autograder", "student", "data")


def read_kit_file(name: str) -> str:
    for folder in (Path(__file__).parent / "data", KIT_DATA):
        if (folder / name).exists():
            return (folder / name).read_text(encoding="utf-8")
    # Staff run source notebooks, which have no kit beside them; their installed package makes the file.
    if make := getattr(sys.modules["autograder"], "kit_file", None):
        return str(make(name))
    raise FileNotFoundError(f"{KIT_DATA / name} is missing. Keep the `autograder` folder beside this notebook.")


def load_series(name: str) -> tuple[Array, Array]:
    """Years and values of a public-domain series: 'nile', 'sunspots', 'co2' (monthly) or 'tbill' (quarterly)."""
    series = json.loads(read_kit_file("series.json"))
    if name not in series:
        raise ValueError(f"There is no series {name!r}. Choose from {', '.join(series)}.")
    years, values = series[name]
    return np.array(years), np.array(values)


@cache
def load_corpus() -> str:
    """The course's text, one document a line."""
    return read_kit_file("corpus.txt")
