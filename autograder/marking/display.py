"""A notebook's cells as HTML that runs nothing and asks the network for nothing."""

from collections.abc import Iterable
from pathlib import Path

from markupsafe import Markup

from autograder.marking.notebooks import Cell
from autograder.reports.markup import markdown


def show_cells(cells: Iterable[Cell], folder: Path) -> Markup:
    return Markup("").join(
        markdown(c.source) if c.cell_type == "markdown" else Markup("<pre>{}</pre>").format(c.source) for c in cells
    )
