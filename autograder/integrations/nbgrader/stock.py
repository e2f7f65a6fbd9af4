"""nbgrader's own converters, run as if the course had no plug-in."""

from copy import deepcopy
from typing import Any

_SET_BY_FORMGRADER = ("force", "create_student")


def run_stock(converter: Any, assignment: str) -> None:
    """Do what this converter was asked to, for one assignment."""
    config, directory = deepcopy(converter.config), converter.coursedir
    config[type(converter).__name__].pop("exporter_class", None)
    stock = type(converter)(directory, config=config, log=converter.log)
    for name in filter(stock.has_trait, _SET_BY_FORMGRADER):
        setattr(stock, name, getattr(converter, name))
    pattern, directory.assignment_id = directory.assignment_id, assignment
    try:
        stock.start()
    finally:
        directory.assignment_id = pattern
