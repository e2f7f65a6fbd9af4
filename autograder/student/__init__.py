"""The kit that ships beside every released notebook. It needs only NumPy, Matplotlib and ipywidgets."""

from .checking import check, get_ready, progress
from .datasets import load_corpus, load_series
from .explorers import explore
from .waiting import let_cells_wait

__all__ = ["check", "explore", "load_corpus", "load_series", "progress"]

let_cells_wait()
get_ready()
