"""Our five assignments, beside the same notebooks in nbgrader's own kernel."""

from collections.abc import Iterator
from pathlib import Path

from autograder.integrations.scaffold import create_course
from autograder.integrations.simulation import simulate_class
from benchmarks.measure import Row, first_grading, ratio_row, sample_of, scaled, stock_seconds, stock_start_up
from tests import courses
from tests.course.material import ASSIGNMENTS

SIZE, SAMPLE = 300, 20


def assignments(folder: Path) -> Iterator[Row]:
    start_up = stock_start_up(folder)
    for name in ASSIGNMENTS:
        course = create_course(folder / name, [name])
        sample = list(simulate_class(course, name, SIZE, seed=11, wrong_share=1 / 3))[:SAMPLE]
        stock = sample_of(course.root, f"{name}-stock", sample)
        ours, theirs = first_grading(course.root, name, repeats=1), stock_seconds(stock, name)
        assert courses.scores(stock) == {student: courses.scores(course.root)[student] for student in sample}
        yield ratio_row(f"`{name}`, {SIZE} submissions", ours, scaled(theirs, SAMPLE, SIZE, start_up), "stock", 25)
